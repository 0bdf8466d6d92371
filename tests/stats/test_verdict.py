"""What makes a leak, and what keeps a release from being cleared."""

import math

import numpy as np
import pandas as pd
import pytest

from privacy_core.attacks.registry import SCORED_ATTACKS
from privacy_core.presentation.wording.summary import summary_of
from tests.attacks.stage import judged, result
from tests.privacy_models.studies import patients

REAL, FRESH, HOLDOUT = (patients(100, seed, genes=60) for seed in (0, 1, 2))
GENES = list(REAL.filter(like="G"))
SHUFFLED = REAL.sample(frac=1, random_state=0)


def with_genes(table, change):
    return table.assign(**change(table[GENES]))


def kinds(generator):
    return {finding.kind for finding in generator.findings}


def test_other_patients_are_cleared_with_the_smallest_leak_that_would_have_shown():
    generator = judged(REAL, FRESH, HOLDOUT)
    assert (generator.verdict, generator.reference_kind, generator.findings) == (
        "no_leak_found",
        "holdout",
        (),
    )
    assert f"at most {math.ceil(100 * generator.upper_bound)}%" in generator.summary
    assert f"noticed {math.ceil(100 * generator.detectable_excess)}%" in generator.summary
    assert generator.worst_leak.value < 0.05
    assert generator.leak_kind is generator.recognised is None


@pytest.mark.parametrize(
    ("holdout", "choices", "reason"),
    [
        (None, {}, "no usable holdout"),
        (HOLDOUT.head(5), {}, "no usable holdout"),
        (HOLDOUT.head(12), {}, "too few patients"),
        (HOLDOUT, {"attacks": SCORED_ATTACKS}, "not every attack"),
        (HOLDOUT, {"membership_methods": ("nearest",)}, "cut down"),
        (HOLDOUT, {"proportions": (0.1,)}, "cut down"),
        (HOLDOUT, {"leak_tolerance": 0.9}, "tolerance"),
    ],
)
def test_a_weak_assessment_clears_nothing_and_says_what_would(holdout, choices, reason):
    generator = judged(REAL, FRESH, holdout, **choices)
    assert generator.verdict == "inconclusive"
    assert reason in generator.summary


@pytest.mark.parametrize("holdout", [HOLDOUT, None], ids=["holdout", "peers"])
@pytest.mark.parametrize(
    ("release", "kind"),
    [
        (SHUFFLED, "copied"),
        (SHUFFLED.round(1), "copied"),
        (SHUFFLED[SHUFFLED.columns[::-1]], "copied"),
        (pd.concat([FRESH, REAL.head(1)]), "copied"),
        (with_genes(SHUFFLED, lambda genes: genes * np.arange(2, 62) + 100), "disguised_copy"),
        (with_genes(SHUFFLED, np.log), "disguised_copy"),
        (with_genes(REAL, lambda genes: (genes + FRESH[GENES]) / 2), "row_order"),
    ],
    ids=["shuffled", "rounded", "columns reordered", "one patient", "rescaled", "logged", "blends in order"],
)
def test_copies_are_leaks(release, kind, holdout):
    generator = judged(REAL, release, holdout)
    assert generator.verdict == "leak"
    assert kind in kinds(generator)
    assert all(finding.cause and finding.advice for finding in generator.findings)


def test_tables_that_are_only_sorted_alike_are_not_in_the_same_order():
    assert judged(REAL.sort_values("weight"), FRESH.sort_values("weight"), HOLDOUT).verdict == "no_leak_found"


def test_real_identifiers_are_a_leak_and_row_numbers_are_not():
    names = [f"MRN{7 * number + 1000}" for number in range(100)]
    assert kinds(judged(REAL.assign(patient_id=names), FRESH.assign(patient_id=names))) == {"identifiers"}
    assert not kinds(judged(REAL.assign(patient_id=range(100)), FRESH.assign(patient_id=range(100))))


def test_jitter_hides_reused_values_from_one_method_but_not_from_the_next():
    rng = np.random.default_rng(0)
    resampled = with_genes(
        FRESH, lambda genes: REAL[GENES].apply(rng.permutation) + rng.normal(0, 0.002, genes.shape)
    )
    generator = judged(REAL, resampled, HOLDOUT)
    assert result(generator, "membership", method="value_reuse").success.value < 0.85
    assert result(generator, "membership", method="value_gap").success.value > 0.99
    assert generator.verdict == judged(REAL, resampled).verdict == "leak"
    remeasured = [each.success.value for each in generator.remeasured if each.method == "value_gap"]
    assert max(remeasured) < 0.65


@pytest.mark.parametrize(
    "batch",
    [
        lambda genes: genes + np.random.default_rng(0).normal(0, 0.3, 60),
        lambda genes: genes + np.random.default_rng(0).normal(0, 0.6, genes.shape),
        lambda genes: genes + 1.5,
    ],
    ids=["each gene shifted", "noisier", "all genes shifted"],
)
def test_a_holdout_from_another_batch_is_set_aside(batch):
    generator = judged(REAL, FRESH, with_genes(HOLDOUT, batch).round(4))
    assert (generator.verdict, generator.reference_kind) == ("inconclusive", "peer")


def test_a_copy_that_declares_an_epsilon_of_one_is_refuted():
    claim = {"budgets": {"g": {"epsilon": 1}}}
    assert "refuted_epsilon" in kinds(judged(REAL, SHUFFLED, HOLDOUT, **claim))
    assert judged(REAL, FRESH, HOLDOUT, **claim).verdict == "no_leak_found"


def test_the_privacy_score_follows_the_published_formula():
    generator = judged(REAL, pd.concat([REAL.head(30), FRESH.head(70)]), HOLDOUT)
    risks = [
        np.mean(
            [
                max(each.success.value, each.baseline.value)
                for each in generator.results
                if each.attack == attack and (attack != "inference" or each.proportion == 1)
            ]
        )
        for attack in SCORED_ATTACKS
    ]
    score = generator.privacy_score
    assert score.low < score.value == pytest.approx(1 - np.mean(risks))
    assert score.value < score.high
    assert judged(REAL, FRESH, attacks=SCORED_ATTACKS[:3]).unscored_attacks == ("inference",)


def test_replicates_that_copy_different_patients_are_told_together():
    releases = [pd.concat([FRESH[10:], REAL[start : start + 10]]) for start in (0, 10, 20)]
    generator = judged(REAL, releases, attacks=["linkability"])
    assert "(30 of 100). That is with all 3 replicates together." in generator.summary
    assert "opens the files can read the data or identifiers of 30%" in summary_of(generator).worst.sentence
