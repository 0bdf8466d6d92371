"""Heat maps of groups of patients and of gene sets, cut down so that each fits a page."""

from dataclasses import replace

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts import grids
from privacy_core.presentation.charts.exhibits import Chart
from privacy_core.presentation.charts.view import View
from privacy_core.presentation.wording import words
from privacy_core.stats.results import strength

_GROUPS_A_CHART = 6
_SECRETS_A_GENE_SET = 5


def group_charts(assessment: Assessment) -> list[Chart]:
    """A group too small for any attack gets a note and no rows."""
    risks = [risk for generator in assessment.generators for risk in generator.groups]
    charts = []
    for column in dict.fromkeys(risk.column for risk in risks):
        within = [risk for risk in risks if risk.column == column]
        measured = list(dict.fromkeys(risk.group for risk in within if risk.result.success))
        reasons = {
            risk.group: risk.result.not_measured for risk in within[::-1] if risk.group not in measured
        }
        drawn = [
            grids.by_group(_only_groups(assessment, measured[start : start + _GROUPS_A_CHART]), column)
            for start in range(0, len(measured), _GROUPS_A_CHART)
        ] or [Chart(grids.group_title(column), "", None)]
        gaps = words.gap_notes((f"“{group}”", reason) for group, reason in reasons.items())
        charts += [*drawn[:-1], replace(drawn[-1], notes=[*gaps, *drawn[-1].notes])]
    return charts


def _only_groups(assessment: Assessment, groups: list[str]) -> View:
    generators = [
        each.model_copy(update={"groups": tuple(risk for risk in each.groups if risk.group in groups)})
        for each in assessment.generators
    ]
    return _view(assessment, generators)


def gene_set_chart(assessment: Assessment, name: str) -> Chart:
    found = {each.name: one for each in assessment.generators for one in each.gene_sets if one.name == name}
    ordered = sorted(
        (result for each in found.values() for result in each.results), key=strength, reverse=True
    )
    secrets = list(dict.fromkeys(result.secret for result in ordered if result.secret))
    shown = [None, *secrets[:_SECRETS_A_GENE_SET]]

    def cut(generator: Generator) -> Generator:
        if generator.name not in found:
            return generator
        results = tuple(result for result in found[generator.name].results if result.secret in shown)
        kept = found[generator.name].model_copy(update={"results": results})
        return generator.model_copy(update={"gene_sets": (kept,)})

    chart = grids.by_gene_set(_view(assessment, [cut(each) for each in assessment.generators]), name)
    if len(secrets) <= _SECRETS_A_GENE_SET:
        return chart
    note = f"Of {len(secrets):,} secrets, these {_SECRETS_A_GENE_SET} show the best evidence of a leak."
    return replace(chart, notes=[note, *chart.notes])


def _view(assessment: Assessment, generators: list[Generator]) -> View:
    return View(assessment.model_copy(update={"generators": tuple(generators)}), "excess")
