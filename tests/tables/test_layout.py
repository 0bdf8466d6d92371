"""Orientation, headers, and the rows and columns that are not data."""

import datetime

import numpy as np
import pandas as pd
import pytest

import privacy_core.tables.rows as file_rows
from privacy_core.errors import InputError
from tests.tables.forms import GENES, make_cohort, matrix, parse, written

COHORT = make_cohort()


SAMPLES = [f"TCGA-A{n}-{n * 7919 % 9999:04X}" for n in range(10)]
ENSEMBL = [f"ENSG{n:011}" for n in range(10)]


@pytest.mark.parametrize("genes", [GENES, ENSEMBL, [f"gene_{n}" for n in range(30)]])
@pytest.mark.parametrize("samples", [SAMPLES, [f"S{n}" for n in range(40)], list(COHORT.patient_id)])
@pytest.mark.parametrize("corner", ["", "ID"])
def test_orientation_follows_the_names_not_the_shape(genes, samples, corner):
    table = pd.DataFrame(np.random.default_rng(0).poisson(50, (len(samples), len(genes))), samples, genes)
    for written_table in (table, table.T):
        file = parse(written_table.to_csv(index_label=corner))
        assert file.frame.to_numpy().tolist() == table.reset_index().to_numpy().tolist()
        assert not file.warnings


@pytest.mark.parametrize("corner", ["patient_id", "ID", ""])
def test_a_wide_cohort_whose_identifiers_look_like_genes_keeps_its_orientation(monkeypatch, corner):
    monkeypatch.setattr(file_rows, "HEAD_CELLS", 10)
    patients = [f"SIM-{n * 2654435761 % 16**8:08X}" for n in range(1, 13)]
    table = pd.DataFrame(np.eye(12, 40), patients).add_prefix("GN")
    file = parse(table.to_csv(index_label=corner))
    assert file.frame.iloc[:, 0].tolist() == patients


def test_a_corner_that_names_patients_over_labels_like_genes_is_reported():
    table = pd.DataFrame(np.eye(12, 3), GENES, ["S1", "S2", "S3"])
    file = parse(table.to_csv(index_label="patient_id"))
    assert file.frame.columns.tolist()[1:] == GENES
    assert "which way round" in file.warnings[0]


def test_an_orientation_that_names_do_not_settle_is_reported_and_can_be_set():
    content = pd.DataFrame(np.eye(4, 3), list(map("A{}".format, range(4))), ["B1", "B2", "B3"]).to_csv()
    assert "which way round" in parse(content).warnings[0]
    file = parse(content, orientation="genes_in_rows")
    assert file.frame["sample_id"].tolist() == ["B1", "B2", "B3"]
    assert not file.warnings


def test_a_gene_without_a_symbol_takes_its_entrez_number():
    frame = parse("Hugo_Symbol\tEntrez_Gene_Id\tS1\tS2\nTP53\t7157\t1\t2\n\t1956\t3\t4\n").frame
    assert frame.to_dict("list") == {"sample_id": ["S1", "S2"], "TP53": [1, 2], "1956": [3, 4]}


def test_repeated_names_are_numbered_around_those_taken():
    file = parse("mrn,TP53,MYC,TP53,TP53.1,TP53\na,1,2,3,4,5\nb,6,7,8,9,10\n")
    assert file.frame.columns.tolist() == ["mrn", "TP53", "MYC", "TP53.2", "TP53.1", "TP53.3"]
    assert "repeats 1 column name: TP53." in file.warnings[0]


def test_genes_that_excel_made_into_dates_get_a_warning():
    table = matrix(COHORT).rename(index={"MYC": datetime.datetime(2024, 3, 1), "KRAS": "2-Sep"})
    file = parse(written(lambda out: table.to_excel(out, engine="openpyxl", index_label="gene")))
    assert "2-Sep, 2024-03-01" in file.warnings[0]


def test_the_header_row_is_numbered_as_in_the_sheet():
    content = written(
        lambda out: COHORT.to_excel(out, engine="openpyxl", index=False, startrow=4, startcol=2)
    )
    assert parse(content).reading.header_row == 5
    assert parse(content, header_row=5).frame.shape == COHORT.shape


def test_the_sheet_can_be_chosen():
    def write(stream):
        with pd.ExcelWriter(stream, engine="openpyxl") as book:
            COHORT.to_excel(book, sheet_name="Real", index=False)
            COHORT[:5].to_excel(book, sheet_name="Held out", index=False)

    content = written(write)
    file = parse(content, sheet="Held out")
    assert (len(file.frame), file.reading.sheets, file.warnings) == (5, ("Real", "Held out"), ())
    with pytest.raises(InputError, match="Choose from: Real, Held out"):
        parse(content, sheet="Other")


@pytest.mark.parametrize(
    ("before", "under_header", "after", "said"),
    [
        ("Patient,,Genes,\n", "", "", "above the header"),
        ("Patient,Patient,Genes,Genes\n", "", "", "above the header"),
        ("", "years,,log2,log2\n", "", "units"),
        ("", "", "Total,,7.5,9\n", "totals"),
        ("", "", ",,,\nSource: the tumour registry,,,\n", "notes"),
        ("", "", "\nSource: the tumour registry\n(3 rows)\n", "2 lines of notes"),
        ("```csv\n", "", "```\n", "above the header"),
    ],
)
def test_rows_that_are_not_patients_are_left_out_with_a_warning(before, under_header, after, said):
    header, rows = "age,sex,TP53,MYC\n", "50,F,1.5,2\n61,M,2.5,3\n72,F,3.5,4\n"
    file = parse(before + header + under_header + rows + after)
    pd.testing.assert_frame_equal(file.frame, parse(header + rows).frame)
    assert said in file.warnings[0]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda table: pd.concat([table, table.sum().to_frame("Total").T]), "totals"),
        (lambda table: table.assign(Remarks="checked"), "1 column with words"),
        (lambda table: table.assign(Remarks=[f"see {gene}" for gene in GENES]), "1 column with words"),
    ],
)
def test_what_is_neither_gene_nor_sample_is_left_out_of_a_matrix_with_a_warning(change, said):
    file = parse(change(matrix(COHORT)).to_csv(index_label="gene"))
    pd.testing.assert_frame_equal(file.frame, parse(matrix(COHORT).to_csv(index_label="gene")).frame)
    assert said in file.warnings[0]


def test_quotation_marks_as_write_table_escapes_them():
    frame = parse('"note" "x"\n"p1" "a \\"big\\" one" 1\n"p2" "b" 2\n').frame
    assert frame["note"].tolist() == ['a "big" one', "b"]


def test_a_header_with_a_blank_name_is_still_the_header():
    frame = parse("mrn,x,\np,1,seen\nq,2,lost\nr,3,seen\n").frame
    assert (frame.columns.tolist(), len(frame)) == (["mrn", "x", "column 3"], 3)


def test_tcga_header_rows_are_not_patients():
    rows = ["bcr_patient_barcode\tage", "bcr_patient_barcode\tage_at", "CDE_ID:2003301\tCDE_ID:1"]
    frame = parse("\n".join([*rows, "TCGA-A1-A0SD\t50", "TCGA-A1-A0SE\t[Not Available]"])).frame
    np.testing.assert_array_equal(frame["age"], [50, np.nan])


def test_names_of_people_are_not_taken_for_genes():
    frame = parse("name,visit1,visit2\nAnna,50,60\nBen,60,70\nCarla,33,50\n").frame
    assert frame.columns.tolist() == ["name", "visit1", "visit2"]
