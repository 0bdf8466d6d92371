"""A column typed another way, in the cohort or in the release, holds the same values."""

import numpy as np
import pandas as pd
import pytest

from privacy_core.tables.origin import Origin, set_origin
from tests.study.cohorts import assert_copy, cohort, column, study_of, unnamed

CLEAN = cohort().rename(columns={"diagnosed": "diagnosis_date"}).round({"marker": 2})
TYPED = {
    "a unit": {"age": CLEAN.age.map("{:g} years".format)},
    "a unit beside some": {"age": CLEAN.age.map("{:g}yrs".format).where(CLEAN.index < 40, CLEAN.age)},
    "a unit and a comma": {"marker": CLEAN.marker.map("{:.2f} mg/dL".format).str.replace(".", ",")},
    "a full stop": {"sex": CLEAN.sex.where(CLEAN.index > 2, CLEAN.sex + ".")},
    "day numbers": {
        "diagnosis_date": (pd.to_datetime(CLEAN.diagnosis_date) - pd.Timestamp("1899-12-30")).dt.days
    },
}


@pytest.mark.parametrize("change", TYPED.values(), ids=TYPED)
def test_it_is_read_like_the_clean_table(change):
    clean, typed = study_of(CLEAN, unnamed(CLEAN)), CLEAN.assign(**change)
    for study in (study_of(typed, unnamed(CLEAN)), study_of(CLEAN, unnamed(typed))):
        assert (study.clinical, study.warnings) == (clean.clinical, clean.warnings)
        np.testing.assert_array_equal(study.real.clinical, clean.real.clinical)
        assert_copy(study.releases[0])


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("wait", [f"{row % 20} {'weeks' if row % 3 else 'days'}" for row in range(60)], "category"),
        ("ward", [f"{row % 20}A" for row in range(60)], "category"),
        ("dose", ["10 mg", "20 mg"] * 30, "category"),
        ("days_to_index_date", range(20_000, 20_060), "number"),
        ("income", range(42_000, 42_060), "number"),
    ],
)
def test_look_alikes_are_left_alone(name, values, kind):
    real = CLEAN.copy()
    real.insert(2, name, values)
    assert {each.name: each.kind for each in study_of(real, unnamed(real)).clinical}[name] == kind


@pytest.mark.parametrize("first", ["1925-01-01", "1950-01-01", "2008-01-01"])
def test_a_spreadsheet_s_birth_dates_keep_their_years(first):
    days = np.datetime64(first).astype(int) + 97 * np.arange(60)
    real = CLEAN.assign(dob=days + 25_569)
    study = study_of(real, unnamed(real))
    np.testing.assert_array_equal(column(study, study.real, "dob"), days)


def test_dotted_dates_follow_the_date_order():
    real = cohort().assign(diagnosed=[f"0{1 + row % 9}.11.2020" for row in range(60)])
    study = study_of(real, real, date_order="month_first")
    assert column(study, study.real, "diagnosed")[0] == np.datetime64("2020-01-11").astype(int)


def test_an_overruled_missing_marker_stays_a_value():
    real = cohort().assign(sex=["NA", "EU"] * 30)
    set_origin(real, Origin(overruled_markers=frozenset(["NA"])))
    assert study_of(real, real).clinical[0].labels == ("EU", "NA")
