import gc
import weakref

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from privacy_core.errors import InputError
from privacy_core.settings import Settings
from privacy_core.study.build import build_study
from privacy_core.study.sheet import apply_missing_indicators
from tests.study.cohorts import assert_copy, cohort, column, fresh, study_of, through_csv, unnamed, warned


def test_values_land_in_their_columns():
    real = cohort()
    study = study_of(real, fresh())
    assert [(each.name, each.kind, each.labels) for each in study.clinical] == [
        ("sex", "category", ("Female", "Male")),
        ("age", "number", ()),
        ("relapse", "category", ("False", "True")),
        ("diagnosed", "date", ()),
        ("marker", "number", ()),
    ]
    days = real.diagnosed.to_numpy(dtype="datetime64[D]").astype(float)
    expected = [real.sex == "Male", real.age, real.relapse, days, real.marker.astype(np.float32)]
    np.testing.assert_array_equal(study.real.clinical, np.array(expected, dtype=float))
    np.testing.assert_array_equal(study.real.genes, real[list(study.genes)].to_numpy(np.float32).T)
    assert study.real.genes.flags.c_contiguous
    assert study.people.identifiers == tuple(real.patient_id)
    assert study.warnings == ()


def test_releases_are_taken_one_at_a_time_and_numbered_by_generator():
    alive = []

    def make(seed):
        gc.collect()
        assert all(reference() is None for reference in alive)
        frame = fresh(seed=seed)
        alive.append(weakref.ref(frame))
        return frame

    releases = ((name, name, make(seed)) for seed, name in enumerate("aba", 1))
    study = build_study(cohort(), releases, settings=Settings())
    assert [(each.generator, each.replicate) for each in study.releases] == [("a", 0), ("b", 0), ("a", 1)]


def test_frames_are_not_changed():
    real = cohort().assign(missingindicator_age=np.arange(60) % 2)
    real.iloc[0, 8], real.iloc[1, 9] = np.inf, -999
    before = real.copy(deep=True)
    study_of(real, real, missing_markers=("-999",))
    pd.testing.assert_frame_equal(real, before)


def respell_dates(form):
    return lambda frame: frame.assign(diagnosed=pd.to_datetime(frame.diagnosed).dt.strftime(form))


def days_since(origin):
    return lambda frame: frame.assign(
        diagnosed=(pd.to_datetime(frame.diagnosed) - pd.Timestamp(origin)).dt.days
    )


# A copy may be changed in one way from each group.
VARIANTS = [
    {
        "day first": respell_dates("%d/%m/%Y"),
        "month first": respell_dates("%m/%d/%y"),
        "dotted": respell_dates("%d.%m.%Y"),
        "SAS": respell_dates("%d%b%Y"),
        "in words": respell_dates("%B %d, %Y"),
        "with a time": respell_dates("%Y-%m-%dT09:30:00Z"),
        "compact": respell_dates("%Y%m%d"),
        "datetime": lambda frame: frame.assign(diagnosed=pd.to_datetime(frame.diagnosed, utc=True)),
        "Excel serial": days_since("1899-12-30"),
        "R serial": days_since("1970-01-01"),
    },
    {
        "TRUE": lambda frame: frame.assign(relapse=frame.relapse.map({True: "TRUE", False: "FALSE"})),
        "1.0": lambda frame: frame.assign(relapse=frame.relapse.astype(float)),
        "yes": lambda frame: frame.assign(relapse=frame.relapse.map({True: "yes", False: "no"})),
        "lower case": lambda frame: frame.assign(sex=frame.sex.str.lower() + " "),
        "categorical": lambda frame: frame.astype({"sex": "category", "age": "category"}),
    },
    {
        "nullable": lambda frame: frame.convert_dtypes(),
        "arrow": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        "objects": lambda frame: frame.astype(object),
        "text": lambda frame: frame.astype(str),
        "csv": through_csv,
        "float32": lambda frame: frame.astype(dict.fromkeys(frame.columns[4:], np.float32)),
    },
    {
        "reversed": lambda frame: frame.iloc[:, ::-1],
        "other case": lambda frame: frame.rename(columns=str.swapcase),
        "row numbers": lambda frame: frame.reset_index(names="Unnamed: 0"),
    },
]
EVERY_VARIANT = {name: change for group in VARIANTS for name, change in group.items()}


