"""How thorough the run will be, what it leaves out, and what it will take."""

from functools import partial

import streamlit as st

from pages.server.checks import checked
from pages.server.jobs import any_queued
from pages.server.workspace import DEFAULTS, Workspace
from pages.widgets import inputs
from pages.widgets.common import refuse
from pages.widgets.text import bullets
from privacy_core.assessment.cost import cost_of, require_room
from privacy_core.attacks.registry import ATTACKS, METHODS
from privacy_core.errors import InputError, counted
from privacy_core.settings import QUICK

_LONG_RUN = 60  # seconds
_PRESETS = {"Full": {name: getattr(DEFAULTS, name) for name in QUICK}, "Quick": QUICK}
_CAPTIONS = {
    "Full": "The whole protocol. Use this for a report.",
    "Quick": "A tenth of the guesses, for a first look.",
    "Custom": "As set under Advanced settings.",
}


def show_presets(space: Workspace) -> None:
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


def show_omissions(space: Workspace) -> None:
    """Names the attacks and membership methods that the settings leave out, and offers to run them all."""
    settings = space.settings
    attacks = [spec.title for name, spec in ATTACKS.items() if name not in settings.attacks]
    methods = [spec.title for name, spec in METHODS.items() if name not in settings.membership_methods]
    if not (attacks or methods):
        return
    listed = {"Attacks": attacks, "Membership methods": methods}
    st.warning(
        bullets(f"{kind}: {'; '.join(titles)}" for kind, titles in listed.items() if titles),
        title="These settings leave out attacks, so a leak could be missed",
        icon=":material/warning:",
    )
    everything = partial(space.change, attacks=tuple(ATTACKS), membership_methods=tuple(METHODS))
    st.button("Use every attack and method", on_click=everything)


def show_cost(space: Workspace) -> bool:
    """The time that a long run will take, or why it does not fit in memory. Returns whether it may start."""
    checks = checked(space)
    if not checks.done() or isinstance(study := checks.result(), str):
        return True  # the run refuses for itself
    try:
        # A job under way gives its memory back before this run has its turn.
        if not any_queued():
            require_room(study, space.settings)
    except InputError as error:
        refuse(str(error))
        st.button("Check again", icon=":material/refresh:")
        return False
    if (seconds := cost_of(study, space.settings).seconds) > _LONG_RUN:
        st.info(
            f"This run will take roughly {_duration(seconds)}, or up to three times that on a slow machine. "
            "You can close this tab meanwhile, but not the browser.",
            icon=":material/schedule:",
        )
    return True


def _duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    return counted(minutes, "minute") if minutes < 90 else counted(round(minutes / 60), "hour")
