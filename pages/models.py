"""The formal privacy models: the cohort's k, l and t, each release, look-alikes and differential privacy."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from pages.server.setup import missing_step
from pages.server.visitors import workspace
from pages.server.workspace import Results
from pages.widgets import inputs
from pages.widgets.common import inform
from pages.widgets.draw import choose, fold, html, needs_data, open_page, sections, show, show_in_pairs
from pages.widgets.run_buttons import run_button
from pages.widgets.settings import show_budgets
from pages.widgets.text import plain
from privacy_core.assessment.result import Assessment
from privacy_core.errors import InputError
from privacy_core.presentation.charts import lookalikes, models
from privacy_core.privacy_models.anonymity import measure_anonymity
from privacy_core.privacy_models.results import Anonymity
from privacy_core.study.model import Study

_NOT_COMPUTED = (
    "Not measured. The privacy models were switched off on the Attacks page, or failed: the Results page "
    "then has a warning."
)
_ROLES = {"quasi_identifiers": "Outsiders could know (quasi-identifiers)", "sensitive": "Sensitive"}


def main() -> None:
    results = open_page("Privacy models", "The formal checks that committees ask for by name.")
    sections(
        "models",
        {
            "k-anonymity of the real cohort": lambda: show_anonymity(results),
            "Each release": lambda: show_releases(results.assessment),
            "Removing names is not enough": lambda: show_lookalikes(results.assessment),
            "Differential privacy": lambda: show_differential_privacy(results),
        },
    )
    fold(models.GUIDE.title, lambda: show(replace(models.GUIDE, title="")), "help")


@dataclass
class WhatIf:
    """The settings being tried. They last until a run is made with other ones than they started from."""

    started_from: object = None
    tried: dict[str, Any] = field(default_factory=dict)


def show_anonymity(results: Results) -> None:
    settings, saved = results.assessment.settings, results.assessment.privacy_models
    if not results.run:
        if not saved:
            inform(_NOT_COMPUTED)
        elif saved.cohort:
            _show_classes(saved.cohort)
        else:
            st.markdown(plain(f"Not measured. {saved.not_measured}"))
        needs_data("Trying other columns and bands")
        return

    study, state = results.run.study, workspace().state(WhatIf)
    assessed = {
        "quasi_identifiers": study.quasi_identifiers,
        "sensitive": study.sensitive,
        "audience": settings.audience,
        "bands": dict(settings.bands),
    }
    if state.started_from != (start := (study.clinical, assessed)):
        state.started_from, state.tried = start, dict(assessed)
    with st.expander("Try other columns and bands", icon=":material/tune:"):
        _choose(study, state.tried)
        run_button(
            "Assess the releases this way",
            state.tried | {"privacy_models": True},
            type="secondary",
            help="Keeps these choices and runs the attacks again.",
            disabled=state.tried == assessed or bool(missing_step(workspace())),
        )
    if table := measure_anonymity(study, **state.tried, recursive_c=settings.recursive_c):
        _show_classes(table)
    else:
        inform("Choose at least one column that outsiders could know.")


def _show_classes(table: Anonymity) -> None:
    st.caption("If the real cohort were shared with only its names removed. This says nothing of a release.")
    html("tiles", models.tiles(table))
    show(models.class_sizes(table), models.diversity(table))


def _choose(study: Study, tried: dict[str, Any]) -> None:
    def save_columns(name: str, columns: list[str]) -> None:
        """A column is either known or secret, so choosing it as one takes it from the other."""
        for other in _ROLES:
            tried[other] = tuple(
                columns if other == name else (each for each in tried[other] if each not in columns)
            )

    def save_band(column: str, width: float | None) -> None:
        if width is not None and width < 0:
            raise InputError("A band cannot have a negative width.")
        tried["bands"] = {name: each for name, each in (tried["bands"] | {column: width}).items() if each}

    lists, boxes = st.columns(2), st.container(horizontal=True)
    for place, (name, label) in zip(lists, _ROLES.items(), strict=True):
        with place:
            save = partial(save_columns, name)
            inputs.multiselect(
                label, study.clinical_names, tried[name], save, key=f"what if {name}", wrap=True
            )
    with boxes:
        audience = tried["audience"], partial(tried.__setitem__, "audience")
        inputs.select("Who will receive the data", models.AUDIENCES, *audience, key="what if audience")
        for column in study.clinical:
            if column.kind != "category" and any(column.name in tried[name] for name in _ROLES):
                unit = " (days)" if column.kind == "date" else ""
                inputs.optional_number(
                    plain(f"Widen {column.name} into bands of{unit}"),
                    tried["bands"].get(column.name),
                    partial(save_band, column.name),
                    key=f"what if band {column.name}",
                    placeholder="Exact values",
                )


def show_releases(assessment: Assessment) -> None:
    found = assessment.privacy_models
    if not found:
        inform(_NOT_COMPUTED)
        return
    if secret := choose("Secret", models.secrets(found), "model secret"):
        show(models.joins(assessment, found, secret))
    show(models.releases(found, secret))


def show_lookalikes(assessment: Assessment) -> None:
    found = assessment.privacy_models
    if not found:
        inform(_NOT_COMPUTED)
        return
    blocks = dict.fromkeys(each.block for each in found.scoreboard)
    charts = [lookalikes.scoreboard(found.scoreboard, block) for block in blocks]
    show_in_pairs(
        [*charts, lookalikes.sparsity(found.sparsity), lookalikes.release_scoreboard(assessment, found)]
    )


def show_differential_privacy(results: Results) -> None:
    declared = any(each.budget for each in results.assessment.generators)
    with st.container():
        show(models.declared_budgets(results.assessment))
        if declared:
            show(models.total_budget(results.assessment))
    space, title = workspace(), "Declare a generator's ε and δ"
    with st.expander(title, expanded=not declared, icon=":material/tune:"):
        if not results.run or missing_step(space):
            needs_data("This")
            return
        show_budgets(space)
        run_button("Run the attacks again", key=f"run again {title}", disabled=not space.is_stale)


main()
