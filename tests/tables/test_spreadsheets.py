"""Tables as people keep them: merged headers, summary rows, and other languages."""

import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook, load_workbook

from privacy_core import Settings, assess, read_table
from privacy_core.tables.cells.distinct import distinct_cells
from tests.tables.forms import GENES, csv, make_cohort, parse, written

COHORT = make_cohort().round(3)
CLEAN = parse(csv(COHORT)).frame


def workbook(rows, *merged):
    book = Workbook()
    for row in rows:
        book.active.append([None if pd.isna(cell) else cell for cell in row])
    for cells in merged:
        book.active.merge_cells(cells)
    return written(book.save)


@pytest.mark.parametrize("spanning", [1, 3, 9, 17])
@pytest.mark.parametrize("title", [[], [["Cohort of 2024", *[None] * 18], [None] * 19]])
def test_header_cells_merged_over_two_rows(spanning, title):
    names = list(COHORT.columns)
    upper = [*names[:spanning], "Measured", *[None] * (len(names) - spanning - 1)]
    lower = [*[None] * spanning, *names[spanning:]]
    top = len(title) + 1
    letters = [chr(ord("A") + place) for place in range(len(names))]
    merged = [f"{letter}{top}:{letter}{top + 1}" for letter in letters[:spanning]]
    rows = [*title, upper, lower, *COHORT.to_numpy().tolist()]
    as_csv = pd.DataFrame(rows).to_csv(index=False, header=False)
    for content in (workbook(rows, *merged, f"{letters[spanning]}{top}:S{top}"), as_csv):
        file = parse(content)
        pd.testing.assert_frame_equal(file.frame, CLEAN)
        pd.testing.assert_frame_equal(parse(content, header_row=file.reading.header_row).frame, CLEAN)


def test_a_name_that_two_groups_share_takes_the_group_s():
    content = "id,Baseline,,Month 6,\n,weight,ldh,weight,ldh\nP1,70,1,71,2\nP2,80,3,81,4\nP3,90,5,91,6\n"
    names = ["id", "Baseline weight", "Baseline ldh", "Month 6 weight", "Month 6 ldh"]
    assert parse(content).frame.columns.tolist() == names


def test_a_patient_merged_over_their_rows_stands_in_each():
    rows = [["patient_id", "visit", "bmi"], ["P1", 1, 20], [None, 2, 21], ["P2", 1, 30], [None, 2, 31]]
    assert parse(workbook(rows, "A2:A3", "A4:A5")).frame["patient_id"].tolist() == ["P1", "P1", "P2", "P2"]


@pytest.mark.parametrize("first", ["patient_id", "sex", "age"])
@pytest.mark.parametrize(
    "footers",
    [
        {"Mean": "mean", "SD": "std", "Total (n=20)": "sum"},
        {"Min": "min", "Max": "max", "Mittelwert": "mean"},
        {"Mediaani": "median", "Keskiarvo": "mean", "Hajonta": "std"},
    ],
    ids=["English", "German", "unlisted"],
)
def test_summary_rows_are_not_patients(first, footers):
    table = COHORT.loc[:, first:]
    summary = table.select_dtypes("number").agg(list(footers.values())).round(2)
    file = parse(csv(pd.concat([table, summary.assign(**{first: list(footers)})])))
    pd.testing.assert_frame_equal(file.frame, parse(csv(table)).frame)
    assert "3 rows of totals" in file.warnings[0]


@pytest.mark.parametrize(
    "footer",
    [
        {"patient_id": "Total", "sex": "9 F / 11 M", "age": "54 ± 20"},
        COHORT[GENES].sum().to_dict(),
        {"sex": "Average", "age": 54},
        {"patient_id": "Confidential"},
    ],
    ids=["with words", "unlabelled", "labelled further on", "a word"],
)
def test_other_closing_rows(footer):
    pd.testing.assert_frame_equal(parse(csv(pd.concat([COHORT, pd.DataFrame([footer])]))).frame, CLEAN)


def test_notes_under_a_short_table_do_not_hide_its_separator():
    content = csv(COHORT[:10], sep=";", decimal=",") + "Source: the registry\n(10 rows)\n"
    pd.testing.assert_frame_equal(parse(content).frame, CLEAN[:10])


