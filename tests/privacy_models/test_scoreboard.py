import numpy as np
import pandas as pd
import pytest

from privacy_core.privacy_models.scoreboard import cohort_scoreboard, measure_sparsity, release_scoreboard
from tests.privacy_models.studies import patients, study_of


def curves(boards, block="clinical", of="success"):
    return {
        board.scoring: [estimate.value for estimate in getattr(board, of)]
        for board in boards
        if board.block == block
    }


def test_sparsity_matches_a_naive_search():
    real = patients(50, 0)
    clinical, genes = measure_sparsity(*study_of(real))
    for curve, table in ((clinical, real.iloc[:, :5]), (genes, real.iloc[:, 5:])):
        distances = [
            np.abs(np.subtract.outer(values, values)) / np.ptp(values)
            if values.dtype != object
            else values[:, None] != values
            for values in (table[name].to_numpy() for name in table)
        ]
        nearest = (1 - np.mean(distances, axis=0) - np.eye(50)).max(axis=1)
        assert curve.shares == pytest.approx(
            [np.mean(nearest > level + 1e-6) for level in curve.similarities]
        )


def test_a_patients_own_samples_are_not_their_neighbours():
    real = patients(30, 0).assign(patient_id=[f"P{row}" for row in range(30)])
    twice = pd.concat([real, real.assign(G0=real.G0 + 0.001)], ignore_index=True)
    assert measure_sparsity(*study_of(twice))[0].shares == measure_sparsity(*study_of(real))[0].shares


def test_true_facts_narrow_the_search_by_their_expectation():
    # Every combination of four yes/no facts, once: m facts leave 2^(4 − m) rows tied.
    table = pd.DataFrame({f"fact{bit}": ["ab"[row >> bit & 1] for row in range(16)] for bit in range(4)})
    boards = cohort_scoreboard(*study_of(table.assign(G0=np.linspace(0.1, 5.3, 16)), wrong_facts=0))
    assert boards[0].facts == (1, 2, 3, 4)
    assert curves(boards) == {"minimum": [1 / 8, 1 / 4, 1 / 2, 1], "weighted": [1 / 8, 1 / 4, 1 / 2, 1]}


def test_weighting_beats_the_minimum_with_rare_attributes_and_a_wrong_fact():
    random = np.random.default_rng(0)
    table = pd.DataFrame({f"fact{n}": [f"v{v}" for v in random.integers(0, 30, 150)] for n in range(8)})
    study, settings = study_of(table.assign(G0=random.normal(size=150)), wrong_facts=0)
    assert curves(cohort_scoreboard(study, settings))["minimum"][-1] == 1
    one_in_eight = curves(cohort_scoreboard(study, settings.model_copy(update={"wrong_facts": 1 / 8})))
    assert one_in_eight["minimum"][-1] == pytest.approx((7 / 8) ** 8, abs=0.1)
    assert one_in_eight["weighted"][-1] > 0.98


def test_a_rare_fact_outweighs_a_common_one():
    # Told one true and one wrong fact, counting matches ties the target with the wrong fact's holders.
    table = pd.DataFrame({"ward": [f"w{row // 2}" for row in range(200)], "sex": ["F"] * 100 + ["M"] * 100})
    study, settings = study_of(table.assign(G0=np.linspace(0.1, 5.3, 200)), wrong_facts=0.5)
    assert curves(cohort_scoreboard(study, settings))["weighted"][-1] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("holdout", [None, patients(100, 2)])
def test_a_copy_stands_above_the_reference_and_other_people_do_not(holdout):
    real = patients(100, 0)
    study, settings = study_of(real, real, patients(300, 1), holdout=holdout, scoreboard_similarity=0.98)
    copy, others = (release_scoreboard(study, release, settings) for release in study.releases)
    assert curves(copy)["weighted"][-1] > curves(copy, of="reference")["weighted"][-1] + 0.4
    fair = curves(others, of="matched_success" if holdout is None else "success")
    assert fair["weighted"][-1] == pytest.approx(curves(others, of="reference")["weighted"][-1], abs=0.15)


def test_gaps_and_constant_columns_are_no_obstacle():
    real = patients(60, 0).assign(site="Ayr", dose=2.5)
    real.loc[::3, ["age", "town", "G1"]] = np.nan
    assert curves(cohort_scoreboard(*study_of(real, wrong_facts=0)))["minimum"][-1] > 0.95
    assert curves(cohort_scoreboard(*study_of(real, wrong_facts=0.2)), "genes")["weighted"][-1] > 0.7
