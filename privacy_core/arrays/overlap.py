"""Distances for sparse columns such as mutation calls: Jaccard's, with rare events weighing more.

An event is a value above, or below, the column's usual one among the targets. It weighs the negative log of its
frequency among them. Sharing the usual value counts for nothing.
"""

from collections.abc import Sequence

import numpy as np

from privacy_core.arrays.distance import spans
from privacy_core.parallel import beat, column_blocks
from privacy_core.values import Array


class Overlap:
    """The measure for the columns `order`, with the events' weights taken from all the `targets`."""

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
