"""Predicates as arrays: how singling out makes them from one table and tries them on another."""

from dataclasses import dataclass

import numpy as np

from privacy_core.arrays import conditions
from privacy_core.arrays.conditions import LARGEST, flat
from privacy_core.arrays.sorting import MISSING, sorted_columns
from privacy_core.parallel import beat, blocks, column_blocks, concatenated, in_parallel
from privacy_core.study.model import Table
from privacy_core.values import Array

_BATCH_CONDITIONS = 200_000
# By operator: ==, !=, <=, <, >= and >. Adding an infinity opens that side, and a NaN bars nothing.
_LOW = np.array([0, -np.inf, -np.inf, -np.inf, 0, 0], np.float32)
_HIGH = np.array([0, np.inf, 0, 0, np.inf, np.inf], np.float32)
_BARRED = np.array([np.nan, 0] * 3, np.float32)


def cells_of(table: Table, rows: Array | None = None) -> Array:
    """Clinical columns and then genes of the given rows (by default all) in float32, with gaps as MISSING."""
    clinical = len(table.clinical)
    cells = np.empty((clinical + len(table.genes), table.rows if rows is None else len(rows)), np.float32)

    def fill(source: Array, target: Array) -> None:
        np.fmax(source if rows is None else source.take(rows, axis=1), MISSING, out=target)

    fill(table.clinical, cells[:clinical])
    in_parallel(
        lambda part: fill(table.genes[part], cells[clinical:][part]), column_blocks(*table.genes.shape)
    )
    return cells


@dataclass(frozen=True, eq=False)
class Predicates:
    """Conditions `low <= cell <= high and cell != barred`. Each array is predicates × width."""

    columns: Array
    low: Array
    high: Array
    barred: Array

    def __len__(self) -> int:
        return len(self.columns)

    def credits(self, cells: Array, units: Array, real_rows: int, patients: int) -> Array:
        """For each row, the predicates that single its patient out from the first `real_rows` rows.

        A later, held-out row counts as if swapped in for a random real patient: in full where no real patient
        matches, and 1 / `patients` where one does.
        """
        owners, credits = self.tried(cells, units, real_rows, patients)
        return credits + np.bincount(owners[owners >= 0], minlength=len(units))

    def tried(self, cells: Array, units: Array, real_rows: int, patients: int) -> tuple[Array, Array]:
        """For each predicate the real row that it singles out, or −1; and the held-out rows' credits."""
        credits, owners = np.zeros(len(units)), np.empty(len(self), np.int64)
        tests, swap_chance = (self.columns, self.low, self.high, self.barred), 1 / patients
        last_credited = np.full(units.max() + 1, -1)
        conditions.credit(
            flat(cells), *tests, units.copy(), real_rows, swap_chance, last_credited, credits, owners
        )
        return owners, credits


def _compared(columns: Array, values: Array, operator: Array) -> Predicates:
    """A gap can only be equal (operator 0) or not (1)."""
    with np.errstate(invalid="ignore"):
        low, high = values + _LOW.take(operator), np.fmin(values + _HIGH.take(operator), LARGEST)
    np.maximum(low, -LARGEST, out=low, where=operator != 0)
    return Predicates(columns, low, high, values + _BARRED.take(operator))


