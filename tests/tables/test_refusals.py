import gzip
import io
import json
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather as feather
import pyarrow.parquet as pq
import pytest

from privacy_core import memory
from privacy_core.errors import InputError
from privacy_core.tables import limits
from tests.tables.forms import EXACT_FORMS, RENAMING_FORMS, csv, h5ad, make_cohort, parse, written, zipped

COHORT = make_cohort()
TEXT = csv(COHORT)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\n \n,,,\n", "is empty"),
        (gzip.compress(b""), "is empty"),
        (TEXT.splitlines()[0], "no rows"),
        (TEXT.split("\n", 1)[1], "no header"),
        ("ENSG00000000003\t12\nENSG00000000005\t0\nENSG00000000419\t55\n", "no header"),
        (written(pd.DataFrame().to_excel), "is empty"),
        (np.arange(100).tobytes(), "not text"),
        ("one\ntwo\nthree\n", "one column"),
        (TEXT[:-100], "row 21, where the table has 19 columns. The file may be cut short"),
        (TEXT.replace("\n", "\nthe second ward follows\n", 3), "1 cell in row 2"),
        (TEXT.replace('"III, late"', "III, late", 1), "separator without quotation marks"),
        ('id,note\na,"open\nb,fine\nc,fine\n', "row 2 that is never closed"),
        (np.random.default_rng(0).bytes(5000), "not text"),
        (pickle.dumps(COHORT), "pickle"),
        (pickle.dumps(COHORT, protocol=0), "pickle"),
        (gzip.compress(pickle.dumps(COHORT)), "pickle"),
        (gzip.compress(b"X\n\0\0\0\3"), "R data file"),
        ("<!DOCTYPE html>\n<p>Sign in, please</p>", "web page"),
        (b"FEA1\0\0\0\0" + bytes(64) + b"FEA1", "Feather file of version 1"),
        (gzip.compress(b"%%MatrixMarket matrix coordinate integer general\n2 2 1\n1 1 5\n"), "Matrix Market"),
        (zipped({"a.csv": TEXT, "b.csv": TEXT}), "2 files"),
        (zipped({"a.csv.gz": gzip.compress(TEXT.encode())}), "another archive"),
        (written(lambda out: pq.write_table(pa.table({"genes": [[1.5]]}), out)), "lists or records"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_refusals_name_the_file_and_the_cause_but_no_value(content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        parse(content, "cohort.csv")
    assert str(refusal.value).startswith("cohort.csv ")
    assert not any(identifier in str(refusal.value) for identifier in COHORT.patient_id)


@pytest.mark.parametrize(
    "form",
    ["gzip", "zip", "xlsx", "xls", "ods", "Parquet", "Feather", "h5ad", "SPSS", "Stata", "GEO", "GCT 1.3"],
)
def test_a_truncated_file_is_refused(form):
    (content,) = (EXACT_FORMS | RENAMING_FORMS)[form](COHORT).values()
    for share in (0.1, 0.5, 0.9):
        cut = content[: int(len(content) * share)]
        with pytest.raises(InputError, match="cut short"):
            parse(cut[: cut.rindex("\n") + 1] if isinstance(cut, str) else cut)


@pytest.mark.parametrize(
    ("content", "module", "extra"), [(b"\x89HDF\r\n", "anndata.io", "h5ad"), (b"$FL2", "pyreadstat", "stats")]
)
def test_a_missing_extra_says_how_to_install_it(monkeypatch, content, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf'pip install "cohort-audit\[{extra}\]"'):
        parse(content)


def test_a_feather_file_with_damaged_offsets_is_refused():
    table = pa.table({"id": ["abc", "defg"], "x": [1.5, 2.5]})
    content = written(lambda out: feather.write_feather(table, out, compression="uncompressed"))
    offsets, damaged = (np.array([0, middle, 7], np.int32).tobytes() for middle in (3, 2**30))
    with pytest.raises(InputError, match="damaged"):
        parse(content.replace(offsets, damaged))


def test_an_h5ad_file_cannot_pull_in_another_file(tmp_path):
    stream = io.BytesIO(h5ad(COHORT))
    (tmp_path / "other.h5ad").write_bytes(stream.getvalue())
    h5py = pytest.importorskip("h5py")
    with h5py.File(stream, "r+") as file:
        del file["X"]
        file["X"] = h5py.ExternalLink(str(tmp_path / "other.h5ad"), "X")
    with pytest.raises(InputError, match="points to other files"):
        parse(stream.getvalue())


@pytest.mark.parametrize("form", ["gzip", "zip", "zipped Parquet"])
def test_the_unpacked_size_counts(monkeypatch, form):
    (content,) = EXACT_FORMS[form](COHORT).values()
    monkeypatch.setattr(limits, "MOST_BYTES", len(content))
    with pytest.raises(InputError, match="unpacks to more than"):
        parse(content)


@pytest.mark.parametrize("form", ["csv", "genes in rows", "Parquet", "Feather", "h5ad", "SPSS"])
def test_a_table_that_would_not_fit_is_refused_with_both_figures(monkeypatch, form):
    content = next(iter((EXACT_FORMS | RENAMING_FORMS)[form](COHORT).values()))
    monkeypatch.setattr(memory, "free_bytes", lambda: 3_000)
    with pytest.raises(InputError, match=r"needs about \d+ MB of memory, and 0 MB is free. Keep fewer genes"):
        parse(content)


def test_too_many_columns_are_refused_as_columns():
    with pytest.raises(InputError, match="has 250,001 columns, past the limit of 250,000"):
        parse((b"a," * 250_000 + b"a\n") * 3)


def test_the_limits_leave_room_for_large_cohorts():
    limits.check_shape("tall", 20_000, 20_000)
    limits.check_shape("wide", 2_000, 100_000)
    limits.check_bytes("large", 2 * 2**30, unpacked=False)


def _with_member(content, name, change, added=()):
    archive = zipfile.ZipFile(io.BytesIO(content))
    members = {n: change(archive.read(n)) if n == name else archive.read(n) for n in archive.namelist()}
    return zipped(members | dict(added))


def _declaring(content, size):
    """The archive with its first member's unpacked size rewritten in the directory."""
    place = content.index(b"PK\x01\x02") + 24
    return content[:place] + size.to_bytes(4, "little") + content[place + 4 :]


def _oversized_files():
    xlsx = written(lambda out: COHORT.to_excel(out, engine="openpyxl"))
    ods = written(lambda out: COHORT[:2].to_excel(out, engine="odf"))
    far_cell = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    repeated = (
        b'<table:table-row table:number-rows-repeated="6000"><table:table-cell office:value-type="float" '
        b'office:value="1" table:number-columns-repeated="16000"/></table:table-row></table:table>'
    )
    zeros = pa.table({"x": pa.chunked_array([np.zeros(10**6, np.int8)] * 3)})
    long_text = pa.DictionaryArray.from_arrays(np.zeros(40_000, np.int32), ["x" * 200_000])
    row = b"1," * 99_999 + b"1\n"
    # Each of these repeats one long text, which the file stores once.
    coded = pa.DictionaryArray.from_arrays(np.zeros(1_500, np.int32), ["x" * 100_000])
    plain = pa.table({"note": pa.chunked_array([pa.array(["x" * 100_000] * 100)] * 25)})
    shared = b'<row><c t="s"><v>0</v></c></row>' * 100_000 + b"</sheetData>"
    strings = {"xl/sharedStrings.xml": "<sst><si><t>" + "x" * 32_000 + "</t></si></sst>"}
    return {
        "columns.parquet": written(lambda out: pq.write_table(pa.table([coded] * 6, list("abcdef")), out)),
        "plain.feather": written(lambda out: feather.write_feather(plain, out, "zstd", chunksize=100)),
        "shared.xlsx": _with_member(
            xlsx, "xl/worksheets/sheet1.xml", lambda xml: xml.replace(b"</sheetData>", shared), strings
        ),
        "one_line.gz": gzip.compress(bytes(10**7)) * 600,
        "many_rows.gz": gzip.compress(b"1,2\n" * 10**6) * 2000,
        "full_rows.gz": gzip.compress(row * 50) * 390,
        "blank_rows.gz": gzip.compress(b"\n" * 10**6) * 6000,
        "many_columns.csv": (b"a," * 300_000 + b"a\n") * 2,
        "many_patients.csv": b"patient_id,age\n" + b"p,1\n" * 60_000,
        "declared.zip": _declaring(zipped({"a.csv": row}), 4_200_000_000),
        "declared.xlsx": _declaring(xlsx, 2 * 10**9),
        "far_cell.xlsx": _with_member(
            xlsx, "xl/worksheets/sheet1.xml", lambda xml: xml.replace(b"</sheetData>", far_cell)
        ),
        "repeated.ods": _with_member(
            ods, "content.xml", lambda xml: xml.replace(b"</table:table>", repeated)
        ),
        "rows.parquet": written(lambda out: pq.write_table(zeros, out)),
        "rows.feather": written(lambda out: feather.write_feather(zeros, out)),
        "text.parquet": written(
            lambda out: pq.write_table(pa.table({"note": long_text}), out, store_schema=False)
        ),
    }


_UNDER_A_CAP = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
from privacy_core.errors import InputError
from privacy_core.tables import read_table
said = {}
for path in sys.argv[1:]:
    try:
        said[path] = f"{len(read_table(path))} rows"
    except InputError as error:
        said[path] = str(error)
print(json.dumps(said))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_oversized_files_are_refused_under_a_memory_cap(tmp_path):
    files = _oversized_files() | {"huge.csv": b"id,x\n"}
    for name, content in (files | {"fine.csv": TEXT.encode()}).items():
        (tmp_path / name).write_bytes(content)
    with (tmp_path / "huge.csv").open("r+b") as sparse:
        sparse.truncate(limits.MOST_BYTES + 1)
    command = [sys.executable, "-c", _UNDER_A_CAP, *files, "fine.csv"]
    said = json.loads(subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout)
    assert said.pop("fine.csv") == "20 rows"
    assert {name: message for name, message in said.items() if "limit" not in message} == {}
