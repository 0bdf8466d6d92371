import tracemalloc

import pytest

from privacy_core import InputError, Settings, memory
from privacy_core.assessment.cost import cost_of, require_room, run_cost
from privacy_core.assessment.run import run_study, warm_up
from tests.privacy_models.studies import patients, study_of


def test_a_run_that_would_not_fit_is_refused_with_both_figures(monkeypatch):
    study, settings = study_of(patients(40, 0), patients(40, 1))
    require_room(study, settings)
    monkeypatch.setattr(memory, "free_bytes", lambda: 20_000_000)
    with pytest.raises(InputError, match=r"needs about \d+ MB of memory, and 20 MB is free. Close other"):
        require_room(study, settings)


def test_the_estimate_grows_with_the_work():
    one, five = (run_cost(3_000, 4_000, [3_000] * count, Settings()) for count in (1, 5))
    assert 3 * one.seconds < five.seconds < 5 * one.seconds and one.bytes < five.bytes < 1.2 * one.bytes
    assert run_cost(3_000, 4_000, [3_000], Settings(attacks=("membership",))).seconds < 0.8 * one.seconds


def test_memory_is_linear_in_patients_with_many_ties_and_within_the_estimate():
    warm_up()
    peaks = []
    for count in (500, 5_000):
        real, release, holdout = (patients(count, seed, genes=0) for seed in range(3))
        few = {"predicates": 100, "max_attempts": 500, "privacy_models": False, "fidelity": False}
        study, settings = study_of(
            real, release, holdout=holdout[: count // 4], known_columns=("sex", "town"), **few
        )
        tracemalloc.start()
        (generator,) = run_study(study, settings).assessment.generators
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert not [each for each in generator.findings if each.kind == "failure"]
        assert peaks[-1] < cost_of(study, settings).bytes
    # One float32 matrix of distances would take 125 MB.
    assert peaks[1] < min(12 * peaks[0], 120e6)
