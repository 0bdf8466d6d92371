"""Which patients and groups a generator exposes. It shows real patients."""

from functools import partial

import streamlit as st

from pages.server.workspace import Results
from pages.widgets.common import download, inform, row
from pages.widgets.draw import (
    choose,
    choose_generator,
    html,
    needs_data,
    open_page,
    sections,
    show,
    show_in_pairs,
    switch,
)
from privacy_core.assessment.facts import Generator
from privacy_core.assessment.run import Run
from privacy_core.assessment.summarise import OUTLIERS
from privacy_core.presentation.charts import breakdowns, patients
from privacy_core.presentation.charts.exhibits import Listing
from privacy_core.presentation.report import exposed_csv

_VIEWS = {"nearest": "The nearest row", "recovered": "What can be recovered"}
_SCROLLS_FROM = 9  # rows
_LIST_HEIGHT, _PATIENT_HEIGHT = 504, 476  # pixels, so that the two end level


def main() -> None:
    results = open_page(
        "Patients", style=".ca-table td { min-width: 6.6em; } .ca-table td:first-child { min-width: 9.5em; }"
    )
    st.warning(
        "**Confidential.** This page shows real patients. Keep it off the projector; the report leaves them out.",
        icon=":material/visibility_off:",
    )
    with row(gap="medium", wrap=False):
        generator = choose_generator(results.assessment, "patients of")
        if generator is None:
            inform("No release could be assessed. The Results page says why.")
            st.stop()
        html("verdict", results.assessment, generator)
    sections(
        "patients",
        {
            "Exposed patients": partial(show_patients, results, generator),
            "Groups and columns": partial(show_groups, results, generator),
        },
    )


def show_patients(results: Results, generator: Generator) -> None:
    if not results.run:
        needs_data("The list of patients")
        return
    everyone = results.run.exposed_patients(generator.name)
    exposed = everyone[everyone["Exposed"]]
    listing = patients.exposed_list(generator, exposed, len(everyone))
    # A leak can reach everyone and so single nobody out. Then any patient shows what it means.
    names = (everyone if exposed.empty else exposed)["Patient"].head(patients.MOST_LISTED).to_dict()
    if exposed.empty and generator.verdict != "leak":
        show(listing)
        return
    left, right = st.columns([3, 5], gap="medium")
    with left:
        if not exposed.empty:
            content = partial(exposed_csv, {generator.name: exposed})
            download("Download this list", content, "CONFIDENTIAL-exposed-patients.csv")
        _show_scrolling(listing, _LIST_HEIGHT)
    with right:
        _show_patient(results.run, generator, names)


def _show_patient(run: Run, generator: Generator, names: dict[int, str]) -> None:
    """It opens on the view that shows this generator's kind of leak."""
    views = ["nearest", "recovered"] if generator.leak_kind != "attributes" else ["recovered", "nearest"]
    with st.container(horizontal=True):
        patient = choose(
            "Look at one patient", list(names), f"patient of {generator.name}", names.__getitem__, 220
        )
        view = "nearest"
        if run.study.genes:
            view = switch("Show", {each: _VIEWS[each] for each in views}, f"view of {generator.name}")
    if view == "nearest":
        listing = patients.beside_nearest(names[patient], run.beside_nearest(generator.name, patient))
    else:
        listing = patients.completed(names[patient], run.completed(generator.name, patient))
    _show_scrolling(listing, _PATIENT_HEIGHT)


def _show_scrolling(listing: Listing, height: int) -> None:
    with st.container(gap="xxsmall"):
        html("lead", listing)
        with st.container(height=height if len(listing.rows) >= _SCROLLS_FROM else "content", border=False):
            html("rows", listing)
        html("notes", listing)


def show_groups(results: Results, generator: Generator) -> None:
    run = results.run
    if run:
        columns = [OUTLIERS, *(each.name for each in run.study.clinical if each.kind == "category")]
    else:
        columns = [risk.column for risk in generator.groups]
    column = choose(
        "Group the patients by",
        list(dict.fromkeys(columns)),
        "groups by",
        lambda name: "How unusual they are" if name == OUTLIERS else name,
    )
    if run:
        risks = run.risk_by_group(generator.name, column)
    else:
        risks = tuple(risk for risk in generator.groups if risk.column == column)
    show(breakdowns.by_group(results.assessment, generator.name, column, risks))
    if not run:
        needs_data("Grouping by other columns")
    show_in_pairs(breakdowns.by_column(results.assessment, generator))


main()
