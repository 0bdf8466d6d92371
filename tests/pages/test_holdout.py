"""The Data page compares a holdout with the cohort as soon as both are there."""

import pytest

from pages.server.arrivals import drop
from pages.server.checks import holdout_check
from tests.pages.cohorts import csv, patients
from tests.pages.test_screens import page

COHORT, OTHERS = patients(0, rows=100), patients(1, rows=80)


def shown(space, holdout, cohort=COHORT):
    """The holdout's line, and all other text on the page."""
    if cohort is not None:
        drop(space, "cohort", [csv("real.csv", cohort)])
    drop(space, "holdout", [csv("held.csv", holdout)])
    if check := holdout_check(space):
        check.result()
    screen = page("data")
    (line,) = (each.value for each in screen.markdown if "held" in each.value and ":material/" in each.value)
    return line, " ".join(each.value for each in (*screen.caption, *screen.warning, *screen.error))


def test_a_holdout_like_the_cohort_gets_its_tick(space):
    line, text = shown(space, OTHERS)
    assert "check_circle" in line and "enough to clear" in text


@pytest.mark.parametrize(
    ("holdout", "cause"),
    [
        (
            OTHERS.assign(**{name: OTHERS[name] + 0.7 for name in OTHERS.filter(like="GENE")}),
            "unlike the cohort",
        ),
        (COHORT[:60], "shares 60 patients"),
        (OTHERS.drop(columns="age"), "lacks 1 of"),
    ],
)
def test_an_unfit_holdout_gets_its_cause_and_no_promise(space, holdout, cause):
    line, text = shown(space, holdout)
    assert cause in text
    assert "check_circle" not in line and "enough to clear" not in text


def test_a_holdout_without_a_cohort_has_no_tick_yet(space):
    assert "check_circle" not in shown(space, OTHERS, cohort=None)[0]
