"""Some of a table's patients as a CSV file, with each cell as its own file wrote it."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from privacy_core.memory import reserving_memory
from privacy_core.tables.cells import as_text, tidy
from privacy_core.tables.formats.typed import numbers_as_text
from privacy_core.tables.frames import CHUNK_CELLS, text_columns
from privacy_core.tables.grid import Grid
from privacy_core.tables.limits import check_memory
from privacy_core.tables.missing import MISSING_MARKERS
from privacy_core.tables.model import CellMap, LoadedTable
from privacy_core.values import Array

# What a spreadsheet would run. "+", "-ve", "-1.5" and "+ (weak)" are not formulas.
_FORMULA = r"(?s)^\s*([=@].|[-+].*(\w\(|[|!]))"
_BYTES_A_CELL = 64


def written_rows(
    table: LoadedTable,
    rows: Array,
    replaced: Mapping[int, Array] | None = None,
    *,
    for_spreadsheet: bool = False,
) -> bytes:
    """UTF-8 CSV of the frame's columns for the patients at these positions. Reads the files again.

    Decimal commas stay, unless another of the files has points. A formula gets an apostrophe before it.
    `replaced` gives other numbers, for all patients, for the columns at some positions.
    `for_spreadsheet` adds the byte-order mark without which Excel garbles accents. Programs may trip over it.
    """
    rows = np.asarray(rows, dtype=np.intp)
    readings = [file.reading for file in table.files]
    is_mapped = sum(len(each.rows) * len(each.columns) for each in table.cell_maps) == table.data.size
    keeps_commas = is_mapped and all(reading.decimal == "," for reading in readings)
    separator = ";" if keeps_commas or readings[0].separator == ";" else ","
    with reserving_memory():
        check_memory(table.name, _BYTES_A_CELL * len(rows) * table.data.shape[1])
        pool, index = _pooled(table, rows, keeps_commas)
        for column, numbers in (replaced or {}).items():
            cells = numbers_as_text(numbers[rows]).cast(pool.type)
            index[:, column] = len(pool) + np.arange(len(rows))
            pool = pa.concat_arrays([pool, pc.replace_substring(cells, ".", ",") if keeps_commas else cells])
        step = max(CHUNK_CELLS // index.shape[1], 1)
        chunks = (pool.take(index[start : start + step].ravel()) for start in range(0, len(rows), step))
        header = pa.array(list(table.data.columns), pa.string())
        lines = (_lines(cells, len(header), separator) for cells in (header, *chunks))
        return b"".join([BOM_UTF8 if for_spreadsheet else b"", *lines])


def _pooled(table: LoadedTable, rows: Array, keeps_commas: bool) -> tuple[pa.Array, Array]:
    """The cells in any order, and the place among them of each of the `rows` × columns."""
    pieces: list[pa.Array] = []
    index, size = np.full((len(rows), table.data.shape[1]), -1), 0
    for cell_map in table.cell_maps:
        own = cell_map.moved(rows, np.arange(index.shape[1]))
        for at_rows, at_columns, cells in (
            _cells(own, keeps_commas) if len(own.rows) and len(own.columns) else ()
        ):
            shape = (len(at_columns), len(at_rows)) if own.turned else (len(at_rows), len(at_columns))
            places = size + np.arange(len(cells)).reshape(shape)
            index[np.ix_(at_rows, at_columns)] = places.T if own.turned else places
            pieces.append(cells)
            size += len(cells)
    # No file holds the zeros of a patient whom a list of mutations does not name.
    is_text = text_columns(table.data)
    for kind in (is_text, ~is_text):
        columns = np.flatnonzero((index < 0).any(axis=0) & kind)
        at_rows, at_columns = np.nonzero(index[:, columns] < 0)
        values = table.data.iloc[rows, columns].to_numpy()[at_rows, at_columns]
        as_texts = kind is is_text
        pieces.append(pa.array(map(as_text, values), pa.string()) if as_texts else numbers_as_text(values))
        index[at_rows, columns[at_columns]] = size + np.arange(len(values))
        size += len(values)
    return pa.concat_arrays([piece.cast(pa.large_string()) for piece in pieces]), index


def _cells(own: CellMap, keeps_commas: bool) -> Iterator[tuple[Array, Array, pa.Array]]:
    """Blocks of cells in the file's own order, each with its rows and columns in the output."""
    grid = own.reopen()
    down, across = (
        (own.column_places, own.patient_places) if own.turned else (own.patient_places, own.column_places)
    )
    if own.turned and (down < 0).any():
        yield (
            own.rows,
            own.columns[down < 0],
            pa.array([grid.samples[place] for place in across], pa.string()),
        )
    start = 0
    for cells in grid.written(across):
        stop = start + len(cells) // len(across)
        here = np.flatnonzero((down >= start) & (down < stop))
        taken = cells.take(((down[here] - start)[:, None] * len(across) + np.arange(len(across))).ravel())
        at = (own.rows, own.columns[here]) if own.turned else (own.rows[here], own.columns)
        yield *at, _portable(taken, grid, keeps_commas)
        start = stop


def _portable(cells: pa.Array, grid: Grid, keeps_commas: bool) -> pa.Array:
    """Respells only what would be misread outside its file: its own missing markers, or its decimal mark."""
    if own_markers := sorted(set(grid.notation.markers).difference(MISSING_MARKERS)):
        cells = pc.if_else(pc.is_in(cells, pa.array(own_markers)), "", cells)
    if grid.notation.decimal == "," and not keeps_commas:
        coded = cells.dictionary_encode()
        spellings = coded.dictionary.to_pylist()
        standard = [
            grid.notation.standard(tidy(c)) if grid.notation.is_number(tidy(c)) else c for c in spellings
        ]
        cells = pa.array(standard, pa.string()).take(coded.indices)
    return cells


def _lines(cells: pa.Array, width: int, separator: str) -> bytes:
    cells = cells.cast(pa.string())
    is_formula = pc.match_substring_regex(cells, _FORMULA)
    cells = pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    cells = pc.if_else(pc.match_substring_regex(cells, f'["\r\n{separator}]'), quoted, cells)
    lines = pc.binary_join(pa.ListArray.from_arrays(np.arange(0, len(cells) + 1, width), cells), separator)
    return "".join(f"{line}\n" for line in lines.to_pylist()).encode()
