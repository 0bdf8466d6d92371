"""What a file holds beside its table, and the rest of what travels with a frame."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment

from privacy_core import read_table
from privacy_core.errors import InputError
from privacy_core.tables import RawFile, split_archive
from privacy_core.tables.origin import origin_of
from tests.study.cohorts import patients_found, study_of
from tests.tables.forms import (
    CLINICAL,
    GENES,
    csv,
    geo,
    h5ad,
    labelled,
    load,
    make_cohort,
    matrix,
    parse,
    written,
    zipped,
)

RELEASE, REAL = make_cohort(1), make_cohort(2, 15).round(3)
PATIENT, VALUE = REAL.patient_id[3], REAL.TP53[3]


def holding(frame, cell):
    """The parts that hold the cell."""
    parts = origin_of(frame).other_parts()
    return {
        where for where, cells in parts if cells is not None and (cells.astype(object) == cell).any(axis=None)
    }


def unsearched(frame):
    return [where for where, cells in origin_of(frame).other_parts() if cells is None]


def book_of(table):
    return load_workbook(io.BytesIO(written(lambda out: table.to_excel(out, index=False))))


def test_other_sheets_comments_and_charts():
    book = book_of(RELEASE)
    hidden = book.create_sheet("source")
    hidden.sheet_state = "veryHidden"
    for row in [list(REAL.columns), *REAL.astype(object).where(REAL.notna(), None).to_numpy().tolist()]:
        hidden.append(row)
    book.create_sheet("Notes")["C4"] = f"Made without {PATIENT}."
    book.create_sheet("Empty")
    book.active["A2"].comment = Comment(f"like {PATIENT}", "A steward")
    frame = parse(written(book.save)).frame
    assert holding(frame, VALUE) == {"the hidden sheet “source”"}
    assert holding(frame, PATIENT) == {
        "the hidden sheet “source”",
        "the sheet “Notes”",
        "the workbook's comments and text boxes",
    }
    assert not unsearched(frame)
    chart = BarChart()
    chart.add_data(Reference(book.active, 3, 1, 3, 9))
    book.active.add_chart(chart)
    assert unsearched(parse(written(book.save)).frame) == ["a chart"]


def test_every_element_of_an_h5ad_file():
    anndata, h5py = pytest.importorskip("anndata"), pytest.importorskip("h5py")
    from scipy.sparse import csr_matrix

    stream = io.BytesIO(h5ad(RELEASE[:15]))
    assert not list(origin_of(parse(stream.getvalue()).frame).other_parts())
    genes = REAL[GENES].to_numpy()
    elements = {
        "raw": {"X": csr_matrix(genes), "var": pd.DataFrame(index=pd.Index(GENES, dtype=object))},
        "layers": {"counts": genes},
        "obsm": {"X_real": genes},
        "uns": {
            "fit": {"training": REAL[["TP53"]].set_axis(REAL.patient_id.astype(object)), "first": genes[:, 0]}
        },
    }
    with h5py.File(stream, "r+") as file:
        for key, element in elements.items():
            anndata.io.write_elem(file, key, element)
    frame = parse(stream.getvalue()).frame
    assert holding(frame, VALUE) == {
        "the matrix “raw”",
        "the layer “counts”",
        "the element “obsm/X_real”",
        "the element “uns/fit”",
        "the element “uns/fit/training”",
    }
    assert holding(frame, PATIENT) == {"the element “uns/fit/training”"}
    assert dict(origin_of(frame).other_parts())["the matrix “raw”"]["TP53"].equals(REAL.TP53)
    assert not unsearched(frame)


def test_a_zip_is_its_table_s_halves_and_the_rest():
    members = {
        "out/clinical.csv": csv(RELEASE[["patient_id", *CLINICAL]]),
        "out/genes.csv": matrix(RELEASE).to_csv(),
        "out/.training.csv": csv(REAL[GENES]),
        "README": f"Patient {PATIENT} withdrew.",
        "plots.pdf": "%PDF-1.4",
        "out/.DS_Store": "\0\0\0\1Bud1",
    }
    frame = parse(zipped(members), "release.zip").frame
    assert frame["TP53"].equals(RELEASE["TP53"])
    assert frame["age"].equals(RELEASE["age"])
    assert holding(frame, VALUE) == {"the file “.training.csv” in the archive"}
    assert holding(frame, PATIENT) == {"the file “README” in the archive"}
    assert unsearched(frame) == ["the file “plots.pdf” in the archive"]


def test_a_zip_of_several_files_splits():
    archive = RawFile("all.zip", zipped({"a/x.csv": "1", "b/x.csv": "2", "b/y.csv": "3", "._y.csv": "\0"}))
    assert split_archive(archive) == [
        RawFile("a/x.csv", b"1"),
        RawFile("b/x.csv", b"2"),
        RawFile("y.csv", b"3"),
    ]
    for content in (zipped({"a.csv": "1"}), written(RELEASE.to_excel), b""):
        assert split_archive(RawFile("one", content)) == [RawFile("one", content)]
    with pytest.raises(InputError, match="cut short"):
        split_archive(RawFile("cut.zip", archive.content[:50]))


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": f"Without patient {PATIENT}\n" + csv(RELEASE)},
        {"a.csv": csv(RELEASE) + f"Left out: {PATIENT}\n"},
        {"a.csv": csv(RELEASE) + f"Left out was {PATIENT}" + "," * 18},
        {"a.csv": matrix(RELEASE).assign(Description=PATIENT).to_csv(index_label="gene")},
        {"a.csv": csv(RELEASE[["patient_id", "age"]]), "b.csv": matrix(pd.concat([RELEASE, REAL])).to_csv()},
        {"a.parquet": RELEASE.astype({"sex": pd.CategoricalDtype(["Female", "Male", PATIENT])}).to_parquet()},
        {"a.csv": csv(RELEASE.assign(Unassigned_reads=f"like {PATIENT}"))},
        {"a.csv": matrix(RELEASE).to_csv() + "Total" + f",like {PATIENT}" * 20},
        {"a.txt": geo(RELEASE) + f"Left out: {PATIENT}\n"},
        {
            "a.csv": matrix(RELEASE)
            .rename(columns=f"in {PATIENT} /{{}}.bam".format)
            .to_csv(index_label="gene")
        },
        {
            "a.csv": csv(RELEASE[["patient_id", "age"]]),
            "b.csv": matrix(RELEASE).add_suffix(f" like {PATIENT}").to_csv(index_label="gene"),
        },
    ],
    ids=[
        "title",
        "note",
        "padded note",
        "annotation",
        "unmatched row",
        "unused category",
        "tally",
        "totals of a matrix",
        "after GEO's table",
        "raw file's name",
        "longer name in a join",
    ],
)
def test_what_the_reader_leaves_out_can_be_searched(files):
    frame = load(files).frame
    assert len(frame) == len(RELEASE)
    assert len(holding(frame, PATIENT)) == 1


@pytest.mark.parametrize("writer", ["write_sav", "write_dta"])
def test_value_labels_keep_their_codes(writer):
    assert origin_of(parse(labelled(RELEASE, writer)).frame).value_labels == {
        "sex": {"1": "Female", "2": "Male"}
    }


def test_overruled_markers_stay_overruled():
    frame = parse("id,region\na,NA\nb,EU\n", missing_markers=("?",)).frame
    assert origin_of(frame[::-1].copy()).markers(["-99"]) == {"", "-99"}
    assert "NA" in parse("id,region\na,NA\nb,EU\n").origin.markers()


def test_other_parts_follow_a_frame_but_are_never_saved_with_it():
    frame = read_table(io.BytesIO((f"Without patient {PATIENT}\n" + csv(RELEASE)).encode()))
    assert holding(frame.sample(frac=1).drop(columns="age").assign(x=np.nan), PATIENT)
    for saved in (frame.to_parquet(compression=None), pickle.dumps(frame)):
        assert b"Without patient" not in saved
    assert len(pd.read_parquet(io.BytesIO(frame.to_parquet()))) == len(RELEASE)


def named_files(name, folder):
    """The release under a sheet's name, a member's, a folder's and a variable's label."""
    pyreadstat = pytest.importorskip("pyreadstat")
    table = RELEASE.drop(columns="patient_id")
    yield written(lambda out: table.to_excel(out, index=False, sheet_name=name))
    yield zipped({f"{name}.csv": csv(table)})
    yield zipped({f"{name}/release.csv": csv(table), "README": "Made on Monday."})
    table = table[["age", "TP53"]]
    for write in (pyreadstat.write_sav, pyreadstat.write_dta):
        write(table, str(folder / "labelled"), column_labels=[f"Age, as in {name}", "TP53"])
        yield (folder / "labelled").read_bytes()


@pytest.mark.parametrize(("name", "patients"), [("without MRN-4400217", 1), ("Table 1 of 2024", 0)])
def test_names_and_labels_are_searched_for_identifiers(name, patients, tmp_path):
    real = REAL.assign(patient_id=[f"MRN-{4_400_217 + 977 * row}" for row in range(len(REAL))])
    study = study_of(real, *(parse(content).frame for content in named_files(name, tmp_path)))
    assert list(map(patients_found, study.releases)) == [patients] * 5
