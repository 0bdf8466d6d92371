"""The real tables at each precision that a release calls for, made once and shared."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from privacy_core.study.encode import Encoded
from privacy_core.study.model import Layer, Table
from privacy_core.study.precision import (
    FINEST,
    Precision,
    find_precision,
    precision_sample,
    release_precision,
    round_to,
)
from privacy_core.study.scale import columns_off_scale, genes_off_scale, genes_shuffled
from privacy_core.values import Array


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
        self._layers = {layer.name: _as_slice(layer.places) for layer in layers}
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


def _as_slice(places: Array) -> slice | Array:
    """A slice where the places lie together, since indexing by one copies nothing."""
    return slice(places[0], places[-1] + 1) if places[-1] - places[0] + 1 == len(places) else places


def _same_bits(one: Array, other: Array) -> bool:
    return np.array_equal(one.view(np.uint32), other.view(np.uint32))
