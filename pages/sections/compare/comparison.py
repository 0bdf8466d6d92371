"""What each release is still good for, and how the generators differ."""

import streamlit as st

from pages.sections.compare.science import show_science
from pages.server import setup
from pages.server.workspace import Results, Workspace
from pages.widgets import fields
from pages.widgets.draw import choose_generator, choose_image_format, html, needs_data, show, switch
from pages.widgets.rerun import offer_setting
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts import comparison, grids, patients


def show_usefulness(results: Results) -> None:
    html("leaderboard", results.assessment)
    with st.container(border=True, gap="xsmall"):
        show(comparison.trade_off(results.assessment))
        choose_image_format()
    show(comparison.fidelity(results.assessment))
    offer_setting(results, "Choose an outcome to predict", _choose_outcome, unset=False)


def _choose_outcome(space: Workspace) -> None:
    fields.one_of(
        "outcome",
        "Outcome to predict",
        "A model learns it from each release, and is then tested on real patients.",
        {None: "None"} | {name: name for name in setup.clinical_names(space)},
    )


def show_research(results: Results) -> None:
    show_science(results)
    fold = st.expander(
        "Map of patients (confidential)", key="map", icon=":material/scatter_plot:", on_change="rerun"
    )
    if fold.open:
        with fold:
            _show_map(results)


def _show_map(results: Results) -> None:
    if not results.run:
        needs_data("The map")
    elif generator := choose_generator(results.assessment, "map of"):
        show(patients.projection(results.assessment, generator.name, results.run.projection(generator.name)))


def show_pairs(assessment: Assessment) -> None:
    measures = {"worst_leak": "Size of the leak", "privacy_score": "Privacy Score"}
    show(grids.pairwise(assessment, switch("Compare by", measures, "pairs by")))
