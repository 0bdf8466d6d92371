"""The sets of columns in which copies are looked for, and how far apart the cohort's own patients lie in each."""

from dataclasses import dataclass, replace

import numpy as np

from privacy_core.arrays.distance import Gower, spreads
from privacy_core.arrays.moments import column_moments
from privacy_core.arrays.nearest import search
from privacy_core.arrays.search_results import Found
from privacy_core.arrays.sorting import ranks
from privacy_core.attacks.inputs.cohort import Cohort, summary
from privacy_core.attacks.inputs.memo import remembered
from privacy_core.attacks.inputs.pool import peers
from privacy_core.attacks.matching.chance import (
    dimension,
)
from privacy_core.study.model import Release, Table
from privacy_core.values import Array

_WIDE = 50  # genes from which rows no longer match by chance
COPY_RATIO = 0.5
# A ratio of mean distances is settled long before this many genes.
_MOST_GENES = 4_000
_LEAST_CONTINUOUS = 5
_LEAST_DIMENSION = 4
_MOST_TWINS = 0.2
_USUAL_SPACING = 0.6  # a quantile
_LEAST_DIFFERENCES = 20
_FEW_ZEROS = 0.08
_FLOOR_STEP = 1 / 64  # coarse enough to hide how each value was rounded
_ROWS_FOR_MEDIANS = 200
_EXTREME_RANKS = 2
_MOST_EXTREME = 0.15  # the share of a patient's columns, beyond chance


@dataclass(frozen=True, eq=False)
class View:
    name: str
    clinical: Array
    genes: Array
    is_category: Array | None  # None: float32 numbers
    fine: bool  # so many or such precise numbers that a single match can be beyond chance
    least_present: int = 0  # a row with fewer values agrees with others by chance, and is passed over
    from_floor: bool = False

    def of(self, table: Table) -> Array:
        genes = table.genes[self.genes]
        parts = [table.clinical[self.clinical], above_floor(genes) if self.from_floor else genes]
        matrix = np.concatenate(parts, dtype=np.float32 if self.is_category is None else np.float64)
        matrix[:, _present(matrix) < self.least_present] = np.nan
        return matrix

    def search(
        self, targets: Array, rows: Array, scale: Array, places: int = 1, apart: bool = False
    ) -> Found:
        """The nearest rows, where both matrices come from `of`."""
        order = np.arange(len(targets))
        measure = Gower(scale, order, self.is_category)
        return search(targets, rows, measure, order, [len(order)], places, apart=apart)[0]


def above_floor(genes: Array) -> Array:
    """Each row's values less the least of them, which takes the depth out of log-CPM."""
    return np.rint((genes - np.fmin.reduce(genes)) / _FLOOR_STEP) * _FLOOR_STEP


def _present(matrix: Array) -> Array:
    return (~np.isnan(matrix)).sum(axis=0)


def isolation(cohort: Cohort) -> tuple[Array, Array]:
    """Each real and each held-out patient's distance to the nearest other real patient."""
    return cohort.by_patient(spacing_in(cohort, column_views(cohort)[0], ranked=False).nearest)


def filled_in(cohort: Cohort) -> Array:
    """By target: its profile is nobody's own, such as the means that stand in for a failed assay."""
    return spacing_in(cohort, column_views(cohort)[0], ranked=False).filled_in


def as_many_as_peers(cohort: Cohort, release: Release) -> Array:
    """Some of the release's rows: more rows alone would make it look closer than the peers.

    Repeated rows are drawn as often as the file has them, as that is how many chances the generator had. Samples
    of one patient are alike, so the peers have only as many chances as there are patients.
    """
    return np.unique(cohort.stream("copies").permutation(release.source_rows)[: cohort.patients])


def least_by_patient(cohort: Cohort, by_row: Array) -> Array:
    """The least over each real patient's samples."""
    least = np.full(cohort.patients, np.nan)
    np.fmin.at(least, cohort.real_units, by_row[: cohort.real.rows])
    return least


@remembered()
def varied_genes(cohort: Cohort) -> Array:
    """The usable genes in which patients differ, in the profile's order."""
    genes = cohort.profile.order if cohort.study.genes else np.empty(0, np.int64)
    lowest, highest = summary(cohort.real, "genes").ends[genes].T
    return genes[highest > lowest]


def has_few_genes(cohort: Cohort) -> bool:
    """Then they are linked like clinical values, as rows can match by chance."""
    return 0 < len(varied_genes(cohort)) < _WIDE and not cohort.profile.sparse


@remembered()
def column_views(cohort: Cohort) -> list[View]:
    """The widest first. There is none where nothing tells patients apart."""
    study, none = cohort.study, np.empty(0, np.int64)
    clinical, genes = cohort.usable_clinical, varied_genes(cohort)
    views, name = [], "values"
    if len(genes) >= _WIDE:
        views.append(View("genes", none, genes[:_MOST_GENES], None, fine=True))
        genes, name = none, "clinical values"
    is_category = np.pad(study.is_category[clinical], (0, len(genes)))
    if len(is_category):
        narrow = View(name, clinical, genes, is_category, fine=False)
        varied = np.array([len(np.unique(column)) for column in narrow.of(cohort.real)])
        precise = ~is_category & (varied >= min(cohort.real.rows / 2, 100))
        views.append(narrow)
        if precise.sum() >= _LEAST_CONTINUOUS:
            views.append(
                View(name, clinical[precise[: len(clinical)]], genes[precise[len(clinical) :]], None, True)
            )
    return [_fitted(view, cohort.real) for view in views]


