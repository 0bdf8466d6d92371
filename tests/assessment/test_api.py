"""An assessment in a notebook."""

from inspect import signature

import pandas as pd
import pytest

from privacy_core import Assessment, InputError, Settings, assess, examine
from tests.privacy_models.studies import patients

QUICK = Settings(attacks=["linkability"], proportions=[1], privacy_models=False)
REAL, FRESH = patients(40, 0, genes=60), patients(40, 1, genes=60)
NAME = "<b>Copy</b>"


@pytest.fixture(scope="module")
def assessment():
    return assess(REAL, {NAME: REAL[::-1], "Fresh": FRESH}, settings=QUICK)


def test_it_shows_itself_in_a_few_lines_and_as_html(assessment):
    assert repr(assessment) == str(assessment)
    copy, fresh = repr(assessment).splitlines()[1:]
    assert copy.startswith(f"  {NAME}: leak (records); records 100%")
    assert fresh.startswith("  Fresh: inconclusive") and fresh.endswith("membership not measured")
    page = assessment._repr_html_()
    assert "&lt;b&gt;Copy" in page
    assert NAME not in page
    assert "Leak: records" in page
    many = assessment.model_copy(update={"generators": assessment.generators * 100})
    assert len(repr(many).splitlines()) == 10


def test_assess_shows_its_arguments():
    assert signature(assess).parameters == signature(examine).parameters
    assert "holdout" in signature(assess).parameters and signature(assess).return_annotation is Assessment


def test_the_summary_has_a_row_a_generator(assessment):
    summary = assessment.summary()
    assert summary[["generator", "verdict"]].to_numpy().tolist() == [
        [NAME, "leak"],
        ["Fresh", "inconclusive"],
    ]
    assert (summary.loc[0, "leak_kind"], summary.loc[0, "worst_leak"]) == ("records", 1)


def test_paths_give_what_their_tables_give_and_progress_shows_only_when_asked(assessment, tmp_path, capsys):
    for name, table in {"real": REAL, "copy": REAL[::-1], "fresh_0": FRESH}.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    releases = {NAME: tmp_path / "copy.csv", "Fresh": str(tmp_path / "fresh_*.csv")}
    found = assess(str(tmp_path / "real.csv"), releases, settings=QUICK)
    pd.testing.assert_frame_equal(found.to_frame(), assessment.to_frame())
    assert [file.name for file in found.inputs] == ["real.csv", "copy.csv", "fresh_0.csv"]
    assert capsys.readouterr() == ("", "")
    assess(REAL, releases, settings=QUICK, progress=True)
    assert "0% Reading the tables" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("real", "release", "cause"),
    [
        ("absent.csv", FRESH, "absent.csv"),
        (3, FRESH, "cohort must be"),
        (REAL, [], "release of G"),
        (REAL, "z*.x", "No file"),
    ],
)
def test_what_is_no_table_gets_a_message(real, release, cause):
    with pytest.raises(InputError, match=cause):
        assess(real, {"G": release})
