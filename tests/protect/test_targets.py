"""The noise has no seed, so each bar here stands far from the measured figure."""

import pytest

from benchmarks.protect import audit, cohorts
from privacy_core import protect
from privacy_core.protect.forecast import forecast


@pytest.mark.parametrize(("genes", "target"), [(20, 0.65), (158, 0.55)])
def test_the_ovarian_cohort_stays_useful_at_epsilon_three(shared_data, genes, target):
    case = cohorts.ovarian(shared_data, genes)
    usefulness = case.usefulness(protect(case.real, case.domain, 3).table)
    assert usefulness > target
    assert usefulness == pytest.approx(forecast(len(case.real), len(case.domain), 3).usefulness, abs=0.25)


def test_the_worst_case_audit_stays_under_epsilon():
    assert audit.lower_bound(2, 60) < 2


def test_the_worst_case_audit_catches_a_tenth_of_the_noise():
    assert audit.lower_bound(2, 120, noise_share=0.1) > 2
