import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pytest

from privacy_core import Settings, assess, cli, load_assessment, read_table
from privacy_core.assessment.storage import settings_to_json
from tests.attacks.stage import SMALL
from tests.privacy_models.studies import CLINICAL, patients
from tests.report.paper import pages_of

NAMES = [f"MRN{7 * number + 1000}" for number in range(60)]
REAL = patients(60, 0, genes=60).assign(patient_id=NAMES)
CHEAP = "--real real.csv --attacks linkability --anonymeter off"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `cohort-audit`, by default `assess`, in a folder of files; returns its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    tables = {"real": REAL, "copy": REAL.drop(columns="patient_id")[::-1]}
    for name, table in (tables | {"holdout": patients(60, 1, 60), "fresh": patients(60, 2, 60)}).items():
        table.to_csv(f"{name}.csv", index=False)
    (tmp_path / "empty.csv").touch()
    (tmp_path / "small.json").write_text(settings_to_json(Settings(**SMALL | {"privacy_models": True})))

    def run(arguments, name="assess --settings small.json"):
        monkeypatch.setattr(sys, "argv", ["cohort-audit", *name.split(), *arguments.split()])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        return stopped.value.code, *capsys.readouterr()

    return run


def test_it_gives_the_numbers_of_the_python_interface(command):
    code, out, errors = command(
        "--real real.csv --holdout holdout.csv --synthetic A=fresh.csv --synthetic B=copy.csv --synthetic B=fresh.csv "
        "--seed 7 --out result.json"
    )
    saved, (real, holdout, fresh, copy) = (
        load_assessment("result.json"),
        (read_table(f"{name}.csv") for name in ("real", "holdout", "fresh", "copy")),
    )
    expected = assess(real, {"A": fresh, "B": [copy, fresh]}, holdout=holdout, settings=saved.settings)
    pd.testing.assert_frame_equal(saved.to_frame(), expected.to_frame())
    assert (code, saved.settings.seed, saved.cohort.clinical) == (0, 7, tuple(CLINICAL))
    assert out.startswith("A: no leak found.")
    assert "B: leak. Real patients were copied" in out
    assert "Checking the holdout" in errors


def test_the_result_has_the_promised_keys_and_no_patient(command, tmp_path):
    command(
        "--real real.csv --synthetic A=copy.csv --quasi-identifiers sex,town --sensitive relapse --out r.json"
    )
    text = (tmp_path / "r.json").read_text()
    saved = json.loads(text, parse_constant=pytest.fail)
    assert {"format_version", "settings", "cohort", "warnings", "generators"} <= set(saved)
    assert saved["cohort"]["anonymity"]["k"] == REAL.groupby(["sex", "town"]).size().min()
    assert {"l_distinct", "l_entropy", "t"} <= set(saved["cohort"]["anonymity"]["sensitive"]["relapse"])
    (generator,) = saved["generators"]
    assert (generator["reference_kind"], generator["findings"][0]["kind"]) == ("peer", "copied")
    assert set(generator["privacy_score"]) == {"value", "low", "high"}
    keys = "attack replicate proportion width secret method success baseline reference excess not_measured"
    assert all(set(keys.split()) <= set(each) for each in generator["results"])
    assert "MRN" not in text


def test_flags_choose_columns_and_attacks(command):
    command(
        "--real real.csv --synthetic A=copy.csv --clinical age,sex --ignore G0 --attacks inference --out r.json"
    )
    saved = load_assessment("r.json")
    assert saved.cohort.genes == 60  # less G0, and with weight
    assert {each.attack for each in saved.generators[0].results} == {"inference"}


def test_a_cohort_and_a_release_in_two_files_each(command):
    REAL[["patient_id", *CLINICAL]].to_csv("clinical.csv", index=False)
    REAL.drop(columns=CLINICAL).set_index("patient_id")[::-1].T.to_csv(
        "genes.tsv", sep="\t", index_label="gene"
    )
    command("--real clinical.csv --real genes.tsv --synthetic eps=1=clinical.csv+genes.tsv --out r.json")
    (generator,) = load_assessment("r.json").generators
    assert (generator.name, generator.copied.value) == ("eps=1", 1)


