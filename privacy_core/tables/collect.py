"""Goes through a grid's rows and gathers its columns, with patients in rows either way."""

from collections import defaultdict

import numpy as np

from privacy_core.errors import counted
from privacy_core.names.columns import is_unnamed
from privacy_core.names.id_columns import SAMPLE_COLUMN, looks_like_identifier
from privacy_core.tables.frames import Columns, compact, selector
from privacy_core.tables.grid import Grid
from privacy_core.tables.layouts.totals import closing_statistics
from privacy_core.tables.limits import check_shape, check_table_memory, check_text_cells
from privacy_core.values import Array


def patients_in_rows(name: str, grid: Grid, identifier: str | None) -> Columns:
    width = len(grid.header)
    check_shape(name, grid.most_rows, width)
    check_table_memory(name, grid.most_rows * width)
    numbers = np.empty((grid.most_rows, width))
    worded = np.zeros(width, bool)
    # Columns that may identify are kept as written, for their leading zeros.
    wanted = np.array([n == identifier or is_unnamed(n) or looks_like_identifier(n) for n in grid.header])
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
                check_text_cells(name, int(worded.sum()) * grid.most_rows)
            count = len(batch.numbers)
            rows = slice(filled, filled := filled + count)
            numbers[rows] = batch.numbers
            markers |= batch.markers | grid.notation.blank_coded(numbers[rows])
            if complete:
                places = np.flatnonzero(wanted)
                for place, cells in zip(places.tolist(), batch.text(np.arange(count), places).T, strict=True):
                    text[place][rows] = cells
    text = {place: cells[:filled] for place, cells in sorted(text.items())}
    return Columns(
        list(grid.header), numbers[:filled], worded, text, markers, np.arange(filled), np.arange(width)
    )


def genes_in_rows(name: str, grid: Grid, identifier: str | None) -> Columns:
    samples, label_columns = np.array(list(grid.samples)), np.array(grid.labels)
    is_sample = np.isin(np.arange(len(grid.header)), samples)
    check_shape(name, len(samples), grid.most_rows)
    check_table_memory(name, grid.most_rows * len(samples))

    # The header becomes the first column.
    numbers = np.empty((1 + grid.most_rows, len(samples)))
    numbers[0] = np.nan
    names, worded = [SAMPLE_COLUMN], [np.ones(1, bool)]
    text = {0: np.array([sample or np.nan for sample in grid.samples.values()], object)}
    markers: set[str] = set()
    for batch in grid.batches(~is_sample):
        start, count = len(names), len(batch.numbers)
        labels = [_first_text(row) for row in batch.text(np.arange(count), label_columns).tolist()]
        has_words = (batch.words & is_sample).any(axis=1)
        rows = np.flatnonzero(has_words | [n == identifier or looks_like_identifier(n) for n in labels])
        check_text_cells(name, (len(text) + len(rows)) * len(samples))
        text.update(zip((start + rows).tolist(), batch.text(rows, samples), strict=True))
        numbers[start : start + count] = batch.numbers[:, selector(samples)]
        names += labels
        worded.append(has_words)
        markers |= batch.markers | grid.notation.blank_coded(numbers[start : start + count])
    if closing := closing_statistics(names[2:]):
        grid.warnings.append(f"{name}: left out {counted(closing, 'row')} of totals at the end.")
        del names[-closing:]
        text = {place: values for place, values in text.items() if place < len(names)}
    numbers = numbers[: len(names)]

    # A separator at the end of each line makes a sample with no name and no values.
    real = np.array(
        [bool(grid.header[p]) or not np.isnan(numbers[:, i]).all() for i, p in enumerate(samples)]
    )
    numbers = compact(numbers, np.ones(len(names), bool), real)
    text = {place: values[real] for place, values in text.items()}
    is_worded = np.concatenate(worded)[: len(names)]
    return Columns(names, numbers.T, is_worded, text, markers, samples[real], np.arange(len(names)) - 1)


def _first_text(cells: list[str | float]) -> str:
    return next((cell for cell in cells if isinstance(cell, str)), "")
