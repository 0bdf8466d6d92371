"""The checks on the Attacks page, run without a browser."""

import re

from pages.server.arrivals import drop
from pages.server.checks import checked
from privacy_core.settings import STUDY_SETTINGS
from tests.browser.driver import ROOT
from tests.pages.cohorts import csv, loaded, patients
from tests.pages.test_screens import labelled, page


def test_absent_columns_hold_up_the_run_until_accepted(space):
    loaded(space, release=patients(1).drop(columns=["GENE3"]))
    screen = page("attacks")
    assert "GENE3" in page("data").warning[0].value and labelled(screen.button, "Run the attacks").disabled
    labelled(screen.button, "Go on with the shared columns").click().run()
    assert "GENE3" in screen.warning[0].value and not labelled(screen.button, "Run the attacks").disabled


def test_a_private_release_of_a_few_columns_is_not_held_up(space):
    loaded(space, release=patients(1)[["age", "sex", "GENE1"]]).change(budgets={"ctgan": {"epsilon": 3}})
    assert not page("data").warning and not labelled(page("attacks").button, "Run the attacks").disabled


def test_a_refusal_is_shown_before_the_run(space):
    loaded(space, patients(0, rows=5))
    screen = page("attacks")
    assert "too few" in screen.error[0].value and labelled(screen.button, "Run the attacks").disabled


def test_a_release_that_only_the_checks_refuse_is_named_and_the_rest_are_run(space):
    drop(loaded(space), "release", [csv("single.csv", patients(2, rows=1)), ("empty.csv", b"")])
    screen = page("attacks")
    assert "single" in screen.error[0].value and "empty" not in screen.error[0].value
    assert not labelled(screen.button, "Run the attacks").disabled


def test_an_unread_replicate_counts_against_its_generator_and_a_stray_file_does_not():
    space = loaded()
    drop(space, "release", [("ctgan_1.csv", b""), ("ctgan.pdf", b"%PDF-1.7")])
    refused = {each.label: each.generator for each in checked(space).result().study.refused}
    assert refused == {"ctgan_1.csv": "ctgan", "ctgan.pdf": "ctgan.pdf"}


def test_settings_made_for_another_cohort_can_be_fitted_to_this_one(space):
    loaded(space).change(sensitive=["stage", "relapse"], outcome="death", secrets=["stage"], seed=7)
    screen = page("attacks")
    assert "stage" in screen.error[0].value and labelled(screen.button, "Run the attacks").disabled
    labelled(screen.button, "Take them out of the settings").click().run()
    assert not screen.error and (space.settings.sensitive, space.settings.seed) == (("relapse",), 7)


def test_the_study_is_built_anew_for_every_setting_that_it_reads():
    source = "".join(path.read_text() for path in (ROOT / "privacy_core" / "study").glob("*.py"))
    assert set(re.findall(r"settings\.(\w+)", source)) <= set(STUDY_SETTINGS)
