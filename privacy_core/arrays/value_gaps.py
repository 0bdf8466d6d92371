"""How far each value of one table lies from the nearest in the same column of another."""

import numpy as np

from privacy_core.arrays.simd import either
from privacy_core.arrays.sorting import positions, sorted_columns
from privacy_core.parallel import column_blocks, in_parallel, kernel
from privacy_core.values import Array

_LARGEST_RATIO = 1e30
_LOGS_IN_A_PRODUCT = 8  # so many of the largest ratio stay within float64


def finest_steps(matrix: Array) -> Array:
    """Each column's least difference between two values; 1 where it has none."""

    def finest(part: slice) -> Array:
        with np.errstate(invalid="ignore"):  # from one gap to the next
            steps = np.diff(sorted_columns(matrix[part]), axis=1)
        return np.where(steps > 0, steps, np.inf).min(axis=1, initial=np.inf)

    steps = np.concatenate([np.empty(0), *in_parallel(finest, column_blocks(*matrix.shape))])
    return np.where(steps < np.inf, steps, 1)


def value_gaps(targets: Array, rows: Array, barred: Array) -> Array:
    """Float32 columns × targets: the gap to the nearest value in `rows`. Infinite or NaN where there is none.

    `barred` holds, for each target, rows whose values it may not be given, padded with −1.
    """
    targets, rows = (np.ascontiguousarray(table, np.float32) for table in (targets, rows))
    own = rows.take(barred, axis=1)
    own[:, barred < 0] = np.nan
    if barred.shape[1] > 1:
        own.sort(axis=2)
    ordered, gaps = sorted_columns(rows), np.empty_like(targets)
    _gaps(targets, ordered, positions(ordered, targets), own, gaps)
    return gaps


def log_gaps(gaps: Array, floors: Array) -> Array:
    """For each target, the sum of log(gap / floor) over the columns, of which none counts under 0."""
    products = np.ones((-(-len(gaps) // _LOGS_IN_A_PRODUCT), gaps.shape[1]))
    _multiply(gaps, 1 / floors, products)
    return np.log(products).sum(axis=0)


@kernel
def _gaps(targets: Array, ordered: Array, below: Array, own: Array, gaps: Array) -> None:
    last, samples = ordered.shape[1] - 1, own.shape[2]
    for column in range(len(targets)):
        for target in range(targets.shape[1]):
            over = np.int64(below[column, target])
            under = over - 1
            for sample in range(samples):
                over += ordered[column, either(over < last, over, last)] == own[column, target, sample]
                under -= (
                    ordered[column, either(under > 0, under, 0)] == own[column, target, samples - 1 - sample]
                )
            # Past either end, the other side's value serves for both.
            under, over = either(under >= 0, under, over), either(over <= last, over, under)
            value, gap = targets[column, target], np.float32(np.inf)
            if 0 <= under <= last:
                down, up = value - ordered[column, under], ordered[column, over] - value
                down, up = either(down < 0, -down, down), either(up < 0, -up, up)
                gap = either(up < down, up, down)
            gaps[column, target] = gap


@kernel
def _multiply(gaps: Array, scales: Array, products: Array) -> None:
    for column in range(len(gaps)):
        scale, product = scales[column], np.uint64(column // _LOGS_IN_A_PRODUCT)
        for target in range(gaps.shape[1]):
            ratio = gaps[column, target] * scale
            capped = either(ratio < _LARGEST_RATIO, ratio, _LARGEST_RATIO)
            products[product, target] *= either((ratio > 1) & (ratio < np.inf), capped, 1.0)
