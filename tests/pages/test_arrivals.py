"""Where dropped files go, and when the steward is asked."""

import numpy as np
import pandas as pd
import pytest

from pages.server import setup
from pages.server.arrivals import add_release, drop, keep_archives_whole, place_waiting
from pages.server.checks import checked
from pages.server.demo import demo, demo_archive
from pages.server.split import part_csv, roles_json
from pages.server.workspace import Workspace
from tests.pages.cohorts import csv, halves, loaded, patients, zipped
from tests.pages.test_screens import assessed, page


def waiting(space):
    return {each.upload.name: f"new {each.place}" if each.replaces else each.place for each in space.waiting}


def names(space, purpose):
    return [each.name for each in space.of(purpose)]


def matrix(name, frame, values):
    """The frame's genes in rows, with other values."""
    table = pd.DataFrame(values, frame.filter(like="GENE").columns, frame["patient_id"])
    return csv(name, table.rename_axis("Hugo_Symbol").reset_index(), sep="\t")


def layered(stem, seed):
    frame = patients(seed)
    steps = np.random.default_rng(seed).choice([-2, -1, 0, 0, 0, 0, 1, 2], (60, 40))
    return [*halves(stem, frame), matrix(f"{stem}_cna.txt", frame, steps)]


def counts_files(seed):
    reads = np.random.default_rng(seed).poisson(200, (40, 60))
    return [
        (f"{name}.counts.txt", "".join(f"GENE{at}\t{count}\n" for at, count in enumerate(row)).encode())
        for name, row in zip(patients(seed)["patient_id"], reads, strict=True)
    ]


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ([csv("gan.csv", patients(2))], "release"),
        ([csv("gan.csv", patients(2).drop(columns=["patient_id", "GENE1"]))], "release"),
        ([csv("gan.csv", patients(2).assign(patient_id=patients(0)["patient_id"]))], "release"),
        (halves("gan", patients(2)), "release"),
        ([csv("held-out.csv", patients(2))], "holdout"),
        ([csv("real_2.csv", patients(2))], "cohort"),
        ([csv("training.csv", patients(0)[:30])], "new cohort"),
    ],
)
def test_a_file_with_the_cohort_s_columns_waits_and_holds_up_the_run(files, place):
    space = loaded()
    before = space.basis
    drop(space, "cohort", files)
    assert waiting(space) == {name: place for name, _ in files}
    assert space.basis == before and files[0][0] in setup.missing_step(space)
    place_waiting(space, "cohort")
    rows = {"cohort": 80, "new cohort": 30}.get(place, 40)
    assert len(space.table("cohort").frame) == rows and setup.missing_step(space) is None
    assert files[0][0] in names(space, place.removeprefix("new "))[-1]


def test_of_files_dropped_together_the_one_named_as_the_cohort_is_taken():
    space = Workspace()
    drop(space, "cohort", [csv("avatar.csv", patients(1)), csv("real.csv", patients(0))])
    assert names(space, "cohort") == ["real.csv"] and waiting(space) == {"avatar.csv": "release"}


@pytest.mark.parametrize("files", [("avatar", "leukaemia"), ("site_1", "site_2"), ("real", "training")])
def test_between_two_likely_cohorts_nothing_is_guessed(files):
    space = Workspace()
    drop(space, "cohort", [csv(f"{name}.csv", patients(seed)) for seed, name in enumerate(files)])
    place_waiting(space, "cohort")
    assert not space.datasets and list(waiting(space).values()) == [None, None]


def test_a_corrected_file_takes_over_its_namesake_s_name_reading_and_generator():
    space = loaded()
    space.rename_generator("ctgan", "Mine")
    space.change(reading={"ctgan_0.csv": {"missing_markers": ["no"]}}, budgets={"Mine": {"epsilon": 1}})
    drop(space, "release", [csv("ctgan_0 (1).csv", patients(2, rows=33))])
    place_waiting(space, "release")
    (release,) = space.of("release")
    assert (release.name, release.generator, len(release.table.frame)) == ("ctgan_0.csv", "Mine", 33)
    assert "no" not in set(release.table.frame["relapse"].dropna()) and "Mine" in space.settings.budgets


def test_a_corrected_half_of_the_cohort_replaces_its_namesake_alone(space):
    drop(space, "cohort", halves("real", patients(0)))
    drop(space, "cohort", halves("real", patients(0).assign(age=50))[:1])
    assert "Replace real_clinical.csv" in page("data").selectbox[0].options
    place_waiting(space, "cohort")
    cohort = space.table("cohort").frame
    assert cohort.shape == patients(0).shape and set(cohort["age"]) == {50}


def test_corrections_made_before_and_after_a_split_reach_its_training_part():
    space = loaded()
    space.change(reading={"real.csv": {"missing_markers": ["no"]}}, roles={"sex": "ignore"})
    training = part_csv(space, 10, False)
    setup.tag(space, {"sex": "clinical", "age": "ignore"}, {})
    drop(space, "cohort", [("training (1).csv", training)])
    place_waiting(space, "cohort")
    assert list(setup.columns(space)["role"][["sex", "age"]]) == ["clinical", "ignore"]
    assert "no" not in set(space.table("cohort").frame["relapse"].dropna())


