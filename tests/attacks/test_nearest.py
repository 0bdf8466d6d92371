"""The search for nearest rows, by every route, against the whole matrix of distances."""

import numpy as np
import pytest

from privacy_core.arrays import boxes, nearest
from privacy_core.arrays.distance import Gower, Overlap, spreads
from privacy_core.arrays.integer_screen import Screen
from privacy_core.arrays.nearest import search

TARGETS, ROWS = 170, 260


def tables(kind, seed):
    """Targets, rows and their measure. The first rows are copies of the first targets."""
    rng, count = np.random.default_rng(seed), TARGETS + ROWS
    columns, is_category = {"wide": 300, "outlier": 100, "sparse": 40, "gaps": 14}.get(kind, 6), None
    if kind in ("wide", "outlier", "few genes"):
        values = rng.normal(size=(columns, 3)) @ rng.normal(size=(3, count)) + rng.normal(
            size=(columns, count)
        )
        values[:, -1] *= 1e6 if kind == "outlier" else 1
        values = (values + 1_000).astype(np.float32)
    elif kind == "sparse":
        values = (rng.random((columns, count)) < 0.02).astype(np.float32)
    else:
        is_category = np.arange(columns) < (2 if kind == "ties" else 0)
        values = rng.integers(3 if kind == "ties" else 40, size=(columns, count)).astype(float)
        values[rng.random(values.shape) < rng.choice([0.02, 0.02, 0.9], count)] = np.nan
    targets, rows = values[:, :TARGETS].copy(), values[:, TARGETS:].copy()
    rows[:, :20] = targets[:, :20]
    order = rng.permutation(columns)
    measure = Overlap(targets, order) if kind == "sparse" else Gower(spreads(targets), order, is_category)
    return targets, rows, measure, order, [1, columns // 2, columns] if columns < 50 else [70, columns]


@pytest.fixture(params=["in full", "by shortcuts"])
def route(request, monkeypatch):
    if request.param == "by shortcuts":
        monkeypatch.setattr(nearest, "_BOXES_FROM_ROWS", 0)
        monkeypatch.setattr(nearest, "_SCREEN_FROM_CELLS", 0)
        monkeypatch.setattr(boxes, "_ROWS_A_BOX", 12)


def barred_and_masked(distances, samples):
    barred = np.arange(TARGETS)[:, None] + np.arange(samples)
    barred[::3, 1:] = -1
    distances = distances.copy()
    target, place = np.nonzero(barred >= 0)
    distances[target, barred[target, place]] = np.inf
    return barred, distances


KINDS = ["wide", "outlier", "few genes", "sparse", "ties", "gaps"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("k", "samples"), [(1, 0), (1, 1), (3, 2)])
def test_reach_and_ties_are_those_of_the_whole_matrix(route, kind, k, samples):
    targets, rows, measure, order, cuts = tables(kind, k + samples)
    values, low = np.arange(ROWS) % 7, np.arange(TARGETS) % 5
    sets = []
    for found, whole in zip(
        search(targets, rows, measure, order, cuts, k + samples), measure(targets, rows, cuts), strict=True
    ):
        barred, distances = barred_and_masked(whole, samples)
        reach, row = found.kth(k, barred)
        np.testing.assert_array_equal(reach, np.sort(distances, axis=1)[:, k - 1])
        if not samples:
            np.testing.assert_array_equal(row, distances.argmin(axis=1))
        reach[5] = np.nan
        for strictly, mask in ((False, distances <= reach[:, None]), (True, distances < reach[:, None])):
            within = found.within(reach, barred, strictly=strictly)
            np.testing.assert_array_equal(within.sizes, mask.sum(axis=1))
            between = (values >= low[:, None]) & (values < low[:, None] + 2)
            np.testing.assert_array_equal(
                within.count_between(values, low, low + 2), (mask & between).sum(axis=1)
            )
            sets.append((within, mask))
    for (first, one), (second, other) in zip(sets, sets[::-1], strict=True):
        np.testing.assert_array_equal(first.count_shared(second), (one & other).sum(axis=1))
        np.testing.assert_array_equal(first.count_shared(sets[0][0]), (one & sets[0][1]).sum(axis=1))


@pytest.mark.parametrize("kind", KINDS)
def test_rows_at_no_distance_can_be_passed_over(route, kind):
    targets, rows, measure, order, cuts = tables(kind, 0)
    barred, distances = barred_and_masked(measure(targets, rows, cuts[-1:])[0], 1)
    (found,) = search(targets, rows, measure, order, cuts[-1:], 3, apart=True)
    np.testing.assert_array_equal(found.kth(1, barred)[0], distances.min(axis=1))
    ascending = np.sort(np.where(distances > 0, distances, np.inf), axis=1)
    for k in (1, 2):
        np.testing.assert_array_equal(found.kth(k, barred, apart=True)[0], ascending[:, k - 1])


def test_the_screens_bound_holds_and_is_tight_enough_to_serve():
    targets, rows, measure, order, cuts = tables("wide", 0)
    screen = Screen(targets, rows, measure.spreads, order, cuts)
    step = (np.ptp(np.hstack([targets, rows]), axis=1) / measure.spreads).max() / 2047
    exact = measure(targets, rows, cuts)
    for cut, distances, (estimates, error) in zip(
        cuts, exact, screen.estimates(slice(0, TARGETS)), strict=True
    ):
        assert (abs(estimates - distances * cut / step) <= error[:, None]).all()
        assert error.max() < 0.7 * cut


def test_thousands_of_ties_are_kept_in_a_few_entries():
    rng = np.random.default_rng(0)
    targets, rows = rng.integers(2, size=(2, 2, 20_000)).astype(float)
    targets[0, :5_000], rows[1] = np.nan, rng.random(20_000)
    measure = Gower(np.ones(2), np.array([0, 1]))
    (found,) = search(targets, rows, measure, measure.order, [1])
    nobody = np.empty((20_000, 0), np.int64)
    sizes = found.within(found.kth()[0], nobody).sizes
    assert len(found.group) == 3 and sizes.min() > 9_000 and (sizes[:5_000] == 20_000).all()