class Source:
    """A table that predicates are made from."""

    def __init__(self, cells: Array, is_category: Array):
        self.cells, self.is_category = cells, is_category
        self._distinct, self._once = sorted_columns(cells), np.zeros(cells.shape, bool)
        self._distinct_counts = np.empty(len(cells), np.int64)
        summaries = in_parallel(self._summarise, column_blocks(*cells.shape))
        self._medians, self._once_counts, self._alone_ends = concatenated(summaries)

    def _summarise(self, part: slice) -> tuple[Array, Array, Array]:
        """By column: the median of numbers, the values seen once, and whether the least and the greatest are."""
        ordered, once, distinct = self._distinct[part], self._once[part], self._distinct_counts[part]
        each, rows = np.arange(len(ordered)), ordered.shape[1]
        gaps = np.minimum(np.count_nonzero(ordered == MISSING, axis=1), rows - 1)
        middle = ordered[each, (gaps + rows - 1) // 2].astype(np.float64) + ordered[each, (gaps + rows) // 2]
        is_number = ~self.is_category[part] & (ordered[:, -1] != MISSING)
        conditions.pack_distinct(ordered, once, distinct)
        ends = np.column_stack([once[each, np.minimum(gaps, 1)], once[each, distinct - 1]])
        medians = np.where(is_number, middle / 2, np.nan)
        return medians, np.count_nonzero(once, axis=1), ends & is_number[:, None]

    def univariate(self, columns: Array, wanted: int, rng: np.random.Generator) -> Predicates:
        """Drawn uniformly from all one-column predicates on `columns` that match exactly one row.

        A column's are, in order: each value seen once, `<=` the least, and `>=` the greatest.
        """
        counts = self._once_counts[columns] + self._alone_ends[columns].sum(axis=1)
        ends = np.cumsum(counts)
        drawn = np.sort(rng.choice(counts.sum(), min(wanted, counts.sum()), replace=False))
        among = np.searchsorted(ends, drawn, side="right")
        chosen, nth = columns[among], drawn - (ends - counts)[among]
        beyond = nth - self._once_counts[chosen]
        operator = np.where(beyond < 0, 0, np.where((beyond == 0) & self._alone_ends[chosen, 0], 2, 4))
        least = self._distinct[chosen, 0] == MISSING
        place = np.select([operator == 2, operator == 4], [least, self._distinct_counts[chosen] - 1], nth)
        # Where some value repeats, the nth seen once stands later than the nth.
        later = (operator == 0) & (self._once_counts[chosen] < self._distinct_counts[chosen])
        place[later] = self._nth_once(chosen[later], nth[later])
        return _compared(chosen[:, None], self._distinct[chosen, place][:, None], operator[:, None])

    def _nth_once(self, columns: Array, nth: Array) -> Array:
        met, which = np.unique(columns, return_inverse=True)
        places, rows = np.empty_like(nth), self._once.shape[1]
        for some in blocks(len(met), 2**21 // rows + 1):
            here, counts = (which >= some.start) & (which < some.stop), self._once_counts[met[some]]
            first = (np.cumsum(counts) - counts)[which[here] - some.start]
            places[here] = np.flatnonzero(self._once[met[some]])[first + nth[here]] % rows
        return places

    def multivariate(
        self, columns: Array, width: int, wanted: int, attempts: int, rng: np.random.Generator
    ) -> Predicates:
        """Distinct predicates, each from a random row and random columns, that match exactly one row."""
        made = [np.empty((min(wanted, attempts), width), kind) for kind in (np.int64, np.float32, np.float32)]
        seen, kept = np.zeros(2 << (2 * len(made[0])).bit_length(), np.uint64), 0
        table = flat(self.cells), self.cells.view(np.uint32), self._medians
        while attempts and kept < wanted:
            beat()
            batch = min(attempts, max(_BATCH_CONDITIONS // width, 1), 2 * wanted + 100)
            attempts -= batch
            picked, rows = _picked(columns, batch, width, rng), rng.integers(self.cells.shape[1], size=batch)
            kept = conditions.keep_unique(*table, picked, rows, seen, kept, *made)
        picked, low, high = (each[:kept] for each in made)
        return Predicates(picked, low, high, np.full(low.shape, np.nan, np.float32))

    def guesses(self, columns: Array, width: int, wanted: int, rng: np.random.Generator) -> Predicates:
        """The baseline: random columns, values and operators."""
        picked = _picked(columns, wanted, width, rng)
        nth = (rng.random(picked.shape) * self._distinct_counts.take(picked)).astype(np.int64)
        values = self._distinct.ravel().take(picked * self.cells.shape[1] + nth)
        operator = rng.integers(6, size=picked.shape, dtype=np.int8)
        operator[self.is_category.take(picked) | (values == MISSING)] &= 1
        return _compared(picked, values, operator)


def _picked(columns: Array, count: int, width: int, rng: np.random.Generator) -> Array:
    picked = np.empty((count, width), np.int64)
    conditions.pick_columns(columns.astype(np.int64), rng.random((count, width)), picked)
    return picked
