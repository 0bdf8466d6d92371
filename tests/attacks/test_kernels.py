"""The compiled kernels against naive oracles."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from privacy_core.arrays import windows
from privacy_core.arrays.cholesky import Factor, Symmetric
from privacy_core.arrays.distance import FARTHEST, Gower, gower, spreads
from privacy_core.arrays.grouping import equal_rows
from privacy_core.arrays.moments import column_moments
from privacy_core.arrays.sorting import MISSING, ranks, sorted_columns
from privacy_core.arrays.whitening import directions, own_projections, projections
from privacy_core.attacks.singling_out.predicates import Source

seeds, sizes = st.integers(0, 10_000), st.integers(2, 40)


def gappy(rng, columns, rows, share=0.1):
    values = rng.integers(0, 12, (columns, rows)).astype(np.float32) / 4
    values[:, 1:][rng.random((columns, rows - 1)) < share] = np.nan
    return values


def naive_gower(a, b, ranges, is_category):
    terms = [
        float(not (x == y or (np.isnan(x) and np.isnan(y)))) if category else abs(x - y) / scale
        for x, y, scale, category in zip(a, b, ranges, is_category, strict=True)
    ]
    return np.nanmean(terms)


@given(seeds, sizes, sizes, st.booleans())
def test_gower_matches_the_definition_at_every_prefix(seed, targets, rows, mixed):
    rng = np.random.default_rng(seed)
    left, right = (
        gappy(rng, 30, size).astype(np.float64 if mixed else np.float32) for size in (targets, rows)
    )
    is_category = rng.random(30) < (0.4 if mixed else 0)
    order, ranges = rng.permutation(30), spreads(left, right)
    found = Gower(ranges, order, is_category if mixed else None)(left, right, [15, 30])
    for cut, distances in zip((15, 30), found, strict=True):
        some = order[:cut]
        expected = [
            [naive_gower(a, b, ranges[some], is_category[some]) for b in right[some].T] for a in left[some].T
        ]
        np.testing.assert_allclose(distances, expected, atol=1e-5)


def test_gower_across_many_tiles_and_threads_is_scaled_cityblock():
    left, right = np.random.default_rng(0).normal(size=(2, 4_700, 101)).astype(np.float32)
    ranges = spreads(left, right)
    found = gower(left, right, ranges)
    np.testing.assert_allclose(
        found, cdist(left.T / ranges, right.T / ranges, "cityblock") / 4_700, rtol=1e-5
    )


@given(seeds, sizes, st.integers(0, 30))
def test_equal_rows_are_numbered_as_they_appear_whatever_the_sign_of_a_gap_or_a_zero(seed, rows, columns):
    rng = np.random.default_rng(seed)
    values = gappy(rng, columns, 5)[:, rng.integers(5, size=rows)]
    values[-1:, 0] = 99
    seen = {}
    expected = [seen.setdefault(str(row), len(seen)) for row in values.T.tolist()]
    values = np.where((np.isnan(values) | (values == 0)) & (rng.random(rows) < 0.5), -values, values)
    groups = equal_rows(values[:3].astype(float), values[3:])
    assert groups.of.tolist() == expected
    assert groups.firsts.tolist() == [expected.index(group) for group in range(len(seen))]


def test_a_row_of_gaps_is_nobodys_nearest():
    targets = np.random.default_rng(0).normal(size=(100, 3)).astype(np.float32)
    pool = np.full((100, 2), np.nan, np.float32)
    pool[:, 0], pool[0, 1] = targets[:, 0] + 0.1, targets[0, 0]
    distances = gower(targets, pool, spreads(targets, pool))
    assert distances[0, 0] < distances[0, 1] == FARTHEST


@given(seeds, sizes, st.integers(1, 70))
def test_sorting_ranks_and_moments(seed, rows, columns):
    values = gappy(np.random.default_rng(seed), columns, rows)
    np.testing.assert_array_equal(sorted_columns(values), np.sort(np.fmax(values, MISSING), axis=1))
    expected = (rankdata(values, axis=1, nan_policy="omit") - 0.5) / (~np.isnan(values)).sum(
        axis=1, keepdims=True
    )
    np.testing.assert_allclose(ranks(values), expected, atol=1e-6)
    np.testing.assert_allclose(
        column_moments(values), [np.nanmean(values, 1), np.nanstd(values, 1)], atol=1e-5
    )


@pytest.mark.parametrize(("rows", "columns"), [(1, 70_000), (2, 33_000), (77, 900), (256, 257), (1_025, 70)])
def test_the_sorting_network_sorts(rows, columns):
    values = gappy(np.random.default_rng(rows), columns, rows) * np.float32(-1.5) ** np.arange(rows).clip(
        max=9
    )
    np.testing.assert_array_equal(
        sorted_columns(values), np.sort(np.fmax(values, MISSING).astype("f"), axis=1)
    )


@pytest.mark.parametrize("columns", [13, 40])
def test_windows_compare_the_two_nearest_rows_in_each_run(columns):
    rows = np.random.default_rng(0).normal(size=(columns, 30)).astype(np.float32)
    spans, found = windows.runs(columns), []
    for start, stop in spans:
        held = rows[[min(column, columns - 1) for column in range(start, stop + stop % 2)]].T
        first, second = np.sort(cdist(held[:21], held, "sqeuclidean"), axis=1)[:, 1:3].T
        found.append(np.log((first + 1e-3) / (second + 1e-3)))
    np.testing.assert_allclose(windows.log_ratios(rows[:, :21], rows, spans, np.arange(21)), found, atol=1e-3)


def test_panels_factorise_and_whiten_like_the_whole_matrix():
    x = np.random.default_rng(0).normal(size=(450, 400))
    matrix, whole = Symmetric(400), x.T @ x
    matrix.add(x)
    np.testing.assert_allclose(matrix.columns(1), whole[:, 160:320], atol=1e-9)
    assert matrix.total(330) == pytest.approx(whole[:330, :330].sum())
    inverse = np.linalg.inv(np.linalg.cholesky(whole[:330, :330] + 2 + 0.5 * np.eye(330)))
    for some in (slice(0, 5), slice(200, 330)):
        whitened = Factor(matrix, 330, 0.5, 2).whiten(np.eye(330)[:, some])
        np.testing.assert_allclose(whitened, inverse[:, some], atol=1e-9)


@pytest.mark.parametrize(("count", "cuts"), [(30, [0, 5, 5, 30, 31, 90]), (700, [330, 650, 900, 1_000])])
def test_directions_are_those_of_the_formula_at_every_cut(count, cuts):
    rng = np.random.default_rng(count)
    shared = rng.normal(size=(cuts[-1], 3)) @ rng.normal(size=(3, count))
    scores = (rng.normal(size=shared.shape) + shared).astype(np.float32)
    others = rng.normal(size=(cuts[-1], 7)).astype(np.float32)
    levels = directions(scores, cuts)
    for cut, level, along in zip(cuts, levels, projections(scores, levels, others), strict=True):
        z = scores[:cut].T.astype(float)
        expected = np.linalg.solve(z @ z.T + 0.1 * count * np.eye(count), z)
        expected /= np.maximum(np.linalg.norm(expected, axis=1, keepdims=True), 1e-15)
        np.testing.assert_allclose(along, expected @ others[:cut], atol=1e-3)
        some = np.array([7, 2, 20])
        np.testing.assert_allclose(own_projections(scores, level, some), expected @ z[some].T, atol=1e-3)
        np.testing.assert_allclose(level.own, (expected * z).sum(axis=1), rtol=1e-3)
        np.testing.assert_allclose(level.spread, np.square(expected @ z.T).mean(axis=1), rtol=1e-3)


@pytest.mark.parametrize("count", [23, 37, 50])
def test_a_vector_of_zeros_has_no_direction(count):
    scores = np.random.default_rng(0).normal(size=(90, count)).astype(np.float32)
    scores[:, :3] = 0
    for level in directions(scores, [10, 90]):
        assert not level.own[:3].any() and not level.weights[:3].any() and level.own[3:].all()


def matches(predicates, cells):
    """Predicates × rows."""
    values = cells[predicates.columns]
    low, high, barred = (side[..., None] for side in (predicates.low, predicates.high, predicates.barred))
    return ((low <= values) & (values <= high) & (values != barred)).all(axis=1)


def source_of(seed, rows):
    rng = np.random.default_rng(seed)
    return Source(np.fmax(gappy(rng, 8, rows), MISSING), np.arange(8) < 2), rng


@given(seeds, sizes)
def test_univariate_predicates_are_all_those_that_match_one_row(seed, rows):
    source, rng = source_of(seed, rows)
    expected = 0
    for column, category in zip(source.cells, source.is_category, strict=True):
        expected += (np.unique(column, return_counts=True)[1] == 1).sum()
        numbers = column[column != MISSING]
        expected += (
            0 if category else sum((numbers == end).sum() == 1 for end in (numbers.min(), numbers.max()))
        )
    predicates = source.univariate(np.arange(8), 10_000, rng)
    assert (
        len(set(zip(predicates.columns.flat, predicates.low.flat, predicates.high.flat, strict=True)))
        == expected
    )
    assert len(predicates) == expected
    assert (matches(predicates, source.cells).sum(axis=1) == 1).all()


@pytest.mark.parametrize("width", [2, 3, 8])
def test_multivariate_predicates_are_distinct_match_one_row_and_point_away_from_the_median(width):
    source, rng = source_of(width, 30)
    predicates = source.multivariate(np.arange(8), width, 5_000, 20_000, rng)
    assert (matches(predicates, source.cells).sum(axis=1) == 1).all()
    written = {
        frozenset(zip(*each, strict=True))
        for each in zip(predicates.columns, predicates.low, predicates.high, strict=True)
    }
    assert len(written) == len(predicates) > 20
    assert {len(each) for each in written} == {width}
    for column, low, high in set().union(*written):
        median = np.median(source.cells[column][source.cells[column] != MISSING])
        if source.is_category[column] or low == MISSING:
            assert low == high
        else:
            assert (low > median and high > 1e30) or (high <= median and low < -1e30)


@given(seeds)
def test_credits_go_to_the_only_patient_matched_and_to_held_out_ones_as_if_swapped_in(seed):
    source, rng = source_of(seed, 20)
    cells = np.fmax(gappy(rng, 8, 18), MISSING)
    units = np.array([0, 0, *range(1, 11), 11, 11, *range(12, 16)])  # 11 real patients in 12 rows, 5 held out
    predicates = source.guesses(np.arange(8), 3, 200, rng)
    expected = np.zeros(16)
    for matched in matches(predicates, cells):
        real, held_out = set(units[:12][matched[:12]]), set(units[12:][matched[12:]])
        if len(real) == 1:
            expected[list(real)] += 1
        expected[list(held_out)] += {0: 1, 1: 1 / 11}.get(len(real), 0)
    np.testing.assert_allclose(np.bincount(units, predicates.credits(cells, units, 12, 11)), expected)
