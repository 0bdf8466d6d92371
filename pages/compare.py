from pages.sections.compare import choice, science
from pages.widgets.draw import fold, open_page, show
from privacy_core.presentation.charts import comparison, grids

results = open_page("Compare")
assessment = results.assessment

choice.show_choice(assessment)
choice.show_fitness(results)
show(comparison.trade_off(assessment))
fold("What a researcher would find", lambda: science.show_science(results), "biotech")
fold("Map of patients (confidential)", lambda: science.show_map(results), "scatter_plot")
fold("Head to head", lambda: show(grids.pairwise(assessment)), "compare_arrows")
