import hashlib
import io
import tempfile
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import privacy_core.tables.rows as file_rows
from privacy_core.errors import InputError
from privacy_core.names.id_columns import looks_like_identifier
from privacy_core.tables import read_table
from tests.tables.forms import EXACT_FORMS, GENES, csv, load, make_cohort, matrix, parse, written

COHORT = make_cohort()


def cells(column):
    return [None if pd.isna(value) else value for value in column]


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=50), st.sampled_from(["r", ".25e", ".6g"]))
def test_floats_are_rounded_as_python_rounds_them(values, style):
    texts = [repr(value) if style == "r" else format(value, style) for value in values]
    frame = parse("id,x\n" + "".join(f"p{i},{text}\n" for i, text in enumerate(texts))).frame
    assert frame["x"].tolist() == [float(text) for text in texts]


@given(st.lists(st.text('ab ,;"\t\n|', max_size=6).map("w{}w".format), min_size=4, max_size=4))
def test_quoted_text_survives_whatever_it_holds(notes):
    table = pd.DataFrame({"id": list("pqrs"), "note": notes, "x": [1.5, 2, 3, 4], "last": notes})
    for separator in ",;\t":
        assert parse(csv(table, sep=separator)).frame.to_numpy().tolist() == table.to_numpy().tolist()


def test_reading_says_what_was_understood():
    content = ("Our cohort\n\n" + csv(COHORT, sep=";", decimal=",", na_rep="N/A")).encode()
    file = parse(content)
    assert file.sha256 == hashlib.sha256(content).hexdigest()
    assert file.reading.model_dump(exclude_defaults=True) == {
        "format": "text",
        "orientation": "patients_in_rows",
        "separator": ";",
        "decimal": ",",
        "encoding": "utf_8",
        "header_row": 3,
        "identifier": "patient_id",
        "missing_markers": ("N/A",),
    }


@pytest.mark.parametrize("form", [form for form in EXACT_FORMS if "h5ad" not in form])
def test_confirming_what_was_understood_changes_nothing(form):
    for name, content in EXACT_FORMS[form](COHORT).items():
        first = parse(content, name)
        again = parse(content, name, **first.reading.model_dump(exclude={"format", "sheets"}))
        pd.testing.assert_frame_equal(again.frame, first.frame)
        assert again.frame.attrs | {"origin": 0} == first.frame.attrs | {"origin": 0}


def test_missing_markers_are_missing_but_none_is_a_category():
    frame = parse("id,drug,dose\na,None,NA\nb,[Not Available],.\nc,none,2\nd,,#DIV/0!\n").frame
    assert cells(frame["drug"]) == ["None", None, "none", None]
    assert cells(frame["dose"]) == [None, None, 2, None]


def test_chosen_markers_replace_the_usual_ones():
    frame = parse("id,region,dose\na,NA,x\nb,EU,-99.0\nc,,2\n", missing_markers=("x", "-99")).frame
    assert cells(frame["region"]) == ["NA", "EU", None]
    assert cells(frame["dose"]) == [None, None, 2]


def test_numbers_with_a_word_stay_text_with_a_decimal_point():
    frame = parse("id;dose;x\na;1,5;0,5\nb;missing;1,5\nc;2;2,5\n").frame
    assert frame["dose"].tolist() == ["1.5", "missing", "2"]


def test_characters_that_only_look_different_are_made_plain():
    frame = parse("id,x,label\na,８.５,ｔｙｐｅ\xa0e\u0301\nb,−2\xa0,type é\0\n").frame
    assert frame.to_dict("list") == {"id": ["a", "b"], "x": [8.5, -2], "label": ["type é"] * 2}


def test_a_late_word_keeps_the_earlier_cells_as_written(monkeypatch):
    monkeypatch.setattr(file_rows, "_BATCH_BYTES", 20)
    codes = [f"{n:03}" for n in range(40)] + ["V10"]
    frame = parse("x,code,y\n" + "".join(f"{n}.5,{code},{n}\n" for n, code in enumerate(codes))).frame
    assert frame["code"].tolist() == codes
    assert frame["y"].tolist() == list(range(41))


def test_words_after_gaps_take_no_second_pass(monkeypatch):
    monkeypatch.setattr(file_rows, "_BATCH_BYTES", 20)
    passes = Mock(wraps=file_rows.batches)
    monkeypatch.setattr(file_rows, "batches", passes)
    frame = parse("x,drug\n" + "1.5,NA\n" * 40 + "2.5,Chemo\n").frame
    assert cells(frame["drug"]) == [None] * 40 + ["Chemo"]
    assert passes.call_count == 1


def test_a_word_in_a_matrix_makes_only_its_gene_text():
    table = matrix(COHORT).astype(object)
    table.iloc[2, 3] = "failed"
    frame = parse(table.to_csv()).frame
    assert [gene for gene in GENES if frame[gene].dtype != float] == [GENES[2]]
    assert frame[GENES[2]][3] == "failed"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("décès précoce", "cp1252"),
        ("Größe", "cp1252"),
        ("años", "cp1252"),
        ("5 µg", "cp1252"),
        ("37 °C – ok", "cp1252"),
        ("é", "utf-8"),
        ("é", "utf-16"),
    ],
)
def test_encodings(text, encoding):
    frame = COHORT.assign(stage=text)
    assert parse(csv(frame).encode(encoding)).frame["stage"][0] == text


