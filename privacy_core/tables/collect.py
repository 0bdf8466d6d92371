"""Goes through a grid's rows and gathers its columns, with patients in rows either way."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from privacy_core.names.columns import is_unnamed
from privacy_core.names.id_columns import SAMPLE_COLUMN, looks_like_identifier
from privacy_core.tables.frames import compact, selector
from privacy_core.tables.grid import Grid, Reader
from privacy_core.tables.limits import check_shape, check_table_memory, check_text_cells
from privacy_core.values import Array


@dataclass
class Columns:
    """Patients × columns. `text` holds some, by place, as written; `worded` marks those with words."""

    names: list[str]
    numbers: Array
    worded: Array
    text: dict[int, Array]
    markers: set[str]
    patient_places: Array  # each patient's row in the grid or, with genes in rows, column


def collect(reader: Reader, grid: Grid) -> Columns:
    shape = (len(grid.samples), grid.most_rows) if grid.samples else (grid.most_rows, len(grid.header))
    check_shape(reader.name, *shape)
    check_table_memory(reader.name, shape[0] * shape[1])
    return (_genes_in_rows if grid.samples else _patients_in_rows)(reader, grid)


def _may_identify(reader: Reader, names: list[str]) -> Array:
    """The mask of the columns to keep as written in any case, for an identifier's leading zeros."""
    return np.array([n == reader.options.identifier or looks_like_identifier(n) for n in names], bool)


def _patients_in_rows(reader: Reader, grid: Grid) -> Columns:
    numbers = np.empty((grid.most_rows, len(grid.header)))
    worded = np.zeros(len(grid.header), bool)
    wanted = _may_identify(reader, grid.header) | list(map(is_unnamed, grid.header))
    wanted[0] = True
    markers: set[str] = set()
    text: dict[int, Array] = defaultdict(lambda: np.full(grid.most_rows, np.nan, object))
    complete = False
    while not complete:
        # A column whose first word comes after numbers takes a second pass, for those as they were written.
        complete, filled = True, 0
        for batch in grid.batches(worded):
            worded |= batch.words.any(axis=0)
            if (new := worded & ~wanted).any():
                wanted |= new
                complete &= bool(np.isnan(numbers[:filled, new]).all())
                check_text_cells(reader.name, int(worded.sum()) * grid.most_rows)
            count = len(batch.numbers)
            rows = slice(filled, filled := filled + count)
            numbers[rows] = batch.numbers
            markers |= batch.markers | grid.notation.blank_coded(numbers[rows])
            if complete:
                places = np.flatnonzero(wanted)
                for place, cells in zip(
                    places.tolist(), grid.text(batch, np.arange(count), places).T, strict=True
                ):
                    text[place][rows] = cells
    text = {place: cells[:filled] for place, cells in sorted(text.items())}
    return Columns(list(grid.header), numbers[:filled], worded, text, markers, np.arange(filled))


def _genes_in_rows(reader: Reader, grid: Grid) -> Columns:
    """The header becomes the first column."""
    samples = np.array(list(grid.samples))
    is_sample = np.isin(np.arange(len(grid.header)), samples)
    numbers = np.empty((1 + grid.most_rows, len(samples)))
    numbers[0] = np.nan
    names, worded = [SAMPLE_COLUMN], [np.ones(1, bool)]
    text = {0: np.array([sample or np.nan for sample in grid.samples.values()], object)}
    markers: set[str] = set()
    for batch in grid.batches(~is_sample):
        start, count = len(names), len(batch.numbers)
        spellings = grid.text(batch, np.arange(count), np.array(grid.labels)).tolist()
        names += (next((cell for cell in row if isinstance(cell, str)), "") for row in spellings)
        worded.append((batch.words & is_sample).any(axis=1))
        rows = np.flatnonzero(worded[-1] | _may_identify(reader, names[start:]))
        check_text_cells(reader.name, (len(text) + len(rows)) * len(samples))
        text.update(zip((start + rows).tolist(), grid.text(batch, rows, samples), strict=True))
        numbers[start : start + count] = batch.numbers[:, selector(samples)]
        markers |= batch.markers | grid.notation.blank_coded(numbers[start : start + count])
    numbers = numbers[: len(names)]

    # A separator at the end of each line makes a sample with no name and no values.
    real = np.array(
        [bool(grid.header[p]) or not np.isnan(numbers[:, i]).all() for i, p in enumerate(samples)]
    )
    numbers = compact(numbers, np.ones(len(names), bool), real)
    text = {place: values[real] for place, values in text.items()}
    return Columns(names, numbers.T, np.concatenate(worded), text, markers, samples[real])
