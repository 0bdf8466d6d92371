"""One copied patient is a leak, so the copy checks must stay quiet on awkward populations."""

import numpy as np
import pandas as pd
import pytest

from privacy_core import read_table
from privacy_core.attacks.registry import COPY_CHECKS
from privacy_core.attacks.runner import check_copies
from privacy_core.stats.findings import copied_patients, distinct
from tests.attacks.stage import encounter_of

PATIENTS, GENES = 60, 80
PATTERNS = np.random.default_rng(0).normal(size=(8, GENES))


def noise(rng):
    return rng.normal(size=(PATIENTS, GENES))


POPULATIONS = {
    "one factor": lambda rng: rng.normal(size=(PATIENTS, 1)) + noise(rng),
    "a dominant factor": lambda rng: 5 * rng.normal(size=(PATIENTS, 1)) + noise(rng),
    "outliers": lambda rng: rng.standard_t(2, (PATIENTS, 3)) @ PATTERNS[:3] + noise(rng),
    "rare subtypes": lambda rng: 4 * PATTERNS[rng.choice(8, PATIENTS, p=[0.86, *[0.02] * 7])] + noise(rng),
    "mostly zeros": lambda rng: rng.poisson(np.exp(rng.normal(size=(PATIENTS, 1)) - 3 + PATTERNS[0])) * 1.0,
}


def table(genes):
    return pd.DataFrame(np.round(genes, 4)).add_prefix("G").assign(sex="F")


def copied(real, release):
    encounter = encounter_of(table(real), table(release))
    found = {key: each for name in COPY_CHECKS for key, each in check_copies(encounter, name).items()}
    return set(np.flatnonzero(copied_patients(distinct(found))))


@pytest.mark.parametrize("name", POPULATIONS)
def test_strangers_are_not_copies(name):
    rng, draw = np.random.default_rng(0), POPULATIONS[name]
    assert [copied(draw(rng), draw(rng)) for _ in range(12)] == [set()] * 12


@pytest.mark.parametrize("name", list(POPULATIONS)[:4])
def test_one_noisy_copy_of_the_most_unusual_patient_is_found(name):
    rng, draw = np.random.default_rng(0), POPULATIONS[name]
    real = draw(rng)
    outlier = np.abs(real - real.mean(axis=0)).sum(axis=1).argmax()
    assert copied(real, np.vstack([draw(rng), real[outlier] + 0.2 * noise(rng)[0]])) == {outlier}


def test_a_copy_of_a_sparse_table_is_found():
    real = POPULATIONS["mostly zeros"](np.random.default_rng(0))
    assert len(copied(real, real[::-1])) > 0.8 * PATIENTS


def test_a_tenth_of_real_patients_under_heavy_noise_is_found_and_nobody_else(shared_data):
    real, others = (
        read_table(shared_data / "leukemia" / name).iloc[:, -300:].to_numpy()
        for name in ("real.csv", "holdout.csv")
    )
    for seed in range(5):
        rng = np.random.default_rng(seed)
        leaked = rng.permutation(96)[:10]
        found = copied(
            real, np.vstack([others, real[leaked] + rng.normal(0, 0.5 * real.std(axis=0), (10, 300))])
        )
        assert len(found) >= 5
        assert found <= set(leaked)
