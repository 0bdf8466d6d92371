"""The Privacy models page's tabs on releases, look-alikes and differential privacy."""

import streamlit as st

from pages.server.workspace import Results
from pages.widgets import declarations
from pages.widgets.draw import choose, show, show_in_pairs
from pages.widgets.run_buttons import offer_setting
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts import intervals, lookalikes, models


def show_not_computed() -> None:
    st.info(
        "Not measured. The privacy models were switched off on the Attacks page, or failed: the Results page "
        "then has a warning.",
        icon=":material/info:",
    )


def show_releases(assessment: Assessment) -> None:
    found = assessment.privacy_models
    if not found:
        show_not_computed()
        return
    if secret := choose("Secret", models.secrets(found), "model secret"):
        show(intervals.joins(assessment, found, secret))
    show(models.releases(found, secret))


def show_lookalikes(assessment: Assessment) -> None:
    found = assessment.privacy_models
    if not found:
        show_not_computed()
        return
    blocks = dict.fromkeys(each.block for each in found.scoreboard)
    charts = [lookalikes.scoreboard(found.scoreboard, block) for block in blocks]
    show_in_pairs(
        [*charts, lookalikes.sparsity(found.sparsity), lookalikes.release_scoreboard(assessment, found)]
    )


def show_budgets(results: Results) -> None:
    declared = any(each.budget for each in results.assessment.generators)
    with st.container():
        show(models.declared_budgets(results.assessment))
        if declared:
            show(models.total_budget(results.assessment))
    offer_setting(results, "Declare a generator's ε and δ", declarations.show_budgets, unset=not declared)
