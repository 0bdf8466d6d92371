"""Each column's own distribution, from three rounds of noisy histograms.

The bins of a round lie at the quantiles expected from the rounds before, so the first two find the values
within a wide range, and the last draws their shape. Only noisy counts are read here.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from privacy_core.protect import queries, shapes
from privacy_core.protect.curator import Curator
from privacy_core.protect.domain import Categories, Range
from privacy_core.values import Array

# The cells of a range. Its bins follow, and in one round the same bins again for whole numbers.
_MISSING, _AT_LOW, _AT_HIGH, _FIRST_BIN = range(4)
_WHOLE_ROUND = 1

ROUNDS = 3
_FIRST_BINS, _FEWEST_BINS, _MOST_BINS = 12, 4, 32
_SMALLEST_PANEL = 5
_HEAVIEST = 64


@dataclass(frozen=True, eq=False)
class Margin:
    """`shares` are of the labels, or of all numbers together, and last of missing values."""

    column: Range | Categories
    shares: Array
    # For a range: the share `below` each of `values`. Each end stands twice, for the patients who lie on it.
    values: Array = field(default_factory=lambda: np.empty(0))
    below: Array = field(default_factory=lambda: np.empty(0))
    is_whole: bool = False

    @property
    def is_cut_off(self) -> bool:
        """Whether much of a range's numbers lie on or beyond one end, other than as in a column of 0 and 1."""
        if not len(self.below):
            return False
        fewer, more = sorted((self.below[1], 1 - self.below[-2]))
        return more > 0.4 and not (fewer > 1e-6 and fewer + more > 0.95)


@dataclass(frozen=True, eq=False)
class _Binned:
    edges: Array
    counts: Array
    noise: float


class ColumnTally:
    """Of a column of categories: a cell for each label, and last one for missing values."""

    def __init__(self, column: Range | Categories, weight: int) -> None:
        self.column, self.weight = column, weight
        self._fixed = len(column.labels) + 1 if isinstance(column, Categories) else _FIRST_BIN
        self._sums, self._precision = np.zeros(self._fixed), 0.0

    @property
    def counts(self) -> Array:
        """Of the cells that every round has, averaged over the rounds."""
        return self._sums / self._precision

    @property
    def noise(self) -> float:
        return self._precision**-0.5

    def histogram(self, bins: int) -> queries.Histogram:
        """The next round's."""
        last = self._fixed - 1
        return queries.Histogram(
            lambda codes: np.nan_to_num(codes, nan=last).astype(np.intp), self._fixed, self.weight
        )

    def add(self, counts: Array, noise: float, patients: float) -> None:
        self._sums += counts[: self._fixed] / noise**2
        self._precision += noise**-2

    def margin(self, settled: Array, patients: float) -> Margin:
        """`settled` are `counts` with what noise would explain taken out."""
        missing = min(settled[-1] / patients, 1)
        labels = _nearest_shares(self.counts[:-1], patients * (1 - missing))
        return Margin(self.column, np.append((1 - missing) * labels, missing))


class RangeTally(ColumnTally):
    """Of a column of numbers. Its owner renews `guess` from `evidence` after each round."""

    column: Range

    def __init__(self, column: Range, weight: int) -> None:
        super().__init__(column, weight)
        known = shapes.candidates()
        self.guess = known.below @ known.prior
        self.evidence = np.zeros(len(known.prior))
        self._is_whole = column.is_date or column.is_whole
        self._rounds: list[_Binned] = []
        self._edges, self._inside = np.empty(0), 1.0  # the latest round's, and the patients between them

    def histogram(self, bins: int) -> queries.Histogram:
        low, high = self.column.low, self.column.high
        knots, below = self._distribution()
        inner = np.interp(np.arange(1, bins) / bins, below, knots)
        inner = np.unique(np.floor(inner) + 0.5 if self._is_whole else inner)
        inner = inner[(inner > knots[0]) & (inner < knots[-1])]
        self._edges = np.concatenate([knots[:1], inner, knots[-1:]])
        apart = len(inner) + 1 if len(self._rounds) == _WHOLE_ROUND else 0

        def cell_of(values: Array) -> Array:
            inside = _FIRST_BIN + np.searchsorted(inner, values) + apart * (values == np.rint(values))
            return np.select(
                [np.isnan(values), values <= low, values >= high], [_MISSING, _AT_LOW, _AT_HIGH], inside
            )

        return queries.Histogram(cell_of, _FIRST_BIN + len(inner) + 1 + apart, self.weight)

    def add(self, counts: Array, noise: float, patients: float) -> None:
        super().add(counts, noise, patients)
        binned = counts[_FIRST_BIN:]
        if len(self._rounds) == _WHOLE_ROUND:
            fractions, whole = np.split(binned, 2)
            doubt = noise * math.sqrt(len(whole))
            has_whole, has_fractions = whole.sum() > 3 * doubt, fractions.sum() > 3 * doubt
            has_whole |= self._is_whole
            self._is_whole |= has_whole and not has_fractions and whole.sum() - fractions.sum() > 3.5 * doubt
            binned = whole * has_whole + fractions * (not self._is_whole)
        self._rounds.append(_Binned(self._edges, binned, noise))
        self._inside = max(patients - self.counts[self.counts > 2 * self.noise].sum(), 1)
        in_range = (self._edges - self.column.low) / (self.column.high - self.column.low)
        self.evidence += shapes.log_likelihood(in_range, binned, self._inside, noise)

    def margin(self, settled: Array, patients: float) -> Margin:
        inside, last = patients - settled.sum(), self._rounds[-1]
        # As in a column of 0 and 1, where only noise lies between the ends.
        bins_are_empty = last.counts.sum() < 2.5 * last.noise * math.sqrt(len(last.counts))
        if settled[_AT_LOW:].any() and bins_are_empty and inside < 4 * self.noise + 0.1 * patients:
            inside = 0
        parts = np.array([settled[_AT_LOW], max(inside, 1e-9), settled[_AT_HIGH]])
        missing = settled[_MISSING] / (settled[_MISSING] + parts.sum())
        at_low, within, _ = parts / parts.sum()
        knots, below = self._distribution()
        low, high = self.column.low, self.column.high
        return Margin(
            self.column,
            np.array([1 - missing, missing]),
            np.concatenate([[low, low], knots, [high, high]]),
            np.minimum(np.concatenate([[0, at_low], at_low + within * below, [at_low + within, 1]]), 1),
            self._is_whole,
        )

    def _distribution(self) -> tuple[Array, Array]:
        """Values between the ends, and the share below each: the guess, corrected by each round in turn."""
        low, high = self.column.low, self.column.high
        points = low + shapes.GRID * (high - low)
        # A whole number stands for half a step to either side.
        first, last = max(math.floor(low) + 0.5, low), min(math.ceil(high) - 0.5, high)
        first, last = (first, last) if self._is_whole and first < last else (low, high)
        knots = np.unique(
            np.clip(np.concatenate([points, *(each.edges for each in self._rounds)]), first, last)
        )
        # Where the guess expects nobody, those who are found there are spread evenly.
        shares = np.diff(np.interp(knots, points, self.guess)).clip(0) + 1e-4 * np.diff(knots) / (
            last - first
        )
        for binned in self._rounds:
            bins = np.searchsorted(binned.edges[1:-1], knots[:-1], side="right")
            expected = np.bincount(bins, shares, len(binned.counts)) / shares.sum()
            shares *= (_corrected(expected, binned, self._inside)[bins] + 1e-9) / expected[bins]
        return knots, np.append(0, np.cumsum(shares)) / shares.sum()


