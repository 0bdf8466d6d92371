import base64
import hashlib
import html
import json
import re
import shlex

import pytest
from typer.testing import CliRunner

from privacy_core import Settings, assess, load_assessment
from privacy_core.assessment.result import InputFile
from privacy_core.assessment.storage import assessment_from_json, settings_to_json
from privacy_core.cli import app
from privacy_core.presentation.report import as_pdf, evidence, render_report
from privacy_core.presentation.report.settings import changed_settings
from privacy_core.presentation.wording.summary import summary_of
from privacy_core.stats.results import Finding
from tests.report.paper import pages_of, text_of
from tests.report.planted import FORMULA, IMAGE, MARKDOWN, REMARK, SCRIPT, SMALL_RUN, markers, patients


def settings_in(report):
    return base64.b64decode(re.search(r"application/json;base64,([^\"]*)", report)[1]).decode()


@pytest.fixture(scope="module")
def report(assessment):
    return render_report(
        assessment.model_copy(update={"title": SCRIPT, "author": IMAGE, "notes": f"{MARKDOWN}\n{SCRIPT}"})
    )


def outcomes(assessment, name):
    return [each.outcome for each in evidence.answers(assessment, assessment.generator(name))]


def test_the_report_has_every_generator_with_its_verdict_and_figures_in_both_formats(assessment, report):
    pages = pages_of(as_pdf(report))
    for text in (text_of(report), " ".join(pages)):
        for generator in assessment.generators:
            said = summary_of(generator)
            for words in (generator.name, said.label, *(each.sentence for each in said.figures)):
                assert words.replace(" ", "") in text.replace(" ", "")
    assert not [marker for marker in markers(patients(1)) if marker in "".join(pages)]


def test_the_annex_is_short_and_about_its_own_release(assessment):
    annex = render_report(assessment, FORMULA)
    pages = pages_of(as_pdf(annex))
    assert len(pages) <= 8
    assert assessment.generator(FORMULA).summary in text_of(annex)
    assert assessment.generator(SCRIPT).summary not in text_of(annex)
    assert "generators give patients away" not in annex
    assert annex.count("<polyline") >= 4
    printed = "".join(pages).replace(" ", "")
    assert [word for word in text_of(annex).split() if word.casefold() not in printed.casefold()] == []


def test_the_answers_name_the_leaks_that_were_planted(assessment):
    assert outcomes(assessment, MARKDOWN) == [evidence.NONE_SHOWN] * 5
    assert outcomes(assessment, SCRIPT) == [evidence.LEAK] * 5
    # Three copies move no attack, but give away those patients' facts and that they took part.
    assert outcomes(assessment, FORMULA)[2:] == [evidence.LEAK] * 3


def test_a_refuted_epsilon_answers_the_question_on_membership(assessment):
    finding = Finding(kind="refuted_epsilon", message="Refuted.", leak_kind="membership")
    leak = {"verdict": "leak", "leak_kind": "membership", "findings": (finding,)}
    answer = evidence.answers(assessment, assessment.generator(MARKDOWN).model_copy(update=leak))[3]
    assert (answer.outcome, answer.evidence) == (evidence.LEAK, "Refuted.")


def test_without_a_holdout_no_attack_is_said_to_show_nothing():
    assessment = assess(patients(1), {"Fresh": patients(2)}, settings=Settings(**SMALL_RUN))
    assert outcomes(assessment, "Fresh")[:4] == [evidence.CANNOT_TELL] * 4
    assert "cannot clear a release" in text_of(render_report(assessment))


def test_the_annex_drops_only_the_warnings_on_other_releases(assessment):
    files = [("cohort", "real.csv", None), ("release", "l.csv", SCRIPT), ("release", "own.csv", FORMULA)]
    inputs = [InputFile(role=role, name=name, sha256="0" * 64, generator=of) for role, name, of in files]
    warnings = (f"About {IMAGE}.", "real.csv is odd.", "own.csv is odd.", "Only l.csv is odd.")
    warned = assessment.model_copy(update={"warnings": warnings, "inputs": inputs})
    assert all(each in text_of(render_report(warned)) for each in warnings)
    assert [each in text_of(render_report(warned, FORMULA)) for each in warnings] == [True, True, True, False]


def test_no_identifier_value_or_rare_label_is_in_the_report_or_the_saved_result(run, report):
    planted = markers(patients(1)) | markers(patients(5))
    assert "ZQX1000" in planted & set(run.exposed_patients(SCRIPT)["Patient"])
    for text in (report, settings_in(report), run.assessment.model_dump_json()):
        assert not [marker for marker in planted if marker in text]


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
    assert "ZQX" not in report + settings_in(report)
    assert hashlib.sha256((tmp_path / "ZQX1005.tsv").read_bytes()).hexdigest() in report


def test_names_stay_text(report):
    assert not re.search("<img|<script", report)
    for name in (SCRIPT, IMAGE, MARKDOWN, FORMULA):
        assert name in text_of(report)


def test_it_never_calls_a_release_safe_or_anonymous(report):
    assert not re.search(r"\b(safe|anonymous)\b", text_of(report), re.IGNORECASE)


def test_a_reopened_result_gives_the_same_report(assessment):
    reopened = assessment_from_json(assessment.model_dump_json())
    assert render_report(reopened) == render_report(assessment)


def test_what_was_not_run_says_so():
    settings = Settings(**SMALL_RUN, attacks=["linkability"], fidelity=False, privacy_models=False)
    tables = {"Fresh": patients(2, genes=0), "Unreadable": patients(3, genes=0).add_prefix("other ")}
    report = render_report(assess(patients(1, genes=0), tables, settings=settings))
    for words in ("not run or could not be measured: singling out", "was not run", "switched off"):
        assert words in text_of(report)
    assert "Unreadable Inconclusive" + " Not measured" * 3 in text_of(report)


def test_every_changed_setting_is_named_and_no_other(report):
    assert changed_settings(Settings(anonymeter="slice", attacks=Settings().attacks[::-1])) == []
    fewer = Settings(seed=0, fidelity=False, attacks=Settings().attacks[:-1], outcome="relapse")
    assert changed_settings(fewer) == [
        "Seed: 0 (default 42)",
        "Attacks left out: Completion",
        "Usefulness measured: No (default Yes)",
        "Outcome to predict: relapse",
    ]
    assert "Descriptions tried: 200 (default 10,000)" in text_of(report)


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
        assert hashlib.sha256(file.read_bytes()).hexdigest() in text_of(report)
    (tmp_path / "settings.json").write_text(settings_in(report))
    command = html.unescape(re.search(r"<pre>(.*?)</pre>", report, re.DOTALL)[1]).replace("\\\n", "")
    assert CliRunner().invoke(app, shlex.split(command)[1:]).exit_code == 0
    assert load_assessment("result.json") == load_assessment("a.json")
