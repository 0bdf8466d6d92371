"""Whose records stand in a stray table, once its columns are paired with the cohort's.

Both tables come as float32 columns × rows, with the same columns in the same order.
"""

import numpy as np
import pandas as pd

from privacy_core.arrays.grouping import equal_rows
from privacy_core.arrays.moments import column_moments, standardised
from privacy_core.arrays.sorting import ranks
from privacy_core.attacks.file_search.alignment import WORDS_BELOW
from privacy_core.attacks.file_search.coincidence import beyond_chance, coincidence_rate, owners, surprise
from privacy_core.parallel import strides
from privacy_core.study.checks import TELLING_SURPRISE
from privacy_core.study.encoding.precision import find_precision, precision_sample, round_to
from privacy_core.values import Array

_MOST_COLUMNS = 500
_MOST_EXACT_COLUMNS = 60
_FEWEST_FOR_NEAR_COPIES = 20
_FEWEST_DIFFERENCES = 15
_FEWEST_TO_RANK = 10
_NEAR = 0.5  # of the distance to the next patient
_MOST_PAIRS = 50_000_000
_PAIRS_A_PASS = 1 << 21
_SEARCHES = 20
_MOST_COMPONENTS = 30
_EXPLAINED = 0.8


def find_records(cohort: Array, units: Array, other: Array) -> tuple[Array, int]:
    """A flag for each patient whose record stands in the other table, and how many of its rows are such."""
    kept = spread(np.arange(len(cohort)), _MOST_COLUMNS)
    cohort, other = cohort[kept], other[kept]
    patients = np.zeros(units.max() + 1, dtype=bool)
    is_copy = np.zeros(other.shape[1], dtype=bool)
    for whose in (_exact(cohort, units, other), *_near(cohort, units, other)):
        patients[whose[whose >= 0]] = True
        is_copy |= whose >= 0
    return patients, int(is_copy.sum())


