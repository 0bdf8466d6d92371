import pytest

from privacy_core.errors import InputError
from tests.tables.forms import load, zipped

CLINICAL = "patient_id,age\n01,51\n02,52\n03,53\n"


def test_the_unmatched_are_listed_for_the_screen_and_counted_in_warnings():
    table = load({"genes.csv": "gene,P9,P3,P1\nTP53,9,3,1\n", "clinical.csv": CLINICAL.replace("\n0", "\nP")})
    assert table.frame.to_dict("list") == {"patient_id": ["P1", "P3"], "age": [51, 53], "TP53": [1, 3]}
    assert table.unmatched == {"clinical.csv": ("P2",), "genes.csv": ("P9",)}
    assert all("1 of 3 rows" in warning and "P" not in warning for warning in table.warnings)
    assert [(file.name, file.rows) for file in table.files] == [("genes.csv", 3), ("clinical.csv", 3)]


def test_the_unmatched_within_a_zip_are_listed_too():
    table = load({"both.zip": zipped({"clinical.csv": CLINICAL, "genes.csv": "gene,03,01\nTP53,3,1\n"})})
    assert table.unmatched == {"clinical.csv": ("02",)}


@pytest.mark.parametrize("header", ["X03,X02,X01", "3,2,1", "3.0,2,01"])
def test_identifiers_changed_on_the_way_are_matched_and_said_to_be(header):
    table = load({"clinical.csv": CLINICAL, "genes.csv": f"gene,{header}\nTP53,30,20,10\n"})
    assert table.frame.to_dict("list")["TP53"] == [10, 20, 30]
    assert "leading zeros" in table.warnings[0]


def test_a_loose_match_with_two_candidates_is_no_match():
    table = load({"c.csv": "id,age\nA-1,5\nA_1,6\nB,7\n", "g.csv": "gene,A.1,B\nTP53,1,2\n"})
    assert table.frame["id"].tolist() == ["B"]


def test_a_patient_with_two_samples_keeps_both():
    files = {
        "genes.csv": "gene,s3,s2,s1\nTP53,3,2,1\n",
        "patients.csv": "patient_id,age\na,51\nb,52\n",
        "samples.csv": "sample_id,patient_id\ns1,a\ns2,b\ns3,a\n",
    }
    for order in (files, dict(reversed(files.items()))):
        frame = load(order).frame
        assert frame.sort_values("TP53")[["patient_id", "sample_id", "age"]].to_numpy().tolist() == [
            ["a", "s1", 51],
            ["b", "s2", 52],
            ["a", "s3", 51],
        ]
        assert (frame.attrs["identifier"], frame.attrs["sample"]) == ("patient_id", "sample_id")


def test_tcga_samples_find_their_patients_by_barcode():
    frame = load(
        {
            "clinical.csv": "bcr_patient_barcode,age\nTCGA-A1-A0SK,51\nTCGA-A1-A0SD,52\n",
            "genes.csv": "gene,TCGA.A1.A0SD.01A,TCGA.A1.A0SK.01A,TCGA.A1.A0SK.11A\nTP53,1,2,3\n",
        }
    ).frame
    assert frame[["age", "TP53"]].to_numpy().tolist() == [[51, 2], [51, 3], [52, 1]]
    assert frame.attrs["sample"] == "sample_id"


def test_batches_are_stacked_before_they_are_joined():
    table = load(
        {
            "clinical.csv": CLINICAL,
            "one.csv": "gene,03,01\nTP53,3,1\nMYC,30,10\n",
            "two.csv": "gene,04,02\nMYC,40,20\nTP53,4,low\n",
        }
    )
    assert table.frame[["TP53", "MYC"]].to_numpy().tolist() == [["1", 10], ["low", 20], ["3", 30]]
    assert table.unmatched == {"two.csv": ("04",)}


def test_a_column_in_two_files_is_kept_once_only_if_it_agrees():
    table = load({"a.csv": "id,age,site\np,5,x\nq,6,y\n", "b.csv": "id,age,site,n\nq,6,u,1\np,5,v,2\n"})
    assert table.frame.columns.tolist() == ["id", "age", "site", "site.1", "n"]
    assert "site" in table.warnings[0]


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ("TP53,MYC\n1.5,2\n2.5,3\n3.5,4\n", "never joined by position"),
        ("gene,S1,S2,S3\nTP53,1,2,3\n", "no identifier in common"),
        ("patient_id,age\n03,53\n04,54\n", "same columns and some of the same patients"),
        ("patient_id,01,02,03\nalpha,1,2,3\nbeta,4,5,6\n", "set its orientation"),
        ("patient_id,age,sex\n07,53,F\n08,54,M\n", "these differ in sex"),
    ],
)
def test_files_that_do_not_fit_are_refused(other, cause):
    with pytest.raises(InputError, match=cause):
        load({"clinical.csv": CLINICAL, "other.csv": other})


def test_repeated_identifiers_on_both_sides_are_refused():
    with pytest.raises(InputError, match="cannot be paired"):
        load({"a.csv": "id,x\np,1\np,2\nq,3\n", "b.csv": "id,y\np,1\np,2\nq,3\n"})


def test_rows_without_an_identifier_do_not_pair_with_each_other():
    assert len(load({"a.csv": "id,x\np,1\n,2\nq,3\n", "b.csv": "id,y\n,1\np,2\nq,3\n"}).frame) == 2
