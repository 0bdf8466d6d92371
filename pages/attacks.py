"""The third step: how thorough to be, what the checks before a run have found, and the run."""

from functools import partial

import streamlit as st

from pages.server import setup
from pages.server.checks import checked, is_done_soon
from pages.server.datasets import Purpose
from pages.server.jobs import any_queued
from pages.server.visitors import workspace
from pages.server.workspace import DEFAULTS, Workspace
from pages.widgets import inputs
from pages.widgets.common import heading, inform, point_to, refuse, row, warn
from pages.widgets.progress import redraw_when_done, show_job
from pages.widgets.run_buttons import run_button
from pages.widgets.settings import show_setting, show_settings_file
from pages.widgets.text import bullets, plain
from privacy_core.assessment.cost import cost_of, require_room
from privacy_core.errors import InputError, counted, name_list
from privacy_core.presentation.report.settings import SPECS, changes_by_name
from privacy_core.settings import ABOUT, QUICK, TABS, without_columns
from privacy_core.study.model import Study

_REFERENCES: dict[Purpose, str] = {"holdout": "a holdout", "trial": "trial runs"}
_PRESETS = {"Full": {name: getattr(DEFAULTS, name) for name in QUICK}, "Quick": QUICK}
_CAPTIONS = {
    "Full": "The whole protocol. Use this for a report.",
    "Quick": "A tenth of the guesses, for a first look.",
    "Custom": "As set below.",
}
_WIDE = 10_000  # columns
_LONG_RUN = 60  # seconds


def main() -> None:
    space = workspace()
    heading("Attacks", "Each release is attacked in several ways and searched for copies of real patients.")
    if step := setup.missing_step(space):
        point_to("Data", step)

    with st.container(border=True):
        usable = setup.usable_releases(space)
        references = [words for purpose, words in _REFERENCES.items() if space.of(purpose)]
        reference = f"with {' and '.join(references)}" if references else "without a holdout or trial runs"
        generators = counted(len({each.generator for each in usable}), "generator")
        st.markdown(f"**{counted(len(usable), 'release')} from {generators}, {reference}**")
        show_presets(space)
        with st.container():
            ready = show_checks(space)
        blocked = show_job() or not ready
        run_button("Run the attacks", then="pages/results.py", icon=":material/play_arrow:", disabled=blocked)
    with st.expander("Advanced settings", icon=":material/tune:"):
        show_advanced_settings(space)
    show_settings_file(space)


def show_presets(space: Workspace) -> None:
    """The choice of how thorough to be, and under it each change that could otherwise go unseen."""
    chosen = {name: getattr(space.settings, name) for name in QUICK}
    current = next((name for name, values in _PRESETS.items() if values == chosen), "Custom")
    names = {name: name for name in (*_PRESETS, current)}
    inputs.radio(
        "How thorough",
        names,
        current,
        lambda name: space.change(**_PRESETS.get(name, {})),
        key="preset",
        captions=[_CAPTIONS[name] for name in names],
        horizontal=True,
    )
    with st.container(gap=None):
        for name, change in changes_by_name(space.settings).items():
            if name in SPECS or (ABOUT[name].place == "file" and name not in _PRESETS.get(current, ())):
                _show_change(space, name, change)


def _show_change(space: Workspace, name: str, change: str) -> None:
    style = "line" if name in SPECS else "changed"  # a line's long text wraps before its button does
    with row(key=f"{style}_{name}"):
        if name in SPECS:
            warn(f"{change}. A leak could be missed.")
        else:
            st.caption(plain(change), width="content")
        put_back = partial(space.change, **{name: getattr(DEFAULTS, name)})
        st.button(
            "Put back", key=f"put_back_{name}", type="tertiary", icon=":material/undo:", on_click=put_back
        )


def show_advanced_settings(space: Workspace) -> None:
    for place, tab in zip(TABS, st.tabs(TABS), strict=True):
        names = [name for name, about in ABOUT.items() if about.place == place]
        columns = tab.columns(min(len(names), 2), gap="large")
        for number, name in enumerate(names):
            with columns[number * len(columns) // len(names)]:
                show_setting(name)
    st.caption("Rarer settings are changed in the settings file, which you can save and load below.")


def show_checks(space: Workspace) -> bool:
    """Returns whether the run may start. One started while the checks last waits for them."""
    outcome, unusable = checked(space), setup.unusable_releases(space)
    if unusable:
        st.caption(plain(f"Left out, for the reasons on the Data page: {name_list(unusable)}."))
    if gaps := setup.unaccepted_gaps(space):
        warn(
            f"Some of the cohort's columns are not in {name_list(gaps)}, as the Data page shows. If they are there "
            "under other names, match them on the Columns page."
        )
        if st.button("Go on with the shared columns"):
            space.accepted_gaps |= gaps
            st.rerun()
        return False
    if not (is_done_soon(outcome) if len(setup.columns(space)) < _WIDE else outcome.done()):
        st.info("Checking the tables…", icon="spinner")
        redraw_when_done("checks", outcome)
        return True
    if isinstance(loaded := outcome.result(), str):
        _show_refusal(space, loaded)
        return False
    study = loaded.study
    if refused := [refusal.message for refusal in study.refused if refusal.label not in unusable]:
        st.error(
            bullets(refused),
            title=f"{counted(len(refused), 'release')} cannot be assessed. The run goes on with the others.",
            icon=":material/error:",
        )
    of_trials = [
        f"The trials of {name}: {fault}" for name, each in study.trials.items() for fault in each.faults
    ]
    if warnings := dict.fromkeys([*loaded.warnings, *of_trials, *study.warnings]):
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
        inform(
            f"This run will take roughly {duration}, or up to three times that on a slow machine. "
            "You can close this tab meanwhile, but not the browser.",
            "schedule",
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
    take_out = partial(space.change, **without_columns(space.settings, misnamed))
    st.button("Take them out of the settings", on_click=take_out)


main()
