"""A decision stays with its file, and the outgoing check answers from it."""

import hashlib
import json
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from privacy_core import Settings, assess, load_assessment
from privacy_core.assessment.history import continue_history, with_earlier
from privacy_core.assessment.record import Decision
from privacy_core.assessment.result import InputFile
from privacy_core.assessment.sources import run_sources
from privacy_core.assessment.steps import no_progress
from privacy_core.assessment.storage import assessment_from_json, with_form
from privacy_core.cli import app
from privacy_core.presentation.report import brief_html
from privacy_core.presentation.report.annex import repeating_command
from privacy_core.presentation.report.verification import verification
from tests.report.planted import patients

QUICK = Settings(attacks=["linkability"], proportions=[1], privacy_models=False, fidelity=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    for seed, name in enumerate(["real", "a", "b"]):
        patients(seed, genes=20).to_csv(folder / f"{name}.csv", index=False)
    return folder


def run(folder, **releases):
    paths = {name: [folder / f"{file}.csv" for file in files] for name, files in releases.items()}
    return assess(folder / "real.csv", paths, settings=QUICK)


@pytest.fixture(scope="module")
def apart(folder):
    return run(folder, A="a", B="b")


@pytest.fixture(scope="module")
def together(folder):
    return run(folder, Both="ab")


def decided(assessment, name, ruling, **more):
    return assessment.with_decision(Decision(generator=name, ruling=ruling, **more))


def ruling_on(assessment, name):
    decision = assessment.decision_on(assessment.hashes_of(name))
    return decision and decision.ruling


def written(table, path):
    path.parent.mkdir(exist_ok=True)
    table.to_csv(path, index=False)
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_a_refused_file_never_stands_in_for_a_replicate_that_was_assessed(folder, tmp_path):
    bad, good = tmp_path / "one" / "out.csv", tmp_path / "two" / "out.csv"
    refused = written(pd.DataFrame({"unrelated": range(50), "too": range(50)}), bad)
    assessed = written(patients(1, genes=20), good)
    releases = {"Namesakes": [bad, good], "Mixed": [bad, patients(2, genes=20)]}
    result = assess(folder / "real.csv", releases, settings=QUICK)
    assert (result.hashes_of("Namesakes"), result.release_files("Mixed")) == ((assessed,), [()])
    assert not verification(result, "out.csv", refused).is_assessed
    assert "one/out.csv was not assessed" in result.generator("Namesakes").summary
    assert "Namesakes=two/out.csv" in repeating_command(result)


def test_a_folder_that_is_named_after_a_patient_is_withheld_and_its_file_still_known(folder, tmp_path):
    patient = patients(0, genes=20).iloc[0, 0]
    paths = [tmp_path / patient / "out.csv", tmp_path / "two" / "out.csv"]
    hashes = [written(patients(seed, genes=20), path) for seed, path in enumerate(paths, start=1)]
    result = assess(folder / "real.csv", {"A": paths}, settings=QUICK)
    assert [file.sha256 for (file,) in result.release_files("A")] == hashes
    assert patient not in result.model_dump_json()


def test_a_decision_is_tied_to_every_file_of_a_release_in_many(folder, tmp_path):
    table = patients(1, genes=20)
    parts = {
        tmp_path / f"{part}.csv": table.iloc[:, [0, *range(1 + part, table.shape[1], 6)]] for part in range(6)
    }
    hashes = [written(part, path) for path, part in parts.items()]
    result = run_sources(
        [folder / "real.csv"],
        [("A", [*parts])],
        None,
        clinical=None,
        settings=QUICK,
        earlier={},
        progress=no_progress,
    ).assessment
    assert result.hashes_of("A") == tuple(sorted(hashes))


def test_each_release_has_its_own_and_a_new_run_keeps_it_under_any_name(folder, apart):
    first = decided(decided(apart, "A", "not_approved", conditions="Copies."), "B", "approved")
    first = assessment_from_json(first.model_dump_json())
    assert (ruling_on(first, "A"), ruling_on(first, "B")) == ("not_approved", "approved")
    swapped = continue_history(run(folder, B="a"), [first])
    assert (ruling_on(swapped, "B"), swapped.decision.conditions) == ("not_approved", "Copies.")
    assert ruling_on(continue_history(apart, [swapped]), "B") == "approved"


@pytest.mark.parametrize("last", ["not_approved", None])
def test_the_latest_counts_in_whatever_order_results_are_added(apart, last):
    approved = decided(apart, "A", "approved")
    changed = decided(approved, "A", last)
    for shown, added in [(approved, [changed]), (changed, [approved]), (apart, [changed, approved])]:
        assert ruling_on(with_earlier(shown, added), "A") == last


def test_a_refusal_of_one_replicate_bars_them_all_and_an_approval_does_not_spread(apart, together):
    approved = decided(together, "Both", "approved")
    assert ruling_on(with_earlier(apart, [approved]), "A") == "approved"
    assert ruling_on(with_earlier(approved, [decided(apart, "A", "not_approved")]), "Both") == "not_approved"
    assert ruling_on(with_earlier(together, [decided(apart, "A", "approved")]), "Both") is None


def test_a_decision_saved_by_1_1_opens_whole_and_is_tied_to_its_files():
    saved = json.loads((Path(__file__).parents[1] / "assessment/saved/result_2.json").read_bytes())
    name = saved["generators"][0]["name"]
    saved["decision"] = {
        "generator": name,
        "ruling": "not_approved",
        "conditions": "Too close.",
        "decided_by": "The chair",
        "decided_on": "2026-03-04",
    }
    opened = assessment_from_json(json.dumps(saved))
    assert opened.decision.model_dump(mode="json", exclude_unset=True) == saved["decision"]
    assert ruling_on(with_earlier(opened, []), name) == "not_approved"
    assert all(text in brief_html(opened, name) for text in ("Too close.", "The chair", "4 March 2026"))


@pytest.mark.parametrize(
    ("verdict", "ruling", "form", "light"),
    [
        ("no_leak_found", "approved", None, "green"),
        ("no_leak_found", "approved_with_conditions", None, "green"),
        ("no_leak_found", "approved", {"review_date": "2001-01-01"}, "amber"),
        ("no_leak_found", None, None, "amber"),
        ("no_leak_found", "more_evidence_needed", None, "red"),
        ("no_leak_found", "not_approved", None, "red"),
        ("inconclusive", "approved", None, "amber"),
        ("leak", "approved", None, "amber"),
        ("leak", None, None, "red"),
    ],
)
def test_green_takes_an_approval_that_the_evidence_supports(apart, verdict, ruling, form, light):
    generator = apart.generator("A").model_copy(update={"verdict": verdict})
    result = with_form(decided(apart.model_copy(update={"generators": (generator,)}), "A", ruling), form)
    assert verification(result, "a.csv", *result.hashes_of("A")).light == light


def test_a_trials_release_is_neither_a_release_nor_real_patients(apart):
    trial = InputFile(role="trial", name="t.csv", sha256="0" * 64, trial_of="A")
    result = decided(apart.model_copy(update={"inputs": (*apart.inputs, trial)}), "A", "approved")
    found = verification(result, "t.csv", trial.sha256)
    assert (found.light, found.is_assessed, found.is_approved) == ("red", False, False)
    assert "trial run" in found.lines[0]
    assert "real patients" not in found.lines[0]


def test_verify_prints_the_conditions_and_its_gate_passes_only_the_approved_file(folder, apart, tmp_path):
    def verify(file, *flags):
        done = CliRunner().invoke(app, ["verify", str(tmp_path / "r.json"), str(folder / file), *flags])
        return done.exit_code, done.stdout

    decided(apart, "A", "approved_with_conditions", conditions="Named users\nNo linking").save(
        tmp_path / "r.json"
    )
    code, out = verify("a.csv", "--approved")
    assert (code, out[:4]) == (0, "Yes:")
    assert out.splitlines()[-2:] == ["Condition: Named users", "Condition: No linking"]
    assert [
        verify(*each)[0] for each in (["b.csv"], ["b.csv", "--approved"], ["real.csv", "--approved"])
    ] == [0, 3, 3]
    decided(load_assessment(tmp_path / "r.json"), "A", "not_approved").save(tmp_path / "r.json")
    assert (verify("a.csv")[0], verify("a.csv", "--approved")[0]) == (0, 3)
