"""How every figure looks. Text takes its colour from the page, and all else suits light and dark alike."""

import html
import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts.exhibits import Spec
from privacy_core.presentation.wording.words import shortened, with_interval
from privacy_core.values import Estimate

# Okabe and Ito's six, which colour-blind readers tell apart (their blue lightened for the dark theme), then four
# more that lean on the markers.
_COLOURS = (
    *("#1f7fc4", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"),
    *("#8866dd", "#999933", "#a8705a", "#c2357f"),
)
# One more than the colours, so that a pair recurs only after 110 generators.
_MARKERS = (
    *("circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x", "star", "pentagon"),
    *("triangle-left", "triangle-right"),
)
GREY = "#848f9a"
TEAL = "#17838f"
ALARM = "#dc4b28"
# Of a verdict or a kind of leak, as in parts.css.
_TONES = {"records": "#c8283c", "attributes": "#d9572b", "membership": "#cf8400"}
_TONES |= {"leak": ALARM, "inconclusive": "#7a6fc0", "no_leak_found": TEAL}
_GRID = "rgba(132,143,154,0.2)"
_LONGEST_LABEL = 26
_LONGEST_NAME = 40  # in a legend
_NARROWEST = 400  # pixels, of a chart in half a laptop's page
# Underneath, where it can hide no line and charts side by side start level.
_LEGEND = {
    **{"orientation": "h", "x": 0, "xref": "container", "y": 0, "yref": "container", "yanchor": "bottom"},
    **{"tracegroupgap": 0, "bgcolor": "rgba(0,0,0,0)", "font": {"size": 11}},
}

MARGIN = {"l": 8, "r": 16, "t": 12, "b": 8}
SHARE_AXIS: Spec = {"range": [-0.03, 1.04], "tickformat": ".0%", "dtick": 0.25}

Values = Iterable[object]


@dataclass(frozen=True)
class Look:
    colour: str
    symbol: str

    def marker(self, size: int = 9) -> Spec:
        return {"color": self.colour, "symbol": self.symbol, "size": size}


ExcessRow = tuple[str, Look, Estimate, str]  # a label, its look, its excess and any remark


def looks(assessment: Assessment) -> dict[str, Look]:
    """By a generator's place in the input, so that it looks the same everywhere."""
    return {
        generator.name: Look(_COLOURS[place % len(_COLOURS)], _MARKERS[place % len(_MARKERS)])
        for place, generator in enumerate(assessment.generators)
    }


def tone(generator: Generator) -> str:
    """The colour of its verdict."""
    return _TONES[generator.leak_kind or generator.verdict]


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:g})"


def escaped(text: str) -> str:
    """Plotly reads some HTML, links included, in every name and label."""
    return html.escape(text, quote=False)


def label(text: str, longest: int = _LONGEST_LABEL) -> str:
    return escaped(shortened(text, longest))


def group(name: str) -> str:
    """Ties a name's traces to one entry in the legend."""
    return f"traces of {escaped(name)}"


