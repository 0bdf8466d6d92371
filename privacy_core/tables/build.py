"""A grid into a table: with patients in rows, named and typed columns, and its identifier."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from privacy_core.errors import InputError, counted, name_list
from privacy_core.names.assays import assay_of
from privacy_core.names.columns import is_unnamed
from privacy_core.names.id_columns import ROW_NAME_COLUMN, looks_like_identifier, names_sample, patients_first
from privacy_core.tables import collect
from privacy_core.tables.cells import as_number
from privacy_core.tables.cells.notation import LARGEST_EXACT
from privacy_core.tables.frames import Columns, compact, make_frame, unique_names
from privacy_core.tables.grid import Grid
from privacy_core.tables.layers import measured_columns
from privacy_core.tables.layouts import arrange
from privacy_core.tables.layouts.counts import names_no_gene
from privacy_core.tables.layouts.totals import patient_rows
from privacy_core.tables.limits import TEXT_CELL_BYTES, check_memory
from privacy_core.tables.missing import MISSING_MARKERS, markers_for
from privacy_core.tables.model import CellMap, FileSummary, LoadedTable, Reading
from privacy_core.tables.options import ReadOptions
from privacy_core.tables.origin import ColumnBlock, FilePart, Origin, set_origin, words_part
from privacy_core.values import Array

_MONTH = "(Feb|Mar|Apr|Sep|Oct|Nov|Dec)"
_DATE_NAME = re.compile(rf"\d\d?-{_MONTH}(-\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d")


_NOT_A_LABEL = re.compile(r"[-+]?\d*\.\d+(e.*)?|\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}(T.*)?|.*\s.*", re.DOTALL)


def build_table(
    name: str, folder: str, reopen: Callable[[], Grid], options: ReadOptions, sha256: str = ""
) -> LoadedTable:
    """One file's table. `reopen` is kept, to read again what is seldom needed."""

    def arranged() -> Grid:
        return arrange(name, folder, reopen(), options)

    grid = arranged()
    turned = grid.orientation == "genes_in_rows"
    columns = (collect.genes_in_rows if turned else collect.patients_in_rows)(name, grid, options.identifier)
    parts = [
        *grid.parts,
        *([_columns_part(name, reopen, grid.unused)] if grid.unused else []),
        *words_part("the notes around the table", grid.notes),
    ]
    rows = patient_rows(columns)
    if not rows.all():
        grid.warnings.append(f"{name}: left out {counted(int((~rows).sum()), 'row')} of totals or notes.")
        parts.append(_rows_part(columns, ~rows))
        _forget_words(columns, rows)
    frame, kept, identifying = _typed(name, columns, rows, options.identifier, grid.warnings)

    identifier = next(iter(identifying), None)
    clinical = (
        None if grid.clinical_count is None else tuple(frame.columns[: kept[: 1 + grid.clinical_count].sum()])
    )
    origin = Origin(
        identifier,
        None if names_sample(identifier) else next(filter(names_sample, identifying), None),
        clinical,
        overruled_markers=frozenset(MISSING_MARKERS).difference(markers_for(options)),
        value_labels=grid.value_labels,
        parts=tuple(parts),
    )
    if (turned or clinical is not None) and (measured := measured_columns(frame, origin)):
        block = ColumnBlock(name, measured, grid.layer or assay_of(name, measured), grid.lists_only_hits)
        origin = replace(origin, blocks=(block,))
    understood = grid.understood | {
        "orientation": "genes_in_rows" if turned or grid.widened else "patients_in_rows",
        "identifier": identifier,
        "missing_markers": sorted(columns.markers),
    }
    summary = FileSummary(name, sha256, Reading.model_validate(understood), *frame.shape)
    every_row, every_column = map(np.arange, frame.shape)
    cell_map = CellMap(
        arranged, turned, every_row, every_column, columns.patient_places[rows], columns.column_places[kept]
    )
    return LoadedTable(
        frame, origin, (summary,), tuple(grid.warnings), (cell_map,), one_sample=grid.one_sample
    )


