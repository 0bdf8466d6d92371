"""An exact index for narrow tables: rows sorted into small boxes, as the leaves of a k-d tree are.

No row in a box is nearer to a target than the box's wall, so boxes beyond a target's reach are never opened.
"""

import numpy as np

from privacy_core.arrays.distance import FARTHEST, add_gaps
from privacy_core.values import Array

_ROWS_A_BOX = 96
_ROUNDING = 1e-4  # far more than a float32 sum over a narrow table can lose


def partition(points: Array, scales: Array, caps: Array) -> list[Array]:
    """Rows that lie close together, from `Gower.coordinates`. Gaps are set apart, as a far value."""
    lowest = np.fmin.reduce(points, axis=1, keepdims=True, initial=np.inf)
    points = np.nan_to_num((points - lowest) * scales[:, None], nan=-2)
    boxes, large = [], [np.arange(points.shape[1])]
    while large:
        rows = large.pop()
        if len(rows) <= _ROWS_A_BOX:
            boxes.append(rows)
            continue
        values = points.take(rows, axis=1)
        widest = values[np.minimum(values.std(axis=1), caps / 2).argmax()]
        under = widest < widest.mean()
        if under.all() or not under.any():
            under = np.arange(len(rows)) < len(rows) // 2
        large += [rows[under], rows[~under]]
    return boxes


class Boxes:
    def __init__(self, points: Array, scales: Array, caps: Array):
        self._scales, self._caps = scales, caps
        boxes = partition(points, scales, caps)
        self._box_of = np.empty(points.shape[1], np.int64)
        self.sizes = np.array([len(box) for box in boxes])
        self._box_of[np.concatenate(boxes)] = np.repeat(np.arange(len(boxes)), self.sizes)
        # A gap in a box makes that column's walls NaN, which bounds nothing.
        ordered, starts = points.take(np.concatenate(boxes), axis=1), np.cumsum(self.sizes) - self.sizes
        self._low, self._high = (end.reduceat(ordered, starts, axis=1) for end in (np.minimum, np.maximum))

    def least_distances(self, targets: Array) -> Array:
        """Targets × boxes: no row of the box has a smaller Gower distance."""
        total = np.zeros((targets.shape[1], len(self.sizes)))
        add_gaps(total, targets, self._low, self._high, self._scales, self._caps)
        most_shared = np.maximum((~np.isnan(targets)).sum(axis=0), 1)
        return np.minimum(total / most_shared[:, None], FARTHEST) * (1 - _ROUNDING)

    def rows_in(self, chosen: Array) -> Array:
        """A mask over the rows, from one over the boxes."""
        return chosen[self._box_of]
