"""Rows of text or of a sheet, where a table stands among them, and their cutting into a Grid's cells."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from privacy_core.errors import InputError, counted
from privacy_core.tables.cells import tidy
from privacy_core.tables.cells.notation import Notation
from privacy_core.tables.grid import FEWEST_HEAD_ROWS, HEAD_CELLS, HEAD_ROWS, Batch, Grid
from privacy_core.tables.limits import check_width
from privacy_core.tables.origin import FilePart
from privacy_core.values import Array

CELL = "\x1f"
BLANK = CELL + " \t\xa0"
# Large enough to share out the cost of each call, and small enough to add little memory.
_BATCH_BYTES = 1 << 20
_THREADS = min(os.cpu_count() or 1, 4)

# A row's number in the file, and its cells joined by CELL.
Record = tuple[int, str]


@dataclass(frozen=True)
class Records:
    """`every()` starts again from the top. At most `most_rows` of the rows hold anything."""

    every: Callable[[], Iterator[Record]]
    most_rows: int
    understood: dict[str, Any]
    warnings: list[str]
    parts: list[FilePart] = field(default_factory=list)
    notation: Notation | None = None  # where the format knows it

    def filled(self) -> Iterator[Record]:
        return (record for record in self.every() if record[1].lstrip(BLANK))


def cells_of(row: str) -> list[str]:
    cells = row.split(CELL)
    return list(map(str.strip if row.isascii() else tidy, cells))


def batches(name: str, records: Iterable[Record], notation: Notation, known_text: Array) -> Iterator[Batch]:
    """In order, with a few parsed ahead on other cores: Arrow works without the GIL."""
    with ThreadPoolExecutor(_THREADS) as pool:
        ahead: deque[Future[Batch]] = deque()
        for group in _groups(records):
            ahead.append(pool.submit(_batch, name, group, notation, known_text.copy()))
            if len(ahead) > _THREADS:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()


def _written(name: str, records: Iterable[Record], width: int, places: Array) -> Iterator[pa.Array]:
    """The cells of these columns, unparsed, row after row."""
    for group in _groups(records):
        yield _cells(name, group, width).take((np.arange(len(group))[:, None] * width + places).ravel())


def _groups(records: Iterable[Record]) -> Iterator[list[Record]]:
    held: list[Record] = []
    size = 0
    for record in records:
        held.append(record)
        size += len(record[1])
        if size >= _BATCH_BYTES:
            yield held
            held, size = [], 0
    if held:
        yield held


def _batch(name: str, records: list[Record], notation: Notation, known_text: Array) -> Batch:
    """Parses the rows as one long column.

    A table reader's cost for each column dwarfs the rest: on 311 × 40,934 numbers this takes 1.6 s of CPU and
    0.4 GB, polars 2.7 s and 0.7 GB, and pyarrow.csv 5.4 s and 0.9 GB.
    """
    width = len(known_text)
    cells = _cells(name, records, width)
    numbers, words, markers = notation.numbers(cells, np.tile(known_text, len(records)))

    def text(rows: Array, columns: Array) -> Array:
        places = rows[:, None] * width + columns
        return notation.text(cells.take(places.ravel())).reshape(places.shape)

    return Batch(numbers.reshape(-1, width), words.reshape(-1, width), markers, text)


def _cells(name: str, records: list[Record], width: int) -> pa.Array:
    cells, last_cells = _cut([record[1] for record in records])
    if np.array_equal(last_cells, np.arange(width - 1, width * len(records), width)):
        return cells
    return _cut([_fitted(name, record, width) for record in records])[0]


def _cut(rows: list[str]) -> tuple[pa.Array, Array]:
    """All cells of these rows, and the place of each row's last. Twice as fast as Arrow's split_pattern."""
    encoded, mark = [row.encode() for row in rows], CELL.encode()
    content = mark.join([*encoded, b""])
    ends = np.flatnonzero(np.frombuffer(content, np.uint8) == ord(mark))
    offsets = np.zeros(len(ends) + 1, np.int32)
    np.subtract(ends, np.arange(len(ends)), out=offsets[1:], casting="unsafe")
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(content.translate(None, mark))]
    row_ends = np.cumsum([len(row) + 1 for row in encoded]) - 1
    return pa.Array.from_buffers(pa.string(), len(ends), buffers), ends.searchsorted(row_ends)


def _fitted(name: str, record: Record, width: int) -> str:
    number, row = record
    cells = row.split(CELL)
    if len(cells) < width:
        cause = "The file may be cut short, or that row may be a note"
    elif any(cell.strip() for cell in cells[width:]):
        cause = "A value there may hold the separator without quotation marks"
    else:
        return CELL.join(cells[:width])
    raise InputError(
        f"{name} has {counted(len(cells), 'cell')} in row {number:,}, where the table has {width:,} columns. "
        f"{cause}. Mend that row, or set the separator and the header row."
    )


@dataclass(frozen=True)
class Layout:
    """`rows()` starts again under the header. `header_row` is 0 where the file has none."""

    header_row: int
    header: list[str]
    rows: Callable[[], Iterator[Record]]
    format: str | None = None
    gene_annotations: int | None = None
    clinical_count: int | None = None
    added_rows: int = 0
    markers: tuple[str, ...] = ()  # the format's own, for a missing value
    warnings: list[str] = field(default_factory=list)
    # The cells of rows under the header that are not the table's. Going through the rows may add to both.
    notes: list[str] = field(default_factory=list)


def head_rows(name: str, rows: Iterator[Record]) -> list[tuple[int, list[str]]]:
    """The first rows, with their numbers, as tidy cells."""
    head = []
    cells = 0
    for number, row in islice(rows, HEAD_ROWS):
        check_width(name, width := row.count(CELL) + 1)
        head.append((number, cells_of(row)))
        cells += width
        if cells > HEAD_CELLS and len(head) >= FEWEST_HEAD_ROWS:
            break
    return head


def grid_of_rows(
    name: str, header: list[str], rows: Callable[[], Iterator[Record]], most_rows: int, notation: Notation
) -> Grid:
    width = len(header)
    return Grid(
        header=header,
        head=[(cells + [""] * width)[:width] for _, cells in head_rows(name, rows())],
        most_rows=most_rows,
        batches=lambda known_text: batches(name, rows(), notation, known_text),
        written=lambda places: _written(name, rows(), width, places),
        notation=notation,
        understood={},
    )
