import math

import numpy as np
import pytest
from scipy.stats import binom

from privacy_core.privacy_models.budget import EXTRA_DELTA, audit_budget, compose_budgets, strength
from privacy_core.settings import Budget

ONE = Budget(epsilon=1)


def audit(scores, budget=ONE, **changes):
    sizes = {"patients": 200, "replicates": 1, "holdout_patients": 50, "confidence": 0.95}
    return audit_budget(budget, scores, **(sizes | changes))


def perfect(members, held_out):
    return np.ones(members), np.zeros(held_out)


def test_epsilon_is_read_against_the_usual_bands():
    bands = [strength(epsilon) for epsilon in (1, 1.01, 3, 3.01, 9.99, 10)]
    assert bands == ["strong", "moderate", "moderate", "weak", "weak", "next to none"]


def test_a_copy_that_declares_epsilon_one_is_refuted():
    random = np.random.default_rng(0)
    real, holdout = random.normal(size=(96, 20)), random.normal(size=(32, 20))
    nearest = [-np.abs(people[:, None] - real).sum(axis=2).min(axis=1) for people in (real, holdout)]
    result = audit([tuple(nearest)] * 20)
    assert result.refuted
    assert result.lower_bound == result.largest_bound > 1
    assert result.summary.startswith("Its maker claims ε = 1. The membership attacks refute that")


@pytest.mark.parametrize("scores", [[], [perfect(20, 3)], [(np.zeros(200), np.zeros(50))]])
def test_an_unrefuted_epsilon_stays_the_makers_claim(scores):
    result = audit(scores)
    assert result.summary.startswith("Its maker claims ε = 1.")
    assert "strong" not in result.summary
    assert result.proven is None


def test_one_strong_attacker_among_many_useless_ones_refutes():
    random = np.random.default_rng(2)
    useless = [(random.normal(size=96), random.normal(size=32)) for _ in range(200)]
    assert not audit(useless).refuted
    assert audit([*useless, (random.normal(4, size=96), random.normal(size=32))]).refuted


def test_a_perfect_attack_is_as_rare_under_its_bound_as_its_share_of_the_error():
    # Two ways and six thresholds (0, 1, 2, 4, 8, 16 of 50) share the 5%.
    bound = audit([perfect(50, 50)], Budget(epsilon=1, delta=0.01)).lower_bound
    false_positive_rate = np.random.default_rng(0).random((200_000, 50)).min(axis=1)
    all_hit = np.minimum(math.exp(bound) * false_positive_rate + 0.01, 1) ** 50
    assert all_hit.mean() == pytest.approx(0.05 / 12, rel=0.1)


def test_a_small_holdout_cannot_refute_and_says_so():
    result = audit([perfect(20, 3)], holdout_patients=3)
    assert not result.refuted
    assert result.largest_bound < 1
    assert "could not be tested" in result.summary


@pytest.mark.parametrize("mechanism", ["randomised_response", "laplace"])
@pytest.mark.parametrize(("members", "held_out", "pairs"), [(100, 30, 10), (3000, 3000, 1)])
def test_a_true_epsilon_of_one_is_rarely_refuted(mechanism, members, held_out, pairs):
    random = np.random.default_rng(1)

    def scores():
        truth = np.repeat([1.0, 0.0], [members, held_out])
        if mechanism == "laplace":
            told = truth + random.laplace(size=len(truth))
        else:
            told = np.where(random.random(len(truth)) < 1 / (1 + math.e), 1 - truth, truth)
        return told[:members], told[members:]

    results = [audit([scores() for _ in range(pairs)]) for _ in range(30)]
    assert sum(result.refuted for result in results) <= 2
    if members > 1000:
        assert 0.6 < np.median([result.lower_bound for result in results]) < 1


def test_tied_or_missing_scores_show_nothing():
    assert audit([(np.zeros(200), np.zeros(50)), (np.full(200, np.nan), np.zeros(50))]).lower_bound == 0


def test_without_a_holdout_there_is_no_bound():
    result = audit([], holdout_patients=0)
    assert (result.lower_bound, result.largest_bound, result.refuted) == (None, None, False)
    assert "holdout" in result.not_measured


def test_remarks_on_delta_unit_and_replicates():
    assert audit([], Budget(epsilon=1, delta=1e-6, one_model=True), replicates=3).remarks == ()
    delta, unit, replicates = audit([], Budget(epsilon=2, delta=0.01, unit="sample"), replicates=3).remarks
    assert "1/200" in delta
    assert "not a patient" in unit
    assert "ε = 6" in replicates


def test_a_budget_per_sample_allows_more_to_a_patient_with_several():
    budget = Budget(epsilon=1, unit="sample")
    assert audit([perfect(200, 50)], budget).refuted
    assert not audit([perfect(200, 50)], budget, most_samples=5).refuted


def test_models_add_up_but_more_rows_of_one_do_not():
    budgets = {"a": Budget(epsilon=1, delta=1e-6), "b": Budget(epsilon=2, one_model=True), "gone": ONE}
    total = compose_budgets(budgets, {"a": 2, "b": 5, "c": 1})
    assert (total.generators, total.models, total.strength) == (("a", "b"), 3, "weak")
    assert (total.basic.epsilon, total.basic.delta) == (4, 2e-6)
    assert "declared for c" in total.remarks[0]
    assert compose_budgets(budgets, {"b": 5}) is None


def test_tight_composition_matches_the_binomial_privacy_loss():
    total = compose_budgets({"a": Budget(epsilon=0.1)}, {"a": 50})
    heads = np.arange(51)
    chances, losses = binom.pmf(heads, 50, 1 / (1 + math.exp(-0.1))), 0.1 * (2 * heads - 50)
    delta = np.sum(chances * np.maximum(1 - np.exp(total.tight.epsilon - losses), 0))
    assert 0.9 * EXTRA_DELTA < delta <= EXTRA_DELTA
    assert total.advanced.epsilon == pytest.approx(4.2428, abs=1e-3)
    assert total.tight.epsilon < total.advanced.epsilon < total.basic.epsilon


def test_huge_budgets_only_add():
    total = compose_budgets({"a": Budget(epsilon=1e4)}, {"a": 2})
    assert (total.basic.epsilon, total.advanced, total.tight) == (2e4, None, None)
    assert not audit(
        [perfect(200, 50)], Budget(epsilon=1e4, delta=0.5, unit="sample"), most_samples=3
    ).refuted
