"""Looks at each patient for a synthetic row that is their copy, as it stands or in disguise."""

from dataclasses import dataclass, replace

import numpy as np

from privacy_core.arrays.distance import Gower, spreads
from privacy_core.arrays.moments import column_moments
from privacy_core.arrays.nearest import search
from privacy_core.arrays.search_results import Found
from privacy_core.arrays.sorting import ranks
from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.memo import remembered
from privacy_core.attacks.inputs.pool import peers
from privacy_core.attacks.matching.chance import (
    FAINTEST_COPY,
    Excess,
    dimension,
    excess,
    nearer_than_peers,
    ratio_law,
)
from privacy_core.attacks.outcome import Copied
from privacy_core.seeds import stream
from privacy_core.study.model import Release, Table
from privacy_core.values import Array

WIDE = 50  # genes from which rows no longer match by chance
_COPY_RATIO = 0.5
# A ratio of mean distances is settled long before this many genes.
_MOST_GENES = 4_000
_LEAST_CONTINUOUS = 5
_LEAST_DIMENSION = 4
_MOST_TWINS = 0.2
_USUAL_SPACING = 0.6  # a quantile
_LEAST_DIFFERENCES = 20
# A bland row, all zeros say, is close to everyone. A copy is closer to its patient than to anyone else.
_OWNER_RATIO = 0.75
_FEW_ZEROS = 0.08
_FLOOR_STEP = 1 / 64  # coarse enough to hide how each value was rounded
_FEWEST_FAINT = 3
_ROWS_FOR_MEDIANS = 200
# Calls come in blocks that strangers share, so a close row or two proves nothing there.
_FEWEST_SPARSE = 5
_EXTREME_RANKS = 2
_MOST_EXTREME = 0.15  # the share of a patient's columns, beyond chance


@dataclass(frozen=True, eq=False)
class Closeness:
    """One view of the tables."""

    columns: str  # "genes", "clinical values" or "values"
    tests: list[Excess]  # of patients; none where rows match by chance
    nearest_row: Array  # by real row
    ratio: Array  # by real row: the distance to that row over the distance to the nearest other patient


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


def above_floor(genes: Array) -> Array:
    """Each row's values less the least of them, which takes the depth out of log-CPM."""
    return np.rint((genes - np.fmin.reduce(genes)) / _FLOOR_STEP) * _FLOOR_STEP


def _present(matrix: Array) -> Array:
    return (~np.isnan(matrix)).sum(axis=0)


@remembered()
def views_of(encounter: Encounter, ranked: bool) -> list[Closeness]:
    """For each set of columns, widest first. Ranks undo rescaling."""
    cohort = encounter.cohort
    # Record linkage tests the coarse ones. The widest still shows each patient their nearest row.
    views = [view for place, view in enumerate(column_views(cohort)) if view.fine or not (place or ranked)]
    return [_measure(cohort, encounter.file, view, ranked) for view in views]


def close_rows(encounter: Encounter, level: float, ranked: bool = False) -> Copied:
    """The patients to whom a row comes closer than chance allows, alone or by their number."""
    cohort, views = encounter.cohort, views_of(encounter, ranked)
    tests = [(view, test) for view in views for test in view.tests]
    found = [(view, test) for view, test in tests if test.p_value < level / len(tests)]
    if not found:
        return cohort.nobody_copied()
    view, most = max(found, key=lambda each: len(each[1].places) - each[1].by_chance)
    targets = np.flatnonzero(np.isin(cohort.study.people.units, most.places))
    return cohort.copied(targets, view.nearest_row[targets], what=view.columns, by_chance=most.by_chance)


def isolation(cohort: Cohort) -> tuple[Array, Array]:
    """Each real and each held-out patient's distance to the nearest other real patient."""
    return cohort.by_patient(_spacing(cohort, column_views(cohort)[0], ranked=False).nearest)


def filled_in(cohort: Cohort) -> Array:
    """By target: its profile is nobody's own, such as the means that stand in for a failed assay."""
    return _spacing(cohort, column_views(cohort)[0], ranked=False).filled_in


