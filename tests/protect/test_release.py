import hashlib
import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from privacy_core import InputError, protect
from privacy_core.protect.domain import read_domain
from privacy_core.protect.forecast import forecast
from privacy_core.protect.ledger import LedgerFile
from privacy_core.protect.patients import patient_column, patient_column_of
from privacy_core.protect.records import read_cohort
from tests.protect.noise import seeded_noise

DOMAIN = {
    "age": {"range": [18, 100]},
    "sex": {"categories": ["F", "M"]},
    "seen": {"range": ["2000-01-01", "2025-12-31"]},
    "died": {"range": [0, 1]},
    "reads": {"range": [0, 1_000_000]},
    "TP53": {"range": [0, 20]},
    "MDM2": {"range": [0, 20]},
}


def cohort(size=2_000):
    random = np.random.default_rng(0)
    male, shared = random.random(size) < 0.3, random.normal(size=size)
    return pd.DataFrame(
        {
            "patient_id": [f"P{number}" for number in range(size)],
            "age": np.where(random.random(size) < 0.2, np.nan, random.normal(60, 10, size).round()),
            "sex": np.where(male, "M", "F"),
            "seen": pd.Timestamp("2015-01-01") + pd.to_timedelta(random.integers(1_000, size=size), "D"),
            "died": (random.random(size) < 0.4).astype(int),
            "reads": random.lognormal(6, 1, size).round(),
            "TP53": 7 + 0.2 * shared + 0.2 * male,
            "MDM2": 12 - 0.4 * shared + 0.3 * random.normal(size=size),
            "secret": 1,
        }
    )


@pytest.fixture(scope="module")
def made():
    with seeded_noise():
        return protect(cohort(), DOMAIN, epsilon=10)


def test_the_release_is_like_the_cohort_within_wide_ranges(made):
    real, table = cohort(), made.table
    assert list(table) == list(DOMAIN)
    assert len(table) == pytest.approx(2_000, abs=40)
    assert table.TP53.median() == pytest.approx(real.TP53.median(), abs=0.05)
    assert table.TP53.quantile(0.9) - table.TP53.quantile(0.1) == pytest.approx(0.56, abs=0.1)
    assert table.reads.median() == pytest.approx(real.reads.median(), rel=0.15)
    assert table.age.isna().mean() == pytest.approx(real.age.isna().mean(), abs=0.03)
    assert (table.age.dropna() % 1 == 0).all()
    assert table.died.isin([0, 1]).mean() > 0.97
    assert pd.to_datetime(table.seen).dt.year.between(2015, 2017).mean() > 0.9
    assert table.TP53.corr(table.MDM2, method="spearman") == pytest.approx(-0.7, abs=0.1)
    by_sex = table.groupby("sex").TP53.median()
    assert by_sex["M"] - by_sex["F"] == pytest.approx(0.2, abs=0.07)
    assert made.warnings == ()


def test_a_gene_with_two_peaks_keeps_both():
    values = np.random.default_rng(0).normal(np.repeat([3, 11], [800, 1_200]), 0.4)
    drawn = protect(pd.DataFrame({"XIST": values}), {"XIST": {"range": [0, 20]}}, 3).table.XIST
    assert (drawn.between(1, 5).mean(), drawn.between(9, 13).mean()) == pytest.approx((0.4, 0.6), abs=0.1)


def test_the_certificate_describes_the_saved_file(made, tmp_path):
    made.save(tmp_path / "out.csv")
    saved = json.loads((tmp_path / "out.csv.certificate.json").read_text(encoding="utf-8"))
    assert saved["sha256"] == hashlib.sha256((tmp_path / "out.csv").read_bytes()).hexdigest()
    assert (saved["epsilon"], saved["delta"], saved["unit"], saved["domain"]) == (10, 1e-6, "patient", DOMAIN)
    assert saved["library"].startswith("OpenDP 0.")
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(made.csv)), made.table, check_dtype=False)


