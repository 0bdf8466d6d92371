"""Each of these fails when Anonymeter moves something that `second_opinion/internals.py` relies on."""

import numpy as np
import pandas as pd
import pytest

from privacy_core.second_opinion.internals import Draws, contained

evaluators = pytest.importorskip("anonymeter.evaluators")

TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 3)), columns=list("abc"))


def singled_out(mode, draws, wanted):
    evaluator = evaluators.SinglingOutEvaluator(TABLE, TABLE, n_attacks=wanted, n_cols=2, seed=draws)
    return [str(query) for query in evaluator.evaluate(mode).queries()]


def test_its_log_says_how_many_predicates_it_could_make():
    with contained(0) as shortfall:
        queries = singled_out("univariate", Draws(0, lambda: None), 100)
    assert shortfall.made == len(queries) == 3 * (12 + 2)


@pytest.mark.parametrize("mode", ["univariate", "multivariate"])
def test_it_draws_its_predicates_from_the_generator_that_it_is_given(mode):
    draws = [Draws(seed, lambda: None) for seed in (0, 0, 1)]
    with contained(0):
        first, again, other = (singled_out(mode, each, 10) for each in draws)
    assert first == again != other
    assert draws[0].draws


def test_it_samples_patients_from_numpys_global_generator():
    def attacked(seed):
        with contained(seed):
            evaluator = evaluators.LinkabilityEvaluator(TABLE, TABLE[:6], (["a"], ["b"]), n_attacks=4)
            return evaluator.evaluate(n_jobs=1).results().n_success

    wins = [attacked(seed) for seed in range(6)]
    assert wins == [attacked(seed) for seed in range(6)] and len(set(wins)) > 1
