"""Settings in plain words."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from privacy_core.attacks.registry import ATTACKS, METHODS
from privacy_core.attacks.spec import Spec
from privacy_core.errors import counted, name_list
from privacy_core.settings import ABOUT, Budget, Settings

SPECS: dict[str, Mapping[str, Spec]] = {"attacks": ATTACKS, "membership_methods": METHODS}
_MOST_LISTED = 30


def changed_settings(settings: Settings, before: Settings | None = None) -> list[str]:
    """Each setting that differs from its default, or from `before`, as in "Seed: 7 (default 42)". Plain text."""
    return list(changes_by_name(settings, before).values())


def changes_by_name(settings: Settings, before: Settings | None = None) -> dict[str, str]:
    changes = {}
    for name, then in before or Settings():
        now, label = getattr(settings, name), ABOUT[name].label
        same = set(now) == set(then) if isinstance(now, tuple) and isinstance(then, tuple) else now == then
        # Anonymeter's slice is the default of the dashboard and of a report, and off that of the rest.
        if same or (name == "anonymeter" and now != "full"):
            continue
        if name in SPECS and set(now) < set(then):
            left_out = tuple(each for each in then if each not in now)
            changes[name] = f"{label} left out: {in_words(name, left_out)}"
        else:
            usual = f" ({'was' if before else 'default'} {in_words(name, then)})" if then else ""
            changes[name] = f"{label}: {in_words(name, now)}{usual}"
    return changes


def in_words(name: str, value: Any) -> str:
    """The value of the setting `name`, or one item of it."""
    about = ABOUT[name]
    if isinstance(value, tuple):
        empty = about.unset if name == "known_columns" else "None"
        return _listed(in_words(name, each) for each in value) or empty
    if isinstance(value, dict):
        if name in ("roles", "kinds") and len(value) > _MOST_LISTED:
            return _listed(f"{count:,} {role}" for role, count in Counter(value.values()).items())
        return _listed(_entry(name, key, each) for key, each in value.items()) or about.unset
    if name in SPECS:
        return SPECS[name][value].title
    if value is None or about.options:
        return about.options.get(value, about.unset)
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, str) or name == "seed":
        return str(value)
    return f"{100 * value:.10g}%" if about.is_share else f"{value:,.10g}"


def _entry(name: str, key: str, value: Any) -> str:
    if isinstance(value, Budget):
        shared = ", one model" if value.one_model else ""
        return f"{key} (ε {value.epsilon:g}, δ {value.delta:g}, a {value.unit}{shared})"
    if isinstance(value, tuple):
        return f"{key} ({counted(len(value), 'gene') if name == 'gene_sets' else name_list(value)})"
    if name == "reading":
        return f"{key} {value.model_dump_json(exclude_none=True)}"
    return f"{key}: {in_words(name, value)}"


def _listed(items: Iterable[str]) -> str:
    every = list(items)
    if (more := len(every) - _MOST_LISTED) > 0:
        every[_MOST_LISTED:] = [f"and {more:,} more in the settings file"]
    return "; ".join(every)
