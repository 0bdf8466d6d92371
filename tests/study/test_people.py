import numpy as np
import pandas as pd
import pytest

from privacy_core.errors import InputError
from privacy_core.settings import Settings
from privacy_core.study.preview import CohortPreview
from tests.study.cohorts import cohort, fresh, patients_found, study_of, through_csv, warned

REAL = cohort()
SOME = [*REAL.patient_id[:3], *(f"new-{row}" for row in range(57))]


def named(real, release, **settings):
    return patients_found(study_of(real, release, **settings).releases[0])


@pytest.mark.parametrize(
    "release",
    [
        fresh().assign(patient_id=SOME),
        fresh().assign(source=[name.lower() for name in SOME]),
        fresh().set_axis(SOME),
        fresh().assign(note=[f"blend of {name}-01A" for name in SOME]),
        fresh().assign(sex=[*SOME[:3], *["Male"] * 57]),
    ],
)
def test_real_identifiers_are_found_wherever_they_are(release):
    study = study_of(REAL, release)
    assert patients_found(study.releases[0]) == 3
    assert warned(study, "real identifiers of 3 patients")
    assert not warned(study, "PT-")


def test_an_ignored_or_indexed_identifier_still_counts():
    release = fresh().assign(patient_id=SOME)
    assert named(REAL, release, roles={"patient_id": "ignore"}) == 3
    assert named(REAL.set_index("patient_id"), release) == 3


def test_leading_zeros_may_be_lost():
    real = REAL.assign(patient_id=[f"{1005 + row // 4 * 1000 + row % 4:05}" for row in range(60)])
    assert named(real, through_csv(real)) == 60
    assert (
        named(real, through_csv(real).astype({"patient_id": float}).rename(columns={"patient_id": "from"}))
        == 60
    )


@pytest.mark.parametrize(("first", "expected"), [(0, 0), (1, 0), (5001, 60)])
def test_row_numbers_are_no_identifiers(first, expected):
    real = REAL.assign(patient_id=np.arange(60) + first)
    assert named(real, real.sample(frac=1, random_state=0)) == expected


def test_invented_integers_overlap_by_chance_only():
    rng = np.random.default_rng(0)
    real = REAL.assign(patient_id=1000 + rng.choice(200, 60, replace=False))
    invented = [fresh().assign(patient_id=rng.integers(1000, 1200, 60)) for _ in range(20)]
    study = study_of(real, *invented, real)
    assert [patients_found(release) for release in study.releases] == [0] * 20 + [60]


def test_one_long_record_number_is_no_chance():
    rng = np.random.default_rng(0)
    real = REAL.assign(patient_id=rng.integers(10**8, 10**9, 60))
    assert named(real, fresh().assign(patient_id=[real.patient_id[0], *rng.integers(10**8, 10**9, 59)])) == 1


def two_samples_each():
    real = REAL.assign(patient_id=np.repeat(REAL.patient_id[:30], 2).to_numpy())
    real.insert(0, "sample_id", [f"S{7919 * (row + 2)}" for row in range(60)])
    return real


def test_samples_of_one_patient_share_a_unit():
    real = two_samples_each()
    real.loc[[58, 59], "patient_id"] = None
    study = study_of(real, fresh().assign(sample_id=list(real.sample_id[:3]) * 20))
    assert study.people.units.tolist() == [*np.repeat(range(29), 2), 29, 30]
    assert study.people.identifiers[-1] == "row 60"
    assert patients_found(study.releases[0]) == 2
    assert warned(study, "60 rows for 31 patients")


def test_a_repeated_default_index_joins_nobody():
    assert study_of(pd.concat([fresh(30, seed=2), fresh(30, seed=3)]), fresh()).people.count == 60


def test_a_split_keeps_samples_together():
    real = two_samples_each()
    preview = CohortPreview(real, Settings())
    is_held = preview.held_out(9, 1)
    assert (real.patient_id[is_held].nunique(), is_held.sum()) == (9, 18)
    assert (is_held == preview.held_out(9, 1)).all()
    assert (is_held != preview.held_out(9, 2)).any()


@pytest.mark.parametrize("patients", [0, 54, 60])
def test_a_useless_split_is_refused(patients):
    with pytest.raises(InputError, match="cannot be split"):
        CohortPreview(REAL, Settings()).held_out(patients, 0)


@pytest.mark.parametrize(
    ("form", "filler"),
    [*(("PT-{}", word) for word in ("unknown", "Not known", "?", "ohne")), ("{}", "0"), ("{}", "9999999")],
)
def test_rows_under_a_filler_are_different_people(form, filler):
    def filled(frame, first):
        return frame.assign(patient_id=[filler] * 5 + [form.format(first + 7 * row) for row in range(55)])

    study = study_of(filled(REAL, 1000), fresh(), holdout=filled(cohort(seed=2), 5000))
    assert (study.people.count, study.holdout_people.count) == (60, 60)


@pytest.mark.parametrize("names", [range(30), [*(f"a{row}f" for row in range(29)), "beef"]])
def test_an_identifier_that_looks_like_a_filler_keeps_its_rows(names):
    assert study_of(REAL.assign(patient_id=np.repeat(names, 2)), fresh()).people.count == 30
