"""Describes each row by its values alone, whichever columns they stand in."""

import numpy as np

from privacy_core.parallel import kernel
from privacy_core.values import Array


def counts_up_to(matrix: Array, columns: Array, limits: Array) -> Array:
    """Limits × rows: in how many of `columns` each row has a value up to each limit."""
    counts = np.zeros((len(limits), matrix.shape[1]), np.int32)
    _count(matrix, columns, limits, counts)
    return counts


@kernel
def _count(matrix: Array, columns: Array, limits: Array, counts: Array) -> None:
    for i in range(len(columns)):
        column = columns[i]
        for place in range(len(limits)):
            limit = limits[place]
            for row in range(matrix.shape[1]):
                counts[place, row] += matrix[column, row] <= limit
