"""A screen for wide tables without gaps: distances on 11-bit integers, several times faster than on floats.

Each value x is rounded to a whole number q of steps. By the triangle inequality, a pair's sum of |q − q'| differs
from its sum of |x − x'| by at most the two rows' sums of |q − x|, which are measured. So a row that the screen
rules out is surely farther than the nearest, and the others are measured again exactly.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from privacy_core.arrays.distance import TILE, add_tiles, blank_sums, packed, spans, unpacked
from privacy_core.parallel import beat, in_parallel, kernel
from privacy_core.values import Array

_STEPS = 2047
_RUN = 32  # so many values of `_STEPS` add up within 16 bits
TARGETS_IN_STEP = 32  # a block of targets starts at a multiple of this, a vector of uint16
_FLOAT32_ERROR = 2.0**-23  # relative, for each operation, with a factor of two to spare


@dataclass(frozen=True, eq=False)
class _Rounded:
    steps: list[list[Array]]  # for each of the `spans` of columns: uint16, packed
    sums: Array  # cuts × rows
    errors: Array  # cuts × rows: the sum of |q − x|


class Screen:
    """For float32 columns × rows. Where the tables have gaps, `usable` is False."""

    def __init__(self, targets: Array, rows: Array, spreads: Array, order: Array, cuts: Sequence[int]):
        self._tables = [np.ascontiguousarray(table, np.float32) for table in (targets, rows)]
        self._order, self._cuts = np.ascontiguousarray(order[: cuts[-1]]), cuts
        self._scales = (1 / spreads[self._order]).astype(np.float32)
        distinct = self._tables[:1] if rows is targets else self._tables
        ends = in_parallel(lambda table: (table.min(axis=1), table.max(axis=1)), distinct)
        scaled = np.vstack(ends)[:, self._order] * self._scales
        self._lowest = scaled.min(axis=0)
        widest = float((scaled.max(axis=0) - self._lowest).max())
        self.usable = 1e-30 < widest < np.inf and cuts[-1] * _STEPS * 2 < 2**31
        if self.usable:
            rounded = [self._round(table, _STEPS / widest) for table in distinct]
            self._left, self._right = rounded[0], rounded[-1]

    def _round(self, table: Array, per_step: float) -> _Rounded:
        count = table.shape[1]

        def round_part(part: slice) -> tuple[Array, Array]:
            steps = np.empty((part.stop - part.start, count), np.uint16)
            sums = np.zeros((2, count), np.float32)
            columns = self._order[part], self._scales[part], self._lowest[part]
            _round(table, *columns, np.float32(per_step), steps, sums)
            return packed(steps), sums

        rounded = [in_parallel(round_part, parts) for parts in spans(self._cuts)]
        added = [sum((sums for _, sums in parts), np.zeros((2, count))) for parts in rounded]
        steps = [[each for each, _ in parts] for parts in rounded]
        return _Rounded(steps, *np.cumsum(added, axis=0).transpose(1, 0, 2))

    def estimates(self, targets: slice) -> Iterator[tuple[Array, Array]]:
        """For each cut, targets × rows in steps, and for each target how far off any of those can be."""
        left, right = self._left, self._right
        count, rows = targets.stop - targets.start, right.sums.shape[1]
        minima = blank_sums(count, rows, TARGETS_IN_STEP, np.int32)
        for level, parts in enumerate(spans(self._cuts)):
            for part, ours, theirs in zip(parts, left.steps[level], right.steps[level], strict=True):
                beat()
                columns = part.stop - part.start
                add_tiles(minima, ours[targets.start // TARGETS_IN_STEP * columns :], theirs, columns, _RUN)
            # |a − b| = a + b − 2 min(a, b), and a minimum is one instruction.
            sums = right.sums[level].astype(np.int32) + left.sums[level, targets, None].astype(np.int32)
            sums -= 2 * unpacked(minima, count, rows)
            cut = self._cuts[level]
            # Float32 also rounds: in making the steps and their errors, and in the exact sum itself.
            floats = _FLOAT32_ERROR * (8 * _STEPS * cut + (TILE + cut / 32) * sums.max(axis=1))
            yield sums, left.errors[level, targets] + right.errors[level].max() + floats + 1

    def exact(self, target: Array, row: Array) -> list[Array]:
        """For each cut, the distances of the listed pairs, to the last bit as `Gower` gives them."""
        target, row = target.astype(np.uint32), row.astype(np.uint32)

        def tile_sums(part: slice) -> Array:
            sums = np.zeros((-(-(part.stop - part.start) // TILE), len(row)), np.float32)
            _add_pairs(*self._tables, self._order[part], self._scales[part], target, row, sums)
            return sums

        total, distances = np.zeros(len(row), np.float32), []
        for cut, parts in zip(self._cuts, spans(self._cuts), strict=True):
            for sums in in_parallel(tile_sums, parts):
                for tile in sums:
                    total += tile
            distances.append(total / np.float32(cut))
        return distances


@kernel
def _round(
    table: Array, columns: Array, scales: Array, lowest: Array, per_step: float, steps: Array, sums: Array
) -> None:
    for place in range(len(columns)):
        column, scale, low = columns[place], scales[place], lowest[place]
        for row in range(table.shape[1]):
            exact = (table[column, row] * scale - low) * per_step
            whole = np.rint(exact)
            steps[place, row] = np.int32(whole)
            sums[0, row] += whole
            sums[1, row] += abs(whole - exact)


@kernel
def _add_pairs(
    targets: Array, rows: Array, columns: Array, scales: Array, target: Array, row: Array, sums: Array
) -> None:
    for place in range(len(columns)):
        column, scale, tile = np.uint64(columns[place]), scales[place], np.uint64(place // TILE)
        for pair in range(len(row)):
            sums[tile, pair] += abs(targets[column, target[pair]] * scale - rows[column, row[pair]] * scale)