def with_gaps():
    real = fresh(genes=12)
    real.loc[[3, 9], ["sex", "age", "diagnosed", "ZNF4"]] = np.nan
    return real


@pytest.mark.parametrize("variant", EVERY_VARIANT)
def test_a_copy_in_another_form_is_a_copy(variant):
    real = with_gaps()
    changed = EVERY_VARIANT[variant](real)
    assert_copy(study_of(real, changed).releases[0])
    if variant not in ("compact", "Excel serial", "R serial"):  # numbers, until a date column says otherwise
        assert_copy(study_of(changed, real).releases[0])


@given(st.tuples(*(st.sampled_from(list(group)) for group in VARIANTS)))
def test_a_copy_changed_in_several_ways_is_a_copy(variants):
    real = copy = fresh(genes=12)
    for variant in variants:
        copy = EVERY_VARIANT[variant](copy)
    assert_copy(study_of(real, copy).releases[0])


def test_a_wide_table_of_objects_is_read_as_numbers():
    real = fresh(rows=30, genes=600)
    study = study_of(real.astype(object), real.astype(str))
    assert study.genes == tuple(real.columns[5:])
    assert_copy(study.releases[0])


def test_names_need_not_be_text_or_unique():
    real = fresh(genes=3).set_axis([0, 1, 2, 3, 4, "G", "G", "G.1"], axis=1)
    study = study_of(real, real, clinical=[0, 1, 2, 3, 4])
    assert study.genes == ("G", "G.2", "G.1")
    assert warned(study, "repeats the column names G")
    assert_copy(study.releases[0])


def test_a_table_may_lack_genes_or_clinical_columns():
    real = fresh()
    clinical_only = study_of(real.iloc[:, :5], real.iloc[:, :5], known_columns=("age",))
    genes_only = study_of(real.iloc[:, 5:], real.iloc[:, 5:])
    assert (clinical_only.real.clinical.shape, clinical_only.real.genes.shape) == ((5, 60), (0, 60))
    assert (genes_only.real.clinical.shape, genes_only.real.genes.shape) == ((0, 60), (60, 60))


def test_a_list_of_clinical_columns_makes_other_numbers_genes():
    study = study_of(
        cohort(genes=2), fresh(genes=2), clinical=["age", "patient_id"], roles={"ZNF2": "clinical"}
    )
    assert (study.clinical_names, study.genes) == (("age", "ZNF2"), ("marker", "ZNF1"))
    assert warned(study, "sex, relapse, diagnosed", "left out")
    assert warned(study, "patient_id", "identifier")


def test_ambiguous_dates_need_an_order():
    real = fresh().assign(diagnosed=[f"2020-{row % 12 + 1:02}-{row % 7 + 1:02}" for row in range(60)])
    copy = respell_dates("%d/%m/%Y")(real)
    with pytest.raises(InputError, match=r"release0\.csv.*diagnosed.*date_order"):
        study_of(real, copy)
    assert_copy(study_of(real, copy, date_order="day_first").releases[0])
    settled = study_of(real.assign(seen="2021-01-25"), copy.assign(seen="25/01/2021"))
    assert_copy(settled.releases[0])


def test_words_among_numbers_are_gaps_and_are_not_quoted():
    real = cohort().astype({"age": object, "ZNF7": object})
    real.loc[0, "age"], real.loc[1, "ZNF7"], real.loc[2, "age"] = "ask Dr Who", "failed", "[Not Available]"
    study = study_of(real, fresh())
    assert np.isnan(column(study, study.real, "age")).nonzero()[0].tolist() == [0, 2]
    assert np.argwhere(np.isnan(study.real.genes)).tolist() == [[6, 1]]
    assert warned(study, "words", "age, ZNF7")
    assert not warned(study, "Who")
    assert study_of(real, fresh(), missing_markers=("ask Dr Who", "failed")).warnings == ()


