"""Some of a table's patients as a CSV file, with each cell as its own file wrote it."""

from codecs import BOM_UTF8
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from privacy_core.memory import reserving_memory
from privacy_core.tables.cells.notation import Notation, tidy
from privacy_core.tables.formats.typed import numbers_as_text
from privacy_core.tables.frames import CHUNK_CELLS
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
    rows, width = np.asarray(rows, dtype=np.intp), table.data.shape[1]
    keeps_commas = all(each.decimal == "," for each in table.cell_maps)
    separator = ";" if keeps_commas or table.reading.separator == ";" else ","
    with reserving_memory():
        check_memory(table.name, _BYTES_A_CELL * table.data.size)
        # The cells in any order, and each one's place among them. No file holds the zeros and gaps of a
        # patient whom a list of mutations does not name.
        pieces, index = [pa.array(["", "0"])], (table.data == 0).to_numpy()[rows].astype(np.intp)
        for own in (each.moved(rows, np.arange(width)) for each in table.cell_maps):
            if len(own.rows) and len(own.columns):
                cells, places = _cells(own, keeps_commas)
                index[np.ix_(own.rows, own.columns)] = sum(map(len, pieces)) + places
                pieces += cells
        for column, numbers in (replaced or {}).items():
            index[:, column] = sum(map(len, pieces)) + np.arange(len(rows))
            pieces.append(
                pc.replace_substring(numbers_as_text(numbers[rows]), ".", "," if keeps_commas else ".")
            )
        pool = pa.concat_arrays([piece.cast(pa.large_string()) for piece in pieces])
        pieces.clear()
        step = max(CHUNK_CELLS // width, 1)
        chunks = (pool.take(index[start : start + step].ravel()) for start in range(0, len(rows), step))
        header = pa.array(list(table.data.columns), pa.string())
        lines = (_lines(cells, width, separator) for cells in (header, *chunks))
        return b"".join([BOM_UTF8 if for_spreadsheet else b"", *lines])


def _cells(own: CellMap, keeps_commas: bool) -> tuple[list[pa.Array], Array]:
    """One file's cells in its own order, and the place among them of each of the map's rows × columns."""
    grid = own.reopen()
    patients, columns = own.patient_places, own.column_places
    across = patients if grid.samples else columns
    cells = [_portable(some, grid.notation, keeps_commas) for some in grid.written(across)]
    if not grid.samples:
        return cells, patients[:, None] * len(columns) + np.arange(len(columns))
    header = pa.array([grid.samples[place] for place in patients], pa.string())
    return [header, *cells], columns * len(patients) + np.arange(len(patients))[:, None]


def _portable(cells: pa.Array, notation: Notation, keeps_commas: bool) -> pa.Array:
    """Respells only what would be misread outside its file: its own missing markers, or its decimal mark."""
    if own_markers := sorted(set(notation.markers).difference(MISSING_MARKERS)):
        cells = pc.if_else(pc.is_in(pc.utf8_trim_whitespace(cells), pa.array(own_markers)), "", cells)
    if notation.decimal == "," and not keeps_commas:
        coded = cells.dictionary_encode()
        spellings = coded.dictionary.to_pylist()
        standard = [notation.standard(tidy(c)) if notation.is_number(tidy(c)) else c for c in spellings]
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
