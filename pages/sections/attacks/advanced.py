"""The settings of a run: the presets, those that most stewards can leave alone, and the settings file."""

from functools import partial

import streamlit as st

from pages.server import setup
from pages.server.workspace import DEFAULTS, Workspace
from pages.widgets import fields, inputs
from pages.widgets.common import download, uploader
from pages.widgets.declarations import show_budgets, show_gene_sets
from pages.widgets.text import plain
from privacy_core.assessment.storage import settings_to_json
from privacy_core.presentation.report.settings import SPECS, changes_by_name
from privacy_core.settings import ABOUT, QUICK, TABS

_PRESETS = {"Full": {name: getattr(DEFAULTS, name) for name in QUICK}, "Quick": QUICK}
_CAPTIONS = {
    "Full": "The whole protocol. Use this for a report.",
    "Quick": "A tenth of the guesses, for a first look.",
    "Custom": "As set below.",
}
_EDITORS = {"gene_sets": show_gene_sets, "budgets": show_budgets}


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
    with st.container(horizontal=True, vertical_alignment="center", key=f"{style}_{name}"):
        if name in SPECS:
            st.warning(plain(f"{change}. A leak could be missed."), icon=":material/warning:")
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
                if name in _EDITORS:
                    _EDITORS[name](space)
                else:
                    fields.setting(name)
    st.caption("Rarer settings are changed in the settings file, which you can save and load below.")


def show_settings_file(space: Workspace) -> None:
    # Opening it takes a click, by which a value just typed has reached the settings that are saved.
    with st.popover("Save or load settings and roles", icon=":material/save:"), st.container(width=380):
        st.caption("One file holds every setting and column role. The command line takes it too.")
        with st.container(horizontal=True):
            download(
                "Save settings",
                lambda: settings_to_json(setup.complete_settings(space)),
                "settings.json",
                "application/json",
            )
            notice = "All settings were reset, and with them the column roles and the way files are read."
            st.button("Reset all settings", on_click=partial(space.change_undoably, notice, **dict(DEFAULTS)))
        st.caption("Load a saved file in place of the present settings.")
        uploader("settings", "Settings file", lambda files: setup.load_settings(space, files[0][1]))
