"""The manual's examples run, its links lead somewhere, and it names all that is public."""

import argparse
import json
import re
import runpy
import shlex
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
import typer

import privacy_core
from privacy_core import Settings, assess, cli, launch, load_assessment, plot, synomicsbench
from privacy_core.assessment.storage import read_form
from privacy_core.names.attacks import ATTACK_NAMES, METHOD_NAMES
from privacy_core.tables.options import ReadOptions
from tests.privacy_models.studies import patients
from tests.report.paper import pages_of

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
# The file that a page's JSON example stands for.
JSON_FILES = {"brief.md": "context.json", "protect.md": "domain.json"}


def examples(page, languages):
    return re.findall(rf"```(?:{languages})\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    lines = (
        line
        for example in examples(page, "sh|powershell")
        for line in example.replace("\\\n", "").splitlines()
    )
    split = (
        shlex.split(part.replace("\\", "/"), comments=True) for line in lines for part in line.split("&&")
    )
    return [words for words in split if words]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The examples' files, of which `ctgan.csv` is a copy, and a result of them."""
    folder = tmp_path_factory.mktemp("examples")
    for name, seed in {"cohort": 0, "ctgan": 0, "holdout": 1, "tvae_0": 2, "tvae_1": 3}.items():
        table = patients(60, seed, genes=60).rename(columns={"G0": "TP53"})
        table["diagnosed"] = [f"{2005 + age % 20}-0{1 + age % 9}-15" for age in table["age"]]
        table.to_csv(folder / f"{name}.csv", index=False)
    quick = Settings(attacks=["linkability"], privacy_models=False)
    result = assess(
        folder / "cohort.csv", {"TVAE": folder / "tvae_0.csv"}, holdout=folder / "holdout.csv", settings=quick
    )
    result.save(folder / "result.json")
    return folder


def run_command(words, monkeypatch):
    """Runs what is ours. Installing is left to CI, and a benchmark stops once it has read its arguments."""
    program = Path(words[0]).stem
    if program == "cohort-audit":
        # Anonymeter's slice has its own tests, and would take most of this one's time.
        monkeypatch.setattr(sys, "argv", [*words, "--anonymeter", "off"] if "--report" in words else words)
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        assert stopped.value.code == 0, words
    elif program == "pip":
        assert set(",".join(re.findall(r"\.\[(.*?)\]", " ".join(words))).split(",")) <= {*EXTRAS, ""}
    elif benchmark := next((word for word in words if word.startswith("benchmarks")), None):
        monkeypatch.setattr(sys, "argv", words[words.index(benchmark) :])
        with pytest.raises(StopIteration):
            runpy.run_module(benchmark.removesuffix(".py").replace("/", "."), run_name="__main__")
    else:
        assert program == "pytest" or words[-3:-1] == ["-m", "venv"] or (ROOT / words[0]).is_file(), words


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page, "sh|python")], ids=lambda page: page.name
)
def test_the_examples_run(page, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "examples"))
    monkeypatch.setattr(launch, "serve", lambda *_: None)
    parse = argparse.ArgumentParser.parse_args
    monkeypatch.setattr(
        argparse.ArgumentParser, "parse_args", lambda parser: parse(parser) and next(iter(()))
    )
    for example in examples(page, "json"):
        assert json.loads(example)
        Path(JSON_FILES.get(page.name, "example.json")).write_text(example, encoding="utf-8")
    for words in commands(page):
        run_command(words, monkeypatch)
    names = {}
    for example in examples(page, "python"):
        exec(example, names)

    if page.name == "interface.md":
        assert [each.leak_kind for each in names["assessment"].generators] == ["records", None]
        assert [len(each.replicates) for each in names["assessment"].generators] == [1, 2]
        assert names["exposed"]["Copied"].all()
        assert len(names["found"]["CTGAN"]) == 4
        assert "CTGAN" in Path("report.html").read_text(encoding="utf-8")
    if page.name == "brief.md":
        assert read_form("context.json")["recipient"] in pages_of(Path("brief.pdf").read_bytes())[0]
        assert load_assessment("second.json").attempts.on_this_holdout == 2


def test_every_public_name_setting_and_flag_is_explained():
    commands = typer.main.get_command(cli.app), *map(cli.load_command, cli.COMMANDS)
    options = [option for each in commands for option in each.params]
    names = [*privacy_core.__all__, *synomicsbench.__all__, *plot.__all__, *cli.COMMANDS]
    names += [
        *Settings.model_fields,
        *ReadOptions.model_fields,
        *(flag for option in options for flag in option.opts),
    ]
    text = "".join(
        (ROOT / "docs" / page).read_text(encoding="utf-8")
        for page in ("interface.md", "settings.md", "deployment.md", "protect.md", "trials.md")
    )
    assert [name for name in names if not re.search(rf"[` ]{name}\b", text)] == []


def test_the_method_defines_every_attack():
    method = (ROOT / "docs" / "method.md").read_text(encoding="utf-8")
    assert [name for name in (*ATTACK_NAMES, *METHOD_NAMES) if f"| `{name}` |" not in method] == []


def test_the_dashboard_has_every_label_that_the_guide_prints_in_bold():
    files = [ROOT / "app.py", *(ROOT / "pages").rglob("*.py")]
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    labels = re.findall(r"\*\*(.+?)\*\*", (ROOT / "docs" / "guide.md").read_text(encoding="utf-8"))
    assert labels
    assert [label for label in labels if not re.search(rf'["*]{re.escape(label)}', source)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.is_file(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
