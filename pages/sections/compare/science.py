"""What a researcher would check first: a column, the genes that differ, survival, and a map of the patients."""

import streamlit as st

from pages.server.workspace import Results
from pages.widgets.draw import choose, choose_generator, needs_data, show
from privacy_core.assessment.run import Run
from privacy_core.presentation.charts import patients, science, style
from privacy_core.usefulness.contrast import gene_effects
from privacy_core.usefulness.distribution import distribution
from privacy_core.usefulness.features import as_panel


def show_science(results: Results) -> None:
    if results.run:
        _show_release(results.run)
    else:
        needs_data("Comparing a column")
    if survival := science.survival(results.assessment):
        show(survival)


def _show_release(run: Run) -> None:
    with st.container(horizontal=True, gap="medium"):
        chosen = choose_generator(run.assessment, "science_of")
        if chosen is None:
            return
        generator = chosen.name
        releases = {each.replicate: each for each in run.study.releases if each.generator == generator}
        replicate = choose("Release", list(releases), "science_release", lambda at: releases[at].label)
        declared = generator in run.assessment.settings.budgets
        study, release = as_panel(run.study, releases[replicate], declared=declared)
        column = choose("Column", [*study.clinical_names, *study.genes], "science_column")
    look = style.looks(run.assessment)[generator]
    charts = [science.column_chart(distribution(study, release, column), generator, look)]
    contrast = chosen.fidelity.contrast if chosen.fidelity else None
    if contrast and contrast.column and contrast.column in study.clinical_names and study.genes:
        effects = gene_effects(study, release, contrast.column, run.assessment.settings.seed)
        charts.append(science.effects_chart(effects, contrast.column, study.genes, look))
    show(*charts)


def show_map(results: Results) -> None:
    if not results.run:
        needs_data("The map")
    elif generator := choose_generator(results.assessment, "map of"):
        show(patients.projection(results.assessment, generator.name, results.run.projection(generator.name)))
