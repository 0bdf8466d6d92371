"""Distances between the rows of two tables. One pass serves every prefix of the columns.

Gower's (Biometrics 1971) is the mean over columns of |a − b| / range for numbers, and of a ≠ b for categories. A
number missing on either side is skipped; a missing category is a category.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from privacy_core.arrays.simd import LANES, accrue, add_to, load, repeat, zeros
from privacy_core.parallel import beat, between, blocks, column_blocks, kernel
from privacy_core.values import Array

FARTHEST = 1.0
# A row that is nearly all gaps would otherwise be everyone's nearest by chance, and hide the true match.
LEAST_OVERLAP = 0.1
TILE = 128  # columns summed at a time: so many vectors of both tables stay in the fastest cache
_TILES_AT_ONCE = 4


def spreads(*matrices: Array) -> Array:
    """Each column's range over all the matrices; 1 where it is constant or empty."""
    low = np.fmin.reduce([np.fmin.reduce(matrix, axis=1) for matrix in matrices])
    high = np.fmax.reduce([np.fmax.reduce(matrix, axis=1) for matrix in matrices])
    spread = high.astype(np.float64) - low
    return np.where(spread > 0, spread, 1.0)


@dataclass(frozen=True, eq=False)
class Gower:
    """The measure for the columns `order`. For many targets, see `nearest.search`.

    Without `is_category` the columns are genes, summed in float32. With it they are summed in float64, so that
    equal distances, which are common there, stay equal.
    """

    spreads: Array
    order: Array
    is_category: Array | None = None

    def __call__(self, targets: Array, pool: Array, cuts: Sequence[int]) -> list[Array]:
        """A float32 targets × pool matrix for each of the ascending prefix lengths `cuts`."""
        count, rows, genes = targets.shape[1], pool.shape[1], self.is_category is None
        total = blank_sums(count, rows, LANES, np.float32) if genes else np.zeros((count, rows))
        shared, distances = _SharedColumns(), []
        for parts in spans(cuts):
            for part in parts:
                beat()
                (left, scales, caps), (right, *_) = (self.coordinates(side, part) for side in (targets, pool))
                if genes:
                    add_tiles(total, packed(left), packed(right), len(left), TILE)
                else:
                    add_gaps(total, left, right, right, scales, caps)
                shared.add(left, right)
            distances.append(shared.mean(unpacked(total, count, rows) if genes else total))
        return distances

    def coordinates(self, matrix: Array, part: slice) -> tuple[Array, Array, Array]:
        """Some columns' values, scales and caps, such that a column adds min(|a − b| × scale, cap) to a distance."""
        columns = self.order[part]
        values, caps = np.ascontiguousarray(matrix[columns]), np.full(len(columns), np.inf)
        if self.is_category is None:
            values = values.astype(np.float32, copy=False)
            values *= (1 / self.spreads[columns, None]).astype(np.float32)
            return values, np.ones(len(columns)), caps
        # No code is negative, and any difference between two reaches the cap.
        categories = self.is_category[columns]
        values = np.where(categories[:, None] & np.isnan(values), -1.0, values).astype(np.float64, copy=False)
        return values, np.where(categories, 1e9, 1 / self.spreads[columns]), np.where(categories, 1, caps)


def gower(targets: Array, pool: Array, spreads: Array, is_category: Array | None = None) -> Array:
    """Targets × pool, over all columns."""
    return Gower(spreads, np.arange(len(pool)), is_category)(targets, pool, [len(pool)])[0]


def spans(cuts: Sequence[int]) -> list[list[slice]]:
    """For each cut, the columns that it adds, a few tiles at a time."""
    return [blocks(added.stop, TILE * _TILES_AT_ONCE, added.start) for added in between(cuts)]


