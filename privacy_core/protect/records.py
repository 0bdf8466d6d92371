"""The cohort as one record a patient, within the domain.

The proof needs each record to depend on that patient's rows alone. So every cell is read by itself, with no
guess from the rest of its column, and no cell can raise an error.
"""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
import pandas as pd

from privacy_core.errors import InputError, name_list
from privacy_core.names.id_columns import SAMPLE_COLUMN, names_patient
from privacy_core.protect.domain import Categories, Domain, Range, parse_domain
from privacy_core.protect.files import CohortFile, columns_of
from privacy_core.protect.fingerprint import COLUMNS_SEEN
from privacy_core.protect.patients import (
    cell_text,
    first_rows,
    patient_column,
    patient_column_of,
    patient_keys,
)
from privacy_core.tables.cells import as_number
from privacy_core.tables.cells.dates import as_days
from privacy_core.tables.cells.distinct import spelling_key
from privacy_core.tables.missing import MISSING_MARKERS
from privacy_core.values import Array

_DECIMAL_COMMA = re.compile(r"[+-]?(\d+,(\d\d?|\d{4,})|0,\d+)")  # 1,234 could be either


@dataclass(frozen=True, eq=False)
class Cohort:
    """Only `records` may reach the mechanism, and only `domain` and `patient` the certificate."""

    domain: Domain
    patient: str | None  # the column that tells patients apart; None if each row counts as one
    # Columns × patients: numbers clipped to their range, labels by their place, and NaN for the rest.
    records: Array = field(repr=False)
    table: pd.DataFrame = field(repr=False)  # for the ledger to know the cohort by
    # For the steward alone: how many patients' cells were unreadable or clipped, by column.
    unread: dict[str, int] = field(repr=False)
    clipped: dict[str, int] = field(repr=False)
    overlong_rows: int = field(repr=False)


def read_cohort(
    real: pd.DataFrame | Sequence[CohortFile],
    described: object,
    patient: str | None = None,
    missing: Collection[object] = (),
    also: Collection[str] = (),
) -> Cohort:
    """Each patient's first row, in the `described` domain. Of files, `table` `also` keeps these columns.

    Raises InputError only for what the domain and the columns' names show.
    """
    named = [str(name) for name in described] if isinstance(described, Mapping) else []
    if isinstance(real, pd.DataFrame):
        names, patient = [*map(str, real.columns)], patient or patient_column_of(real, named)
    else:
        names, patient = columns_of(real), patient or patient_column_in(real, named)
    domain = parse_domain(described, [name for name in names if name != patient])
    _check_columns(domain, names, patient)
    if isinstance(real, pd.DataFrame):
        table, overlong = real, 0
    else:
        table, overlong = _joined(real, domain, patient, also)
        missing = [*missing, *(marker for file in real for marker in file.options.missing_markers or ())]

    places = {str(name): place for place, name in reversed(list(enumerate(table.columns)))}
    markers = frozenset([*MISSING_MARKERS, *map(cell_text, missing)])
    rows = first_rows(table, patient)
    records, unread, clipped = np.empty((len(domain), len(rows))), {}, {}
    for at, (name, column) in enumerate(domain.items()):
        records[at], unread[name] = _values(table.iloc[rows, places[name]], column, markers)
        if isinstance(column, Range):
            clipped[name] = int(((records[at] < column.low) | (records[at] > column.high)).sum())
            records[at] = np.clip(
                records[at].round() if column.is_whole else records[at], column.low, column.high
            )
    return Cohort(domain, patient, records, table, unread, clipped, overlong)


def read_first_columns(files: Sequence[CohortFile], also: Collection[str]) -> pd.DataFrame:
    """The rows of all the files, in the columns that a fingerprint takes, before any domain is chosen."""
    patient = patient_column_in(files)
    return pd.concat([_read(file, patient, also, ())[0] for file in files], ignore_index=True)


def patient_column_in(files: Sequence[CohortFile], released: Collection[str] = ()) -> str | None:
    """By the headers. A file with genes in rows has its patients under whichever name the others use."""
    names = columns_of(sorted(files, key=lambda file: file.is_turned))
    return patient_column(names, released, [file.options.identifier for file in files])