def _fitted(view: View, real: Table) -> View:
    # In log-CPM each library has its own value for zero, which a stranger's of the same depth shares.
    genes, present = real.genes[view.genes], _present(view.of(real))
    floors = np.fmin.reduce(genes, initial=np.nan)
    has_zeros = np.median((genes == floors).sum(axis=0)[present > 0]) > 1 + _FEW_ZEROS * len(genes)
    from_floor = bool(has_zeros) and len(np.unique(floors)) > _LEAST_CONTINUOUS
    least_present = min(_LEAST_CONTINUOUS, int(np.median(present[present > 0]) + 1) // 2)
    return replace(view, least_present=least_present, from_floor=from_floor)


@dataclass(frozen=True, eq=False)
class Spacing:
    """How far apart the real patients are in one view."""

    spreads: Array
    nearest: Array  # a target row: the distance to the nearest other real patient
    apart: Array  # the same, passing over identical patients
    yardstick: Array  # what a row's distance to them is held against; NaN where it would prove nothing
    filled_in: Array
    own_ratios: Array  # how close each one's nearest neighbour comes, beside the next
    dimensions: float = 0.0  # 0 where rows match by chance


@remembered(bulky=True)
def targets_in(cohort: Cohort, view: View, ranked: bool) -> Array:
    """The real rows, and in the plain view the held-out ones after them."""
    return ranks(view.of(cohort.real)) if ranked else view.of(cohort.targets)


@remembered()
def spacing_in(cohort: Cohort, view: View, ranked: bool) -> Spacing:
    targets = targets_in(cohort, view, ranked)
    real = targets if targets.shape[1] == cohort.real.rows else targets[:, : cohort.real.rows].copy()
    scale = spreads(targets)
    own = own_rows(cohort)[: targets.shape[1]]
    found = view.search(targets, real, scale, 1 + 2 * own.shape[1], apart=True)
    nearest, (first, neighbour) = found.kth(1, own)[0], found.kth(1, own, apart=True)
    # The next neighbour is another patient again, not a second sample of the first.
    second = found.kth(1, np.hstack([own, own[neighbour]]), apart=True)[0]
    # A patient without values is as far from everyone, which says nothing of how far apart patients are.
    has_values = _present(targets) > 0
    measured = np.isfinite(second) & has_values
    apart = np.where(measured, first, np.nan)
    if not view.fine or (nearest[has_values] == 0).mean() > _MOST_TWINS or not measured.any():
        return Spacing(scale, nearest, apart, apart, np.zeros(len(apart), bool), apart[:0])
    # A stranger of the same rare kind is much nearer to an isolated patient than anyone in the cohort is.
    usual = np.nanquantile(apart, _USUAL_SPACING)
    yardstick = np.minimum(apart, usual)
    # Values that two patients share, or that a table of the cohort's averages would hold, are no one's own.
    to_fillers = view.search(targets, _fillers(real), scale).kth()[0]
    filled = (nearest == 0) | (to_fillers < COPY_RATIO * usual)
    if ranked:
        filled |= filled_in(cohort)[: len(filled)] | _often_extreme(targets)
    # A patient who is mostly gaps, or mostly zeros, is matched by chance.
    differences = (np.abs(targets - real[:, neighbour]) > 0).sum(axis=0)
    yardstick[filled | (differences < min(len(targets) / 2, _LEAST_DIFFERENCES))] = np.nan
    own_ratios = first[measured] / np.minimum(second[measured], usual)
    dimensions = dimension(first[measured], second[measured])
    too_flat = dimensions < _LEAST_DIMENSION and len(targets) < _WIDE
    return Spacing(scale, nearest, apart, yardstick, filled, own_ratios, 0.0 if too_flat else dimensions)


def _fillers(real: Array) -> Array:
    """The rows that stand in for a failed assay: means, medians, limits of detection, and zeros."""
    some = np.sort(real[:, :: -(-real.shape[1] // _ROWS_FOR_MEDIANS)], axis=1)
    medians = some[np.arange(len(some)), _present(some.T) // 2]
    limits = np.where(some[:, 0] == some[:, 1], some[:, 0], medians)
    fillers = column_moments(real)[0], medians, limits, np.zeros(len(real))
    return np.column_stack(fillers).astype(np.float32)


def _often_extreme(ranked: Array) -> Array:
    """An outlier has the same ranks as any other table's outlier, however far apart their values are."""
    tail = _EXTREME_RANKS / np.count_nonzero(_present(ranked))
    return (np.abs(ranked - 0.5) > 0.5 - tail).mean(axis=0) > _MOST_EXTREME + 2 * tail


def own_rows(cohort: Cohort) -> Array:
    """For each target, the real rows of the same patient, padded with −1."""
    return peers(cohort, cohort.real.rows).own_rows
