import csv
import io

import pandas as pd
import pytest

from privacy_core.presentation.report import exposed_csv, results_csv
from privacy_core.presentation.report.exports import CONFIDENTIAL
from tests.report.planted import FORMULA, MARKDOWN, SCRIPT, markers, patients


def cells(text, delimiter=","):
    return list(csv.reader(io.StringIO(text.encode().decode("utf-8-sig"), newline=""), delimiter=delimiter))


def test_results_hold_every_figure_and_no_patient(assessment):
    text = results_csv(assessment)
    table, expected = pd.read_csv(io.StringIO(text)), assessment.to_frame()
    assert list(table.columns) == list(expected.columns)
    assert table["excess_low"].tolist() == pytest.approx(expected["excess_low"].tolist(), nan_ok=True)
    assert set(table["generator"]) == {SCRIPT, f"'{FORMULA}", MARKDOWN}
    assert f"'{FORMULA}" in set(table["secret"])
    assert not [marker for marker in markers(patients(1)) if marker in text]


def test_a_generator_without_results_keeps_a_row(assessment):
    refused = assessment.generators[0].model_copy(update={"results": (), "summary": "It was unreadable."})
    text = results_csv(assessment.model_copy(update={"generators": (refused,)}))
    assert pd.read_csv(io.StringIO(text))["not_measured"].tolist() == ["It was unreadable."]


def test_exposed_patients_are_marked_on_every_row_and_the_copies_come_first(run):
    text = exposed_csv({name: run.exposed_patients(name) for name in run.study.generators})
    table = pd.read_csv(io.StringIO(text))
    assert set(table["Handling"]) == {CONFIDENTIAL}
    assert len(table) == 3 * 60
    first = table[(table["Generator"] == f"'{FORMULA}") & (table["Rank"] <= 3)]
    assert set(first["Patient"]) == {"ZQX1000", "ZQX1001", "ZQX1002"}


@pytest.mark.parametrize(
    "name", ["=1+1", "+1", "-1", "@A1", " =1", "\t=1", "\r=1", "＝1", "a;=1+1", "a\n=1", 'a;"=1']
)
@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_cell_starts_a_formula_whatever_the_list_separator(name, delimiter):
    text = exposed_csv({name: pd.DataFrame({"Patient": [name], name: [1]})})
    assert not [
        cell for row in cells(text, delimiter) for cell in row if cell.lstrip().startswith(tuple("=+-@＝"))
    ]


def test_ordinary_cells_are_untouched_and_excel_is_told_the_encoding():
    text = exposed_csv({"ε-GAN": pd.DataFrame({"Patient": ["Müller, 7"], "t(4;11)": [-0.5]})})
    assert text.encode().startswith(b"\xef\xbb\xbf")
    assert cells(text) == [
        ["Handling", "Generator", "Rank", "Patient", "t(4;11)"],
        [CONFIDENTIAL, "ε-GAN", "1", "Müller, 7", "-0.5"],
    ]
