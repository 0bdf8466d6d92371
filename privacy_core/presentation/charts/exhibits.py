"""The two things that pages and report show. All their text is plain, to be escaped by whoever shows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

Spec: TypeAlias = dict[str, Any]
Cell: TypeAlias = str | tuple[str, str]  # a text, or a text with a remark in small print
Tile: TypeAlias = tuple[str, str, str]  # a heading, a figure and a remark


@dataclass(frozen=True)
class Chart:
    """`figure` is Plotly's JSON, which is far quicker to build than its objects.

    It is None where there is nothing to draw, and `notes` then says why.
    """

    title: str
    caption: str
    figure: Spec | None
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Listing:
    title: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
