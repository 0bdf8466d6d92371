import json
import os
import subprocess
import sys
import tomllib

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from tests.browser.driver import PATIENCE, ROOT, serving
from tests.privacy_models.studies import patients


def run(*command):
    done = subprocess.run([sys.executable, "-m", *map(str, command)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def home_page(server):
    """What the server sends a browser, so that this test needs none."""
    messages = []
    with connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", proxy=None, open_timeout=PATIENCE) as stream:
        stream.send(BackMsg(rerun_script={}).SerializeToString())
        while not messages or not messages[-1].HasField("script_finished"):
            messages.append(ForwardMsg.FromString(stream.recv(PATIENCE)))
    return messages


def wheel(folder):
    run("build", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.fixture(scope="module", params=[wheel, git_url])
def site(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    options = ["--no-index", "--no-deps", "--no-build-isolation", "--target", folder / "site"]
    run("pip", "install", *options, request.param(folder))
    assert {path.name for path in (folder / "site").iterdir() if path.suffix != ".dist-info"} == {
        "bin",
        "privacy_core",
    }
    return folder / "site"


@pytest.mark.parametrize("site", [wheel], indirect=True)
def test_installed_command_assesses_and_writes_a_brief(site, tmp_path):
    def python(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(site)}
        done = subprocess.run(
            [sys.executable, *arguments], capture_output=True, text=True, cwd=tmp_path, env=environment
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert python("-c", "import privacy_core; print(privacy_core.__file__)").startswith(str(site))
    command = site / "bin" / "cohort-audit"
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"] in python(
        command, "--version"
    )
    patients(40, 0).to_csv(tmp_path / "real.csv", index=False)
    patients(40, 0)[:30].to_csv(tmp_path / "copy.csv", index=False)
    python(command, "assess", "--real", "real.csv", "--synthetic", "copy=copy.csv", "--out", "result.json")
    assert json.loads((tmp_path / "result.json").read_text())["generators"][0]["verdict"] == "leak"
    python(command, "report", "result.json", "--brief", "copy", "--out", "brief.pdf")
    assert (tmp_path / "brief.pdf").read_bytes().startswith(b"%PDF")


def test_installed_command_serves_the_dashboard_with_its_theme_and_settings(site, tmp_path):
    elsewhere = tmp_path / "elsewhere"
    (elsewhere / ".streamlit").mkdir(parents=True)
    (elsewhere / ".streamlit" / "config.toml").write_text("[browser]\ngatherUsageStats = true\n")
    (elsewhere / "app.py").write_text("raise SystemExit('the wrong app')")
    command = [site / "bin" / "cohort-audit", "--no-browser", "--port"]
    with serving(tmp_path, command, cwd=elsewhere, PYTHONPATH=str(site)) as server:
        messages = home_page(server)

    session = next(message.new_session for message in messages if message.HasField("new_session"))
    assert session.main_script_path.startswith(str(site))
    assert session.custom_theme.light.primary_color == "#0f6e78"
    assert not session.config.gather_usage_stats
    assert "Run the demo" in [message.delta.new_element.button.label for message in messages]
    assert "Traceback" not in server.log


def test_ci_runs_the_test_command_of_the_readme_and_stops_if_it_fails():
    (command,) = (
        line for line in (ROOT / ".ci" / "run").read_text().splitlines() if ".venv/bin/pytest" in line
    )
    assert (
        command.endswith(" || exit") and command.removesuffix(" || exit") in (ROOT / "README.md").read_text()
    )
