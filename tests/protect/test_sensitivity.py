"""Each query on neighbouring tables: all the rows of one patient, added anywhere."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from privacy_core.protect import queries
from privacy_core.protect.dependence import measure_dependence
from privacy_core.protect.domain import describe, parse_domain
from privacy_core.protect.margins import ROUNDS, measure_margins
from privacy_core.protect.records import read_cohort

DOMAIN = parse_domain(
    {
        "age": {"range": [18, 100]},
        "seen": {"range": ["2010-01-01", "2020-12-31"]},
        "stage": {"categories": ["I", "II", 3, "IV"]},
        **{f"gene{number}": {"range": [0, 20]} for number in range(5)},
    }
)
CELLS = st.one_of(
    st.floats(),
    st.floats(0, 20),
    st.integers(-5, 200),
    st.sampled_from(
        [None, True, "I", " ii", "3.0", "V", "NA", "7.5", "2015-06-01", "1900-01-01", "13/02/2012", "WAHR"]
    ),
)
ROW = st.tuples(*[CELLS] * len(DOMAIN))
QUICK = settings(max_examples=60, derandomize=True, deadline=None, database=None)


class Recorder:
    """Stands in for the curator, and keeps the queries that a cohort's answers lead to."""

    def __init__(self, records, noise, random):
        self.records, self.noise, self.random, self.asked = records, noise, random, []

    def noise_for(self, sensitivity):
        return self.noise * sensitivity

    def ask(self, query):
        self.asked.append(query)
        exact, noise = query.compute(self.records), self.noise_for(query.sensitivity)
        return exact + noise * self.random.standard_normal(len(exact)), noise


@pytest.fixture(scope="module")
def asked():
    """The real queries, as they come out under little, much and overwhelming noise."""
    random = np.random.default_rng(0)
    records = np.vstack(
        [
            random.integers(18, 101, 200),
            random.integers(15_000, 18_000, 200),
            random.integers(4, size=200),
            random.normal(7, 1, (5, 200)),
        ]
    )
    records[random.random(records.shape) < 0.2] = np.nan
    found = [queries.count()]
    for noise in (0.01, 3, 300):
        curator = Recorder(records, noise, random)
        measure_dependence(curator, measure_margins(curator, list(DOMAIN.values()), 200), 200)
        assert len(curator.asked) == ROUNDS + 1
        found += curator.asked
    return found


def records_of(rows):
    table = pd.DataFrame(rows, columns=["patient_id", *DOMAIN], dtype=object).infer_objects()
    return read_cohort(table, describe(DOMAIN), "patient_id").records


@QUICK
@given(
    st.lists(st.tuples(st.sampled_from(["a", "b", "c", None]), ROW), max_size=5),
    st.lists(ROW, min_size=1, max_size=3),
    st.randoms(use_true_random=False),
)
def test_no_patient_moves_an_answer_by_more_than_its_sensitivity(asked, others, samples, random):
    without = [(name, *row) for name, row in others]
    with_them = list(without)
    for row in samples:
        with_them.insert(random.randint(0, len(with_them)), ("new", *row))
    before, after = records_of(without), records_of(with_them)
    assert after.shape[1] == before.shape[1] + 1
    for query in asked:
        moved = sum(step**2 for step in (query.compute(after) - query.compute(before)).tolist())
        assert math.sqrt(moved) <= query.sensitivity


def test_every_sensitivity_is_reached_so_no_noise_is_wasted(asked):
    extreme = records_of([("a", 100, "2020-12-31", "IV", *[20] * 5)])
    for query in asked[: ROUNDS + 2]:
        assert np.linalg.norm(query.compute(extreme).astype(float)) > 0.98 * query.sensitivity


@QUICK
@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=40))
def test_the_second_moment_bounds_any_scores(scores):
    query = queries.second_moments(lambda records: records, len(scores))
    assert (
        math.sqrt(sum(step**2 for step in query.compute(np.array(scores)[:, None]).tolist()))
        <= query.sensitivity
    )


def test_the_second_moment_is_the_sum_over_patients():
    scores = np.random.default_rng(0).normal(size=(3, 5_000))
    query = queries.second_moments(lambda records: records, 3)
    assert query.compute(scores).tolist() == sum(query.compute(each[:, None]) for each in scores.T).tolist()
