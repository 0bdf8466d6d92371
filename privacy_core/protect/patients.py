"""Which column tells patients apart, going by names alone, and which rows are one patient's."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from privacy_core.errors import InputError
from privacy_core.names.id_columns import ROW_NAME_COLUMN, may_identify, patients_first
from privacy_core.names.identifiers import patient_key
from privacy_core.tables.cells import as_text, tidy
from privacy_core.tables.missing import MISSING_MARKERS
from privacy_core.values import Array

_MISSING = frozenset(MISSING_MARKERS)
_REDCAP = {"redcap_event_name", "redcap_repeat_instance"}


def patient_column(
    names: Sequence[str], released: Collection[str] = (), stated: Collection[str | None] = ()
) -> str | None:
    """The likeliest of `names` to tell patients apart. The user has `stated` that some are identifiers."""
    # REDCap's first column is its record's identifier, whatever a project calls it.
    sure = {*stated, *(names[:1] if _REDCAP.intersection(names) else ())}
    candidates = (name for name in names if name not in released and (name in sure or may_identify(name)))
    return next(iter(patients_first(candidates, sure)), None)


def patient_column_of(table: pd.DataFrame, released: Collection[str] = ()) -> str | None:
    """As `patient_column`, among the columns and the index. An index of text comes last."""
    names = [str(name) for name in (*table.columns, *table.index.names) if name is not None]
    # Whole numbers in an index are row numbers, which repeat after pandas joins two tables.
    is_text = table.index.dtype.kind == "O" and table.index.nlevels == 1
    return patient_column(names, released) or (_index_names(table)[0] if is_text else None)


def _index_names(table: pd.DataFrame) -> list[str]:
    return [ROW_NAME_COLUMN if name is None else str(name) for name in table.index.names]


def cells_in(table: pd.DataFrame, name: str) -> pd.Series | pd.Index | None:
    """The first column or index level of this name."""
    columns, levels = [*map(str, table.columns)], _index_names(table)
    if name in columns:
        return table.iloc[:, columns.index(name)]
    return table.index.get_level_values(levels.index(name)) if name in levels else None


def cell_text(cell: object) -> str:
    """Any cell as tidy text, even one that holds a list; "" for a gap."""
    return tidy(as_text(cell) if isinstance(cell, str) or pd.api.types.is_scalar(cell) else str(cell))


def patient_keys(table: pd.DataFrame, patient: str) -> list[str]:
    """For each row, its identifier in one spelling, or "" if it has none. Raises InputError for no column."""
    cells = cells_in(table, patient)
    if cells is None:
        raise InputError(f"The cohort has no column {patient} to tell patients apart by. Name another.")
    texts = map(cell_text, cells.tolist())
    return ["" if text in _MISSING else patient_key(text) for text in texts]


def first_rows(table: pd.DataFrame, patient: str | None) -> Array:
    """Each patient's first row. A row without an identifier is left out: it could be anyone's second."""
    if patient is None:
        return np.arange(len(table))
    first: dict[str, int] = {}
    for row, key in enumerate(patient_keys(table, patient)):
        if key:
            first.setdefault(key, row)
    return np.fromiter(first.values(), np.intp, len(first))
