"""Who the rows of a real table are."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from privacy_core.names.columns import names_row_labels
from privacy_core.names.id_columns import looks_like_identifier, names_patient, names_sample
from privacy_core.names.identifiers import fillers, patient_key
from privacy_core.study.columns.identifiers import Identifiers, has_digits
from privacy_core.study.model import People
from privacy_core.study.sheet import Sheet
from privacy_core.tables.cells.distinct import Cells

# Unnamed integers below this many times the row count are row numbers from before a split or a shuffle.
_ROW_NUMBER_REACH = 20


@dataclass(frozen=True, eq=False)
class Roster:
    """A real table's patients, and the columns that identify them."""

    people: People
    source: str | None  # the column that tells patients apart
    patient_keys: frozenset[str]  # its identifiers, unless they are row numbers or only look like identifiers
    columns: dict[str, Cells]  # every column of real identifiers, of patients and of samples


def are_row_numbers(name: str, cells: Cells) -> bool:
    """Whole numbers that count up from 0 or 1, or small ones in a column without a name."""
    numbers = np.unique(cells.numbers)
    if not len(numbers) or not (numbers == np.abs(np.rint(numbers))).all():
        return False
    if names_row_labels(name) and numbers[-1] < _ROW_NUMBER_REACH * len(cells.codes):
        return True
    return bool(numbers[0] <= 1 and numbers[-1] - numbers[0] + 1 == len(numbers))


def read_roster(sheet: Sheet, identifiers: Identifiers) -> Roster:
    """Who each row is. Rows that share a patient's identifier are one person; a row without one is its own."""
    columns, ranks = {}, {}
    for name, written in [*((name, sheet.cells(name)) for name in identifiers), *sheet.index_cells()]:
        cells = written.without(fillers(written.texts, written.counts.tolist()))
        told = name == sheet.origin.identifier or sheet.settings.roles.get(name) == "identifier"
        repeats, is_guess = identifiers.get(name) == "repeats", identifiers.get(name) == "values"
        # A column such as sample_code or batch_id, with a handful of values, does not tell patients apart.
        distinguishes = told or repeats or names_patient(name) or len(cells.texts) > sheet.rows / 5
        if not cells.texts or not distinguishes or (names_row_labels(name) and are_row_numbers(name, cells)):
            continue
        columns[name] = cells
        if not is_guess or has_digits(cells) or cells.counts.max() == 1:  # two people may share a surname
            by_name = (not names_patient(name), names_sample(name))
            ranks[name] = (*by_name, not repeats, not told, not looks_like_identifier(name), is_guess)
    real = {name: cells for name, cells in columns.items() if not are_row_numbers(name, cells)}
    labels = [f"row {row + 1}" for row in range(sheet.rows)]
    if not ranks:
        return Roster(People(np.arange(sheet.rows), tuple(labels)), None, frozenset(), real)

    source = min(ranks, key=ranks.__getitem__)
    cells = columns[source]
    keys, codes = [patient_key(text) for text in cells.texts], cells.codes.tolist()
    units = pd.factorize(np.array([keys[at] if at >= 0 else row for row, at in enumerate(codes)], object))[0]
    labels = [cells.texts[at] if at >= 0 else label for at, label in zip(codes, labels, strict=True)]
    is_sure = source in real and (identifiers.get(source) != "values" or (cells.words and has_digits(cells)))
    return Roster(People(units, tuple(labels)), source, frozenset(keys if is_sure else ()), real)
