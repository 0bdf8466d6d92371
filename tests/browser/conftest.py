import os
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import COHORT_AUDIT, Visitor, launch_chromium, serving


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        if chromium is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
        yield chromium


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared by the tests: each visitor has a workspace of their own."""
    command = [sys.executable, str(Path(__file__).with_name("planted_server.py"))]
    with serving(tmp_path_factory.mktemp("server"), command) as running:
        yield running


@pytest.fixture(scope="session")
def spare_contexts():
    """Browser profiles whose visitors have left. They keep Streamlit's code in their cache, and no cookie."""
    return []


@pytest.fixture
def new_visitor(browser, server, spare_contexts):
    """Makes visitors, and fails the test if any page of theirs asked another host for anything."""
    visitors = []

    def make(to=server, **options):
        visitors.append(Visitor(browser, to, spare_contexts, **options))
        return visitors[-1]

    yield make
    for visitor in visitors:
        visitor.leave()
    assert [url for visitor in visitors for url in visitor.outside_requests] == []


@pytest.fixture
def visitor(new_visitor):
    return new_visitor()


@pytest.fixture(scope="session")
def command_server(tmp_path_factory):
    """`cohort-audit`, as behind a proxy, and quick to forget."""
    command = [*COHORT_AUDIT, "--no-browser", "--allowed-host", "audit.invalid", "--port"]
    with serving(tmp_path_factory.mktemp("command"), command, COHORT_AUDIT_IDLE_MINUTES="0.1") as running:
        yield running
