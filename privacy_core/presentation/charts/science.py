"""What a release costs the science: survival, and the genes that differ between two groups."""

from privacy_core.assessment.result import Assessment
from privacy_core.errors import counted
from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.exhibits import Cell, Chart, Listing, Spec
from privacy_core.presentation.wording import words
from privacy_core.usefulness.contrast import Contrast
from privacy_core.usefulness.features import FEWEST
from privacy_core.usefulness.survival import Survival, SurvivalCurve

REAL = "Real cohort"


def exhibits(assessment: Assessment) -> list[Chart | Listing]:
    """Those for which the run's settings named columns. None of them shows a single patient."""
    return [*survival(assessment), *contrast(assessment)]


def survival(assessment: Assessment) -> list[Chart | Listing]:
    found = {
        each.name: each.fidelity.survival
        for each in assessment.generators
        if each.fidelity and each.fidelity.survival
    }
    return [_curves(assessment, found), _concordance(found)] if found else []


def contrast(assessment: Assessment) -> list[Chart | Listing]:
    found = {
        each.name: each.fidelity.contrast
        for each in assessment.generators
        if each.fidelity and each.fidelity.contrast
    }
    return [_differing_genes(assessment, found)] if found else []


def _curves(assessment: Assessment, found: dict[str, Survival]) -> Chart:
    looks, settings = style.looks(assessment), assessment.settings
    measured = next((each for each in found.values() if each.real and each.real.times), None)
    notes = words.gap_notes(
        (name, each.not_measured or f"Too few events or rows for a curve in steps of {FEWEST}.")
        for name, each in found.items()
        if not (measured and any(curve.times for curve in each.synthetic))
    )
    if not (measured and measured.real):
        return Chart("Survival (Kaplan-Meier)", "", None, notes)
    traces = [_line(REAL, measured.real, {"color": style.faded(style.GREY, 0.7), "width": 7}, None, True)]
    for name, each in found.items():
        for place, curve in enumerate(filter(lambda curve: curve.times, each.synthetic)):
            traces.append(
                _line(
                    name, curve, {"color": looks[name].colour, "width": 1.8}, looks[name].marker(6), not place
                )
            )
    event = f"{settings.survival_event} = {measured.event}" if measured.event else settings.survival_event
    return Chart(
        "Survival (Kaplan-Meier)",
        f"A faithful release follows the broad grey line. Events are counted by {event}. Curves are read at "
        f"round times, at least {FEWEST} events apart, so that they show no single patient.",
        style.figure(
            traces, {"title": settings.survival_time}, style.SHARE_AXIS | {"title": "Without the event"}
        ),
        notes,
    )


def _line(name: str, curve: SurvivalCurve, line: Spec, marker: Spec | None, in_legend: bool) -> Spec:
    return {
        "type": "scatter",
        "mode": "lines+markers" if marker else "lines",
        "name": style.label(name),
        "legendgroup": style.group(name),
        "showlegend": in_legend,
        "x": curve.times,
        "y": curve.shares,
        "line": line,
        "marker": marker or {},
        "hoverinfo": "text",
        "hovertext": [
            style.hover(name, f"{share:.0%} at {time:g}")
            for time, share in zip(curve.times, curve.shares, strict=True)
        ],
    }


def _number(value: float | None, form: str = ".2f") -> str:
    return words.NOT_MEASURED if value is None else format(value, form)


def _concordance(found: dict[str, Survival]) -> Listing:
    notes = ["The cohort's model uses the same columns as the release holds."]
    if any(each.tested_on == "cohort" for each in found.values()):
        notes.append("With no holdout the test is on the cohort, which flatters a release that copies it.")
    if any(each.concordance is None and not each.not_measured for each in found.values()):
        notes.append(f"A model needs a further column to learn from, and {FEWEST} events to be tested on.")
    return Listing(
        "Does a survival model carry over?",
        "A Cox model is trained, then asked which of two real patients has the event first (concordance). "
        "0.5 is a coin toss, and 1 is always right.",
        ["Generator", "Trained on the release", "Trained on the cohort"],
        [[name, _number(each.concordance), _number(each.real_concordance)] for name, each in found.items()],
        notes,
    )


def _differing_genes(assessment: Assessment, found: dict[str, Contrast]) -> Listing:
    groups = next((each.groups for each in found.values() if each.groups), None)
    compared = f"{assessment.settings.contrast}: {' against '.join(groups)}. " if groups else ""
    return Listing(
        "Are the same genes found to differ?",
        f"{compared}A gene differs by Welch's test at a false discovery rate of 5%. Agreement is the correlation of "
        "all genes' differences: 1 is perfect, and 0 none.",
        ["Generator", "Differ in the cohort", "Found again", "Its findings not in the cohort", "Agreement"],
        [[name, *_findings(each)] for name, each in found.items() if not each.not_measured],
        words.gap_notes((name, each.not_measured) for name, each in found.items() if each.not_measured),
    )


def _findings(contrast: Contrast) -> list[Cell]:
    return [
        f"{contrast.differing:,} of {counted(contrast.genes, 'gene')}",
        "None to find" if contrast.recovered is None else f"{contrast.recovered:.0%}",
        "It finds none" if contrast.unfounded is None else f"{contrast.unfounded:.0%}",
        _number(contrast.agreement),
    ]
