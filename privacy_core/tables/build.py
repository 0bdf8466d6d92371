"""A grid into a table: with patients in rows, named and typed columns, and its identifier."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from privacy_core.errors import counted, name_list
from privacy_core.names.assays import assay_of
from privacy_core.names.columns import is_unnamed
from privacy_core.names.genes import is_tally
from privacy_core.names.id_columns import ROW_NAME_COLUMN, looks_like_identifier, names_sample, patients_first
from privacy_core.tables.cells import as_number
from privacy_core.tables.cells.notation import LARGEST_EXACT
from privacy_core.tables.collect import Columns, collect
from privacy_core.tables.frames import compact, make_frame, unique_names
from privacy_core.tables.grid import Grid, Reader
from privacy_core.tables.layers import measured_columns
from privacy_core.tables.layouts import arrange
from privacy_core.tables.layouts.totals import closing_statistics, patient_rows
from privacy_core.tables.limits import TEXT_CELL_BYTES, check_memory
from privacy_core.tables.missing import MISSING_MARKERS, markers_for
from privacy_core.tables.model import CellMap, FileSummary, LoadedTable
from privacy_core.tables.options import Reading
from privacy_core.tables.origin import ColumnBlock, FilePart, Origin
from privacy_core.values import Array

_MONTH = "(Feb|Mar|Apr|Sep|Oct|Nov|Dec)"
_DATE_NAME = re.compile(rf"\d\d?-{_MONTH}(-\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d")
_NOT_A_LABEL = re.compile(r"[-+]?\d*\.\d+(e.*)?|\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}(T.*)?|.*\s.*", re.DOTALL)


def build_table(
    new_reader: Callable[[], Reader], open_grid: Callable[[Reader], Grid], sha256: str = ""
) -> LoadedTable:
    """One file's table. Both functions are kept, to read again what is seldom needed."""

    def arranged(reader: Reader) -> Grid:
        return arrange(reader, open_grid(reader))

    grid = arranged(reader := new_reader())
    turned = bool(grid.samples)
    columns = collect(reader, grid)
    if grid.unused:
        unused = partial(_unused_columns, new_reader, open_grid, grid.unused)
        reader.parts.append(FilePart("the columns that are not part of the table", unused))
    reader.keep_words("the notes around the table", reader.notes)
    rows = _kept_rows(reader, columns)
    kept = _kept_columns(reader, columns, rows, turned)
    frame, identifying = _frame(reader, columns, rows, np.flatnonzero(kept))

    identifier, count = next(iter(identifying), None), grid.clinical_count
    origin = Origin(
        identifier,
        None if names_sample(identifier) else next(filter(names_sample, identifying), None),
        None if count is None else tuple(frame.columns[: kept[: 1 + count].sum()]),
        overruled_markers=frozenset(MISSING_MARKERS).difference(markers_for(reader.options)),
        value_labels=reader.value_labels,
        parts=tuple(reader.parts),
    )
    if (turned or count is not None) and (measured := measured_columns(frame, origin)):
        layer = grid.layer or assay_of(reader.name, measured)
        origin = replace(origin, blocks=(ColumnBlock(reader.name, measured, layer, grid.lists_only_hits),))
    reading = Reading(
        identifier=identifier, missing_markers=tuple(sorted(columns.markers)), **reader.understood
    )
    every_row, every_column = map(np.arange, frame.shape)
    places = columns.patient_places[rows], np.flatnonzero(kept)
    cell_map = CellMap(
        lambda: arranged(new_reader()), grid.notation.decimal, every_row, every_column, *places
    )
    summary = FileSummary(reader.name, sha256, reading, *frame.shape)
    warnings = tuple(dict.fromkeys(reader.warnings))  # each pass through the rows repeats some
    return LoadedTable(frame, origin, (summary,), warnings, (cell_map,), one_sample=grid.one_sample)


def _unused_columns(
    new_reader: Callable[[], Reader], open_grid: Callable[[Reader], Grid], places: Sequence[int]
) -> pd.DataFrame:
    grid = open_grid(reader := new_reader())
    check_memory(reader.name, grid.most_rows * len(places) * 2 * TEXT_CELL_BYTES)
    cells = np.concatenate([grid.notation.text(some) for some in grid.written(np.array(places))])
    return pd.DataFrame(cells.reshape(-1, len(places)), columns=[grid.header[place] for place in places])


def _set_aside(reader: Reader, where: str, columns: Columns, rows: Array, places: Array) -> None:
    """Makes parts of cells that the table leaves out, and of their words, so that they are searched."""
    cells = columns.numbers[np.ix_(rows, places)].astype(object)
    for at in np.flatnonzero(np.isin(places, list(columns.text))):
        cells[:, at] = columns.text[places[at]][rows]
    frame = pd.DataFrame(cells, columns=[columns.names[place] for place in places])
    reader.parts.append(FilePart(where, frame.copy))
    reader.keep_words(where, (cell for cell in cells.ravel() if isinstance(cell, str)))


