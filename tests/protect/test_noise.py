"""OpenDP's own noise, which has no seed. No test here fails by chance as often as once in a million runs."""

import inspect

import numpy as np
import opendp.mod
import pandas as pd
import pytest
from scipy.stats import kstest

from privacy_core import protect
from privacy_core.protect.curator import Curator
from privacy_core.protect.model import SHARES
from privacy_core.protect.queries import Query, count


@pytest.fixture
def noise():
    """Takes the place of the seeded one."""


@pytest.mark.parametrize(("patients", "sensitivity"), [(0, 10.0), (5, 6e8)])
def test_an_answer_is_the_exact_one_with_gaussian_noise_of_the_stated_size(patients, sensitivity):
    exact = np.arange(4_000) * 10**9 * patients
    curator = Curator(np.zeros((1, patients)), 1, 1e-6, SHARES)
    answer, noise = curator.ask(Query(lambda records: exact, sensitivity))
    errors = (answer - exact) / noise
    assert errors.std() == pytest.approx(1, abs=0.065)  # 5.8 standard errors
    assert kstest(errors, "norm").pvalue > 1e-8


def test_no_seed_repeats_the_noise(monkeypatch):
    answers, ask = [], Curator.ask

    def overheard(curator, query):
        answer, noise = ask(curator, query)
        answers[-1] += answer.tolist()
        return answer, noise

    monkeypatch.setattr(Curator, "ask", overheard)
    for _ in range(2):
        answers.append([])
        np.random.seed(0)  # noqa: NPY002
        protect(pd.DataFrame({"sex": ["F", "M"] * 500}), {"sex": {"categories": ["F", "M"]}}, 1)
    assert answers[0] != answers[1]
    assert "seed" not in inspect.signature(protect).parameters


@pytest.mark.parametrize(("epsilon", "delta"), [(0.001, 1e-30), (3, 1e-6), (1_000, 0.01)])
def test_the_noise_meets_the_budget_by_another_accountant(epsilon, delta):
    curator = Curator(np.zeros((1, 5)), epsilon, delta, SHARES)
    rho = sum(1 / (2 * curator.ask(count())[1] ** 2) for _ in SHARES)
    # The conversion from Rényi divergence, at its best order.
    order = 1 + np.geomspace(1e-3, 1e7, 200_000)
    spent = order * rho + np.log1p(-1 / order) - (np.log(delta) + np.log(order)) / (order - 1)
    assert spent.min() == pytest.approx(epsilon, rel=1e-4)
    assert rho <= curator.rho


def test_opendp_refuses_a_query_with_too_little_noise(monkeypatch):
    curator = Curator(np.zeros((1, 5)), 1, 1e-6, SHARES)
    noise = curator.noise_for(1)
    monkeypatch.setattr(curator, "noise_for", lambda sensitivity: 0.99 * noise)
    with pytest.raises(opendp.mod.OpenDPException, match="budget"):
        curator.ask(count())
