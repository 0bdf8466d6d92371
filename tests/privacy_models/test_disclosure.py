import numpy as np
import pandas as pd
import pytest

from privacy_core.privacy_models.disclosure import measure_disclosures
from tests.privacy_models.studies import patients, study_of

CHOSEN = {"quasi_identifiers": ("age", "sex", "town"), "sensitive": ("relapse",)}


def disclosure(real, release, holdout=None, **choices):
    study, settings = study_of(real, release, holdout=holdout, **(CHOSEN | choices))
    return measure_disclosures(study, study.releases[0], settings)[0]


def test_a_hand_worked_join():
    def table(ages, relapses):
        return pd.DataFrame({"age": ages, "relapse": relapses, "G0": np.linspace(0.1, 5.3, len(ages))})

    real = table([30, 31, 32, 33, 34, *[50] * 7], ["yes"] * 4 + [None] + ["no"] * 7)
    # 30 is given away, 31 is ambiguous, 32 is wrong, 33 has no match, 34 no secret, and 50 is not unique.
    release = table([30, 30, 31, 31, 32, 34, *[50] * 6], ["yes", None, "yes", "no", "no", "yes"] + ["no"] * 6)
    result = disclosure(real, release, quasi_identifiers=("age",), kinds={"age": "number"})
    assert (result.patients, result.unique, result.matched, result.disclosed) == (11, 4, 3, 1)
    assert result.success.value == 1 / 11


@pytest.mark.parametrize("holdout", [None, patients(60, 1)])
def test_a_copy_gives_away_every_unique_patient(holdout):
    real = patients(120, 0)
    result = disclosure(real, real, holdout)
    assert result.disclosed == result.unique == (~real.duplicated(["age", "sex", "town"], keep=False)).sum()
    assert result.excess.low > 0.15
    assert result.p_value < 1e-4


@pytest.mark.parametrize(("factor", "given_away"), [(1.04, True), (1.07, False)])
def test_a_numeric_secret_is_given_away_within_the_tolerance(factor, given_away):
    real = patients(60, 0).assign(weight=lambda table: -table.weight)
    result = disclosure(real, real.assign(weight=(real.weight * factor).round(2)), sensitive=("weight",))
    assert result.disclosed == (result.unique if given_away else 0)


@pytest.mark.parametrize("with_holdout", [True, False])
def test_without_a_leak_the_reference_matches_the_success(with_holdout):
    results = [
        disclosure(
            patients(150, seed, 1),
            patients(300, seed + 100, 1),
            patients(75, seed + 200, 1) if with_holdout else None,
        )
        for seed in range(25)
    ]
    success = np.mean([(each.matched_success or each.success).value for each in results])
    assert success > 0.04
    assert np.mean([each.reference.value for each in results]) == pytest.approx(success, abs=0.025)
    assert sum(each.p_value < 0.05 for each in results) <= 3
