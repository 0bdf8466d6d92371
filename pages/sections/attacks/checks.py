"""What the checks before a run have found, and what the run will take."""

from concurrent.futures import wait

import streamlit as st

from pages.server import setup
from pages.server.checks import checked, file_warnings
from pages.server.jobs import any_queued
from pages.server.workspace import Workspace
from pages.widgets.column_matches import show_gaps, unaccepted_gaps
from pages.widgets.common import refuse
from pages.widgets.progress import redraw_when_done
from pages.widgets.text import bullets, plain
from privacy_core.assessment.cost import cost_of, require_room
from privacy_core.errors import InputError, counted, name_list
from privacy_core.study.model import Study

_PATIENCE = 0.3
_WIDE = 10_000  # columns
_LONG_RUN = 60  # seconds


def show_checks(space: Workspace) -> bool:
    """Returns whether the run may start. One started while the checks last waits for them."""
    outcome, unusable = checked(space), setup.unusable_releases(space)
    if unusable:
        st.caption(plain(f"Left out, for the reasons on the Data page: {name_list(unusable)}."))
    if gaps := unaccepted_gaps(space):
        show_gaps(space, gaps)
        return False
    if wait([outcome], _PATIENCE if len(setup.columns(space)) < _WIDE else 0).not_done:
        st.info("Checking the tables…", icon="spinner")
        redraw_when_done("checks", outcome)
        return True
    study = outcome.result()
    if isinstance(study, str):
        _show_refusal(space, study)
        return False
    if refused := [refusal.message for refusal in study.refused if refusal.label not in unusable]:
        st.error(
            bullets(refused),
            title=f"{counted(len(refused), 'release')} cannot be assessed. The run goes on with the others.",
            icon=":material/error:",
        )
    if warnings := (*file_warnings(space), *study.warnings):
        st.warning(
            bullets(warnings),
            title="Read these before you run. They also go into the report.",
            icon=":material/warning:",
        )
    elif not refused:
        st.success("The tables are ready to be attacked.", icon=":material/check_circle:")
    return _show_cost(space, study)


def _show_cost(space: Workspace, study: Study) -> bool:
    """The time that a long run will take, or why it does not fit in memory. Returns whether it may start."""
    try:
        # A job under way gives its memory back before this run has its turn.
        if not any_queued():
            require_room(study, space.settings)
    except InputError as error:
        refuse(str(error))
        st.button("Check again", icon=":material/refresh:")
        return False
    if (seconds := cost_of(study, space.settings).seconds) > _LONG_RUN:
        minutes = round(seconds / 60)
        duration = counted(minutes, "minute") if minutes < 90 else counted(round(minutes / 60), "hour")
        st.info(
            f"This run will take roughly {duration}, or up to three times that on a slow machine. "
            "You can close this tab meanwhile, but not the browser.",
            icon=":material/schedule:",
        )
    return True


def _show_refusal(space: Workspace, reason: str) -> None:
    misnamed = setup.misnamed(space)
    if not misnamed:
        refuse(reason)
        return
    refuse(
        f"The settings name columns that are not among this cohort's clinical ones: {name_list(misnamed)}."
    )
    st.button("Take them out of the settings", on_click=setup.unname, args=(space, misnamed))
