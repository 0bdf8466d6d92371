"""The control for a setting, made from its description in `Settings`."""

from collections.abc import Iterable
from typing import Any, get_args

import streamlit as st

from pages.server import setup
from pages.server.visitors import workspace
from pages.widgets import inputs
from privacy_core.presentation.report.settings import SPECS, in_words
from privacy_core.settings import ABOUT, Settings, explanation


def setting(name: str, offered: Iterable[str] | None = None, *, suggested: Iterable[str] = ()) -> None:
    """Draws the control above the sentence that explains it.

    `offered` are the names to choose from, by default the clinical columns. `suggested` ones stand in for None.
    """
    space, about, field = workspace(), ABOUT[name], Settings.model_fields[name]
    value, label, key = getattr(space.settings, name), about.label, f"setting_{name}"
    if offered is None:
        offered = setup.clinical_names(space) if about.names_columns else ()

    def save(chosen: object) -> None:
        # No secrets chosen means every one, as the empty box says.
        workspace().change(**{name: (chosen or None) if name == "secrets" else chosen})

    with st.container(gap="xxsmall"):
        if choices := _choices(name, value):
            if isinstance(value, tuple):
                inputs.pills(label, choices, value, save, key=key, wrap=True)
            else:
                inputs.select(label, choices, value, save, key=key)
        elif field.annotation is int:
            inputs.number(label, value, save, key=key, step=1)
        elif str in get_args(field.annotation) and field.default is None:
            inputs.select(label, {None: about.unset} | {each: each for each in offered}, value, save, key=key)
        else:
            empty = about.unset if field.default == () or name == "secrets" else "None"
            more = {"placeholder": empty, "accept_new_options": not about.names_columns, "wrap": True}
            inputs.multiselect(
                label, offered, list(suggested if value is None else value), save, key=key, **more
            )
        st.caption(explanation(name))


def _choices(name: str, value: Any) -> dict[Any, str]:
    """Numbers are chosen, since "12,5" typed can be read two ways. Those of a settings file are offered too."""
    about = ABOUT[name]
    held = value if isinstance(value, tuple) else (value,)
    choices = sorted({*held, *about.offered}) if about.offered else SPECS.get(name, about.options)
    return {each: in_words(name, each) for each in choices}
