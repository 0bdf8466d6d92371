from functools import partial

import pandas as pd
import pytest

from pages.server.arrivals import drop, place_waiting
from pages.server.datasets import move_release_file, remove_files
from pages.server.demo import demo
from pages.server.setup import missing_step
from pages.server.workspace import Workspace
from privacy_core.settings import Budget
from privacy_core.tables import ReadOptions
from tests.pages.cohorts import csv, halves, loaded, patients


def releases(space):
    return [(each.generator, each.name) for each in space.of("release")]


def test_numbered_files_are_replicates_of_one_generator():
    space = Workspace()
    drop(
        space,
        "release",
        [csv(f"{name}.csv", patients(seed)) for seed, name in enumerate(["b_1", "a", "b_0"])],
    )
    assert releases(space) == [("a", "a.csv"), ("b", "b_0.csv"), ("b", "b_1.csv")]


def test_halves_of_a_release_are_joined_to_each_other_and_not_to_a_replicate_with_the_same_identifiers():
    first, second = patients(1), patients(2).assign(patient_id=patients(1)["patient_id"])
    space = Workspace()
    drop(space, "release", halves("tvae_0", first) + halves("tvae_1", second))
    assert space.generators == ["tvae"]
    for dataset, expected in zip(space.of("release"), (first, second), strict=True):
        pd.testing.assert_frame_equal(
            dataset.table.frame, expected, check_dtype=False, check_column_type=False
        )


def test_halves_with_unrelated_names_can_be_joined_and_parted_by_hand():
    (_, clinical), (_, matrix) = halves("x", patients(1))
    space = Workspace()
    drop(space, "release", [("a.csv", clinical), ("b.csv", matrix)])
    assert releases(space) == [("a", "a.csv"), ("b", "b.csv")]
    space.edit_files(partial(move_release_file, name="b.csv", beside="a.csv"))
    assert [each.table.frame.shape for each in space.datasets] == [patients(1).shape]
    space.edit_files(partial(move_release_file, name="b.csv", beside=None))
    assert releases(space) == [("a", "a.csv"), ("b", "b.csv")]


def test_the_same_file_twice_counts_once_and_another_of_that_name_can_be_kept_beside_it():
    space = Workspace()
    for seed in (1, 1, 2, 2):
        drop(space, "release", [csv("synthetic.csv", patients(seed))])
    (second,) = space.waiting
    second.replaces = False
    place_waiting(space, "release")
    assert [name for _, name in releases(space)] == ["synthetic.csv", "synthetic (2).csv"]


@pytest.mark.parametrize("purpose", ["cohort", "holdout"])
def test_an_unreadable_file_loses_nothing_but_holds_up_the_run_until_it_is_removed(purpose):
    space = loaded()
    before = space.basis
    drop(space, purpose, [("genes.csv", b"")])
    assert space.table("cohort").frame.shape == patients(0).shape
    assert "genes.csv" in missing_step(space) and "real.csv" not in missing_step(space)
    space.edit_files(partial(remove_files, names=["genes.csv"]))
    assert missing_step(space) is None and space.basis == before


def test_overruling_reads_the_file_again_and_changes_the_basis():
    space = loaded()
    before = space.basis
    space.change(reading={"real.csv": ReadOptions(missing_markers=("no",))})
    assert set(space.table("cohort").frame["relapse"].dropna()) == {"yes"}
    assert space.basis != before


def test_a_real_cohort_replaces_the_demo_but_not_what_was_added_to_it():
    space = Workspace()
    space.edit_files(lambda _: demo().datasets)
    space.change(outcome="stage")
    for seed, purpose in enumerate(("holdout", "release", "cohort")):
        assert space.is_simulated
        drop(space, purpose, [csv(f"{purpose}.csv", patients(seed))])
    assert [each.name for each in space.datasets] == ["holdout.csv", "release.csv", "cohort.csv"]
    assert not space.is_simulated and space.settings.outcome is None


def test_a_budget_follows_its_generator():
    space = loaded()
    space.change(budgets={"ctgan": Budget(epsilon=1)})
    space.rename_generator("ctgan", "DP-GAN")
    assert space.settings.budgets == {"DP-GAN": Budget(epsilon=1)}
    space.edit_files(partial(remove_files, names=["ctgan_0.csv"]))
    assert space.settings.budgets == {}
