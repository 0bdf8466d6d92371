"""Columns as two blocks, one of floats and one of text, and the DataFrame that is made of them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from privacy_core.errors import counted, name_list
from privacy_core.names.columns import number_repeats
from privacy_core.values import Array

CHUNK_CELLS = 1 << 18

# Inserting a column does not copy the numbers, as joining two frames does, but pandas slows down past 100.
_MOST_INSERTED = 90


def make_frame(names: Sequence[str], is_text: Array, numbers: Array, text: Array) -> pd.DataFrame:
    """`numbers` and `text` are patients × their own columns, which `is_text` interleaves."""
    frame = pd.DataFrame(numbers, columns=np.flatnonzero(~is_text), copy=False)
    places = np.flatnonzero(is_text)
    words = pd.DataFrame(text, columns=places, dtype=object)
    if len(places) > _MOST_INSERTED:
        frame = pd.concat([frame, words], axis=1).sort_index(axis=1)
    else:
        for place in places.tolist():
            frame.insert(place, place, words[place])
    frame.columns = pd.Index(names, dtype=object)
    return frame


def text_columns(frame: pd.DataFrame) -> Array:
    """The mask of the columns that do not hold floats."""
    return frame.dtypes.to_numpy() != np.dtype(float)


def compact(matrix: Array, rows: Array, columns: Array) -> Array:
    """The rows and columns under these masks, packed within the matrix's own memory."""
    if not matrix.flags.c_contiguous:
        return compact(matrix.T, columns, rows).T
    kept, width, chosen = np.flatnonzero(rows), int(columns.sum()), selector(np.flatnonzero(columns))
    if columns.all() and isinstance(run := selector(kept), slice):
        return matrix[run]
    packed = matrix.reshape(-1)[: len(kept) * width].reshape(len(kept), width)
    step = max(CHUNK_CELLS // matrix.shape[1], 1)
    for start in range(0, len(kept), step):
        packed[start : start + step] = matrix[kept[start : start + step]][:, chosen]
    return packed


def selector(places: Array) -> slice | Array:
    """The places as a slice where they follow one another, since indexing by a slice copies nothing."""
    return slice(places[0], places[-1] + 1) if len(places) and (np.diff(places) == 1).all() else places


def unique_names(table: str, names: list[str]) -> tuple[list[str], list[str]]:
    """The names with repeats numbered, and a warning if there were any."""
    unique, repeated = number_repeats(names)
    if not repeated:
        return unique, []
    return unique, [
        f"{table} repeats {counted(len(repeated), 'column name')}: {name_list(repeated)}. "
        "The later columns were numbered .1, .2 and so on."
    ]
