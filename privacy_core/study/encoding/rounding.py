"""The real tables at each precision that a release calls for, and whether it is on their scale at all."""

from dataclasses import dataclass

import numpy as np

from privacy_core.study.columns.roles import TaggedCohort
from privacy_core.study.encoding import precision
from privacy_core.study.encoding.precision import FINEST, Precision, precision_sample, round_to
from privacy_core.study.model import Table
from privacy_core.study.remarks import Doubt, Notice
from privacy_core.study.sheet import Sheet
from privacy_core.tables.frames import selector
from privacy_core.values import Array

_GENES_SAMPLED = 300
_ROWS_SAMPLED = 200
_QUANTILES = np.array([0, 0.05, 0.25, 0.5, 0.75, 0.95, 1])
_SPREAD_RATIO = 3
_FEWEST_VALUES = 10
# Genes near zero look alike on a linear and on a log scale, so far from all genes show the difference.
_SHARE_OF_GENES = 0.25
_DAYS_TO_1970 = 719_162  # from the year 1, so that dates near 1970 are no small numbers


@dataclass(frozen=True, eq=False)
class _Block:
    """Columns with a precision and a scale of their own: a layer, or one clinical number."""

    name: str  # as a remark calls it
    places: slice | Array
    is_layer: bool

    def of(self, table: Table) -> Array:
        return (table.genes if self.is_layer else table.clinical)[self.places]


class Rounder:
    """Rounds tables for comparison. Releases that round the real tables alike share them."""

    def __init__(self, cohort: TaggedCohort, real: Table, holdout: Table | None) -> None:
        self._tables = [real] if holdout is None else [real, holdout]
        name_of = ("the layer “{}”" if len(cohort.layers) > 1 else "its genes").format
        self._layers = [_Block(name_of(each.name), selector(each.places), True) for each in cohort.layers]
        self._numbers = [
            _Block(name, slice(at, at + 1), False)
            for at, (name, kind) in enumerate(cohort.kinds.items())
            if kind == "number"
        ]
        self._dates = {name: at for at, (name, kind) in enumerate(cohort.kinds.items()) if kind == "date"}
        self._samples = {block: precision_sample(block.of(real)) for block in self._layers + self._numbers}
        self._own = {block: precision.find_precision(sample) for block, sample in self._samples.items()}
        self._made_genes: dict[tuple[Precision, ...], list[Array]] = {}
        self._made: dict[tuple[int, bytes], list[Table]] = {}
        self.real, self.holdout = self._real_tables(self._own)

    def compare(
        self, other: Table, sheet: Sheet, is_noisy: bool = False
    ) -> tuple[Table, Table, Table | None]:
        """Another table, the cohort and the holdout, at the coarser of its precision and the cohort's.

        What is on another scale is noted on its `sheet` and not rounded, so that a disguised copy keeps its ranks.
        `is_noisy`: its values may be spread far around the cohort's, as under differential privacy.
        """
        ours, theirs = dict(self._own), dict.fromkeys(self._own, FINEST)
        for block, sample in self._samples.items():
            real, values = block.of(self._tables[0]), block.of(other)
            if _is_off_scale(real, values, is_noisy):
                if not (block.is_layer and _are_shuffled(real, values)):
                    doubt = Doubt.LAYER_SCALE if block.is_layer else Doubt.NUMBER_SCALE
                    sheet.remarks[doubt].append(block.name)
                    continue
                sheet.remarks[Notice.SHUFFLED].append(block.name)
            written = precision.release_precision(precision_sample(values), sample)
            ours[block] = theirs[block] = ours[block].coarser(written)
        for name, at in self._dates.items():
            real, values = (table.clinical[at : at + 1] + _DAYS_TO_1970 for table in (self._tables[0], other))
            if name not in sheet.remarks[Doubt.DATE_SCALE] and _is_off_scale(real, values, is_noisy):
                sheet.remarks[Doubt.DATE_SCALE].append(name)
        return Table(self._clinical(other, theirs), self._genes(other, theirs)), *self._real_tables(ours)

    def _clinical(self, table: Table, precisions: dict[_Block, Precision]) -> Array:
        clinical = table.clinical.copy()
        for block in self._numbers:
            clinical[block.places] = round_to(block.of(table), precisions[block])
        return clinical

    def _genes(self, table: Table, precisions: dict[_Block, Precision]) -> Array:
        if len(self._layers) == 1:
            return round_to(table.genes, precisions[self._layers[0]])
        genes = np.empty(table.genes.shape, dtype=np.float32)
        for block in self._layers:
            genes[block.places] = round_to(block.of(table), precisions[block])
        return genes

    def _real_tables(self, precisions: dict[_Block, Precision]) -> tuple[Table, Table | None]:
        of_layers = tuple(precisions[block] for block in self._layers)
        if of_layers not in self._made_genes:
            rounded = [self._genes(table, precisions) for table in self._tables]
            same = (made for made in self._made_genes.values() if all(map(_same_bits, made, rounded)))
            self._made_genes[of_layers] = next(same, rounded)
        genes = self._made_genes[of_layers]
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


def _is_off_scale(cohort: Array, other: Array, is_noisy: bool) -> bool:
    """Whether the other table has many of these columns on another scale. A long tail alone must not decide."""
    step = len(cohort) // _GENES_SAMPLED + 1
    cohort, other = cohort[::step], other[::step]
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
    is_off = comparable & ~surrounds & (is_shrunk | is_stretched | is_shifted)
    return bool(is_off.sum() > _SHARE_OF_GENES * comparable.sum())


def _are_shuffled(cohort: Array, other: Array) -> bool:
    """Whether genes that disagree one by one have the cohort's levels and spreads once both are sorted."""
    cohort, other = cohort[:, :_ROWS_SAMPLED], other[:, :_ROWS_SAMPLED]
    held = np.isfinite(cohort).any(axis=1) & np.isfinite(other).any(axis=1)
    (levels, spreads), (other_levels, other_spreads) = (
        [np.sort(figure(genes[held], axis=1)) for figure in (np.nanmean, np.nanstd)]
        for genes in (cohort, other)
    )
    gaps = np.abs(levels - other_levels) + np.abs(spreads - other_spreads)
    return bool(np.mean(gaps <= np.maximum(spreads, 0.1 * np.abs(levels))) > 1 - _SHARE_OF_GENES / 2)
