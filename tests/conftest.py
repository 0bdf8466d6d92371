from pathlib import Path
from uuid import uuid4

import pytest
from hypothesis import settings
from streamlit.components.v2.component_manager import BidiComponentManager

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

# Each AppTest would read every installed package's metadata, which takes longer than drawing a page.
BidiComponentManager.discover_and_register_components = lambda *_, **__: None

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def _move_data_folder(patch, folder):
    """By platformdirs' own variables, which child processes inherit."""
    for name in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        patch.setenv(name, str(folder))


@pytest.fixture(scope="session", autouse=True)
def _ledger_of_shared_fixtures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        _move_data_folder(patch, tmp_path_factory.mktemp("data"))
        yield


@pytest.fixture(autouse=True)
def _empty_ledger(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        _move_data_folder(patch, tmp_path_factory.getbasetemp() / f"data-{uuid4().hex}")
        yield


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public cohorts are not in ../shared/data")
    return SHARED_DATA
