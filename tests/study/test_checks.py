import numpy as np
import pandas as pd
import pytest

from privacy_core.errors import InputError
from privacy_core.settings import Settings
from privacy_core.study.build import build_study
from tests.study.cohorts import assert_copy, cohort, fresh, study_of, unnamed, warned


@pytest.mark.parametrize(
    ("real", "releases", "message"),
    [
        (cohort().iloc[:0], [fresh()], "The cohort has no rows"),
        (cohort(9), [fresh()], "9 patients.*too few"),
        (cohort().assign(patient_id=["A", "B"] * 30), [fresh()], "2 patients, going by patient_id"),
        (cohort()[["patient_id"]], [fresh()], "no clinical columns and no genes"),
        (fresh().iloc[:, 5:] * np.nan, [fresh()], "no values"),
        (cohort(), [], "no release"),
        (cohort(), [pd.DataFrame()], "release0.csv has no columns"),
        (cohort(), [fresh().iloc[[0, 0]]], "1 distinct row"),
        (cohort(), [fresh().add_prefix("other_")], "none of the cohort's columns"),
        (cohort(), [fresh().mask(np.ones((60, 65), bool))], "no readable values"),
        (cohort(), [fresh().to_numpy()], "not a table"),
    ],
)
def test_unfit_tables_are_refused(real, releases, message):
    with pytest.raises(InputError, match=message):
        study_of(real, *releases)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        *(
            ({setting: ["agee"]}, "agee")
            for setting in (
                "clinical",
                "secrets",
                "known_columns",
                "quasi_identifiers",
                "sensitive",
                "subgroups",
            )
        ),
        ({"outcome": "agee"}, "outcome names agee"),
        ({"bands": {"agee": 5}}, "bands names agee"),
        ({"budgets": {"CTGAN": {"epsilon": 1}}}, "CTGAN.*no such generator"),
        ({"secrets": ["ZNF1"]}, "clinical columns only.*ZNF1"),
        ({"known_columns": ["age"]}, "without genes"),
        ({"quasi_identifiers": ["sex"], "sensitive": ["sex"]}, "sex cannot be both"),
        ({"column_matches": {"age": "agee"}}, "column_matches names agee"),
        ({"column_matches": {"age": "age", "marker": "age"}}, "several columns"),
    ],
)
def test_unfit_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        study_of(cohort(), fresh(), **settings)


def test_a_secret_cannot_be_known():
    with pytest.raises(InputError, match="both know and guess age"):
        study_of(cohort(genes=0), fresh(genes=0), known_columns=["age", "sex"], secrets=["age"])


def test_a_holdout_needs_every_column():
    holdout = cohort(30, seed=2, first_id=100).drop(columns="ZNF3")
    with pytest.raises(InputError, match=r"holdout lacks 1 .*ZNF3"):
        study_of(cohort(), fresh(), holdout=holdout)
    assert study_of(cohort(), fresh(), holdout=holdout, roles={"ZNF3": "ignore"}).warnings == ()


def test_absent_columns_are_gaps():
    study = study_of(cohort(), fresh().drop(columns=["age", "ZNF2"]))
    (release,) = study.releases
    assert np.isnan(release.table.clinical).all(axis=1).nonzero()[0].tolist() == [1]
    assert np.isnan(release.table.genes).all(axis=1).nonzero()[0].tolist() == [1]
    assert warned(study, "release0.csv lacks 2", "age, ZNF2")
    assert release.doubts == ()


def with_genes(frame, change):
    return pd.concat([frame.iloc[:, :5], change(frame.iloc[:, 5:])], axis=1)


@pytest.mark.parametrize(
    ("release", "doubt"),
    [
        (with_genes(fresh(), np.exp2), "genes on another scale"),
        (with_genes(fresh(), lambda genes: (genes - 8) / 2), "genes on another scale"),
        (fresh().assign(age=fresh().age * 365), "age on another scale"),
        (fresh().assign(marker=fresh().marker / 30), "marker on another scale"),
        (fresh().rename(columns={"age": "years"}), "lacks age but has years"),
        (fresh().iloc[:, :20], "only 20 of"),
        (with_genes(fresh(), lambda genes: genes * np.nan), "only 5 of"),
        (fresh().assign(sex=["w", "m"] * 30), "mostly labels"),
        (fresh().assign(sex=[0, 1] * 30), "code sex otherwise"),
        (fresh().assign(age="fifties"), "only text in age"),
        (fresh(rows=20), "much smaller"),
    ],
)
def test_a_blunted_release_is_doubted(release, doubt):
    study = study_of(cohort(), release)
    (found,) = study.releases[0].doubts
    assert doubt in found
    assert found in study.warnings


