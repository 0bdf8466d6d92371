"""Tries predicates on a table, 64 rows at a time, and stops as soon as the answer is settled.

A predicate is a row of conditions `low <= cell <= high and cell != barred`. Tables are float32, columns × rows,
passed flat. A gap is the value MISSING, which lies under every number, so "is missing" is a range too.
"""

import numpy as np

from privacy_core.arrays.simd import either, lowest_bit, within
from privacy_core.arrays.sorting import MISSING
from privacy_core.parallel import kernel
from privacy_core.values import Array

LARGEST = np.finfo(np.float32).max


def flat(cells: Array) -> Array:
    """Long enough for one read of 64."""
    return cells.ravel() if cells.size >= 64 else np.resize(cells, 64)


@kernel
def _between(cells: Array, start: int, low: float, high: float) -> int:
    """A bit for each cell from `start` on. Near the table's end it reads from further back, and shifts."""
    safe = start if start < len(cells) - 64 else len(cells) - 64
    return within(cells, safe, low, high) >> (start - safe)


@kernel
def pick_columns(deck: Array, uniform: Array, picked: Array) -> None:
    """For each row of `uniform`, as many different columns: the start of a Fisher-Yates shuffle of `deck`."""
    for i in range(uniform.shape[0]):
        for j in range(uniform.shape[1]):
            other = np.uint64(j + np.int64(uniform[i, j] * (len(deck) - j)))
            deck[j], deck[other] = deck[other], deck[j]
            picked[i, j] = deck[j]


@kernel
def keep_unique(
    cells: Array,
    bits: Array,
    medians: Array,
    picked: Array,
    rows: Array,
    seen: Array,
    kept: int,
    columns: Array,
    low: Array,
    high: Array,
) -> int:
    """Appends to the `kept` predicates each attempt that is new and matches its own row alone, until all are full.

    Attempt i describes rows[i] by the columns picked[i]: equal for a gap or a category, whose median is NaN, and
    otherwise at least as far from the median. `bits` is the table as uint32, and `seen` a hash table.
    """
    count, width = bits.shape[1], picked.shape[1]
    for i in range(len(rows)):
        if kept == len(columns):
            break
        for j in range(width):
            value, median = cells[picked[i, j] * count + rows[i]], medians[picked[i, j]]
            columns[kept, j] = picked[i, j]
            low[kept, j] = either((value <= median) & (value != MISSING), -LARGEST, value)
            high[kept, j] = either(value > median, LARGEST, value)
        others = first = 0
        while first < count and not others:
            others = -1 if count - first >= 64 else (1 << (count - first)) - 1
            others ^= np.int64(rows[i] >> 6 == first >> 6) << (rows[i] & 63)
            for j in range(width):
                others &= _between(cells, picked[i, j] * count + first, low[kept, j], high[kept, j])
                if j >= 2 and not others:  # a branch that is hard to predict costs more than a condition
                    break
            first += 64
        if others:
            continue
        fingerprint = np.uint64(0)  # the same in any order of the columns
        for j in range(width):
            mixed = (np.uint64(picked[i, j]) << np.uint64(32)) | np.uint64(bits[picked[i, j], rows[i]])
            mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
            mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
            fingerprint += mixed ^ (mixed >> np.uint64(31))
        fingerprint |= np.uint64(1 << 63)  # 0 marks a free slot
        slot = np.int64(fingerprint) & (len(seen) - 1)
        while seen[slot] and seen[slot] != fingerprint:
            slot = (slot + 1) & (len(seen) - 1)
        kept += not seen[slot]
        seen[slot] = fingerprint
    return kept


@kernel
def credit(
    cells: Array,
    columns: Array,
    low: Array,
    high: Array,
    barred: Array,
    units: Array,
    real_rows: int,
    swap_chance: float,
    last_credited: Array,
    credits: Array,
    owners: Array,
) -> None:
    """Fills `owners` with the row that each predicate singles out, or −1, and credits the held-out rows."""
    count = len(units)
    for i in range(len(columns)):
        owner, first = -1, 0
        while first < count:
            matching = -1 if count - first >= 64 else (1 << (count - first)) - 1
            for j in range(columns.shape[1]):
                start = columns[i, j] * count + first
                matching &= _between(cells, start, low[i, j], high[i, j])
                if barred[i, j] == barred[i, j]:
                    matching &= ~_between(cells, start, barred[i, j], barred[i, j])
                if not matching:
                    break
            while matching:
                row = first + lowest_bit(matching)
                matching &= matching - 1
                if row >= real_rows:
                    if last_credited[units[row]] != i:
                        last_credited[units[row]] = i
                        credits[row] += 1.0 if owner < 0 else swap_chance
                elif owner < 0:
                    owner = row
                elif units[row] != units[owner]:
                    owner, matching, first = -1, 0, count
            first += 64
        owners[i] = owner


@kernel
def pack_distinct(ordered: Array, once: Array, distinct: Array) -> None:
    """Packs each sorted column's distinct values to its front, counts them, and marks those seen once."""
    for column in range(len(ordered)):
        last, previous = np.uint64(0), ordered[column, 0]
        once[column, 0] = True
        for row in range(1, ordered.shape[1]):
            value = ordered[column, row]
            last += np.uint64(value != previous)
            ordered[column, last], once[column, last] = value, value != previous
            previous = value
        distinct[column] = last + np.uint64(1)
