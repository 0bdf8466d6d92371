"""What the dashboard shows and does before a run."""

from functools import cached_property

import numpy as np
import pandas as pd

from privacy_core.errors import InputError, counted
from privacy_core.names.columns import ColumnComparison
from privacy_core.settings import Settings
from privacy_core.study.build import COHORT
from privacy_core.study.checks import FEWEST_PATIENTS
from privacy_core.study.columns.clinical_kinds import holds_numbers, suggest_kind
from privacy_core.study.columns.matching import match_columns
from privacy_core.study.columns.roles import assign_roles
from privacy_core.study.remarks import Guess
from privacy_core.study.sheet import Sheet
from privacy_core.tables.cells.dates import is_date
from privacy_core.tables.frames import text_columns
from privacy_core.values import Array

_MOST_WORDS_OFFERED = 20


class CohortPreview:
    """A cohort with its roles worked out once, from the settings' roles, layers, kinds and missing markers."""

    # Why the layers that were set could not be followed, where the suggested ones stand in for them.
    layer_fault: str | None = None

    def __init__(self, real: pd.DataFrame, settings: Settings) -> None:
        self._cohort = cohort = assign_roles(Sheet(real, COHORT, settings))
        self.frame = (
            cohort.sheet.frame
        )  # with its missing indicators applied: a column for each row of `columns`
        self.layers = cohort.layers
        self.guesses = cohort.sheet.sentences(Guess)
        self.disclosure = cohort.disclosure_columns

    @cached_property
    def columns(self) -> pd.DataFrame:
        """Each column's "role", "layer" ("" for none) and "kind", by name: as suggested, or as set."""
        cohort, sheet = self._cohort, self._cohort.sheet
        kinds = {name: suggest_kind(name, sheet.cells(name)) for name in cohort.text_columns}
        kinds |= sheet.settings.kinds | cohort.kinds
        layers, genes = np.full(len(sheet.names), "", dtype=object), sheet.positions(cohort.genes)
        for layer in cohort.layers:
            layers[genes[layer.places]] = layer.name
        tags = {
            "role": cohort.roles,
            "layer": layers,
            "kind": [kinds.get(name, "number") for name in sheet.names],
        }
        return pd.DataFrame(tags, index=pd.Index(sheet.names, name="column"))

    def compare(self, other: pd.DataFrame, label: str, settings: Settings) -> ColumnComparison:
        """Which of a release's or holdout's names are matched loosely, and which columns are absent or extra."""
        return match_columns(self._cohort, Sheet(other, label, settings, self._cohort.sheet)).columns

    @cached_property
    def stray_words(self) -> dict[str, tuple[str, ...]]:
        """Words among numbers or dates, to offer as missing markers. They are cell values: never log them."""
        cohort, sheet = self._cohort, self._cohort.sheet
        genes = np.flatnonzero((cohort.roles == "transcriptomic") & text_columns(sheet.frame))
        wordy_genes = sheet.names_at(genes[sheet.numbers(genes)[1] > 0])
        found = {}
        for name, kind in (cohort.kinds | dict.fromkeys(wordy_genes, "number")).items():
            cells = sheet.cells(name).without_unit if kind == "number" else sheet.cells(name)
            words = [word for word in cells.words if kind != "date" or not is_date(word)]
            if words and (kind != "category" or holds_numbers(cells)):
                found[name] = tuple(words[:_MOST_WORDS_OFFERED])
        return found

    @property
    def units(self) -> Array:
        """For each row, its patient."""
        return self._cohort.roster.people.units

    @property
    def patients(self) -> int:
        return self._cohort.roster.people.count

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