def _kept_rows(reader: Reader, columns: Columns) -> Array:
    """The mask of the patients' rows."""
    rows = patient_rows(columns)
    if not rows.all():
        reader.warn_left_out(f"{counted(int((~rows).sum()), 'row')} of totals or notes")
        _set_aside(reader, "the rows of totals or notes", columns, ~rows, np.arange(len(columns.names)))
        # A column is one of numbers again if its only words were in those rows.
        for place, values in columns.text.items():
            if all(abs(as_number(cell)) < LARGEST_EXACT for cell in values[rows] if isinstance(cell, str)):
                columns.worded[place] = False
    return rows


def _kept_columns(reader: Reader, columns: Columns, rows: Array, turned: bool) -> Array:
    """The mask of all columns but totals, tallies, and unnamed ones that say nothing. Names the other unnamed."""
    names = columns.names
    kept = np.array([not is_tally(name) for name in names])
    if not kept.all():
        reader.warn_left_out(f"{name_list(compress(names, ~kept))}, which are not genes")
    if turned and (closing := closing_statistics(names[2:])):
        reader.warn_left_out(f"{counted(closing, 'row')} of totals at the end")
        kept[-closing:] = False
    if not kept.all():
        _set_aside(reader, "the totals and tallies", columns, rows, np.flatnonzero(~kept))
    leading = True
    for place, name in enumerate(names):
        if not is_unnamed(name):
            leading = False
            continue
        names[place] = ROW_NAME_COLUMN if leading else f"column {place + 1}"
        if place in columns.text and names[place] != reader.options.identifier:
            values = columns.text[place][rows]
            kept[place] = not (pd.isna(values).all() or (leading and _are_row_numbers(values)))
    return kept


def _frame(reader: Reader, columns: Columns, rows: Array, places: Array) -> tuple[pd.DataFrame, list[str]]:
    """The frame of these rows and columns, and the names of those that identify."""
    names, repeats = unique_names(reader.name, [columns.names[place] for place in places])
    if not rows.any() or not names:
        raise reader.error("holds no values. Export the table again.")
    reader.warnings += repeats
    if dates := [name for name in names if "-" in name and _DATE_NAME.fullmatch(name)]:
        reader.warn(
            f"has {counted(len(dates), 'name')} that Excel seems to have turned from a gene into a date: "
            f"{name_list(dates)}. Restore them, or they will not match the other tables."
        )
    text = {names[at]: columns.text[p][rows] for at, p in enumerate(places.tolist()) if p in columns.text}
    identifying = _identifying(reader, names[0], text)
    is_text = columns.worded[places]
    is_text[[names.index(name) for name in identifying]] = True
    numbers = compact(columns.numbers, rows, np.isin(np.arange(len(columns.names)), places[~is_text]))
    block = np.array([text[names[at]] for at in np.flatnonzero(is_text)], object).reshape(-1, len(numbers))
    return make_frame(names, is_text, numbers, block.T), identifying


def _identifying(reader: Reader, first: str, text: dict[str, Array]) -> list[str]:
    """The columns that identify, with the patient's first. A choice of "" says that there is none."""
    chosen = reader.options.identifier
    if chosen == "":
        return []
    # A column named `sample` that holds only "tumour" and "normal" is no identifier.
    found = patients_first(name for name in text if looks_like_identifier(name) and _varies(text[name]))
    if chosen is None:
        return found or ([first] if first in text and _are_labels(text[first]) else [])
    if chosen not in text:
        raise reader.error(f"has no column {chosen} to take as the identifier. Choose another.")
    return [chosen, *(name for name in found if name != chosen)]


def _are_labels(values: Array) -> bool:
    """Whether values identify by their look alone: all different, and not numbers, dates or sentences."""
    if len(set(values)) < len(values) or not all(isinstance(value, str) for value in values):
        return False
    plain_numbers = sum(bool(re.fullmatch(r"-?(0|[1-9]\d*)", value)) for value in values)
    padded = any(re.fullmatch(r"0\d+", value) for value in values)
    return (padded or plain_numbers * 2 < len(values)) and not any(map(_NOT_A_LABEL.fullmatch, values))


def _are_row_numbers(values: Array) -> bool:
    """Row numbers, perhaps shuffled or of a subset: small whole numbers without leading zeros."""
    return all(
        isinstance(value, str) and re.fullmatch(r"0|[1-9]\d{0,8}", value) and int(value) <= 10 * len(values)
        for value in values
    )


def _varies(values: Array) -> bool:
    present = [value for value in values if isinstance(value, str)]
    return len(set(present)) > min(len(present) // 3, 10)
