"""What each of the three criteria and membership came to, for each generator."""

from collections.abc import Iterator, Sequence
from typing import get_args

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.attacks.registry import ATTACKS
from privacy_core.attacks.spec import CopyKind, Criterion
from privacy_core.presentation.charts.curves import published
from privacy_core.presentation.charts.exhibits import Cell, Listing
from privacy_core.presentation.wording import words
from privacy_core.presentation.wording.verdicts import ranked, unassessed
from privacy_core.stats.results import Finding, Result, strength

QUESTIONS: dict[Criterion, str] = {
    "Singling out": "Can the release be used to write a description that fits one real patient and nobody else?",
    "Linkability": "Can the release show that two records, held apart, belong to the same person?",
    "Inference": "Can the release be used to work out a fact about a patient that the attacker did not know?",
    "Membership": "Can the release show that a given person was in the cohort?",
}
NONE_SHOWN = "None shown"
CANNOT_TELL = "Cannot tell"


def strongest(generator: Generator, criterion: Criterion) -> Result | None:
    """The result with the best evidence of a leak, over layers, and over replicates alone and stacked."""
    results = published((*generator.pooled, *generator.stacked))
    return max(
        (each for each in results if ATTACKS[each.attack].criterion == criterion), key=strength, default=None
    )


def findings_on(generator: Generator, criterion: Criterion) -> list[Finding]:
    return [
        each
        for each in generator.findings
        if each.leak_kind and each.attack in ATTACKS and ATTACKS[each.attack].criterion == criterion
    ]


def copy_findings(generator: Generator) -> list[Finding]:
    return [each for each in generator.findings if each.kind in get_args(CopyKind)]


def outcome(generator: Generator, criterion: Criterion) -> str:
    result = strongest(generator, criterion)
    if findings_on(generator, criterion) or (result and result.established):
        return words.YES
    if not result or not result.success:
        return words.NOT_MEASURED
    # Other patients standing in for a holdout can show a leak, but never its absence.
    could_show = generator.reference_kind == "holdout" and result.adjusted_p_value is not None
    return NONE_SHOWN if could_show else CANNOT_TELL


def copy_outcome(generator: Generator) -> str:
    if copy_findings(generator):
        return words.YES
    return NONE_SHOWN if generator.copied else words.NOT_MEASURED


def overview(assessment: Assessment) -> Listing:
    rows = [
        [each.name, *(outcome(each, criterion) for criterion in QUESTIONS), copy_outcome(each)]
        for each in (*ranked(assessment), *unassessed(assessment))
    ]
    notes = meanings(assessment, [cell for row in rows for cell in row[1:]])
    return Listing("Was a leak found?", "", ["Generator", *QUESTIONS, "Copies"], rows, notes)


def meanings(assessment: Assessment, outcomes: Sequence[str]) -> list[str]:
    """A note on each of these outcomes that needs one."""
    notes = {
        NONE_SHOWN: "any gain was within chance or under the tolerance of "
        f"{100 * assessment.settings.leak_tolerance:g}%. It does not prove that there is no leak.",
        CANNOT_TELL: "the attack ran but had no fair comparison, most often for want of a holdout.",
    }
    return [f"“{word}”: {text}" for word, text in notes.items() if word in outcomes]


def strongest_attacks(assessment: Assessment, criterion: Criterion) -> Listing:
    results = [(generator, strongest(generator, criterion)) for generator in ranked(assessment)]
    measured = [(generator, result) for generator, result in results if result and result.success]
    gaps = [(generator.name, words.why_missing(result, "success")) for generator, result in results]
    gaps += [(f"the excess of {each.name}", words.why_missing(result, "excess")) for each, result in measured]
    return Listing(
        "",
        "",
        ["Generator", "Strongest attack", "Success", "Reference", "Excess", "Leak found?"],
        [_row(generator, result, criterion) for generator, result in measured],
        [*_cautions(assessment, [result for _, result in measured]), *words.gap_notes(gaps)],
    )


def _row(generator: Generator, result: Result, criterion: Criterion) -> list[Cell]:
    show = words.success_format(result)
    return [
        generator.name,
        attack_in_words(generator, result),
        words.stated(result, "success", generator, brief=True),
        show(result.reference.value) if result.reference else words.NOT_MEASURED,
        words.stated(result, "excess", generator),
        outcome(generator, criterion),
    ]


def attack_in_words(generator: Generator, result: Result) -> str:
    share = f", using {words.proportion(result.proportion or 1)} of the columns" if result.proportion else ""
    if result.known_genes:
        share = f", knowing {words.knowledge(result)}"
    return words.attack(result) + share + (", all replicates together" if result in generator.stacked else "")


def _cautions(assessment: Assessment, results: Sequence[Result]) -> Iterator[str]:
    tolerance = assessment.settings.leak_tolerance
    if results and any(each.reference_kind == "peer" for each in ranked(assessment)):
        yield (
            "Without a usable holdout the reference is approximate, an AUC or an excess is a lower limit, and "
            "most tests cannot decide. “Unknown” rules nothing out."
        )
    elif any(each.excess and each.excess.low > tolerance and not each.established for each in results):
        yield "An excess can look large and still be luck, since it is the best of many tries."
    if any(each.established and each.at_the_top for each in results):
        yield "A leak of a few patients shows among the highest scores, even where the AUC is near 0.5."
    if any(each.matched_success for each in results):
        yield "The reference uses fewer rows than the release has; the excess allows for that."
    if any(each.established for each in results):
        yield (
            "Figures here are as measured, and are means where there are replicates. A generator's three figures "
            "are of its worst replicate, corrected for being the best of many tries."
        )
