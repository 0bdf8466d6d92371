"""Settings in plain words."""

from collections import Counter
from collections.abc import Iterable, Mapping

from privacy_core.attacks.registry import ATTACKS, METHODS
from privacy_core.attacks.spec import Spec
from privacy_core.errors import counted, name_list
from privacy_core.settings import Budget, Settings

_MOST_LISTED = 30
_LABELS = {
    "seed": "Seed",
    "confidence": "Confidence level",
    "leak_tolerance": "Excess that is tolerated",
    "attacks": "Attacks",
    "proportions": "Shares of columns that the attacker uses",
    "gene_counts": "Also tried with 1, 3, 10… genes",
    "widths": "Columns in one description",
    "predicates": "Descriptions tried",
    "max_attempts": "Most attempts to make them",
    "neighbours": "Neighbours that count as a link",
    "secrets": "Secrets to guess",
    "known_columns": "Known columns, where there are no genes",
    "number_tolerance": "Tolerance for a guessed number",
    "date_tolerance": "Tolerance for a guessed date",
    "inference_model": "Learned model for inference",
    "membership_methods": "Membership methods",
    "remeasure_noise": "Noise of a re-measurement",
    "anonymeter": "Anonymeter",
    "fidelity": "Usefulness measured",
    "outcome": "Outcome to predict",
    "survival_time": "Survival: time",
    "survival_event": "Survival: event",
    "contrast": "Groups whose genes are compared",
    "gene_sets": "Gene sets",
    "subgroups": "Subgroups",
    "privacy_models": "Privacy models computed",
    "quasi_identifiers": "Quasi-identifiers",
    "sensitive": "Sensitive columns",
    "audience": "Audience",
    "bands": "Widths of bands",
    "recursive_c": "c of recursive diversity",
    "wrong_facts": "Scoreboard: wrong facts",
    "scoreboard_similarity": "Scoreboard: similarity to reach",
    "budgets": "Declared differential privacy",
    "roles": "Column roles set by hand",
    "layers": "Layers set by hand",
    "kinds": "Column kinds set by hand",
    "missing_markers": "Further words for a missing value",
    "date_order": "Order of day and month",
    "column_matches": "Columns matched by hand",
    "reading": "Reading options set by hand",
}
_SHARES = {"confidence", "leak_tolerance", "proportions", "number_tolerance", "date_tolerance"} | {
    "remeasure_noise",
    "wrong_facts",
    "scoreboard_similarity",
}
_SPECS: dict[str, Mapping[str, Spec]] = {"attacks": ATTACKS, "membership_methods": METHODS}
_CHOICES = {"date_order", "inference_model"}
_WHEN_UNSET = {
    "secrets": "Every clinical column",
    "quasi_identifiers": "As suggested",
    "sensitive": "As suggested",
    "known_columns": "As the quasi-identifiers",
    "layers": "As suggested",
    "date_order": "As found in the files",
}


def settings_rows(settings: Settings) -> list[tuple[str, str]]:
    """Every setting, in words."""
    return [(_LABELS.get(name, name), _in_words(settings, name)) for name in Settings.model_fields]


def changed_settings(settings: Settings, before: Settings | None = None) -> list[str]:
    """Each setting that differs from its default, or from `before`, as in "Seed: 7 (default 42)". Plain text."""
    usual = before or Settings()
    names = [
        name for name in Settings.model_fields if not _same(getattr(settings, name), getattr(usual, name))
    ]
    # Anonymeter's slice is the default of the dashboard and of a report, and off that of the rest.
    changed = [name for name in names if name != "anonymeter" or settings.anonymeter == "full"]
    return [_change(name, settings, usual, "was" if before else "default") for name in changed]


def _change(name: str, settings: Settings, usual: Settings, was: str) -> str:
    label, now, then = _LABELS.get(name, name), getattr(settings, name), getattr(usual, name)
    if name in _SPECS and set(now) < set(then):
        return f"{label} left out: {_listed(_SPECS[name][each].title for each in then if each not in now)}"
    return f"{label}: {_in_words(settings, name)}" + f" ({was} {_in_words(usual, name)})" * bool(then)


def _same(one: object, other: object) -> bool:
    return set(one) == set(other) if isinstance(one, tuple) and isinstance(other, tuple) else one == other


def _in_words(settings: Settings, name: str) -> str:
    return _setting(settings, name) or "None"


def _setting(settings: Settings, name: str) -> str:
    value = getattr(settings, name)
    if value is None or (name in ("known_columns", "layers") and not value):
        return _WHEN_UNSET.get(name, "")
    if name in _SPECS:
        return _listed(_SPECS[name][each].title for each in value)
    if name == "layers":
        return _listed(f"{layer} ({name_list(columns)})" for layer, columns in value.items())
    if name == "gene_sets":
        return _listed(f"{title} ({counted(len(genes), 'gene')})" for title, genes in value.items())
    if name == "budgets":
        return _listed(f"{generator} ({_budget(budget)})" for generator, budget in value.items())
    if name == "reading":
        return _listed(
            f"{file} {options.model_dump_json(exclude_none=True)}" for file, options in value.items()
        )
    if name in ("roles", "kinds") and len(value) > _MOST_LISTED:
        return _listed(f"{count:,} {role}" for role, count in Counter(value.values()).items())
    if isinstance(value, dict):
        return _listed(f"{key}: {_plain(name, each) if each else 'none'}" for key, each in value.items())
    return _listed(_plain(name, each) for each in (value if isinstance(value, tuple) else [value]))


def _plain(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, float):
        return f"{100 * value:.10g}%" if name in _SHARES else f"{value:.10g}"
    return (
        f"{value:,}"
        if name in ("predicates", "max_attempts")
        else str(value).replace("_", " ")
        if name in _CHOICES
        else str(value)
    )


def _budget(budget: Budget) -> str:
    return f"ε {budget.epsilon:g}, δ {budget.delta:g}, a {budget.unit}{', one model' * budget.one_model}"


def _listed(items: Iterable[str]) -> str:
    every = list(items)
    more = len(every) - _MOST_LISTED
    return "; ".join(every[:_MOST_LISTED]) + f"; and {more:,} more in the settings file" * (more > 0)
