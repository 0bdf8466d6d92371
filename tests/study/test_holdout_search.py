"""The holdout's patients are real people too."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.identifier_alarms import POPULATIONS
from tests.study.cohorts import fresh, study_of
from tests.study.test_identifiers import numbers, table
from tests.study.test_whole_file import OTHERS, REAL, RELEASE, carrying, genes, population, shuffled

HOLDOUT = population(4, rows=20)


@pytest.mark.parametrize("name", ["mrn", "MRN", "hospital_id"])
def test_one_held_out_hospital_number_bars_a_clearance(name):
    own, held, invented = np.split(numbers(140, 8), [60, 80])
    releases = RELEASE.assign(ref=np.r_[held[0], invented[1:]]), RELEASE.assign(ref=invented)
    study = study_of(REAL.assign(mrn=own), *releases, holdout=HOLDOUT.assign(**{name: held}))
    leaking, harmless = study.releases
    assert "identifiers of 1 patient of the holdout, in the column “ref”" in leaking.doubts[0]
    assert (leaking.reused, harmless.reused, harmless.doubts) == ((), (), ())


@pytest.mark.parametrize(
    ("holding", "patients"),
    [
        (lambda rows: pd.concat([RELEASE, rows[:2]]), 2),
        (lambda rows: pd.concat([RELEASE, rows[:2].round(1).assign(age=50)]), 2),
        (lambda rows: carrying(shuffled(rows[:20])), 20),
        (lambda rows: RELEASE.join(genes(rows[:20]).set_axis(range(80), axis=1)), 20),
    ],
)
def test_held_out_records_bar_a_clearance_and_other_people_s_do_not(holding, patients):
    leaking, harmless = study_of(REAL, holding(HOLDOUT), holding(OTHERS), holdout=HOLDOUT).releases
    assert f"records of {patients} patients of the holdout" in leaking.doubts[0]
    assert (harmless.reused, harmless.doubts) == ((), ())


def test_the_only_held_out_patient_of_a_subtype_is_not_taken_for_copied():
    def with_subtype(frame, rows):
        frame = frame.copy()
        frame.loc[: rows - 1, list(genes(frame))] += 30
        return frame

    real, release, holdout = (fresh(rows, seed=seed) for seed, rows in enumerate((60, 60, 20)))
    study = study_of(with_subtype(real, 6), with_subtype(release, 6), holdout=with_subtype(holdout, 1))
    assert study.releases[0].doubts == ()


@pytest.mark.parametrize("name", ["five digits", "surnames", "birth date and postcode"])
def test_other_people_are_not_taken_for_the_holdout(name):
    real, other, leaking = (
        table(seed, **POPULATIONS[name](np.random.default_rng(seed))) for seed in range(3)
    )
    holdout = leaking[:40]
    leaking = leaking.assign(age=other.age, marker=other.marker, diagnosed=other.diagnosed)
    releases = study_of(real, leaking, other, holdout=holdout).releases
    assert [any("of the holdout" in doubt for doubt in each.doubts) for each in releases] == [True, False]