def test_the_report_comes_with_a_second_opinion_and_the_exposed_list_apart(command, tmp_path):
    pytest.importorskip("anonymeter")
    (tmp_path / "small.json").write_text(
        '{"attacks": ["singling_out_univariate"], "proportions": [1], "predicates": 20}'
    )
    command("--real real.csv --synthetic A=copy.csv --out r.json --report r.html --exposed exposed.csv")
    assert load_assessment("r.json").second_opinion.mode == "slice"
    assert NAMES[0] not in (tmp_path / "r.html").read_text()
    assert NAMES[0] in (tmp_path / "exposed.csv").read_text()


def test_fail_on_leak(command):
    assert command(f"{CHEAP} --synthetic A=fresh.csv --fail-on-leak")[0] == 0
    assert command(f"{CHEAP} --synthetic A=copy.csv --fail-on-leak --out r.json")[0] == 3
    assert load_assessment("r.json").generators[0].verdict == "leak"


def test_fail_unless_clear(command):
    gate = "--real real.csv --fail-unless-clear --synthetic A=fresh.csv"
    assert command(f"{gate} --holdout holdout.csv")[0] == 0
    assert command(f"{gate} --attacks linkability")[0] == 4
    assert command(f"{gate} --attacks linkability --synthetic B=copy.csv")[0] == 3


def test_version(command):
    assert command("--version", "") == (0, f"cohort-audit {version('cohort-audit')}\n", "")


def in_new_process(code, *arguments, stdout=subprocess.PIPE):
    words = [sys.executable, "-c", f"import sys; from privacy_core import cli; {code}", *arguments]
    return subprocess.run(words, stdout=stdout, text=True, cwd=Path(__file__).parents[1])


def test_the_help_starts_without_the_numerical_libraries():
    printed = in_new_process("cli.app(standalone_mode=False); print(*sys.modules)", "--help").stdout
    assert cli.COMMANDS["assess"] in printed
    assert "numpy" not in printed


def test_a_pattern_or_a_folder_gives_replicates_and_a_layer_its_columns(command):
    Path("runs").mkdir()
    for name in ("r_10.csv", "r_2.csv", "r[1].csv", ".hidden.csv", "gone.csv.certificate.json"):
        Path("runs", name).write_bytes(Path("fresh.csv").read_bytes())
    releases = "--synthetic A=runs --synthetic B=runs/r_*.csv --synthetic C=runs/r[1].csv"
    command(f"{CHEAP} {releases} --layer few=G? --layer few=G1? --layer most=G[2-5]? --out r.json")
    saved = load_assessment("r.json")
    expected = [("r[1].csv", "r_2.csv", "r_10.csv"), ("r_2.csv", "r_10.csv"), ("r[1].csv",)]
    assert [each.replicates for each in saved.generators] == expected
    assert {layer.name: layer.columns for layer in saved.cohort.layers} == {"few": 20, "most": 40}


def test_a_saved_result_gives_reports_and_briefs_verifies_files_and_carries_its_attempts(command):
    Path("form.json").write_text('{"title": "Our file", "access": "controlled"}', encoding="utf-8-sig")
    command(f"{CHEAP} --holdout holdout.csv --synthetic A=copy.csv --out r.json")
    releases = "--synthetic B=fresh.csv --synthetic C=empty.csv"
    _, out, _ = command(
        f"{CHEAP} --holdout holdout.csv {releases} --earlier r.json --context form.json --out r.json"
    )
    assert json.loads(Path("r.json").read_bytes())["attempts"]["on_this_holdout"] == 2
    assert "picking the one that passes" in out.splitlines()[0]

    Path("renamed.txt").write_bytes(Path("fresh.csv").read_bytes())
    code, out, _ = command("r.json renamed.txt", "verify")
    assert (code, out.splitlines()[1][:16]) == (0, "B: inconclusive.")
    for file, words in {
        "copy.csv": "not assessed",
        "empty.csv": "not assessed",
        "real.csv": "real patients",
    }.items():
        code, out, _ = command(f"r.json {file}", "verify")
        assert (code, words in out) == (3, True)

    Path("real.csv").unlink()
    for arguments in ("a.PDF", "a.txt", "b.pdf --brief B", "b.html --brief B --context form.json"):
        assert command(f"r.json --out {arguments}", "report")[0] == 0
    assert len(pages_of(Path("a.PDF").read_bytes())) > 2
    one, two = pages_of(Path("b.pdf").read_bytes())
    assert "Our file" in one
    assert "picking the one that passes" in two
    assert all(
        Path(name).read_text(encoding="utf-8").lstrip().startswith("<!doctype")
        for name in ("a.txt", "b.html")
    )
    assert command("r.json --out c.pdf --brief Z", "report")[0] == command("r.json absent", "verify")[0] == 2


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_names_its_file_and_leaves_the_old_result(command):
    Path("r.json").write_text("earlier")
    code, out, errors = command(f"{CHEAP} --synthetic A=copy.csv --out r.json --report /dev/full")
    assert (code, out, Path("r.json").read_text()) == (2, "", "earlier")
    assert "Error: /dev/full: No space left" in errors


