"""The brief's form. Its answers are kept in the result, so that they are saved and reopened with it."""

from functools import partial
from typing import Any

import streamlit as st

from pages.server.visitors import workspace
from pages.widgets import inputs
from pages.widgets.common import warn
from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.report import form
from privacy_core.protect.review import DOMAIN_QUESTION, UNLESS_PUBLIC


def ask_context(assessment: Assessment, generator: Generator) -> None:
    def field(name: str) -> tuple[Any, inputs.Save]:
        return getattr(assessment, name), lambda value: workspace().amend(**{name: value})

    def answer(name: str) -> tuple[Any, inputs.Save]:
        return getattr(assessment.context, name), partial(_answer, name)

    one, other = st.columns(2)
    with one:
        inputs.text("Title", *field("title"), key="report title", max_chars=150)
        inputs.text("Recipient", *answer("recipient"), key="recipient", placeholder="Who will get the file")
    with other:
        inputs.text("Your name", *field("author"), key="author", max_chars=150, placeholder="Name and role")
        inputs.date("Review by", *answer("review_date"), key="review date")
    if overdue := form.overdue(assessment.context):
        warn(overdue)
    one, other = st.columns(2)
    with one:
        inputs.text("Purpose", *answer("purpose"), key="purpose", placeholder="What it will be used for")
        inputs.select("Access", form.ACCESS, *answer("access"), key="access")
    with other:
        inputs.text(
            "Legal basis or consent",
            *answer("legal_basis"),
            key="legal basis",
            placeholder="What allows this use",
        )
        inputs.select(
            "Is taking part itself sensitive?",
            form.YES_OR_NO,
            *answer("participation_sensitive"),
            key="participation",
            help="It is, if being in this cohort reveals a diagnosis or anything else that a patient may keep private.",
        )
    if generator.budget and generator.budget.proof:
        inputs.select(
            f"For a protected release: {DOMAIN_QUESTION[0].lower()}{DOMAIN_QUESTION[1:]}",
            form.YES_OR_NO,
            *answer("domain_is_public"),
            key="domain is public",
            help=UNLESS_PUBLIC,
        )
    inputs.text(
        "Controls in place",
        *answer("controls"),
        key="controls",
        placeholder="Such as a contract, or named users",
    )
    inputs.text_area(
        "Notes", *field("notes"), key="notes", height=68, placeholder="For the annex. Name no patient."
    )


def _answer(name: str, value: object) -> None:
    space = workspace()
    if space.results:
        space.amend(context=space.results.assessment.context.model_copy(update={name: value}))
