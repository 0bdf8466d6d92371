"""How useful a release is: against its leak, and in survival, a column's values and the genes that differ."""

import numpy as np

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.exhibits import Chart, Spec
from privacy_core.presentation.wording import verdicts, words
from privacy_core.presentation.wording.choice import recommended
from privacy_core.presentation.wording.summary import label, summary_of
from privacy_core.usefulness.contrast import Effects
from privacy_core.usefulness.distribution import Distribution
from privacy_core.usefulness.features import FEWEST
from privacy_core.usefulness.fidelity import Fidelity
from privacy_core.usefulness.survival import SurvivalCurve
from privacy_core.values import Array

_MEASURES = {
    "distributions": "Each column's values",
    "correlation": "Gene–gene correlation",
    "association": "Gene–clinical association",
    "prediction": "Predicting the outcome",
}
_BAND = 0.6  # the share of a verdict's band over which sizes from 0 to 100% are spread
_REAL = "Real cohort"
_MOST_DOTS = 1_500


def trade_off(assessment: Assessment) -> Chart:
    """A point for each generator whose usefulness is known, in the band of its verdict and kind of leak."""
    tiers, looks, best = verdicts.tiers(assessment), style.looks(assessment), recommended(assessment)[:1]
    traces, rings, gaps = [], [], []
    for band, each in ((band, each) for band, tier in enumerate(tiers) for each in tier.generators):
        if not each.fidelity or each.fidelity.overall is None:
            gaps.append((each.name, "Usefulness was switched off or failed."))
            continue
        place = [each.fidelity.overall], [band + _BAND * (_size(each) - 0.5)]
        point = style.points(each.name, *place, looks[each.name].marker(15), _hover(each, each.fidelity))
        if columns := each.fidelity.panel_columns:  # a few are easily kept well, so its place says less
            remark = f"on its {columns:,} of {words.all_columns(assessment):,} columns"
            point |= {"mode": "markers+text", "text": [remark], "textposition": "top left"}
        traces.append(point)
        if each in best:
            ring = {"symbol": "circle-open", "size": 30, "color": style.GREY, "line": {"width": 2}}
            rings.append(style.points("Best choice", *place, ring))
    firsts = [tier.generators[0] for tier in tiers]
    bands = [
        style.tint(style.tone(first), 0.1, xref="paper", x0=0, x1=1, y0=band - 0.48, y1=band + 0.48)
        for band, first in enumerate(firsts)
    ]
    x = {"title": "Likeness to the cohort, on average (1 is as good)", "range": [-0.04, 1.05], "dtick": 0.25}
    y = style.row_axis([label(first) for first in firsts]) | {"range": [-0.5, len(firsts) - 0.5]}
    figure = style.beside_legend(style.figure([*traces[::-1], *rings], x, y, shapes=bands), 300)
    return Chart(
        "Leak against usefulness",
        "The best place is the bottom right, and within a band a higher point is a larger leak. An average can "
        "hide that a release is unfit for your purpose.",
        figure if traces else None,
        words.gap_notes(gaps),
    )


def _size(generator: Generator) -> float:
    """What orders a band: the figure of its kind of leak, or what a clearance could have missed; else a half."""
    figure = summary_of(generator).worst
    if figure and figure.is_found:
        return figure.share
    limit = generator.upper_bound if generator.verdict == "no_leak_found" else None
    return 0.5 if limit is None else limit


def _hover(generator: Generator, fidelity: Fidelity) -> str:
    measures = {title: getattr(fidelity, field).value for field, title in _MEASURES.items()}
    measures["Mean"] = fidelity.overall
    risks = (f"{each.title}: {each}" for each in summary_of(generator).figures)
    kept = (f"{title}: {value:.2f}" for title, value in measures.items() if value is not None)
    return style.hover(generator.name, label(generator), *risks, *kept)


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
