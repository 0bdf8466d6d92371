"""What the formats with typed columns share: arrays of numbers or of strings, as a Grid."""

import importlib
from collections.abc import Iterable, Iterator, Sequence
from types import ModuleType

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from privacy_core.errors import InputError
from privacy_core.tables.cells import as_text, tidy
from privacy_core.tables.cells.notation import LARGEST_EXACT, Notation
from privacy_core.tables.grid import FEWEST_HEAD_ROWS, HEAD_CELLS, HEAD_ROWS, Batch, Grid, Reader
from privacy_core.tables.limits import check_text_cells, check_unpacked
from privacy_core.tables.missing import markers_for
from privacy_core.tables.unpack import Unpacked
from privacy_core.values import Array

_BATCH_CELLS = 1 << 23


def typed_grid(file: Unpacked, reader: Reader, names: Sequence[object], columns: list[Array]) -> Grid:
    """Each column is an array of numbers or, with dtype object, of strings."""
    notation = Notation(markers_for(reader.options))
    height, width = len(columns[0]) if columns else 0, len(columns)
    if not height:
        raise reader.error("has no rows. Export the table again.")
    strings = np.flatnonzero([column.dtype == object for column in columns])
    numeric = [(place, column) for place, column in enumerate(columns) if column.dtype != object]
    check_text_cells(file.name, len(strings) * height)
    # So far a text that many cells repeat is stored once.
    check_unpacked(file.name, sum(sum(map(len, columns[place])) for place in strings), file.stored_bytes)
    step = max(_BATCH_CELLS // width, 1)
    spans = [np.arange(start, min(start + step, height)) for start in range(0, height, step)]

    def batch(span: Array) -> Batch:
        numbers, words = np.empty((width, len(span))).T, np.zeros((len(span), width), bool)
        rows = slice(span[0], span[-1] + 1)
        for place, column in numeric:
            numbers[:, place] = column[rows]
        cells = _written(columns, span, strings)
        parsed, worded, markers = notation.numbers(cells, np.zeros(len(cells), bool))
        numbers[:, strings] = parsed.reshape(len(span), -1)
        words[:, strings] = worded.reshape(len(span), -1)
        return Batch(numbers, words, markers, lambda some, places: _written(columns, span[some], places))

    def written(places: Array) -> Iterator[pa.Array]:
        return (_written(columns, span, places) for span in spans)

    shown = range(min(height, HEAD_ROWS, max(HEAD_CELLS // width, FEWEST_HEAD_ROWS)))
    head = [[tidy(as_text(column[row])) for column in columns] for row in shown]
    header = [tidy(str(name)) for name in names]
    return Grid(header, head, height, lambda _: map(batch, spans), written, notation)


def numbers_as_text(numbers: Array) -> pa.Array:
    """The shortest text of each that reads back as the same number, and "" for NaN."""
    is_whole = (np.abs(numbers) < LARGEST_EXACT) & (numbers == np.floor(numbers))
    whole = pa.array(np.where(is_whole, numbers, 0).astype(np.int64)).cast(pa.string())
    return pc.if_else(is_whole, whole, pa.array(numbers, from_pandas=True).cast(pa.string())).fill_null("")


def from_pandas(column: pd.Series | pd.Index) -> Array:
    """A column as `typed_grid` takes it. Whole numbers that a float cannot hold become text."""
    kind = column.dtype.kind
    if kind == "f" or (kind in "iu" and not (column >= LARGEST_EXACT).any()):
        is_nullable = not isinstance(column.dtype, np.dtype)
        return column.to_numpy(float, na_value=np.nan) if is_nullable else column.to_numpy()
    codes, values = pd.factorize(column)
    return np.array([*map(as_text, values), ""], object)[codes]


def keep_unused_categories(reader: Reader, columns: Iterable[pd.Series]) -> None:
    """A categorical column keeps the labels of rows that were taken out of it."""
    coded = (column for column in columns if isinstance(column.dtype, pd.CategoricalDtype))
    unused = [label for each in coded for label in each.cat.categories.difference(each.dropna().unique())]
    reader.keep_words("the categories that no row uses", map(as_text, unused))


def import_extra(name: str, module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f'{name} needs an extra that is not installed. Run: pip install "cohort-audit[{extra}]", '
            "or save the table as CSV."
        ) from None


def _written(columns: list[Array], rows: Array, places: Array) -> pa.Array:
    """Row after row."""
    chosen = [columns[place][rows] for place in places]
    is_string = np.array([column.dtype == object for column in chosen], bool)
    numbers = np.concatenate([np.empty(0), *(column for column in chosen if column.dtype != object)])
    strings = np.concatenate([np.empty(0, object), *(column for column in chosen if column.dtype == object)])
    cells = pa.concat_arrays([numbers_as_text(numbers), pa.array(strings, pa.string())])
    position = np.argsort(np.argsort(is_string, kind="stable"))
    return cells.take((position * len(rows) + np.arange(len(rows))[:, None]).ravel())
