"""What each of the cohort's columns is for, and what it holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from privacy_core.errors import InputError, counted, name_list
from privacy_core.names.assays import split_tag
from privacy_core.names.clinical import (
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
from privacy_core.study.columns.identifiers import Identifiers, find_identifiers, holds_dates, long_numbers
from privacy_core.study.columns.layers import chosen_layers, find_layers
from privacy_core.study.columns.value_kinds import FEWEST_IN_A_BLOCK
from privacy_core.study.model import Layer
from privacy_core.study.sheet import Sheet
from privacy_core.tables.cells.distinct import Cells, spelling_key
from privacy_core.values import Array

_MOST_CODES = 10
_MOST_STRAY_WORDS = 3
_MOST_SUGGESTED = 4
_FIRST_SERIAL, _LAST_SERIAL = 10_000, 55_000  # 1927 and 2050
_COMPACT_DATE_DIGITS = 8
_MOST_UNKNOWN_MEASUREMENTS = 20
_NAMES_JUDGED = 200


@dataclass(frozen=True, eq=False)
class Roles:
    """What each of the cohort's columns is used for."""

    of_column: Array  # a Role for each of the sheet's names
    kinds: dict[str, Kind]  # of the clinical columns, in the table's order
    genes: list[str]  # the columns of all layers
    layers: tuple[Layer, ...]
    identifiers: Identifiers
    left_out: list[str]  # identifiers and ignored columns, which no attack reads
    unlisted_text: list[str]  # left out because the list of clinical columns omits them
    guesses: list[str]  # a sentence for each suggestion that rests on weak signs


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


def assign_roles(sheet: Sheet, settings: Settings, clinical: Sequence[str] | None = None) -> Roles:
    """Each column's role, kind and layer: suggested, or following the list of clinical columns.

    The settings overrule both. Raises InputError where the list or a layer names a column that is not there.
    """
    if unknown := [name for name in clinical or () if name not in sheet.position]:
        raise InputError(
            f"The cohort has no column named {name_list(unknown)}. Correct the list of clinical columns."
        )
    listed = set(clinical or ())
    found = find_identifiers(sheet)
    # Numbers that only look like identifiers are a measurement if the steward lists them as one.
    by_values = [name for name in found.by_values if name not in listed or sheet.cells(name).words]
    is_numeric, is_call = _numbers_and_calls(sheet)
    is_numeric[sheet.positions(found.named + by_values)] = False

    roles = np.full(len(sheet.names), "clinical", dtype=object)
    beside_matrix = sheet.origin.clinical
    if clinical is not None:
        roles[:] = np.where(is_numeric, "transcriptomic", "ignore")
        roles[sheet.positions(clinical)] = "clinical"
    elif beside_matrix is not None:
        roles[is_numeric] = "transcriptomic"
        roles[sheet.positions([name for name in beside_matrix if name in sheet.position])] = "clinical"
    else:
        dates = [name for name in long_numbers(sheet, _COMPACT_DATE_DIGITS) if holds_dates(sheet.cells(name))]
        roles[find_genes(sheet, np.setdiff1d(np.flatnonzero(is_numeric), sheet.positions(dates)))] = (
            "transcriptomic"
        )
    for _, _, columns in chosen_layers(sheet, settings.layers):
        places = sheet.positions([name for name in columns if name not in listed])
        roles[places[(is_numeric | is_call)[places]]] = "transcriptomic"
    roles[sheet.positions(found.named + by_values)] = "identifier"

    def named(role: Role) -> list[str]:
        return [sheet.names[at] for at in np.flatnonzero(roles == role).tolist()]

    unlisted_text = [name for name in named("ignore") if name not in settings.roles]
    corrected = [name for name in settings.roles if name in sheet.position]
    roles[sheet.positions(corrected)] = [settings.roles[name] for name in corrected]
    kinds = {
        name: settings.kinds.get(name) or suggest_kind(name, sheet.cells(name)) for name in named("clinical")
    }
    genes = named("transcriptomic")
    layers = find_layers(sheet, genes, settings)
    by_values = [name for name in by_values if name not in settings.roles]
    # Keeping patient_id out of the attacks by ignoring it must not hide it from the checks.
    ignored = [name for name in found.named if settings.roles.get(name) == "ignore"]
    sure = [name for name in named("identifier") if name not in by_values] + ignored
    guesses = list(_guessed_identifiers(sheet, by_values))
    if clinical is None and beside_matrix is None:
        guesses += _guessed_genes(genes, kinds, settings)
    if len(layers) > 1 and not settings.layers and len(sheet.origin.blocks) < len(layers):
        sizes = name_list(f"{layer.name} ({counted(len(layer.places), 'column')})" for layer in layers)
        guesses.append(
            f"The layers are a guess from the columns' names and values: {sizes}. If that is wrong, tag them "
            "on the Columns page (the setting layers)."
        )
    identifiers = Identifiers(sure, by_values, found.of_patients)
    left_out = named("identifier") + named("ignore")
    return Roles(roles, kinds, genes, layers, identifiers, left_out, unlisted_text, guesses)