@pytest.mark.parametrize("name", ["IL-1β", "TNF-α", "≥65", "µg", "Ж"])
def test_one_letter_of_utf_8_among_numbers_is_read_as_such(name):
    for seed in range(10):
        numbers = np.random.default_rng(seed).normal(size=(5 + seed, 2)).round(3)
        file = parse(f"age,{name}\n" + "".join(f"{one},{other}\n" for one, other in numbers))
        assert list(file.frame) == ["age", name] and file.reading.encoding == "utf_8"


def test_the_encoding_can_be_set():
    assert parse("id,x\na,żółć\n".encode("cp1250"), encoding="cp1250").frame["x"][0] == "żółć"


def test_an_accent_after_a_long_plain_start_is_read():
    content = "id,note\n" + "".join(f"p{n},{'plain' * 40}\n" for n in range(6000)) + "last,décès\n"
    assert parse(content.encode("cp1252")).frame["note"].iloc[-1] == "décès"


@pytest.mark.parametrize(
    ("content", "identifier", "columns"),
    [
        (",age,x\n0,50,1\n1,60,2\n2,70,3\n", None, ["age", "x"]),
        (",age,x\n7,50,1\n0,60,2\n3,70,3\n", None, ["age", "x"]),
        (",age,x\n1005,50,1\n2010,60,2\n3002,70,3\n", "row_name", ["row_name", "age", "x"]),
        ("cod,age\n01005,50\n11005,60\n", "cod", ["cod", "age"]),
        ("age,ID1\n50,1.5\n60,2.5\n", None, ["age", "ID1"]),
        ("seen,age\n2020-01-02,50\n2021-03-04,60\n", None, ["seen", "age"]),
        ("age,sample,Case ID\n5,tumour,7\n6,tumour,8\n7,tumour,9\n", "Case ID", ["age", "sample", "Case ID"]),
    ],
)
def test_identifier_and_row_numbers(content, identifier, columns):
    frame = parse(content).frame
    assert frame.attrs == ({"identifier": identifier} if identifier else {})
    assert frame.columns.tolist() == columns


def test_the_identifier_can_be_overruled():
    content = "id,age,chart\n1,50,007\n2,60,008\n"
    assert parse(content, identifier="chart").frame["chart"].tolist() == ["007", "008"]
    assert parse(content, identifier="").frame.attrs == {}
    with pytest.raises(InputError, match="no column chip"):
        parse(content, identifier="chip")


def test_gene_symbols_do_not_look_like_identifiers():
    assert not any(map(looks_like_identifier, ["ID1", "ID4", "BID", "MID1", "PID1", "sample_type", "case"]))
    assert all(map(looks_like_identifier, ["PATIENT_ID", "bcr_patient_barcode", "Sample ID", "USUBJID"]))


def test_wide_numbers_are_one_block():
    table = pd.DataFrame(np.arange(6000.0).reshape(3, -1)).add_prefix("G")
    table.insert(1000, "sex", list("FMF"))
    frame = parse(csv(table)).frame
    assert frame.to_numpy().tolist() == table.to_numpy().tolist()
    assert frame._mgr.nblocks == 2


def test_typed_columns_read_as_their_csv_does():
    table = pd.DataFrame(
        {
            "patient_id": [1005, 1010, 3002],
            "seen": pd.to_datetime(["2020-01-02", None, "2021-03-04"]),
            "relapse": pd.array([True, None, False]),
            "visits": pd.array([1, None, 3]),
            "stage": pd.Categorical(["I", "II", None]),
            "nothing": None,
        }
    )
    for content in (table.to_parquet(), written(table.to_feather)):
        pd.testing.assert_frame_equal(parse(content).frame, parse(csv(table)).frame)


def test_an_index_that_pandas_stores_as_a_range_is_still_the_identifier():
    table = pd.DataFrame({"age": [50, 61, 72]}, pd.RangeIndex(1001, 1004, name="patient_id"))
    for content in (table.to_parquet(), written(table.to_feather)):
        pd.testing.assert_frame_equal(parse(content).frame, parse(table.to_csv()).frame)


def test_uploads_stay_in_memory(monkeypatch, tmp_path):
    uploads = [EXACT_FORMS[form](COHORT) for form in ("zipped Parquet", "xlsx", "gzip", "h5ad")]
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert [len(load(files).frame) for files in uploads] == [20] * 4


def test_read_table_takes_paths_streams_and_options(tmp_path, caplog):
    path = tmp_path / "cohort.csv"
    path.write_text("Title\n" + csv(COHORT), encoding="utf-8")
    for file in (path, str(path), io.BytesIO(path.read_bytes()), [path]):
        assert read_table(file)["TP53"].equals(COHORT["TP53"])
    assert caplog.records[0].name == "privacy_core"
    assert "above the header" in caplog.text
    assert read_table(path, identifier="age").attrs["identifier"] == "age"
    with pytest.raises(InputError, match="option sep "):
        read_table(path, sep=";")
    with pytest.raises(InputError, match=r"absent\.csv cannot be opened"):
        read_table(tmp_path / "absent.csv")
