"""The cohort's k, l and t under other columns and bands. Nothing changes until the steward says so."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from pages.sections.models.releases import show_not_computed
from pages.server.visitors import workspace
from pages.server.workspace import Results
from pages.widgets import inputs
from pages.widgets.draw import html, needs_data, show
from pages.widgets.run_buttons import can_run_again, run_button
from pages.widgets.text import plain
from privacy_core.errors import InputError
from privacy_core.presentation.charts import models
from privacy_core.privacy_models.anonymity import what_if
from privacy_core.privacy_models.results import Anonymity
from privacy_core.study.model import Study

_ROLES = {"quasi_identifiers": "Outsiders could know (quasi-identifiers)", "sensitive": "Sensitive"}


@dataclass
class WhatIf:
    """The settings being tried. They last until a run is made with other ones than they started from."""

    started_from: object = None
    tried: dict[str, Any] = field(default_factory=dict)


def show_anonymity(results: Results) -> None:
    settings, saved = results.assessment.settings, results.assessment.privacy_models
    if not results.run:
        if not saved:
            show_not_computed()
        elif saved.cohort:
            _show(saved.cohort)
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
            disabled=state.tried == assessed or not can_run_again(results),
        )
    if table := what_if(study, **state.tried, recursive_c=settings.recursive_c):
        _show(table)
    else:
        st.info("Choose at least one column that outsiders could know.", icon=":material/info:")


def _show(table: Anonymity) -> None:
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

    save_audience = partial(tried.__setitem__, "audience")
    lists, boxes = st.columns(2), st.container(horizontal=True)
    for place, (name, label) in zip(lists, _ROLES.items(), strict=True):
        with place:
            save = partial(save_columns, name)
            inputs.multiselect(
                label, study.clinical_names, tried[name], save, key=f"what if {name}", wrap=True
            )
    with boxes:
        inputs.select(
            "Who will receive the data",
            models.AUDIENCES,
            tried["audience"],
            save_audience,
            key="what if audience",
        )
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
