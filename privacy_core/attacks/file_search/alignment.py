"""Which of a stray table's columns are which of the cohort's, where names may not say.

Any table becomes a CellMatrix, in which equal cells are equal whatever their column or spelling. A pairing
is an array of places in the cohort's matrix, and one of places in the other's.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np
import pandas as pd

from privacy_core.attacks.file_search.coincidence import surprise
from privacy_core.names.columns import plain_name
from privacy_core.parallel import column_blocks
from privacy_core.study.columns.clinical_kinds import holds_dates, may_be_compact_dates
from privacy_core.study.encoding.days import Days, read_days
from privacy_core.study.sheet import Sheet
from privacy_core.tables.cells import dates
from privacy_core.tables.cells.distinct import spelling_key
from privacy_core.values import Array

_MOST_COLUMNS_READ_SINGLY = 2_000
# Words become numbers far below any measurement, spaced so that float32 keeps them apart.
WORDS_BELOW = -(2.0**100)

Pairs = tuple[Array, Array]

_MOST_PATTERN_CELLS = 1 << 22
_MOST_PAIRS = 1_000
_FEWEST_IN_ORDER = 5
_FEWEST_VALUES = 10
_COLUMNS_PROBED = 24
_VALUES_A_PROBE = 24
_MOST_SEEDS = 6
_ROWS_COMPARED = 40
_MARGIN = 7.0  # nats


@dataclass(frozen=True, eq=False)
class CellMatrix:
    """Named columns of comparable numbers."""

    names: list[str]
    values: Array  # float32, columns × rows; NaN for a gap

    @cached_property
    def places(self) -> dict[str, int]:
        """Where each column is, by its `plain_name`."""
        return {key: at for at, key in enumerate(map(plain_name, self.names)) if key}


def is_day_first(sheet: Sheet, name: str) -> bool:
    return dates.day_first(sheet.cells(name).texts, sheet.day_first) is not False


def as_numbers(sheet: Sheet, name: str, days: Days | None = None) -> Array:
    """A number for each row, in float64: a date as its days, and a word as a hash of its spelling.

    With the cohort's `days`, the column is known to hold dates, even if they are written as day numbers.
    """
    cells = sheet.cells(name)
    if days or holds_dates(cells):
        return cells.by_row((days.read if days else read_days)(cells, is_day_first(sheet, name)))
    numbers = cells.without_unit.calls.copy()
    words = np.flatnonzero(np.isnan(numbers))
    hashes = np.array([crc32(spelling_key(cells.texts[at]).encode()) % 2**23 for at in words])
    numbers[words] = 2 * WORDS_BELOW * (1 + hashes / 2**23)
    return cells.by_row(numbers)


def read_matrix(sheet: Sheet, names: list[str]) -> CellMatrix:
    """These columns of a sheet as a CellMatrix."""
    positions = sheet.positions(names)
    values = np.empty((len(names), sheet.rows), dtype=np.float32)
    singly = ~sheet.is_numeric[positions]
    with np.errstate(over="ignore", invalid="ignore"):
        for part in column_blocks(len(names), sheet.rows):
            values[part] = sheet.numbers(positions[part])[0]
        singly |= may_be_compact_dates(values)
        for at in np.flatnonzero(singly)[:_MOST_COLUMNS_READ_SINGLY]:
            values[at] = as_numbers(sheet, names[at])
    values[np.isinf(values)] = np.nan
    values += 0.0  # -0.0 becomes 0.0
    return CellMatrix(names, values)


def pairings(cohort: CellMatrix, blocks: list[Array], other: CellMatrix) -> Iterator[Pairs]:
    """Each way to pair the columns, the cheapest first. `blocks` are all the cohort's columns, and parts of them."""
    tried = {b""}
    for ours, theirs in _candidates(cohort, blocks, other):
        if (key := ours.tobytes() + theirs.tobytes()) not in tried:
            tried.add(key)
            yield ours, theirs


