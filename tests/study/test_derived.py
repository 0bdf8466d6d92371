"""The layers that are derived from a table's gaps and dates, and what the attacks find in them."""

import numpy as np
import pandas as pd
import pytest

from privacy_core import Settings, assess
from privacy_core.study.derived import GAPS, INTERVALS, derive_layers
from tests.study.cohorts import fresh, study_of

GENES = [f"ZNF{n}" for n in range(1, 61)]
QUICK = Settings(fidelity=False, privacy_models=False, gene_counts=False, predicates=50)


def with_gaps(gaps, seed):
    table = fresh(len(gaps), seed=seed)
    table[GENES] = table[GENES].mask(gaps)
    return table


def scattered(rows, seed, share=0.3):
    return np.random.default_rng(seed).random((rows, len(GENES))) < share


def with_visits(steps, seed):
    rng = np.random.default_rng(seed)
    days = np.cumsum(np.column_stack([rng.integers(0, 3000, len(steps)), steps]), axis=1)
    dates = {
        f"visit{at}": pd.Timestamp("2012-01-01") + pd.to_timedelta(each, "D")
        for at, each in enumerate(days.T)
    }
    return fresh(len(steps), 0, seed).drop(columns="diagnosed").assign(**dates)


def irregular(rows, seed):
    return np.random.default_rng(seed).integers(5, 200, (rows, 3))


def derived(table):
    study = study_of(table, table)
    usable = np.ones(len(study.clinical) + len(study.genes), bool)
    layers = derive_layers(study, study.real, study.people.units, usable)
    return {
        each.layer.name: pd.DataFrame(each.table(study.real).genes.T, columns=each.features)
        for each in layers
    }


def test_gaps_are_those_of_the_table_but_for_failed_assays_and_repeated_columns():
    gaps = scattered(60, 0)
    gaps[:, 1], gaps[7] = gaps[:, 0], True
    found = derived(with_gaps(gaps, 0))[GAPS]
    gaps[7] = False
    assert list(found) == [f"gap in {name}" for name in GENES if name != "ZNF2"]
    np.testing.assert_array_equal(found, np.delete(gaps, 1, axis=1))


def test_intervals_follow_the_dates_order_and_pass_over_gaps():
    steps = irregular(60, 0)
    table = with_visits(steps, 0).iloc[:, ::-1].copy()
    table.loc[0, "visit1"] = table.loc[1, "visit0"] = pd.NaT
    expected = steps.astype(float)
    expected[0, :2], expected[1, 0] = (np.nan, steps[0, :2].sum()), np.nan
    found = derived(table)[INTERVALS]
    assert found.columns[0] == "days from visit0 to visit1"
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    "table",
    [fresh(), with_gaps(scattered(6, 0).repeat(10, axis=0), 0), with_visits(np.full((60, 3), 28), 0)],
    ids=["complete", "batches", "protocol visits"],
)
def test_no_layer_is_derived_that_tells_nobody_apart(table):
    assert derived(table) == {}


@pytest.mark.parametrize(
    ("layer", "make", "draw"), [(GAPS, with_gaps, scattered), (INTERVALS, with_visits, irregular)]
)
def test_other_people_under_the_cohort_s_own_patterns_are_a_leak(layer, make, draw):
    real, holdout = make(draw(120, 10), 0), make(draw(80, 11), 1)
    releases = {"copied": make(draw(120, 10)[::-1], 2), "harmless": make(draw(120, 12), 2)}
    result = assess(real, releases, holdout=holdout, settings=QUICK)
    copied, harmless = result.generators
    assert copied.leak_kind == "records" and {finding.layer for finding in copied.findings} == {layer}
    assert harmless.verdict == "no_leak_found"
    assert layer not in [each.name for each in result.cohort.layers]
    assert (
        assess(real, {"copied": releases["copied"]}, settings=QUICK).generators[0].findings[0].layer == layer
    )


def test_gaps_that_were_copied_in_some_columns_and_filled_in_the_rest_are_a_leak():
    gaps = scattered(120, 10)
    release = with_gaps(gaps[::-1] & (np.arange(len(GENES)) < 25), 2)
    assert (
        assess(with_gaps(gaps, 0), {"copied": release}, settings=QUICK).generators[0].findings[0].layer
        == GAPS
    )
