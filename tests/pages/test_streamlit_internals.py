"""The pages lean on Streamlit's private names in one module, and on its pitfalls in none."""

import asyncio
import gc
import re
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.runtime import Runtime, RuntimeConfig
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.uploaded_file_manager import UploadedFileRec

from pages.server import streamlit_internals as internals
from pages.server import visitors
from tests.browser.driver import ROOT

SOURCES = {
    path.relative_to(ROOT).as_posix(): path.read_text()
    for path in [ROOT / "app.py", *ROOT.glob("pages/**/*.py")]
}


def files_with(pattern):
    return {name for name, source in SOURCES.items() if re.search(pattern, source)}


@pytest.fixture
def runtime(monkeypatch):
    monkeypatch.setattr(Runtime, "_instance", None)
    storage, uploads = MemoryMediaFileStorage("/media"), MemoryUploadedFileManager("/upload")
    return Runtime(
        RuntimeConfig(str(ROOT / "app.py"), media_file_storage=storage, uploaded_file_manager=uploads)
    )


def test_the_private_names_still_do_what_we_need(runtime, monkeypatch):
    async def visit():
        await runtime.start()
        tab_id = runtime.connect_session(Mock(), {})
        uploads = runtime.uploaded_file_mgr
        context = Mock(session_id=tab_id, uploaded_file_mgr=uploads)
        monkeypatch.setattr(internals, "get_script_run_ctx", lambda: context)
        for name in ("taken", "left"):
            uploads.add_file(tab_id, UploadedFileRec(name, "real.csv", "text/csv", b"1"))
        internals.drop_uploads(["taken"])
        assert [each.file_id for each in uploads.get_files(tab_id, ["taken", "left"])] == ["left"]

        assert internals.current_tab() == tab_id and internals.is_connected(tab_id)
        session = weakref.ref(runtime.get_app_session(tab_id))
        runtime.disconnect_session(tab_id)
        gc.collect()
        assert session() is not None and not internals.is_connected(tab_id)
        internals.close_tab(tab_id)
        gc.collect()
        assert session() is None and not uploads.get_files(tab_id, ["left"])
        runtime.stop()
        await runtime.stopped

    # In a thread of its own, since the browser tests leave a loop running in this one.
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, visit()).result()
    address = runtime.media_file_mgr.execute_deferred(
        runtime.media_file_mgr.add_deferred(lambda: b"ticket", "text/csv", "1", "a.csv")
    )
    assert address == f"/media/{internals.media_id(b'ticket', 'text/csv', 'a.csv')}.csv"
    assert isinstance(MultiPartParser.spool_max_size, int)


def test_no_other_module_uses_them():
    private = r"(from|import) (streamlit\.(?!typing\b|delta_generator\b)|starlette\.(formparsers|_))|\bst\._"
    assert files_with(private) == {"pages/server/streamlit_internals.py"}


def test_every_download_goes_through_the_visitor_s_workspace():
    assert files_with(r"\.download_button\b") == {"pages/widgets/common.py"}


def test_no_page_polls():
    """A poll that crosses a switch of page turns the browser back; `progress.redraw_when_done` makes none."""
    assert files_with(r"run_every=(?!3600\))") == set()


def test_a_tab_that_stays_disconnected_is_closed_while_streamlit_still_can(space, monkeypatch):
    closed, (visit,) = [], visitors._visits.values()
    monkeypatch.setattr(visitors, "_forgotten_tabs", [])
    monkeypatch.setattr(visitors, "close_tab", closed.append)
    monkeypatch.setattr(visitors, "is_connected", lambda tab: tab == "open")
    long_ago = time.monotonic() - 0.75 * st.get_option("server.disconnectedSessionTTL")
    visit.tabs = {"open": long_ago, "reconnecting": time.monotonic(), "gone": long_ago}
    assert not visitors.close_left_tabs() and closed == ["gone"]
    visitors.forget_visitor()
    assert visitors.close_left_tabs() and closed == ["gone", "open", "reconnecting"]
