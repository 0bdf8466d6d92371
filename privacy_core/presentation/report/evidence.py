"""What the attacks on one generator came to, by the committee's five questions, and what they did not cover."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.attacks.registry import ATTACKS, METHODS
from privacy_core.attacks.spec import CopyKind, Criterion
from privacy_core.errors import name_list
from privacy_core.presentation.wording import words
from privacy_core.stats.results import Result, strongest

QUESTIONS: dict[Criterion, str] = {
    "Singling out": "Can it be used to describe one real patient and nobody else?",
    "Linkability": "Can it show that two records belong to the same person?",
    "Inference": "Can it be used to work out a fact about a patient?",
    "Membership": "Can it show that a given person was in the cohort?",
}
LEAK, NONE_SHOWN, CANNOT_TELL = "Yes", "None shown", "Cannot tell"


@dataclass(frozen=True)
class Answer:
    heading: str
    question: str
    outcome: str
    evidence: str


def answers(assessment: Assessment, generator: Generator) -> list[Answer]:
    """The three European criteria, membership, and copies."""
    copies = [each.message for each in generator.findings if each.kind in get_args(CopyKind)]
    if copies:
        found = LEAK, " ".join(copies[:2])
    elif generator.copied:
        shown = NONE_SHOWN if generator.risks.records else CANNOT_TELL
        found = shown, "No patient was found among its rows, plainly or in disguise."
    else:
        found = words.NOT_MEASURED, ""
    return [
        *(Answer(each, asked, *_criterion(assessment, generator, each)) for each, asked in QUESTIONS.items()),
        Answer("Copies", "Does it hold real patients' records or identifiers?", *found),
    ]


def _criterion(assessment: Assessment, generator: Generator, criterion: Criterion) -> tuple[str, str]:
    attacks = [name for name, spec in ATTACKS.items() if spec.criterion == criterion]
    if findings := [each for each in generator.findings if each.leak_kind and each.attack in attacks]:
        return LEAK, findings[0].message  # which has its own figures, corrected for luck
    if implied := _implied(generator, criterion):
        return LEAK, implied
    result = strongest(each for each in tested(generator) if each.attack in attacks)
    if not result or not result.success:
        return words.NOT_MEASURED, words.why_missing(result, "success") or ""
    success = words.in_sentence(words.stated(result, "success", generator, brief=True))
    said = f"Best try: {words.in_sentence(attack_in_words(generator, result))}. "
    said += f"{ATTACKS[result.attack].success_label}: {success}"
    if result.reference:
        said += f", against {words.success_format(result)(result.reference.value)} with no leak"
    return outcome(assessment, generator, result), f"{said}."


def _implied(generator: Generator, criterion: Criterion) -> str:
    """What other findings prove, though this criterion's attacks missed it; else empty."""
    is_in_file = generator.leak_kind == "records"
    if criterion == "Inference" and is_in_file and generator.copied and generator.copied.value:
        return "The facts of the patients who were copied can be read in the file."
    if criterion != "Membership":
        return ""
    if is_in_file:
        return "Whoever has their data or identifier in the file is shown to have taken part."
    return " ".join(each.message for each in generator.findings if each.kind == "refuted_epsilon")


def tested(generator: Generator) -> list[Result]:
    """The results that enter the verdict, over replicates alone and stacked."""
    return words.published([*generator.pooled, *generator.stacked])


def outcome(assessment: Assessment, generator: Generator, result: Result) -> str:
    if result.established:
        return LEAK
    if not result.success:
        return words.NOT_MEASURED
    # Other patients standing in for outsiders can show a leak, but never its absence.
    is_fair = generator.reference_kind != "peer" and result.adjusted_p_value is not None
    is_bounded = generator.risks[ATTACKS[result.attack].leak_kind] is not None and not assessment.outdated
    # In a release that leaks, a large excess that misses its test is no comfort.
    is_suspect = (
        generator.leak_kind and result.excess and result.excess.low > assessment.settings.leak_tolerance
    )
    return NONE_SHOWN if is_fair and is_bounded and not is_suspect else CANNOT_TELL


def attack_in_words(generator: Generator, result: Result) -> str:
    said = [words.attack(result)]
    if result.known_genes:
        said.append(f"knowing {words.knowledge(result)}")
    elif result.proportion:
        said.append(f"using {words.proportion(result.proportion)} of the columns")
    if result in generator.stacked:
        said.append("all replicates together")
    return ", ".join(said)


def not_tested(assessment: Assessment, generator: Generator) -> Iterator[str]:
    ran = {name for each in generator.results if each.success for name in (each.attack, each.method)}
    if missing := [spec.title for spec in (*ATTACKS.values(), *METHODS.values()) if spec.name not in ran]:
        yield f"Attacks that were not run or could not be measured: {name_list(map(words.in_sentence, missing))}."
    yield "Attacks other than these, which may be stronger, and an attacker who holds the generator itself."
    yield "This file combined with other releases or outside data, and what it reveals of patients' relatives."
    if generator.reference_kind == "trials":
        yield "Whether the maker used the same settings in the trial runs as for this release."
    elif assessment.cohort.holdout_objection:
        yield assessment.cohort.holdout_objection
    elif generator.reference_kind == "peer":
        yield "The attacks had neither a usable holdout nor trial runs, so they cannot clear a release."
    else:
        yield "Whether the holdout was really kept from the generator."
