"""Means, standard deviations, ranges and standard scores of columns with gaps."""

from typing import NamedTuple

import numpy as np

from privacy_core.parallel import column_blocks, in_parallel, kernel
from privacy_core.values import Array


class ColumnSummary(NamedTuple):
    means: Array
    deviations: Array
    ends: Array  # columns × (lowest, highest); NaN for an empty column


def summarise(matrix: Array) -> ColumnSummary:
    ends = [end.reduce(matrix, axis=1, initial=np.nan) for end in (np.fmin, np.fmax)]
    return ColumnSummary(*column_moments(matrix), np.column_stack(ends))


def column_moments(matrix: Array) -> tuple[Array, Array]:
    """Each column's mean and standard deviation. Both are 0 for an empty column."""
    means, deviations = np.zeros((2, len(matrix)))

    def measure(part: slice) -> None:
        values = matrix[part].astype(np.float64)
        missing = np.isnan(values)
        present = np.maximum(values.shape[1] - np.count_nonzero(missing, axis=1), 1)
        values[missing] = 0
        means[part] = values.sum(axis=1) / present
        values -= means[part, None]
        values[missing] = 0
        deviations[part] = np.sqrt(np.einsum("ij,ij->i", values, values) / present)

    in_parallel(measure, column_blocks(*matrix.shape))
    return means, deviations


def standardised(
    matrix: Array,
    columns: Array,
    means: Array,
    deviations: Array,
    rows: Array | None = None,
    *,
    limit: float = np.inf,
    out: Array | None = None,
) -> Array:
    """The given columns and rows (by default all), in float64 unless they are to fill `out`.

    A gap, any value of a constant column, and a score beyond ± `limit` are 0.
    """
    rows = np.arange(matrix.shape[1]) if rows is None else rows
    means, deviations = means[columns], deviations[columns]
    scales = np.divide(1, deviations, out=np.zeros(len(means)), where=deviations > 1e-9 * np.abs(means))
    out = np.empty((len(columns), len(rows))) if out is None else out
    _standardise(matrix, columns.astype(np.uint32), rows.astype(np.uint32), means, scales, limit, out)
    return out


@kernel
def _standardise(
    matrix: Array, columns: Array, rows: Array, means: Array, scales: Array, limit: float, out: Array
) -> None:
    for i in range(len(columns)):
        column, mean, scale = columns[i], means[i], scales[i]
        for j in range(len(rows)):
            score = (matrix[column, rows[j]] - mean) * scale
            out[i, j] = score if abs(score) <= limit else 0.0
