"""The story's figures come from the demo's data."""

import numpy as np
import pytest

from privacy_core import Settings, examine
from privacy_core.demo import protected
from privacy_core.demo.tables import demo_tables
from privacy_core.presentation.charts.story import scenes
from tests.pages.cohorts import SMALL_RUN
from tests.protect.noise import seeded_noise


@pytest.fixture(scope="module")
def told():
    tables = demo_tables()
    with seeded_noise():
        releases = tables.releases | {protected.PROTECTED: protected.protected_release(tables.real)}
    settings = Settings(
        **SMALL_RUN | {"proportions": Settings().proportions, "gene_counts": False}, privacy_models=False
    )
    run = examine(tables.real, releases, holdout=tables.holdout, settings=settings)
    return run, scenes(run)


def test_the_copy_is_of_the_patient_who_is_followed(told):
    _, (record, copy, *_) = told
    patient, row = copy.figure["data"]
    assert patient == record.figure["data"][0]
    assert np.abs(np.subtract(patient["y"], row["y"])).max() < 0.5


def test_the_trace_is_the_attackers_score_in_a_release_without_copies(told):
    run, (_, _, trace, *_) = told
    members, strangers = run.membership_scores("Matched averages")
    outsiders, patient = trace.figure["data"]
    assert "“Matched averages” copies nobody" in trace.caption
    assert outsiders["x"] == list(strangers)
    assert patient["x"][0] in members
    assert patient["x"][0] > np.quantile(strangers, 0.75)


def test_the_guesses_fit_our_patient_and_miss_an_outsider(told):
    screen = told[1][3]
    ours, our_guess, theirs, their_guess = (np.array(trace["y"]) for trace in screen.figure["data"])
    assert "Gaussian copula" in screen.caption
    assert np.abs(ours - our_guess).mean() < 0.75 * np.abs(theirs - their_guess).mean()


def test_only_the_copy_does_better_on_the_cohort_than_on_the_holdout(told):
    cohort, held_out = (bars["y"] for bars in told[1][4].figure["data"])
    harmless, copy = np.subtract(cohort, held_out)
    assert abs(harmless) < 0.1 < copy


def test_the_demo_has_a_generator_of_each_kind(told):
    kinds = {each.name: each.leak_kind or each.verdict for each in told[0].assessment.generators}
    assert kinds["Fresh patients"] == "no_leak_found"
    assert (kinds["Matched averages"], kinds["Gaussian copula"]) == ("membership", "attributes")
    assert kinds["Noisy copy"] == "records"
