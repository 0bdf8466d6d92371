"""SVG elements as text: shapes, Plotly's markers and its labels."""

import html
import math
import re
from collections.abc import Iterable

INK = "#1b2733"
_FONTS = "Liberation Sans, Arial, Helvetica, DejaVu Sans, Libertinus Serif"
_TAG = re.compile(r"(<[^>]*>)")
_DASHES = {"dot": "2 3", "dash": "7 5", "dashdot": "7 3 2 3", "longdash": "12 5"}
# Corners, and the turn of the first in degrees clockwise from the top.
_POLYGONS = {
    **{"square": (4, 45), "diamond": (4, 0), "pentagon": (5, 0), "triangle-up": (3, 0)},
    **{"triangle-right": (3, 90), "triangle-down": (3, 180), "triangle-left": (3, 270)},
}
_STROKES = {"line-ns": (0,), "line-ew": (90,), "cross": (0, 90), "x": (45, 135), "asterisk": (0, 60, 120)}

Point = tuple[float, float]


def picture(width: float, height: float, parts: Iterable[str]) -> str:
    box = f"0 0 {width:g} {height:g}"
    return element("svg", "".join(parts), xmlns="http://www.w3.org/2000/svg", viewBox=box, font_family=_FONTS)


def element(tag: str, inside: str = "", **attributes: object) -> str:
    listed = "".join(
        f' {name.replace("_", "-")}="{html.escape(f"{value:.2f}" if isinstance(value, float) else str(value))}"'
        for name, value in attributes.items()
        if value is not None
    )
    return f"<{tag}{listed}>{inside}</{tag}>"


def stroke(points: Iterable[Point], colour: str, width: float = 1, dash: str | None = None) -> str:
    style = {"stroke": colour, "stroke_width": width, "stroke_dasharray": _DASHES.get(dash or "")}
    return element("polyline", "", points=_listed(points), fill="none", **style)


def area(points: Iterable[Point], colour: str, outline: str | None = None) -> str:
    return element("polygon", points=_listed(points), fill=colour, stroke=outline)


def box(corner: Point, opposite: Point, colour: str) -> str:
    return area([corner, (corner[0], opposite[1]), opposite, (opposite[0], corner[1])], colour)


def marker(at: Point, symbol: str, size: float, colour: str) -> str:
    shape, fill = symbol.removesuffix("-open"), "none" if symbol.endswith("-open") else colour

    def towards(degrees: float, reach: float) -> Point:
        return at[0] + reach * math.sin(math.radians(degrees)), at[1] - reach * math.cos(
            math.radians(degrees)
        )

    if shape in _STROKES:
        ends = ([towards(turn, size / 2), towards(turn + 180, size / 2)] for turn in _STROKES[shape])
        return "".join(stroke(pair, colour, 3 if shape in ("cross", "x") else 1.6) for pair in ends)
    if shape in _POLYGONS:
        corners, turn = _POLYGONS[shape]
        return area(
            (towards(turn + 360 * each / corners, size * 0.6) for each in range(corners)), fill, colour
        )
    if shape == "star":
        return area(
            (towards(36 * each, size * (0.3 if each % 2 else 0.7)) for each in range(10)), fill, colour
        )
    return element("circle", cx=at[0], cy=at[1], r=size / 2, fill=fill, stroke=colour)


def label(
    at: Point, text: str, anchor: str = "middle", size: float = 12, turn: float = 0, colour: str = INK
) -> str:
    """`text` is escaped, with Plotly's <br>, <b> and <i>. Its lines are centred on the height of `at`."""
    lines = text.split("<br>")
    rows = (
        element("text", _spans(line), y=size * (0.35 + 1.2 * (place - (len(lines) - 1) / 2)))
        for place, line in enumerate(lines)
    )
    moved = f"translate({at[0]:.1f} {at[1]:.1f}) rotate({turn:g})"
    return element("g", "".join(rows), transform=moved, text_anchor=anchor, font_size=size, fill=colour)


def text_width(text: str, size: float = 12) -> float:
    """An estimate that errs on the wide side."""
    lines = (html.unescape(_TAG.sub("", line)) for line in text.split("<br>"))
    return size * max(
        sum(1 if sign > "⺀" else 0.7 if sign.isupper() else 0.52 for sign in line) for line in lines
    )


def _spans(line: str) -> str:
    spans, open_tags = [], set[str]()
    for part in _TAG.split(line):
        if _TAG.fullmatch(part):
            open_tags ^= {part.strip("</>")}
        elif part:
            text = "".join(sign if sign.isprintable() else " " for sign in html.unescape(part))
            weight, slant = "bold" if "b" in open_tags else None, "italic" if "i" in open_tags else None
            spans.append(element("tspan", html.escape(text), font_weight=weight, font_style=slant))
    return "".join(spans)


def _listed(points: Iterable[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
