import logging
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from privacy_core import InputError, Settings, assess, examine, parallel
from privacy_core.assessment import measure
from privacy_core.assessment.result import InputFile
from privacy_core.assessment.run import run_study
from privacy_core.attacks.inputs import encounter
from privacy_core.attacks.registry import ATTACKS, SCORED_ATTACKS
from privacy_core.errors import Cancelled
from tests.attacks import stage
from tests.attacks.stage import SMALL, result
from tests.privacy_models.studies import CLINICAL, patients, study_of
from tests.stats.generators import fitted, people

REAL = patients(120, 0, genes=60).assign(patient_id=[f"MRN{7 * number + 1000}" for number in range(120)])
FRESH, HOLDOUT = patients(120, 1, genes=60), patients(120, 2, genes=60)
ROWS = REAL.drop(columns="patient_id")
QUICK = {"proportions": (1,), "remeasure_noise": 0}
judged = partial(stage.judged, **QUICK)


def run_of(releases, holdout=HOLDOUT, model=None, **choices):
    settings = Settings(**(SMALL | QUICK | choices))
    return examine(
        REAL, releases, holdout=holdout, clinical=CLINICAL, settings=settings, inference_model=model
    )


@pytest.mark.parametrize("with_holdout", [True, False])
def test_the_seed_fixes_the_result_whatever_the_number_of_threads(monkeypatch, with_holdout):
    real, release, holdout = (patients(110, seed, genes=2_600) for seed in range(3))
    results = []
    for threads in (1, 5):
        monkeypatch.setattr(parallel, "cores", lambda threads=threads: threads)
        results.append(
            judged(real, release, holdout if with_holdout else None, fidelity=True, proportions=(0.9,))
        )
    assert results[0] == results[1]


def test_another_seed_gives_other_draws():
    assert judged(REAL, FRESH, attacks=SCORED_ATTACKS) != judged(REAL, FRESH, attacks=SCORED_ATTACKS, seed=2)


@pytest.mark.parametrize("holdout", [HOLDOUT, None])
def test_saving_memory_on_a_very_large_cohort_changes_no_result(monkeypatch, holdout):
    usual = judged(REAL, FRESH[:90], holdout, neighbours=2, proportions=(0.5, 1))
    monkeypatch.setattr(encounter, "MOST_CELLS_KEPT", 0)
    assert judged(REAL, FRESH[:90], holdout, neighbours=2, proportions=(0.5, 1)) == usual


def test_a_generators_results_do_not_depend_on_the_others():
    alone = run_of({"a": FRESH}).assessment.generators[0]
    among = run_of({"copy": ROWS.round(1), "a": FRESH}).assessment.generators[1]
    assert (alone.results, alone.privacy_score) == (among.results, among.privacy_score)


def test_planted_copies_of_five_patients_head_the_list():
    planted = [3, 20, 55, 71, 119]
    run = run_of({"g": pd.concat([FRESH, ROWS.iloc[planted]])}, attacks=["linkability"])
    exposed = run.exposed_patients("g")
    assert set(exposed.Patient[:5]) == set(REAL.patient_id[planted]) == set(exposed.Patient[exposed.Copied])
    beside = run.beside_nearest("g", exposed.index[0])
    assert beside["Patient"].equals(beside["Nearest synthetic row"])


def test_a_leak_planted_in_one_subgroup_is_found_there_and_not_elsewhere():
    release = pd.concat([ROWS[ROWS.town == "Ayr"], FRESH[FRESH.town != "Ayr"]])
    groups = run_of({"g": release}, subgroups=("town",)).assessment.generators[0].groups
    assert {risk.group for risk in groups if risk.column == "town" and risk.result.established} == {"Ayr"}
    linked = {risk.group: risk.result.excess.value for risk in groups if risk.result.attack == "linkability"}
    assert linked["Ayr"] == 1
    assert max(linked[town] for town in ("Bath", "Cork", "Deal")) < 0.15


