"""What the dashboard shows and does before a run."""

from functools import cached_property

import numpy as np
import pandas as pd

from privacy_core.errors import InputError, counted
from privacy_core.names.columns import ColumnComparison
from privacy_core.settings import Settings
from privacy_core.study.build import COHORT
from privacy_core.study.checks import FEWEST_PATIENTS
from privacy_core.study.columns.identifiers import read_roster
from privacy_core.study.columns.matching import match_columns
from privacy_core.study.columns.roles import assign_roles, disclosure_columns, holds_numbers, suggest_kind
from privacy_core.study.model import Layer
from privacy_core.study.sheet import Sheet
from privacy_core.tables.cells.dates import is_date
from privacy_core.values import Array

_MOST_WORDS_OFFERED = 20


class CohortPreview:
    """A cohort with its roles worked out once, from the settings' roles, layers, kinds and missing markers."""

    # Why the layers that were set could not be followed, where the suggested ones stand in for them.
    layer_fault: str | None = None

    def __init__(self, real: pd.DataFrame, settings: Settings) -> None:
        self._settings = settings
        self._sheet = Sheet(real, COHORT, settings)
        self._roles = assign_roles(self._sheet, settings)

    @property
    def frame(self) -> pd.DataFrame:
        """The cohort with its missing indicators applied: a column for each row of `columns`."""
        return self._sheet.frame

    @cached_property
    def columns(self) -> pd.DataFrame:
        """Each column's "role", "layer" ("" for none) and "kind", by name: as suggested, or as set."""
        sheet, roles = self._sheet, self._roles
        kinds = np.full(len(sheet.names), "number", dtype=object)
        for at in np.flatnonzero(~sheet.is_numeric & (roles.of_column != "transcriptomic")):
            kinds[at] = suggest_kind(sheet.names[at], sheet.cells(sheet.names[at]))
        chosen = {name: kind for name, kind in self._settings.kinds.items() if name in sheet.position}
        decided = chosen | roles.kinds
        kinds[sheet.positions(list(decided))] = list(decided.values())
        layers, genes = np.full(len(sheet.names), "", dtype=object), sheet.positions(roles.genes)
        for layer in roles.layers:
            layers[genes[layer.places]] = layer.name
        names = pd.Index(sheet.names, name="column")
        return pd.DataFrame({"role": roles.of_column, "layer": layers, "kind": kinds}, index=names)

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self._roles.layers

    @property
    def guesses(self) -> list[str]:
        """A sentence for each suggestion that rests on weak signs."""
        return self._roles.guesses

    def disclosure(self, settings: Settings) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The quasi-identifiers and the sensitive columns: as set, or else as suggested."""
        return disclosure_columns(self._sheet, self._roles, settings)

    def compare(self, other: pd.DataFrame, label: str, settings: Settings) -> ColumnComparison:
        """Which of a release's or holdout's names are matched loosely, and which columns are absent or extra."""
        sheet = Sheet(other, label, settings, self._sheet)
        return match_columns(self._sheet, self._roles, sheet, settings).columns

    @cached_property
    def stray_words(self) -> dict[str, tuple[str, ...]]:
        """Words among numbers or dates, to offer as missing markers. They are cell values: never log them."""
        sheet, roles = self._sheet, self._roles
        text_genes = np.flatnonzero(
            (roles.of_column == "transcriptomic") & (sheet.frame.dtypes != np.float64).to_numpy()
        )
        wordy_genes = [sheet.names[at] for at in text_genes[sheet.numbers(text_genes)[1] > 0]]
        found = {}
        for name, kind in (roles.kinds | dict.fromkeys(wordy_genes, "number")).items():
            cells = sheet.cells(name).without_unit if kind == "number" else sheet.cells(name)
            words = [word for word in cells.words if kind != "date" or not is_date(word)]
            if words and (kind != "category" or holds_numbers(cells)):
                found[name] = tuple(words[:_MOST_WORDS_OFFERED])
        return found

    @cached_property
    def units(self) -> Array:
        """For each row, its patient."""
        return read_roster(self._sheet, self._roles.identifiers, self._settings).people.units

    @property
    def patients(self) -> int:
        return int(self.units.max()) + 1

    def held_out(self, patients: int, seed: int) -> Array:
        """For each row, whether it belongs to one of so many patients drawn at random.

        Raises InputError unless that holds somebody out and leaves a cohort that can be attacked.
        """
        if not 1 <= patients <= self.patients - FEWEST_PATIENTS:
            raise InputError(
                f"{counted(self.patients, 'patient')} cannot be split with {patients:,} held out. Hold out "
                f"at least one patient, and leave at least {FEWEST_PATIENTS}."
            )
        return np.random.default_rng(seed).permutation(self.patients)[self.units] < patients
