"""The control for a setting, made from its description in `Settings`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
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


def _current(name: str) -> Any:
    return getattr(workspace().settings, name)


def _stores(name: str, stored: Callable[[Any], object] = lambda value: value) -> dict[str, Any]:
    return {"key": f"setting_{name}", "save": lambda value: workspace().change(**{name: stored(value)})}


@contextmanager
def _explained(explanation: str) -> Iterator[None]:
    with st.container(gap="xxsmall"):
        yield
        st.caption(explanation)


def switch(name: str, label: str, explanation: str) -> None:
    with _explained(explanation):
        inputs.toggle(label, _current(name), **_stores(name))


def number(name: str, label: str, explanation: str, step: float = 1) -> None:
    kind = int if Settings.model_fields[name].annotation is int else float
    with _explained(explanation):
        inputs.number(
            label,
            kind(_current(name)),
            step=kind(step),
            format="%d" if kind is int else "%g",
            **_stores(name),
        )


def percentage(name: str, label: str, explanation: str) -> None:
    stores = _stores(name, lambda value: round(value / 100, 10))
    with _explained(explanation):
        inputs.number(f"{label} (%)", round(_current(name) * 100.0, 8), step=1.0, format="%g", **stores)


def one_of(name: str, label: str, explanation: str, options: Mapping[Any, str]) -> None:
    """`options` maps each value, None included, to its wording."""
    with _explained(explanation):
        inputs.select(label, options, _current(name), **_stores(name))


def some_of(name: str, label: str, explanation: str, options: Mapping[str, str]) -> None:
    with _explained(explanation):
        inputs.pills(label, options, _current(name), wrap=True, **_stores(name))


def some_columns(
    name: str,
    label: str,
    explanation: str,
    options: Iterable[str],
    *,
    suggested: Iterable[str] = (),
    placeholder: str = "None",
    empty: tuple[()] | None = (),
) -> None:
    """`suggested` is shown while the setting is None, and `empty` is stored when nothing is chosen."""
    chosen = list(suggested if _current(name) is None else _current(name))
    stores = _stores(name, lambda names: names or empty)
    with _explained(explanation):
        inputs.multiselect(label, options, chosen, placeholder=placeholder, wrap=True, **stores)


def words(name: str, label: str, explanation: str, offered: Iterable[str]) -> None:
    with _explained(explanation):
        inputs.multiselect(
            label,
            offered,
            _current(name),
            accept_new_options=True,
            placeholder="Choose or type a word",
            wrap=True,
            **_stores(name),
        )


def numbers(name: str, label: str, explanation: str, scale: int = 1) -> None:
    """A list typed as "2, 3, 5"; with `scale` 100, percentages."""
    shown = ", ".join(f"{value * scale:g}" for value in _current(name))

    def stored(text: str) -> list[float]:
        parts = text.translate(str.maketrans(",;%", "   ")).split()
        return [inputs.parse_number(part) / scale for part in parts]

    with _explained(explanation):
        inputs.text(label, shown, **_stores(name, stored))