def test_a_small_group_is_not_measured_and_its_label_is_not_saved():
    real = ROWS.assign(town=["Zennor"] * 3 + list(ROWS.town[3:]))
    generator = judged(real, FRESH, subgroups=("town",), attacks=["linkability"])
    assert "Zennor" not in generator.model_dump_json()
    assert all(
        "Too small" in risk.result.not_measured for risk in generator.groups if risk.group == "Smaller groups"
    )
    assert "Smaller groups" in {risk.group for risk in generator.groups}


def test_a_column_called_outliers_is_a_column_like_any_other():
    real, release = (each.rename(columns={"weight": "outliers"}) for each in (ROWS, FRESH))
    assert {risk.group for risk in judged(real, release, attacks=["linkability"]).groups} == {
        "Outliers",
        "The rest",
    }


def test_groups_are_compared_with_a_seen_holdout_that_still_shows_the_worst_leak(monkeypatch):
    monkeypatch.setattr(measure, "seen_remark", lambda *_, **__: "It saw the holdout.")
    real = people(120, 0)
    settings = Settings(**SMALL, **QUICK, attacks=["membership"], subgroups=["sex"])
    run = examine(real, {"g": fitted(real, 120, 3)}, holdout=people(80, 1), settings=settings)
    (generator,) = run.assessment.generators
    assert (generator.reference_kind, run.assessment.cohort.holdout_usable) == ("holdout", False)
    assert {risk.group for risk in generator.groups if risk.column == "sex"} == {"F", "M"}


def test_two_sets_of_replicates_of_one_generator_are_too_close_to_call():
    rng = np.random.default_rng(0)

    def replicate(seed):
        return pd.concat([ROWS.sample(36, random_state=rng), patients(84, seed, genes=60)])

    releases = {
        "a": [replicate(seed) for seed in (10, 11, 12)],
        "b": [replicate(seed) for seed in (13, 14, 15)],
    }
    assessment = run_of(releases | {"fresh": FRESH}, attacks=SCORED_ATTACKS).assessment
    better = {(each.first, each.second, each.measure): each.better for each in assessment.differences}
    assert better["a", "b", "privacy_score"] is better["a", "b", "worst_leak"] is None
    assert better["a", "fresh", "privacy_score"] == "fresh"
    assert assessment.generators[2].rank == 1


def test_replicates_that_differ_widen_the_generators_intervals():
    generator = judged(ROWS, [ROWS, FRESH], HOLDOUT, attacks=SCORED_ATTACKS)
    pooled = result(generator, "linkability")
    assert generator.verdict == "leak"
    assert pooled.replicate_range[1] == 1
    assert pooled.success.high - pooled.success.low > 0.8
    assert generator.privacy_score.high - generator.privacy_score.low > 0.6


def test_the_columns_that_give_away_most_are_named():
    generator = judged(
        ROWS, FRESH.assign(G7=np.random.default_rng(0).permutation(ROWS.G7)), HOLDOUT, attacks=["membership"]
    )
    assert [leak.column for leak in generator.columns if leak.through == "value_reuse"] == ["G7"]


def test_a_gene_set_is_attacked_alone_and_stays_out_of_the_score():
    panel = [f"G{gene}" for gene in range(8)]
    release = FRESH.assign(**ROWS[panel])
    sets = {"leaked": [*map(str.lower, panel), "TP53"], "kept": ["G50", "G51", "G52"], "absent": ["EGFR"]}
    generator = judged(ROWS, release, HOLDOUT, gene_sets=sets)
    leaked, kept, absent = generator.gene_sets
    nearest = [
        next(each.success.value for each in one.results if each.method == "nearest") for one in (leaked, kept)
    ]
    assert (leaked.genes_listed, leaked.genes_found, nearest[0]) == (9, 8, 1)
    assert nearest[1] < 0.6
    assert all(each.not_measured for each in absent.results)
    assert generator.privacy_score == judged(ROWS, release, HOLDOUT).privacy_score


