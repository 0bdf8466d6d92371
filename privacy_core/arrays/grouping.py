"""Equal rows. Matrices are columns × rows, and a gap equals a gap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from privacy_core.parallel import between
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


def equal_rows(*blocks: Array) -> Groups:
    """The rows that are equal in every column of these matrices."""
    first = np.zeros(blocks[0].shape[1], np.int64)
    for block in blocks:
        _tell_apart(first, block, np.arange(len(block)))
    return _groups(first)


def equal_rows_by_prefix(matrix: Array, order: Array, cuts: Sequence[int]) -> list[Groups]:
    """For each of the ascending prefix lengths `cuts` of the columns `order`."""
    first, found = np.zeros(matrix.shape[1], np.int64), []
    for added in between(cuts):
        _tell_apart(first, matrix, order[added])
        found.append(_groups(first))
    return found


def _tell_apart(first: Array, matrix: Array, columns: Array) -> None:
    """Updates each row's `first` equal one by further columns. A row that stands alone is not read again."""
    alike, done = np.flatnonzero(np.bincount(first)[first] > 1), 0
    while done < len(columns) and len(alike):
        some = columns[done : done + min(max(done, _FIRST_COLUMNS), _MOST_CELLS // len(alike) + 1)]
        keys = np.empty((len(alike), len(some) + 1))
        keys[:, 0], keys[:, 1:] = first[alike], matrix[np.ix_(some, alike)].T
        keys = np.where(np.isnan(keys), np.nan, keys + 0.0)  # one pattern of bits for a gap, and one for 0
        _, places, group, sizes = np.unique(keys.view(f"V{keys.shape[1] * 8}").ravel(), True, True, True)
        first[alike] = alike[places[group]]
        alike, done = alike[sizes[group] > 1], done + len(some)


def _groups(first: Array) -> Groups:
    is_first = first == np.arange(len(first))
    of = (np.cumsum(is_first) - 1)[first]
    return Groups(of, np.flatnonzero(is_first), np.bincount(of))


def first_of_each(keys: Array) -> Array:
    """The ascending places at which each distinct key first stands."""
    return np.sort(np.unique(keys, return_index=True)[1])


def runs(starts: Array, counts: Array) -> tuple[Array, Array]:
    """Lays the runs starts[i], starts[i] + 1, … end to end. Returns each place's i, and the places."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(counts) + counts)[owner]
