import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

from privacy_core.usefulness.fidelity import mean_fidelity, measure_fidelity, project
from tests.privacy_models.studies import patients, study_of

REAL, HOLDOUT = patients(200, 0), patients(100, 1)
SHUFFLED = REAL.apply(
    lambda column: column.sample(frac=1, random_state=REAL.columns.get_loc(column.name)).values
)


def fidelity(release, real=REAL, holdout=HOLDOUT, outcome="relapse"):
    study, settings = study_of(real, release, holdout=holdout, outcome=outcome)
    return measure_fidelity(study, study.releases[0], settings)


@pytest.mark.parametrize("holdout", [HOLDOUT, None])
@pytest.mark.parametrize(("outcome", "metric"), [("relapse", "AUC"), ("weight", "concordance")])
def test_a_copy_scores_full(holdout, outcome, metric):
    real = REAL.mask(np.random.default_rng(0).random(REAL.shape) < 0.05).assign(G0=1.5)
    result = fidelity(real.iloc[::-1], real, holdout, outcome)
    assert result.overall == pytest.approx(1, abs=1e-3)
    assert result.prediction.value == pytest.approx(1, abs=1e-3)
    assert (result.skill.metric, result.skill.tested_on) == (
        metric,
        "cohort" if holdout is None else "holdout",
    )
    assert result.skill.real > 0.7


def test_shuffled_columns_keep_only_their_distributions():
    result = fidelity(SHUFFLED)
    assert result.distributions.value == 1
    assert result.correlation.value < 0.1
    assert result.association.value < 0.2


def test_other_patients_score_high_and_a_reversed_outcome_teaches_nothing():
    others = patients(200, 2)
    assert fidelity(others).overall > 0.9
    reversed_outcome = fidelity(others.assign(relapse=others.relapse.map({"yes": "no", "no": "yes"})))
    assert reversed_outcome.prediction.value == 0
    assert reversed_outcome.skill.synthetic < 0.2


def test_distributions_are_the_standard_distances():
    others = pd.concat([patients(80, 2), patients(80, 2).head(30)])

    def likeness(name):
        if pd.api.types.is_numeric_dtype(REAL[name]):
            return 1 - ks_2samp(REAL[name], others[name], method="asymp").statistic
        return (
            1
            - (REAL[name].value_counts(normalize=True) - others[name].value_counts(normalize=True))
            .abs()
            .sum()
            / 2
        )

    each = [likeness(name) for name in REAL]
    assert fidelity(others).distributions.value == pytest.approx((np.mean(each[:5]) + np.mean(each[5:])) / 2)


def test_a_column_that_the_release_lacks_counts_against_it():
    result = fidelity(REAL.assign(relapse=None, weight=np.nan))
    assert result.distributions.value == pytest.approx((3 / 5 + 1) / 2)
    assert (result.prediction.value, result.skill.synthetic) == (0, 0.5)


@pytest.mark.parametrize(("outcome", "reason"), [(None, "No outcome"), ("town", "cannot predict")])
def test_prediction_says_why_it_was_not_measured(outcome, reason):
    result = fidelity(REAL, holdout=patients(600, 1), outcome=outcome)
    assert reason in result.prediction.not_measured
    assert (result.prediction.value, result.overall) == (None, 1)


def test_without_genes_only_the_clinical_measures_stand():
    clinical = REAL.iloc[:, :5]
    result = fidelity(clinical, clinical, None)
    assert result.correlation.not_measured and result.association.not_measured
    assert (result.distributions.value, result.prediction.value) == (1, 1)
    study = study_of(clinical)[0]
    assert project(study, study.releases[0], 0).real.shape == (200, 2)


def test_replicates_are_averaged():
    first, second = fidelity(REAL), fidelity(SHUFFLED)
    mean = mean_fidelity([first, second])
    assert mean.overall == pytest.approx((first.overall + second.overall) / 2)
    assert mean.skill.synthetic == pytest.approx((first.skill.synthetic + second.skill.synthetic) / 2)
    assert mean_fidelity([fidelity(REAL, outcome=None)] * 2).prediction.not_measured


def test_the_projection_is_the_cohorts_principal_components():
    study = study_of(REAL, REAL.head(50))[0]
    points = project(study, study.releases[0], seed=0)
    genes = REAL.iloc[:, 5:]
    left, lengths, _ = np.linalg.svd((genes - genes.mean()) / genes.std(ddof=0), full_matrices=False)
    assert np.abs(points.real) == pytest.approx(np.abs(left * lengths)[:, :2], abs=1e-3)
    assert points.explained == pytest.approx((lengths**2 / np.sum(lengths**2))[:2], abs=1e-5)
    assert points.synthetic == pytest.approx(points.real[:50])