def test_a_learned_model_stands_beside_the_nearest_neighbour():
    generator = run_of({"g": FRESH}, model=LogisticRegression(), attacks=["inference"]).assessment.generators[
        0
    ]
    relapse = result(generator, "inference", secret="relapse", method="learned")
    assert relapse.success.value > 0.7 > relapse.baseline.value
    assert relapse.excess.low == 0
    assert "regressor" in result(generator, "inference", secret="age", method="learned").not_measured
    overfitted = judged(ROWS, ROWS, inference_model="random_forest", secrets=("town",), attacks=["inference"])
    assert result(overfitted, "inference", method="learned").excess.low > 0.8
    with pytest.raises(InputError, match="scikit-learn"):
        run_of({"g": FRESH}, model="a model")


def test_a_table_without_genes_is_attacked_through_the_known_columns():
    real = patients(120, 0, genes=0)
    generator = judged(real, real.sample(frac=1, random_state=0), known_columns=("age", "weight"))
    assert {each.secret for each in generator.results} == {None, "sex", "town", "relapse"}
    assert (generator.verdict, result(generator, "inference").success.value) == ("leak", 1)


def test_one_failing_attack_is_reported_and_the_rest_stands(monkeypatch, caplog):
    secret = REAL.patient_id[0]

    def fail(encounter):
        raise KeyError(secret)

    monkeypatch.setitem(ATTACKS, "linkability", replace(ATTACKS["linkability"], run=fail))
    with caplog.at_level(logging.DEBUG, "privacy_core"):
        assessment = run_of({"fresh": FRESH, "copy": ROWS}).assessment
    fresh, copy = assessment.generators
    assert (fresh.verdict, copy.verdict, fresh.unscored_attacks) == ("inconclusive", "leak", ("linkability",))
    assert "KeyError" in result(fresh, "linkability").not_measured
    assert "KeyError" in caplog.text
    assert secret not in caplog.text + assessment.model_dump_json()


def test_one_bad_release_is_reported_and_the_rest_stands():
    bad = pd.DataFrame({"unrelated": range(50)})
    run = run_of(
        {"bad": bad, "partly": [FRESH, bad], "copy": ROWS}, budgets={"bad": {"epsilon": 1}}, fidelity=True
    )
    generators = {each.name: each for each in run.assessment.generators}
    assert {name: (each.verdict, each.rank) for name, each in generators.items()} == {
        "partly": ("inconclusive", 1),
        "copy": ("leak", 2),
        "bad": ("inconclusive", 3),
    }
    assert "bad was not assessed" in generators["bad"].summary
    assert generators["bad"].privacy_score is generators["bad"].worst_leak is None
    assert run.exposed_patients("bad").empty
    with pytest.raises(InputError, match="bad"):
        assess(REAL, {"bad": bad})


def test_progress_rises_and_can_cancel():
    study, settings = study_of(REAL, FRESH, **SMALL, **QUICK)
    shares = []
    run_study(study, settings, progress=lambda share, doing: shares.append(share))
    assert shares == sorted(shares)
    assert shares[0] == 0 and 0.85 < shares[-1] < 1

    def cancel(share, doing):
        if share > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        run_study(study, settings, progress=cancel)


def test_file_names_and_markers_that_quote_a_patient_are_withheld():
    study, settings = study_of(
        REAL, FRESH, missing_markers=("unknown", "died on 3 May"), attacks=["linkability"], **SMALL, **QUICK
    )
    inputs = [
        InputFile(role="cohort", name=name, sha256="0") for name in ("clinical.csv", "MRN1007_counts.tsv")
    ]
    assessment = run_study(study, settings, inputs=inputs, warnings=["MRN1007_counts.tsv is odd."]).assessment
    assert [file.name for file in assessment.inputs] == ["clinical.csv", "cohort file 2"]
    assert assessment.warnings[0] == "cohort file 2 is odd."
    assert assessment.settings.missing_markers == ("unknown",)
    assert "left out of this record" in assessment.warnings[-1]
    assert "MRN" not in assessment.model_dump_json()
