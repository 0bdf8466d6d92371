import pytest

from privacy_core.errors import InputError
from privacy_core.names.columns import ColumnComparison, match_names, number_repeats, select_columns
from privacy_core.settings import Settings
from privacy_core.study.preview import CohortPreview
from tests.study.cohorts import assert_copy, cohort, fresh, study_of, warned


def test_names_that_r_changed_are_matched_and_reported():
    real = fresh().rename(columns={"ZNF1": "HLA-A", "ZNF2": "1000_at", "relapse": "t(4;11)"})
    study = study_of(
        real, real.rename(columns={"HLA-A": "HLA.A", "1000_at": "X1000_at", "t(4;11)": "t.4.11."})
    )
    assert_copy(study.releases[0])
    assert warned(study, "3 columns", "HLA.A as HLA-A")


def test_only_a_sole_match_is_taken():
    assert match_names(["CD4+", "CD4-", "CR", "cr"], ["CD4.", "CD4..1", "Cr"], {}) == {}
    assert match_names(["CR", "cr"], ["CR", "Cr"], {}) == {"CR": "CR", "cr": "Cr"}
    assert match_names(["A-1", "A1"], ["A.1", "a1"], {}) == {"A-1": "A.1", "A1": "a1"}


def test_decided_matches_overrule():
    assert match_names(["a", "b"], ["a", "b"], {"a": "b"}) == {"b": "a"}
    other = cohort().rename(columns={"age": "years", "sex": "SEX", "marker": "Marker"}).assign(sample_id="x")
    settings = Settings(column_matches={"years": "age", "Marker": None, "elsewhere": "sex"})
    assert CohortPreview(cohort(), settings).compare(other, "it", settings) == ColumnComparison(
        {"SEX": "sex", "years": "age"}, ("marker",), ("Marker",)
    )


def test_repeats_are_numbered_past_taken_names():
    assert number_repeats(["A", "A", "A.1", "B", "A"]) == (["A", "A.2", "A.1", "B", "A.3"], ["A"])


NAMES = ["age", "t(4;11)", "fusion protein", "weight [kg]", "TP53", "HLA-A", "HLA-B", "KRAS"]


@pytest.mark.parametrize(
    ("choice", "matches", "not_found"),
    [
        ({"span": ("HLA-A", "TP53")}, ("TP53", "HLA-A"), ()),
        ({"pattern": "hla-*"}, ("HLA-A", "HLA-B"), ()),
        ({"pattern": "*[kg]"}, ("weight [kg]",), ()),
        ({"pasted": "kras, 'TP53'\r\nfusion protein\tt(4;11)"}, (*NAMES[1:3], "TP53", "KRAS"), ()),
        ({"pasted": "HLA.A EGFR;KRAS"}, ("HLA-A", "KRAS"), ("EGFR",)),
        ({"pasted": "TP53\ntp53"}, ("TP53",), ()),
        ({"pasted": ["age"], "pattern": "K*"}, ("age", "KRAS"), ()),
        ({"pattern": " "}, (), ()),
    ],
)
def test_columns_are_selected_in_bulk(choice, matches, not_found):
    selection = select_columns(NAMES, **choice)
    assert (selection.matches, selection.not_found) == (matches, not_found)


def test_a_range_needs_known_ends():
    with pytest.raises(InputError, match="EGFR"):
        select_columns(NAMES, span=("age", "EGFR"))


def test_ensembl_versions_do_not_matter():
    ours = ["ENSG00000141510.18", "ENSG00000012048", "ENSG00000182378.15_PAR_Y", "ENSG00000182378.15"]
    theirs = ["ENSG00000141510", "ENSG00000012048.23", "ENSG00000182378.14_PAR_Y", "ENSG00000182378.14"]
    assert match_names(ours, theirs, {}) == dict(zip(ours, theirs, strict=True))