def _corrected(expected: Array, binned: _Binned, patients: float) -> Array:
    """The expected shares, moved towards the counts by as much as these differ beyond noise (James and Stein)."""
    gaps = binned.counts - patients * expected
    gaps -= gaps.mean()
    by_noise = (len(gaps) + math.sqrt(2 * len(gaps))) * binned.noise**2
    trust = 1 - by_noise / max(gaps @ gaps, by_noise)
    return _nearest_shares(patients * expected + trust * gaps, patients)


def _nearest_shares(counts: Array, total: float) -> Array:
    """The shares of the counts that are nearest to these while none is negative and they add up to `total`."""
    surplus = ((np.cumsum(np.sort(counts)[::-1]) - max(total, 1)) / np.arange(1, len(counts) + 1)).max()
    kept = np.maximum(counts - surplus, 0)
    return kept / kept.sum()


def importance(columns: Sequence[Range | Categories]) -> Array:
    """From 0 to 1. Many columns with one entry are a panel, which would otherwise drown the other columns."""
    sizes = Counter(columns)
    weights = np.array([sizes[each] ** -0.25 if sizes[each] >= _SMALLEST_PANEL else 1 for each in columns])
    return weights / weights.max()


def measure_margins(curator: Curator, columns: Sequence[Range | Categories], patients: float) -> list[Margin]:
    """Asks ROUNDS queries. `patients` is the noisy count."""
    tallies = [
        RangeTally(column, weight) if isinstance(column, Range) else ColumnTally(column, weight)
        for column, weight in zip(columns, map(math.ceil, _HEAVIEST * importance(columns)), strict=True)
    ]
    sizes, panels = Counter(columns), dict[object, list[ColumnTally]]()
    for tally in tallies:
        panels.setdefault(tally.column if sizes[tally.column] >= _SMALLEST_PANEL else tally, []).append(tally)
    for fewest_bins in (_FIRST_BINS, *[_FEWEST_BINS] * (ROUNDS - 1)):
        _count(curator, tallies, patients, fewest_bins)
        for panel in panels.values():
            if ranges := [tally for tally in panel if isinstance(tally, RangeTally)]:
                guesses = shapes.best_guesses([tally.evidence for tally in ranges])
                for each, guess in zip(ranges, guesses, strict=True):
                    each.guess = guess
    settled = {
        tally: own for panel in panels.values() for tally, own in zip(panel, _settled(panel), strict=True)
    }
    return [tally.margin(settled[tally], patients) for tally in tallies]


def _count(curator: Curator, tallies: Sequence[ColumnTally], patients: float, fewest_bins: int) -> None:
    """One round, with as many bins as will each stand three times above the noise."""
    noise = curator.noise_for(math.hypot(*(tally.weight for tally in tallies)))
    asked = [
        tally.histogram(int(np.clip(patients * tally.weight / (3 * noise), fewest_bins, _MOST_BINS)))
        for tally in tallies
    ]
    answer, noise = curator.ask(queries.histograms(asked))
    ends = np.cumsum([each.cells for each in asked])
    for tally, counts in zip(tallies, np.split(answer, ends[:-1]), strict=True):
        tally.add(counts / tally.weight, noise / tally.weight, patients)


def _settled(panel: Sequence[ColumnTally]) -> Array:
    """Counts that are mostly 0, such as of missing values, set to the panel's usual unless they stand out."""
    counts, noise = np.array([tally.counts for tally in panel]), panel[0].noise
    usual = np.median(counts, axis=0)
    usual *= usual > 3 * noise / math.sqrt(len(panel))
    stands_out = np.abs(counts - usual) > noise * math.sqrt(2 * math.log(50 * len(panel)))
    return np.maximum(np.where(stands_out, counts, usual), 0)
