"""Which groups of patients a release exposes, and through which columns. No single patient shows here."""

from collections.abc import Sequence

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts import dots, grids, style
from privacy_core.presentation.charts.exhibits import Chart
from privacy_core.presentation.charts.view import View
from privacy_core.presentation.wording import words
from privacy_core.stats.results import GroupRisk, Result

_MOST_GROUPS = 12


def by_group(assessment: Assessment, generator: str, column: str, risks: Sequence[GroupRisk]) -> Chart:
    """A heat map of one generator's attacks within each group of `column`. Small groups are only named."""
    measured = list(dict.fromkeys(risk.group for risk in risks if risk.result.excess))
    rows: dict[str, dict[str, Result]] = {}
    for risk in risks:
        rows.setdefault(words.attack(risk.result), {})[risk.group] = risk.result
    reasons = {risk.group: words.why_missing(risk.result, "excess") for risk in risks[::-1]}
    notes = words.gap_notes((group, why) for group, why in reasons.items() if group not in measured)
    notes += [f"Of {len(measured)} groups, the first {_MOST_GROUPS} are shown."] * (
        len(measured) > _MOST_GROUPS
    )
    title = grids.group_title(column)
    if not measured:
        return Chart(title, "", None, notes or [f"{words.NOT_MEASURED}. {words.NOT_RUN}"])
    lead = f"Each attack at its strongest against {generator}. Groups do not enter the verdict."
    return grids.risk_grid(
        View(assessment, "excess", generator), title, lead, rows, measured[:_MOST_GROUPS], notes
    )


def columns(assessment: Assessment, generator: Generator) -> list[Chart]:
    """A chart for each way in which single columns were found to give patients away."""
    look = style.looks(assessment)[generator.name]
    rows: dict[str, list[dots.Row]] = {}
    for each in generator.columns:
        details = [f"Excess: {words.with_interval(each.excess)}"]
        rows.setdefault(each.through, []).append(dots.Row(each.column, look, each.excess, details))
    caption = "How much more often each gives away the cohort's patients than other people."
    return [
        Chart(
            f"Columns that give away most: {words.in_sentence(words.way_name(way))}",
            caption,
            dots.figure(found, style.excess_axis(assessment)),
        )
        for way, found in rows.items()
    ]
