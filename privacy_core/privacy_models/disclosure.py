"""The real patients whose secret is given away by joining a release to them on the quasi-identifiers."""

from dataclasses import dataclass

import numpy as np

from privacy_core.arrays.grouping import equal_rows
from privacy_core.attacks.inference.guessing import tolerance
from privacy_core.privacy_models.anonymity import (
    ALSO_QUASI_IDENTIFIER,
    banded,
    patients_a_class,
    positions,
    recorded,
    release_rows,
)
from privacy_core.privacy_models.results import Disclosure
from privacy_core.seeds import stream
from privacy_core.settings import Settings
from privacy_core.stats.intervals import excess_of_wins, fisher, wilson
from privacy_core.study.model import Release, Study
from privacy_core.values import Array


@dataclass(frozen=True)
class _Rows:
    classes: Array
    secrets: Array
    units: Array

    def __getitem__(self, rows: Array) -> "_Rows":
        return _Rows(self.classes[rows], self.secrets[rows], self.units[rows])

    def count(self, outcomes: Array) -> float:
        """The sum over patients of their worst sample's outcome."""
        worst = np.zeros(self.units.max(initial=0) + 1)
        np.maximum.at(worst, self.units, outcomes.astype(float))
        return float(worst.sum())

    @property
    def known(self) -> Array:
        return ~np.isnan(self.secrets)


@dataclass(frozen=True)
class _Join:
    classes: int
    relative_tolerance: float
    absolute_tolerance: float

    def sharing(self, targets: _Rows, cohort: _Rows) -> Array:
        """How many of the cohort's patients are in each target's class."""
        return patients_a_class(cohort.classes, cohort.units, self.classes)[targets.classes]

    def reveals(self, targets: _Rows, table: _Rows) -> Array:
        """Whether a target has matches with a secret, and the lowest and the highest of those are right."""
        right = np.ones(len(targets.classes), dtype=bool)
        for extreme in (np.fmin, np.fmax):
            by_class = np.full(self.classes, np.nan)
            extreme.at(by_class, table.classes, table.secrets)
            guess = by_class[targets.classes]
            allowed = self.relative_tolerance * np.abs(guess) + self.absolute_tolerance
            right &= np.abs(guess - targets.secrets) <= allowed
        return right

    def disclosed(self, cohort: _Rows, table: _Rows) -> float:
        return cohort.count((self.sharing(cohort, cohort) == 1) & self.reveals(cohort, table))


def measure_disclosures(study: Study, release: Release, settings: Settings) -> tuple[Disclosure, ...]:
    """One a sensitive column. The join uses the quasi-identifiers that the release has."""
    marked = positions(study, study.quasi_identifiers)
    keys = recorded(release.table.clinical, marked)
    sides = [(release.real.clinical, study.people.units), release_rows(release)]
    if release.holdout and study.holdout_people:
        sides.append((release.holdout.clinical, study.holdout_people.units))
    tables, units = zip(*sides, strict=True)
    joint = equal_rows(banded(study, np.hstack(tables), settings.bands)[keys]).of
    classes = np.split(joint, np.cumsum([len(each) for each in units])[:-1])

    def measure(index: int) -> Disclosure:
        column = study.clinical[index]
        cohort, table, *holdout = (
            _Rows(each, clinical[index], people)
            for each, clinical, people in zip(classes, tables, units, strict=True)
        )
        if index in marked:
            return Disclosure(secret=column.name, not_measured=ALSO_QUASI_IDENTIFIER)
        if not (cohort.known.any() and table.known.any()):
            return Disclosure(
                secret=column.name, not_measured="The cohort or the release has no values of it."
            )
        join = _Join(int(joint.max()) + 1, *tolerance(column.kind, cohort.secrets, settings))
        return _disclosure(column.name, join, cohort, table, holdout[0] if holdout else None, settings)

    return tuple(measure(index) for index in positions(study, study.sensitive))


def _disclosure(
    secret: str, join: _Join, cohort: _Rows, table: _Rows, holdout: _Rows | None, settings: Settings
) -> Disclosure:
    patients = cohort.count(cohort.known)
    unique = cohort.known & (join.sharing(cohort, cohort) == 1)
    disclosed = join.disclosed(cohort, table)
    counts = Disclosure(
        secret=secret,
        patients=int(patients),
        unique=int(cohort.count(unique)),
        matched=int(cohort.count(unique & np.isin(cohort.classes, table.classes))),
        disclosed=int(disclosed),
        success=wilson(disclosed, patients, settings.confidence),
    )
    if holdout is None:
        wins, reference_wins = _in_halves(join, cohort, table, stream(settings.seed, "join halves"))
        reference_patients = patients
    else:
        # The chance of being unique if swapped in for a random patient of the cohort.
        sharing = join.sharing(holdout, cohort)
        would_be_unique = (sharing == 0) + (sharing == 1) / (cohort.units.max() + 1)
        wins, reference_wins = disclosed, holdout.count(would_be_unique * join.reveals(holdout, table))
        reference_patients = holdout.count(holdout.known)
    if not reference_patients:
        return counts
    tally = (wins, patients, reference_wins, reference_patients)
    return counts.model_copy(
        update={
            "matched_success": wilson(wins, patients, settings.confidence) if holdout is None else None,
            "reference": wilson(reference_wins, reference_patients, settings.confidence),
            "excess": excess_of_wins(*tally, settings.confidence) if tally[2] < tally[3] else None,
            "p_value": fisher(*tally),
        }
    )


def _in_halves(join: _Join, cohort: _Rows, table: _Rows, random: np.random.Generator) -> tuple[float, float]:
    """Patients disclosed by the release and by their peers, at equal row counts.

    No peer can match a patient who is unique in the whole cohort, so each half is the other's peers.
    """
    half = (random.permutation(cohort.units.max() + 1) % 2)[cohort.units]
    by_release = by_peers = 0.0
    for side in (0, 1):
        targets, peers = cohort[half == side], random.permutation(np.flatnonzero(half != side))
        rows = min(len(peers), len(table.classes))
        by_release += join.disclosed(targets, table[random.permutation(len(table.classes))[:rows]])
        by_peers += join.disclosed(targets, cohort[peers[:rows]])
    return by_release, by_peers
