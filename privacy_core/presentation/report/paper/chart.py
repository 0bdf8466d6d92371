"""Draws the report's Plotly figures as SVG, which Plotly itself does only through a browser.

It knows what `figures/` uses: one pair of axes, with lines, areas, markers, bars, heat maps and notes.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from privacy_core.presentation.charts.exhibits import Spec
from privacy_core.presentation.charts.style import GREY
from privacy_core.presentation.report.paper import svg
from privacy_core.presentation.report.paper.axes import Axis

WIDTH = 860
_GRID = "#e3e6e9"
_LINE = 19  # the height of a line of the legend
_ANCHORS = {"left": "start", "right": "end"}


def as_svg(figure: Spec) -> str:
    """Raises KeyError for a type of trace that it does not know."""
    traces, layout = [each for each in figure["data"] if each.get("visible", True) is True], figure["layout"]
    x, y = (
        Axis(layout[f"{name}axis"], [value for each in traces for value in _extent(each, name)])
        for name in "xy"
    )
    named = [each for each in traces if each.get("showlegend", True) and each.get("name")]
    named.sort(key=lambda each: each.get("legendrank", 1000))
    height, margin = layout["height"], layout["margin"]
    heads = max((_depth(text, x) for _, text in x.ticks()), default=0) + 24 * bool(x.title) + 8
    on_top = x.spec.get("side") == "top"
    x.start = 14 + 1.1 * max((svg.text_width(text) for _, text in y.ticks()), default=0) + 24 * bool(y.title)
    x.end = WIDTH - margin["r"]
    y.start, y.end = height - 4 - heads * (not on_top), margin["t"] + heads * on_top
    legend, lines = _legend(named, x.start, height)
    window = svg.element(
        "clipPath", svg.box((x.start - 6, y.start + 6), (x.end + 6, y.end - 6), GREY), id="plot"
    )
    drawn = "".join(part for each in _fanned(traces, layout, x) for part in _TRACES[each["type"]](each, x, y))
    shapes = "".join(_shape(each, x, y) for each in layout.get("shapes", ()))
    notes = (_note(each, x, y) for each in layout.get("annotations", ()))
    plot = svg.element("g", shapes + drawn, clip_path="url(#plot)")
    return svg.picture(WIDTH, height + _LINE * lines + 4, [window, *_frame(x, y), plot, *notes, *legend])


def _fanned(traces: list[Spec], layout: Spec, x: Axis) -> Iterator[Spec]:
    """Under `scattermode="group"` each group of traces moves a little aside, so that none hides another."""
    groups = list(dict.fromkeys(each["offsetgroup"] for each in traces if "offsetgroup" in each))
    step = 9 * (x.high - x.low) / (x.end - x.start) if layout.get("scattermode") == "group" else 0
    for trace in traces:
        if "offsetgroup" in trace:
            shift = step * (groups.index(trace["offsetgroup"]) - (len(groups) - 1) / 2)
            trace = trace | {"x": [None if each is None else each + shift for each in trace["x"]]}
        yield trace


def _extent(trace: Spec, name: str) -> Iterator[float]:
    errors = trace.get(f"error_{name}", {})
    for place, value in enumerate(trace.get(name, ())):
        if value is not None:
            yield value
            yield from _whisker(errors, place, value)
            if trace["type"] == "bar":
                yield from (value - 0.5, value + 0.5) if name == _bar_axis(trace) else (0,)


def _whisker(errors: Spec, place: int, value: float) -> tuple[float, ...]:
    if not errors or errors["array"][place] is None:
        return ()
    return value - errors["arrayminus"][place], value + errors["array"][place]


def _depth(text: str, x: Axis) -> float:
    return svg.text_width(text) * 0.55 + 14 if x.spec.get("tickangle") else 15 * (text.count("<br>") + 1)


def _frame(x: Axis, y: Axis) -> Iterator[str]:
    edge, outwards = (y.end, -1) if x.spec.get("side") == "top" else (y.start, 1)
    turn, deepest = x.spec.get("tickangle") or 0, 0.0
    for value, text in x.ticks():
        if x.spec.get("showgrid", True):
            yield svg.stroke([(x.at(value), y.start), (x.at(value), y.end)], _GRID)
        away, deepest = 10 if turn else 5 + _depth(text, x) / 2, max(deepest, _depth(text, x))
        anchor = "middle" if not turn else "end" if turn * outwards < 0 else "start"
        yield svg.label((x.at(value), edge + outwards * away), text, anchor, turn=turn)
    for value, text in y.ticks():
        if y.spec.get("showgrid", True):
            yield svg.stroke([(x.start, y.at(value)), (x.end, y.at(value))], _GRID)
        yield svg.label((x.start - 8, y.at(value)), text, "end")
    yield svg.label((x.at_share(0.5), edge + outwards * (deepest + 20)), x.title, size=13)
    yield svg.label((10, y.at_share(0.5)), y.title, size=13, turn=-90)


def _scatter(trace: Spec, x: Axis, y: Axis) -> Iterator[str]:
    pairs = list(zip(trace["x"], trace["y"], strict=True))
    points = [None if None in pair else (x.at(pair[0]), y.at(pair[1])) for pair in pairs]
    mode, line = trace.get("mode", "lines"), trace.get("line", {})
    for _, unbroken in groupby(points, bool):
        stretch = [point for point in unbroken if point]
        if line.get("shape") == "hv":
            stretch[1:] = [corner for one, two in pairwise(stretch) for corner in ((two[0], one[1]), two)]
        if stretch and trace.get("fill") == "toself":
            yield svg.area(stretch, trace["fillcolor"])
        if stretch and "lines" in mode:
            yield svg.stroke(stretch, line.get("color", GREY), line.get("width", 2), line.get("dash"))
    for place, point in enumerate(points):
        if point is None:
            continue
        across, up = (_whisker(trace.get(f"error_{name}", {}), place, trace[name][place]) for name in "xy")
        for ends, errors in (
            ([(x.at(end), point[1]) for end in across], trace.get("error_x", {})),
            ([(point[0], y.at(end)) for end in up], trace.get("error_y", {})),
        ):
            yield svg.stroke(ends, errors.get("color", GREY), errors.get("thickness", 2)) if ends else ""
        if "markers" in mode:
            yield _marker(trace, place, point)
        if "text" in mode and (text := _nth(trace["text"], place)):
            yield _point_label(trace, place, point, text)


def _point_label(trace: Spec, place: int, point: svg.Point, text: str) -> str:
    height, side = _nth(trace.get("textposition", "middle center"), place).split()
    shift, anchor = {"left": (-9, "end"), "right": (9, "start")}.get(side, (0, "middle"))
    at = point[0] + shift, point[1] + {"top": -14, "bottom": 14}.get(height, 0)
    return svg.label(at, text, anchor, trace.get("textfont", {}).get("size", 12))


def _marker(trace: Spec, place: int, at: svg.Point) -> str:
    marker = trace.get("marker", {})
    colour = marker.get("color") or marker.get("line", {}).get("color", GREY)
    symbol, size = marker.get("symbol", "circle"), marker.get("size", 6)
    return svg.marker(at, _nth(symbol, place), _nth(size, place), _nth(colour, place))


def _nth(one_or_each: Any, place: int) -> Any:
    return one_or_each[place] if isinstance(one_or_each, list) else one_or_each


def _bar_axis(trace: Spec) -> str:
    return "y" if trace.get("orientation") == "h" else "x"


def _bars(trace: Spec, x: Axis, y: Axis) -> Iterator[str]:
    width = trace.get("width", 0.8)
    for place, (across, up) in enumerate(zip(trace["x"], trace["y"], strict=True)):
        if across is not None and up is not None:
            upright = _bar_axis(trace) == "x"
            side = (across if upright else up) + trace.get("offset", -width / 2)
            corners = ((side, 0), (side + width, up)) if upright else ((0, side), (across, side + width))
            one, other = ((x.at(first), y.at(second)) for first, second in corners)
            yield svg.box(one, other, _nth(trace["marker"]["color"], place))


def _heat_map(trace: Spec, x: Axis, y: Axis) -> Iterator[str]:
    """Its colour scale is in rgba()."""
    stops = [stop for stop, _ in trace["colorscale"]]
    channels = np.array([re.findall(r"[\d.]+", colour) for _, colour in trace["colorscale"]], dtype=float).T
    for row, shades in enumerate(trace["z"]):
        for column, shade in enumerate(shades):
            if shade is not None:
                share = (shade - trace["zmin"]) / (trace["zmax"] - trace["zmin"])
                colour = "rgba({:.0f},{:.0f},{:.0f},{:.3f})".format(
                    *(np.interp(share, stops, each) for each in channels)
                )
                corner = x.at(column - 0.5) + 1, y.at(row - 0.5) + 1
                yield svg.box(corner, (x.at(column + 0.5) - 1, y.at(row + 0.5) - 1), colour)


_TRACES = {"scatter": _scatter, "bar": _bars, "heatmap": _heat_map}


def _shape(shape: Spec, x: Axis, y: Axis) -> str:
    one, other = ((_place(shape, "x", end, x), _place(shape, "y", end, y)) for end in "01")
    if shape["type"] == "rect":
        return svg.box(one, other, shape["fillcolor"])
    line = shape.get("line", {})
    return svg.stroke([one, other], line.get("color", GREY), line.get("width", 1), line.get("dash"))


def _place(item: Spec, name: str, end: str, axis: Axis) -> float:
    if item.get(f"{name}ref", name) != name:
        return axis.at_share(item[name + end])
    return axis.at(item[name + end]) if end else axis.at_scaled(item[name])


def _note(note: Spec, x: Axis, y: Axis) -> str:
    lift = note.get("yshift", 0) + {"bottom": 9, "top": -9}.get(note.get("yanchor", ""), 0)
    at = _place(note, "x", "", x) + note.get("xshift", 0), _place(note, "y", "", y) - lift
    font, anchor = note.get("font", {}), _ANCHORS.get(note.get("xanchor", ""), "middle")
    return svg.label(at, note["text"], anchor, font.get("size", 12), colour=font.get("color", svg.INK))


def _legend(traces: list[Spec], margin: float, top: float) -> tuple[list[str], int]:
    """Its parts, and the lines that they take."""
    parts, left, line = [], margin, 0
    for trace in traces:
        width = 50 + svg.text_width(trace["name"], 11)
        if left + width > WIDTH:
            left, line = margin, line + 1
        level, mode, look = top + _LINE * (line + 0.6), trace.get("mode", ""), trace.get("line", {})
        if trace["type"] == "bar" or trace.get("fill"):
            colour = trace.get("fillcolor") or _nth(trace["marker"]["color"], 0)
            parts.append(svg.box((left + 4, level - 5), (left + 26, level + 5), colour))
        elif "lines" in mode:
            ends = [(left, level), (left + 28, level)]
            parts.append(svg.stroke(ends, look.get("color", GREY), look.get("width", 2), look.get("dash")))
        if "markers" in mode:
            parts.append(_marker(trace, 0, (left + 14, level)))
        parts.append(svg.label((left + 34, level), trace["name"], "start", 11))
        left += width
    return parts, line + bool(traces)
