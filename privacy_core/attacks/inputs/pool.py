"""The rows that an attacker searches: a release, or real patients standing in for one."""

from functools import cached_property, partial
from hashlib import blake2b

import numpy as np

from privacy_core.arrays.distance import Gower, Overlap, gower, spreads
from privacy_core.arrays.nearest import Measure, search
from privacy_core.arrays.search_results import Found
from privacy_core.attacks.inputs.cohort import Block, Cohort, Part, summary
from privacy_core.attacks.inputs.memo import Memo, remembered
from privacy_core.study.model import Table, first_samples
from privacy_core.values import Array

_MOST_ROWS, _MOST_COLUMNS = 300, 500  # enough to settle a mean distance


def take_rows(table: Table, rows: Array) -> Table:
    return Table(np.take(table.clinical, rows, axis=1), np.take(table.genes, rows, axis=1))


class Pool:
    """Rows that an attacker searches. With `units` they are real, and nobody is given their own."""

    def __init__(
        self, cohort: Cohort, table: Table, units: Array | None = None, ranged_with: Table | None = None
    ):
        self.memo = Memo()
        self.cohort, self.table, self.units = cohort, table, units
        self._ranged_with = ranged_with or table
        self._searched_as: Pool | None = None

    def some(self, rows: Array, units: Array | None = None) -> "Pool":
        """The given ascending rows, at this pool's distances."""
        whole = len(rows) == self.table.rows
        table = self.table if whole else take_rows(self.table, rows)
        pool = Pool(self.cohort, table, None if units is None else units[rows], self._ranged_with)
        pool._searched_as = self if whole else None
        return pool

    def at_most(self, rows: int) -> "Pool":
        """A seeded draw of so many rows; the pool itself if it has no more."""
        if self.table.rows <= rows:
            return self
        return self.some(np.sort(self.cohort.stream("matched").permutation(self.table.rows)[:rows]))

    @property
    def leads_the_targets(self) -> bool:
        """Whether its rows are the very same as the first targets."""
        return self.table is self.cohort.real and not self.cohort.is_remeasured

    @cached_property
    def own_rows(self) -> Array:
        """For each target, the pool's rows of the same patient, padded with −1."""
        targets = self.cohort.units
        if self.units is None:
            return np.empty((len(targets), 0), np.int64)
        order = np.argsort(self.units, kind="stable")
        first = np.searchsorted(self.units[order], targets)
        counts = np.searchsorted(self.units[order], targets, side="right") - first
        steps = np.arange(counts.max())
        places = np.minimum(first[:, None] + steps, len(order) - 1)
        return np.where(steps < counts[:, None], order[places], -1)

    @cached_property
    def clinical_memo(self) -> Memo:
        """For work on the clinical columns alone. Pools that differ only in their genes share it."""
        tables = self.cohort.targets, self.table, self._ranged_with
        digests = tuple(blake2b(np.ascontiguousarray(each.clinical).data).digest() for each in tables)
        return self.cohort.clinical_memo.once(digests, Memo)

    def nearest(self, part: Part, k: int) -> list[Found]:
        """For each of the part's cuts, every target's k nearest rows at least, not counting its own."""
        if self._searched_as:
            return self._searched_as.nearest(part, k)
        # One search serves every attack, and the cohort both as a copy and as everyone's peers.
        places = max(k, self.cohort.settings.neighbours)
        if self.units is not None or self.table is self.cohort.real:
            places += int(np.bincount(self.cohort.real_units).max())
        work = partial(self._search, part, places)
        if part.block == "clinical":
            return self.clinical_memo.once((part.order.tobytes(), part.cuts, places), work)
        return self.memo.once((part, places), work)

    def _search(self, part: Part, places: int) -> list[Found]:
        targets = part.of(self.cohort.targets)
        if part.sparse:
            measure: Measure = Overlap(targets, part.order)
        else:
            is_category = self.cohort.study.is_category if part.block == "clinical" else None
            ends = (summary(each, part.block).ends for each in (self.cohort.targets, self._ranged_with))
            measure = Gower(spreads(*ends), part.order, is_category)
        return search(targets, part.of(self.table), measure, part.order, part.cuts, places)


@remembered()
def itself(cohort: Cohort) -> Pool:
    """The cohort as a release: an outright copy."""
    return Pool(cohort, cohort.real)


def peers(cohort: Cohort, rows: int) -> Pool:
    """For each target, about `rows` rows of the other real patients."""
    return cohort.memo.once(("peers", min(rows + 1, cohort.real.rows)), lambda: _draw(itself(cohort), rows))


def peers_scaled_like(cohort: Cohort, release: Table) -> Pool:
    """The same rows, at distances that can be held against the release's. Its wider ranges shrink both."""
    return _draw(Pool(cohort, cohort.real, ranged_with=release), release.rows)


def _draw(real: Pool, rows: int) -> Pool:
    order = real.cohort.stream("peers").permutation(real.table.rows)
    return real.some(np.sort(order[: rows + 1]), real.cohort.real_units)


def column_shifts(pool: Pool, block: Block) -> Array:
    """How far each column's mean and deviation lie from the cohort's, in its deviations; NaN where it has none."""
    ours, theirs = summary(pool.cohort.real, block), summary(pool.table, block)
    shifts = np.hypot(ours.means - theirs.means, ours.deviations - theirs.deviations)
    return shifts / np.where(ours.deviations > 0, ours.deviations, np.nan)


@remembered()
def smoothing(pool: Pool) -> float:
    """1 minus the release's mean distance between nearest rows over the cohort's, at equal row counts.

    A smooth release beats real peers without leaking anything.
    """
    cohort = pool.cohort
    part, rng = cohort.profile, cohort.stream("smoothing")
    columns = part.order[:_MOST_COLUMNS]
    if not len(columns):
        return 0.0
    one_sample_each = first_samples(cohort.real_units)
    rows = min(len(one_sample_each), pool.table.rows, _MOST_ROWS)
    real = part.of(cohort.real)[np.ix_(columns, rng.permutation(one_sample_each)[:rows])]
    release = part.of(pool.table)[np.ix_(columns, rng.permutation(pool.table.rows)[:rows])]
    is_category = cohort.study.is_category[columns] if part.block == "clinical" else None
    spacings = []
    for matrix in (release, real):
        distances = gower(matrix, matrix, spreads(real), is_category)
        np.fill_diagonal(distances, np.inf)
        spacings.append(float(distances.min(axis=1).mean()))
    return 1 - spacings[0] / spacings[1] if spacings[0] < spacings[1] else 0.0
