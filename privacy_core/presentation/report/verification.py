"""Whether a file that is about to go out is the approved one."""

from dataclasses import dataclass
from typing import Literal

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.record import Decision
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.report.form import overdue
from privacy_core.presentation.wording import words
from privacy_core.presentation.wording.recommendation import may_be_shared
from privacy_core.presentation.wording.summary import verdict_of

_REAL = "it holds real patients"
_NEVER_SENT = {
    "cohort": f"a file of the cohort: {_REAL}",
    "holdout": f"a file of the holdout: {_REAL}",
    "trial": "the output of a trial run, made only to test the generator",
}


@dataclass(frozen=True)
class Verification:
    lines: list[str]  # the answer first
    light: Literal["green", "amber", "red"] = "red"
    is_assessed: bool = False
    is_approved: bool = False


def verification(assessment: Assessment, name: str, sha256: str) -> Verification:
    """What `assessment` says of the file called `name`. Green takes an approval that the evidence supports."""
    roles = {file.role for file in assessment.inputs if file.sha256 == sha256}
    generators = [
        each
        for each in assessment.generators
        if any(file.sha256 == sha256 for release in assessment.release_files(each.name) for file in release)
    ]
    found = [f"{each.name}: {verdict_of(each)}. {each.summary}" for each in generators]
    if barred := [what for role, what in _NEVER_SENT.items() if role in roles]:
        answer = f"No: {name} is {barred[0]}. Do not send it."
        return Verification([answer, *found], is_assessed=bool(generators))
    decision = assessment.decision_on([sha256])
    doubts = list(filter(None, [assessment.outdated, overdue(assessment.context)]))
    if decision is None:
        if not generators:
            return Verification([f"No: {name} was not assessed. {_why_not(assessment, bool(roles))}"])
        answer = (
            f"No: {name} is, byte for byte, a release that was assessed, but no decision on it is recorded."
        )
        leaks = any(each.verdict == "leak" for each in generators)
        return Verification([answer, *found, *doubts], "red" if leaks else "amber", is_assessed=True)
    rest = [*(found or ["It was not assessed in this run."]), *_as_recorded(decision), *doubts]
    if not decision.is_approval:
        answer = f"No: the committee did not approve {name}. Do not send it."
        return Verification([answer, *rest], is_assessed=bool(generators))
    objection = next(filter(None, (_objection(assessment, each) for each in generators)), "")
    answer = f"Yes: {name} is, byte for byte, the approved file{objection}."
    light: Literal["green", "amber"] = "green" if generators and not (objection or doubts) else "amber"
    return Verification([answer, *rest], light, bool(generators), is_approved=True)


def _objection(assessment: Assessment, generator: Generator) -> str:
    if generator.verdict == "leak":
        return ", but it leaks"
    is_cleared = generator.verdict == "no_leak_found" or may_be_shared(assessment, generator)
    return "" if is_cleared else ", but the tests could not clear it"


def _as_recorded(decision: Decision) -> list[str]:
    who = f" by {decision.decided_by}" if decision.decided_by else ""
    when = f" on {words.long_date(decision.decided_on)}" if decision.decided_on else ""
    kind = "Condition" if decision.is_approval else "Reason"
    ruling = f"Decision{who}{when}: {words.RULINGS[decision.ruling].lower()}."
    return [ruling, *(f"{kind}: {line}" for line in decision.lines)]


def _why_not(assessment: Assessment, was_given: bool) -> str:
    if was_given:
        return "It was given as a release but could not be used, so no verdict applies to it."
    if not any(file.role == "release" for file in assessment.inputs):
        return "This result was made from DataFrames, so it knows no file. Give `assess` the file's path."
    return (
        "It differs from every release in this result, so no verdict applies to it. Saving a table again is "
        "enough to change it: assess the file as it will go out."
    )
