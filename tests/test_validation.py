"""docs/validation.md's claims at small scale, on other seeds than its own."""

from itertools import product

import pandas as pd
import pytest

from benchmarks.validation import adversaries, agreement, awkward, draws, public, summaries, zoo
from benchmarks.validation.scenarios import POPULATIONS
from privacy_core import Settings, assess

# method.md's AUCs for `nearest`, `span` and `value_reuse`, measured by another implementation.
KNOWN_AUCS = {
    "gaussian_copula_0": (0.70, 0.96, 0.85),
    "ctgan_0": (0.52, 0.53, 0.97),
    "tvae_0": (0.70, 0.73, 0.84),
    "smotenc_0": (0.85, 0.91, 0.50),
    "cart_0": (0.73, 0.65, 1.00),
}
FEWER_PREDICATES = Settings(
    predicates=1_000, gene_counts=False, remeasure_noise=0, fidelity=False, privacy_models=False
)
FIRST_SEED = 10_000
KINDS = ["records", "attributes", "membership"]


def seeds(count):
    return range(FIRST_SEED, FIRST_SEED + count)


@pytest.fixture(scope="module")
def harmless():
    return pd.concat(draws.no_leak(*case, FIRST_SEED) for case in product(POPULATIONS, draws.HOLDOUTS))


def test_harmless_releases_are_seldom_leaks_and_never_cleared_without_a_holdout(harmless):
    verdicts = summaries.verdicts(harmless, ["population", "holdout"]).groupby("holdout").sum()
    assert (verdicts["leak"] <= 0.08 * verdicts.sum(axis=1)).all()
    assert verdicts["no_leak_found"][0] == 0
    assert verdicts["no_leak_found"][100] > verdicts.sum(axis=1)[100] / 2


def test_intervals_cover_no_leak(harmless):
    covered = summaries.intervals(harmless, leak=False)["covered"]
    assert covered.groupby("attack").mean().min() >= 0.9


def test_intervals_cover_a_planted_leak_and_are_not_too_wide():
    rows = pd.concat(draws.planted_chance(holdout, draw) for holdout in draws.HOLDOUTS for draw in seeds(8))
    found = summaries.intervals(rows, leak=True).groupby("attack").mean()
    assert found["covered"].min() >= 0.9
    assert found["ratio"].max() <= 1.5


def test_planted_rows_are_leaks_of_their_share():
    rows = pd.concat(draws.planted_shares(holdout, FIRST_SEED) for holdout in draws.HOLDOUTS)
    assert set(rows["verdict"]) == {"leak"}
    recovered = summaries.recovered_shares(rows).groupby("generator").mean()
    errors = pd.concat(recovered.loc[f"{share:.0%}, exact"] - share for share in draws.SHARES)
    # A mean of three draws has a standard error of about 0.06.
    assert errors.abs().max() < 0.15
    assert abs(errors.mean()) < 0.05


def test_awkward_settings_seldom_raise_an_alarm():
    rows = pd.concat(awkward.trial(scenario, FIRST_SEED) for scenario in awkward.SCENARIOS)
    assert (rows["verdict"] == "leak").sum() <= 1
    assert (rows["verdict"] == "no_leak_found").sum() >= 5


@pytest.mark.parametrize("adversary", list(adversaries.ADVERSARIES)[:4])
def test_copies_written_to_slip_past_are_found(adversary):
    assert adversaries.trial(adversary, FIRST_SEED)["kind"].item() == "records"


@pytest.fixture
def folder(shared_data):
    if not (shared_data.parent / "leaks").is_dir():
        pytest.skip("the releases to catch are not in ../shared/leaks")
    return shared_data.parent / "leaks"


def test_a_model_of_a_patients_look_alike_is_no_blurred_copy(folder):
    twin = zoo.load(folder, "disclosure")["make"]("gaussian", 0, harmless=True)
    settings = FEWER_PREDICATES.model_copy(update={"seed": 0, "attacks": ("linkability",)})
    found = assess(twin.real, {"twin": twin.releases}, clinical=twin.clinical, settings=settings)
    assert found.generators[0].copied.value == 0


def test_the_zoo_leaks_and_its_twins_do_not(folder):
    rows = pd.concat(zoo.trial(folder, case, "whole", FIRST_SEED) for case in zoo.load(folder)["CASES"])
    verdicts = rows.groupby("generator")["verdict"]
    assert set(verdicts.get_group("leak")) == {"leak"}
    assert (verdicts.get_group("twin") == "leak").sum() <= 1


def test_on_clean_tables_we_agree_with_anonymeter():
    pytest.importorskip("anonymeter")
    found = agreement.table(agreement.compared(FIRST_SEED))
    assert len(found) == 4
    assert found["within_sampling_error"].equals(found["compared"])
    assert (found["equal"] == found["compared"])[["linkability", "inference"]].all()


def test_leukaemia(shared_data):
    found = public.assessments(shared_data / "leukemia", FEWER_PREDICATES, KNOWN_AUCS)
    table = public.table(found)
    assert table[["with holdout", "without", "cut after training"]].isin(KINDS).all(axis=None)
    assert table.loc["cart_0", ["with holdout", "without"]].tolist() == ["records"] * 2
    assert not table[["holdout as cohort", "its two halves"]].isin(KINDS).any(axis=None)
    for release, areas in KNOWN_AUCS.items():
        assert table.loc[release, list(public.METHODS)].tolist() == pytest.approx(areas, abs=0.05)
    assert table["Privacy Score"][["gaussian_copula_0", "ctgan_0"]].tolist() == pytest.approx(
        [0.85, 0.86], abs=0.03
    )
    reused = (
        found["with holdout"]
        .to_frame()
        .query("generator == 'cart_0' and attack == 'singling_out_univariate'")
    )
    assert reused["success"].min() > 0.95


def test_ovarian(shared_data):
    table = public.table(
        public.assessments(shared_data / "ovarian", FEWER_PREDICATES, ["cart_0", "smotenc_0"])
    )
    assert set(table[["with holdout", "without", "cut after training"]].to_numpy().flat) == {"records"}
    assert not table[["holdout as cohort", "its two halves"]].isin(KINDS).any(axis=None)