@pytest.mark.parametrize("seed", range(10))
def test_skewed_draws_of_one_population_raise_no_doubt(seed):
    def draw(rows, offset):
        frame = with_genes(fresh(rows, seed=seed + offset), lambda genes: np.rint(np.exp(genes - 8)))
        postcodes = np.random.default_rng(seed + offset).integers(150, size=rows)
        return frame.assign(marker=frame.marker**4, postcode=[f"N{code}" for code in postcodes])

    study = study_of(draw(40, 0), draw(25, 100), holdout=draw(20, 200))
    assert "postcode" in study.clinical_names
    assert study.releases[0].doubts == ()
    assert not warned(study, "scale")


def test_shuffled_gene_names_are_warned_of_and_no_other_scale():
    levels = np.linspace(0, 60, 60)
    real = with_genes(fresh(seed=0), lambda genes: genes + levels)
    study = study_of(real, with_genes(fresh(), lambda genes: genes + levels[::-1]))
    assert warned(study, "gene names look shuffled")
    assert study.releases[0].doubts == ()


def test_a_private_panel_may_be_narrow_and_noisy_but_not_on_another_scale():
    noisy = fresh().iloc[:, :12].assign(age=np.linspace(-400, 500, 60))
    study = study_of(
        cohort(), noisy, noisy.assign(age=fresh().age * 365), budgets={"generator": {"epsilon": 1}}
    )
    assert [len(release.doubts) for release in study.releases] == [0, 1]
    assert not warned(study, "lacks")


def test_a_refused_release_leaves_no_warning():
    study = study_of(cohort(), fresh(), fresh().drop(columns="age").iloc[[0, 0]])
    assert (len(study.refused), study.warnings) == (1, ())


def test_what_fills_an_empty_column_hides_no_copy():
    real = unnamed(cohort()).assign(comment=None)
    for release in study_of(real, real.assign(comment="unknown"), real.drop(columns="comment")).releases:
        assert_copy(release)


def test_a_collapsed_generator_is_not_on_another_scale():
    assert (
        study_of(cohort(), with_genes(fresh(), lambda genes: 8 + (genes - 8) / 20)).releases[0].doubts == ()
    )


def test_odd_columns_and_holdouts_are_warned_of():
    real = cohort().assign(ZNF1=5.0, marker=np.nan)
    holdout = with_genes(fresh(12, seed=2), np.exp2).assign(sex=["M", "F"] * 6)
    study = study_of(real, fresh().assign(note=1), holdout=holdout, roles={"gone": "ignore"})
    for words in (
        ("constant column", "ZNF1"),
        ("empty column", "marker"),
        ("holdout", "another scale"),
        ("holdout", "labels", "sex"),
        ("release0.csv", "cohort lacks: note"),
        ("gone", "no such column"),
    ):
        assert warned(study, *words), words


def test_a_holdout_that_shares_identifiers_is_refused():
    with pytest.raises(InputError, match="shares 3 patients") as refusal:
        study_of(cohort(), fresh(), holdout=cohort(30, seed=2, first_id=57))
    assert "PT-" not in str(refusal.value)


@pytest.mark.parametrize("change", [lambda frame: frame, lambda frame: frame.round(2).assign(relapse=True)])
def test_a_holdout_that_shares_rows_is_refused(change):
    real = cohort()
    holdout = change(pd.concat([fresh(30, seed=2), unnamed(real).iloc[:2]]))
    with pytest.raises(InputError, match=r"shares 2 patients.*identical"):
        study_of(real, fresh(), holdout=holdout)


def test_chance_matches_and_row_numbers_are_no_shared_patients():
    narrow = ["sex", "age", "relapse"]
    real, holdout = (fresh(200, seed=seed)[narrow].assign(id=np.arange(1, 201)) for seed in (2, 3))
    assert len(real.merge(holdout, on=narrow))
    assert study_of(real, real, holdout=holdout).holdout_people.count == 200
    shuffled = [fresh(100, seed=seed).sample(60, random_state=seed) for seed in (2, 3)]
    assert study_of(shuffled[0], fresh(), holdout=shuffled[1]).holdout_people.count == 60


def test_patients_without_expression_are_not_one_another():
    real, holdout = cohort(), cohort(30, seed=2, first_id=100)
    real.iloc[0, 6:] = holdout.iloc[0, 6:] = np.nan
    assert study_of(real, fresh(), holdout=holdout).holdout_people.count == 30


def test_strangers_whose_failed_assays_were_filled_alike_are_not_one_patient():
    real, held = cohort(), cohort(seed=2, first_id=100)
    genes = list(real.filter(like="ZNF"))
    real.loc[0, genes] = held.loc[0, genes] = real[genes].mean()
    assert study_of(real, fresh(), holdout=held).holdout.rows == 60
    held.loc[1, genes] = real.loc[1, genes]
    with pytest.raises(InputError, match="shares 1 patient "):
        study_of(real, fresh(), holdout=held)


def test_a_release_that_nobody_searched_cannot_be_cleared():
    study = build_study(cohort(), [("g", "g.csv", fresh())], settings=Settings())
    assert study.releases[0].doubts == ("g.csv was not searched for real identifiers and records.",)
    assert study_of(cohort(), fresh()).releases[0].doubts == ()
