"""Rows that are equal on the first so many columns, so that thousands of them can be searched as one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from privacy_core.values import Array

_FIRST_COLUMNS = 8  # measurements differ within these, and are then done with
_MOST_CELLS = 2**20


@dataclass(frozen=True, eq=False)
class Groups:
    """Numbered in the order of their first rows."""

    of: Array  # a row: its group
    firsts: Array  # a group: its first row
    sizes: Array  # a group: how many rows it has

    def __len__(self) -> int:
        return len(self.firsts)


def equal_rows(matrix: Array, order: Array, cuts: Sequence[int]) -> list[Groups]:
    """For each of the ascending prefix lengths `cuts` of the columns `order`."""
    first = np.zeros(matrix.shape[1], np.int64)  # a row: the first that it equals so far
    alike, done, found = np.arange(len(first)), 0, []
    for cut in cuts:
        while done < cut and len(alike):
            step = min(max(done, _FIRST_COLUMNS), _MOST_CELLS // len(alike) + 1, cut - done)
            keys = np.empty((len(alike), step + 1))
            keys[:, 0], keys[:, 1:] = first[alike], matrix[np.ix_(order[done : done + step], alike)].T
            whole_rows = keys.view(f"V{keys.shape[1] * 8}").ravel()
            _, places, group, sizes = np.unique(whole_rows, True, True, True)
            first[alike] = alike[places[group]]
            alike, done = alike[sizes[group] > 1], done + step
        is_first = first == np.arange(len(first))
        of = (np.cumsum(is_first) - 1)[first]
        found.append(Groups(of, np.flatnonzero(is_first), np.bincount(of)))
    return found


def runs(starts: Array, counts: Array) -> tuple[Array, Array]:
    """Lays the runs starts[i], starts[i] + 1, … end to end. Returns each place's i, and the places."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(counts) + counts)[owner]