def spread(places: Array, most: int) -> Array:
    return places[:: (len(places) - 1) // most + 1] if len(places) else places


def _exact(cohort: Array, units: Array, other: Array) -> Array:
    """For each row of the other table, the one patient it equals beyond chance, or a negative number."""
    rows = cohort.shape[1]
    some = spread(np.arange(len(cohort)), _MOST_EXACT_COLUMNS)
    columns = [pd.factorize(_alike(cohort[at], other[at]), use_na_sentinel=False)[0] for at in some]
    # A column in another coding or unit shares no value, and would spoil every match.
    shared = [codes for codes in columns if codes[rows:].min() <= codes[:rows].max()]
    if not shared:
        return np.full(other.shape[1], -1)
    joint = equal_rows(np.array(shared)).of
    real, offered = joint[:rows], joint[rows:]
    owner = owners(real, units, joint.max() + 1)
    met = owner[np.unique(offered)]
    rate = coincidence_rate(real, units, owner, real[:0], unseen=2)
    if beyond_chance(int((met >= 0).sum()), len(met), 2 * rate, _SEARCHES):
        return owner[offered]
    return np.where(sum(surprise(codes)[rows:] for codes in shared) > TELLING_SURPRISE, owner[offered], -1)


def _alike(ours: Array, theirs: Array) -> Array:
    """Both columns in one array, at the coarser of their precisions."""
    both = np.concatenate([ours, theirs])
    if (both < WORDS_BELOW).any() or not (both > np.floor(both)).any():
        return both
    # The shortest text that gives a float32 shows the decimals that it was written with.
    one, other = (
        find_precision(precision_sample(side).astype(str).astype(np.float64)) for side in (ours, theirs)
    )
    return round_to(both[None].astype(np.float64), one.coarser(other))[0] if one != other else both


def _near(cohort: Array, units: Array, other: Array) -> list[Array]:
    """As `_exact`, for rows that are far nearer to one patient than to any other: by value, and by rank."""
    with np.errstate(invalid="ignore"):
        least, most = np.fmin.reduce(cohort, axis=1), np.fmax.reduce(cohort, axis=1)
        usable = (least > WORDS_BELOW) & (most > least) & (np.fmin.reduce(other, axis=1) > WORDS_BELOW)
    if usable.sum() < _FEWEST_FOR_NEAR_COPIES:
        return []
    cohort, other = np.ascontiguousarray(cohort[usable]), np.ascontiguousarray(other[usable])
    views = [(cohort, other)]
    if other.shape[1] >= _FEWEST_TO_RANK:
        views.append((ranks(cohort), ranks(other)))
        # Counts at another depth differ from the cohort's values by a factor in each row too.
        views.append((ranks(ranks(cohort.T).T), ranks(ranks(other.T).T)))
    return [_nearest(ours, units, theirs) for ours, theirs in views]


def _nearest(cohort: Array, units: Array, other: Array) -> Array:
    moments = column_moments(cohort)
    ours, theirs = (standardised(side, np.arange(len(side)), *moments).T for side in (cohort, other))
    most_rows = max(1, _MOST_PAIRS // len(ours))
    whose = np.full(len(theirs), -1)
    tried = spread(np.arange(len(theirs)), most_rows)
    whose[tried] = _owner_of(ours, units, theirs[tried], np.full(len(tried), -1))
    hits = len(np.unique(whose[whose >= 0]))
    if not hits:
        return whose
    # Where patients come this near one another, so will strangers.
    peers = spread(np.arange(len(ours)), most_rows)
    rate = float(np.mean(_owner_of(ours, units, ours[peers], units[peers]) >= 0))
    is_wide = ours.shape[1] >= 2.5 * _FEWEST_FOR_NEAR_COPIES
    rate += 0 if is_wide and not rate else 1 / len(peers)
    return whose if beyond_chance(hits, len(tried), 2 * rate, _SEARCHES) else np.full(len(theirs), -1)


def _owner_of(cohort: Array, units: Array, rows: Array, own: Array) -> Array:
    """Tables are rows × columns here. Each row's `own` patient is passed over."""
    whose, sizes = np.full(len(rows), -1), np.einsum("ij,ij->i", cohort, cohort)
    for part in strides(len(rows), max(1, _PAIRS_A_PASS // len(cohort))):
        some = rows[part]
        size, each = np.einsum("ij,ij->i", some, some), np.arange(len(some))
        squares = size[:, None] + sizes - 2 * some @ cohort.T
        squares[own[part, None] == units] = np.inf
        first = squares.argmin(axis=1)
        nearest = squares[each, first]
        squares[units[first, None] == units] = np.inf
        second = squares.argmin(axis=1)
        # A bland row is near to a bland patient, and a sparse one to whoever shares its one rare value.
        is_near = nearest < _NEAR**2 * np.minimum(squares[each, second], size)
        differences = (np.abs(some - cohort[second]) > 2 * np.abs(some - cohort[first])).sum(axis=1)
        is_near &= differences >= _FEWEST_DIFFERENCES
        whose[part] = np.where(is_near, units[first], -1)
    return whose


def follows_rows(cohort: Array, genes: Array, other: Array) -> bool:
    """Whether two of the other table's columns are computed from the cohort's `genes`, as its components are.

    Only steps from one row to the next count, so that tables which are merely sorted alike do not.
    """
    if cohort.shape[1] != other.shape[1] or min(cohort.shape[1], len(genes)) < _FEWEST_FOR_NEAR_COPIES:
        return False
    ours, theirs = (
        np.nan_to_num(
            np.diff(np.where(side > WORDS_BELOW, side, np.nan)[:, :_MOST_COLUMNS].astype(np.float64))
        )
        for side in (cohort[spread(genes, 4 * _MOST_COLUMNS)], other[:_MOST_COMPONENTS])
    )
    components = np.linalg.eigh(ours.T @ ours)[1][:, -min(_MOST_COMPONENTS, len(ours), ours.shape[1] // 5) :]
    explained = ((theirs @ components) ** 2).sum(axis=1) > _EXPLAINED * (theirs**2).sum(axis=1)
    return bool((explained & (np.count_nonzero(theirs, axis=1) > theirs.shape[1] / 2)).sum() >= 2)