def _typed(
    name: str, columns: Columns, rows: Array, identifier: str | None, warnings: list[str]
) -> tuple[pd.DataFrame, Array, list[str]]:
    """The frame of these rows, the mask of the columns that it keeps, and those that identify. Adds warnings."""
    text = {place: values[rows] for place, values in columns.text.items()}
    names, kept = _named(columns, text, identifier)
    if tallies := [place for place, column in enumerate(names) if names_no_gene(column)]:
        kept[tallies] = False
        warnings.append(f"{name}: left out {name_list(names[at] for at in tallies)}, which are not genes.")
    places = np.flatnonzero(kept)
    names, repeats = unique_names(name, [names[place] for place in places])
    if not rows.any() or not names:
        raise InputError(f"{name} holds no values. Export the table again.")
    warnings += repeats
    if dates := [column for column in names if "-" in column and _DATE_NAME.fullmatch(column)]:
        warnings.append(
            f"{name} has {counted(len(dates), 'name')} that Excel seems to have turned from a gene into a "
            f"date: {name_list(dates)}. Restore them, or they will not match the other tables."
        )
    written = {names[i]: text[place] for i, place in enumerate(places.tolist()) if place in text}
    identifying = _identifying(name, names, written, identifier)
    is_text = columns.worded[places]
    is_text[[names.index(column) for column in identifying]] = True
    is_number = np.zeros(len(kept), bool)
    is_number[places[~is_text]] = True
    block = np.array([text[place] for place in places[is_text]], object).reshape(-1, int(rows.sum()))
    return make_frame(names, is_text, compact(columns.numbers, rows, is_number), block.T), kept, identifying


def _rows_part(columns: Columns, rows: Array) -> FilePart:
    cells = columns.numbers[rows].astype(object)
    for place, values in columns.text.items():
        cells[:, place] = values[rows]
    frame = pd.DataFrame(cells, columns=columns.names)
    texts = [cell for cell in cells.ravel() if isinstance(cell, str)]
    set_origin(frame, Origin(parts=tuple(words_part("", texts))))
    return FilePart("the rows of totals or notes", lambda: frame)


def _forget_words(columns: Columns, rows: Array) -> None:
    """A column is one of numbers again if its only words were in the rows left out."""
    for place, values in columns.text.items():
        cells = [cell for cell in values[rows] if isinstance(cell, str)]
        if columns.worded[place] and all(abs(as_number(cell)) < LARGEST_EXACT for cell in cells):
            columns.worded[place] = False


def _named(columns: Columns, text: dict[int, Array], identifier: str | None) -> tuple[list[str], Array]:
    """Drops the unnamed columns that are empty or only number the rows, and names the others."""
    names, kept = list(columns.names), np.ones(len(columns.names), bool)
    leading = True
    for place, name in enumerate(names):
        if not is_unnamed(name):
            leading = False
            continue
        names[place] = ROW_NAME_COLUMN if leading else f"column {place + 1}"
        if place in text and names[place] != identifier:
            kept[place] = not (pd.isna(text[place]).all() or (leading and _are_row_numbers(text[place])))
    return names, kept


def _identifying(name: str, names: list[str], written: dict[str, Array], chosen: str | None) -> list[str]:
    """The columns that identify, with the patient's first. A choice of "" says that there is none."""
    if chosen == "":
        return []
    # A column named `sample` that holds only "tumour" and "normal" is no identifier.
    found = patients_first(each for each in written if looks_like_identifier(each) and _varies(written[each]))
    if chosen is None:
        first = names[0]
        return found or ([first] if first in written and _are_labels(written[first]) else [])
    if chosen not in written:
        raise InputError(f"{name} has no column {chosen} to take as the identifier. Choose another.")
    return [chosen, *(column for column in found if column != chosen)]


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


def _columns_part(name: str, reopen: Callable[[], Grid], places: Sequence[int]) -> FilePart:
    """These columns of a grid, which is opened again only when the part is searched."""

    def read() -> pd.DataFrame:
        grid = reopen()
        check_memory(name, grid.most_rows * len(places) * 2 * TEXT_CELL_BYTES)
        cells = np.concatenate([grid.notation.text(some) for some in grid.written(np.array(places))])
        return pd.DataFrame(cells.reshape(-1, len(places)), columns=[grid.header[place] for place in places])

    return FilePart("the columns that are not part of the table", read)
