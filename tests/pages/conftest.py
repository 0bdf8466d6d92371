import pytest

from pages.server import checks, visitors
from tests.browser.driver import PATIENCE


@pytest.fixture
def space(monkeypatch):
    """The workspace that pages run without a browser find."""
    monkeypatch.setattr(visitors, "_visits", {})
    monkeypatch.setattr(visitors, "_key", lambda: "key")
    monkeypatch.setattr(checks, "_PATIENCE", PATIENCE)
    return visitors.workspace()