def _candidates(cohort: CellMatrix, blocks: list[Array], other: CellMatrix) -> Iterator[Pairs]:
    ours, theirs = by_name(cohort, other)
    # By name: real genes may stand beside invented clinical values, or the other way round.
    for block in blocks:
        is_in = np.isin(ours, block)
        yield ours[is_in], theirs[is_in]
    # By place: a block against the other table's first and last columns, if it is about as wide.
    for block in blocks:
        spare = len(other.names) - len(block)
        if len(block) >= _FEWEST_IN_ORDER and 0 <= spare <= max(2, len(block) // 10):
            yield from ((block, start + np.arange(len(block))) for start in (0, spare))
    # By pattern: a whole block of 0/1 calls with its rows and columns shuffled, whose columns hold the same values.
    for block in blocks:
        is_as_large = (len(block), cohort.values.shape[1]) == other.values.shape
        if is_as_large and other.values.size <= _MOST_PATTERN_CELLS:
            ours, theirs = _sole_matches(_refined(cohort.values[block]), _refined(other.values))
            yield block[ours], theirs
    # By contents: columns that hold the very same values in any order, and are alone in that.
    same = _sole_matches(_fingerprints(cohort.values), _fingerprints(other.values))
    yield from _by_rows(cohort, other, same)
    yield same


def by_name(cohort: CellMatrix, other: CellMatrix) -> Pairs:
    """Columns whose names agree, but for case, punctuation or a version."""
    return _pairs([(cohort.places[key], at) for key, at in other.places.items() if key in cohort.places])


def _pairs(pairs: list[tuple[int, int]]) -> Pairs:
    ours, theirs = np.array(sorted(pairs), dtype=np.intp).reshape(-1, 2).T
    return ours, theirs


def _refined(values: Array) -> Array:
    """Hashes columns by the rows that they hold, and those by their columns (Weisfeiler and Leman)."""
    prints = _fingerprints(values)
    for side in (values.T, values, values.T, values):
        prints = _fingerprints(side, pd.util.hash_array(prints))
    return prints


def _fingerprints(values: Array, weights: Array | None = None) -> Array:
    """A hash for each column. It ignores the order of the rows, unless they are given `weights`."""
    prints = np.empty(len(values), dtype=np.uint64)
    for some in column_blocks(*values.shape):
        part = values[some]
        bits = np.where(np.isnan(part), np.float32(np.inf), part).view(np.uint32)
        hashes = pd.util.hash_array(bits.ravel() + np.uint32(1)).reshape(bits.shape)
        prints[some] = (hashes if weights is None else hashes * weights).sum(axis=1)
    return prints


def _sole_matches(ours: Array, theirs: Array) -> Pairs:
    sole = [np.flatnonzero(~pd.Index(prints).duplicated(keep=False)) for prints in (ours, theirs)]
    _, left, right = np.intersect1d(ours[sole[0]], theirs[sole[1]], return_indices=True)
    return _pairs(list(zip(sole[0][left], sole[1][right], strict=True)))


def _by_rows(cohort: CellMatrix, other: CellMatrix, seeds: Pairs) -> Iterator[Pairs]:
    """Guesses whose rows some are, and pairs the columns that agree in those rows beyond chance.

    Rows are guessed from their order, from `seeds`, and from columns whose values all occur in one of the cohort's.
    """
    first = np.arange(min(cohort.values.shape[1], other.values.shape[1]))
    guesses = [(first, first)]
    for ours, theirs in (seeds, _by_probes(cohort, other)):
        found = [
            _rows_by_value(cohort.values[a], other.values[b])
            for a, b in zip(ours[:50], theirs[:50], strict=True)
        ]
        guesses += sorted(found, key=lambda rows: -len(rows[0]))[:_MOST_SEEDS]
    enough = np.log(len(cohort.names) * len(other.names) * len(guesses)) + _MARGIN
    weights = np.random.default_rng(0).integers(2**64, size=_ROWS_COMPARED, dtype=np.uint64) | np.uint64(1)
    for our_rows, their_rows in guesses:
        if count := min(len(our_rows), _ROWS_COMPARED):
            ours, theirs = _sole_matches(
                _fingerprints(cohort.values[:, our_rows[:count]], weights[:count]),
                _fingerprints(other.values[:, their_rows[:count]], weights[:count]),
            )
            ours, theirs = ours[:_MOST_PAIRS], theirs[:_MOST_PAIRS]
            telling = np.array([surprise(cohort.values[at])[our_rows[:count]].sum() for at in ours]) > enough
            yield ours[telling], theirs[telling]


def _rows_by_value(ours: Array, theirs: Array) -> Pairs:
    """The rows of two columns that hold the same value, where one patient alone has it."""
    sole = np.flatnonzero(~pd.Index(ours).duplicated(keep=False) & ~np.isnan(ours))
    _, left, right = np.intersect1d(ours[sole], theirs, return_indices=True)
    return sole[left], right


def _by_probes(cohort: CellMatrix, other: CellMatrix) -> Pairs:
    """For some of the other table's most varied columns, the cohort's column that holds most of their values."""
    spread = np.unique(np.linspace(0, len(other.names) - 1, 10 * _COLUMNS_PROBED).astype(np.intp))
    distinct = {at: pd.unique(other.values[at, : 20 * _VALUES_A_PROBE]) for at in spread}
    distinct = {at: values[values > WORDS_BELOW] for at, values in distinct.items()}
    probed = sorted(distinct, key=lambda at: -len(distinct[at]))[:_COLUMNS_PROBED]
    probes = {at: distinct[at][:_VALUES_A_PROBE] for at in probed if len(distinct[at]) >= _FEWEST_VALUES}
    if not probes:
        return _pairs([])
    index = pd.Index(np.unique(np.concatenate(list(probes.values()))))
    weights = np.array([index.isin(values) / len(values) for values in probes.values()], dtype=np.float32).T
    shares = np.empty((len(cohort.names), len(probes)), dtype=np.float32)
    for some in column_blocks(len(shares), max(len(index), cohort.values.shape[1])):
        part = cohort.values[some]
        holds = np.zeros((len(part), len(index) + 1), dtype=np.float32)
        np.put_along_axis(holds, index.get_indexer(part.ravel()).reshape(part.shape), 1, axis=1)
        shares[some] = holds[:, :-1] @ weights
    is_found = shares.max(axis=0) >= 0.5
    return shares.argmax(axis=0)[is_found], np.array(list(probes))[is_found]
