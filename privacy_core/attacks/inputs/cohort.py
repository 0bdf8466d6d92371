"""Whom the attacks target, and through which columns."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np

from privacy_core.arrays.moments import ColumnSummary, summarise
from privacy_core.attacks.inputs.memo import Memo, remembered
from privacy_core.attacks.outcome import Copied
from privacy_core.seeds import stream
from privacy_core.settings import Settings
from privacy_core.study.model import Layer, Release, Study, Table
from privacy_core.values import Array

Block = Literal["genes", "clinical"]

_LEAST_SPARSE_COLUMNS = 10  # among fewer, what a patient lacks tells as much as what they have
_summaries: WeakKeyDictionary[Table, dict[Block, ColumnSummary]] = WeakKeyDictionary()


def summary(table: Table, block: Block) -> ColumnSummary:
    """Each column's mean, deviation and ends. They are worked out once, and kept while the table lives."""
    known = _summaries.setdefault(table, {})
    if block not in known:
        known[block] = summarise(getattr(table, block))
    return known[block]


@dataclass(frozen=True, eq=False)
class Part:
    """Columns that an attacker holds together: the first `cuts[i]` of `order` at the i-th proportion."""

    block: Block
    order: Array
    cuts: tuple[int, ...]
    sparse: bool = False  # most values are the usual one, so that only sharing another tells anything

    @property
    def held(self) -> Array:
        """The columns at the largest proportion."""
        return self.order[: self.cuts[-1]]

    def of(self, table: Table) -> Array:
        return table.genes if self.block == "genes" else table.clinical


def usable_columns(real: Table, release: Table) -> Array:
    """Over clinical columns and then genes. One that either table leaves empty tells an attacker nothing."""
    ends = [
        np.vstack([summary(each, "clinical").ends, summary(each, "genes").ends]) for each in (real, release)
    ]
    return ~np.isnan(ends).any(axis=(0, 2))


def prefix_lengths(columns: int, proportions: tuple[float, ...]) -> tuple[int, ...]:
    return tuple(min(max(round(share * columns), 1), columns) for share in proportions)


def is_sparse(layer: Layer) -> bool:
    return layer.kind in ("presence", "levels") and len(layer.places) >= _LEAST_SPARSE_COLUMNS


