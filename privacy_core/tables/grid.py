"""What every format is brought to: a header over rows of cells, not yet turned or typed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from privacy_core.tables.cells.notation import Notation
from privacy_core.tables.origin import FilePart
from privacy_core.values import Array

HEAD_ROWS = 200
# However wide the table: fewer would not show whether its labels are identifiers.
FEWEST_HEAD_ROWS = 6
HEAD_CELLS = 100_000


@dataclass(frozen=True)
class Batch:
    """Consecutive rows. `text(rows, columns)` gives the chosen cells as tidy text."""

    numbers: Array
    words: Array
    markers: set[str]
    text: Callable[[Array, Array], Array]


@dataclass(frozen=True)
class Grid:
    """Two ways to go through the rows afresh.

    `batches(known_text)` parses them, but need not the columns under that mask. `written(places)` gives those
    columns' cells untouched, row after row, some rows at a time.
    """

    header: list[str]
    head: list[list[str]]
    most_rows: int
    batches: Callable[[Array], Iterator[Batch]]
    written: Callable[[Array], Iterator[pa.Array]]
    notation: Notation
    # Fields of the file's Reading.
    understood: dict[str, Any]
    # Going through the rows may add to these.
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # cells under the header that are not the table's
    parts: list[FilePart] = field(default_factory=list)
    # Set where the format itself says so.
    orientation: str | None = None
    gene_annotations: int | None = None
    clinical_count: int | None = None
    layer: str | None = None
    # Made wide from a list with a row for each sample and gene.
    widened: bool = False
    one_sample: bool = False
    lists_only_hits: bool = False
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)
    # With genes in rows: each sample's name by its column, and the columns that name a gene, the best first.
    samples: dict[int, str] = field(default_factory=dict)
    labels: list[int] = field(default_factory=list)
    # The file's columns that the table leaves out.
    unused: list[int] = field(default_factory=list)
