"""Dates that became day numbers, years or months."""

import numpy as np
import pandas as pd
import pytest

from tests.study.cohorts import assert_copy, column, fresh, patients_found, study_of

ORIGINS = {"written": None, "Excel": "1899-12-30", "SAS": "1960-01-01", "R": "1970-01-01"}


def people(seed, first="2003-01-01", span=4000):
    born = np.datetime64(first) + np.random.default_rng(seed).integers(0, span, 60)
    return fresh(genes=0, seed=seed).assign(dob=born.astype(str))


def numbered(frame, origin, names=("dob",)):
    if not ORIGINS[origin]:
        return frame
    start = pd.Timestamp(ORIGINS[origin])
    return frame.assign(**{name: (pd.to_datetime(frame[name]) - start).dt.days for name in names})


@pytest.mark.parametrize("role", ["clinical", "ignore"])
@pytest.mark.parametrize("names", [("dob",), ("dob", "diagnosed")])
@pytest.mark.parametrize("ours", ORIGINS)
def test_a_young_cohort_s_day_numbers_meet_a_release_s_from_any_origin(ours, names, role):
    real = numbered(people(0), ours, names)
    releases = [numbered(people(seed), theirs, names) for seed in (0, 1) for theirs in ORIGINS]
    releases = study_of(real, *releases, roles={"dob": role}).releases
    for copy, harmless in zip(releases[:4], releases[4:], strict=True):
        assert_copy(copy)
        assert patients_found(copy) == 60
        assert (harmless.reused, harmless.doubts) == ((), ())


@pytest.mark.parametrize("origin", ORIGINS)
def test_the_cohort_s_other_dates_tell_the_origin(origin):
    clean = people(0).assign(surgery_date=people(1).diagnosed)
    study = study_of(numbered(clean, origin, ("dob", "surgery_date")), clean)
    np.testing.assert_array_equal(study.real.clinical, study_of(clean, clean).real.clinical)
    assert column(study, study.real, "dob").min() >= np.datetime64("2003-01-01").astype(int)


@pytest.mark.parametrize("name", ["dob", "diagnosed"])
@pytest.mark.parametrize(
    "change",
    [
        lambda dates: dates.dt.year,
        lambda dates: dates.dt.strftime("%Y-07-01"),
        lambda dates: dates.dt.strftime("%Y-%m"),
        lambda dates: (pd.Timestamp("2024-01-01") - dates).dt.days // 365,
        lambda dates: dates + pd.Timedelta(days=15_000),
    ],
)
def test_dates_on_another_scale_are_a_doubt_unless_the_cohort_s_are_too(name, change):
    real, other = (people(seed, "1940-01-01", 14_000) for seed in (0, 1))
    alike, changed = (frame.assign(**{name: change(pd.to_datetime(frame[name]))}) for frame in (real, other))
    doubted, harmless = study_of(real, changed, other).releases
    (doubt,) = doubted.doubts
    assert f"dates in {name} that" in doubt
    assert harmless.doubts == study_of(alike, changed).releases[0].doubts == ()
