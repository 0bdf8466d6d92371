"""Draws the risk chart: a line with intervals for each generator, over one band for the reference."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.attacks.registry import ATTACKS
from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.exhibits import Measure, Spec, View
from privacy_core.presentation.wording import words
from privacy_core.presentation.wording.summary import PANEL_GENES
from privacy_core.stats.intervals import bounded, normal_quantile
from privacy_core.stats.results import Result
from privacy_core.values import Estimate

_Curve = dict[float, Estimate]  # by x

_SLACK = 0.02  # references this close are one to the eye, however narrow their intervals
_SMALLEST_SPAN = 0.2  # of the risk axis, or noise would fill the chart
_GAP = 0.45  # Plotly's, between the generators fanned out at one position and those at the next
_LABEL_ROOM, _AIR = 0.065, 0.03  # shares of a logarithmic axis
_UNMOVED = {"alignmentgroup": "guides", "offsetgroup": "guides"}
_HEIGHT = 270


@dataclass(frozen=True)
class Line:
    generator: Generator
    look: style.Look
    results: Sequence[Result]
    anonymeter: Sequence[Result]  # its results of the same attack


@dataclass(frozen=True)
class _Axis:
    """The horizontal one: how much the attacker knows."""

    x: Callable[[Result], float]
    xs: list[float]  # of every result, from left to right
    ends: list[float]
    spec: Spec
    layout: Spec  # what else the figure needs for it

    def curve(self, line: Line, estimate: Callable[[Result], Estimate | None]) -> _Curve:
        return {self.x(each): found for each in sorted(line.results, key=self.x) if (found := estimate(each))}

    def to_the_ends(self, xs: Iterable[float]) -> dict[float, float]:
        """Where to draw each x, and the outermost ones again at the chart's edges."""
        places = {x: x for x in xs}
        edges = zip(self.ends, (self.xs[0], self.xs[-1]), strict=True)
        return dict(sorted((places | {end: x for end, x in edges if x in places}).items()))


def position(result: Result, genes: float = 1) -> float:
    """A result that counts no genes, such as one on dates, stands at its share of `genes`."""
    return result.width or result.known_genes or genes * (result.proportion or 1)


def figure(view: View, lines: Sequence[Line]) -> Spec | None:
    """None if nothing was measured."""
    assessment, measure = view.assessment, view.measure
    lines = [
        replace(line, results=measured)
        for line in lines
        if (measured := [each for each in line.results if getattr(each, measure)])
    ]
    if not lines:
        return None
    axis, first = _axis(assessment, [line.results for line in lines]), lines[0].results[0]
    is_auc = measure == "success" and words.is_auc(first)
    exact = [line for line in lines if not words.is_lower_limit(first, measure, line.generator)]
    if not exact:
        floor = 0.5 if is_auc else 0
        unknown = [Estimate(value=floor, low=floor, high=1)] * 2
        guides = [style.band("Not ruled out", axis.ends, unknown, style.faded(style.GREY, 0.1))]
    elif measure == "excess":
        guides = [
            style.guide("No leak", axis.ends, [0, 0], "dash"),
            style.guide("Tolerance", axis.ends, [assessment.settings.leak_tolerance] * 2, "dot"),
        ]
    else:
        guides = _references(axis, exact, assessment.settings.confidence) + _baseline(axis, lines)
    ours = [_generator_line(line, axis, measure) for line in lines]
    theirs = [
        _anonymeter_line(line, axis, measure)
        for line in lines
        if any(getattr(each, measure) for each in line.anonymeter)
    ]
    keys = [_rings([None], [None], style.GREY)] if theirs else []
    traces = [*(guide | _UNMOVED for guide in guides), *theirs, *ours, *keys]

    shown = (words.shown(each, measure, line.generator) for line in lines for each in line.results)
    heights = [y for trace in traces for y in trace["y"] if y is not None]
    heights += [end for each in shown if each for end in (each.low, each.high)]
    title = ATTACKS[first.attack].success_label if measure == "success" else words.MEASURES["excess"]
    y = {"title": title, "range": _fitted(heights), "tickformat": ".2f" if is_auc else ".0%", "nticks": 7}
    return style.beside_legend(style.figure(traces, axis.spec, y, **axis.layout), _HEIGHT)


def _fitted(heights: Sequence[float]) -> list[float]:
    """A range around `heights` that keeps within 0 and 1, but for a little air."""
    low = max(min(min(heights), (min(heights) + max(heights) - _SMALLEST_SPAN) / 2, 1 - _SMALLEST_SPAN), 0)
    high = max(*heights, low + _SMALLEST_SPAN)
    air = 0.04 * (high - low)
    return [low - air, high + air]