def heading(name: str, width: int) -> str:
    """Wrapped after spaces, hyphens and underscores, and never inside a word."""
    lines = [""]
    for word in re.split(r"(?<=[ _-])", shortened(name, _LONGEST_LABEL)):
        if lines[-1] and len((lines[-1] + word).rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return "<br>".join(escaped(line.strip()) for line in lines)


def hover(*lines: str) -> str:
    first, *rest = (
        "<br>".join(map(escaped, textwrap.wrap(line, 60) if len(line) > 60 else [line]))
        for line in lines
        if line
    )
    return "<br>".join([f"<b>{first}</b>", *rest])


def _trace(name: str | None, x: Values, y: Values, hovers: object, more: Spec) -> Spec:
    """A trace without a `name` stays out of the legend, and one without `hovers` says nothing when pointed at."""
    named = {"name": label(name, _LONGEST_NAME), "legendgroup": group(name)} if name else {}
    said = {"hoverinfo": "text", "hovertext": hovers} if hovers else {"hoverinfo": "skip"}
    return {"type": "scatter", "x": list(x), "y": list(y), "showlegend": bool(name)} | named | said | more


def points(
    name: str | None, x: Values, y: Values, marker: Spec, hovers: object = None, **more: object
) -> Spec:
    return _trace(name, x, y, hovers, {"mode": "markers", "marker": marker} | more)


def curve(
    name: str, x: Values, y: Values, look: Look, hovers: object = None, dash: str = "solid", **more: object
) -> Spec:
    """Markers joined by a line."""
    drawn = {"mode": "lines+markers", "line": {"color": look.colour, "width": 2.4, "dash": dash}}
    return points(name, x, y, look.marker(7), hovers) | drawn | more


def bars(name: str, x: Values, y: Values, colour: str, hovers: object = None, **more: object) -> Spec:
    return _trace(name, x, y, hovers, {"type": "bar", "marker": {"color": colour}} | more)


def guide(name: str | None, x: Sequence[float], y: Sequence[float], dash: str, colour: str = GREY) -> Spec:
    """A thin line for the eye. Through a single point it is a short stroke, and through none a legend's entry."""
    stroke = {"color": colour, "width": 1.4}
    marker = {"symbol": "line-ew", "size": 18, "line": stroke}
    mode = "markers" if len(y) == 1 else "lines"
    return points(name, x or [None], y or [None], marker, mode=mode, line=stroke | {"dash": dash})


def band(name: str | None, x: Sequence[float], estimates: Sequence[Estimate], colour: str) -> Spec:
    """Confidence intervals as an area."""
    outline = [each.high for each in estimates] + [each.low for each in estimates[::-1]]
    area = {"mode": "lines", "line": {"width": 0}, "fill": "toself", "fillcolor": colour}
    return _trace(name, [*x, *x[::-1]], outline, None, area)


def tint(colour: str, opacity: float, **place: object) -> Spec:
    """A shaded rectangle behind the traces."""
    fill = faded(colour, opacity)
    return {"type": "rect", "layer": "below", "fillcolor": fill, "line": {"width": 0}} | place


def whiskers(estimates: Sequence[Estimate | None], colour: str) -> Spec:
    return {
        "array": [each and each.high - each.value for each in estimates],
        "arrayminus": [each and each.value - each.low for each in estimates],
        "color": faded(colour, 0.6),
        "thickness": 2,
        "width": 0,
    }


def ticks(labels: Sequence[str], places: Values | None = None) -> Spec:
    """By default at 0, 1, 2…, so that labels which look alike or like dates stay apart."""
    return {"tickvals": list(places or range(len(labels))), "ticktext": list(labels), "showgrid": False}


def row_axis(labels: Sequence[str]) -> Spec:
    """Rows from the top."""
    return ticks(labels) | {"range": [len(labels) - 0.5, -0.5]}


def figure(traces: Sequence[Spec], x: Spec, y: Spec, height: int = 300, **layout: object) -> Spec:
    """`height` leaves out the legend. An axis's title is given as plain text."""

    def axis(spec: Spec) -> Spec:
        title = {"text": escaped(spec.get("title", "")), "font": {"size": 13}, "standoff": 10}
        common = {"gridcolor": _GRID, "zeroline": False, "automargin": True, "fixedrange": True}
        return common | {"ticks": "", "ticklabelstandoff": 4} | spec | {"title": title}

    entries = [trace["name"] for trace in traces if trace.get("showlegend", True)]
    legend_lines = math.ceil(sum(50 + 7 * len(name) for name in entries) / _NARROWEST)
    return {
        "data": list(traces),
        "layout": {
            "template": {},
            "height": height + 19 * legend_lines,
            "margin": MARGIN,
            "font": {"size": 12},
            "plot_bgcolor": "rgba(0,0,0,0)",
            "xaxis": axis(x),
            "yaxis": axis(y),
            "showlegend": bool(entries),
            "legend": _LEGEND,
            "hovermode": "closest",
            "hoverlabel": {"align": "left", "bgcolor": "#1b2733", "font": {"color": "#ffffff"}},
        }
        | layout,
    }


def beside_legend(spec: Spec, height: int) -> Spec:
    """The figure with its legend on the right, for one that has the page's width to itself."""
    entries = sum(trace.get("showlegend", True) for trace in spec["data"])
    legend = {"x": 1.01, "y": 0.94, "tracegroupgap": 2, "bgcolor": "rgba(0,0,0,0)", "font": {"size": 13}}
    layout = {"legend": legend, "height": max(height, 90 + 24 * entries), "font": {"size": 13}}
    return spec | {"layout": spec["layout"] | layout}


def excess_rows(rows: Sequence[ExcessRow], title: str) -> Spec:
    """A figure of excesses with their intervals. Remarks stand right of the plot."""
    traces, remarks = [], []
    beside = {"x": 1, "xref": "paper", "xanchor": "left", "showarrow": False}
    for y, (name, look, excess, remark) in enumerate(rows):
        said, ends = hover(name, f"Excess: {with_interval(excess)}"), whiskers([excess], look.colour)
        traces.append(
            points(None, [excess.value], [y], look.marker(11), said, error_x=ends | {"thickness": 3})
        )
        if remark:
            remarks.append(beside | {"y": y, "text": escaped(remark)})
    margin = MARGIN | {"r": 16 + 7 * max(len(remark) for *_, remark in rows)}
    across, down = SHARE_AXIS | {"title": title}, row_axis([label(name, 34) for name, *_ in rows])
    return figure(traces, across, down, 80 + 28 * len(rows), annotations=remarks, margin=margin)
