"""The generators side by side: their order, the headline, and what the verdicts rest on."""

from dataclasses import dataclass

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.errors import counted, name_list
from privacy_core.presentation.wording import words
from privacy_core.presentation.wording.summary import UNTESTED, label, summary_of

MEANINGS = {
    "leak": "An attack learned more about the cohort's patients than chance or the wider population explains, "
    "or patients were copied.",
    "inconclusive": "No leak showed, but the assessment could have missed even a large one. This is not a pass.",
    "no_leak_found": "Every attack ran and none found a leak of a size that this cohort could reveal.",
}
_REFERENCES = {
    "holdout": "Each attack is also run on held-out patients, whom the generator never saw. Only what it gains "
    "on the cohort's own patients counts as a leak.",
    "trials": "Each attack is run on trial releases made with and without each patient. Only what it gains when "
    "the patient was in counts as a leak.",
    "peer": "With no usable holdout or trial runs, other real patients stand in for a leak-free release. That "
    "gives lower limits: it can show a leak but cannot clear a release.",
}
_LONGEST_REASON = 60  # words; a longer one is left to the findings


@dataclass(frozen=True)
class Tier:
    """The generators that share a verdict and a kind of leak, and what to do about them."""

    generators: list[Generator]
    advice: str
    remark: str
    needs_trials: bool = False  # it is inconclusive, and has neither a usable holdout nor trial runs


def ranked(assessment: Assessment) -> list[Generator]:
    """Least leaky first, without those of which nothing could be assessed."""
    assessed = (each for each in assessment.generators if is_assessed(each))
    return sorted(assessed, key=lambda each: each.rank)


def unassessed(assessment: Assessment) -> list[Generator]:
    """Those whose files could not be used. Each one's summary says why."""
    return [each for each in assessment.generators if not is_assessed(each)]


def is_assessed(generator: Generator) -> bool:
    """A file that could not be attacked can still be found to hold real patients."""
    return bool(generator.replicates) or generator.verdict == "leak"


def tiers(assessment: Assessment) -> list[Tier]:
    """In the order of `ranked`."""
    alike: dict[str, list[Generator]] = {}
    for generator in ranked(assessment):
        alike.setdefault(label(generator), []).append(generator)
    return [_tier(generators) for generators in alike.values()]


def _tier(generators: list[Generator]) -> Tier:
    first = generators[0]
    if first.leak_kind:
        return Tier(generators, summary_of(first).advice, UNTESTED if first.is_at_least else "")
    if first.verdict == "no_leak_found":
        return Tier(generators, "Take it to the committee.", "Stronger attacks might still find one.")
    lacks_outsiders = any(each.reference_kind == "peer" for each in generators)
    advice = (
        "This is not a pass: add trial runs on the Data page." if lacks_outsiders else "This is not a pass."
    )
    if len({each.summary for each in generators}) == 1 and len(first.summary.split()) <= _LONGEST_REASON:
        return Tier(generators, advice, first.summary, lacks_outsiders)
    return Tier(generators, advice, "The Findings tab says why.", lacks_outsiders)


def decided(assessment: Assessment, generator: Generator) -> str:
    """The committee's decision on its files in a line; empty if none is recorded."""
    decision = assessment.decision_on(assessment.hashes_of(generator.name))
    if not decision:
        return ""
    who = f" by {words.shortened(decision.decided_by, 60)}" if decision.decided_by else ""
    when = f" on {decision.decided_on.isoformat()}" if decision.decided_on else ""
    return f"Decision{who}{when}: {words.RULINGS[decision.ruling]}"


def unmeasured(assessment: Assessment) -> list[str]:
    """A sentence for each reason why some of the three figures are missing."""
    reasons = dict.fromkeys(why for each in ranked(assessment) for why in each.unmeasured_risks.values())
    distinct = [reason for reason in reasons if sum(reason in other for other in reasons) == 1]
    return [f"{words.NOT_MEASURED}. {reason}" for reason in distinct]


def headline(assessment: Assessment) -> tuple[str, str]:
    """The worst verdict, and a line on all the generators."""
    generators = ranked(assessment)
    leaking, unsure, clear = (sum(each.verdict == kind for each in generators) for kind in MEANINGS)
    worst = "leak" if leaking else "no_leak_found" if clear and not unsure else "inconclusive"
    if not generators:
        return worst, "No release could be assessed"
    if len(generators) == 1:
        titles = {"leak": "{} gives patients away", "inconclusive": "{} could not be cleared"}
        return worst, titles.get(worst, "No leak was found in {}").format(generators[0].name)
    if leaking == len(generators):
        return worst, "Every generator gives patients away"
    if leaking:
        verb = "gives" if leaking == 1 else "give"
        return worst, f"{leaking} of {len(generators)} generators {verb} patients away"
    if unsure and clear:
        return worst, "No leak showed, but not every generator could be cleared"
    return worst, "No generator could be cleared" if unsure else "No leak was found"


def patients(assessment: Assessment) -> str:
    """Such as "96 real patients"."""
    return counted(
        assessment.cohort.patients, "simulated patient" if assessment.simulated else "real patient"
    )


def scope(assessment: Assessment) -> str:
    cohort = assessment.cohort
    layered = f"{cohort.genes:,} features in {len(cohort.layers)} layers"
    columns = [counted(len(cohort.clinical), "clinical column")]
    if cohort.genes:
        columns.append(layered if len(cohort.layers) > 1 else counted(cohort.genes, "gene"))
    releases = sum(len(each.replicates) for each in assessment.generators)
    on_trials = [each.name for each in ranked(assessment) if each.reference_kind == "trials"]
    references = [f"Trial runs are the reference for {name_list(on_trials)}."] if on_trials else []
    if cohort.holdout_patients:
        unused = "" if cohort.holdout_usable else ", but could not be used"
        references.append(f"{cohort.holdout_patients:,} more patients were held out{unused}.")
    return (
        f"{counted(releases, 'synthetic release')} from {counted(len(ranked(assessment)), 'generator')}, "
        f"tested against {patients(assessment)} with {' and '.join(columns)}. "
        f"{' '.join(references) or 'No patients were held out.'}"
    )


def references(assessment: Assessment) -> list[str]:
    """A sentence for each kind of reference in use. Where there are several, each names its generators."""
    by_kind: dict[str, list[str]] = {}
    for generator in ranked(assessment):
        by_kind.setdefault(generator.reference_kind, []).append(generator.name)
    if len(by_kind) < 2:
        return [_REFERENCES[kind] for kind in by_kind]
    return [f"{name_list(names)}: {words.in_sentence(_REFERENCES[kind])}" for kind, names in by_kind.items()]


def score_anchors(assessment: Assessment) -> str:
    copy, peers = assessment.cohort.copy_score, assessment.cohort.peer_score
    said = "The Privacy Score averages four attacks and leaves membership out, so a leak can score well."
    if copy is None or peers is None:
        return said
    return f"{said} A copy of this cohort would score {copy:.2f}, and other real patients about {peers:.2f}."


def score_remark(generator: Generator) -> str:
    if not generator.replicates:
        return ""
    if not generator.privacy_score:
        return "None of its four attacks was measured."
    if generator.unscored_attacks:
        left_out = (words.in_sentence(words.attack_name(each)) for each in generator.unscored_attacks)
        return f"Partial and not ranked: it lacks {name_list(left_out)}."
    if len(generator.replicate_scores) > 1:
        ends = (words.decimal(end(generator.replicate_scores)) for end in (min, max))
        return "Replicates: {} to {}".format(*ends)
    return ""
