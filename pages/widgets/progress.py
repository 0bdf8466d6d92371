"""Shows the visitor's background work, and brings the page up to date when it ends."""

import threading
from concurrent.futures import Future
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from pages.server.jobs import ASSESSMENT, SECOND_OPINION, WARM_UP
from pages.server.visitors import Status, publish, workspace
from pages.server.workspace import Workspace
from pages.widgets.text import plain
from privacy_core.errors import counted

FORGOTTEN = "forgotten"  # in the address of a tab whose data has just been removed

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_BAR = """<label style="font-size: 0.875rem"><span>Starting</span>
<progress value="0" style="display: block; width: 100%; accent-color: var(--st-primary-color)"></progress></label>"""


def _watch(name: str, status: Status, *, visible: bool = False) -> None:
    """The browser follows `status` without running the page. A poll that crossed a switch of page would undo it."""
    space, home = workspace(), PurePosixPath("/", st.get_option("server.baseUrlPath"))
    data = {
        "token": publish(name, status),
        "news": f"{home / 'news'}?{urlencode({'name': name})}",
        "afterForgetting": f"{home}?{FORGOTTEN}=1" if space.datasets or space.results else str(home),
    }
    # Registered here, since no server is running yet when this module is imported.
    component = st.components.v2.component("progress", html=_BAR, js=_SCRIPT, isolate_styles=False)
    component(key=f"{'progress' if visible else 'hidden'}_{name}", data=data, on_redraw_change=lambda: None)


def leave_when_forgotten() -> None:
    _watch("visit", lambda: (0.0, ""))


def redraw_when_done(name: str, work: Future[Any]) -> None:
    """Runs the page again once `work` is done, and that can close no dialog and swallow no click."""
    done = threading.Event()  # unlike the future, it keeps no table alive
    work.add_done_callback(lambda _: done.set())
    _watch(name, lambda: None if done.is_set() else (0.0, ""))


def show_job() -> bool:
    """The assessment's progress here, and Anonymeter's in the sidebar. Returns whether results are awaited."""
    awaited = follow_job(ASSESSMENT, "The run")
    if not awaited:
        follow_job(SECOND_OPINION, "Anonymeter's second opinion")
    return awaited


def follow_job(name: str, subject: str) -> bool:
    """Progress and Cancel for the job of this name, or why `subject` stopped. Returns whether it is running."""
    # One container whatever it holds, so that what follows keeps its place and state when the job ends.
    place, space = st.container(), workspace()
    if (job := space.jobs.get(name)) is None:
        return False
    # Read first, so that a job that ends meanwhile is followed once more rather than missed.
    running, wide = job.active, name != SECOND_OPINION
    if job.error:
        place.error(plain(job.error), title=f"{subject} stopped", icon=":material/error:")
    with place if wide else st.sidebar:
        if running:
            with st.container(border=wide, horizontal=wide, vertical_alignment="center", gap="xsmall"):
                _watch(name, partial(_status, space, name), visible=True)
                kind: Any = "secondary" if wide else "tertiary"
                st.button("Cancel", key=f"cancel_job_{name}", type=kind, on_click=_cancel, args=(name,))
        elif job.cancelled:
            st.caption(f"{subject} was cancelled.")
    return running


def _cancel(name: str) -> None:
    if job := workspace().jobs.get(name):
        job.cancel()


def _status(space: Workspace, name: str) -> tuple[float, str] | None:
    job = space.jobs.get(name)
    if job is None or not job.active:
        return None
    if WARM_UP in (ahead := job.ahead):
        return 0.0, "Getting ready. The first start after installing takes a little longer."
    if ahead:
        return 0.0, f"Waiting for the server: {counted(len(ahead), 'job')} ahead of yours"
    return job.fraction, job.message
