"""Trial runs on the Data page, without a browser."""

import pytest

from pages.server import setup, trials
from pages.server.arrivals import drop, place_waiting
from pages.server.checks import checked
from pages.server.workspace import Workspace
from pages.widgets.text import plain
from privacy_core import InputError, Settings
from privacy_core.trials.tables import TrainingTables
from tests.pages.cohorts import csv, loaded, patients, trial_releases, zipped
from tests.pages.test_screens import page


def folder(cohort=None, **plan):
    tables = TrainingTables(patients(0) if cohort is None else cohort, Settings(), **plan)
    return [(name, text if isinstance(text, bytes) else text.encode()) for name, text in tables.files()]


FOLDER = folder()
MADE = trial_releases(FOLDER, rows=40)


def used(space):
    return {name: len(each.releases) for name, each in checked(space).result().study.trials.items()}


@pytest.mark.parametrize("box", ["cohort", "release", "holdout", "trial"])
@pytest.mark.parametrize("files", [[*FOLDER, *MADE], [zipped("trials.zip", *FOLDER, *MADE)], MADE])
def test_trials_reach_their_generator_from_any_box(box, files):
    space = loaded()
    drop(space, box, files)
    place_waiting(space, box)
    place_waiting(space, box)
    assert [each.name for each in space.datasets if each.purpose != "trial"] == ["real.csv", "ctgan_0.csv"]
    assert used(space) == {"ctgan": 5} and not trials.by_generator(space)["ctgan"].missing


def test_a_trial_that_came_before_the_cohort_is_asked_about_once():
    space = Workspace()
    drop(space, "release", MADE[:1])
    drop(space, "cohort", [csv("real.csv", patients(0))])
    (file,) = space.waiting
    assert not space.of("release") and file.place == "trial"
    file.place = "release"
    place_waiting(space, "release")
    assert space.generators == ["a"] and not space.waiting


def test_among_several_generators_a_trial_goes_by_its_name_or_holds_up_the_run():
    space = loaded()
    drop(space, "release", [csv("gan.csv", patients(2))])
    drop(space, "trial", [*MADE, *((f"ctgan_{name}", content) for name, content in MADE)])
    assert "which generator" in setup.missing_step(space)
    space.set_generator([name for name, _ in MADE], "gan")
    space.rename_generator("gan", "Mine")
    assert setup.missing_step(space) is None and used(space) == {"Mine": 5, "ctgan": 5}


def test_other_parts_need_their_plan_and_another_cohort_s_plan_is_refused():
    space, other = loaded(), folder(parts=3, seed=1)
    drop(space, "trial", trial_releases(other, "abc", rows=40))
    assert "add the plan.json" in trials.by_generator(space)["ctgan"].missing and used(space) == {"ctgan": 0}
    with pytest.raises(InputError, match="another cohort"):
        drop(space, "trial", folder(patients(7))[:1])
    drop(space, "trial", other[:1])
    assert used(space) == {"ctgan": 3}


def test_a_marked_trial_that_the_run_cannot_use_is_named_before_the_run(space):
    short = "e.csv", b"".join(MADE[-1][1].splitlines(keepends=True)[:41]).replace(b"GENE", b"OTHER")
    drop(loaded(space), "trial", [*MADE[:-1], short])
    assert plain("The trials of ctgan") in page("attacks").warning[0].value
