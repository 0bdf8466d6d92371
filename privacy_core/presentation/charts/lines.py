"""Draws a risk curve: a line with intervals for each generator, over one band for the reference."""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, median

from privacy_core.attacks.registry import ATTACKS
from privacy_core.errors import name_list
from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.exhibits import Measure, Spec, View
from privacy_core.presentation.charts.knowledge_axis import KnowledgeAxis, knowledge_axis
from privacy_core.presentation.wording import words
from privacy_core.stats.intervals import bounded, normal_quantile
from privacy_core.stats.results import Result
from privacy_core.values import Estimate

Lines = Mapping[str, Sequence[Result]]  # by generator
_Curve = Sequence[Estimate | None]  # an estimate a position

_SLACK = 0.02  # references this close are one to the eye, however narrow their intervals
_SMALLEST_SPAN = 0.2  # of the risk axis, or noise would fill the chart
_UNMOVED = {"alignmentgroup": "guides", "offsetgroup": "guides"}
_HEIGHT = 270


def figure(view: View, lines: Lines, theirs: Lines) -> Spec | None:
    """The figure of `lines`, with Anonymeter's results `theirs`. None if nothing was measured."""
    assessment = view.assessment
    drawn = {
        name: [result for result in results if getattr(result, view.measure)]
        for name, results in lines.items()
        if _has(results, view.measure)
    }
    if not drawn:
        return None
    axis, first = knowledge_axis(assessment, list(drawn.values())), next(iter(drawn.values()))[0]
    is_auc = view.measure == "success" and words.is_auc(first)
    title = ATTACKS[first.attack].success_label if view.measure == "success" else words.MEASURES["excess"]

    def curves(field: str) -> dict[str, _Curve]:
        return {
            name: _curve(axis.along(results), field)
            for name, results in drawn.items()
            if _has(results, field)
        }

    owners = {name: assessment.generator(name) for name in drawn}
    exact = [name for name in drawn if not words.is_lower_limit(first, view.measure, owners[name])]
    if not exact:
        floor = 0.5 if is_auc else 0
        unknown = [Estimate(value=floor, low=floor, high=1)] * 2
        guides = [style.band("Not ruled out", axis.ends, unknown, style.faded(style.GREY, 0.1))]
    elif view.measure == "excess":
        tolerance = assessment.settings.leak_tolerance
        guides = [
            style.guide("No leak", axis.ends, [0, 0], "dash"),
            style.guide("Tolerance", axis.ends, [tolerance] * 2, "dot"),
        ]
    else:
        references = {name: _references_of(view, axis.along(drawn[name])) for name in exact}
        guides = _references(view, axis.xs, axis.ends, references)
        guides += _baseline(axis.xs, axis.ends, curves("baseline"), curves("reference"))
    ours = [_generator_line(view, name, axis, results) for name, results in drawn.items()]
    second = [
        _anonymeter_line(view, name, axis, drawn[name], theirs[name])
        for name in drawn
        if _has(theirs.get(name, ()), view.measure)
    ]
    keys = [_rings("Anonymeter", [None], [None], style.GREY)] if second else []
    traces = [*(guide | _UNMOVED for guide in guides), *second, *ours, *keys]

    heights = [y for trace in traces for y in trace["y"] if y is not None]
    shown = (
        words.shown(result, view.measure, owners[name])
        for name, results in drawn.items()
        for result in results
    )
    heights += [end for each in shown if each for _, end in each]
    y = {"title": title, "range": _fitted(heights), "tickformat": ".2f" if is_auc else ".0%", "nticks": 7}
    return style.beside_legend(style.figure(traces, axis.spec, y, **axis.layout), _HEIGHT)


def _has(results: Sequence[Result], field: str) -> bool:
    return any(getattr(result, field) for result in results)


