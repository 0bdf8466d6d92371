import logging
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from privacy_core.assessment.measure import bare_outcomes
from privacy_core.errors import Cancelled
from privacy_core.second_opinion import opinion
from privacy_core.second_opinion.opinion import second_opinion
from privacy_core.second_opinion.protocol import run_protocol
from privacy_core.second_opinion.slicing import slice_study
from privacy_core.stats.estimators import estimate
from tests.privacy_models.studies import patients, study_of

pytest.importorskip("anonymeter")

SHORT = {"proportions": (1.0,), "widths": (3,), "predicates": 60, "max_attempts": 200, "anonymeter": "full"}
NEAREST = ("linkability", "inference")
REAL = patients(50, 0, genes=6)


def our_attacks(study, settings):
    return {
        name: [estimate(*trial, settings.confidence) for trial in replicates[0].items()]
        for name, replicates in bare_outcomes(study, settings, settings.attacks).items()
    }


def opinion_of(real, release, progress=lambda share, step: None, **choices):
    return second_opinion(*study_of(real, release, **(SHORT | choices)), our_attacks, progress)


def compared(real, release, **choices):
    return opinion_of(real, release, **choices).generators[0].comparisons


def theirs(real, release, **choices):
    study, settings = study_of(real, release, **(SHORT | choices))
    return list(run_protocol(study, study.releases[0], settings, lambda share, step: None))


def partly_leaked():
    return pd.concat([REAL.head(20), patients(30, 1, genes=6)], ignore_index=True)


def test_on_clean_tables_the_counts_are_equal_and_singling_out_agrees():
    comparisons = compared(REAL, partly_leaked(), proportions=(0.5, 1.0), predicates=150, max_attempts=600)
    assert len(comparisons) == 2 + 1 + 2 + 2 * 5
    for each in comparisons:
        assert each.agree
        assert 0.1 < each.anonymeter.success.value < 1
        if each.anonymeter.attack in NEAREST:
            assert (each.anonymeter.success.value, each.explanation) == (each.ours.success.value, "")


def test_awkward_names_labels_and_types_leave_a_copy_fully_exposed():
    real = REAL.rename(columns={"age": "len", "sex": "*", "weight": "^x$"}).assign(
        town=REAL.town.replace({"Ayr": "Crohn's", "Bath": None}),
        seen=pd.date_range("2001-01-01", periods=50, freq="17D"),
        visits=pd.array([None, *range(49)], dtype="Int64"),
    )
    results = theirs(real, pd.concat([real, real]).round(2))
    assert [result.success.value for result in results] == [1] * 10


def test_gaps_are_steered_round_and_explained():
    def masked(seed):
        return REAL.mask(np.random.default_rng(seed).random(REAL.shape) < 0.05).assign(G9=np.nan)

    (linkability,) = compared(masked(1), masked(2), attacks=("linkability",))
    assert linkability.anonymeter.success.value > 0.6
    assert "missing" in linkability.explanation


def test_negative_secrets_dates_and_absent_secrets_are_judged_as_we_judge_them():
    def table(seed):
        random = np.random.default_rng(seed)
        return patients(80, seed, genes=6).assign(
            weight=random.choice([-1, 1], 80) * random.uniform(5, 7, 80).round(2),
            seen=pd.Timestamp("2020-01-01") + pd.to_timedelta(10 * random.integers(0, 51, 80), "D"),
            town=np.where(random.random(80) < 0.7, None, random.choice(["Ayr", "Bath"], 80)),
        )

    town, weight, seen = compared(
        table(0), table(1), attacks=("inference",), secrets=("town", "weight", "seen")
    )
    for each in (weight, seen):
        assert 0 < each.anonymeter.success.value == each.ours.success.value < 0.35
    assert town.anonymeter.patients == town.ours.patients == table(0).town.count()
    assert town.agree
    assert "scales each column" in town.explanation


def test_another_tolerance_and_ties_are_named_as_causes():
    wide = {"attacks": ("inference",), "secrets": ("age",), "number_tolerance": 0.6}
    (inference,) = compared(REAL, patients(50, 1, genes=6), **wide)
    assert inference.agree is False
    assert inference.explanation == "Anonymeter accepts a guess within 5%, and we within 60%."

    coarse = REAL.drop(columns=["age", "weight"])
    (linkability,) = compared(coarse, coarse, attacks=("linkability",), neighbours=2)
    assert "equally near" in linkability.explanation
    assert "missing" not in linkability.explanation