def _axis(assessment: Assessment, lines: Sequence[Sequence[Result]]) -> _Axis:
    """Logarithmic where the attacker's genes are counted."""
    every = [result for line in lines for result in line]
    widest = max(lines, key=lambda line: max(result.known_genes or 0 for result in line))
    last = max(widest, key=position)
    genes = last.known_genes / (last.proportion or 1) if last.known_genes else 1
    positions = sorted({position(result, genes) for result in every})
    if last.known_genes and len(positions) > 1:
        return _genes_axis(assessment, positions, widest, genes)
    # Widths grow by leaps, so they stand evenly instead.
    places = {each: rank if last.width else each for rank, each in enumerate(positions)}
    xs = list(places.values())
    margin = 0.3 * (xs[-1] - xs[0]) / (len(xs) - 1) if len(xs) > 1 else 0.5
    ends = [xs[0] - margin, xs[-1] + margin]
    labels = {position(each, genes): str(each.width or words.knowledge(each)) for each in every}
    known = words.known(assessment)
    title = {
        "width": "Columns in one description",
        "columns": "Share of all columns that the attacker uses",
        "known": f"Share of the {known} that the attacker uses",
        "profile": f"Share of the {known if assessment.cohort.genes else 'clinical values'} that the attacker uses",
    }[ATTACKS[last.attack].grows_with]
    spec = style.ticks([labels[each] for each in positions], xs) | {"title": title, "range": ends}
    fanned = {"scattermode": "group", "scattergap": _GAP}
    return _Axis(lambda result: places[position(result, genes)], xs, ends, spec, fanned)