def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    return os.fdopen(writer, "w")


def test_output_that_is_closed_or_narrow_loses_nothing(command):
    with closed_pipe() as out, closed_pipe() as errors, redirect_stdout(out), redirect_stderr(errors):
        assert command(f"{CHEAP} --synthetic ε=copy.csv --out r.json --fail-on-leak")[0] == 3
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252")) as narrow:
        command("r.json copy.csv", "verify")
    assert b"\\u03b5: leak" in narrow.buffer.getvalue()


def test_a_closed_output_does_not_change_the_exit_code_as_python_ends():
    with closed_pipe() as out:
        assert in_new_process("cli.main()", "--version", stdout=out).returncode == 0


def test_one_bad_release_among_good_ones_is_reported(command):
    code, out, _ = command(f"{CHEAP} --synthetic A=copy.csv --synthetic B=empty.csv")
    assert code == 0
    assert "B: inconclusive. empty.csv was not assessed." in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--real absent.csv --synthetic A=copy.csv", "absent.csv"),
        ("--real empty.csv --synthetic A=copy.csv", "empty"),
        ("--real real.csv --synthetic A=empty.csv", "empty"),
        ("--real real.csv --synthetic A=fresh.csv --synthetic B=empty.csv --fail-on-leak", "empty"),
        ("--real real.csv --synthetic copy.csv", "NAME=FILE"),
        ("--real real.csv --synthetic A=ctgan_*.csv", "No file matches ctgan_*.csv"),
        ("--real real.csv --synthetic A=*.csv", "takes in real.csv"),
        ("--real real.csv --synthetic A=copy.csv+absent.csv", "absent.csv"),
        ("--real real.csv --synthetic A=copy.csv --layer G*", "NAME=PATTERN"),
        ("--real real.csv --synthetic A=copy.csv --trials A", "NAME=FOLDER"),
        ("--real real.csv --synthetic A=copy.csv --vouch A=Me --vouch A=You", "NAME=PERSON, once"),
        ("--real real.csv --synthetic A=copy.csv --earlier small.json", "small.json: This is not a saved"),
        ("--real real.csv --synthetic A=copy.csv --context fresh.csv", "fresh.csv is not JSON"),
        ("--real real.csv --synthetic A=copy.csv --clinical height", "height"),
        ("--real real.csv --synthetic A=copy.csv --attacks guessing", "attacks"),
        ("--real real.csv --synthetic A=copy.csv --seed -1", "seed"),
        ("--real real.csv --synthetic A=copy.csv --settings real.csv", "not JSON"),
        ("--real real.csv --holdout real.csv --synthetic A=copy.csv", "holdout"),
        ("--real real.csv --synthetic A=copy.csv --report real.csv", "already an input"),
        ("--real real.csv --synthetic A=copy.csv --report nowhere/r.html", "cannot be written"),
    ],
)
def test_bad_input_gets_one_message_and_touches_no_file(command, tmp_path, arguments, cause):
    (tmp_path / "r.json").write_text("earlier")
    files = set(tmp_path.iterdir())
    code, out, errors = command(f"{arguments} --out r.json")
    assert (code, out, errors.count("Error: ")) == (2, "", 1)
    assert cause in errors.splitlines()[-1]
    assert (tmp_path / "r.json").read_text() == "earlier"
    assert set(tmp_path.iterdir()) == files
