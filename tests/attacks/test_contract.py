"""What every registered attack, membership method and copy check must do."""

import numpy as np
import pandas as pd
import pytest

from privacy_core import Settings, assess, parallel
from privacy_core.attacks.matching.chance import LEVEL
from privacy_core.attacks.outcome import NotMeasured
from privacy_core.attacks.registry import ATTACKS, COPY_CHECKS, MEMBERSHIP, METHODS
from privacy_core.attacks.spec import LEAK_KINDS
from privacy_core.presentation.charts.curves import risk_chart
from privacy_core.presentation.charts.exhibits import View
from tests.attacks.stage import SMALL, encounter_of
from tests.privacy_models.studies import CLINICAL, patients

ROWS, FRESH, HOLDOUT = (patients(90, seed, genes=200) for seed in range(3))
NAMES = [f"MRN{number}" for number in np.random.default_rng(0).choice(10**7, len(ROWS), replace=False)]
REAL, GENES = ROWS.assign(patient_id=NAMES), ROWS.filter(like="G")
PARTLY = pd.concat([ROWS[:30], FRESH[30:]], ignore_index=True)
PLAYED = [(name, None) for name in ATTACKS if name != MEMBERSHIP.name] + [
    (MEMBERSHIP.name, name) for name in METHODS
]

each_played = pytest.mark.parametrize(("attack", "method"), PLAYED)
each_check = pytest.mark.parametrize("check", COPY_CHECKS.values(), ids=list(COPY_CHECKS))


def shuffled(table):
    return table.sample(frac=1, random_state=0)


def assessed(releases, real=ROWS, holdout=HOLDOUT, seed=0):
    settings = Settings(**SMALL, seed=seed, remeasure_noise=0, proportions=(0.5, 1))
    clinical = [name for name in CLINICAL if name in real]
    return assess(real, releases, holdout=holdout, clinical=clinical, settings=settings)


def results(assessment, generator, attack, method):
    return [
        each
        for each in assessment.generator(generator).results
        if (each.attack, each.method) == (attack, method)
    ]


@pytest.fixture(scope="module")
def usual():
    return assessed({"copy": shuffled(ROWS), "fresh": FRESH, "partly": PARTLY})


@pytest.fixture(scope="module")
def reordered():
    return assessed({"partly": shuffled(PARTLY)}, shuffled(ROWS), shuffled(HOLDOUT))


@pytest.fixture(scope="module")
def reseeded():
    return assessed({"partly": PARTLY}, seed=1)


@pytest.fixture(scope="module")
def without_holdout():
    return assessed({"fresh": FRESH}, holdout=None)


@pytest.fixture(scope="module")
def on_one_thread():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parallel, "cores", lambda: 1)
        return assessed({"partly": PARTLY})


@each_played
def test_it_finds_an_exact_copy(usual, attack, method):
    assert any(each.established for each in results(usual, "copy", attack, method))


@each_played
def test_it_is_quiet_on_fresh_patients(usual, attack, method):
    found = results(usual, "fresh", attack, method)
    assert all(each.success and not each.established for each in found) and found


@each_played
def test_it_decides_against_peers_only_with_a_margin_in_their_favour(without_holdout, attack, method):
    has_margin = METHODS[method].favour is not None if method else attack == "completion"
    found = results(without_holdout, "fresh", attack, method)
    assert any(each.adjusted_p_value is not None for each in found) == has_margin


@each_played
def test_it_is_the_same_on_one_thread(usual, on_one_thread, attack, method):
    def figures(assessment):
        return [(each.success, each.reference) for each in results(assessment, "partly", attack, method)]

    assert figures(on_one_thread) == figures(usual)


@each_played
def test_it_is_the_same_under_row_order_but_for_what_it_draws_at_random(
    usual, reordered, reseeded, attack, method
):
    first, second, redrawn = (
        results(each, "partly", attack, method)[-1].success for each in (usual, reordered, reseeded)
    )
    allowed = 1e-3 if redrawn == first else (first.high - first.low) / 2
    assert second.value == pytest.approx(first.value, abs=allowed)


@each_played
def test_it_gives_a_reason_for_what_it_cannot_use(attack, method):
    """The release has no genes, and no value that only one row has."""
    release = pd.DataFrame(np.indices((2,) * 4).reshape(4, -1).T, columns=list("abcd")).assign(
        G0=np.nan, G1=np.nan
    )
    real = release.assign(G0=np.arange(16) / 7, G1=np.arange(16) / 3)
    trials = ATTACKS[attack].run(encounter_of(real, release, widths=(2,)))
    found = [outcome for key, outcome in trials.items() if key.method == method]
    assert all(isinstance(each, NotMeasured) and each.reason for each in found) and found


@each_played
def test_it_has_a_chart(usual, attack, method):
    assert risk_chart(View(usual), attack, method).figure is not None


@pytest.mark.parametrize(
    "spec", [*ATTACKS.values(), *METHODS.values(), *COPY_CHECKS.values()], ids=lambda spec: spec.name
)
def test_it_has_all_its_words(spec):
    assert spec.title and spec.holds and spec.finding and spec.leak_kind in LEAK_KINDS
    assert all(text.endswith(".") for text in (spec.sentence, spec.cause, spec.advice))


@pytest.fixture(scope="module")
def planted():
    releases = {
        "exact": ROWS,
        "logged": shuffled(ROWS.assign(**np.log(GENES))),
        "named": FRESH.assign(patient_id=NAMES),
        "beside": FRESH.join(GENES.add_prefix("source of ")),
    }
    return {name: encounter_of(REAL, release) for name, release in releases.items()}


@each_check
def test_a_check_finds_what_it_claims_to(planted, check):
    found = {name: check.check(each, LEVEL).patients.mean() for name, each in planted.items()}
    assert max(found.values()) > 0.8
    assert found["exact"] > 0.8 or check.kind != "copied" or not check.in_table


@each_check
def test_a_check_is_quiet_on_fresh_patients(check):
    assert not check.check(encounter_of(REAL, FRESH), LEVEL).patients.any()


@each_check
def test_a_check_finds_the_same_patients_in_any_row_order(check):
    first, second = (
        check.check(encounter_of(REAL, shuffled(PARTLY)[::step]), LEVEL).patients for step in (1, -1)
    )
    assert first[:30].tolist() == second[:30].tolist()


@each_check
def test_a_check_accuses_nobody_from_too_little(check):
    found = check.check(encounter_of(ROWS[["sex", "age"]], FRESH[["sex", "age"]]), LEVEL)
    assert found.reason if isinstance(found, NotMeasured) else not found.patients.any()


def test_the_settings_know_every_registered_name():
    assert (Settings().attacks, Settings().membership_methods) == (tuple(ATTACKS), tuple(METHODS))
