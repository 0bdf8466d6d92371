"""What each of the cohort's columns is for, and what it holds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from privacy_core.errors import InputError, counted, name_list
from privacy_core.names.assays import split_tag
from privacy_core.names.clinical import (
    BIRTH,
    DATE,
    DEMOGRAPHIC,
    DURATION,
    MEASURE,
    SENSITIVE,
    SITE,
    mentions,
    sounds_clinical,
    sounds_like_key,
    sounds_like_number,
)
from privacy_core.names.genes import Style, style_of
from privacy_core.settings import Kind, Role, Settings
from privacy_core.study.columns.genes import find_genes
from privacy_core.study.columns.identifiers import (
    Identifiers,
    Roster,
    find_identifiers,
    holds_dates,
    long_numbers,
    read_roster,
)
from privacy_core.study.columns.layers import chosen_layers, find_layers
from privacy_core.study.columns.value_kinds import FEWEST_IN_A_BLOCK
from privacy_core.study.model import Layer
from privacy_core.study.remarks import Guess, Notice
from privacy_core.study.sheet import Sheet
from privacy_core.tables.cells.dates import TYPICAL_DAY
from privacy_core.tables.cells.distinct import Cells, spelling_key
from privacy_core.values import Array

_MOST_CODES = 10
_MOST_STRAY_WORDS = 3
_MOST_SUGGESTED = 4
_FIRST_SERIAL, _LAST_SERIAL = 10_000, 55_000  # 1927 and 2050
_SPREADSHEET_ORIGIN = -25_569  # in days since 1970
_COMPACT_DATE_DIGITS = 8
_MOST_UNKNOWN_MEASUREMENTS = 20
_NAMES_JUDGED = 200


@dataclass(frozen=True, eq=False)
class TaggedCohort:
    """The cohort, with what each of its columns is used for."""

    sheet: Sheet
    roles: Array  # a Role for each of the sheet's names
    kinds: dict[str, Kind]  # of the clinical columns, in the table's order
    genes: list[str]  # the columns of all layers
    layers: tuple[Layer, ...]
    identifiers: Identifiers
    left_out: list[str]  # identifiers and ignored columns, which no attack reads

    @cached_property
    def attacked(self) -> list[str]:
        return [*self.kinds, *self.genes]

    @cached_property
    def roster(self) -> Roster:
        return read_roster(self.sheet, self.identifiers)

    @property
    def text_columns(self) -> list[str]:
        """Those that hold more than numbers, and are no genes."""
        return list(compress(self.sheet.names, ~self.sheet.is_numeric & (self.roles != "transcriptomic")))

    def disclosure_columns(self, settings: Settings) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Quasi-identifiers and sensitive columns: as set, or else suggested from their names. Never the same."""
        quasi, sensitive = settings.quasi_identifiers, settings.sensitive
        free = [name for name in self.kinds if name not in (*(quasi or ()), *(sensitive or ()))]
        varied = [name for name in free if _varies(self.sheet.cells(name))]
        personal = [name for name in varied if mentions(name, DEMOGRAPHIC)]
        labels = [name for name in varied if self.kinds[name] == "category" and name not in personal]
        telling = [name for name in labels if mentions(name, SENSITIVE)] or labels
        return (
            tuple(personal[:_MOST_SUGGESTED]) if quasi is None else quasi,
            tuple(telling[:_MOST_SUGGESTED]) if sensitive is None else sensitive,
        )


def _varies(cells: Cells) -> bool:
    keys = map(spelling_key, cells.texts)
    first = next(keys, None)
    return any(key != first for key in keys)


def holds_numbers(cells: Cells) -> bool:
    """Whether a column holds numbers, but for a few words such as "missing"."""
    is_word = np.isnan(cells.numbers)
    words, numbers = int(is_word.sum()), int((~is_word).sum())
    mostly_numbers = cells.counts[is_word].sum() <= cells.counts[~is_word].sum()
    return numbers >= 4 * words or (mostly_numbers and words <= max(_MOST_STRAY_WORDS, numbers / 2))


