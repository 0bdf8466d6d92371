"""How every figure looks. Text takes its colour from the page, and all else suits light and dark alike."""

import html
import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts.exhibits import Spec
from privacy_core.presentation.wording.words import excess_name, shortened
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
_NARROWEST = 400  # pixels, of a chart in half a laptop's page
# Underneath, where it can hide no line and charts side by side start level.
_LEGEND = {
    **{"orientation": "h", "x": 0, "xref": "container", "y": 0, "yref": "container", "yanchor": "bottom"},
    **{"tracegroupgap": 0, "bgcolor": "rgba(0,0,0,0)", "font": {"size": 11}},
}

SHARE_AXIS: Spec = {"range": [-0.03, 1.04], "tickformat": ".0%", "dtick": 0.25}


@dataclass(frozen=True)
class Look:
    colour: str
    symbol: str

    def marker(self, size: int = 9) -> Spec:
        return {"color": self.colour, "symbol": self.symbol, "size": size}


def looks(assessment: Assessment) -> dict[str, Look]:
    """By a generator's place in the input, so that it looks the same everywhere."""
    return {
        generator.name: Look(_COLOURS[place % len(_COLOURS)], _MARKERS[place % len(_MARKERS)])
        for place, generator in enumerate(assessment.generators)
    }


def tone(generator: Generator) -> str:
    """The colour of its verdict."""
    return _TONES[generator.leak_kind or generator.verdict]


def excess_axis(assessment: Assessment) -> Spec:
    return SHARE_AXIS | {"title": excess_name(assessment)}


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


def line(xs: Sequence[float], ys: Sequence[float | None], colour: str, dash: str, **more: object) -> Spec:
    """A guide for the eye. Through a single point it is a short stroke."""
    return {
        "type": "scatter",
        "x": list(xs),
        "y": list(ys),
        "mode": "lines" if sum(y is not None for y in ys) > 1 else "markers",
        "line": {"color": colour, "width": 1.4, "dash": dash},
        "marker": {"symbol": "line-ew", "size": 18, "line": {"color": colour, "width": 1.4}},
        "hoverinfo": "skip",
        "showlegend": False,
    } | more


def key(name: str, **style: object) -> Spec:
    """An entry in the legend alone."""
    mode = "+".join(f"{part}s" for part in ("line", "marker") if part in style)
    return {
        "type": "scatter",
        "x": [None],
        "y": [None],
        "name": name,
        "mode": mode,
        "showlegend": True,
    } | style


def band(xs: Sequence[float], estimates: Sequence[Estimate | None], colour: str, **more: object) -> Spec:
    """Confidence intervals as an area, broken where a value is missing."""
    stretches: list[list[tuple[float, Estimate]]] = [[]]
    for x, estimate in zip(xs, estimates, strict=True):
        if estimate:
            stretches[-1].append((x, estimate))
        else:
            stretches.append([])
    outline: list[tuple[float | None, float | None]] = []
    for stretch in filter(None, stretches):
        outline += [(x, each.high) for x, each in stretch] + [(x, each.low) for x, each in stretch[::-1]]
        outline.append((None, None))
    return {
        "type": "scatter",
        "x": [x for x, _ in outline],
        "y": [y for _, y in outline],
        "mode": "lines",
        "line": {"width": 0},
        "fill": "toself",
        "fillcolor": colour,
        "hoverinfo": "skip",
        "showlegend": False,
    } | more


def whiskers(estimates: Sequence[Estimate | None], colour: str) -> Spec:
    return {
        "array": [each and each.high - each.value for each in estimates],
        "arrayminus": [each and each.value - each.low for each in estimates],
        "color": faded(colour, 0.6),
        "thickness": 2,
        "width": 0,
    }


def row_axis(labels: Sequence[str]) -> Spec:
    """Rows from the top. They are numbered, so that labels which look alike or like dates stay apart."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": list(labels),
        "range": [len(labels) - 0.5, -0.5],
        "showgrid": False,
    }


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
            "margin": {"l": 8, "r": 16, "t": 12, "b": 8},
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