def test_success_is_over_the_predicates_that_could_be_made_even_with_logging_off():
    real = pd.DataFrame({"town": [f"rare {row}" for row in range(13)] + ["Ayr"] * 20, "sex": "F"})
    logging.disable(logging.CRITICAL)
    try:
        (result,) = theirs(
            real, pd.concat([real, real.tail(1).assign(sex="M")]), attacks=("singling_out_univariate",)
        )
        assert logging.root.manager.disable == logging.CRITICAL
    finally:
        logging.disable(logging.NOTSET)
    # The 13 rare towns single out a patient; the one man in the release does not.
    assert (result.predicates, result.success.value) == (14, 13 / 14)


def test_patients_with_equal_values_stay_apart():
    twins = pd.concat([REAL, REAL], ignore_index=True)
    (result,) = theirs(twins, REAL, attacks=("singling_out_univariate",))
    assert result.success.value == 0


def test_a_smaller_holdout_gives_a_fair_reference():
    real, holdout = patients(120, 0, genes=6), patients(30, 2, genes=6)
    chosen = {"holdout": holdout, "secrets": ("age",), "predicates": 150, "max_attempts": 400}
    harmless = theirs(real, patients(120, 1, genes=6), **chosen)
    assert [result.excess.low for result in harmless] == [0] * 4
    assert [result.reference_patients for result in harmless] == [None, None, 30, 30]
    assert all(result.excess.low > 0.7 for result in theirs(real, real, attacks=NEAREST, **chosen))


def test_it_repeats_exactly_and_leaves_no_trace(caplog, recwarn):
    caplog.set_level(logging.DEBUG, logger="anonymeter")
    before = np.random.get_state()[1:3]  # noqa: NPY002
    first, second = (theirs(REAL, partly_leaked(), secrets=("sex",), max_attempts=70) for _ in range(2))
    assert first == second
    assert first != theirs(REAL, partly_leaked(), secrets=("sex",), max_attempts=70, seed=1)
    np.testing.assert_equal(np.random.get_state()[1:3], before)  # noqa: NPY002
    assert not caplog.records
    assert not recwarn.list


def test_one_failing_evaluator_is_not_measured_and_quotes_no_value(monkeypatch):
    def fail(*args, **kwargs):
        raise KeyError("Crohn's")

    monkeypatch.setattr("anonymeter.evaluators.LinkabilityEvaluator", fail)
    linkability, inference = compared(REAL, REAL, attacks=NEAREST, secrets=("sex",))
    assert (linkability.agree, linkability.explanation) == (None, "Anonymeter failed with KeyError.")
    assert inference.agree


def test_it_can_be_cancelled_within_one_long_evaluator():
    calls = []

    def cancel(share, step):
        calls.append(step)
        if len(calls) == 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        opinion_of(
            REAL, REAL, cancel, attacks=("singling_out_multivariate",), predicates=5_000, max_attempts=5_000
        )


def test_a_table_too_large_is_declined_but_still_sliced(monkeypatch):
    monkeypatch.setattr(opinion, "MOST_CELLS", 500)
    declined = opinion_of(REAL, REAL)
    assert declined.generators == ()
    assert "50 rows and 11 columns" in declined.declined
    assert opinion_of(REAL, REAL, anonymeter="slice", attacks=("linkability",)).generators
    assert "None of the four" in opinion_of(REAL, REAL, attacks=("membership",)).declined


def test_a_slice_keeps_the_leak_and_invents_none():
    real, holdout = patients(400, 0, genes=40), patients(150, 2, genes=40)
    study, settings = study_of(
        real,
        real.sample(frac=1, random_state=0),
        patients(400, 1, genes=40),
        holdout=holdout,
        anonymeter="slice",
        attacks=NEAREST,
        secrets=("age",),
    )
    result = second_opinion(study, settings, our_attacks, lambda share, step: None)
    assert (result.mode, result.patients, result.holdout_patients, result.genes) == ("slice", 100, 100, 20)
    copy, harmless = result.generators
    assert [each.anonymeter.success.value for each in copy.comparisons] == [1, 1]
    assert [each.anonymeter.excess.low for each in harmless.comparisons] == [0, 0]
    assert slice_study(study, 1).genes == slice_study(study, 1).genes != slice_study(study, 2).genes


def test_a_table_without_genes_is_attacked_through_its_quasi_identifiers():
    real = patients(150, 0, genes=0)
    chosen = {"anonymeter": "slice", "attacks": NEAREST, "quasi_identifiers": ("age", "weight")}
    comparisons = compared(real, real, **chosen)
    assert [each.anonymeter.secret for each in comparisons] == [None, "sex", "town", "relapse"]
    assert [each.anonymeter.success.value for each in comparisons[1:]] == [1, 1, 1]


def test_anonymeter_is_imported_only_to_run():
    check = "import sys, privacy_core.second_opinion.opinion; sys.exit('anonymeter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
