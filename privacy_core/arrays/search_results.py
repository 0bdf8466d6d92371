"""What a search found: each target's nearest rows, and sets of rows that are counted without being listed.

`barred` is always targets × a few rows that the target may not be given, padded with −1.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from privacy_core.arrays.grouping import Groups, runs
from privacy_core.values import Array

_ENTRIES_AT_ONCE = 2**20


@dataclass(frozen=True, eq=False)
class Found:
    """Equal targets are of one kind. Each kind has a list of groups of equal rows, nearest first."""

    kind_of: Array
    groups: Groups
    starts: Array  # a kind: where its list starts, and one more for the end
    group: Array
    distance: Array
    all_tied: Array  # a kind: the groups that are not listed are all as far as the last that is

    def kth(self, k: int = 1, barred: Array | None = None, *, apart: bool = False) -> tuple[Array, Array]:
        """Each target's distance to its k-th nearest row (infinite if it has none), and a row equal to that one.

        The search needs as many places as k and the barred rows together. `apart` passes over distances of 0.
        """
        barred = np.empty((len(self.kind_of), 0), np.int64) if barred is None else barred
        starts, ends = self.starts[:-1], self.starts[1:]
        if apart:
            starts = starts + np.add.reduceat(self.distance == 0, starts, dtype=np.int64)
        places = starts[self.kind_of, None] + np.arange(k + barred.shape[1])
        listed = places < ends[self.kind_of, None]
        places = np.minimum(places, len(self.group) - 1)
        group = self.group[places]
        sizes = self.groups.sizes[group]
        for rows in barred.T:
            sizes -= (rows >= 0)[:, None] & (self.groups.of[rows][:, None] == group)
        enough = np.cumsum(sizes * listed, axis=1) >= k
        place = places[np.arange(len(places)), enough.argmax(axis=1)]
        distance = np.where(enough[:, -1], self.distance[place], np.float32(np.inf))
        return distance, self.groups.firsts[self.group[place]]

    def within(self, reach: Array, barred: Array, *, strictly: bool = False) -> "RowSets":
        """For each target, the rows within a `reach` that `kth` gave. A reach of NaN holds none."""
        bits = np.nan_to_num(reach, nan=0).astype(np.float32).view(np.int32) + 1 - strictly
        wanted, set_of = np.unique(
            self.kind_of << 32 | np.where(np.isnan(reach), 0, bits), return_inverse=True
        )
        # The bits of a distance, which is never negative, sort as it does.
        kinds = np.repeat(np.arange(len(self.all_tied)), np.diff(self.starts))
        ends, kind = np.searchsorted(kinds << 32 | self.distance.view(np.int32), wanted), wanted >> 32
        everyone = self.all_tied[kind] & (ends == self.starts[kind + 1])
        owner, places = runs(self.starts[kind], np.where(everyone, 0, ends - self.starts[kind]))
        shape = len(wanted), len(self.groups)
        members = sparse.csr_array((np.ones(len(owner), np.int64), (owner, self.group[places])), shape)
        return RowSets(self.groups, set_of, members, everyone[set_of], barred)


@dataclass(frozen=True, eq=False)
class RowSets:
    """A set of rows for each target: every row, or else some groups; less its barred rows."""

    groups: Groups
    set_of: Array
    members: sparse.csr_array  # sets × groups
    everyone: Array
    barred: Array

    @cached_property
    def sizes(self) -> Array:
        listed = (self.members @ self.groups.sizes)[self.set_of]
        return np.where(self.everyone, len(self.groups.of), listed) - self._lost.sum(axis=1)

    @cached_property
    def _lost(self) -> Array:
        """Which barred rows would otherwise be in the set."""
        if not self.barred.size:
            return np.zeros(self.barred.shape, bool)
        sets, groups = self.members.nonzero()
        width = np.int64(len(self.groups))
        listed = np.isin(self.set_of[:, None] * width + self.groups.of[self.barred], sets * width + groups)
        return (self.barred >= 0) & (listed | self.everyone[:, None])

    def count_between(self, values: Array, low: Array, high: Array) -> Array:
        """For each target, its rows with low <= values[row] < high. All three are whole numbers from 0."""
        span, groups, starts = max(values.max(), high.max()) + 1, self.groups, self.members.indptr
        under = np.append(0, np.cumsum(np.bincount(values, minlength=span)))
        counts, lengths = (under[high] - under[low]) * self.everyone, np.diff(starts)[self.set_of]
        keys = np.sort((groups.of * span + values)[groups.sizes[groups.of] > 1])
        for some in _bounded(lengths):
            target, places = runs(starts[self.set_of[some]], lengths[some])
            group, lows, highs = self.members.indices[places], low[some][target], high[some][target]
            # Most groups are one row. Only the others are searched.
            first, several = values[groups.firsts[group]], np.flatnonzero(groups.sizes[group] > 1)
            inside = ((first >= lows) & (first < highs)).astype(np.int64)
            below, up_to = (
                np.searchsorted(keys, group[several] * np.int64(span) + end[several]) for end in (lows, highs)
            )
            inside[several] = up_to - below
            counts[some] += np.bincount(target, inside, some.stop - some.start).astype(np.int64)
        own = values[self.barred]
        return counts - (self._lost & (own >= low[:, None]) & (own < high[:, None])).sum(axis=1)

    def count_shared(self, other: "RowSets") -> Array:
        """For each target, the rows in both its sets. Both bar the same rows."""
        shared = np.zeros(len(self.set_of), np.int64)
        if not (self.sizes.any() and other.sizes.any()):
            return shared
        shape = len(self.groups), len(other.groups)
        both = sparse.csr_array((np.ones_like(self.groups.of), (self.groups.of, other.groups.of)), shape)
        # Going from the finer groups to the coarser ones meets the fewest on the way.
        routes = [
            ((first.members @ np.diff(table.indptr))[first.set_of], first, table, second)
            for first, table, second in ((self, both, other), (other, both.T.tocsr(), self))
        ]
        met, first, table, second = min(routes, key=lambda route: route[0].sum())
        for some in _bounded(met + np.diff(second.members.indptr)[second.set_of]):
            reached = first.members[first.set_of[some]] @ table
            shared[some] = reached.multiply(second.members[second.set_of[some]]).sum(axis=1)
        shared -= (self._lost & other._lost).sum(axis=1)
        return np.where(self.everyone, other.sizes, np.where(other.everyone, self.sizes, shared))


def _bounded(costs: Array) -> Iterator[slice]:
    """Consecutive slices that each cost about `_ENTRIES_AT_ONCE` at most."""
    edges = [0, *(np.flatnonzero(np.diff(np.cumsum(costs) // _ENTRIES_AT_ONCE)) + 1).tolist(), len(costs)]
    return map(slice, edges, edges[1:])
