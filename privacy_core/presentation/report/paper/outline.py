"""Turns the report's HTML into plain data for Typst, so that its two formats cannot say different things."""

import json
import re
from html.parser import HTMLParser
from typing import Any

from privacy_core.presentation.report.paper.chart import as_svg

Node = dict[str, Any]  # tag, classes, attributes, and children that are nodes or text

_EMPTY = {"br", "meta", "link", "hr"}
_UNSEEN = {"head", "script", "style", "noscript"}
_CONTAINERS = {"html", "body", "main", "section", "header", "nav", "div", "figure", "dl"}
_AS_TYPED = {"pre", "notes"}  # tags and classes whose spacing is kept


def outline(markup: str) -> Node:
    """`markup` must close every element, as the report's templates do. Charts become SVG."""
    reader = _Reader()
    reader.feed(markup)
    reader.close()
    return reader.open[0]


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open: list[Node] = [{"tag": "div", "classes": [], "attributes": {}, "children": []}]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        node: Node = {"tag": tag, "classes": attributes.get("class", "").split(), "attributes": attributes}
        if figure := attributes.pop("data-figure", None):
            node |= {"tag": "chart", "svg": as_svg(json.loads(figure))}
        node["children"] = []
        if tag not in _UNSEEN and not {"aria-hidden", "data-screen-only"} & attributes.keys():
            self.open[-1]["children"].append(node)
        if tag not in _EMPTY:
            self.open.append(node)

    def handle_endtag(self, tag: str) -> None:
        if tag not in _EMPTY:
            self.open.pop()

    def handle_data(self, data: str) -> None:
        parent = self.open[-1]
        if data.isspace() and parent["tag"] in _CONTAINERS:
            return
        as_typed = _AS_TYPED & {parent["tag"], *parent["classes"]}
        parent["children"].append(data if as_typed else re.sub(r"\s+", " ", data))
