"""The fifth step: the brief's form, the documents and the committee's decision."""

from typing import Any

import streamlit as st

from pages.sections.report import decision, documents
from pages.server.visitors import workspace
from pages.widgets import inputs
from pages.widgets.common import warn
from pages.widgets.draw import open_page
from privacy_core.assessment.facts import Generator
from privacy_core.assessment.record import Context
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.report import form
from privacy_core.protect.review import DOMAIN_QUESTION, UNLESS_PUBLIC


def main() -> None:
    results = open_page(
        "Report and decision", "Take one file to the ethics committee, and record what it decides."
    )
    left, right = st.columns([3, 2], gap="large")
    with right:
        generator = documents.offer_documents(results.assessment)
        documents.offer_files(results)
    with left:
        show_form(results.assessment, generator)
    left, right = st.columns([3, 2], gap="large")
    with left:
        decision.record_decision(results.assessment, generator)
    with right:
        decision.check_outgoing_file(results.assessment)
    decision.show_attempts(results.assessment, generator)


def show_form(assessment: Assessment, generator: Generator) -> None:
    """Its answers are kept in the result, so that they are saved and reopened with it."""
    space = workspace()

    def field(name: str) -> tuple[Any, inputs.Save]:
        is_context = name in Context.model_fields
        save = space.answer if is_context else space.amend
        return getattr(assessment.context if is_context else assessment, name), lambda value: save(
            **{name: value}
        )

    one, other = st.columns(2)
    with one:
        inputs.text("Title", *field("title"), key="report title", max_chars=150)
        inputs.text("Recipient", *field("recipient"), key="recipient", placeholder="Who will get the file")
    with other:
        inputs.text("Your name", *field("author"), key="author", max_chars=150, placeholder="Name and role")
        inputs.date("Review by", *field("review_date"), key="review date")
    if overdue := form.overdue(assessment.context):
        warn(overdue)
    one, other = st.columns(2)
    with one:
        inputs.text("Purpose", *field("purpose"), key="purpose", placeholder="What it will be used for")
        inputs.select("Access", form.ACCESS, *field("access"), key="access")
    with other:
        inputs.text(
            "Legal basis or consent",
            *field("legal_basis"),
            key="legal basis",
            placeholder="What allows this use",
        )
        inputs.select(
            "Is taking part itself sensitive?",
            form.YES_OR_NO,
            *field("participation_sensitive"),
            key="participation",
            help="It is, if being in this cohort reveals a diagnosis or anything else that a patient may keep private.",
        )
    if generator.budget and generator.budget.proof:
        label = f"For a protected release: {DOMAIN_QUESTION[0].lower()}{DOMAIN_QUESTION[1:]}"
        inputs.select(
            label, form.YES_OR_NO, *field("domain_is_public"), key="domain is public", help=UNLESS_PUBLIC
        )
    inputs.text(
        "Controls in place",
        *field("controls"),
        key="controls",
        placeholder="Such as a contract, or named users",
    )
    inputs.text_area(
        "Notes", *field("notes"), key="notes", height=68, placeholder="For the annex. Name no patient."
    )


main()