def test_more_rows_cost_nothing_and_another_model_adds_up(made):
    more = made.more(np.int64(7))
    assert (len(more.table), json.loads(more.certificate.to_json())["rows"]) == (7, 7)
    assert more.certificate.ledger == made.certificate.ledger
    assert more.certificate.sha256 != made.certificate.sha256
    again = protect(cohort(50), DOMAIN, 1, earlier=more.certificate.ledger).certificate.ledger
    assert (again.epsilon, again.delta, len(again.spendings)) == (11, 2e-6, 2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "cells", [[], [None], ["x", np.inf, -1e308, [1, 2], b"\xff", pd.NaT, 10**400], [19] * 300]
)
def test_no_value_raises_or_reaches_the_certificate(made, cells):
    real = pd.DataFrame({name: pd.Series(cells, dtype=object) for name in DOMAIN})
    real["patient_id"] = range(len(real))
    release = protect(real, DOMAIN, 10, rows=20)
    differing = {name for name, value in release.certificate if value != getattr(made.certificate, name)}
    assert differing <= {"sha256", "model", "rows", "created_at", "ledger"}
    assert release.table.sex.dropna().isin(["F", "M"]).all()
    assert release.table.age.dropna().between(18, 100).all()


@pytest.mark.filterwarnings("error")
def test_a_range_of_one_bin_under_great_noise_overflows_nothing():
    made = protect(
        pd.DataFrame({"grade": [1] * 60}), {"grade": {"range": [0, 2], "whole": True}}, 0.001, rows=20
    )
    assert made.table.grade.dropna().isin([0, 1, 2]).all()


def test_a_domain_that_misses_the_cohort_is_noticed_from_the_noisy_model():
    domain = {"sex": {"categories": ["Female", "Male"]}, "reads": {"range": [0, 5]}}
    labels, ends = protect(cohort(), domain, 5).warnings
    assert labels.startswith("sex came out mostly missing")
    assert ends.startswith("Much of reads came out at an end")


def test_the_steward_is_told_before_anything_is_spent_and_the_release_is_not(caplog):
    real = cohort(60).assign(stage=["I", "II", "IIIb"] * 20)
    domain = {
        "sex": {"categories": ["Female", "Male"]},
        "stage": {"categories": ["I", "II"]},
        "reads": {"range": [0, 5]},
    }
    labels, clipped, small = protect.check(real, domain, 0.5)
    assert "sex (100% of patients), stage (33% of patients)" in labels
    assert ("reads (100%" in clipped, "too small" in small, "IIIb" in labels) == (True, True, False)
    assert protect.check(cohort(), DOMAIN, 3) == []
    assert LedgerFile().entries() == ()
    told_by_then = []
    made = protect(real, domain, 0.5, progress=lambda *_: told_by_then.append(caplog.messages[:]))
    assert told_by_then[0] == [labels, clipped, small]
    assert "33%" not in made.certificate.to_json() + str(made.warnings)


def test_a_pattern_covers_what_has_no_entry_and_whole_numbers_are_whole_under_any_noise():
    domain = {"*": {"range": [0, 20], "whole": True}, "age": {"range": [18, 100]}}
    made = protect(
        cohort(30)[["patient_id", "age", "TP53", "MDM2"]].assign(sample_id=1), domain, 0.1, rows=50
    )
    assert made.certificate.domain == {"TP53": domain["*"], "MDM2": domain["*"], "age": domain["age"]}
    assert (made.table[["TP53", "MDM2"]].stack() % 1 == 0).all()


def test_a_patient_counts_once_and_cells_are_read_alone():
    real = pd.DataFrame(
        {
            "sample_id": list("abcdef"),
            "Patient ID": ["007", 7, "x", "y", "z", None],
            "age": ["200", 30, "old", -99, 2, 50],
            "sex": [" f", "M", "other", "M", None, "F"],
            "seen": ["2001-01-01", None, "03/04/2020", "13/04/2020", "1990-01-01", None],
        }
    )
    domain = {name: DOMAIN[name] for name in ("age", "sex")} | {"seen": DOMAIN["seen"] | {"day_first": True}}
    assert patient_column_of(real) == patient_column_of(real.set_index("Patient ID")) == "Patient ID"
    expected = [[100, np.nan, np.nan, 18], [0, np.nan, 1, np.nan], [11_323, 18_355, 18_365, 10_957]]
    for table in (real, real.set_index("Patient ID")):
        np.testing.assert_array_equal(read_cohort(table, domain, missing=["-99"]).records, expected)


