"""Decimal marks, grouped thousands and other ways to write a number."""

import pandas as pd
import pytest

from privacy_core.tables.cells.distinct import spelling_key
from tests.tables.forms import csv, parse, written

COUNTS = [158_204, 987, -1_250_000, 14_304.5]


def column_beside_decimals(cells, separator, decimal):
    others = [f"{n}{decimal}25" for n in range(len(cells))]
    return csv(pd.DataFrame({"x": cells, "y": others, "z": others}), sep=separator)


@pytest.mark.parametrize(
    ("separator", "thousands", "decimal"),
    [
        (",", ",", "."),
        ("\t", ",", "."),
        (";", ".", ","),
        ("\t", ".", ","),
        (";", "\xa0", ","),
        (";", "\u202f", ","),
        (",", " ", "."),
        (";", "'", "."),
    ],
)
def test_grouped_thousands_are_numbers(separator, thousands, decimal):
    cells = [f"{count:,}".translate({ord(","): thousands, ord("."): decimal}) for count in COUNTS]
    file = parse(column_beside_decimals(cells, separator, decimal))
    assert file.frame["x"].tolist() == COUNTS
    assert file.frame["y"].tolist() == [0.25, 1.25, 2.25, 3.25]
    assert not file.warnings


def test_a_matrix_of_grouped_counts_stays_numeric():
    file = parse("gene;S1;S2\nTP53;1.204;987\nMYC;12.500;3.100\nKRAS;0,5;1.000.000\n")
    assert file.frame.iloc[:, 1:].to_numpy().tolist() == [[1204, 12_500, 0.5], [987, 3100, 1e6]]
    assert "read as thousands" in file.warnings[0]


@pytest.mark.parametrize(
    ("separator", "mark", "read_as", "overruled_by"),
    [(",", ",", "thousands", ","), (";", ",", "decimals", "."), (";", ".", "decimals", ",")],
)
def test_a_mark_that_could_mean_either_is_reported_and_can_be_set(separator, mark, read_as, overruled_by):
    table = pd.DataFrame({"id": list("abc"), "x": [f"1{mark}234", "987", f"12{mark}500"]})
    readings = {"thousands": [1234, 987, 12_500], "decimals": [1.234, 987, 12.5]}
    file = parse(csv(table, sep=separator))
    assert file.frame["x"].tolist() == readings.pop(read_as)
    assert f"read as {read_as}" in file.warnings[0]
    file = parse(csv(table, sep=separator), decimal=overruled_by)
    assert [file.frame["x"].tolist()] == list(readings.values())
    assert not file.warnings


@pytest.mark.parametrize("points", [["1.234", "0.125", "2.500"], ["1.234", "12.5", "2.500"]])
def test_decimal_points_among_decimal_commas_are_not_thousands(points):
    assert parse(column_beside_decimals(points, ";", ",")).frame["x"].tolist() == list(map(float, points))


@pytest.mark.parametrize("separator", ",\t")
def test_lists_of_codes_do_not_make_three_decimals_thousands(separator):
    table = pd.DataFrame({"sites": ["1,2", "3", "1,2,4"], "x": ["8.571", "5.845", "4.720"], "y": "1.250"})
    assert parse(csv(table, sep=separator)).frame["x"].tolist() == [8.571, 5.845, 4.72]


def test_decimal_commas_among_decimal_points_are_reported():
    file = parse(column_beside_decimals(["1,75", "1,6"], "\t", "."))
    assert file.frame["x"].tolist() == ["1,75", "1,6"]
    assert "read as text" in file.warnings[0]


def test_a_workbook_reads_numbers_stored_as_text_and_leaves_its_own_alone():
    table = pd.DataFrame({"x": ["8,5", "0,25", "1.204,5"], "count": ["158.204", "9", "12"], "own": 1.234})
    frame = parse(written(lambda out: table.to_excel(out, index=False))).frame
    assert frame.to_dict("list") == {"x": [8.5, 0.25, 1204.5], "count": [158_204, 9, 12], "own": [1.234] * 3}


def test_a_label_with_a_comma_is_one_value_whichever_the_decimal_mark():
    table = pd.DataFrame({"sites": ["1,2", "1,2,4", "3"], "x": 0.25, "y": 0.5})
    read = [parse(csv(table, sep=";", decimal=mark)).frame["sites"] for mark in ".,"]
    assert list(map(spelling_key, read[0])) == list(map(spelling_key, read[1]))


def test_every_spelling_of_a_number_is_read_among_plain_ones():
    spellings = {"+1": 1, ".5": 0.5, "5.": 5, " 2 ": 2, "-inf": float("-inf"), "1E3": 1000, "-7": -7}
    table = pd.DataFrame({"x": list(spellings), "range": "1-2", "empty": "", "y": 1.5})
    for content in (csv(table), written(table.to_feather)):
        frame = parse(content).frame
        assert frame["x"].tolist() == list(spellings.values())
        assert frame["range"].tolist() == ["1-2"] * len(table)
        assert frame["empty"].isna().all()
