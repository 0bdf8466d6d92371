"""The rows that an attacker searches: a release, or real patients standing in for one."""

from functools import cached_property, partial
from hashlib import blake2b

import numpy as np

from privacy_core.arrays.distance import spreads
from privacy_core.arrays.nearest import Gower, Measure, search
from privacy_core.arrays.overlap import Overlap
from privacy_core.arrays.search_results import Found
from privacy_core.attacks.cohort import Cohort
from privacy_core.attacks.memo import Memo
from privacy_core.attacks.parts import Part
from privacy_core.seeds import stream
from privacy_core.study.model import Table
from privacy_core.values import Array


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

    def nearest(self, part: Part, k: int) -> list[Found]:
        """For each of the part's cuts, every target's k nearest rows at least, not counting its own."""
        if self._searched_as:
            return self._searched_as.nearest(part, k)
        # One search serves every attack, and the cohort both as a copy and as everyone's peers.
        places = max(k, self.cohort.settings.neighbours)
        if self.units is not None or self.table is self.cohort.real:
            places += int(np.bincount(self.cohort.study.people.units).max())
        if part.block == "clinical":
            read = (part.order, *map(part.of, (self.cohort.targets, self.table, self._ranged_with)))
            digests = (blake2b(np.ascontiguousarray(each).data).digest() for each in read)
            return self.cohort.clinical_memo.once(
                (*digests, part.cuts, places), partial(self._search, part, places)
            )
        return self.memo.once((part, places), partial(self._search, part, places))

    def _search(self, part: Part, places: int) -> list[Found]:
        targets = part.of(self.cohort.targets)
        if part.sparse:
            measure: Measure = Overlap(targets, part.order)
        else:
            is_category = self.cohort.study.is_category if part.block == "clinical" else None
            measure = Gower(spreads(targets, part.of(self._ranged_with)), part.order, is_category)
        return search(targets, part.of(self.table), measure, part.order, part.cuts, places)


def itself(cohort: Cohort) -> Pool:
    """The cohort as a release: an outright copy."""
    return cohort.memo.once("itself", lambda: Pool(cohort, cohort.real))


def peers(cohort: Cohort, rows: int) -> Pool:
    """For each target, about `rows` rows of the other real patients."""
    return cohort.memo.once(("peers", min(rows + 1, cohort.real.rows)), lambda: _draw(itself(cohort), rows))


def peers_scaled_like(cohort: Cohort, release: Table) -> Pool:
    """The same rows, at distances that can be held against the release's. Its wider ranges shrink both."""
    return _draw(Pool(cohort, cohort.real, ranged_with=release), release.rows)


def _draw(real: Pool, rows: int) -> Pool:
    order = stream(real.cohort.settings.seed, "peers").permutation(real.table.rows)
    return real.some(np.sort(order[: rows + 1]), real.cohort.study.people.units)