@pytest.mark.parametrize(
    ("names", "found"),
    [
        (["STUDY_ID", "SAMPLE_ID", "PATIENT_ID"], "PATIENT_ID"),
        (["sample_id", "study_id"], "study_id"),
        (["nr", "redcap_event_name", "sample_id"], "nr"),
        (["row_name", "id"], "id"),
        (["sample", "age", "ID1"], None),
    ],
)
def test_the_patient_is_found_by_the_names_alone(names, found):
    assert patient_column(names) == found


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"epsilon": 0}, "ε must be"),
        ({"epsilon": float("nan")}, "ε must be"),
        ({"delta": 0}, "δ must be"),
        ({"rows": 0}, "number of rows"),
        ({"rows": 10**9}, "number of rows"),
        ({"patient": "mrn"}, "no column mrn"),
        ({"domain": {}}, "must name each column"),
        ({"domain": {"EGFR": {"range": [0, 1]}}}, "lacks 1 of the domain's columns: EGFR"),
        ({"domain": {"patient_id": {"categories": ["P1"]}}}, "identifies patients"),
        ({"domain": {"age": {"range": [], "categories": []}}}, "no range or categories for age"),
        ({"domain": {"age": {"rang": [0, 1]}}}, "age needs either"),
        ({"domain": {"age": {"range": [0.5, 9], "whole": True}}}, "must be whole too"),
        ({"domain": {"MUT_*": {"categories": [0, 1]}}}, "No column of the cohort fits MUT_"),
        ({"earlier": "a.csv.certificate.json"}, "must be the `ledger`"),
        ({"domain_is_public": "yes"}, "must be True, False or None"),
        ({"domain": {"age": {"range": [5, 5]}}}, "range of age"),
        ({"domain": {"age": {"range": [0, float("inf")]}}}, "range of age"),
        ({"domain": {"sex": {"categories": "FM"}}}, "categories of sex"),
        ({"domain": {"sex": {"categories": [1, "1"]}}}, "1 twice"),
        ({"domain": {f"g{number}": {"range": [0, 1]} for number in range(20_000)}}, "choose a panel"),
    ],
)
def test_unfit_arguments_are_refused_before_anything_is_spent(changes, message):
    with pytest.raises(InputError, match=message):
        protect(cohort(5), **{"domain": DOMAIN, "epsilon": 1} | changes)
    assert LedgerFile().entries() == ()


@pytest.mark.parametrize(("markers", "blank"), [("-99", "age"), ([-99], "age"), (["1900-01-01"], "seen")])
def test_a_code_for_a_missing_value_may_be_one_word_a_number_or_a_date(markers, blank):
    real = pd.DataFrame({"age": [-99], "seen": ["1900-01-01"], "TP53": [9]})
    said = protect.check(real, {name: DOMAIN[name] for name in real}, 1, missing_markers=markers)
    assert f"No patient has a value in {blank}." in said


def test_a_domain_file_is_read_as_editors_save_it():
    assert read_domain("d.json", json.dumps(DOMAIN).encode("utf-8-sig")) == DOMAIN
    with pytest.raises(InputError, match=r"d.json is not JSON in UTF-8 \(line 1\)"):
        read_domain("d.json", b"{'age': 1}")
    with pytest.raises(InputError, match="gives age twice"):
        read_domain("d.json", b'{"age": {"range": [0, 1]}, "age": {"range": [0, 2]}}')


def test_the_name_is_callable_after_its_modules_were_imported():
    code = (
        "import sys, privacy_core.protect.certificate; from privacy_core import protect; "
        "assert callable(protect) and 'opendp' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_forecast_sends_a_transcriptome_to_a_panel_that_it_then_accepts():
    whole = forecast(100, 20_000, 3)
    assert whole.outlook == "too small"
    assert "panel" in whole.advice
    suggested = int(whole.advice.split("at most ")[1].split()[0])
    assert forecast(100, suggested, 3).outlook != "too small"
    assert forecast(684, 24, 3).outlook == "good"
    assert "controlled access" in forecast(20, 10, 1).advice
