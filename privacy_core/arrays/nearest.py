"""Each target's nearest rows, exactly, in memory that grows with the tables and not with their product.

Equal rows are searched as one, and so are equal targets. Targets are taken a block at a time, and only their
nearest rows are kept. Narrow tables go through `boxes`, and wide ones through `integer_screen`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy.spatial import KDTree

from privacy_core.arrays.boxes import Boxes, partition
from privacy_core.arrays.distance import LEAST_OVERLAP, Gower
from privacy_core.arrays.grouping import equal_rows_by_prefix
from privacy_core.arrays.integer_screen import TARGETS_IN_STEP, Screen
from privacy_core.arrays.search_results import Found
from privacy_core.parallel import concatenated, in_parallel, strides
from privacy_core.values import Array

_PAIRS_A_BLOCK = 2**17
_FEWEST_TARGETS = 5 * TARGETS_IN_STEP
_BOXES_FROM_ROWS = 1_500
_BOXES_UP_TO_COLUMNS = 16
_SCREEN_FROM_CELLS = 300_000_000  # targets × rows × columns
_SCREEN_FROM_COLUMNS = 64
_TREE_UP_TO = 8  # dimensions. Beyond, a tree opens nearly every leaf, and a matrix product is far faster.
_RECHECK_COST = 16  # of a listed pair, against one in a block

# Targets, rows and cuts in; for each cut a float32 targets × rows matrix out. `Gower` can be sped up.
Measure = Callable[[Array, Array, Sequence[int]], list[Array]]
# Ascending by target and distance: target, row and distance. Then the targets whose other rows all tie.
_Listing = Sequence[Array]


def search(
    targets: Array,
    rows: Array,
    measure: Measure,
    order: Array,
    cuts: Sequence[int],
    places: int = 1,
    *,
    apart: bool = False,
) -> list[Found]:
    """For each of the ascending prefix lengths `cuts` of the columns `order`: every target's `places` nearest
    rows, with all that tie. With `apart`, rows at distance 0 are listed but take no place.
    """
    found = []
    levels = zip(cuts, *(equal_rows_by_prefix(table, order, cuts) for table in (targets, rows)), strict=True)
    # Cuts share a pass while the same rows are equal.
    for _, alike in groupby(levels, key=lambda level: (len(level[1]), len(level[2]))):
        some_cuts, (kinds, *_), (groups, *_) = zip(*alike, strict=True)
        left, right = (
            table if len(equal) == table.shape[1] else table.take(equal.firsts, axis=1)
            for table, equal in ((targets, kinds), (rows, groups))
        )
        pieces = _Finder(left, right, groups.sizes, measure, some_cuts, places, apart).run()
        for listings in zip(*pieces, strict=True):
            kind, group, distance, all_tied = concatenated(listings)
            by_kind = np.argsort(kind, kind="stable")
            starts = np.searchsorted(kind[by_kind], np.arange(len(kinds) + 1))
            tied = np.isin(np.arange(len(kinds)), all_tied)
            found.append(Found(kinds.of, groups, starts, group[by_kind], distance[by_kind], tied))
    return found


def nearest_points(points: Array, queries: Array, k: int = 1) -> tuple[Array, Array]:
    """Queries × k by Euclidean distance, nearest first: distances, and places. Arguments are rows × dimensions."""
    if points.shape[1] <= _TREE_UP_TO or k > len(points):
        return KDTree(points).query(queries, list(range(1, k + 1)))
    from sklearn.neighbors import NearestNeighbors

    points, queries = points.astype(np.float64), queries.astype(np.float64)
    places = NearestNeighbors(algorithm="brute").fit(points).kneighbors(queries, k, return_distance=False)
    # Its own distances come from products, and so are not quite 0 between equal points.
    return np.linalg.norm(points[places] - queries[:, None], axis=2), places


@dataclass(frozen=True, eq=False)
class _Finder:
    """Distinct targets among distinct rows, of which row j stands for sizes[j]."""

    targets: Array
    rows: Array
    sizes: Array
    measure: Measure
    cuts: Sequence[int]
    places: int
    apart: bool

    def run(self) -> list[list[_Listing]]:
        """Pieces × cuts."""
        measure, count, columns = self.measure, self.targets.shape[1], self.cuts[-1]
        step = _FEWEST_TARGETS * max(_PAIRS_A_BLOCK // _FEWEST_TARGETS // max(len(self.sizes), columns), 1)
        pieces = strides(count, step)
        if isinstance(measure, Gower):
            if len(self.sizes) >= _BOXES_FROM_ROWS and 0 < columns <= _BOXES_UP_TO_COLUMNS:
                return [[self._through_boxes(measure, cut) for cut in self.cuts]]
            large = count * len(self.sizes) * columns >= _SCREEN_FROM_CELLS
            if measure.is_category is None and large and columns >= _SCREEN_FROM_COLUMNS:
                screen = Screen(self.targets, self.rows, measure.spreads, measure.order, self.cuts)
                if screen.usable:
                    return self._through_screen(screen, pieces)
        return in_parallel(self._in_full, pieces)

    def _in_full(self, some: slice) -> list[_Listing]:
        target, row = np.arange(some.start, some.stop), np.arange(len(self.sizes))
        matrices = self.measure(self.targets[:, some], self.rows, self.cuts)
        return [self._list(distances, target, row) for distances in matrices]

    def _through_boxes(self, measure: Gower, cut: int) -> _Listing:
        targets, scales, caps = measure.coordinates(self.targets, slice(cut))
        rows = measure.coordinates(self.rows, slice(cut))[0].astype(np.float64)
        targets, boxes = targets.astype(np.float64), Boxes(rows, scales, caps)
        # Gower's least overlap goes by a target's best over all rows, so that row must be among those opened.
        gaps, always = np.isnan(rows), np.empty(0, np.int64)
        if cut * LEAST_OVERLAP > 1:
            complete = np.flatnonzero(~gaps.any(axis=0))
            always = complete[:1] if len(complete) else np.unique(gaps, axis=1, return_index=True)[1]

        def look(target: Array) -> _Listing:
            least = boxes.least_distances(targets.take(target, axis=1))

            def opened(reach: Array) -> tuple[Array, Array]:
                chosen = boxes.rows_in((least <= reach[:, None]).any(axis=0))
                chosen[always] = True
                row = np.flatnonzero(chosen)
                return measure(self.targets.take(target, axis=1), self.rows.take(row, axis=1), [cut])[0], row

            # The closest boxes give a reach that is surely enough.
            enough = min((self.places + self.apart) // 16 + 1, least.shape[1] - 1)
            nearby = opened(np.partition(least, enough, axis=1)[:, enough])[0]
            distances, row = opened(self._bound(nearby, 0))
            return self._list(distances, target, row)

        return concatenated(in_parallel(look, partition(targets, scales, caps)))

    def _through_screen(self, screen: Screen, pieces: list[slice]) -> list[list[_Listing]]:
        def suspects(some: slice) -> tuple[Array, Array] | None:
            possible = np.zeros((some.stop - some.start, len(self.sizes)), bool)
            for estimates, error in screen.estimates(some):
                possible |= estimates <= (self._bound(estimates, error[:, None]) + 2 * error)[:, None]
            if np.count_nonzero(possible) * _RECHECK_COST > possible.size or possible.all(axis=1).any():
                return None
            target, row = np.nonzero(possible)
            return target + some.start, row

        screened = in_parallel(suspects, pieces)
        unsettled = [some for some, pairs in zip(pieces, screened, strict=True) if pairs is None]
        listings = in_parallel(self._in_full, unsettled)
        for target, row in _batches([pairs for pairs in screened if pairs]):
            listings.append([(*self._trim(target, row, each), row[:0]) for each in screen.exact(target, row)])
        return listings

    def _bound(self, distances: Array, zero: Array | int) -> Array:
        """For each target, a distance within which `places` rows surely lie. Up to `zero` may be 0."""
        if self.apart:
            distances = np.where(distances > zero, distances, np.inf)
        if self.places == 1:
            return distances.min(axis=1)
        if self.places > distances.shape[1]:
            return np.full(len(distances), np.inf)
        # The least of each of some stretches: nearly as tight as a partition of all, and far cheaper.
        step = max(distances.shape[1] // (8 * self.places), 1)
        minima = np.minimum.reduceat(distances, np.arange(0, distances.shape[1], step), axis=1)
        return np.partition(minima, self.places - 1, axis=1)[:, self.places - 1]

    def _list(self, distances: Array, targets: Array, rows: Array) -> _Listing:
        target, row = np.divmod(np.flatnonzero(distances <= self._bound(distances, 0)[:, None]), len(rows))
        target, row, distance = self._trim(target, rows[row], distances[target, row])
        # Where every row is listed, as for a target of gaps, the last few can stand for all that tie with them.
        counts = np.bincount(target, minlength=len(targets))
        whole, ends = counts == len(self.sizes), np.cumsum(counts)
        if whole.any():
            last = whole[target] & (distance == distance[ends - 1][target])
            before = np.cumsum(last) - last
            kept = ~last | (before - before[(ends - counts)[target]] < self.places)
            target, row, distance = target[kept], row[kept], distance[kept]
        return targets[target], row, distance, targets[whole]

    def _trim(self, target: Array, row: Array, distance: Array) -> tuple[Array, Array, Array]:
        """Sorts pairs that come ascending by target and row, and keeps those within their target's reach."""
        # The bits of a distance, which is never negative, sort as it does.
        keys = target << 32 | distance.view(np.int32)
        order = np.argsort(keys, kind="stable")
        target, row, distance, keys = target[order], row[order], distance[order], keys[order]
        taken = self.sizes[row] * (distance > 0 if self.apart else 1)
        before = np.cumsum(taken) - taken
        nearer = before[_run_starts(keys)] - before[_run_starts(target)]
        kept = nearer < self.places
        return target[kept], row[kept], distance[kept]


def _run_starts(ascending: Array) -> Array:
    """For each value, the first place that holds it."""
    places = np.arange(len(ascending))
    places[1:] *= ascending[1:] != ascending[:-1]
    return np.maximum.accumulate(places)


def _batches(pairs: list[tuple[Array, Array]]) -> Iterator[list[Array]]:
    """Joins pieces, since each batch reads both tables through once, but not beyond what a cache holds."""
    ends = np.cumsum([len(target) for target, _ in pairs]) // 2**15
    for _, batch in groupby(zip(ends, pairs, strict=True), key=lambda each: each[0]):
        yield concatenated(piece for _, piece in batch)
