"""What becomes of a visitor's work when they start more of it."""

import gc
import threading
import weakref
from dataclasses import dataclass, replace
from functools import partial

import pytest

from pages.server import runs
from pages.server.arrivals import drop
from pages.server.datasets import remove_files
from pages.server.jobs import ASSESSMENT, SECOND_OPINION
from privacy_core.errors import InputError
from tests.browser.driver import wait_until
from tests.pages.cohorts import csv, loaded, patients
from tests.pages.test_screens import assessed


@pytest.fixture
def held_opinion(monkeypatch):
    """Anonymeter adds a warning, once the event is set."""
    release = threading.Event()

    def slowly(run, mode, progress):
        while not release.wait(0.01):
            progress(0.5, "Anonymeter")
        warnings = (*run.assessment.warnings, "From Anonymeter.")
        return replace(run, assessment=run.assessment.model_copy(update={"warnings": warnings}))

    monkeypatch.setattr(runs, "add_second_opinion", slowly)
    yield release
    release.set()


def finish(space):
    wait_until(lambda: not space.is_busy, "the jobs end")


def test_a_new_run_keeps_the_earlier_assessment_and_its_title():
    space = loaded()
    assessed(space)
    space.amend(title="For the committee")
    space.change(seed=1)
    assert assessed(space).title == "For the committee"
    assert [each.settings.seed for each in space.earlier] == [42]


def test_what_is_written_while_anonymeter_works_stays(held_opinion):
    space = loaded()
    assessed(space)
    runs.start_second_opinion(space, "slice")
    wait_until(lambda: space.jobs[SECOND_OPINION].message == "Anonymeter", "it is at work")
    space.amend(title="Meanwhile", warnings=("Meanwhile.",))
    held_opinion.set()
    finish(space)
    assessment = space.results.assessment
    assert (assessment.title, assessment.warnings) == ("Meanwhile", ("Meanwhile.", "From Anonymeter."))
    assert space.results.run.assessment is assessment


def test_a_run_that_fails_leaves_the_results_and_anonymeter_s_work(held_opinion, monkeypatch):
    def refuse(*_, **__):
        raise InputError("Too large.")

    space = loaded()
    first = assessed(space)
    runs.start_second_opinion(space, "full")
    wait_until(lambda: space.jobs[SECOND_OPINION].message == "Anonymeter", "it is at work")
    monkeypatch.setattr(runs, "run_loaded", refuse)
    runs.start_assessment(space)
    space.jobs[ASSESSMENT].thread.join()
    assert (
        space.jobs[ASSESSMENT].error == "Too large."
        and space.results.assessment is first
        and space.is_asking_anonymeter
    )


def test_a_page_s_state_and_job_are_gone_with_the_rest():
    @dataclass
    class Form:
        text: str = ""

    space = loaded()
    space.state(Form).text = "kept"
    space.start_job("own", lambda job: job.report(1, "Done"))
    finish(space)
    assert (space.state(Form).text, space.jobs["own"].message) == ("kept", "Done")
    space.clear()
    assert (space.state(Form).text, space.jobs) == ("", {})


def test_a_run_under_way_ends_with_its_cohort_and_the_typed_title_stays(held_opinion):
    space = loaded()
    assessed(space)
    space.amend(title="Typed")
    held = [weakref.ref(space.table("cohort").frame), weakref.ref(space.results.run.study)]
    runs.start_second_opinion(space, "slice")
    running = space.jobs[SECOND_OPINION]
    space.edit_files(partial(remove_files, names=["real.csv"]))
    running.thread.join()
    gc.collect()
    assert running.cancelled and space.is_stale and [each() for each in held] == [None, None]
    drop(space, "cohort", [csv("real.csv", patients(0))])
    assert assessed(space).title == "Typed"


@pytest.mark.parametrize(
    ("box", "file"),
    [
        ("cohort", ("genes.csv", b"")),
        ("holdout", ("held.csv", b"")),
        ("release", csv("ctgan_0.csv", patients(2))),
    ],
)
def test_no_run_starts_without_a_file_that_waits_or_was_not_read(box, file):
    space = loaded()
    drop(space, box, [file])
    runs.start_assessment(space)
    finish(space)
    assert file[0].removesuffix(".csv") in space.jobs[ASSESSMENT].error and space.results is None
