"""Rows of text or of a sheet, and their cutting into a Grid's cells."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, takewhile

import numpy as np
import pandas as pd
import pyarrow as pa

from privacy_core.errors import InputError, counted
from privacy_core.tables.cells import tidy
from privacy_core.tables.cells.notation import Notation, guess_notation
from privacy_core.tables.grid import FEWEST_HEAD_ROWS, HEAD_CELLS, HEAD_ROWS, Batch, Grid, Reader
from privacy_core.tables.limits import check_width
from privacy_core.tables.missing import markers_for
from privacy_core.tables.origin import FilePart, rows_frame
from privacy_core.values import Array

CELL = "\x1f"
BLANK = CELL + " \t\xa0"
# Large enough to share out the cost of each call, and small enough to add little memory.
_BATCH_BYTES = 1 << 20
_THREADS = min(os.cpu_count() or 1, 4)
_FEWEST_TABLE_ROWS = 3

# A row's number in the file, and its cells joined by CELL.
Record = tuple[int, str]
Rows = Callable[[], Iterator[Record]]


@dataclass(frozen=True)
class Records:
    """`every()` starts again from the top. At most `most_rows` of the rows hold anything."""

    every: Rows
    most_rows: int
    notation: Notation | None = None  # where the format knows it

    def filled(self) -> Iterator[Record]:
        return (record for record in self.every() if record[1].lstrip(BLANK))

    def as_frame(self) -> pd.DataFrame:
        return rows_frame([cells_of(row) for _, row in self.filled()])


def cells_of(row: str) -> list[str]:
    cells = row.split(CELL)
    return list(map(str.strip if row.isascii() else tidy, cells))


def head_rows(name: str, rows: Iterator[Record]) -> list[tuple[int, list[str]]]:
    """The first rows, with their numbers, as tidy cells."""
    head, cells = [], 0
    for number, row in islice(rows, HEAD_ROWS):
        check_width(name, width := row.count(CELL) + 1)
        head.append((number, cells_of(row)))
        cells += width
        if cells > HEAD_CELLS and len(head) >= FEWEST_HEAD_ROWS:
            break
    return head


def grid_under_header(
    reader: Reader,
    records: Records,
    header_row: int,
    header: list[str],
    rows: Rows,
    markers: tuple[str, ...] = (),
) -> Grid:
    """The table that a layout has found. `header_row` is 0 where there is none; `markers` are the format's own."""
    head = [cells for _, cells in head_rows(reader.name, rows())]
    if not head:
        raise reader.error("has a header but no rows under it. Export the table again.")
    notation = records.notation
    if notation is None:
        notation, doubts = guess_notation(
            reader.name, head, reader.understood["separator"], reader.options.decimal
        )
        reader.warnings += doubts
    notation = replace(notation, markers=markers_for(reader.options, markers))
    reader.understood |= {"header_row": header_row or None, "decimal": notation.decimal}

    top = [row for _, row in takewhile(lambda record: record[0] <= header_row, records.filled())]
    above = list(map(cells_of, top[:-1]))
    if sum(len(row) > 1 for row in above) >= _FEWEST_TABLE_ROWS:
        reader.parts.append(FilePart("the rows above the table", partial(rows_frame, above)))
    else:
        reader.keep_words("the rows above the table", chain(*above))
    most_rows = records.most_rows - sum(bool(row.lstrip(BLANK + ",;")) for row in top)
    return grid_of_rows(reader.name, header, rows, most_rows, notation)


def grid_of_rows(name: str, header: list[str], rows: Rows, most_rows: int, notation: Notation) -> Grid:
    width = len(header)

    def written(places: Array) -> Iterator[pa.Array]:
        for group in _groups(rows()):
            yield _take(_cells(name, group, width), width, np.arange(len(group)), places)

    head = [(cells + [""] * width)[:width] for _, cells in head_rows(name, rows())]
    return Grid(
        header, head, most_rows, lambda known: batches(name, rows(), notation, known), written, notation
    )


def _take(cells: pa.Array, width: int, rows: Array, places: Array) -> pa.Array:
    """Some rows and columns of cells that stand row after row."""
    return cells.take((rows[:, None] * width + places).ravel())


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
    return Batch(numbers.reshape(-1, width), words.reshape(-1, width), markers, partial(_take, cells, width))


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
