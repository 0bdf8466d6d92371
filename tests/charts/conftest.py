from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from privacy_core import Settings, examine, run_trials
from privacy_core.assessment.run import add_second_opinion
from privacy_core.settings import Budget
from tests.charts.names import COPY, FRESH, LABEL, SECRET
from tests.pages.cohorts import SMALL_RUN, patients
from tests.test_trials import REAL, keeping_means

RUN = SMALL_RUN | {"proportions": [0.5, 1.0], "widths": [3, 10]}
WITH_COUNTS = RUN | {"gene_counts": True}


def table(seed, rows=60, genes=60):
    frame = patients(seed, rows, genes).rename(columns={"relapse": SECRET})
    return frame.assign(**{SECRET: np.where(frame[SECRET] == "yes", LABEL, "no")})


def release(seed, **size):
    return table(seed, **size).drop(columns="patient_id")


def _full():
    settings = Settings(
        **WITH_COUNTS,
        quasi_identifiers=["age", "sex"],
        sensitive=[SECRET],
        subgroups=[SECRET],
        outcome="sex",
        inference_model="linear",
        gene_sets={LABEL: [f"GENE{number}" for number in range(20)]},
        budgets={COPY: Budget(epsilon=0.5), FRESH: Budget(epsilon=1)},
    )
    releases = {COPY: release(0).sample(frac=1, random_state=0), FRESH: [release(2), release(3)]}
    return examine(table(0), releases, holdout=table(1), settings=settings)


def _no_genes():
    """No holdout either, one generator, and Anonymeter's full protocol."""
    settings = Settings(**SMALL_RUN | {"predicates": 20, "widths": [2]}, quasi_identifiers=["age", "sex"])
    run = examine(table(0, genes=0), {FRESH: release(2, genes=0)}, settings=settings)
    # Anonymeter's other attacks would first spend seconds on compiling.
    fewer = settings.model_copy(update={"attacks": ("singling_out_univariate", "singling_out_multivariate")})
    narrowed = replace(run, assessment=run.assessment.model_copy(update={"settings": fewer}))
    opinion = add_second_opinion(narrowed, "full").assessment.second_opinion
    return replace(run, assessment=run.assessment.model_copy(update={"second_opinion": opinion}))


def _bare():
    """Nearly everything is switched off, and one release is refused."""
    settings = Settings(**RUN, attacks=["linkability"], fidelity=False, privacy_models=False)
    return examine(table(0), {FRESH: release(2), COPY: release(2).add_prefix("other ")}, settings=settings)


def _trials():
    """No holdout: the reference is trial runs of a generator that repeats the cohort's averages."""
    trials = run_trials(REAL, keeping_means)
    settings = Settings(**RUN, quasi_identifiers=["age"], sensitive=["sex"])
    return examine(
        REAL, {FRESH: keeping_means(REAL)}, trials={FRESH: trials}, clinical=["age", "sex"], settings=settings
    )


@pytest.fixture(scope="session")
def runs():
    makers = {"full": _full, "no genes": _no_genes, "bare": _bare, "trials": _trials}
    return cache(lambda name: makers[name]())


@pytest.fixture
def assessment(runs):
    return runs("full").assessment