def test_a_number_can_be_a_missing_marker():
    real = cohort()
    real.loc[4, ["age", "ZNF1"]] = -999
    study = study_of(real, fresh(), missing_markers=("-999.0",))
    assert np.isnan([column(study, study.real, "age")[4], study.real.genes[0, 4]]).all()


def test_infinities_are_gaps():
    release = fresh()
    release.loc[0, ["marker", "ZNF1", "ZNF2"]] = [np.inf, -np.inf, 1e300]
    study = study_of(cohort(), release)
    table = study.releases[0].table
    assert (np.isnan(table.clinical).sum(), np.isnan(table.genes).sum()) == (1, 2)
    assert warned(study, "release0.csv", "infinite", "marker, ZNF1, ZNF2")


def test_new_labels_get_further_codes():
    study = study_of(
        cohort(), fresh().assign(sex=["Other", "Male", "Female"] * 20), fresh().assign(sex="OTHER")
    )
    assert study.clinical[0].labels == ("Female", "Male", "Other")
    assert [release.table.clinical[0, :3].tolist() for release in study.releases] == [[2, 1, 0], [2, 2, 2]]
    assert [len(release.doubts) for release in study.releases] == [0, 1]
    assert warned(study, "release0.csv", "labels that the cohort lacks in sex")


def test_a_fraction_is_read_as_the_nearest_code():
    real = fresh()
    study = study_of(real, real.assign(relapse=real.relapse + np.linspace(-0.2, 0.2, 60)))
    assert_copy(study.releases[0])
    assert warned(study, "fractions", "relapse")


def test_none_is_a_label_even_after_pandas_read_it_as_a_gap():
    real = fresh().assign(treatment=["None", "Chemotherapy"] * 30)
    study = study_of(real, through_csv(real))
    assert study.clinical[-1].labels == ("Chemotherapy", "None")
    assert_copy(study.releases[0])


def test_case_is_kept_between_genotypes_only():
    real = fresh().assign(genotype=["AA", "Aa", "aa"] * 20, sex=["Male", "Male", "male ", "F"] * 15)
    labels = {each.name: each.labels for each in study_of(real, real).clinical}
    assert (labels["genotype"], labels["sex"]) == (("AA", "Aa", "aa"), ("F", "Male"))


def test_indicators_mask_whole_names():
    frame = pd.DataFrame(
        {"OS": [1, 2, 3], "missingindicator_OS": [0.9, 0.1, np.nan], "OS_CNSR": [4, 5, 6], "OSM": [7, 8, 9]}
    ).assign(arm=list("abc"), missingindicator_arm=["FALSE", "TRUE", "0"], missingindicator_gone=1)
    expected = pd.DataFrame(
        {"OS": [np.nan, 2, 3], "OS_CNSR": [4, 5, 6], "OSM": [7, 8, 9], "arm": ["a", np.nan, "c"]}
    )
    pd.testing.assert_frame_equal(apply_missing_indicators(frame), expected)


def test_an_imputed_copy_with_indicators_is_a_copy():
    real = cohort()
    real.loc[:9, "age"] = np.nan
    copy = unnamed(real).assign(missingindicator_age=real.age.isna(), age=real.age.fillna(55.5))
    assert_copy(study_of(real, copy).releases[0])


@pytest.mark.parametrize("name", ["leukemia", "ovarian"])
def test_public_cohorts_need_no_correction(shared_data, name):
    folder = shared_data / name
    real, holdout = (pd.read_csv(folder / file) for file in ("real.csv", "holdout.csv"))
    releases = [pd.read_csv(path) for path in sorted(folder.glob("releases/*_0.csv"))]
    study = study_of(real, *releases, holdout=holdout)
    assert list(study.clinical_names) == (folder / "clinical.txt").read_text().splitlines()
    assert len(study.genes) == real.shape[1] - len(study.clinical) - 1
    assert study.warnings == ()
    cart = study.releases[0]
    assert all(np.isin(*pair).all() for pair in zip(cart.table.genes, cart.real.genes, strict=True))