def _genes_axis(assessment: Assessment, counts: list[float], widest: Sequence[Result], genes: float) -> _Axis:
    """Its labels are those of the `widest` line, since a panel or a layer has fewer genes."""
    span = math.log10(counts[-1] / counts[0])
    ends = [counts[0] / 10 ** (_AIR * span), counts[-1] * 10 ** (_AIR * span)]
    labels: dict[float, str] = {}
    for result in sorted(widest, key=lambda each: (each.further, -position(each))):
        if all(abs(math.log10(position(result) / taken)) >= _LABEL_ROOM * span for taken in labels):
            texts = f"{result.known_genes:,}", words.proportion(result.proportion or 1)
            labels[position(result)] = "<br>".join(
                each if result.further else f"<b>{each}</b>" for each in texts
            )
    spec = style.ticks([labels[x] for x in sorted(labels)], sorted(labels)) | {
        "title": f"{words.known(assessment).capitalize()} that the attacker knows: number and share",
        "type": "log",
        "tickangle": 0,
        "range": [math.log10(end) for end in ends],
    }
    upright = {"yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    dotted = {"type": "line", "line": {"color": style.faded(style.GREY, 0.7), "width": 1, "dash": "dot"}}
    shapes = [upright | dotted | {"x0": x, "x1": x} for x in map(position, words.published(widest))]
    layout: Spec = {"shapes": shapes}
    fewest, most = PANEL_GENES
    if counts[0] <= fewest and most <= counts[-1]:
        shapes.append(style.tint(style.TEAL, 0.09, x0=fewest, x1=most, **upright))
        over = {"x": math.log10(fewest * most) / 2, "yref": "paper", "y": 1, "yanchor": "bottom"}
        layout["annotations"] = [over | {"text": "Clinical panels", "showarrow": False, "font": {"size": 11}}]
        layout["margin"] = style.MARGIN | {"t": 20}
    return _Axis(lambda result: position(result, genes), counts, ends, spec, layout)


def _generator_line(line: Line, axis: _Axis, measure: Measure) -> Spec:
    """Lower limits are joined by dashes, and the band above them stands for their whiskers."""
    generator, look, results = line.generator, line.look, sorted(line.results, key=axis.x)
    name, estimates = generator.name, [words.shown(result, measure, generator) for result in results]
    if not any(estimates):
        hollow = look.marker() | {"symbol": f"{look.symbol}-open"}
        return style.points(f"{words.shortened(name, 26)}: not shown", [None], [None], hollow)
    is_limit = words.is_lower_limit(results[0], measure, generator)
    marker = {
        "symbol": [look.symbol if result.established else f"{look.symbol}-open" for result in results],
        "size": [7 if result.further else 11 for result in results],
        "line": {"width": 1.5, "color": look.colour},
        "opacity": 1,
    }
    return style.curve(
        name,
        map(axis.x, results),
        (each and each.value for each in estimates),
        look,
        [style.hover(name, *words.describe(each, generator)) for each in results],
        "dash" if is_limit else "solid",
        marker=look.marker() | marker,
        error_y={} if is_limit else style.whiskers(estimates, look.colour),
        legendrank=-max(each.value for each in estimates if each),  # as the lines lie
        offsetgroup=style.group(name),
    )


def _rings(x: style.Values, y: style.Values, colour: str, hovers: object = None) -> Spec:
    """Anonymeter's markers: wide enough to show around ours, on which they lie where the tools agree."""
    ring = {"symbol": "circle-open", "size": 19, "color": colour, "line": {"width": 2}}
    return style.curve("Anonymeter", x, y, style.Look(colour, "circle"), hovers, "dashdot", marker=ring)


def _anonymeter_line(line: Line, axis: _Axis, measure: Measure) -> Spec:
    name, ours = line.generator.name, sorted(words.published(line.results), key=axis.x)
    found = {(each.width, each.proportion): getattr(each, measure) for each in line.anonymeter}
    estimates = [found.get((each.width, each.proportion)) for each in ours]
    hovers = [each and style.hover(f"{name}, by Anonymeter", words.with_interval(each)) for each in estimates]
    rings = _rings(map(axis.x, ours), (each and each.value for each in estimates), line.look.colour, hovers)
    return rings | {"legendgroup": style.group(name), "offsetgroup": style.group(name), "showlegend": False}


def _reference(result: Result, confidence: float) -> Estimate | None:
    """An AUC's reference is a coin toss, so its interval is how far chance moves an AUC of so many people."""
    members, others = result.patients, result.reference_patients
    if not (result.reference and words.is_auc(result) and members and others):
        return result.reference
    half = normal_quantile(confidence) * math.sqrt((members + others + 1) / (12 * members * others))
    return bounded(0.5, 0.5 - half, 0.5 + half)


def _averaged(curves: Iterable[_Curve], average: Callable[[list[float]], float]) -> _Curve:
    """At each x, the `average` of their values and of each end of their intervals."""
    at: dict[float, list[Estimate]] = {}
    for curve in curves:
        for x, estimate in curve.items():
            at.setdefault(x, []).append(estimate)
    return {
        x: Estimate(**{end: average([getattr(each, end) for each in found]) for end in Estimate.model_fields})
        for x, found in at.items()
    }


def _references(axis: _Axis, lines: Sequence[Line], confidence: float) -> list[Spec]:
    """One band for the references that agree, and a dashed line in its generator's colour for each other."""
    name = words.reference_name(*(line.generator for line in lines))
    curves = [axis.curve(line, lambda result: _reference(result, confidence)) for line in lines]
    middle, agreeing, apart = _averaged(curves, median), [], []
    for line, curve in zip(lines, curves, strict=True):
        # Half as wide again as the interval, or one of a chart's many points would differ by chance.
        if all(
            abs(at.value - middle[x].value) <= 0.75 * (at.high - at.low) + _SLACK for x, at in curve.items()
        ):
            agreeing.append(curve)
        else:
            own = style.guide(
                None, list(curve), [at.value for at in curve.values()], "dash", line.look.colour
            )
            apart.append(own | {"legendgroup": style.group(line.generator.name)})
    typical = _averaged(agreeing, fmean)  # the widest reach of them all could swallow a leak
    if apart:
        apart.append(style.guide("A reference that differs" if typical else name, [], [], "dash"))
    if not typical:
        return apart
    places = axis.to_the_ends(typical)
    band = [typical[x] for x in places.values()]
    if all(each.low == each.high for each in band):  # a band would not show
        return [style.guide(name, list(places), [each.value for each in band], "dash"), *apart]
    return [style.band(name, list(places), band, style.faded(style.GREY, 0.28)), *apart]


def _baseline(axis: _Axis, lines: Sequence[Line]) -> list[Spec]:
    """One line for all generators, and none where it is the reference itself."""

    def middle(estimate: Callable[[Result], Estimate | None]) -> dict[float, float]:
        curves = (axis.curve(line, estimate) for line in lines)
        return {x: each.value for x, each in _averaged(curves, median).items()}

    guessing = middle(lambda result: result.baseline)
    if not guessing or guessing == middle(lambda result: result.reference):
        return []
    places = axis.to_the_ends(guessing)
    return [style.guide("Blind guessing", list(places), [guessing[x] for x in places.values()], "dot")]
