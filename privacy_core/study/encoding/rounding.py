"""The real tables at each precision that a release calls for, and whether it is on their scale at all."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from privacy_core.study.encoding.encoder import Encoded
from privacy_core.study.encoding.precision import (
    FINEST,
    Precision,
    find_precision,
    precision_sample,
    release_precision,
    round_to,
)
from privacy_core.study.model import Layer, Table
from privacy_core.tables.frames import selector
from privacy_core.values import Array

_GENES_SAMPLED = 300
_ROWS_SAMPLED = 200
_QUANTILES = np.array([0, 0.05, 0.25, 0.5, 0.75, 0.95, 1])
_SPREAD_RATIO = 3
_FEWEST_VALUES = 10
# Genes near zero look alike on a linear and on a log scale, so far from all genes show the difference.
_SHARE_OF_GENES = 0.25


@dataclass(frozen=True, eq=False)
class RoundedTables:
    """A table and the real tables, at the coarser of its precision and the cohort's."""

    table: Table
    real: Table
    holdout: Table | None
    layers_off_scale: list[str]
    columns_off_scale: list[int]
    layers_shuffled: list[str]  # on the cohort's scale, but with the levels of other genes


class Rounder:
    """Rounds tables for comparison. Each layer and each clinical number has a precision of its own."""

    def __init__(
        self, cohort: Encoded, holdout: Encoded | None, number_columns: list[int], layers: tuple[Layer, ...]
    ) -> None:
        self._cohort = cohort
        self._tables = [cohort] if holdout is None else [cohort, holdout]
        self._numbers = number_columns
        self._layers = {layer.name: selector(layer.places) for layer in layers}
        self._values = [precision_sample(block) for block in self._blocks(cohort)]
        self._own = [find_precision(values) for values in self._values]
        self._made_genes: dict[tuple[Precision, ...], list[Array]] = {}
        self._made: dict[tuple[int, bytes], list[Table]] = {}
        self.real, self.holdout = self._real_tables(self._own)

    def compare(self, other: Encoded, is_noisy: bool = False) -> RoundedTables:
        """Another table and the real ones, rounded alike.

        What is on another scale is not rounded, so that a disguised copy keeps its ranks.
        `is_noisy`: its values may be spread far around the cohort's, as under differential privacy.
        """
        cohort, numbers, layers = self._cohort, self._numbers, self._layers
        layers_off = [genes_off_scale(cohort.genes[at], other.genes[at], is_noisy) for at in layers.values()]
        shuffled = [
            name
            for name, at in compress(layers.items(), layers_off)
            if genes_shuffled(cohort.genes[at], other.genes[at])
        ]
        layers_off = [
            is_off and name not in shuffled for name, is_off in zip(layers, layers_off, strict=True)
        ]
        columns_off = columns_off_scale(cohort.clinical[numbers], other.clinical[numbers], is_noisy)
        off = [*layers_off, *columns_off]
        ours, theirs = [], []
        for block, values, own, is_off in zip(self._blocks(other), self._values, self._own, off, strict=True):
            ours.append(own if is_off else own.coarser(release_precision(precision_sample(block), values)))
            theirs.append(FINEST if is_off else ours[-1])
        return RoundedTables(
            Table(self._clinical(other, theirs), self._genes(other, theirs)),
            *self._real_tables(ours),
            list(compress(layers, layers_off)),
            list(compress(numbers, columns_off)),
            shuffled,
        )

    def _blocks(self, table: Encoded) -> Iterator[Array]:
        """The layers first, then each clinical number: the order of every list of precisions."""
        yield from (table.genes[places] for places in self._layers.values())
        yield from table.clinical[self._numbers]

    def _clinical(self, table: Encoded, precisions: list[Precision]) -> Array:
        clinical = table.clinical.copy()
        for at, precision in zip(self._numbers, precisions[len(self._layers) :], strict=True):
            clinical[at] = round_to(clinical[at : at + 1], precision)[0]
        return clinical

    def _genes(self, table: Encoded, precisions: list[Precision]) -> Array:
        if len(self._layers) == 1:
            return round_to(table.genes, precisions[0])
        genes = np.empty(table.genes.shape, dtype=np.float32)
        for places, precision in zip(self._layers.values(), precisions, strict=False):
            genes[places] = round_to(table.genes[places], precision)
        return genes

    def _real_genes(self, precisions: list[Precision]) -> list[Array]:
        key = tuple(precisions[: len(self._layers)])
        if key not in self._made_genes:
            rounded = [self._genes(table, precisions) for table in self._tables]
            same = (made for made in self._made_genes.values() if all(map(_same_bits, made, rounded)))
            self._made_genes[key] = next(same, rounded)
        return self._made_genes[key]

    def _real_tables(self, precisions: list[Precision]) -> tuple[Table, Table | None]:
        genes = self._real_genes(precisions)
        clinical = [self._clinical(table, precisions) for table in self._tables]
        key = (id(genes), b"".join(block.tobytes() for block in clinical))
        real, *holdout = self._made.setdefault(key, list(map(Table, clinical, genes)))
        return real, holdout[0] if holdout else None


