"""From the file to the records, no patient's cells change another's record."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from privacy_core import InputError
from privacy_core.protect.files import open_files
from privacy_core.protect.records import read_cohort
from privacy_core.tables import RawFile, ReadOptions

AGE, GENE = {"age": {"range": [18, 100]}}, {"G": {"range": [0, 20]}}
MUTATED = {name: {"categories": [0, 1]} for name in ("TP53", "BRCA1")}


def read(content, domain, reading=None, **more):
    files = content if isinstance(content, dict) else {"a.csv": content}
    raws = [RawFile(name, each.encode() if isinstance(each, str) else each) for name, each in files.items()]
    options = {name: ReadOptions(**each) for name, each in (reading or {}).items()}
    return read_cohort(open_files(raws, options), domain, **more)


def lines(row, size=400):
    return [row(number) for number in range(size)]


# The header, the cohort's rows, the further patient's rows, the domain, and what every record must be.
ONE_MORE = {
    "an eleventh tissue": (
        "age,sample", lines(lambda n: f"50,tissue{'ABCDEFGHIJ'[n % 10]}"), ["60,tissueK"], AGE, 50,
    ),
    "a code that repeats": ("code,age", lines(lambda n: f"C{n:04},50"), ["X1,99"] * 100, AGE, 50),
    "a decimal comma": ("patient_id;G", lines(lambda n: f"P{n};7.816"), ["P999;7,5"], GENE, 7.816),
    "two ages in a list of mutations": (
        "Hugo_Symbol\tTumor_Sample_Barcode\tVariant_Classification\tage",
        lines(lambda n: f"TP53\tS{n}\tMissense_Mutation\t53"),
        ["TP53\tS999\tSilent\t55", "KRAS\tS999\tSilent\t56"],
        AGE,
        53,
    ),
    "a code with a letter": (
        "patient_id,icd", lines(lambda n: f"P{n},250.00"), ["P999,V10.3"],
        {"icd": {"categories": ["250.0", "250.00", "V10.3"]}}, 1,
    ),
    "a last row like a footer": (
        "patient_id,age,G", lines(lambda n: f"{'EXT' if n > 385 else ''}{n},50,7"), ["EXT99,,"], AGE, 50,
    ),
    "a quotation mark that is never closed": (
        "patient_id,note,age", lines(lambda n: f'"P{n}","none",50'), ['P999,"see,60'], AGE, 50,
    ),
    "a byte that is not UTF-8": (
        "patient_id,sex", lines(lambda n: f"P{n},männlich"), ["P999,\udce4"], {"sex": {"categories": ["männlich"]}}, 0,
    ),
    "another separator": ("patient_id,age", lines(lambda n: f"P{n},50", 3), ["P9;1;2;3"] * 100, AGE, 50),
}  # fmt: skip


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("case", ONE_MORE)
def test_one_more_patient_changes_no_other_record(case, is_first):
    header, rows, further, domain, value = ONE_MORE[case]
    more = [*further, *rows] if is_first else [*rows, *further]
    before, after = (
        read("\n".join([header, *each]).encode(errors="surrogateescape"), domain) for each in (rows, more)
    )
    assert before.records.tolist() == [[value] * len(rows)]
    others = after.records[:, -len(rows) :] if is_first else after.records[:, : len(rows)]
    assert (others.tolist(), after.patient, after.domain) == (
        before.records.tolist(),
        before.patient,
        before.domain,
    )
    assert after.records.shape[1] - len(rows) == (1 if after.patient else len(further))


@pytest.mark.parametrize(
    ("header", "row", "further", "domain"),
    [
        (
            "Hugo_Symbol\tTumor_Sample_Barcode\tVariant_Classification",
            "TP53\tS{}\tSilent",
            "BRCA1\tX\tSilent",
            MUTATED,
        ),
        ("patient_id,assay,value", "P{},CRP,3", "P999,G,7", GENE),
    ],
    ids=["the only carrier", "an assay of their own"],
)
def test_a_list_is_refused_in_the_same_words_whatever_it_holds(header, row, further, domain):
    messages = set()
    for extra in ([], [further]):
        with pytest.raises(InputError, match="a row for each patient and a column for each gene") as refused:
            read("\n".join([header, *extra, *lines(row.format)]), domain)
        messages.add(str(refused.value))
    assert len(messages) == 1


DOMAIN = (
    AGE
    | GENE
    | {"icd": {"categories": ["250.0", "250.00", "F"]}, "seen": {"range": ["2000-01-01", "2030-01-01"]}}
)
CELLS = st.one_of(
    st.sampled_from(["", "NA", "7.816", "7,5", "1,234", "55", "250.0", "250.00", "V10.3", "f", "03/04/2020"]),
    st.sampled_from(["25/04/2020", "2020-01-02", "age", "sep=;", "#", "P0", "\nP0,1,1,1,1\n", "\ufeff"]),
    st.text('ab1.,;|\t"\n\r é', max_size=6),
)
PATIENT = st.lists(st.lists(CELLS, min_size=4, max_size=4), min_size=1, max_size=3)


def written(patients, form):
    rows = [["patient_id", *DOMAIN], *([name, *cells] for name, own in patients for cells in own)]
    if form == "Parquet":
        return pd.DataFrame(rows[1:], columns=rows[0], dtype="string").to_parquet()
    text = io.StringIO()
    separator = form.removeprefix("turned")
    csv.writer(text, delimiter=separator).writerows(rows if form == separator else zip(*rows, strict=True))
    return text.getvalue()


@settings(max_examples=100)
@given(
    st.lists(PATIENT, max_size=5),
    PATIENT,
    st.integers(0, 5),
    st.sampled_from([*",;\t|", "turned,", "Parquet"]),
)
def test_adding_any_patient_anywhere_leaves_all_other_records_as_they_were(others, further, place, form):
    patients, place = [(f"P{number}", own) for number, own in enumerate(others)], min(place, len(others))
    reading = {"a.csv": {"orientation": "genes_in_rows"}} if form == "turned," else None
    before = read(written(patients, form), DOMAIN, reading)
    after = read(written([*patients[:place], ("X", further), *patients[place:]], form), DOMAIN, reading)
    assert (before.records.shape[1], after.patient) == (len(others), before.patient)
    np.testing.assert_array_equal(np.delete(after.records, place, axis=1), before.records)


TABLE = pd.DataFrame({"patient_id": ["a", "b", "c"], "age": [40, None, 61], "G": [7.816, 0.5, 12]})


def workbook():
    content = io.BytesIO()
    with pd.ExcelWriter(content) as book:
        TABLE.to_excel(book, sheet_name="Cohort", index=False)
        pd.concat([TABLE] * 9).assign(age=99).to_excel(book, sheet_name="Larger", index=False)
    return content.getvalue()


TURNED = {"g.csv": {"orientation": "genes_in_rows"}}
FORMS = {
    "with an index": lambda: (TABLE.to_csv(), None),
    "German": lambda: (TABLE.to_csv(index=False, sep=";", decimal=",").encode("utf-8-sig"), None),
    "told of commas": lambda: (TABLE.to_csv(index=False, sep="\t", decimal=","), {"a.csv": {"decimal": ","}}),
    "Unicode text": lambda: (TABLE.to_csv(index=False, sep="\t").encode("utf-16"), None),
    "packed": lambda: (gzip.compress(f"#Made today\n\n{TABLE.to_csv(index=False)},,\n".encode()), None),
    "under a title": lambda: (f"Cohort\n{TABLE.to_csv(index=False)}", {"a.csv": {"header_row": 2}}),
    "workbook": lambda: (workbook(), None),
    "Parquet": lambda: (TABLE.set_index("patient_id").to_parquet(), None),
    "two sites": lambda: (
        {"a.csv": TABLE[:1].to_csv(index=False), "b.csv": TABLE[1:].to_csv(index=False)},
        None,
    ),
    "with R's matrix": lambda: (
        {
            "g.csv": '"A","b","c","z"\n"H",1,1,1,1\n"G",7.816,0.5,12,3\n',
            "a.csv": TABLE[::-1].iloc[:, :2].to_csv(),
        },
        TURNED,
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_files_as_they_are_saved_give_the_same_records(form):
    content, reading = FORMS[form]()
    cohort = read(content, AGE | GENE, reading)
    np.testing.assert_array_equal(cohort.records, TABLE[["age", "G"]].T)
    assert cohort.patient == "patient_id"


def test_typed_files_give_their_labels(tmp_path):
    table = TABLE.assign(sex=pd.Categorical(["M", "F", None]))
    table.to_feather(tmp_path / "a.feather")
    table.to_stata(tmp_path / "a.dta", write_index=False)
    pytest.importorskip("pyreadstat")
    for path in tmp_path.iterdir():
        cohort = read(path.read_bytes(), AGE | {"sex": {"categories": ["F", "M"]}})
        np.testing.assert_array_equal(cohort.records, [[40, np.nan, 61], [1, 0, np.nan]])


def test_a_list_of_mutations_cannot_be_passed_off_as_a_matrix():
    with pytest.raises(InputError, match="is a list and no matrix"):
        read({"g.csv": "Hugo_Symbol,Tumor_Sample_Barcode\nTP53,S1\nBRCA1,S2"}, MUTATED, TURNED)


def test_a_matrix_with_a_row_of_patients_counts_them_and_not_its_samples():
    cohort = read({"g.csv": "gene,S1,S2,S3\npatient_id,a,a,b\nG,1,2,3"}, GENE, TURNED)
    assert (cohort.patient, cohort.records.tolist()) == ("patient_id", [[1, 3]])


@pytest.mark.parametrize(
    "cells", [pa.array([[1], [1, 2]]), pa.array([0, 10**7], pa.date32())], ids=["list", "date"]
)
def test_no_typed_cell_turns_a_release_into_an_error(cells):
    content = io.BytesIO()
    parquet.write_table(pa.table({"other": cells, "age": [40, 50]}), content)
    assert read(content.getvalue(), AGE).records.tolist() == [[40, 50]]


def test_a_stated_identifier_and_missing_code_are_followed():
    cohort = read(
        "code,age\na,-99\na,50\nb,60", AGE, {"a.csv": {"identifier": "code", "missing_markers": ["-99"]}}
    )
    np.testing.assert_array_equal(cohort.records, [[np.nan, 60]])


def test_a_frames_attrs_decide_nothing():
    frame = pd.DataFrame({"code": ["a", "a"], "age": [40, 50]})
    frame.attrs["identifier"] = "code"
    cohort = read_cohort(frame, AGE)
    assert (cohort.patient, cohort.records.tolist()) == (None, [[40, 50]])


def test_files_that_share_no_patient_column_are_refused_by_name():
    with pytest.raises(InputError, match=r"b\.csv has no column patient_id"):
        read({"a.csv": "patient_id,sample_id,age\n", "b.csv": "sample_id,G\n"}, AGE | GENE)
