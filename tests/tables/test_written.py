"""A split cohort is handed back with the cells that it came with."""

import pandas as pd
import pytest

from privacy_core.tables import RawFile, join_files, read_file, written_rows
from tests.tables.forms import EXACT_FORMS, load, make_cohort, parse, written, zipped

LINES = [
    "patient_id,postcode,insurance,icd9,children,note",
    "007,09111,12345678901234567890,174.10,3,N/A",
    '008,10115,12345678901234567891,174.1,,"one, ""two"""',
    "009,01067,12345678901234567892,174.90,1.50,-ve",
]


def lines(files, rows):
    return written_rows(load(files), rows).decode().splitlines()


def test_cells_come_back_as_written():
    as_text = pd.DataFrame([LINES[1].split(",")], columns=LINES[0].split(","))
    assert lines({"a.csv": "\n".join(LINES)}, [2, 0, 1]) == [LINES[0], LINES[3], LINES[1], LINES[2]]
    assert lines({"a.xlsx": written(lambda out: as_text.to_excel(out, index=False))}, [0]) == LINES[:2]
    assert lines({"a.parquet": as_text.to_parquet()}, [0]) == LINES[:2]


def test_long_numbers_stay_apart_in_the_frame_too():
    assert parse("\n".join(LINES)).frame["insurance"].nunique() == 3
    keys = pd.DataFrame({"key": [2**60, 2**60 + 1], "x": 1.5})
    assert parse(keys.to_parquet()).frame["key"].tolist() == [str(2**60), str(2**60 + 1)]


def test_decimal_commas_stay_unless_another_file_has_points():
    clinical = {"a.csv": "id;bmi\nP1;20,50\nP2;31,0\n"}
    assert lines(clinical, [0]) == ["id;bmi", "P1;20,50"]
    assert lines(clinical | {"b.csv": "gene,P2,P1\nTP53,1.10,2.20\n"}, [0]) == [
        "id;bmi;TP53",
        "P1;20.50;2.20",
    ]


def test_a_zip_s_files_get_one_decimal_mark():
    members = {"a.csv": "id;bmi\nP1;20,50\nP2;31,0\n", "b.csv": "gene,P2,P1\nTP53,1.100,2.200\n"}
    assert lines({"both.zip": zipped(members)}, [0]) == ["id;bmi;TP53", "P1;20.50;2.200"]


def test_a_patient_whom_no_mutation_names_gets_zeros():
    files = {"a.csv": "id,x\nP1,01\nP2,02\n", "b.maf": "Hugo_Symbol\tTumor_Sample_Barcode\nTP53\tP2\n"}
    assert lines(files, [0, 1]) == ["id,x,TP53", "P1,01,0", "P2,02,1"]


def test_a_formula_stays_text():
    assert lines({"a.csv": "id,=x()\nP1,=1+1\nP2,-1.5\n"}, [0, 1]) == ["id,'=x()", "P1,'=1+1", "P2,-1.5"]


@pytest.mark.parametrize("form", EXACT_FORMS)
def test_a_part_reads_back_as_those_patients(form):
    table, rows = load(EXACT_FORMS[form](make_cohort())), [5, 1, 2, 17]
    expected = table.frame.iloc[rows].reset_index(drop=True)
    pd.testing.assert_frame_equal(parse(written_rows(table, rows)).frame, expected)


def test_only_a_file_for_spreadsheets_starts_with_a_byte_order_mark():
    table = join_files([read_file(RawFile("cohort.csv", "id,Größe\nP1,170\nP2,181\n".encode()))])
    assert written_rows(table, [0]) == "id,Größe\nP1,170\n".encode()
    marked = written_rows(table, [0], for_spreadsheet=True)
    assert marked == "id,Größe\nP1,170\n".encode("utf-8-sig")
    assert list(read_file(RawFile("part.csv", marked)).frame) == ["id", "Größe"]