def as_many_as_peers(cohort: Cohort, release: Release) -> Array:
    """Some of the release's rows: more rows alone would make it look closer than the peers.

    Repeated rows are drawn as often as the file has them, as that is how many chances the generator had. Samples
    of one patient are alike, so the peers have only as many chances as there are patients.
    """
    return np.unique(
        stream(cohort.settings.seed, "copies").permutation(release.source_rows)[: cohort.patients]
    )


def least_by_patient(cohort: Cohort, by_row: Array) -> Array:
    """The least over each real patient's samples."""
    least = np.full(cohort.patients, np.nan)
    np.fmin.at(least, cohort.study.people.units, by_row[: cohort.real.rows])
    return least


@remembered()
def column_views(cohort: Cohort) -> list[View]:
    study, none = cohort.study, np.empty(0, np.int64)
    clinical, genes = cohort.usable_clinical, cohort.profile.order if study.genes else none
    genes = genes[
        (np.fmax.reduce(cohort.real.genes, axis=1) > np.fmin.reduce(cohort.real.genes, axis=1))[genes]
    ]
    views, name = [], "values"
    if len(genes) >= WIDE:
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
    genes = real.genes[view.genes]
    floors = np.fmin.reduce(genes, initial=np.nan)
    has_zeros = np.median((genes == floors).sum(axis=0)) > 1 + _FEW_ZEROS * len(genes)
    from_floor = bool(has_zeros) and len(np.unique(floors)) > _LEAST_CONTINUOUS
    least_present = min(_LEAST_CONTINUOUS, int(np.median(_present(view.of(real))) + 1) // 2)
    return replace(view, least_present=least_present, from_floor=from_floor)


@dataclass(frozen=True, eq=False)
class _Spacing:
    """How far apart the real patients are in one view."""

    spreads: Array
    nearest: Array  # a target row: the distance to the nearest other real patient
    apart: Array  # the same, passing over identical patients
    yardstick: Array  # what a row's distance to them is held against; NaN where it would prove nothing
    filled_in: Array
    own_ratios: Array  # how close each one's nearest neighbour comes, beside the next
    dimensions: float = 0.0  # 0 where rows match by chance


@remembered(bulky=True)
def _targets(cohort: Cohort, view: View, ranked: bool) -> Array:
    """The real rows, and in the plain view the held-out ones after them."""
    return ranks(view.of(cohort.real)) if ranked else view.of(cohort.targets)


@remembered()
def _spacing(cohort: Cohort, view: View, ranked: bool) -> _Spacing:
    targets = _targets(cohort, view, ranked)
    real = np.ascontiguousarray(targets[:, : cohort.real.rows])
    scale = spreads(targets)
    own = _own_rows(cohort)[: targets.shape[1]]
    found = _search(view, targets, real, scale, 1 + 2 * own.shape[1], apart=True)
    nearest, (first, neighbour) = found.kth(1, own)[0], found.kth(1, own, apart=True)
    # The next neighbour is another patient again, not a second sample of the first.
    second = found.kth(1, np.hstack([own, own[neighbour]]), apart=True)[0]
    apart, measured = np.where(np.isfinite(second), first, np.nan), np.isfinite(second)
    if not view.fine or (nearest == 0).mean() > _MOST_TWINS or not measured.any():
        return _Spacing(scale, nearest, apart, apart, np.zeros(len(apart), bool), apart[:0])
    # A stranger of the same rare kind is much nearer to an isolated patient than anyone in the cohort is.
    usual = np.nanquantile(apart, _USUAL_SPACING)
    yardstick = np.minimum(apart, usual)
    # Values that two patients share, or that a table of the cohort's averages would hold, are no one's own.
    to_fillers = _search(view, targets, _fillers(real), scale).kth()[0]
    filled = (nearest == 0) | (to_fillers < _COPY_RATIO * usual)
    if ranked:
        filled |= filled_in(cohort)[: len(filled)] | _often_extreme(targets)
    # A patient who is mostly gaps, or mostly zeros, is matched by chance.
    differences = (np.abs(targets - real[:, neighbour]) > 0).sum(axis=0)
    yardstick[filled | (differences < min(len(targets) / 2, _LEAST_DIFFERENCES))] = np.nan
    own_ratios = first[measured] / np.minimum(second[measured], usual)
    dimensions = dimension(first[measured], second[measured])
    too_flat = dimensions < _LEAST_DIMENSION and len(targets) < WIDE
    return _Spacing(scale, nearest, apart, yardstick, filled, own_ratios, 0.0 if too_flat else dimensions)


def _fillers(real: Array) -> Array:
    """The rows that stand in for a failed assay: means, medians, limits of detection, and zeros."""
    some = np.sort(real[:, :: -(-real.shape[1] // _ROWS_FOR_MEDIANS)], axis=1)
    medians = some[np.arange(len(some)), _present(some.T) // 2]
    limits = np.where(some[:, 0] == some[:, 1], some[:, 0], medians)
    fillers = column_moments(real)[0], medians, limits, np.zeros(len(real))
    return np.column_stack(fillers).astype(np.float32)


def _often_extreme(ranked: Array) -> Array:
    """An outlier has the same ranks as any other table's outlier, however far apart their values are."""
    tail = _EXTREME_RANKS / ranked.shape[1]
    return (np.abs(ranked - 0.5) > 0.5 - tail).mean(axis=0) > _MOST_EXTREME + 2 * tail


def _own_rows(cohort: Cohort) -> Array:
    return peers(cohort, cohort.real.rows).own_rows


def _search(
    view: View, targets: Array, rows: Array, scale: Array, places: int = 1, apart: bool = False
) -> Found:
    order = np.arange(len(targets))
    measure = Gower(scale, order, view.is_category)
    return search(targets, rows, measure, order, [len(order)], places, apart=apart)[0]


def _measure(cohort: Cohort, release: Release, view: View, ranked: bool) -> Closeness:
    spacing, real = _spacing(cohort, view, ranked), _targets(cohort, view, ranked)[:, : cohort.real.rows]
    rows = ranks(view.of(release.table)) if ranked else view.of(release.table)
    nearest, nearest_row = _search(view, real, rows, spacing.spreads).kth()
    found = Closeness(view.name, [], nearest_row, nearest / spacing.apart[: len(nearest)])
    if not view.fine:
        return found

    drawn, to_drawn = as_many_as_peers(cohort, release), nearest.copy()
    if len(again := np.flatnonzero(~np.isin(nearest_row, drawn))):
        to_drawn[again] = _search(view, real[:, again], rows[:, drawn], spacing.spreads).kth()[0]
    to_drawn, to_peers = least_by_patient(cohort, to_drawn), least_by_patient(cohort, spacing.nearest)
    many = nearer_than_peers(to_drawn, to_peers, _COPY_RATIO)
    if not spacing.dimensions:
        return replace(found, tests=[many])

    ratios = nearest / spacing.yardstick[: len(nearest)]
    ratios[ratios >= FAINTEST_COPY] = np.nan
    if len(near := np.flatnonzero(~np.isnan(ratios))):
        own = _own_rows(cohort)[near]
        others = _search(view, rows[:, nearest_row[near]], real, spacing.spreads, 1 + own.shape[1])
        ratios[near[nearest[near] > _OWNER_RATIO * others.kth(1, own)[0]]] = np.nan
    ratios, own_ratios = least_by_patient(cohort, ratios), spacing.own_ratios
    law = ratio_law(spacing.dimensions, len(own_ratios))
    tries = max(rows.shape[1], cohort.patients) / len(own_ratios)
    fewest = _FEWEST_SPARSE if cohort.profile.sparse else 1
    # A clear copy stands even if the cohort holds a pair as close, such as one sample measured twice. Ranks squeeze
    # the tails, where two strangers of one rare kind then look alike.
    clear = np.where(ratios < _COPY_RATIO / (2 if ranked else 1), ratios, np.nan)
    few = excess(-clear, own_ratios[:0], law, tries, fewest)
    several = excess(-ratios, -own_ratios, law, tries, max(fewest, _FEWEST_FAINT))
    return replace(found, tests=[few, several, many])