@pytest.mark.parametrize("box", ["cohort", "release", "holdout"])
def test_the_demo_s_download_is_sorted_from_any_box(box):
    space = Workspace()
    drop(space, box, [("demo.zip", demo_archive())])
    place_waiting(space, box)
    found, expected = (
        {(each.purpose, each.name) for each in all} for all in (space.datasets, demo().datasets)
    )
    assert found == expected


def test_what_a_cohort_s_archive_holds_beside_its_tables_is_offered_to_be_left_out():
    space = Workspace()
    drop(
        space,
        "cohort",
        [
            zipped(
                "study.zip",
                *halves("x", patients(0)),
                ("paper.pdf", b"%PDF-1.7"),
                csv("cases.csv", pd.DataFrame({"id": ["all"], "n": [40]})),
            )
        ],
    )
    assert space.table("cohort").frame.shape == patients(0).shape
    assert waiting(space) == {"cases.csv": "nowhere", "paper.pdf": "nowhere"}


def test_a_cohort_hidden_in_an_archive_that_goes_out_whole_is_found():
    space = loaded()
    drop(
        space,
        "release",
        [zipped("out.zip", csv("gan.csv", patients(2, rows=60)), csv("old.csv", patients(0)))],
    )
    assert names(space, "release") == ["ctgan_0.csv"] and len(waiting(space)) == 2
    keep_archives_whole(space)
    assert names(space, "release") == ["ctgan_0.csv", "out.zip"] and not waiting(space)
    assert [each.leak_kind for each in assessed(space).generators] == [None, "records"]


def test_an_archive_of_one_release_is_kept_whole_without_a_question():
    space = loaded()
    drop(space, "release", [zipped("tvae.zip", *halves("x", patients(2)), ("notes.pdf", b"%PDF-1.7"))])
    assert names(space, "release")[1:] == ["tvae.zip"] and not waiting(space)
    assert checked(space).result().study.releases[1].doubts


def test_layer_files_with_the_same_genes_are_joined_without_a_question():
    space = Workspace()
    drop(space, "cohort", layered("real", 0))
    drop(space, "release", layered("gan_0", 1) + layered("gan_1", 2))
    study = checked(space).result().study
    assert {each.name: len(each.places) for each in study.layers} == {"expression": 60, "copy number": 60}
    assert [each.generator for each in study.releases] == ["gan", "gan"] and not waiting(space)
    assert not setup.absent_columns(space)


def test_a_table_of_genes_alone_is_not_taken_for_a_layer_because_it_reuses_the_identifiers():
    real, fake = (patients(seed).drop(columns=["sex", "age", "relapse"]) for seed in (0, 1))
    space = Workspace()
    drop(space, "cohort", [csv("real.csv", real), csv("gan.csv", fake.assign(patient_id=real["patient_id"]))])
    assert waiting(space) == {"gan.csv": "release"}


def test_counts_files_of_one_sample_each_make_one_table():
    space = Workspace()
    for box, seed in (("cohort", 0), ("release", 1)):
        drop(space, box, [*counts_files(seed), csv(f"gan_{seed}.csv", patients(seed, genes=0))])
    assert [each.table.frame.shape for each in space.datasets] == [patients(0).shape] * 2
    assert not waiting(space)


def test_the_parts_of_a_split_keep_roles_that_their_one_file_would_not_suggest():
    # Beside a clinical file, a few lower-case columns are genes; within one, they are not.
    frame = patients(0, genes=6)
    clinical, (name, content) = halves("real", frame)
    space = Workspace()
    drop(space, "cohort", [clinical, (name, content.replace(b"GENE", b"marker "))])
    setup.tag(space, {"sex": "ignore"}, {})
    tags, training = setup.columns(space), ("training.csv", part_csv(space, 10, False))
    roles = "roles.json", roles_json(space).encode()
    assert list(tags["role"]).count("transcriptomic") == 6

    bare, later = Workspace(), Workspace()
    drop(bare, "cohort", [training])
    drop(later, "cohort", [roles, training])
    drop(space, "cohort", [training])
    place_waiting(space, "cohort")
    assert not setup.has_genes(bare) and names(space, "cohort") == ["training.csv"]
    assert setup.columns(space).equals(tags) and setup.columns(later).equals(tags)


def test_a_release_from_before_the_split_cannot_be_cleared_against_its_holdout():
    space = loaded()
    training, holdout = (part_csv(space, 15, is_holdout) for is_holdout in (False, True))
    drop(space, "cohort", [("training.csv", training), ("holdout.csv", holdout)])
    place_waiting(space, "cohort")
    drop(space, "release", [csv("retrained.csv", patients(2))])
    old, new = checked(space).result().study.releases
    assert "before the holdout was split off" in old.doubts[0] and not new.doubts


def test_a_release_made_from_the_demo_goes_when_the_demo_does():
    space = Workspace(demo().datasets)
    add_release(space, "Protected, ε = 3", *csv("protected.csv", patients(1)))
    assert space.generators[-1] == "Protected, ε = 3"
    drop(space, "cohort", [csv("real.csv", patients(0))])
    assert space.generators == []