def test_subtotals_and_a_short_last_line():
    subtotal = pd.DataFrame([{"patient_id": "Subtotal", "age": 500}])
    content = csv(pd.concat([COHORT[:5], subtotal, COHORT[5:]])) + "Total,20\n"
    pd.testing.assert_frame_equal(parse(content).frame, CLEAN)


@pytest.mark.parametrize(
    "labels", [["Anna", "Ben", "Carla", "Dan", "Eva", "Max"], ["P1", "P2", "P3", "P4", "P5", "control"]]
)
def test_a_last_patient_with_an_unusual_name_stays(labels):
    table = pd.DataFrame({"name": labels, "age": [50, 61, 72, 43, 54, 72], "bmi": [20, 21, 25, 23, 24, 25]})
    assert len(parse(csv(table)).frame) == 6


@pytest.mark.parametrize("separator", ";\t")
def test_three_decimals_after_a_comma_are_not_thousands(separator):
    table = COHORT[GENES].clip(lower=1).assign(icd9="174.4")
    file = parse(csv(table, sep=separator, decimal=",", float_format="%.3f"))
    assert file.frame.to_numpy().tolist() == table.astype(float).to_numpy().tolist()
    assert "read as decimals" in file.warnings[0]


def test_error_cells_in_other_languages_are_missing():
    frame = parse("id;x\na;#NV\nb;#WERT!\nc;#VALEUR!\nd;#¡DIV/0!\ne;Err:502\nf;1,5\n").frame
    np.testing.assert_array_equal(frame["x"], [np.nan] * 5 + [1.5])


@pytest.mark.parametrize(
    ("cells", "texts"),
    [
        (["WAHR", "FALSCH"], ["True", "False"]),
        (["Faux", "Vrai"], ["False", "True"]),
        (["ЛОЖЬ"], ["False"]),
        (["Vero", "HeLa"], ["Vero", "HeLa"]),
    ],
)
def test_true_and_false_in_other_languages(cells, texts):
    assert distinct_cells(pd.Series(cells), ()).texts == texts


_PROFILE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale"><value>{}</value></prop></item></oor:items>"""
QUICK = Settings(predicates=100, max_attempts=2_000, proportions=(1.0,), widths=(3,), fidelity=False)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize(
    ("locale", "true", "date"), [("de-DE", "WAHR", "14.03."), ("fr-FR", "VRAI", "14/03/")]
)
def test_what_libreoffice_saves_gives_the_clean_file_s_result(tmp_path, locale, true, date):
    seen = pd.Timestamp("2019-03-14") + pd.to_timedelta(np.arange(20) * 41, "D")
    cohort = COHORT.assign(relapse=COHORT.relapse == "True", seen=seen, platelets=np.arange(20) * 9_001 + 950)
    book = load_workbook(io.BytesIO(written(lambda out: cohort.to_excel(out, index=False))))
    for row in book.active.iter_rows(min_row=2):
        row[-2].number_format, row[-1].number_format = "mm-dd-yy", "#,##0"  # the locale's own
        row[6].value = row[6].value or "=NA()"
    book.save(tmp_path / "cohort.xlsx")
    (tmp_path / "profile/user").mkdir(parents=True)
    (tmp_path / "profile/user/registrymodifications.xcu").write_text(_PROFILE.format(locale))
    # Semicolons and Windows text, as these locales' spreadsheets save.
    for form in ("csv:Text - txt - csv (StarCalc):59,34,1", "xlsx", "ods"):
        command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
        command += ["--convert-to", form, "--outdir", "saved", "cohort.xlsx"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    text = (tmp_path / "saved/cohort.csv").read_text("cp1252")
    assert true in text
    assert date in text

    def result(real):
        (copy,) = assess(real, {"copy": cohort[::-1]}, settings=QUICK).generators
        return copy.verdict, copy.copied.value, copy.privacy_score, [each.success for each in copy.results]

    clean = result(parse(csv(cohort)).frame)
    assert clean[:2] == ("leak", 1)
    for ending in ("csv", "xlsx", "ods"):
        assert result(read_table(tmp_path / f"saved/cohort.{ending}")) == clean