def _check_columns(domain: Domain, names: Sequence[str], patient: str | None) -> None:
    if identifiers := [name for name in domain if name == patient or names_patient(name)]:
        raise InputError(f"{name_list(identifiers)} identifies patients. Take it out of the domain.")
    known = set(names)
    if absent := [name for name in domain if name not in known]:
        raise InputError(
            f"The cohort lacks {len(absent):,} of the domain's columns: {name_list(absent)}. Spell them as its "
            "header does, or take them out. Nothing is guessed from the cells, so say if genes stand in rows, or "
            "the header on another row or sheet. A long table or a list of mutations must first be saved with a "
            "row for each patient and a column for each gene of the domain."
        )


def _joined(
    files: Sequence[CohortFile], domain: Domain, patient: str | None, also: Collection[str]
) -> tuple[pd.DataFrame, int]:
    """Files with the same columns of the domain are stacked, and the stacks joined by patient."""
    labels = [name for name, column in domain.items() if isinstance(column, Categories)]
    stacks: dict[frozenset[str], list[pd.DataFrame]] = {}
    overlong = 0
    for file in files:
        if patient and not file.is_turned and patient not in file.columns:
            raise InputError(
                f"{file.name} has no column {patient} to tell patients apart by. Name one that every file has, "
                "or join the files into one table first."
            )
        table, left_out = _read(file, patient, [*domain, *also], labels)
        stacks.setdefault(frozenset(domain).intersection(file.columns), []).append(table)
        overlong += left_out
    tables = [pd.concat(stack, ignore_index=True) for stack in stacks.values()]
    if len(tables) == 1:
        return tables[0], overlong
    if patient is None:
        raise InputError(
            "The files hold different columns, so name the one that tells patients apart in all."
        )
    keyed = [each.set_axis(patient_keys(each, patient)).iloc[first_rows(each, patient)] for each in tables]
    joined = pd.concat(keyed, axis=1, join="inner")
    return joined.loc[:, ~joined.columns.duplicated()].reset_index(drop=True), overlong


def _read(
    file: CohortFile, patient: str | None, wanted: Collection[str], labels: Collection[str]
) -> tuple[pd.DataFrame, int]:
    # A matrix's header stands for the patient column, unless the matrix has a row of that name.
    own = SAMPLE_COLUMN if file.is_turned and patient not in file.columns else patient or ""
    table, overlong = file.read({own, *wanted, *file.columns[:COLUMNS_SEEN]} - {""}, [own, *labels])
    return table.rename(columns={own: patient or own}), overlong


def _values(cells: pd.Series, column: Range | Categories, markers: Collection[str]) -> tuple[Array, int]:
    """The cells as numbers or places of labels, and how many are neither that nor marked as missing."""
    read = cache(_reader(column, markers))
    is_number = isinstance(column, Range) and not column.is_date
    if is_number and isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "fiub":
        values, unread = cells.to_numpy(np.float64), 0
    else:
        texts = [*map(cell_text, cells.tolist())]
        values = np.fromiter(map(read, texts), np.float64, len(texts))
        unread = sum(texts[at] not in markers for at in np.flatnonzero(np.isnan(values)))
    if isinstance(column, Range):  # a code such as -99 or 1900-01-01, however it is written
        values = np.where(np.isin(values, [*map(read, markers)]), np.nan, values)
    return values, unread


def _reader(column: Range | Categories, markers: Collection[str]) -> Callable[[str], float]:
    if isinstance(column, Range):
        return partial(_days, day_first=column.day_first) if column.is_date else _number
    texts = [cell_text(label) for label in column.labels]
    loosely = {spelling_key(text): place for place, text in reversed(list(enumerate(texts)))}

    def place(text: str) -> float:
        if text in texts:
            return texts.index(text)
        return math.nan if text in markers else loosely.get(spelling_key(text), math.nan)

    return place


def _number(text: str) -> float:
    if "," in text and _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    return {"true": 1.0, "false": 0.0}.get(text.casefold(), as_number(text))


def _days(text: str, day_first: bool | None) -> float:
    if day_first is not None:
        return as_days(text, day_first)
    days = as_days(text, True)
    return days if days == as_days(text, False) else math.nan
