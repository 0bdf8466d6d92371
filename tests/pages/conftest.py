import pytest
from streamlit.components.v2.component_manager import BidiComponentManager

from pages.server import checks, visitors
from tests.browser.driver import PATIENCE


@pytest.fixture
def space(monkeypatch):
    """The workspace that pages run without a browser find."""
    monkeypatch.setattr(visitors, "_visits", {})
    monkeypatch.setattr(visitors, "_key", lambda: "key")
    monkeypatch.setattr(checks, "_PATIENCE", PATIENCE)
    # Each AppTest would read every installed package's metadata, which takes longer than drawing a page.
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", lambda *_, **__: None)
    return visitors.workspace()
