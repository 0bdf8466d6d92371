import base64
import hashlib
import html
import json
import re
import shlex

import pytest
from typer.testing import CliRunner

from privacy_core import Settings, assess, load_assessment
from privacy_core.assessment.storage import assessment_from_json, settings_to_json
from privacy_core.cli import app
from privacy_core.presentation.report import criteria, render_report
from privacy_core.presentation.report.settings import changed_settings, settings_rows
from privacy_core.presentation.wording.summary import summary_of
from tests.report.planted import FORMULA, IMAGE, MARKDOWN, REMARK, SCRIPT, SMALL_RUN, markers, patients


def without_plotly(report):
    return report[: report.index("<script>")]


def text_of(report, section=None):
    markup = without_plotly(report).partition("<body>")[2]
    if section:
        markup = re.search(rf'id="{section}"[^>]*>(.*?)</section>', markup, re.DOTALL)[1]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def figures(report):
    return [json.loads(spec) for spec in re.findall(r"data-figure='([^']*)'", without_plotly(report))]


def settings_in(report):
    return base64.b64decode(re.search(r"application/json;base64,([^\"]*)", report)[1]).decode()


@pytest.fixture(scope="module")
def report(assessment):
    return render_report(
        assessment.model_copy(update={"title": SCRIPT, "author": IMAGE, "notes": f"{MARKDOWN}\n{SCRIPT}"})
    )


def test_page_one_has_every_verdict_the_limits_and_room_for_the_decision(assessment, report):
    page = text_of(report, "summary")
    assert "2 of 3 generators give patients away" in page
    assert "60 real patients" in page
    for generator in assessment.generators:
        assert all(each.text in page and each.remark in page for each in summary_of(generator).figures)
    for words in ("What the verdicts mean", "prove nothing about stronger ones", "decision", "Signature"):
        assert words in page


def test_each_criterion_has_a_chart_and_the_contents_lead_to_every_section(report):
    markup = without_plotly(report)
    for section in ("singling-out", "linkability", "inference", "membership", "comparison", "models"):
        assert "data-figure" in re.search(rf'id="{section}".*?</section>', markup, re.DOTALL)[0]
    assert set(re.findall(r'href="#([^"]*)"', markup)) == set(re.findall(r'<section id="([^"]*)"', markup))


def test_the_overview_names_the_leaks_that_were_planted(assessment):
    rows = {name: cells for name, *cells in criteria.overview(assessment).rows}
    assert rows[MARKDOWN] == [criteria.NONE_SHOWN] * 5
    assert rows[SCRIPT] == ["● Yes"] * 5
    assert rows[FORMULA][-1] == "● Yes"


def test_without_a_holdout_no_attack_is_said_to_show_nothing():
    assessment = assess(patients(1), {"Fresh": patients(2)}, settings=Settings(**SMALL_RUN))
    assert criteria.overview(assessment).rows[0][1:5] == [criteria.CANNOT_TELL] * 4
    assert "cannot clear a release" in text_of(render_report(assessment), "summary")


def test_every_warning_is_there(assessment):
    warnings = tuple(f"Warning {number} about {IMAGE}." for number in range(40))
    report = render_report(assessment.model_copy(update={"warnings": warnings}))
    assert all(warning in text_of(report, "warnings") for warning in warnings)
    assert "40 warnings" in text_of(report, "summary")


def test_no_identifier_value_or_rare_label_is_in_the_report_or_the_saved_result(run, report):
    planted = markers(patients(1)) | markers(patients(5))
    assert "ZQX1000" in planted & set(run.exposed_patients(SCRIPT)["Patient"])
    for text in (without_plotly(report), settings_in(report), run.assessment.model_dump_json()):
        assert not [marker for marker in planted if marker in text]


def test_no_chart_grows_with_the_number_of_patients():
    def longest_series(rows):
        real, release, holdout = (patients(seed, rows) for seed in (1, 2, 3))
        assessment = assess(real, {"Fresh": release}, holdout=holdout, settings=Settings(**SMALL_RUN))
        charts = figures(render_report(assessment))
        return max(len(trace.get("x", ())) for chart in charts for trace in chart["data"])

    assert longest_series(150) == longest_series(220) < 150


def test_words_for_missing_that_may_be_a_patients_are_withheld():
    settings = Settings(**SMALL_RUN, attacks=["linkability"], missing_markers=("Unknown", REMARK))
    report = render_report(assess(patients(1), {"Fresh": patients(2)}, settings=settings))
    assert REMARK not in report + settings_in(report)
    assert json.loads(settings_in(report))["missing_markers"] == ["Unknown"]


