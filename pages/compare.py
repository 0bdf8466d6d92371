"""Which release to choose, what each is fit for, and what a researcher would find in it."""

from functools import partial

import streamlit as st

from pages.server.visitors import workspace
from pages.server.workspace import Results
from pages.widgets import inputs
from pages.widgets.common import ONWARD, link
from pages.widgets.draw import choose, choose_generator, fold, html, needs_data, open_page, open_report, show
from privacy_core.assessment.result import Assessment
from privacy_core.assessment.run import Run
from privacy_core.presentation.charts import breakdowns, patients, style, usefulness
from privacy_core.presentation.wording import choice, verdicts
from privacy_core.presentation.wording.purposes import TITLES, purposes
from privacy_core.usefulness.contrast import gene_effects
from privacy_core.usefulness.distribution import distribution
from privacy_core.usefulness.features import as_panel

_ACCESS = {
    None: "Not stated, so taken as open",
    "open": "Open: anyone",
    "controlled": "Controlled: named users",
}
_SENSITIVE = {None: "Not stated, so taken as yes", True: "Yes", False: "No"}


def main() -> None:
    results = open_page("Compare")
    assessment = results.assessment

    show_choice(assessment)
    show_fitness(results)
    show(usefulness.trade_off(assessment))
    fold("What a researcher would find", lambda: show_science(results), "biotech")
    fold("Map of patients (confidential)", lambda: show_map(results), "scatter_plot")
    fold("Head to head", lambda: show(breakdowns.pairwise(assessment)), "compare_arrows")


def show_choice(assessment: Assessment) -> None:
    context, allowed = assessment.context, choice.recommended(assessment)
    html("choice", *choice.advice(assessment), bool(allowed))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for field, label, options in (
            ("access", "Who gets the file", _ACCESS),
            ("participation_sensitive", "Is taking part itself sensitive?", _SENSITIVE),
        ):
            save = partial(_answer, field)
            inputs.select(label, options, getattr(context, field), save, key=f"compare {field}", width=270)
        st.space("stretch")
        if not allowed:
            link("Make a protected release", "pages/protect.py", "shield")
        if st.button("Prepare the brief", **ONWARD):
            open_report([*allowed, *verdicts.ranked(assessment), *assessment.generators][0])


def _answer(question: str, value: object) -> None:
    """These are two questions of the brief's form."""
    workspace().answer(**{question: value})


def show_fitness(results: Results) -> None:
    assessment = results.assessment
    rows = [
        (each, choice.obstacle(assessment, each), purposes(assessment, each))
        for each in verdicts.ranked(assessment)
    ]
    html("fitness", assessment, TITLES, rows)
    if results.run and not (assessment.settings.outcome or assessment.settings.survival_event):
        link("Choose the outcome to predict", "pages/columns.py", "tune")


def show_science(results: Results) -> None:
    if results.run:
        _show_release(results.run)
    else:
        needs_data("Comparing a column")
    if survival := usefulness.survival(results.assessment):
        show(survival)


def _show_release(run: Run) -> None:
    with st.container(horizontal=True, gap="medium"):
        chosen = choose_generator(run.assessment, "science_of")
        if chosen is None:
            return
        generator = chosen.name
        releases = {each.replicate: each for each in run.study.releases if each.generator == generator}
        replicate = choose("Release", list(releases), "science_release", lambda at: releases[at].label)
        declared = generator in run.assessment.settings.budgets
        study, release = as_panel(run.study, releases[replicate], declared=declared)
        column = choose("Column", [*study.clinical_names, *study.genes], "science_column")
    look = style.looks(run.assessment)[generator]
    charts = [usefulness.column_chart(distribution(study, release, column), generator, look)]
    contrast = chosen.fidelity.contrast if chosen.fidelity else None
    if contrast and contrast.column and contrast.column in study.clinical_names and study.genes:
        effects = gene_effects(study, release, contrast.column, run.assessment.settings.seed)
        charts.append(usefulness.effects_chart(effects, contrast.column, study.genes, look))
    show(*charts)


def show_map(results: Results) -> None:
    if not results.run:
        needs_data("The map")
    elif generator := choose_generator(results.assessment, "map of"):
        show(patients.projection(results.assessment, generator.name, results.run.projection(generator.name)))


main()
