"""Sorts, searches, ranks and counts every column of a table at once."""

from functools import lru_cache

import numpy as np

from privacy_core.arrays.simd import LANES, either, higher, load, lower, store
from privacy_core.parallel import blocks, column_blocks, in_parallel, kernel
from privacy_core.values import Array

MISSING = np.float32(-np.inf)
# NumPy 1 sorts ten times slower than the network, but needs no compiling.
_NETWORK_FROM_CELLS = 2**16


def sorted_columns(matrix: Array) -> Array:
    """Each column ascending, as float32. Gaps become MISSING, and so come first."""
    columns, rows = matrix.shape
    ordered = np.empty(matrix.shape, np.float32)
    by_network = matrix.size >= _NETWORK_FROM_CELLS and columns >= LANES // 2

    def sort(part: slice) -> None:
        np.fmax(matrix[part], MISSING, out=ordered[part])
        if by_network:
            _sort(ordered[part], _network(rows), np.zeros((rows, LANES), np.float32))
        else:
            ordered[part].sort(axis=1)

    in_parallel(sort, column_blocks(columns, rows))
    return ordered


def positions(ordered: Array, values: Array) -> Array:
    """For each of the float32 `values`, how many lie under it in the same column of `ordered`."""
    found = np.zeros(values.shape, np.uint32)
    _search(ordered, np.ascontiguousarray(values), found)
    return found


def ranks(matrix: Array) -> Array:
    """Each value's mid-rank within its column, between 0 and 1. Gaps stay gaps."""
    ranked = np.array(matrix, dtype=np.float32, order="C")

    def rank(part: slice) -> None:
        values, rows = ranked[part], ranked.shape[1]
        ordered, missing = sorted_columns(values), np.isnan(values)
        under = positions(ordered, values)
        # Equal values have as many under them, so counting those counts the ties.
        run = np.where(missing, rows, under) + (rows + 1) * np.arange(len(values))[:, None]
        gaps = missing.sum(axis=1, keepdims=True)
        middle = (under + np.bincount(run.ravel())[run] / 2 - gaps) / np.maximum(rows - gaps, 1)
        np.copyto(values, middle, where=~missing)

    in_parallel(rank, column_blocks(*ranked.shape))
    return ranked


@lru_cache(4)
def _network(rows: int) -> Array:
    """The pairs of places that Batcher's merge exchange compares (Knuth, volume 3, algorithm 5.2.2 M)."""
    pairs, top = [np.empty((0, 2), np.uint32)], 1 << max((rows - 1).bit_length() - 1, 0)
    for bit in (top >> shift for shift in range(top.bit_length())):
        merges = [
            (reach - bit, bit) for reach in (top >> shift for shift in range((top // bit).bit_length() - 1))
        ]
        for step, wanted in [(bit, 0), *merges]:
            first = np.flatnonzero(np.arange(rows - step) & bit == wanted).astype(np.uint32)
            pairs.append(np.column_stack([first, first + np.uint32(step)]))
    return np.concatenate(pairs)


@kernel
def _sort(matrix: Array, pairs: Array, tile: Array) -> None:
    """The network's comparisons are fixed, so one vector instruction serves many columns."""
    columns, rows = matrix.shape
    for first in range(0, columns, LANES):
        for lane in range(min(LANES, columns - first)):
            for row in range(rows):
                tile[row, lane] = matrix[first + lane, row]
        for pair in range(len(pairs)):
            i, j = pairs[pair, 0], pairs[pair, 1]
            a, b = load(tile, i, 0), load(tile, j, 0)
            store(tile, i, 0, lower(a, b))
            store(tile, j, 0, higher(a, b))
        for lane in range(min(LANES, columns - first)):
            for row in range(rows):
                matrix[first + lane, row] = tile[row, lane]


@kernel
def _search(ordered: Array, values: Array, found: Array) -> None:
    """All of a column's binary searches in step, without branches."""
    for column in range(len(values)):
        length = ordered.shape[1]
        while length:
            half = (length + 1) // 2
            last, step = np.uint32(half - 1), np.uint32(length - half if length > 1 else 1)
            for i in range(values.shape[1]):
                place = found[column, i]
                beyond = ordered[column, place + last] < values[column, i]
                found[column, i] = place + either(beyond, step, np.uint32(0))
            length = half if length > 1 else 0


def counts_up_to(matrix: Array, columns: Array, limits: Array) -> Array:
    """Limits × rows: in how many of `columns` each row has a value up to each limit."""

    def count(some: slice) -> Array:
        counts = np.zeros((len(limits), matrix.shape[1]), np.int32)
        _count(matrix, columns[some], limits, counts)
        return counts

    return np.sum(in_parallel(count, blocks(len(columns), 1_024)), axis=0)


@kernel
def _count(matrix: Array, columns: Array, limits: Array, counts: Array) -> None:
    for i in range(len(columns)):
        column = columns[i]
        for place in range(len(limits)):
            limit = limits[place]
            for row in range(matrix.shape[1]):
                counts[place, row] += matrix[column, row] <= limit
