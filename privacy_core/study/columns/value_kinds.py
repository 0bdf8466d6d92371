"""What kind of value a numeric column holds, and which columns stand apart from the rest by that alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from privacy_core.parallel import column_blocks
from privacy_core.study.model import ValueKind
from privacy_core.study.sheet import Sheet
from privacy_core.values import Array

FEWEST_IN_A_BLOCK = 10
_ROWS_GLANCED_AT = 16
_WIDEST_LEVEL = 10
_FLANK = 10
# Counts as common as these ones would have reached 2 so many times. None in a block is then no chance.
_TWOS_MISSED = 12
# Whole numbers this common outside their block are scattered through one matrix, as in RSEM's counts.
_MOST_SCATTERED = 0.05


@dataclass(frozen=True, eq=False)
class Traits:
    """Summary figures, each with an entry for each column. A plainly continuous one is judged by its first rows."""

    least: Array
    most: Array
    mean: Array
    variance: Array
    least_positive: Array
    is_whole: Array
    present: Array

    def __getitem__(self, which: Array) -> "Traits":
        return Traits(*(trait[which] for trait in vars(self).values()))

    @property
    def is_silent(self) -> Array:
        """Empty, or zero throughout: such a column suits any kind."""
        return (self.present == 0) | ((self.least == 0) & (self.most == 0))

    def suit(self, kind: ValueKind) -> Array:
        """Which columns hold no value that this kind rules out."""
        in_unit = (self.least >= 0) & (self.most <= 1)
        suits = {
            "presence": self.is_whole & in_unit,
            "levels": self.is_whole & (self.least >= -_WIDEST_LEVEL) & (self.most <= _WIDEST_LEVEL),
            "counts": self.is_whole & (self.least >= 0),
            "fractions": in_unit,
            "continuous": np.ones_like(in_unit),
        }
        return suits[kind] | self.is_silent


def _describe(values: Array) -> Traits:
    is_present = np.isfinite(values)
    present = is_present.sum(axis=1)
    filled = np.where(is_present, values, 0.0)
    with np.errstate(over="ignore", invalid="ignore"):
        mean = filled.sum(axis=1) / np.maximum(present, 1)
        variance = np.einsum("ij,ij->i", filled, filled) / np.maximum(present, 1) - mean**2
    least = filled.min(axis=1, where=is_present, initial=np.inf)
    most = filled.max(axis=1, where=is_present, initial=-np.inf)
    least_positive = filled.min(axis=1, where=filled > 0, initial=np.inf)
    is_whole = (filled == np.rint(filled)).all(axis=1)
    return Traits(least, most, mean, variance, least_positive, is_whole, present)


def read_traits(sheet: Sheet, positions: Array) -> Traits:
    """The traits of the sheet's columns at these positions."""
    traits = _describe(sheet.numbers(positions, slice(_ROWS_GLANCED_AT))[0])
    unsettled = np.flatnonzero(traits.is_whole | traits.suit("fractions"))
    for part in column_blocks(len(unsettled), sheet.rows):
        for name, values in vars(_describe(sheet.numbers(positions[unsettled[part]])[0])).items():
            getattr(traits, name)[unsettled[part]] = values
    return traits


def kind_of(traits: Traits) -> ValueKind:
    """The narrowest kind that all these columns suit."""
    if traits.is_silent.all():
        return "continuous"
    if traits.suit("presence").all():
        return "presence"
    if traits.suit("levels").all() and _are_steps(traits):
        return "levels"
    if traits.suit("counts").all():
        return "counts"
    return "fractions" if traits.suit("fractions").all() else "continuous"


def _are_steps(traits: Traits) -> bool:
    """Small whole numbers are no counts if some are negative, or if they vary less than counts must."""
    return bool((traits.least < 0).any() or traits.variance.sum() < 0.8 * traits.mean.sum())


def blocks_by_value(traits: Traits, families: Array) -> Iterator[tuple[ValueKind, Array]]:
    """The places of columns that hold another kind of value than the rest, a kind at a time.

    A block is a family of names (`families` numbers them) or a run of neighbours. The weakly expressed genes
    of one matrix also look like 0/1 calls or fractions, so each kind must show more than its range.
    """
    left = np.arange(len(families))
    kinds: tuple[ValueKind, ...] = ("presence", "levels", "counts", "fractions")
    for kind in kinds:
        rest = traits[left]
        suits = rest.suit(kind)
        if (~suits).sum() < FEWEST_IN_A_BLOCK:
            continue
        taken = np.zeros(len(left), dtype=bool)
        may_count = _may_count(rest[~suits])
        for block in _families(suits, families[left]):
            taken[block] = _stands_apart(kind, rest[block], may_count)
        for block in _runs(suits & ~taken):
            if not _fades_in(kind, rest, block):
                taken[block] = _stands_apart(kind, rest[block], may_count)
        scattered = (suits & ~taken & ~rest.is_silent).sum()
        if taken.any() and (kind != "counts" or scattered <= _MOST_SCATTERED * taken.sum()):
            yield kind, left[taken]
            left = left[~taken]


def _families(suits: Array, families: Array) -> Iterator[Array]:
    sizes, suited = np.bincount(families), np.bincount(families, weights=suits)
    for family in np.flatnonzero((sizes >= FEWEST_IN_A_BLOCK) & (suited == sizes)):
        yield np.flatnonzero(families == family)


def _runs(suits: Array) -> Iterator[Array]:
    edges = np.flatnonzero(np.diff(suits, prepend=False, append=False)).reshape(-1, 2)
    return (np.arange(start, end) for start, end in edges if end - start >= FEWEST_IN_A_BLOCK)


def _may_count(others: Traits) -> bool:
    """Whether the other columns are counts or log2(count + 1), whose sparse genes hold only 0 and 1."""
    counted = (others.least >= 0) & (others.is_whole | (others.least_positive == 1))
    return bool(counted.sum() >= FEWEST_IN_A_BLOCK or np.mean(others.least_positive == 1) > 0.05)


def _fades_in(kind: ValueKind, traits: Traits, block: Array) -> bool:
    """Whether a run only continues its neighbours, as in a matrix that is sorted by expression."""
    before = traits[np.arange(max(0, block[0] - _FLANK), block[0])]
    after = traits[np.arange(block[-1] + 1, min(len(traits.most), block[-1] + 1 + _FLANK))]
    if kind == "presence":  # a chromosome arm that is only ever gained
        return all(len(side.most) > 0 and side.suit("levels").all() for side in (before, after))
    return kind == "fractions" and any(
        len(side.most) > 0 and np.mean((side.least >= 0) & (side.most < 2)) > 0.5 for side in (before, after)
    )


def _stands_apart(kind: ValueKind, block: Traits, beside_counts: bool) -> bool:
    block = block[~block.is_silent]
    if len(block.most) < FEWEST_IN_A_BLOCK or kind_of(block) != kind:
        return False
    if kind == "presence":
        return not beside_counts or bool(block.present @ block.mean**2 / 2 >= _TWOS_MISSED)
    if kind == "counts":
        return not beside_counts and bool(np.median(block.most) > 1)
    # A gene that is hardly expressed has zeros, and fractions that were measured have few.
    return kind == "levels" or bool(np.mean((block.least > 0) | (block.mean > 0.25)) > 0.5)
