"""Widgets that show a value from the workspace and hand each change that the visitor makes to `save`.

Streamlit forgets a widget's state on a page switch or refresh, so the workspace alone holds the truth.
`save` may refuse a value with a ValueError. Further keyword arguments go to the Streamlit widget.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from pages.widgets.text import plain
from privacy_core.errors import InputError

Save = Callable[[Any], object]


def attribute(holder: object, name: str) -> tuple[Any, Save]:
    """The `value` and `save` for one field of an object, such as a page's `Workspace.state`."""
    return getattr(holder, name), partial(setattr, holder, name)


def _simple(
    widget: Callable[..., object], label: str, value: object, save: Save, *, key: str, **more: Any
) -> None:
    widget(label, value=value, **_binding(key, value, save), **more)


checkbox = partial(_simple, st.checkbox)
text = partial(_simple, st.text_input)
text_area = partial(_simple, st.text_area)
number = partial(_simple, st.number_input)
slider = partial(_simple, st.slider)
date = partial(_simple, st.date_input)


def optional_number(label: str, value: float | None, save: Save, *, key: str, **more: Any) -> None:
    """Saves None when emptied. It is a text box, because a number box that has a value cannot be emptied."""
    shown = "" if value is None else f"{value:.15g}"
    text(label, shown, lambda typed: save(_parse_number(typed) if typed.strip() else None), key=key, **more)


def _parse_number(typed: str) -> float:
    """The finite number that was typed. Raises InputError for anything else."""
    with suppress(ValueError):
        if math.isfinite(value := float(typed)):
            return value
    raise InputError(f"“{typed}” is not a number such as 10 or 0.5.")


def select(
    label: str, options: Mapping[Any, str], value: object, save: Save, *, key: str, **more: Any
) -> None:
    """A select box. `options` maps each value, None included, to its wording."""
    wordings = {**options} if value in options else {**options, value: str(value)}
    values = list(wordings)
    # By position, since a select box takes None to mean that nothing is chosen. A new option comes as text.
    place = values.index(value)
    binding = _binding(key, place, lambda at: save(at if isinstance(at, str) else values[at]), wordings)
    st.selectbox(label, range(len(values)), place, list(wordings.values()).__getitem__, **binding, **more)


def radio(
    label: str, options: Mapping[Any, str], value: object, save: Save, *, key: str, **more: Any
) -> None:
    """`options` maps each value to its wording, which is read as Markdown."""
    values = list(options)
    st.radio(label, values, values.index(value), options.__getitem__, **_binding(key, value, save), **more)


def pills(
    label: str, options: Mapping[Any, str], values: Sequence[Any], save: Save, *, key: str, **more: Any
) -> None:
    """Any of a few options, saved in the order of `options`."""
    binding = _binding(
        key, list(values), lambda chosen: save([each for each in options if each in chosen]), options
    )
    st.pills(
        label,
        list(options),
        selection_mode="multi",
        default=list(values),
        format_func=options.__getitem__,
        **binding,
        **more,
    )


def multiselect(
    label: str, options: Iterable[str], values: Sequence[str], save: Save, *, key: str, **more: Any
) -> None:
    """Any of many names. Those chosen are offered even where `options` lacks them."""
    offered = list(dict.fromkeys([*options, *values]))
    st.multiselect(label, offered, list(values), **_binding(key, list(values), save), **more)


def _binding(name: str, value: object, save: Save, options: Iterable[object] = ()) -> dict[str, Any]:
    """The key and callback of a widget whose initial value is `value`.

    A browser reports whatever its widgets hold, and Streamlit takes any difference for the visitor's doing.
    So no value is pushed into a widget: one that is out of date is replaced, under a key never used before.
    """
    state, offered = st.session_state, hash(tuple(options))
    turn, last_offered = state.get(f"turn of {name}", (-1, offered))
    key = _key(name, turn)
    if key not in state or not _same(state[key], value) or offered != last_offered:
        key = _key(name, turn + 1)
        state[f"turn of {name}"] = turn + 1, offered
        state[f"refusal at {key}"] = state.pop(f"refusal of {name}", "")
    # Said in every run, of which the browser shows one: it loses a toast if the next run comes at once.
    if refusal := state.get(f"refusal at {key}"):
        st.toast(plain(f"{refusal} Nothing was changed."), icon=":material/error:", duration="long")
    # Streamlit keeps the callback of every widget there ever was, and `save` may hold an earlier run's tables.
    state[f"save of {name}"] = save
    state[f"held by {key}"] = value
    return {"key": key, "on_change": partial(_save, name, key)}


def _key(name: str, turn: int) -> str:
    return f"{name} #{turn}" if turn else name


def _same(shown: object, value: object) -> bool:
    both_lists = isinstance(shown, list) and isinstance(value, list)
    return set(shown) == set(value) if both_lists else shown == value  # type: ignore[call-overload]


def _save(name: str, key: str) -> None:
    entered = st.session_state[key]
    # A slow browser still reports a widget that is gone, and Streamlit takes its old value for a new one.
    if _same(entered, st.session_state.get(f"held by {key}")):
        return
    st.session_state[f"held by {key}"] = entered
    st.session_state[f"refusal at {key}"] = ""
    try:
        st.session_state[f"save of {name}"](entered)
    except ValueError as error:
        shown = ", ".join(map(str, entered)) if isinstance(entered, list) else entered
        reason = f"{shown} is outside what this setting allows." if shown != "" else "This cannot be empty."
        st.session_state[f"refusal of {name}"] = str(error) if type(error) is InputError else reason
