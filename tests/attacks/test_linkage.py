"""Record linkage, and the test against chance that all copy checks share."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, norm, poisson

from privacy_core.attacks.inputs.ranked_columns import is_ranked
from privacy_core.attacks.matching import linkage
from privacy_core.attacks.matching.chance import LEVEL, excess, tail_law
from privacy_core.attacks.membership import record_linkage
from privacy_core.attacks.membership.value_match import matches_in
from privacy_core.attacks.registry import COPY_CHECKS
from privacy_core.attacks.runner import check_copies
from privacy_core.stats.auc import auc
from privacy_core.stats.findings import copied_patients
from tests.attacks.stage import encounter_of, judged


def records(size, rng):
    kinds = rng.zipf(1.5, size) % 26
    return pd.DataFrame(
        {
            "diagnosis": [f"disease {chr(97 + kind)}" for kind in kinds],
            "ward": [f"ward {chr(97 + kind)}" for kind in kinds],
            "sex": rng.choice(["F", "M"], size),
            "age": rng.normal(60, 12, size).round(),
            "weight": rng.normal(75, 12, size).round(1),
            "albumin": rng.normal(40, 5, size).round(1),
            "charge": rng.lognormal(7, 0.5, size).round(),
            "stage": rng.choice(["I", "II", "III"], size),
        }
    )


def genes(size, rng, count=60):
    return pd.DataFrame(6 + rng.normal(size=(size, 1)) / 2 + rng.normal(size=(size, count))).add_prefix("G")


def copied(real, release):
    encounter = encounter_of(real, release.sample(frac=1, random_state=0))
    found = {key: each for name in COPY_CHECKS for key, each in check_copies(encounter, name).items()}
    return set(np.flatnonzero(copied_patients(found)))


def test_the_best_row_is_that_of_a_plain_sum(monkeypatch):
    monkeypatch.setattr(linkage, "_PAIRS_A_BLOCK", 1)
    rng = np.random.default_rng(0)
    people, rows = (rng.normal(size=(4, size)).round(1) for size in (40, 1_100))
    for table in (people, rows):
        table[0], table[rng.random(table.shape) < 0.2] = table[0].round(), np.nan
    linked = linkage.Linkage.between(people, rows, np.array([True, False, False, False]))
    person, row = np.indices((40, 1_100)).reshape(2, -1)
    plain = linked.by_column(person, row).sum(axis=1).reshape(40, -1)
    assert linked.best()[0] == pytest.approx(plain.max(axis=1), abs=1e-4)
    plain[np.arange(40), barred := plain.argmax(axis=1)] = -np.inf
    assert linked.best(barred[:, None])[0] == pytest.approx(plain.max(axis=1), abs=1e-4)


def test_a_label_weighs_its_rarity_once_however_many_columns_repeat_it():
    labels = np.repeat([0.0, 1.0, 2.0], [90, 9, 1])[None]
    for columns in (1, 3):
        table = labels.repeat(columns, axis=0)
        scores = linkage.Linkage.between(table, table, np.ones(columns, bool)).best()[0]
        assert scores[[0, 90, 99]] == pytest.approx(
            np.log(0.05 + 0.95 / np.array([0.9, 0.09, 0.01])), abs=1e-3
        )


def test_the_test_against_chance_is_poissons_with_a_law_and_the_sign_test_without():
    scores, unrelated = np.array([9, np.nan, 8, 8, 1]), np.array([8.5, *[2] * 20])
    found = excess(scores, unrelated, lambda limits: np.ones(len(limits)), tries=0.1)
    assert (found.p_value, found.places.tolist()) == (pytest.approx(3 * poisson.sf(2, 0.2)), [0, 2, 3])
    assert excess(scores, unrelated).p_value == pytest.approx(binomtest(3, 4, 0.6, "greater").pvalue)


def test_scores_like_the_unrelated_ones_stay_within_the_level():
    draws = np.random.default_rng(0).exponential(size=(500, 2, 100))
    p_values = np.array([excess(scores, own, tail_law(own, 0.05)).p_value for scores, own in draws])
    assert (p_values < 0.05).mean() <= 0.05 < (p_values < 0.5).mean()


def test_one_unmistakable_patient_is_found_though_two_numbers_are_off():
    rng = np.random.default_rng(0)
    real, release = records(200, rng), records(200, rng)
    real.loc[7, ["diagnosis", "age", "weight", "albumin", "charge"]] = "very rare", 103, 181.5, 12.1, 95_000
    release.loc[0] = real.loc[7]
    release.loc[0, ["weight", "charge"]] = 181.0, 95_300
    assert copied(real, release) == {7}


def test_records_whose_gaps_were_filled_are_found_and_strangers_filled_alike_are_not():
    rng = np.random.default_rng(0)
    real, others = (records(200, rng).mask(rng.random((200, 8)) < 0.15) for _ in range(2))
    usual = real.mode().iloc[0].to_dict() | real.median(numeric_only=True).to_dict()
    found = copied(real, pd.concat([real[:20], others[20:]]).fillna(usual))
    assert len(found & set(range(20))) >= 14 and len(found - set(range(20))) <= 1
    assert not copied(real, others.fillna(usual))


def filled_assays(rng):
    table = genes(80, rng).round(4)
    table[: rng.integers(1, 4)] = 6.0 + np.arange(60) / 1_000
    return table


def log_cpm(rng):
    counts = rng.poisson(2 ** (genes(120, rng) - 7.5))
    return pd.DataFrame(np.log2(1e6 * (counts + 0.5) / (counts.sum(axis=1, keepdims=True) + 1))).add_prefix(
        "G"
    )


def two_samples(rng):
    values = genes(60, rng, 8).loc[np.arange(60).repeat(2)].reset_index(drop=True)
    names = [f"P{number}" for number in rng.choice(10**7, 60, replace=False).repeat(2)]
    return (values + rng.normal(0, 0.1, values.shape)).assign(patient_id=names)


def not_done(rng):
    table = records(100, rng).join(genes(100, rng, 8).round(1).add_prefix("test "))
    table.iloc[0, -8:] = 999
    return table


@pytest.mark.parametrize("draw", [filled_assays, log_cpm, two_samples, not_done])
def test_values_that_are_nobodys_own_are_no_copies_but_a_whole_copy_is_found(draw):
    rng = np.random.default_rng(0)
    tables = [draw(rng).round(4).assign(site="A") for _ in range(5)]
    assert [copied(tables[0], other) for other in tables[1:]] == [set()] * 4
    assert len(copied(tables[0], tables[0].drop(columns="patient_id", errors="ignore"))) > 50


def test_ranks_are_told_from_measurements_and_their_reuse_counts_for_nothing():
    rng = np.random.default_rng(0)
    real, release = (
        genes(80, rng).rank().apply(lambda ranks: norm.ppf(ranks / 81)).round(4) for _ in range(2)
    )
    assert is_ranked(real["G0"].to_numpy())
    assert not is_ranked(rng.normal(size=80)) and not is_ranked(rng.integers(20, 80, 5_000) * 1.0)
    assert not matches_in(encounter_of(real, release).pool).compared.any()


def test_members_are_told_by_a_few_values_that_stay_together_also_beside_genes():
    rng = np.random.default_rng(0)
    real, holdout, others = (records(150, rng).join(genes(150, rng).round(4)) for _ in range(3))
    kept = ["diagnosis", "ward", "age", "weight"]
    for release, told in ((others, False), (others.assign(**real[kept]), True)):
        scores = record_linkage.score(encounter_of(real, release, holdout).pool, 0)
        assert (auc(scores[:150], scores[150:], 0.95).low > 0.55) == told


def test_clinical_values_are_not_linked_again_in_the_name_of_their_gaps():
    rng = np.random.default_rng(0)
    tables = (genes(40, rng, 20).add_prefix("test ").mask(rng.random((40, 20)) < 0.3) for _ in range(3))
    results = [each for each in judged(*tables, attacks=("membership",)).results if each.success]
    assert {each.layer for each in results} == {None, "pattern of gaps"}
    assert {each.layer for each in results if each.method == "record_linkage"} == {None}


def test_a_holdout_changes_nothing_that_linkage_finds():
    rng = np.random.default_rng(0)
    real, holdout, others = (records(100, rng) for _ in range(3))
    release = pd.concat([real[:6], holdout[:6], others])
    for given in (None, holdout):
        found = COPY_CHECKS["records"].check(encounter_of(real, release, given), LEVEL)
        assert np.flatnonzero(found.patients).tolist() == list(range(6))


def test_many_short_records_are_found_word_for_word_though_peers_come_close():
    rng = np.random.default_rng(0)
    real, others = (records(600, rng)[["sex", "stage", "charge"]] for _ in range(2))
    assert len(copied(real, pd.concat([real[:300], others[300:]])) & set(range(300))) > 200
    assert not copied(real, others)


@pytest.mark.parametrize(("rows", "labels", "evenly"), [(700, 2, False), (700, 2, True), (2_000, 4, False)])
def test_a_smooth_release_of_one_coarse_number_and_some_labels_holds_no_copies(rows, labels, evenly):
    for rng in map(np.random.default_rng, range(3)):
        real, release = (
            pd.DataFrame(rng.choice(["yes", "no"], (rows, labels))).add_prefix("had ") for _ in range(2)
        )
        shares = release.assign(u=rng.random(rows)).groupby(list(release)).u
        shares = (shares.rank() - 0.5) / shares.transform("size") if evenly else rng.random(rows)
        real["days"] = rng.lognormal(6, 0.9, rows).round()
        release["days"] = 2 * np.exp(6 + 0.9 * norm.ppf(shares))
        assert not copied(real, release)
    assert len(copied(real, real)) > 300


def test_carts_clinical_records_of_leukaemia_are_found_without_a_holdout(shared_data):
    real, release = (
        pd.read_csv(shared_data / "leukemia" / name) for name in ("real.csv", "releases/cart_0.csv")
    )
    clinical = (shared_data / "leukemia" / "clinical.txt").read_text().splitlines()
    assert len(copied(real[clinical], release[clinical])) >= 6