def _numbers_and_calls(sheet: Sheet) -> tuple[Array, Array]:
    """Which columns could be omics, and which hold calls such as True or WT. Many under genes' names are both."""
    is_numeric, is_call = sheet.is_numeric.copy(), np.zeros(len(sheet.names), dtype=bool)
    for at in np.flatnonzero(~is_numeric):
        cells = sheet.cells(sheet.names[at])
        is_numeric[at], is_call[at] = holds_numbers(cells), not np.isnan(cells.calls).any()
    calls = [sheet.names[at] for at in np.flatnonzero(is_call)]
    calls = [name for name in calls if split_tag(name) or style_of(name) <= Style.SYMBOL]
    is_numeric[sheet.positions(calls)] |= len(calls) >= FEWEST_IN_A_BLOCK
    return is_numeric, is_call


def _guessed_identifiers(sheet: Sheet, by_values: list[str]) -> Iterator[str]:
    if numbers := [name for name in by_values if not sheet.cells(name).words]:
        yield (
            f"The role of {name_list(numbers)} is a guess: whole numbers that differ for every patient were "
            'taken for identifiers, and are not attacked. If they are measurements, tag them "clinical" on '
            "the Columns page."
        )


def _guessed_genes(genes: list[str], kinds: dict[str, Kind], settings: Settings) -> Iterator[str]:
    way_out = "on the Columns page, or list the clinical columns."
    genes = [name for name in genes if name not in settings.roles]
    glance = genes[:: len(genes) // _NAMES_JUDGED + 1]
    if sum(style_of(name) > Style.SYMBOL and not split_tag(name) for name in glance) > len(glance) / 2:
        yield (
            f"The roles are a guess: {counted(len(genes), 'column')} ({name_list(genes)}) were taken for "
            f'genes, though not named as genes usually are. If they are not, tag them "clinical" {way_out}'
        )
    numbers = [name for name, kind in kinds.items() if kind == "number" and name not in settings.roles]
    unknown = [name for name in numbers if not sounds_clinical(name, Style.OTHER)]
    if len(unknown) >= _MOST_UNKNOWN_MEASUREMENTS:
        yield (
            f"The roles are a guess: {len(unknown):,} columns of measurements ({name_list(unknown)}) were "
            f'taken for clinical columns. If they are genes, tag them "transcriptomic" {way_out}'
        )


def disclosure_columns(
    sheet: Sheet, roles: Roles, settings: Settings
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Quasi-identifiers and sensitive columns: as set, or else suggested from their names. Never the same."""
    quasi, sensitive = settings.quasi_identifiers, settings.sensitive
    varied = [name for name in roles.kinds if _varies(sheet.cells(name))]
    if quasi is None:
        free = [name for name in varied if name not in (sensitive or ())]
        quasi = tuple(name for name in free if mentions(name, DEMOGRAPHIC))[:_MOST_SUGGESTED]
    if sensitive is None:
        telling = [
            name
            for name in varied
            if roles.kinds[name] == "category" and name not in quasi and not mentions(name, DEMOGRAPHIC)
        ]
        sensitive = tuple([name for name in telling if mentions(name, SENSITIVE)] or telling)[
            :_MOST_SUGGESTED
        ]
    return quasi, sensitive


def _varies(cells: Cells) -> bool:
    keys = map(spelling_key, cells.texts)
    first = next(keys, None)
    return any(key != first for key in keys)
