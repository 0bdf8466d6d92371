"""The cohort's k, l and t under other columns and bands. Nothing changes until the steward says so."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from pages.sections.models.privacy_models import show_not_computed
from pages.server.visitors import workspace
from pages.server.workspace import Results
from pages.widgets import inputs
from pages.widgets.draw import html, needs_data, show
from pages.widgets.rerun import can_run_again, run_button
from pages.widgets.text import plain
from privacy_core.errors import InputError
from privacy_core.presentation.charts import models
from privacy_core.privacy_models.anonymity import what_if
from privacy_core.privacy_models.results import Anonymity
from privacy_core.study.model import Study


@dataclass
class WhatIf:
    """The settings being tried. They last until a run is made with other ones than they started from."""

    started_from: object = None
    tried: dict[str, Any] = field(default_factory=dict)


def show_what_if(results: Results) -> None:
    settings, saved = results.assessment.settings, results.assessment.privacy_models
    if not results.run:
        if not saved:
            show_not_computed()
        elif saved.cohort:
            _show_crowds(saved.cohort)
            show(models.diversity_by_secret(saved.cohort))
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
    left, right = st.columns([2, 3], gap="medium")
    with left, st.container(border=True):
        _choose(study, state.tried)
        run_button(
            "Assess the releases this way",
            state.tried | {"privacy_models": True},
            type="secondary",
            help="Keeps these choices and runs the attacks again.",
            disabled=state.tried == assessed or not can_run_again(results),
        )
    table = what_if(study, **state.tried, recursive_c=settings.recursive_c)
    with right:
        if not table:
            st.info("Choose at least one column that outsiders could know.", icon=":material/info:")
            return
        _show_crowds(table)
    show(models.diversity_by_secret(table))


def _show_crowds(table: Anonymity) -> None:
    html("tiles", models.tiles(table))
    show(models.class_sizes(table))


def _choose(study: Study, tried: dict[str, Any]) -> None:
    def save_columns(name: str, columns: list[str]) -> None:
        tried[name] = tuple(columns)

    def save_band(column: str, width: float | None) -> None:
        if width is not None and width < 0:
            raise InputError("A band cannot have a negative width.")
        tried["bands"] = {name: each for name, each in (tried["bands"] | {column: width}).items() if each}

    save_audience = partial(tried.__setitem__, "audience")
    inputs.select(
        "Who will receive the data",
        models.AUDIENCES,
        tried["audience"],
        save_audience,
        key="what if audience",
    )
    labels = {"quasi_identifiers": "Outsiders could know (quasi-identifiers)", "sensitive": "Sensitive"}
    for name, label in labels.items():
        save = partial(save_columns, name)
        inputs.multiselect(label, study.clinical_names, tried[name], save, key=f"what if {name}", wrap=True)
    for column in study.clinical:
        if column.kind != "category" and any(column.name in tried[name] for name in labels):
            inputs.optional_number(
                plain(f"Widen {column.name} into bands of{' (days)' * (column.kind == 'date')}"),
                tried["bands"].get(column.name),
                partial(save_band, column.name),
                key=f"what if band {column.name}",
                placeholder="Exact values",
            )
