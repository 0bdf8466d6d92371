"""The story's figures come from the demo's data. Here it has no protected release, as without that extra."""

import numpy as np
import pytest

from privacy_core import Settings, examine
from privacy_core.demo import demo_tables
from privacy_core.figures.story import scenes
from tests.pages.cohorts import SMALL_RUN


@pytest.fixture(scope="module")
def told():
    tables = demo_tables(seed=1)
    releases = {name: tables.releases[name] for name in ("Fresh patients", "Gaussian copula", "Noisy copy")}
    settings = Settings(**SMALL_RUN, privacy_models=False)
    run = examine(tables.real, releases, holdout=tables.holdout, settings=settings)
    return run, scenes(run)


def test_the_copy_is_of_the_patient_who_is_followed(told):
    _, (record, copy, *_) = told
    patient, row = copy.figure["data"]
    assert patient == record.figure["data"][0]
    assert np.abs(np.subtract(patient["y"], row["y"])).max() < 0.5


def test_the_trace_is_the_attackers_score_in_a_release_without_copies(told):
    run, (_, _, trace, *_) = told
    members, strangers = run.membership_scores("Gaussian copula")
    outsiders, patient = trace.figure["data"]
    assert "“Gaussian copula” copies nobody" in trace.caption
    assert outsiders["x"] == list(strangers)
    assert patient["x"][0] in members
    assert patient["x"][0] > np.quantile(strangers, 0.95)


def test_the_guesses_fit_our_patient_and_miss_an_outsider(told):
    screen = told[1][3]
    ours, our_guess, theirs, their_guess = (np.array(trace["y"]) for trace in screen.figure["data"])
    assert "Gaussian copula" in screen.caption
    assert np.abs(ours - our_guess).mean() < 0.5 * np.abs(theirs - their_guess).mean()


def test_only_the_copy_does_better_on_the_cohort_than_on_the_holdout(told):
    cohort, held_out = (bars["y"] for bars in told[1][4].figure["data"])
    harmless, copy = np.subtract(cohort, held_out)
    assert abs(harmless) < 0.1 < copy


def test_without_a_protected_release_the_story_says_so(told):
    assert "not installed" in told[1][5].caption