def _same_bits(one: Array, other: Array) -> bool:
    return np.array_equal(one.view(np.uint32), other.view(np.uint32))


def _quantiles(values: Array) -> Array:
    """Quantiles × columns; NaN for a column with too few values."""
    present = np.isfinite(values)
    counts = present.sum(axis=1)
    ordered = np.sort(np.where(present, values, np.nan), axis=1)
    ranks = np.rint(_QUANTILES * np.maximum(counts - 1, 0)[:, None]).astype(np.intp)
    return np.where(counts >= _FEWEST_VALUES, np.take_along_axis(ordered, ranks, axis=1).T, np.nan)


def _compare(cohort: Array, other: Array, is_noisy: bool) -> tuple[Array, Array]:
    """Which columns are on another scale, and which could be compared. A long tail alone must not decide."""
    least, low, _, middle, _, high, most = _quantiles(cohort)
    other_least, other_low, other_lower, other_middle, other_upper, other_high, other_most = _quantiles(other)
    spread, other_spread = high - low, other_high - other_low
    # A narrow column among the cohort's values is a generator's collapse; one at their edge is another unit.
    is_narrow = (other_spread > 0) & (other_spread * _SPREAD_RATIO < spread)
    is_shrunk = is_narrow & (
        (other_middle < low) | (other_middle > high) | (np.abs(other_high) * _SPREAD_RATIO < np.abs(middle))
    )
    is_stretched = (other_spread > _SPREAD_RATIO * (most - least)) & (other_upper - other_lower > spread)
    is_shifted = (other_middle < least - spread / 10) | (other_middle > most + spread / 10)
    comparable = (spread > 0) & ~np.isnan(other_middle)
    surrounds = is_noisy & (other_least <= high) & (other_most >= low)
    return comparable & ~surrounds & (is_shrunk | is_stretched | is_shifted), comparable


def columns_off_scale(cohort: Array, other: Array, is_noisy: bool) -> Array:
    """For each column (a row of both arrays), whether the other table has it on another scale."""
    return _compare(cohort, other, is_noisy)[0]


def genes_off_scale(cohort: Array, other: Array, is_noisy: bool) -> bool:
    """Whether the other table has many of a layer's genes on another scale."""
    step = len(cohort) // _GENES_SAMPLED + 1
    off, comparable = _compare(cohort[::step], other[::step], is_noisy)
    return bool(off.sum() > _SHARE_OF_GENES * comparable.sum())


def genes_shuffled(cohort: Array, other: Array) -> bool:
    """Whether genes that disagree one by one have the cohort's levels and spreads once both are sorted."""
    cohort, other = cohort[:, :_ROWS_SAMPLED], other[:, :_ROWS_SAMPLED]
    held = np.isfinite(cohort).any(axis=1) & np.isfinite(other).any(axis=1)
    (levels, spreads), (other_levels, other_spreads) = (
        [np.sort(figure(genes[held], axis=1)) for figure in (np.nanmean, np.nanstd)]
        for genes in (cohort, other)
    )
    gaps = np.abs(levels - other_levels) + np.abs(spreads - other_spreads)
    return bool(np.mean(gaps <= np.maximum(spreads, 0.1 * np.abs(levels))) > 1 - _SHARE_OF_GENES / 2)
