"""Intervals and tests against SciPy, scikit-learn, published examples and simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.stats import fisher_exact
from sklearn.metrics import roc_auc_score

from privacy_core.attacks.outcome import Configuration, Outcome
from privacy_core.stats import intervals
from privacy_core.stats.auc import auc, mann_whitney, roc
from privacy_core.stats.estimators import estimate
from privacy_core.stats.power import CLEARING_EXCESS, detectable_excess, smallest_split

counts = st.integers(1, 200).flatmap(lambda trials: st.tuples(st.integers(0, trials), st.just(trials)))


@given(counts)
def test_wilson(count):
    found, expected = intervals.wilson(*count, 0.9), stats.binomtest(*count).proportion_ci(0.9, "wilson")
    assert (found.value, found.low, found.high) == pytest.approx((count[0] / count[1], *expected), abs=1e-9)


@given(counts, counts)
def test_fisher(ours, theirs):
    table = [[wins, trials - wins] for wins, trials in (ours, theirs)]
    expected = stats.fisher_exact(table, alternative="greater").pvalue
    assert intervals.fisher(*ours, *theirs) == pytest.approx(expected, abs=1e-6)


def test_the_excess_interval_is_koopmans():
    # His example: 36 of 40 against 16 of 80 gives a ratio between 2.94 and 7.15. Here those are failures.
    excess = intervals.excess_of_wins(64, 80, 4, 40, 0.95)
    assert [1 / (1 - end) for end in (excess.low, excess.value, excess.high)] == pytest.approx(
        [2.94, 4.5, 7.15], abs=0.01
    )


@pytest.mark.parametrize(("reference", "excess"), [(0.02, 0), (0.6, 0), (0.3, 0.2), (0.05, 0.9)])
def test_excess_intervals_cover_the_truth_with_a_small_holdout(reference, excess):
    rng, success = np.random.default_rng(0), reference + excess * (1 - reference)
    of_wins = [
        intervals.excess_of_wins(rng.binomial(100, success), 100, rng.binomial(20, reference), 20, 0.95)
        for _ in range(300)
    ]
    of_rates = [
        intervals.excess_of_rates(
            rng.poisson(1_000 * success) / 1_000, 100, rng.poisson(200 * reference) / 200, 20, 0.1, 0.95
        )
        for _ in range(300)
    ]
    for found in (of_wins, of_rates):
        assert np.mean([each.low <= excess <= each.high for each in found]) > 0.92
        assert np.mean([each.high - each.low for each in found]) < 0.45


@pytest.mark.parametrize("leaked", [0, 0.03, 0.3])
def test_part_wins_narrow_the_interval_which_still_covers_a_leak(leaked):
    rng, found = np.random.default_rng(0), []
    for _ in range(300):
        real, reference = rng.beta(6, 6, (2, 100))
        outcome = Outcome("wins", np.where(rng.random(100) < leaked, 1, real), reference, peer=False)
        found.append(estimate(Configuration("inference"), outcome, 0.95).excess)
    assert np.mean([each.low <= leaked <= each.high for each in found]) > 0.92
    coin_tosses = intervals.excess_of_wins(50 + 50 * leaked, 100, 50, 100, 0.95)
    assert np.mean([each.high - each.low for each in found]) < 0.6 * (coin_tosses.high - coin_tosses.low)


def test_holm():
    assert intervals.holm([0.04, 0.01, 0.03, 0.005, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.9])


@given(st.integers(0, 1_000))
def test_auc_and_its_test_with_ties(seed):
    rng = np.random.default_rng(seed)
    members, others = rng.integers(1, 9, 40).astype(float), rng.integers(0, 8, 15).astype(float)
    area = auc(members, others, 0.95).value
    assert area == pytest.approx(roc_auc_score([1] * 40 + [0] * 15, [*members, *others]))
    expected = stats.mannwhitneyu(members, others, alternative="greater", method="asymptotic").pvalue
    assert mann_whitney(members, others) == pytest.approx(expected)


@pytest.mark.parametrize("shift", [0, 1, 3])
def test_auc_intervals_cover_the_truth(shift):
    rng, truth = np.random.default_rng(0), stats.norm.cdf(shift / 2**0.5)
    found = [auc(rng.normal(shift, size=96), rng.normal(size=32), 0.95) for _ in range(300)]
    assert np.mean([each.low <= truth <= each.high for each in found]) > 0.92


def test_the_true_positive_rate_is_read_where_no_held_out_patient_is_accused():
    curve = roc(np.arange(10.0, 30), np.arange(19.0), 0.95)
    assert (curve.lowest_false_positive_rate, curve.true_positive_rate.value) == (0.05, 11 / 20)
    assert curve.true_positive_rates[-1] == 1


def test_the_detectable_excess_is_found_four_times_in_five():
    excess, rng = detectable_excess(96, 32), np.random.default_rng(0)
    shift = stats.norm.ppf((1 + excess) / 2) * 2**0.5
    found = [mann_whitney(rng.normal(shift, size=96), rng.normal(size=32)) < 0.05 / 100 for _ in range(400)]
    assert excess == pytest.approx(0.5, abs=0.03)
    assert 0.75 < np.mean(found) < 0.9


def test_the_advised_split_is_the_smallest_that_serves_what_is_left_of_the_cohort():
    held = smallest_split(200)
    assert detectable_excess(200 - held, held) <= CLEARING_EXCESS < detectable_excess(201 - held, held - 1)
    assert smallest_split(60) is None


@pytest.mark.parametrize(
    "counts",
    [(0, 10, 0, 5), (10, 10, 5, 5), (7, 20, 1, 30), (3, 96, 9, 32), (900, 3_000, 40, 750), (1, 1, 0, 1)],
)
def test_fishers_test_is_scipys(counts):
    wins, tries, others, other_tries = counts
    table = [[wins, tries - wins], [others, other_tries - others]]
    assert intervals.fisher(*counts) == pytest.approx(fisher_exact(table, "greater").pvalue, rel=1e-8, abs=0)
