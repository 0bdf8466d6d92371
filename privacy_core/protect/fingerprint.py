"""Knows a cohort again after it was saved anew, cut or split, without keeping its patients.

A fingerprint is up to three salted Bloom filters: of the identifiers, of a few recorded facts, and of a few
measurements. One stranger in 32 passes each. So nobody can list the patients from it, and one person's
passing is weak evidence, while many passing together is beyond chance.
"""

import base64
import hashlib
import math
import re
import secrets
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import bdtr, bdtrc

from privacy_core.names.id_columns import may_identify
from privacy_core.protect.patients import cell_text, cells_in, first_rows, patient_column_of, patient_keys
from privacy_core.tables.cells import as_number
from privacy_core.tables.cells.dates import as_days
from privacy_core.tables.missing import MISSING_MARKERS
from privacy_core.values import Array, Frozen

# "unlikely" patients are not counted as shared unless the steward says so; "none" not even then.
Overlap = Literal["shared", "unlikely", "none"]

COLUMNS_SEEN = 60  # the first of a table, among which the filters choose theirs
_COLUMNS_A_FILTER = 6
_BITS_A_KEY = 32
_FEWEST_KEYS = 5  # fewer could all pass by chance
_FALSE_MATCH, _MISSED_MATCH = 1e-6, 1e-3
# Keys that repeat, or that few columns make, come from so small a set that a reader could try them all.
_MOST_REPEATING, _FEWEST_COLUMNS = 0.01, 3


class Filter(Frozen):
    """The keys that the cells of `columns` make, a row at a time."""

    columns: tuple[str, ...]
    salt: str
    bits: str  # in base64
    chance: float  # that a stranger passes

    @classmethod
    def of(cls, columns: Sequence[str], keys: Sequence[str]) -> "Filter | None":
        """None if the keys are too few or too much alike to know a cohort by."""
        counts = Counter(filter(None, keys))
        # Good and Turing: a stranger repeats a known key as often as the known ones repeat each other.
        repeating = 1 - sum(count == 1 for count in counts.values()) / max(counts.total(), 1)
        if len(counts) < _FEWEST_KEYS or repeating > _MOST_REPEATING:
            return None
        salt, bits = secrets.token_hex(16), np.zeros(_BITS_A_KEY * len(counts), bool)
        bits[_places(counts, salt, len(bits))] = True
        packed = base64.b64encode(np.packbits(bits).tobytes()).decode()
        return cls(columns=tuple(columns), salt=salt, bits=packed, chance=float(bits.mean()) + repeating)

    def matches(self, keys: Collection[str]) -> bool | None:
        """Whether more of the keys pass than chance explains.

        None if they are too few to tell, or so many that their chance passes could hide the whole cohort.
        """
        distinct = set(keys) - {""}
        if self.chance ** len(distinct) > _FALSE_MATCH:
            return None
        bits = np.unpackbits(np.frombuffer(base64.b64decode(self.bits), np.uint8))
        passing = int(bits[_places(distinct, self.salt, len(bits))].sum())
        if passing and bdtrc(passing - 1, len(distinct), self.chance) <= _FALSE_MATCH:
            return True
        smaller = min(len(bits) // _BITS_A_KEY, len(distinct))  # so many pass if one side holds the other
        if (
            passing < smaller
            or bdtr(passing - smaller, len(distinct) - smaller, self.chance) <= _MISSED_MATCH
        ):
            return False
        return None


class Fingerprint(Frozen):
    patients: int
    columns: tuple[str, ...]  # the first, identifiers apart
    identifiers: Filter | None
    are_serial: bool  # as P1, P2, P3 are, which any cohort may have
    values: tuple[Filter, ...]

    @classmethod
    def of(cls, table: pd.DataFrame, patient: str | None) -> "Fingerprint":
        rows = table.iloc[first_rows(table, patient)]
        names = _first_columns(table, patient)
        cells = {name: _cell_keys(rows, name) for name in names}
        varied = sorted(names, key=lambda name: len(set(cells[name])), reverse=True)
        # Apart, since normalising anew changes the measurements, and a later follow-up the recorded facts.
        measured = [name for name in varied if any(re.search(r"\.[1-9]$", key) for key in cells[name])]
        recorded = [name for name in varied if name not in measured]
        chosen = (each[:_COLUMNS_A_FILTER] for each in (measured, recorded) if len(each) >= _FEWEST_COLUMNS)
        values = (Filter.of(each, _row_keys([cells[name] for name in each])) for each in chosen)
        identifiers = patient_keys(rows, patient) if patient else []
        return cls(
            patients=len(rows),
            columns=tuple(names),
            identifiers=Filter.of([patient], identifiers) if patient else None,
            are_serial=_are_serial(identifiers),
            values=tuple(each for each in values if each),
        )

    def overlap(self, table: pd.DataFrame) -> Overlap:
        """Whether the table has some of these patients. Too high a total is the lesser fault, so doubt is yes."""
        names = set(map(str, table.columns))
        by_values = [
            each.matches(_row_keys([_cell_keys(table, name) for name in each.columns]))
            for each in self.values
            if names.issuperset(each.columns)
        ]
        same_named = names.intersection(self.identifiers.columns if self.identifiers else ())
        by_identifiers = [
            self.identifiers.matches(patient_keys(table, each))
            for each in {*same_named, patient_column_of(table)}
            if each and self.identifiers
        ]
        if True in by_values:
            return "shared"
        if True in by_identifiers:
            # One kind of value may have changed for the same patients, but hardly both.
            return "unlikely" if self.are_serial and by_values == [False, False] else "shared"
        # Identifiers under another name, such as the samples', differ for the same patients too.
        if False in by_identifiers and (same_named or False in by_values):
            return "none"
        if False in by_identifiers or False in by_values:
            return "unlikely"
        common = len(names.intersection(self.columns))
        is_alike = 2 * common >= min(len(self.columns), len(_first_columns(table, None)))
        return "shared" if is_alike else "unlikely"


def _first_columns(table: pd.DataFrame, patient: str | None) -> list[str]:
    names = dict.fromkeys(map(str, table.columns[:COLUMNS_SEEN]))
    return [name for name in names if name and name != patient and not may_identify(name)]


def _places(keys: Collection[str], salt: str, size: int) -> Array:
    digests = (hashlib.sha256((salt + key).encode(errors="replace")).digest() for key in keys)
    return np.array([int.from_bytes(digest[:8]) % size for digest in digests], np.intp)


def _cell_keys(table: pd.DataFrame, name: str) -> list[str]:
    cells = cells_in(table, name)
    return [] if cells is None else [*map(cache(_cell_key), map(cell_text, cells.tolist()))]


def _cell_key(text: str) -> str:
    """What is left of a cell in any file format, at any usual precision."""
    if text in MISSING_MARKERS:
        return ""
    number = as_number(text.replace(",", "."))
    if math.isnan(number):
        number = as_days(text, True)
    return text.casefold() if math.isnan(number) else f"{round(number, 1) + 0.0:.1f}"


def _row_keys(columns: Sequence[Sequence[str]]) -> list[str]:
    return ["\t".join(cells) if any(cells) else "" for cells in zip(*columns, strict=True)]


def _are_serial(identifiers: Sequence[str]) -> bool:
    """Whether they count up from near 1, as hospital numbers do not."""
    numbers = [int(found[0]) for key in identifiers if (found := re.search(r"\d{1,18}$", key))]
    return bool(numbers) and len(numbers) == len(identifiers) and max(numbers) < max(10 * len(numbers), 2_000)
