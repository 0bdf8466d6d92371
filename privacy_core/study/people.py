"""Who the rows are."""

from dataclasses import dataclass

import numpy as np

from privacy_core.names.columns import names_row_labels
from privacy_core.names.id_columns import looks_like_identifier, names_patient, names_sample
from privacy_core.names.identifiers import patient_key
from privacy_core.settings import Settings
from privacy_core.study.codes import Identifiers, has_digits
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


def read_roster(sheet: Sheet, identifiers: Identifiers, settings: Settings) -> Roster:
    """Who each row is. Rows that share a patient's identifier are one person; a row without one is its own."""
    columns, ranks = {}, {}
    for name, cells in [*((name, sheet.cells(name)) for name in identifiers.every), *sheet.index_cells()]:
        told = name == sheet.origin.identifier or settings.roles.get(name) == "identifier"
        of_patients = name in identifiers.of_patients
        # A column such as sample_code or batch_id, with a handful of values, does not tell patients apart.
        distinguishes = told or of_patients or names_patient(name) or len(cells.texts) > sheet.rows / 5
        if cells.texts and distinguishes and not (names_row_labels(name) and are_row_numbers(name, cells)):
            columns[name] = cells
            is_unnamed = not looks_like_identifier(name)
            ranks[name] = (not names_patient(name), names_sample(name), not of_patients, not told, is_unnamed)
    labels = [f"row {row + 1}" for row in range(sheet.rows)]
    real = {name: cells for name, cells in columns.items() if not are_row_numbers(name, cells)}
    # Two people may share a surname.
    names = [name for name in identifiers.by_values if name in columns and not has_digits(columns[name])]
    ranks = {
        name: rank for name, rank in ranks.items() if name not in names or columns[name].counts.max() == 1
    }
    if not ranks:
        return Roster(People(np.arange(sheet.rows), tuple(labels)), None, frozenset(), real)

    source = min(ranks, key=ranks.__getitem__)
    cells = columns[source]
    keys, codes = [patient_key(text) for text in cells.texts], cells.codes.tolist()
    seen: dict[object, int] = {}
    units = [
        seen.setdefault(keys[code] if code >= 0 else (row,), len(seen)) for row, code in enumerate(codes)
    ]
    labels = [cells.texts[code] if code >= 0 else label for code, label in zip(codes, labels, strict=True)]
    is_sure = source in real and (
        source not in identifiers.by_values or (cells.words and source not in names)
    )
    people = People(np.array(units, dtype=np.int64), tuple(labels))
    return Roster(people, source, frozenset(keys if is_sure else ()), real)


def count_patients_in_both(cohort: Roster, holdout: Roster) -> int:
    """How many of the holdout's patients bear an identifier of the cohort."""
    # A patient's number may equal another's sample number, so integers must both name patients.
    texts = {patient_key(word) for cells in cohort.columns.values() for word in cells.words}
    return len(holdout.patient_keys & (cohort.patient_keys | texts))
