"""The buttons that start a run or the demo. Each asks first if work would be lost."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from pages.server.runs import start_assessment, start_demo
from pages.server.visitors import workspace


def run_button(
    label: str, changes: Mapping[str, Any] | None = None, *, then: str | None = None, **more: Any
) -> None:
    """Makes these `changes` to the settings, starts a run and goes to `then`."""
    space = workspace()
    # The slice is no work of the visitor's where every run asks for it anyway.
    repeated = space.opinion_mode == "slice" and space.settings.anonymeter != "off"
    more.setdefault("type", "primary")
    if st.button(label, **more):
        (_confirm_run if space.is_asking_anonymeter and not repeated else _run)(changes or {}, then)
    if space.is_asking_anonymeter and repeated and not more.get("disabled"):
        st.caption("Anonymeter is still at work on the present results. It starts afresh on the new ones.")


@st.dialog("Anonymeter is still at work")
def _confirm_run(changes: Mapping[str, Any], then: str | None) -> None:
    st.write("Its second opinion is about the present results, and stops when new ones replace them.")
    with st.container(horizontal=True):
        if st.button("Run anyway", type="primary"):
            _run(changes, then)
        if st.button("Let it finish"):
            st.rerun()


def _run(changes: Mapping[str, Any], then: str | None) -> None:
    space = workspace()
    space.change(**changes)
    start_assessment(space)
    if then:
        st.switch_page(then)
    st.rerun()


def demo_button(label: str, **more: Any) -> None:
    """Runs the demo and opens its results."""
    if st.button(label, **more):
        space = workspace()
        own_results = space.results is not None and not space.results.assessment.simulated
        own_files = space.waiting or any(not each.simulated for each in space.datasets)
        (_confirm_demo if own_results or own_files else _run_demo)()


@st.dialog("Replace your work with the demo?")
def _confirm_demo() -> None:
    st.write("The demo takes the place of the files, settings and results that you have loaded.")
    if st.button("Replace them", type="primary"):
        _run_demo()


def _run_demo() -> None:
    start_demo(workspace())
    st.switch_page("pages/results.py")
