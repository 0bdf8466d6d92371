"""What the brief says was found, and what it says was not looked at."""

from collections.abc import Iterator
from dataclasses import dataclass

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.attacks.registry import ATTACKS, METHODS
from privacy_core.attacks.spec import Criterion
from privacy_core.errors import name_list
from privacy_core.presentation.report import criteria
from privacy_core.presentation.wording import words

_TONES = {words.YES: "leak", criteria.NONE_SHOWN: "no_leak_found"}


@dataclass(frozen=True)
class Answer:
    heading: str
    question: str
    outcome: str
    tone: str
    evidence: str = ""
    figures: str = ""


def by_criterion(assessment: Assessment, generator: Generator) -> list[Answer]:
    """The three criteria, membership, and copies."""
    copies = " ".join(each.message for each in criteria.copy_findings(generator)[:2])
    quiet = "No patient was found among its rows, plainly or in disguise." if generator.copied else ""
    question = "Does the release hold real patients' records or identifiers?"
    return [
        *(_criterion(assessment, generator, each) for each in criteria.QUESTIONS),
        _answer("Copies", question, criteria.copy_outcome(generator), copies or quiet),
    ]


def _criterion(assessment: Assessment, generator: Generator, criterion: Criterion) -> Answer:
    result, findings = criteria.strongest(generator, criterion), criteria.findings_on(generator, criterion)
    figures = words.why_missing(result, "success") or ""
    if result and result.success:
        show, spec = words.success_format(result), ATTACKS[result.attack]
        figures = f"Best try: {words.in_sentence(criteria.attack_in_words(generator, result))}. "
        figures += f"{spec.success_label}: {words.in_sentence(words.stated(result, 'success', generator, brief=True))}"
        figures += f", against {show(result.reference.value)} with no leak." if result.reference else "."
    evidence = findings[0].message if findings else ""
    if findings:  # which has its own figures, corrected for luck
        figures = f"Found by: {words.in_sentence(words.finding_title(findings[0]))}."
    outcome = criteria.outcome(generator, criterion)
    if outcome == criteria.NONE_SHOWN and assessment.outdated:
        outcome = criteria.CANNOT_TELL
    if outcome == criteria.NONE_SHOWN and generator.verdict == "inconclusive":  # in no colour of a pass
        return Answer(criterion, criteria.QUESTIONS[criterion], outcome, "inconclusive", evidence, figures)
    return _answer(criterion, criteria.QUESTIONS[criterion], outcome, evidence, figures)


def _answer(heading: str, question: str, outcome: str, evidence: str = "", figures: str = "") -> Answer:
    return Answer(heading, question, outcome, _TONES.get(outcome, "inconclusive"), evidence, figures)


def not_tested(assessment: Assessment, generator: Generator) -> Iterator[str]:
    measured = [result for result in generator.results if result.success]
    ran = {name for result in measured for name in (result.attack, result.method)}
    missing = [spec.title for spec in (*ATTACKS.values(), *METHODS.values()) if spec.name not in ran]
    if missing:
        yield f"Attacks that were not run or could not be measured: {name_list(map(words.in_sentence, missing))}."
    if assessment.cohort.holdout_objection or generator.reference_kind == "peer":
        yield (
            assessment.cohort.holdout_objection
            or "The attacks had no usable holdout, so they can clear nothing."
        )
    yield "Attacks other than these, which may be stronger, and an attacker who holds the generator itself."
    yield "This file combined with other releases or outside data, and what it reveals of patients' relatives."
    yield "Whether the holdout was really kept from the generator, and whether the controls work."
