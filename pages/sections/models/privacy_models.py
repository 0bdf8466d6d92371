"""The Privacy models page's tabs on releases, look-alikes and differential privacy."""

import streamlit as st

from pages.server.workspace import Results
from pages.widgets import declarations
from pages.widgets.draw import choose, needs_data, show, show_in_pairs, switch
from pages.widgets.rerun import offer_setting
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts import budgets, lookalikes, models
from privacy_core.privacy_models.scoreboard import cohort_scoreboard


def show_not_computed() -> None:
    st.info(
        "Not measured. The privacy models were switched off on the Attacks page, or failed: the Results page "
        "then has a warning.",
        icon=":material/info:",
    )


def show_releases(assessment: Assessment) -> None:
    found = assessment.privacy_models
    if not found:
        return
    st.header("Each release", anchor=False)
    if secret := choose("Secret", models.secrets(found), "model secret"):
        show(models.joins(assessment, secret))
    elif found.cohort:
        st.info("Mark a sensitive column to see what a join gives away.", icon=":material/info:")
    show(models.anonymity(found))
    if secret:
        show(models.diversity(found, secret))


def show_lookalikes(results: Results) -> None:
    assessment = results.assessment
    found, settings = assessment.privacy_models, assessment.settings
    if not found:
        show_not_computed()
        return
    boards = found.scoreboard
    if results.run:
        wrong = st.select_slider(
            "Share of the attacker's facts that are wrong",
            sorted({step / 20 for step in range(11)} | {settings.wrong_facts}),
            settings.wrong_facts,
            format_func=lambda share: f"{share * 100:g}%",
            width=420,
        )
        if wrong != settings.wrong_facts:
            boards = cohort_scoreboard(results.run.study, settings, wrong)
    charts = [lookalikes.scoreboard(boards, block) for block in dict.fromkeys(each.block for each in boards)]
    show_in_pairs(charts)
    left, right = st.columns(2, gap="medium")
    with left:
        show(lookalikes.sparsity(found.sparsity))
    with right:
        place = st.container()
        scoring = switch("The attacker's way of scoring rows", lookalikes.SCORINGS, "scoring")
    with place:
        show(lookalikes.release_scoreboard(assessment, scoring))
    if not results.run:
        needs_data("Changing the share of wrong facts")


def show_budgets(results: Results) -> None:
    declared = any(each.budget for each in results.assessment.generators)
    with st.container():
        show(budgets.claims(results.assessment))
        if declared:
            show(budgets.total(results.assessment))
    offer_setting(results, "Declare a generator's ε and δ", declarations.show_budgets, unset=not declared)
