"""What a researcher would find in a release: a column's values, survival, and the genes that differ."""

import numpy as np

from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.exhibits import Chart, Spec
from privacy_core.presentation.wording import words
from privacy_core.usefulness.contrast import Effects
from privacy_core.usefulness.distribution import Distribution
from privacy_core.usefulness.features import FEWEST
from privacy_core.usefulness.survival import SurvivalCurve
from privacy_core.values import Array

_REAL = "Real cohort"
_MOST_DOTS = 1_500


def survival(assessment: Assessment) -> Chart | None:
    """None where the settings name no time and event. It shows no single patient."""
    title, looks, settings = "Survival (Kaplan-Meier)", style.looks(assessment), assessment.settings
    fidelities = {each.name: each.fidelity for each in assessment.generators if each.fidelity}
    found = {name: each.survival for name, each in fidelities.items() if each.survival}
    measured = next((each for each in found.values() if each.real and each.real.times), None)
    notes = words.gap_notes(
        (name, each.not_measured or f"Too few events or rows for a curve in steps of {FEWEST}.")
        for name, each in found.items()
        if not (measured and any(curve.times for curve in each.synthetic))
    )
    if not (measured and measured.real):
        return Chart(title, "", None, notes) if found else None

    def line(name: str, curve: SurvivalCurve, look: style.Look) -> Spec:
        steps = zip(curve.times, curve.shares, strict=True)
        hovers = [style.hover(name, f"{share:.0%} at {time:g}") for time, share in steps]
        return style.curve(name, curve.times, curve.shares, look, hovers)

    broad = {"mode": "lines", "line": {"color": style.faded(style.GREY, 0.7), "width": 7}}
    traces = [line(_REAL, measured.real, style.Look(style.GREY, "circle")) | broad]
    for name, each in found.items():
        curves = [curve for curve in each.synthetic if curve.times]
        traces += [line(name, curve, looks[name]) | {"showlegend": not at} for at, curve in enumerate(curves)]
    event = f"{settings.survival_event} = {measured.event}" if measured.event else settings.survival_event
    x, y = {"title": settings.survival_time}, style.SHARE_AXIS | {"title": "Without the event"}
    return Chart(
        title,
        f"A faithful release follows the broad grey line. Events are counted by {event}. Curves are read at "
        f"round times, at least {FEWEST} events apart, so that they show no single patient.",
        style.figure(traces, x, y),
        notes,
    )


def column_chart(found: Distribution, generator: str, look: style.Look) -> Chart:
    title = f"{found.column}, real and synthetic"
    if found.missing[1] == 1:
        return Chart(title, "", None, [f"{generator} does not hold this column."])
    x: Spec = {"title": found.column, "showgrid": False}
    if found.labels:
        places: list[object] = list(range(len(found.labels)))
        x |= style.ticks([style.label(label, 18) for label in found.labels])
    else:
        middles = (found.edges[1:] + found.edges[:-1]) / 2
        places = (middles.astype("datetime64[D]").astype(str) if found.is_date else middles).tolist()
    bars = [
        style.bars(_REAL, places, found.real.tolist(), style.GREY, hoverinfo="y"),
        style.bars(generator, places, found.synthetic.tolist(), look.colour, hoverinfo="y"),
    ]
    missing = f"Missing: {found.missing[0]:.0%} in the cohort, and {found.missing[1]:.0%} in the release."
    return Chart(
        title,
        "Bars of like height mean that the release keeps this column.",
        style.figure(bars, x, {"title": "Share of rows", "tickformat": ".0%"}, barmode="group", bargap=0.15),
        [missing] if any(found.missing) else [],
    )


def effects_chart(found: Effects, column: str, genes: tuple[str, ...], look: style.Look) -> Chart:
    shown = np.arange(0, len(genes), -(-len(genes) // _MOST_DOTS))
    reach = float(np.abs(found.real[shown]).max())

    def dots(name: str, colour: str, some: Array) -> Spec:
        x, y = found.real[some].round(3).tolist(), found.synthetic[some].round(3).tolist()
        return style.points(name, x, y, {"color": colour, "size": 6}, [style.hover(genes[at]) for at in some])

    others = dots("Other genes", style.faded(style.GREY, 0.5), shown[~found.real_differs[shown]])
    differing = dots("Differ in the cohort", style.faded(look.colour, 0.8), shown[found.real_differs[shown]])
    diagonal = style.guide(None, [-reach, reach], [-reach, reach], "dash")
    return Chart(
        f"Each gene's difference by {column}",
        f"Group {' minus group '.join(found.groups)}, in standard deviations. A faithful release keeps to the "
        "dashed line.",
        style.figure([diagonal, others, differing], {"title": "In the cohort"}, {"title": "In the release"}),
        [f"{len(shown):,} of the {len(genes):,} genes are drawn."] if len(shown) < len(genes) else [],
    )