def _holds_serial_dates(name: str, cells: Cells) -> bool:
    """Whether these are a spreadsheet's day numbers, which only the column's name tells from any other."""
    numbers = cells.numbers[np.isfinite(cells.numbers)]
    is_named = mentions(name, DATE) and not mentions(name, DURATION)
    return is_named and len(numbers) > len(cells.words) and _FIRST_SERIAL < np.median(numbers) < _LAST_SERIAL


def likeliest_day(name: str, cells: Cells) -> float:
    """Near which day the cohort's day numbers are to be read. Births, unlike other dates, are seldom recent."""
    is_birth = mentions(name, BIRTH) and _holds_serial_dates(name, cells)
    return float(np.nanmedian(cells.numbers)) + _SPREADSHEET_ORIGIN if is_birth else TYPICAL_DAY


def suggest_kind(name: str, cells: Cells) -> Kind:
    """Whether a column holds dates, numbers or categories, which may be numbered."""
    if holds_dates(cells) or _holds_serial_dates(name, cells):
        return "date"
    if cells.without_unit is not cells and suggest_kind(name, cells.without_unit) == "number":
        return "number"
    if not holds_numbers(cells):
        return "category"
    numbers = np.unique(cells.numbers[np.isfinite(cells.numbers)])
    if not len(numbers) or (numbers != np.rint(numbers)).any():
        return "number"
    are_few = len(numbers) <= min(_MOST_CODES, cells.counts.sum() / 2)
    return "category" if are_few or _are_numbered_labels(name, numbers, cells.counts.sum()) else "number"


def _are_numbered_labels(name: str, ascending: Array, rows: int) -> bool:
    """Whether numbers stand for sites or the like: by the column's name, or as 101, 102, 103 that all repeat."""
    if mentions(name, MEASURE):
        return False
    if mentions(name, SITE) or sounds_like_key(name) or sounds_like_number(name):
        return True
    is_a_run = ascending[-1] - ascending[0] < 1.1 * len(ascending) and len(ascending) <= min(99, rows / 3)
    return bool(is_a_run and ascending[0] > 100 and ascending[0] % 100 == 1 and ascending[0] != 2001)


def assign_roles(sheet: Sheet, clinical: Sequence[str] | None = None) -> TaggedCohort:
    """Each column's role, kind and layer: suggested, or following the list of clinical columns.

    The settings overrule both. Raises InputError where the list or a layer names a column that is not there.
    """
    if unknown := [name for name in clinical or () if name not in sheet.position]:
        raise InputError(
            f"The cohort has no column named {name_list(unknown)}. Correct the list of clinical columns."
        )
    settings, remarks, listed = sheet.settings, sheet.remarks, set(clinical or ())
    # Numbers that only look like identifiers are a measurement if the steward lists them as one.
    found = {
        name: sign
        for name, sign in find_identifiers(sheet).items()
        if sign != "values"
        or not (name in settings.roles or (name in listed and not sheet.cells(name).words))
    }
    roles = _suggested_roles(sheet, clinical, sheet.positions(list(found)))
    corrected = [name for name in settings.roles if name in sheet.position]
    roles[sheet.positions(corrected)] = [settings.roles[name] for name in corrected]

    def named(role: Role) -> list[str]:
        return list(compress(sheet.names, (roles == role).tolist()))

    def suggested(names: Iterable[str]) -> list[str]:
        return [name for name in names if name not in settings.roles]

    kinds = {
        name: settings.kinds.get(name) or suggest_kind(name, sheet.cells(name)) for name in named("clinical")
    }
    genes = named("transcriptomic")
    layers = find_layers(sheet, genes)
    identifiers = {name: found.get(name, "name") for name in named("identifier")}
    # Keeping patient_id out of the attacks by ignoring it must not hide it from the checks.
    identifiers |= {name: found[name] for name in named("ignore") if name in found}

    remarks[Notice.LISTED_IDENTIFIER] += suggested(name for name in found if name in listed)
    remarks[Notice.UNLISTED_TEXT] += suggested(named("ignore"))
    remarks[Notice.UNKNOWN] += (
        name for name in settings.roles | settings.kinds if name not in sheet.position
    )
    remarks[Guess.IDENTIFIERS] += (
        name for name, sign in found.items() if sign == "values" and not sheet.cells(name).words
    )
    if clinical is None and sheet.origin.clinical is None:
        _note_guessed_genes(
            sheet, suggested(genes), suggested(name for name in kinds if kinds[name] == "number")
        )
    if len(layers) > max(1, len(sheet.origin.blocks)) and not settings.layers:
        remarks[Guess.LAYERS] += (f"{each.name} ({counted(len(each.places), 'column')})" for each in layers)
    return TaggedCohort(
        sheet, roles, kinds, genes, layers, identifiers, named("identifier") + named("ignore")
    )


