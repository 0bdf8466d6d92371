"""Lays tables side by side or one under another, in one frame."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from privacy_core.tables.cells import as_text
from privacy_core.tables.frames import CHUNK_CELLS, make_frame, selector, text_columns
from privacy_core.tables.limits import NUMBER_BYTES, check_memory, check_shape
from privacy_core.tables.model import FileSummary, LoadedTable, joint_name
from privacy_core.tables.origin import Origin
from privacy_core.values import Array


class Piece(NamedTuple):
    """What a table gives to each row from `top` on, and to each column: one of its own, or -1 for none."""

    table: LoadedTable
    rows: Array
    columns: Array
    top: int = 0


def assemble(
    pieces: Sequence[Piece], names: pd.Index, origin: Origin, files: tuple[FileSummary, ...]
) -> LoadedTable:
    """A cell that no piece gives is missing, or 0 for a gene of a list of mutations."""
    height = pieces[-1].top + len(pieces[-1].rows)
    check_shape(joint_name(files), height, len(names))
    check_memory(joint_name(files), NUMBER_BYTES * height * len(names))
    is_text, is_number = np.zeros((2, len(names)), bool)
    for table, _, columns, _ in pieces:
        own = text_columns(table.data)[columns]
        is_text |= own & (columns >= 0)
        is_number |= ~own & (columns >= 0)
    listed = names.isin([gene for block in origin.blocks if block.lists_only_hits for gene in block.columns])
    numbers = np.full((height, (~is_text).sum()), np.where(listed, 0, np.nan)[~is_text], order="F")
    text = np.full((height, is_text.sum()), np.nan, object)
    for piece in pieces:
        _copy(piece, ~is_text, numbers)
        _copy(piece, is_text, text)
    for place in np.flatnonzero(is_number[is_text]):
        text[:, place] = [as_text(cell) or np.nan for cell in text[:, place]]
    cell_maps = tuple(each.moved(*piece[1:]) for piece in pieces for each in piece.table.cell_maps)
    return LoadedTable(make_frame(list(names), is_text, numbers, text), origin, files, (), cell_maps)


def _copy(piece: Piece, kind: Array, out: Array) -> None:
    """Fills in the columns under the mask `kind`. In slices, so that no frame is copied whole on the way."""
    data, columns = piece.table.data, piece.columns[kind]
    out, places = out[piece.top : piece.top + len(piece.rows)], np.flatnonzero(columns >= 0)
    step = max(8 * CHUNK_CELLS // len(data), 1)
    for some in np.split(places, range(step, len(places), step)):
        cells = data.iloc[:, columns[some]].to_numpy(out.dtype)[piece.rows]
        np.copyto(cells, out[0, some], where=piece.rows[:, None] < 0)  # these keep what was there
        out[:, selector(some)] = cells
