"""Charts and tables as values. All their text is plain, to be escaped by whoever shows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment

Spec: TypeAlias = dict[str, Any]
Cell: TypeAlias = str | tuple[str, str]  # a text, or a text with a remark in small print
Measure: TypeAlias = Literal["success", "excess"]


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
    caption: str = ""
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class View:
    """What the reader has chosen to see."""

    assessment: Assessment
    measure: Measure = "success"

    @property
    def generators(self) -> list[Generator]:
        """Those that were attacked, in the order given."""
        return [each for each in self.assessment.generators if each.replicates]
