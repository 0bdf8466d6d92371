"""Starts a run, also from a page of results on which a setting has been changed."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from pages.server.runs import start_assessment
from pages.server.setup import missing_step
from pages.server.visitors import workspace
from pages.server.workspace import Results, Workspace
from pages.widgets.draw import needs_data


def can_run_again(results: Results) -> bool:
    return results.run is not None and not missing_step(workspace())


def offer_setting(results: Results, title: str, editor: Callable[[Workspace], None], *, unset: bool) -> None:
    """`editor` in a fold that starts open where the setting is `unset`."""
    space = workspace()
    with st.expander(title, expanded=unset, icon=":material/tune:"):
        if not can_run_again(results):
            needs_data("This")
            return
        before = space.settings
        editor(space)
        if space.settings != before:  # so that the note on stale results, drawn earlier, appears
            st.rerun()
        run_button("Run the attacks again", key=f"run again {title}", disabled=not space.is_stale)


def run_button(
    label: str, changes: Mapping[str, Any] | None = None, *, then: str | None = None, **more: Any
) -> None:
    """Makes these `changes` to the settings, starts a run and goes to `then`. Asks first if work would be lost."""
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
