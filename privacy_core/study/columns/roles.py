"""What each of the cohort's columns is for: suggested, and then corrected by the settings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from privacy_core.errors import InputError, counted, name_list
from privacy_core.names.assays import split_tag
from privacy_core.names.clinical import DEMOGRAPHIC, SENSITIVE, mentions, sounds_clinical
from privacy_core.names.genes import Style, style_of
from privacy_core.settings import Kind, Role, Settings
from privacy_core.study.columns.clinical_kinds import holds_dates, holds_numbers, suggest_kind
from privacy_core.study.columns.genes import find_genes
from privacy_core.study.columns.identifiers import Identifiers, find_identifiers, long_numbers
from privacy_core.study.columns.layers import chosen_layers, find_layers
from privacy_core.study.columns.roster import Roster, read_roster
from privacy_core.study.columns.value_kinds import FEWEST_IN_A_BLOCK
from privacy_core.study.model import Layer
from privacy_core.study.remarks import Guess, Notice
from privacy_core.study.sheet import Sheet
from privacy_core.tables.cells.distinct import Cells, spelling_key
from privacy_core.values import Array

_MOST_SUGGESTED = 4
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
    found = find_identifiers(sheet)
    for name in [name for name, sign in found.items() if sign == "values"]:
        are_numbers = not sheet.cells(name).words
        if name in settings.roles or (are_numbers and name in listed):
            del found[name]
        elif are_numbers:
            remarks[Guess.IDENTIFIERS].append(name)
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
    tagged = settings.roles | settings.kinds
    remarks[Notice.UNKNOWN] += (name for name in tagged if name not in sheet.position)
    if clinical is None and sheet.origin.clinical is None:
        numbers = (name for name in kinds if kinds[name] == "number")
        _note_guessed_genes(sheet, suggested(genes), suggested(numbers))
    if len(layers) > max(1, len(sheet.origin.blocks)) and not settings.layers:
        remarks[Guess.LAYERS] += (f"{each.name} ({counted(len(each.places), 'column')})" for each in layers)
    left_out = named("identifier") + named("ignore")
    return TaggedCohort(sheet, roles, kinds, genes, layers, identifiers, left_out)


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
