"""The steward's form, in the words of the page, the brief and the annex."""

from datetime import date

from privacy_core.assessment.record import Access, Context
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.wording.words import long_date

UNSTATED = "Not stated"
ACCESS: dict[Access | None, str] = {None: UNSTATED, "open": "Open", "controlled": "Controlled"}
YES_OR_NO = {None: UNSTATED, True: "Yes", False: "No"}


def answers(context: Context) -> list[tuple[str, str]]:
    """Each question's label with its answer."""
    sensitive = {
        None: "not stated whether taking part is",
        True: "taking part is",
        False: "taking part is not",
    }
    given = {
        "Purpose": context.purpose,
        "Recipient": context.recipient,
        "Legal basis": context.legal_basis,
        "Controls": context.controls,
        "Access": f"{ACCESS[context.access]}; {sensitive[context.participation_sensitive]} itself sensitive",
    }
    return [(label, answer.strip() or UNSTATED) for label, answer in given.items()]


def overdue(context: Context) -> str:
    """A sentence that says so if the date for review has passed; else empty."""
    if context.review_date is None or context.review_date >= date.today():
        return ""
    return f"The date for review, {long_date(context.review_date)}, has passed."


def byline(assessment: Assessment) -> str:
    when = f" on {long_date(assessment.created_at)}" if assessment.created_at else ""
    tool = f"Cohort Audit {assessment.versions.get('cohort-audit', '')}".strip()
    return f"Assessed{when} with {tool}" + (f". Prepared by {assessment.author}" if assessment.author else "")