def _fitted(heights: Sequence[float]) -> list[float]:
    """A range around `heights` that keeps within 0 and 1, but for a little air."""
    low = max(min(min(heights), (min(heights) + max(heights) - _SMALLEST_SPAN) / 2, 1 - _SMALLEST_SPAN), 0)
    high = max(*heights, low + _SMALLEST_SPAN)
    air = 0.04 * (high - low)
    return [low - air, high + air]


def _curve(results: Sequence[Result | None], field: str) -> _Curve:
    return [getattr(result, field) if result else None for result in results]


def _values(curve: _Curve) -> list[float | None]:
    return [each.value if each else None for each in curve]


def _generator_line(view: View, name: str, axis: KnowledgeAxis, results: Sequence[Result]) -> Spec:
    """Lower limits are joined by dashes, and the band above them stands for their whiskers."""
    generator, look = view.assessment.generator(name), style.looks(view.assessment)[name]
    results = sorted(results, key=axis.x)
    curve = [words.shown(result, view.measure, generator) for result in results]
    if not any(curve):
        hollow = look.marker() | {"symbol": f"{look.symbol}-open"}
        return style.points(f"{words.shortened(name, 26)}: not shown", [None], [None], hollow)
    is_limit = words.is_lower_limit(results[0], view.measure, generator)
    marker = {
        "symbol": [look.symbol if result.established else f"{look.symbol}-open" for result in results],
        "size": [7 if result.further else 11 for result in results],
        "line": {"width": 1.5, "color": look.colour},
        "opacity": 1,
    }
    return style.curve(
        name,
        map(axis.x, results),
        _values(curve),
        look,
        [style.hover(name, words.configuration(each), *words.describe(each, generator)) for each in results],
        "dash" if is_limit else "solid",
        marker=look.marker() | marker,
        error_y={} if is_limit else style.whiskers(curve, look.colour),
        legendrank=-max(each.value for each in curve if each),  # as the lines lie
        offsetgroup=style.group(name),
    )


def _rings(name: str, x: Iterable[object], y: Iterable[object], colour: str, hovers: object = None) -> Spec:
    """Wide enough to show around our markers, on which they lie where the tools agree."""
    ring = {"symbol": "circle-open", "size": 19, "color": colour, "line": {"width": 2}}
    return style.curve(name, x, y, style.Look(colour, "circle"), hovers, "dashdot", marker=ring)


def _anonymeter_line(
    view: View, name: str, axis: KnowledgeAxis, ours: Sequence[Result], theirs: Sequence[Result]
) -> Spec:
    colour = style.looks(view.assessment)[name].colour
    found = {(result.width, result.proportion): result for result in theirs}
    published = sorted((result for result in ours if not result.further), key=axis.x)
    curve = _curve([found.get((result.width, result.proportion)) for result in published], view.measure)
    hovers = [each and style.hover(f"{name}, by Anonymeter", words.with_interval(each)) for each in curve]
    grouped = {"legendgroup": style.group(name), "offsetgroup": style.group(name), "showlegend": False}
    return _rings("Anonymeter", map(axis.x, published), _values(curve), colour, hovers) | grouped


def _references_of(view: View, results: Sequence[Result | None]) -> _Curve:
    """An AUC's reference is a coin toss, so its interval is how far chance moves an AUC of so many people."""

    def reference(result: Result) -> Estimate | None:
        members, others = result.patients, result.reference_patients
        if not (result.reference and words.is_auc(result) and members and others):
            return result.reference
        spread = math.sqrt((members + others + 1) / (12 * members * others))
        half = normal_quantile(view.assessment.settings.confidence) * spread
        return bounded(0.5, 0.5 - half, 0.5 + half)

    return [reference(result) if result else None for result in results]


def _middle(curves: Mapping[str, _Curve]) -> list[float | None]:
    columns = ([each.value for each in column if each] for column in zip(*curves.values(), strict=True))
    return [median(values) if values else None for values in columns]


