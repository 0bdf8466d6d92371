"""Opens a saved result, and asks first if it would take the place of other work."""

from dataclasses import dataclass

import streamlit as st

from pages.server.jobs import ASSESSMENT
from pages.server.visitors import workspace
from pages.server.workspace import Results, Workspace
from pages.widgets.common import uploader
from privacy_core.assessment.result import Assessment
from privacy_core.assessment.storage import assessment_from_json


@dataclass
class Reopening:
    offered: Assessment | None = None  # dropped, and not yet shown
    shown: Assessment | None = None  # as its file has it


def reopen_box() -> None:
    space = workspace()
    state = space.state(Reopening)
    uploader(
        "result", "Saved result", lambda files: setattr(state, "offered", assessment_from_json(files[0][1]))
    )
    if state.offered is None:
        return
    if not _has_work(space, state.shown):
        _reopen(space, state.offered)
    with st.container(border=True):
        st.markdown(
            "**Replace your present results?** The saved result would take their place, with anything you wrote "
            "on the Report page. To keep both, first download `result.json` there."
        )
        with st.container(horizontal=True):
            if st.button("Replace them", type="primary", key="replace results"):
                _reopen(space, state.offered)
            st.button("Keep my results", on_click=setattr, args=(state, "offered", None))


def _has_work(space: Workspace, as_saved: Assessment | None) -> bool:
    is_running = space.is_running(ASSESSMENT)
    return is_running or (space.results is not None and space.results.assessment is not as_saved)


def _reopen(space: Workspace, assessment: Assessment) -> None:
    if space.is_simulated:  # or the demo's label would stand beside real results
        space.clear()
    space.end_jobs(ASSESSMENT)
    space.show(Results(assessment))
    state = space.state(Reopening)
    state.offered, state.shown = None, assessment
    st.switch_page("pages/results.py")
