"""How many members an attacker finds at the cost of how many false accusations."""

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.errors import name_list
from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.curves import published, shown_results
from privacy_core.presentation.charts.exhibits import Cell, Chart, Listing
from privacy_core.presentation.charts.view import View
from privacy_core.presentation.wording import verdicts, words
from privacy_core.stats.results import Result, strength


def _strongest(generator: Generator) -> Result | None:
    return max(
        (result for result in published(shown_results(generator)) if words.is_auc(result)),
        key=strength,
        default=None,
    )


def roc(view: View) -> Chart:
    """Of the strongest method against each generator."""
    assessment, results = view.assessment, {each.name: _strongest(each) for each in view.generators}
    looks = style.looks(assessment)
    limits = {each.name for each in view.generators if each.reference_kind == "peer"}
    unknown = [
        name
        for name, each in results.items()
        if each and each.roc and not words.shown(each, "success", assessment.generator(name))
    ]
    traces = [
        {
            "type": "scatter",
            "name": style.label(name),
            "x": result.roc.false_positive_rates,
            "y": result.roc.true_positive_rates,
            "mode": "lines+markers",
            "line": {
                "color": looks[name].colour,
                "width": 2.2,
                "dash": "dash" if name in limits else "solid",
            },
            "marker": looks[name].marker(8) | {"maxdisplayed": 6},
            "hoverinfo": "text+x+y",
            "hovertext": style.hover(name, words.configuration(result)),
        }
        for name, result in results.items()
        if result and result.roc and name not in unknown
    ]
    diagonal = style.line([0, 1], [0, 1], style.GREY, "dot", name="Guessing", showlegend=True)
    x = style.SHARE_AXIS | {"title": f"Others wrongly named as members{words.approximate(assessment)}"}
    return Chart(
        "Members found against false alarms (ROC)",
        "A bolder attacker finds more members and wrongly names more other people. A curve near the top left "
        "corner finds nearly everyone with few mistakes."
        + (" A dashed curve had no usable holdout, and is a lower limit." if limits else ""),
        style.figure([*traces, diagonal], x, style.SHARE_AXIS | {"title": "Members found"})
        if traces
        else None,
        words.gap_notes((name, words.why_missing(result, "success")) for name, result in results.items())
        + words.gap_notes((name, words.NO_LOWER_LIMIT) for name in unknown)
        + words.informative_notes(filter(None, results.values()), assessment),
    )


def recognised(assessment: Assessment) -> Listing:
    """The share of patients that the strongest attacker recognises in each generator's release."""
    rows: list[list[Cell]] = [
        [each.name, words.cell(each.recognised.share), words.percent(each.recognised.false_positive_rate)]
        for each in verdicts.ranked(assessment)
        if each.recognised
    ]
    others = [each.name for each in verdicts.ranked(assessment) if not each.recognised]
    uncounted = (
        "Patients are counted only where a membership leak was established against a holdout, so not for "
        f"{name_list(others)}."
    )
    return Listing(
        "Patients recognised by the strongest attacker",
        "A false alarm is an outsider who is wrongly named. Blind guessing recognises the same share of patients "
        "as it has false alarms.",
        ["Generator", "Patients recognised", "False alarms"],
        rows,
        [uncounted] if others else [],
    )