def _agrees(curve: _Curve, middle: Sequence[float | None]) -> bool:
    """Half as wide again as the interval, or one of a chart's many points would differ by chance."""
    return all(
        abs(each.value - value) <= 0.75 * (each.high - each.low) + _SLACK
        for each, value in zip(curve, middle, strict=True)
        if each and value is not None
    )


def _references(
    view: View, xs: Sequence[float], ends: Sequence[float], curves: Mapping[str, _Curve]
) -> list[Spec]:
    """One band for the references that agree, and a dashed line in its generator's colour for each other."""
    looks, middle = style.looks(view.assessment), _middle(curves)
    name = words.reference_name(*map(view.assessment.generator, curves))
    agreeing = {each: curve for each, curve in curves.items() if any(curve) and _agrees(curve, middle)}
    apart = [
        style.guide(
            None, *_known(xs, _values(curve)), "dash", looks[each].colour, legendgroup=style.group(each)
        )
        for each, curve in curves.items()
        if any(curve) and each not in agreeing
    ]
    if apart:
        apart.append(style.guide("A reference that differs" if agreeing else name, [], [], "dash"))
    if not agreeing:
        return apart
    band = [_typical([each for each in column if each]) for column in zip(*agreeing.values(), strict=True)]
    across, band = [ends[0], *xs, ends[1]], [band[0], *band, band[-1]]
    if all(each.low == each.high for each in band if each):  # a band would not show
        return [style.guide(name, across, _values(band), "dash"), *apart]
    return [style.band(name, across, band, style.faded(style.GREY, 0.28)), *apart]


def _known(xs: Sequence[float], ys: Sequence[float | None]) -> tuple[list[float], list[float]]:
    """Without the positions that only other lines have, which would break this one."""
    return [x for x, y in zip(xs, ys, strict=True) if y is not None], [y for y in ys if y is not None]


def _typical(estimates: Sequence[Estimate]) -> Estimate | None:
    """Their mean interval. The widest reach of them all could swallow a leak."""
    if not estimates:
        return None
    return Estimate(**{end: fmean(getattr(each, end) for each in estimates) for end in Estimate.model_fields})


def _baseline(
    xs: Sequence[float], ends: Sequence[float], curves: Mapping[str, _Curve], references: Mapping[str, _Curve]
) -> list[Spec]:
    """One line for all generators, and none where it is the reference itself."""
    middle = _middle(curves)
    if not middle or middle == _middle(references):
        return []
    across, heights = [ends[0], *xs, ends[1]], [middle[0], *middle, middle[-1]]
    return [style.guide("Blind guessing", across, heights, "dot")]


def gaps(lines: Lines, measure: Measure) -> list[str]:
    """A sentence for each reason why a line, or part of one, is missing."""
    missing: list[tuple[str, str | None]] = []
    for name, line in lines.items():
        results = [result for result in line if not result.further]
        reasons = [words.why_missing(result, measure) for result in results] or [words.NOT_RUN]
        for reason in filter(None, dict.fromkeys(reasons)):
            places = [
                str(result.width or words.proportion(result.proportion or 1))
                for result, why in zip(results, reasons, strict=False)
                if why == reason
            ]
            missing.append(
                (name if len(places) == len(results) else f"{name} (at {', '.join(places)})", reason)
            )
    return words.gap_notes(missing)


def shortfalls(lines: Lines, asked: int) -> list[str]:
    """A sentence on the generators for which fewer descriptions could be made than were `asked` for."""
    fewest = {
        name: min((result.predicates for result in results if result.predicates), default=asked)
        for name, results in lines.items()
    }
    short = [
        f"{name} ({count:,})"
        for name, count in sorted(fewest.items(), key=lambda item: item[1])
        if count < asked
    ]
    if not short:
        return []
    return [
        f"Fewer than the {asked:,} descriptions asked for could be made at some points, so rates are of "
        f"those made. The fewest: {name_list(short)}."
    ]
