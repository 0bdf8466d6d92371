"""The cases in which Anonymeter 1.1.0 goes wrong, a test for each row of the table in docs/method.md."""

import io

import numpy as np
import pandas as pd
import pytest

from privacy_core import Settings, examine
from privacy_core.attacks.registry import SCORED_ATTACKS
from privacy_core.attacks.singling_out import multivariate, univariate
from tests.attacks.stage import SMALL, clinical_of, encounter_of, judged, result
from tests.privacy_models.studies import patients

UNIVARIATE, MULTIVARIATE = "singling_out_univariate", "singling_out_multivariate"
REAL = patients(80, 0, genes=40)
GENES = list(REAL.filter(like="G"))


def success(real, release, attack, **configuration):
    return result(judged(real, release, attacks=(attack,)), attack, layer=None, **configuration).success.value


def test_a_copy_with_gaps_on_each_side_is_linked():
    real = REAL.assign(**{f"lab{each}": patients(80, each + 1).weight for each in range(8)})
    masked = [real.mask(np.random.default_rng(seed).random(real.shape) < 0.05) for seed in (1, 2)]
    assert success(*masked, "linkability") > 0.95


def test_a_copy_with_an_empty_gene_is_linked():
    assert success(REAL, REAL.assign(G3=np.nan), "linkability") == 1


@pytest.mark.parametrize(
    "saved",
    [
        lambda table: table.round(4),
        lambda table: table.astype(dict.fromkeys(GENES, np.float32)),
        lambda table: pd.read_csv(io.StringIO(table.to_csv(index=False, float_format="%.15g"))),
    ],
    ids=["4 decimals", "float32", "15 digits"],
)
def test_a_copy_at_another_precision_is_singled_out(saved):
    real = REAL.copy()
    real[GENES] += np.random.default_rng(0).random((80, 40)) / 1_000
    assert success(real, saved(real), UNIVARIATE) > 0.97


def test_a_copy_with_every_row_twice_is_linked():
    assert success(REAL, pd.concat([REAL, REAL]), "linkability") == 1


def test_success_is_over_the_predicates_that_could_be_made():
    common = pd.DataFrame({"town": ["Ayr", "Bath"] * 10, "sex": ["F", "F", "M", "M"] * 5})
    real = pd.concat([common, pd.DataFrame({"town": [f"rare {each}" for each in range(13)], "sex": "F"})])
    found = result(judged(real, real, attacks=(UNIVARIATE,)), UNIVARIATE)
    assert (found.predicates, found.success.value) == (13, pytest.approx(1))


def test_patients_who_share_all_their_values_stay_separate_people():
    twins = pd.concat([REAL, REAL], ignore_index=True)
    assert success(twins, REAL, UNIVARIATE) == success(twins, REAL, MULTIVARIATE) == 0


def test_a_negative_guess_is_judged_like_any_other():
    real = REAL.assign(weight=-REAL.weight)
    assert success(real, real.assign(weight=real.weight * 1.2), "inference", secret="weight") == 0
    assert success(real, real.assign(weight=real.weight * 1.02), "inference", secret="weight") == 1


def test_a_secret_off_by_a_millionth_is_right():
    real = REAL.assign(weight=REAL.weight / 7)
    assert success(real, real.assign(weight=real.weight + 1e-6), "inference", secret="weight") == 1


def test_patients_without_the_secret_are_left_out():
    real, other = (
        each.assign(town=each.town.mask(np.arange(80) % 5 > 0)) for each in (REAL, patients(80, 1, 40))
    )
    found = result(judged(real, other, attacks=("inference",)), "inference", secret="town")
    assert found.patients == 16
    assert found.success.value < 0.2


def test_awkward_names_labels_and_types_work():
    real = REAL.rename(columns={"age": "len", "sex": "*", "weight": "^x$"}).assign(
        town=REAL.town.replace({"Ayr": "Crohn's"}),
        seen=pd.date_range("2001-01-01", periods=80, freq="17D"),
        visits=pd.array([None, *range(79)], dtype="Int64"),
    )
    results = [each for each in judged(real, real).results if each.attack in SCORED_ATTACKS]
    assert {each.secret for each in results} == {None, "len", "*", "^x$", "town", "relapse", "seen", "visits"}
    assert [each.success.value for each in results] == pytest.approx([1] * len(results))


def test_a_smaller_holdout_does_not_fake_singling_out():
    rates = []
    for seed in range(0, 180, 3):
        tables = (patients(size, seed + at, 20).round(2) for at, size in enumerate((160, 160, 40)))
        encounter = encounter_of(*tables, proportions=(1.0,), widths=(3,))
        outcomes = univariate.attack(encounter) | multivariate.attack(encounter)
        rates.append([(outcome.real.mean(), outcome.reference.mean()) for outcome in outcomes.values()])
    successes, references = np.mean(rates, axis=0).T
    assert min(successes) > 0.15
    assert successes == pytest.approx(references, abs=0.02)


def test_risk_by_group_is_about_nothing_without_a_leak():
    real, release, holdout = (patients(300, seed, 20) for seed in range(3))
    run = examine(
        real, {"g": release}, holdout=holdout, clinical=clinical_of(real), settings=Settings(**SMALL)
    )
    results = [risk.result for risk in run.risk_by_group("g", "sex")]
    assert np.mean([each.excess.value for each in results]) < 0.1
    assert not any(each.established for each in results)


def test_no_wins_is_zero_with_its_interval():
    real = patients(30, 0)
    found = result(judged(real, real.assign(weight=real.weight * 2)), "inference", secret="weight").success
    assert (found.value, found.low, found.high) == (0, 0, pytest.approx(0.1135, abs=1e-4))


def test_a_harmless_release_that_is_rounded_shows_no_membership():
    generator = judged(REAL, patients(80, 1, 40).round(2), patients(80, 2, 40), attacks=("membership",))
    assert max(each.success.value for each in generator.results) < 0.65
