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


def copied(real, release, **choices):
    encounter = encounter_of(table(real), table(release), **choices)
    found = {key: each for name in COPY_CHECKS for key, each in check_copies(encounter, name).items()}
    return set(np.flatnonzero(copied_patients(distinct(found))))


@pytest.mark.parametrize("name", POPULATIONS)
def test_strangers_are_not_copies(name):
    rng, draw = np.random.default_rng(0), POPULATIONS[name]
    assert [copied(draw(rng), draw(rng)) for _ in range(8)] == [set()] * 8


@pytest.mark.parametrize("name", list(POPULATIONS)[:4])
def test_one_noisy_copy_of_the_most_unusual_patient_is_found(name):
    rng, draw = np.random.default_rng(0), POPULATIONS[name]
    real = draw(rng)
    outlier = np.abs(real - real.mean(axis=0)).sum(axis=1).argmax()
    assert copied(real, np.vstack([draw(rng), real[outlier] + 0.2 * noise(rng)[0]])) == {outlier}


@pytest.mark.parametrize("strength", [0.1, 0.5])
def test_patients_who_were_never_profiled_hide_no_copy(strength):
    rng, draw = np.random.default_rng(0), POPULATIONS["one factor"]
    real, others = (np.vstack([draw(rng), np.full((2 * PATIENTS, GENES), np.nan)]) for _ in range(2))
    assert copied(real, others) == set()
    found = copied(real, np.vstack([others, real[:3] + strength * noise(rng)[:3]]))
    assert found >= {0, 1, 2} and len(found) <= 4


@pytest.mark.parametrize(
    ("name", "seed", "profiled"),
    [
        ("one factor", 101, 2),
        ("one factor", 101, PATIENTS),
        ("outliers", 104, PATIENTS),
        ("rare subtypes", 103, PATIENTS),
    ],
)
def test_patients_who_were_never_profiled_fake_no_copy(name, seed, profiled):
    rng, draw = np.random.default_rng(seed), POPULATIONS[name]
    assert not copied(*(np.vstack([draw(rng)[:profiled], np.full((200, GENES), np.nan)]) for _ in range(2)))


def test_patients_who_were_never_profiled_hide_no_row_order():
    rng = np.random.default_rng(0)
    real = np.where(rng.random((300, 1)) < 0.6, np.nan, rng.normal(size=(300, GENES)))
    encounter = encounter_of(table(real), table(real + 2 * rng.normal(size=real.shape)))
    assert check_copies(encounter, "row_order")["row_order", None].patients.all()


@pytest.mark.parametrize("genes", [129, 130, 131])
def test_the_last_few_columns_are_searched_whatever_their_number(genes):
    real, release = np.random.default_rng(0).normal(size=(2, PATIENTS, genes))
    release[:, -6:] = real[::-1, -6:]
    found = check_copies(encounter_of(table(real), table(release)), "few_columns")["few_columns", None]
    assert found.patients.mean() > 0.8 and f"G{genes - 1}" in found.columns


def test_a_layer_that_is_the_same_in_everyone_stops_no_check():
    real = np.hstack([noise(np.random.default_rng(0)), np.zeros((PATIENTS, 15))])
    names = tuple(table(real).filter(like="G"))
    assert len(copied(real, real[::-1], layers={"varied": names[:GENES], "same": names[GENES:]})) == PATIENTS


def test_a_few_coarse_genes_are_linked_beside_many_constant_ones():
    rng = np.random.default_rng(0)
    real, others = (np.pad(rng.poisson(30, (PATIENTS, 20)), ((0, 0), (0, 40))) for _ in range(2))
    found = check_copies(encounter_of(table(real), table(np.vstack([others, real[:2]]))), "records")
    assert np.flatnonzero(found["records", None].patients).tolist() == [0, 1]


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