def packed(values: Array) -> Array:
    """Columns × rows as vectors of rows, padded with zeros: all columns of the first vector, then of the next.

    `add_tiles` then reads memory in order.
    """
    (columns, rows), lanes = values.shape, 64 // values.itemsize
    whole = rows // lanes
    vectors = np.zeros((-(-rows // lanes), columns, lanes), values.dtype)
    vectors[:whole] = values[:, : whole * lanes].reshape(columns, whole, lanes).transpose(1, 0, 2)
    vectors[whole:, :, : rows % lanes] = values[:, whole * lanes :]
    return vectors.reshape(-1, lanes)


def blank_sums(targets: int, rows: int, lanes: int, dtype: type) -> Array:
    """Targets × rows for `add_tiles`, packed in the same way."""
    return np.zeros((-(-rows // lanes) * -(-targets // 4) * 4, lanes), dtype)


def unpacked(sums: Array, targets: int, rows: int) -> Array:
    by_vector = sums.reshape(-1, -(-targets // 4) * 4, sums.shape[1])[:, :targets]
    return by_vector.transpose(1, 0, 2).reshape(targets, -1)[:, :rows]


class _SharedColumns:
    """Counts the columns that each pair of rows can be compared on."""

    def __init__(self) -> None:
        self.shared = np.zeros((1, 1), np.float32)  # stays one number until a gap is met

    def add(self, left: Array, right: Array) -> None:
        gappy = np.isnan(left.min(axis=1) + right.min(axis=1))
        self.shared += np.count_nonzero(~gappy)
        if gappy.any():
            in_left, in_right = ((~np.isnan(side[gappy])).astype(np.float32) for side in (left, right))
            self.shared = self.shared + in_left.T @ in_right

    def mean(self, total: Array) -> Array:
        distances = np.empty(total.shape, np.float32)
        np.divide(total, np.maximum(self.shared, 1, dtype=total.dtype), out=distances)
        too_few = self.shared < np.maximum(LEAST_OVERLAP * self.shared.max(axis=1, keepdims=True), 1)
        if too_few.any():
            np.putmask(distances, np.broadcast_to(too_few, distances.shape), FARTHEST)
        return distances


@kernel
def add_tiles(total: Array, left: Array, right: Array, columns: int, run: int) -> None:
    """Adds `simd.accrue` over the columns to the total of each row of `left` and each of `right`. All are packed.

    Four rows by one vector of rows stay in registers for `run` columns.
    """
    lanes, vectors = right.shape[1], len(right) // columns
    count = len(total) // vectors
    for vector in range(vectors):
        for panel in range((count + lanes - 1) // lanes):
            for start in range(0, columns, run):
                stop = start + run if start + run < columns else columns
                for i in range(0, lanes if count - panel * lanes > lanes else count - panel * lanes, 4):
                    s0 = s1 = s2 = s3 = zeros(right)
                    for column in range(start, stop):
                        others, own = load(right, vector * columns + column, 0), panel * columns + column
                        s0 = accrue(s0, repeat(left, own, i), others)
                        s1 = accrue(s1, repeat(left, own, i + 1), others)
                        s2 = accrue(s2, repeat(left, own, i + 2), others)
                        s3 = accrue(s3, repeat(left, own, i + 3), others)
                    place = vector * count + panel * lanes + i
                    add_to(total, place, 0, s0)
                    add_to(total, place + 1, 0, s1)
                    add_to(total, place + 2, 0, s2)
                    add_to(total, place + 3, 0, s3)


@kernel
def add_gaps(total: Array, points: Array, low: Array, high: Array, scales: Array, caps: Array) -> None:
    """Adds to total[i, j] how far point i lies outside the box from low j to high j. A NaN adds nothing."""
    for i in range(len(total)):
        for column in range(len(points)):
            value, scale, cap = points[column, i], scales[column], caps[column]
            for j in range(total.shape[1]):
                under, over = low[column, j] - value, value - high[column, j]
                gap = (under if under > over else over) * scale
                gap = cap if gap > cap else gap
                total[i, j] += gap if gap > 0 else 0.0


class Overlap:
    """Jaccard's distance on the columns `order`, for sparse ones such as mutation calls.

    An event is a value above, or below, the column's usual one among the `targets`. It weighs the negative log of its
    frequency among them. Sharing the usual value counts for nothing.
    """

    def __init__(self, targets: Array, order: Array):
        self._order, self._usual = order, np.empty((len(order), 1), np.float32)
        counts = np.empty((2, len(order)))
        for some in column_blocks(len(order), targets.shape[1]):
            self._usual[some] = np.rint(np.median(np.nan_to_num(targets[order[some]]), axis=1, keepdims=True))
            counts[:, some] = self._events(targets, some).sum(axis=1).reshape(2, -1)
        # Whole numbers add up exactly, so equal distances stay equal.
        self._weights = np.rint(-16 * np.log((counts + 1) / (targets.shape[1] + 2))).astype(np.float32)

    def _events(self, table: Array, some: slice) -> Array:
        values, usual = table[self._order[some]], self._usual[some]
        return np.vstack([values > usual + 0.5, values < usual - 0.5])

    def __call__(self, targets: Array, rows: Array, cuts: Sequence[int]) -> list[Array]:
        """A float32 targets × rows matrix for each of the ascending prefix lengths `cuts`."""
        shared = np.zeros((targets.shape[1], rows.shape[1]))
        in_targets, in_rows, distances = np.zeros(targets.shape[1]), np.zeros(rows.shape[1]), []
        for parts in spans(cuts):
            for some in parts:
                beat()
                left = self._events(targets, some)
                right = self._events(rows, some)
                weights = self._weights[:, some].ravel()
                met = left.any(axis=1)
                shared += (left[met].T * weights[met]) @ right[met].astype(np.float32)
                in_targets += weights @ left
                in_rows += weights @ right
            either = np.maximum(in_targets[:, None] + in_rows - shared, 1)
            distances.append((1 - shared / either).astype(np.float32))
        return distances