@dataclass(frozen=True, eq=False)
class Cohort:
    """The real patients at the precision of a release. Work that needs no release is kept in `memo`."""

    study: Study
    settings: Settings
    real: Table
    targets: Table  # the real rows, and then the held-out ones
    units: Array  # a target: its patient. Held-out patients are numbered on from the real ones
    usable: Array  # over clinical columns and then genes
    in_trials: bool = False  # its own patients are the outsiders, each for one trial
    is_remeasured: bool = False  # the targets are noisy copies of those rows
    memo: Memo = field(default_factory=Memo, init=False)
    # Kept when the cohort is narrowed to some genes, which leaves searches of the clinical columns as they are.
    clinical_memo: Memo = field(default_factory=Memo)

    @cached_property
    def patients(self) -> int:
        return self.study.people.count

    @property
    def real_units(self) -> Array:
        return self.study.people.units

    @property
    def has_holdout(self) -> bool:
        return self.targets.rows > self.real.rows

    @property
    def has_outsiders(self) -> bool:
        """Else peers stand in for them."""
        return self.has_holdout or self.in_trials

    @cached_property
    def usable_clinical(self) -> Array:
        """The places of the clinical columns that both tables fill."""
        return np.flatnonzero(self.usable[: len(self.study.clinical)])

    @cached_property
    def _has_one_row_each(self) -> bool:
        return np.array_equal(self.units, np.arange(len(self.units)))

    def stream(self, *purpose: str) -> np.random.Generator:
        return stream(self.settings.seed, *purpose)

    def shuffled(self, purpose: str, keep: Array) -> Array:
        """The kept columns in a seeded order that is the same for every release."""
        order = self.stream(purpose).permutation(len(keep))
        return order[keep[order]]

    def _nested(self, block: Block, keep: Array) -> Part:
        order = self.shuffled(block, keep)
        return Part(block, order, prefix_lengths(len(order), self.settings.proportions))

    @cached_property
    def known_names(self) -> tuple[str, ...]:
        """The clinical columns that stand in for genes in a table that has none."""
        return () if self.study.genes else self.settings.known_columns or self.study.quasi_identifiers

    @cached_property
    def known(self) -> Part:
        """What the attacker of linkability and inference starts from."""
        if self.study.genes:
            return self.profile
        return self._nested("clinical", self.usable & np.isin(self.study.clinical_names, self.known_names))

    @cached_property
    def rest(self) -> Part:
        """The clinical columns that are not among the known ones."""
        names = self.study.clinical_names
        order = np.flatnonzero(self.usable[: len(names)] & ~np.isin(names, self.known_names))
        return Part("clinical", order, (len(order),))

    @cached_property
    def profile(self) -> Part:
        """What the membership attacker holds: the genes, or without any the whole record."""
        if self.study.genes:
            genes = self._nested("genes", self.usable[len(self.study.clinical) :])
            return replace(genes, sparse=all(map(is_sparse, self.study.layers)))
        return self._nested("clinical", self.usable)

    @property
    def profile_names(self) -> tuple[str, ...]:
        """Of the columns in the profile's block."""
        return self.study.genes or self.study.clinical_names

    @cached_property
    def numbers(self) -> Part:
        """The profile without its categories."""
        part = self.profile
        if part.block == "genes":
            return part
        keep = ~self.study.is_category[part.order]
        return Part("clinical", part.order[keep], tuple(int(keep[:cut].sum()) for cut in part.cuts))

    def by_patient(self, by_row: Array, *, summed: bool = False) -> tuple[Array, Array]:
        """The mean, or sum, over each patient's samples: for real and for held-out patients."""
        values = by_row.astype(np.float64)
        if not self._has_one_row_each:
            totals = np.bincount(self.units, np.where(np.isnan(values), 0, values))
            samples = np.bincount(self.units, ~np.isnan(values))
            values = np.where(samples > 0, totals if summed else totals / np.maximum(samples, 1), np.nan)
        return values[: self.patients], values[self.patients :]

    def copied(self, targets: Array, rows: Array, **facts: Any) -> Copied:
        """From pairs of a target and the release's row that matches it. Held-out targets are passed over."""
        matching = np.full(self.targets.rows, -1)
        matching[targets] = rows
        matching = matching[: self.real.rows]
        return Copied(np.bincount(self.real_units, matching >= 0) > 0, rows=matching, **facts)

    def nobody_copied(self) -> Copied:
        return Copied(np.zeros(self.patients, bool))


def cohort_of(study: Study, settings: Settings, real: Table, holdout: Table | None, usable: Array) -> Cohort:
    targets, units = real, study.people.units
    if holdout is not None and study.holdout_people is not None:
        targets = side_by_side([real, holdout])
        units = np.concatenate([units, study.holdout_people.units + study.people.count])
    return Cohort(study, settings, real, targets, units, usable)


def cohort_without_holdout(study: Study, settings: Settings, release: Release) -> Cohort:
    return cohort_of(study, settings, release.real, None, usable_columns(release.real, release.table))


def side_by_side(tables: list[Table]) -> Table:
    """One table with the rows of all."""
    return Table(np.hstack([each.clinical for each in tables]), np.hstack([each.genes for each in tables]))


def moments(cohort: Cohort) -> tuple[Array, Array]:
    """Mean and standard deviation of each column of the profile's block, over all targets."""
    return summary(cohort.targets, cohort.profile.block)[:2]


@remembered()
def remeasured(cohort: Cohort) -> Cohort:
    """The same patients as an attacker holds them whose own measurement of them is noisy."""
    study, targets = cohort.study, cohort.targets
    exact = cohort.profile.of(targets)
    noise = cohort.stream("remeasure").standard_normal(exact.shape, dtype=np.float32)
    size = cohort.settings.remeasure_noise * moments(cohort)[1]
    noise *= size[:, None] if study.genes else (size * ~study.is_category)[:, None]
    noise = noise.astype(exact.dtype, copy=False)
    noise += exact
    return replace(cohort, targets=replace(targets, **{cohort.profile.block: noise}), is_remeasured=True)


def gene_set_places(study: Study, settings: Settings) -> dict[str, Array]:
    """Each set's ascending places in `study.genes`, whatever the letter case."""
    places: dict[str, list[int]] = {}
    for place, gene in enumerate(study.genes if settings.gene_sets else ()):
        places.setdefault(gene.casefold(), []).append(place)
    found = {}
    for name, genes in settings.gene_sets.items():
        among = {place for gene in genes for place in places.get(gene.casefold(), ())}
        found[name] = np.array(sorted(among), np.int64)
    return found
