"""Each attack's per-patient outcome against a naive reading of its definition."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from privacy_core.attacks.inputs.pool import Pool, peers
from privacy_core.attacks.inputs.scales import standard_scores
from privacy_core.attacks.membership.subspace import subspace_scores
from privacy_core.attacks.outcome import Configuration
from privacy_core.attacks.registry import ATTACKS
from tests.attacks.stage import encounter_of
from tests.privacy_models.studies import patients


def genes(frame):
    return frame.filter(like="G").to_numpy(np.float32).astype(float)


def scores(encounter, method):
    return ATTACKS["membership"].run(encounter)[Configuration("membership", 1.0, method=method)]


def possible_sets(distances, k):
    """Every set of k nearest rows that breaking ties could give."""
    least = np.sort(distances)[:k].sum()
    return [
        set(rows) for rows in combinations(range(len(distances)), k) if distances[list(rows)].sum() <= least
    ]


@pytest.mark.parametrize("k", [1, 2, 3])
def test_linkability_counts_ties_by_their_expectation(k):
    rng = np.random.default_rng(k)
    every = pd.DataFrame(product("ab", "ab", [0, 1], [0, 1]), columns=["x", "y", "G0", "G1"])
    real, release = every.iloc[rng.integers(16, size=30)], every.iloc[rng.permutation(16)[:10]]
    outcome = ATTACKS["linkability"].run(encounter_of(real, release, neighbours=k))[
        Configuration("linkability", 1.0)
    ]
    for patient, found in zip(real.to_numpy(), outcome.real, strict=True):
        unlike = release.to_numpy() != patient
        halves = (possible_sets(half.sum(axis=1), k) for half in (unlike[:, :2], unlike[:, 2:]))
        assert found == pytest.approx(np.mean([bool(one & other) for one, other in product(*halves)]))
    by_chance = np.mean([bool(set(rows) & set(range(k))) for rows in combinations(range(10), k)])
    np.testing.assert_allclose(outcome.baseline, by_chance)


def test_inference_reads_the_nearest_row_and_its_baseline_a_random_one():
    real, release, holdout = patients(40, 0), patients(30, 1), patients(15, 2)
    trials = ATTACKS["inference"].run(encounter_of(real, release, holdout))
    targets = pd.concat([real, holdout])
    ranges = np.ptp(np.vstack([genes(targets), genes(release)]), axis=0)
    nearest = cdist(genes(targets) / ranges, genes(release) / ranges, "cityblock").argmin(axis=1)
    weights = release.weight.to_numpy()
    right = {
        "town": targets.town.to_numpy()[:, None] == release.town.to_numpy(),
        "weight": abs(targets.weight.to_numpy()[:, None] - weights) <= 0.05 * weights,
    }
    for secret, guesses in right.items():
        outcome = trials[Configuration("inference", 1.0, secret=secret)]
        np.testing.assert_array_equal([*outcome.real, *outcome.reference], guesses[np.arange(55), nearest])
        np.testing.assert_allclose(outcome.baseline, guesses[:40].mean(axis=1))


def test_a_date_is_guessed_within_a_twentieth_of_the_cohorts_range():
    real = patients(21, 0).assign(seen=pd.date_range("2020-01-01", periods=21, freq="10D"))
    release = real.assign(seen=real.seen + pd.to_timedelta([10] * 7 + [11] * 14, "D"))
    outcome = ATTACKS["inference"].run(encounter_of(real, release))[
        Configuration("inference", 1.0, secret="seen")
    ]
    assert outcome.real.tolist() == [1] * 7 + [0] * 14


def naive_span(x, rows):
    centred, offset = rows - rows.mean(axis=0), x - rows.mean(axis=0)
    residual = offset - centred.T @ np.linalg.lstsq(centred.T, offset, rcond=1e-9)[0]
    return 1 - residual @ residual / (x @ x)


def naive_mahalanobis(x, rows):
    covariance, offset = np.cov(rows.T), x - rows.mean(axis=0)
    # The ridge is set once, not for each patient left out. Standardised columns have a variance near 1.
    ridge = 1e-6 if rows.shape[1] > len(rows) else 1e-2
    return -offset @ np.linalg.solve(covariance + ridge * np.eye(len(x)), offset)


def naive_reuse(x, rows):
    return (rows == x).any(axis=0).mean()


@pytest.mark.parametrize(
    ("method", "oracle", "width", "tolerance"),
    [
        ("span", naive_span, 60, 1e-4),
        ("value_reuse", naive_reuse, 60, 1e-9),
        ("mahalanobis", naive_mahalanobis, 60, 0.02),
        ("mahalanobis", naive_mahalanobis, 8, 0.02),
    ],
)
def test_membership_scores_with_the_release_and_with_peers_leaving_each_patient_out(
    method, oracle, width, tolerance
):
    real, release = (patients(25, seed, genes=width).round(2) for seed in (0, 1))
    outcome = scores(encounter_of(real, release), method)
    cohort, rows = (
        (genes(each) - genes(real).mean(axis=0)) / genes(real).std(axis=0) for each in (real, release)
    )
    expected = {
        "real": [oracle(x, rows) for x in cohort],
        "reference": [oracle(x, np.delete(cohort, own, axis=0)) for own, x in enumerate(cohort)],
    }
    for side, values in expected.items():
        found = getattr(outcome, side)
        if method == "mahalanobis":  # ours is on another scale
            found = found * np.mean(values) / found.mean()
        np.testing.assert_allclose(found, values, rtol=tolerance, atol=1e-9)


@pytest.mark.parametrize("width", [12, 70])
def test_the_shortcut_for_peers_who_are_targets_changes_no_score(width):
    real, release, holdout = (patients(size, size, genes=width) for size in (26, 30, 12))
    real = real.assign(patient_id=[f"P{number % (20 if width > 30 else 26):03}" for number in range(26)])
    pool = peers(encounter_of(real, release, holdout).cohort, 26)
    plain = Pool(pool.cohort, replace(pool.table), pool.units)
    assert pool.leads_the_targets and not plain.leads_the_targets
    for found, expected in zip(subspace_scores(pool), subspace_scores(plain), strict=True):
        for method in expected:
            np.testing.assert_allclose(found[method], expected[method], rtol=1e-5, atol=1e-8)


@pytest.mark.parametrize("method", ["span", "mahalanobis", "mean_tracing", "variance_tracing"])
def test_a_wild_value_counts_as_a_gap(method):
    real, release, holdout = (patients(40, seed, genes=100) for seed in range(3))
    wild, gap = (
        scores(
            encounter_of(real, release.assign(G0=release.G0.mask(release.index < 2, value)), holdout), method
        )
        for value in (-999_999, np.nan)
    )
    np.testing.assert_allclose(wild.real, gap.real)


def test_a_release_on_another_scale_is_not_wild():
    real = patients(40, 0, genes=30)
    encounter = encounter_of(real, real.assign(**real.filter(like="G") + 1_000))
    assert standard_scores(encounter.cohort, encounter.pool.table, np.arange(30)).min() > 100


def test_value_gap_is_the_mean_log_gap_floored_at_half_a_step():
    real, release = (patients(25, seed, genes=30).round(2) for seed in (0, 1))
    floors = np.array([np.diff(np.unique(column)).min() / 2 for column in genes(real).T])
    gaps = abs(genes(real)[:, None] - genes(release)).min(axis=1)
    expected = -np.log(np.maximum(gaps / floors, 1)).mean(axis=1)
    np.testing.assert_allclose(scores(encounter_of(real, release), "value_gap").real, expected, rtol=1e-4)


def test_peers_are_as_far_as_the_releases_ranges_make_them():
    real, release = patients(25, 0), patients(25, 1)
    ranges = np.ptp(np.vstack([genes(real), genes(release)]), axis=0)
    distances = cdist(genes(real) / ranges, genes(real) / ranges, "cityblock") / 12 + 9 * np.eye(25)
    found = scores(encounter_of(real, release), "nearest").reference
    np.testing.assert_allclose(found, -distances.min(axis=1), rtol=1e-5)


def test_samples_of_one_patient_are_one_unit_and_never_each_others_peers():
    once = patients(30, 0, genes=20).assign(patient_id=[f"P{number:03}" for number in range(30)])
    twice = pd.concat([once, once], ignore_index=True)
    for method in ("nearest", "value_reuse", "value_gap"):
        single, double = (
            scores(encounter_of(real, patients(60, 1, genes=20)), method) for real in (once, twice)
        )
        np.testing.assert_allclose(double.reference, single.reference, rtol=1e-5)
