"""What every format is brought to: a header over rows of cells, not yet turned or typed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from privacy_core.errors import InputError
from privacy_core.tables.cells.notation import Notation
from privacy_core.tables.options import ReadOptions
from privacy_core.tables.origin import FilePart, words_frame
from privacy_core.values import Array

HEAD_ROWS = 200
# However wide the table: fewer would not show whether its labels are identifiers.
FEWEST_HEAD_ROWS = 6
HEAD_CELLS = 100_000


@dataclass
class Reader:
    """One reading of one file. Each step adds what it finds beside the table's cells."""

    name: str
    options: ReadOptions
    folder: str = ""
    understood: dict[str, Any] = field(default_factory=dict)  # fields of the file's Reading
    warnings: list[str] = field(default_factory=list)
    parts: list[FilePart] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # cells under the header that are not the table's
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)

    def error(self, text: str) -> InputError:
        return InputError(f"{self.name} {text}")

    def warn(self, text: str) -> None:
        self.warnings.append(f"{self.name} {text}")

    def warn_left_out(self, what: str) -> None:
        self.warnings.append(f"{self.name}: left out {what}.")

    def keep_words(self, where: str, texts: Iterable[str]) -> None:
        """Makes a part of these texts, so that they are searched for real identifiers."""
        if kept := list(filter(None, texts)):
            self.parts.append(FilePart(where, lambda: words_frame(kept), is_wording=True))


@dataclass(frozen=True)
class Batch:
    """Consecutive rows, parsed. `written(rows, columns)` gives the chosen cells untouched, row after row."""

    numbers: Array
    words: Array
    markers: set[str]
    written: Callable[[Array, Array], pa.Array]


@dataclass(frozen=True)
class Grid:
    """The header, the first rows, and two ways to go through all rows afresh.

    `batches(known_text)` parses them, but need not the columns under that mask. `written(places)` gives those
    columns' cells untouched, row after row, some rows at a time.
    """

    header: list[str]
    head: list[list[str]]
    most_rows: int
    batches: Callable[[Array], Iterator[Batch]]
    written: Callable[[Array], Iterator[pa.Array]]
    notation: Notation
    # Set where the format itself says so.
    orientation: str | None = None
    gene_annotations: int | None = None
    clinical_count: int | None = None
    layer: str | None = None
    one_sample: bool = False
    lists_only_hits: bool = False
    # With genes in rows: each sample's name by its column, and the columns that name a gene, the best first.
    samples: dict[int, str] = field(default_factory=dict)
    labels: list[int] = field(default_factory=list)
    # The file's columns that the table leaves out.
    unused: list[int] = field(default_factory=list)

    def has_labels(self, place: int) -> bool:
        """Whether a column's first cells are mostly different, as the names of genes are."""
        return len({row[place] for row in self.head}) * 2 > len(self.head)

    def text(self, batch: Batch, rows: Array, places: Array) -> Array:
        """These cells of a batch as tidy text."""
        return self.notation.text(batch.written(rows, places)).reshape(len(rows), len(places))