def _suggested_roles(sheet: Sheet, clinical: Sequence[str] | None, identifiers: Array) -> Array:
    """By the list of clinical columns, else as the files say, else by the columns' names and values."""
    is_numeric, is_call = _numbers_and_calls(sheet)
    is_numeric[identifiers] = False
    roles = np.full(len(sheet.names), "clinical", dtype=object)
    if clinical is not None:
        roles[:] = np.where(is_numeric, "transcriptomic", "ignore")
        roles[sheet.positions(clinical)] = "clinical"
    elif sheet.origin.clinical is not None:
        roles[is_numeric & ~pd.Index(sheet.names).isin(sheet.origin.clinical)] = "transcriptomic"
    else:
        dates = [name for name in long_numbers(sheet, _COMPACT_DATE_DIGITS) if holds_dates(sheet.cells(name))]
        numeric = np.setdiff1d(np.flatnonzero(is_numeric), sheet.positions(dates))
        roles[find_genes(sheet, numeric)] = "transcriptomic"
    could_be_omics = is_numeric | is_call
    could_be_omics[sheet.positions(clinical or ())] = False
    layered = sheet.positions([name for _, _, columns in chosen_layers(sheet) for name in columns])
    roles[layered[could_be_omics[layered]]] = "transcriptomic"
    roles[identifiers] = "identifier"
    return roles


def _numbers_and_calls(sheet: Sheet) -> tuple[Array, Array]:
    """Which columns could be omics, and which hold calls such as True or WT. Many under genes' names are both."""
    is_numeric, is_call = sheet.is_numeric.copy(), np.zeros(len(sheet.names), dtype=bool)
    for at in np.flatnonzero(~is_numeric):
        cells = sheet.cells(sheet.names[at])
        is_numeric[at], is_call[at] = holds_numbers(cells), not np.isnan(cells.calls).any()
    calls = [name for name in compress(sheet.names, is_call) if _is_named_like_a_gene(name)]
    is_numeric[sheet.positions(calls)] |= len(calls) >= FEWEST_IN_A_BLOCK
    return is_numeric, is_call


def _is_named_like_a_gene(name: str) -> bool:
    return style_of(name) <= Style.SYMBOL or bool(split_tag(name))


def _note_guessed_genes(sheet: Sheet, genes: list[str], numbers: list[str]) -> None:
    glance = genes[:: len(genes) // _NAMES_JUDGED + 1]
    if sum(map(_is_named_like_a_gene, glance)) < len(glance) / 2:
        sheet.remarks[Guess.GENES] += genes
    unknown = [name for name in numbers if not sounds_clinical(name, Style.OTHER)]
    if len(unknown) >= _MOST_UNKNOWN_MEASUREMENTS:
        sheet.remarks[Guess.MEASUREMENTS] += unknown