def test_files_named_after_patients_keep_their_checksums_and_lose_their_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    genes = patients(1, rows=12).set_index("patient_id").filter(like="GENE")
    for patient, values in genes.iterrows():
        values.rename_axis("gene").to_csv(f"{patient}.tsv", sep="\t")
    patients(2, rows=12).filter(like="GENE").to_csv("fresh.csv", index=False)
    command = "assess --synthetic Fresh=fresh.csv --attacks membership --anonymeter off --report a.html"
    cohort = [f"--real={patient}.tsv" for patient in genes.index]
    assert CliRunner().invoke(app, [*command.split(), *cohort]).exit_code == 0
    report = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "ZQX" not in without_plotly(report) + settings_in(report)
    assert hashlib.sha256((tmp_path / "ZQX1005.tsv").read_bytes()).hexdigest() in report


def test_names_stay_text(report):
    assert report.count("</script") == 1
    assert "<img" not in without_plotly(report)
    for name in (SCRIPT, IMAGE, MARKDOWN, FORMULA):
        assert name in text_of(report, "summary")
    assert "<img" not in json.dumps(figures(report))


def test_it_never_calls_a_release_safe_or_anonymous(report):
    assert not re.search(r"\b(safe|anonymous)\b", text_of(report), re.IGNORECASE)


def test_a_reopened_result_gives_the_same_report(assessment):
    reopened = assessment_from_json(assessment.model_dump_json())
    assert without_plotly(render_report(reopened)) == without_plotly(render_report(assessment))


def test_what_was_not_run_says_so():
    settings = Settings(**SMALL_RUN, attacks=["linkability"], fidelity=False, privacy_models=False)
    tables = {"Fresh": patients(2, genes=0), "Unreadable": patients(3, genes=0).add_prefix("other ")}
    report = render_report(assess(patients(1, genes=0), tables, settings=settings))
    assert "This attack was not run" in text_of(report, "membership")
    assert "was not run" in text_of(report, "anonymeter")
    assert "switched off" in text_of(report, "models")
    assert "Unreadable" + " Not measured" * 5 in text_of(report, "findings")


def test_every_changed_setting_is_named_and_no_other(report):
    assert changed_settings(Settings(anonymeter="slice", attacks=Settings().attacks[::-1])) == []
    fewer = Settings(seed=0, fidelity=False, attacks=Settings().attacks[:-1], outcome="relapse")
    assert changed_settings(fewer) == [
        "Seed: 0 (default 42)",
        "Attacks left out: Completion",
        "Usefulness measured: No (default Yes)",
        "Outcome to predict: relapse",
    ]
    assert "Descriptions tried: 200 (default 10,000)" in text_of(report, "warnings")


def test_every_setting_is_shown_and_a_role_for_each_gene_takes_one_line():
    roles = {f"GENE{number}": "transcriptomic" for number in range(60_000)} | {"age": "clinical"}
    rows = dict(settings_rows(Settings(seed=123456, roles=roles, confidence=0.975)))
    assert len(rows) == len(Settings.model_fields)
    assert not set(rows) & set(Settings.model_fields)
    assert (rows["Seed"], rows["Confidence level"]) == ("123456", "97.5%")
    assert rows["Column roles set by hand"] == "60,000 transcriptomic; 1 clinical"


def test_the_printed_command_and_settings_repeat_the_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["the cohort.csv", "held out.csv", "a.csv"]):
        patients(seed).rename(columns={"age": 'age, "years"'}).to_csv(name, index=False)
    split = patients(3).rename(columns={"age": 'age, "years"'})
    split.iloc[:, :6].to_csv("b1.csv", index=False)
    split.drop(columns=split.columns[1:6]).to_csv("b2.csv", index=False)
    (tmp_path / "first.json").write_text(settings_to_json(Settings(**SMALL_RUN)))
    first = "assess --real 'the cohort.csv' --holdout 'held out.csv' --settings first.json --seed 7"
    first += """ --synthetic "Bob's=a.csv" --synthetic "Bob's=b1.csv+b2.csv" --out a.json --report a.html"""
    assert CliRunner().invoke(app, shlex.split(first)).exit_code == 0

    report = (tmp_path / "a.html").read_text(encoding="utf-8")
    for file in tmp_path.glob("*.csv"):
        assert hashlib.sha256(file.read_bytes()).hexdigest() in text_of(report, "record")
    (tmp_path / "settings.json").write_text(settings_in(report))
    command = html.unescape(re.search(r"<pre>(.*?)</pre>", report, re.DOTALL)[1]).replace("\\\n", "")
    assert CliRunner().invoke(app, shlex.split(command)[1:]).exit_code == 0
    assert load_assessment("result.json") == load_assessment("a.json")
