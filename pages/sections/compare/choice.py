"""The release to choose under the stated access, and what each is fit for."""

from functools import partial

import streamlit as st

from pages.server.visitors import workspace
from pages.server.workspace import Results
from pages.widgets import inputs
from pages.widgets.draw import html, link, open_report
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.wording import choice, verdicts
from privacy_core.presentation.wording.purposes import TITLES, purposes

_ACCESS = {
    None: "Not stated, so taken as open",
    "open": "Open: anyone",
    "controlled": "Controlled: named users",
}
_SENSITIVE = {None: "Not stated, so taken as yes", True: "Yes", False: "No"}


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
        if st.button(
            "Prepare the brief", type="primary", icon=":material/arrow_forward:", icon_position="right"
        ):
            open_report([*allowed, *verdicts.ranked(assessment), *assessment.generators][0])


def _answer(field: str, value: object) -> None:
    """These are two questions of the brief's form."""
    space = workspace()
    if space.results:
        space.amend(context=space.results.assessment.context.model_copy(update={field: value}))


def show_fitness(results: Results) -> None:
    assessment = results.assessment
    rows = [
        (each, choice.obstacle(assessment, each), purposes(assessment, each))
        for each in verdicts.ranked(assessment)
    ]
    html("fitness", assessment, TITLES, rows)
    if results.run and not (assessment.settings.outcome or assessment.settings.survival_event):
        link("Choose the outcome to predict", "pages/columns.py", "tune")
