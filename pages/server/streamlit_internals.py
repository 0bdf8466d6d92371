"""Every use of a name that Streamlit or Starlette does not document.

tests/pages/test_streamlit_internals.py fails when one of them changes, or is used anywhere else.
"""

import sys
from collections.abc import Iterable

from starlette.formparsers import MultiPartParser
from streamlit import runtime
from streamlit.runtime.memory_media_file_storage import _calculate_file_id
from streamlit.runtime.scriptrunner import get_script_run_ctx


def keep_uploads_in_memory() -> None:
    """Starlette otherwise moves any upload above 1 MB to a temporary file."""
    MultiPartParser.spool_max_size = sys.maxsize


def drop_uploads(file_ids: Iterable[str]) -> None:
    """Frees Streamlit's copy of these uploads, which it would keep for as long as the tab stays open."""
    if context := get_script_run_ctx():
        for file_id in file_ids:
            context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]


def media_id(content: bytes, mime: str, file_name: str) -> str:
    """The last part of the address, less its extension, to which a download button sends the browser."""
    return _calculate_file_id(content, mime, file_name)


def current_tab() -> str:
    """The id of the browser tab for which this page is running."""
    context = get_script_run_ctx()
    return context.session_id if context else ""


def is_connected(tab: str) -> bool:
    return runtime.get_instance().is_active_session(tab)


def close_tab(tab: str) -> None:
    """Drops a tab's callbacks, fragments and buttons, which keep what the page held. Call it on the event loop."""
    runtime.get_instance().close_session(tab)
