"""Each bar stands far from the measured figure, so that it does not rest on the seed."""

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


@pytest.mark.parametrize(("noise_share", "is_refuted"), [(1, False), (0.1, True)])
def test_the_worst_case_audit_stays_under_epsilon_and_catches_a_tenth_of_the_noise(noise_share, is_refuted):
    assert (audit.lower_bound(1.75, 50, noise_share) > 1.75) == is_refuted
