"""The steward's form and the committee's decision, in the words of the page, the brief and the report."""

from dataclasses import dataclass

from privacy_core.assessment.record import Access, Context, Ruling
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.report.attempts import long_date

UNSTATED = "Not stated"
ACCESS: dict[Access | None, str] = {None: UNSTATED, "open": "Open", "controlled": "Controlled"}
YES_OR_NO = {None: UNSTATED, True: "Yes", False: "No"}
RULINGS: dict[Ruling, str] = {
    "approved": "Approved",
    "approved_with_conditions": "Approved with conditions",
    "more_evidence_needed": "More evidence needed",
    "not_approved": "Not approved",
}


@dataclass(frozen=True)
class DecisionBox:
    """Blank until a decision is recorded. A signature is always made by hand."""

    choices: list[tuple[str, bool]]
    conditions: str = ""
    name: str = ""
    date: str = ""


def answers(context: Context) -> list[tuple[str, str]]:
    """Each question's label with its answer."""
    given = {
        "Purpose": context.purpose,
        "Recipient": context.recipient,
        "Controls": context.controls,
        "Access": ACCESS[context.access],
        "Taking part is sensitive": YES_OR_NO[context.participation_sensitive],
        "Review by": long_date(context.review_date),
    }
    if context.domain_is_public is not None:  # it is asked only of a protected release
        given["Domain is public"] = YES_OR_NO[context.domain_is_public]
    return [(label, answer.strip() or UNSTATED) for label, answer in given.items()]


def decision_on(assessment: Assessment, generator: str | None = None) -> DecisionBox:
    """The recorded decision if it is on this generator; with none named, whichever it is on."""
    decision = assessment.decision
    if not decision or generator not in (None, decision.generator):
        return DecisionBox([(wording, False) for wording in RULINGS.values()])
    choices = [(wording, ruling == decision.ruling) for ruling, wording in RULINGS.items()]
    conditions = decision.conditions if generator else f"On {decision.generator}. {decision.conditions}"
    return DecisionBox(choices, conditions, decision.decided_by, long_date(decision.decided_on))


def byline(assessment: Assessment, author: str) -> str:
    when = f" on {long_date(assessment.created_at)}" if assessment.created_at else ""
    tool = f"Cohort Audit {assessment.versions.get('cohort-audit', '')}".strip()
    return f"Assessed{when} with {tool}" + (f". Prepared by {author}" if author else "")
