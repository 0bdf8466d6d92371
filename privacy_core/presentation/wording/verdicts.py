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
ORDER = "Least leaky first: by verdict, then kind of leak, then its size."
_LONGEST_REASON = 60  # words; a longer one is left to the findings


@dataclass(frozen=True)
class Tier:
    """The generators that share a verdict and a kind of leak, and what to do about them."""

    generators: list[Generator]
    advice: str
    remark: str


def ranked(assessment: Assessment) -> list[Generator]:
    """Least leaky first, without those of which nothing could be assessed."""
    apart = {each.name for each in unassessed(assessment)}
    return sorted(
        (each for each in assessment.generators if each.name not in apart), key=lambda each: each.rank
    )


def unassessed(assessment: Assessment) -> list[Generator]:
    """Those whose files could not be used. Each one's summary says why."""
    return [each for each in assessment.generators if not each.replicates and each.verdict != "leak"]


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
    if len({each.summary for each in generators}) == 1 and len(first.summary.split()) <= _LONGEST_REASON:
        return Tier(generators, "", first.summary)
    return Tier(generators, "This is not a pass.", "The findings below say what to do.")


def unmeasured(assessment: Assessment) -> list[str]:
    """A sentence for each reason why some of the three figures are missing."""
    reasons = dict.fromkeys(
        reason for each in ranked(assessment) for reason in each.unmeasured_risks.values()
    )
    distinct = [reason for reason in reasons if sum(reason in other for other in reasons) == 1]
    return [f"{words.NOT_MEASURED}. {reason}" for reason in distinct]


def headline(assessment: Assessment) -> tuple[str, str, str]:
    """The worst verdict, a headline, and a sentence under it."""
    generators = ranked(assessment)
    leaking, unsure, clear = ([each.name for each in generators if each.verdict == kind] for kind in MEANINGS)
    worst = "leak" if leaking else "no_leak_found" if clear and not unsure else "inconclusive"
    if not generators:
        return worst, "No release could be assessed", "The reasons stand below. This is not a pass."
    if len(generators) == 1:
        titles = {"leak": "{} gives patients away", "inconclusive": "{} could not be cleared"}
        return worst, titles.get(worst, "No leak was found in {}").format(generators[0].name), MEANINGS[worst]
    if len(leaking) == len(generators):
        return worst, "Every generator gives patients away", " ".join(worst_found(assessment))
    said = [
        *worst_found(assessment),
        f"No leak was found in {name_list(clear)}." if clear else "",
        f"Neither cleared nor shown to leak: {name_list(unsure)}." if unsure else "",
    ]
    detail = " ".join(filter(None, said))
    if leaking:
        verb = "gives" if len(leaking) == 1 else "give"
        return worst, f"{len(leaking)} of {len(generators)} generators {verb} patients away", detail
    if unsure and clear:
        return worst, "No leak showed, but not every generator could be cleared", detail
    return worst, "No generator could be cleared" if unsure else "No leak was found", MEANINGS[worst]


def worst_found(assessment: Assessment) -> tuple[str, ...]:
    """Which of several generators leaks most, and what it gives away. Empty where none leaks."""
    generators = ranked(assessment)
    if len(generators) < 2 or not (figure := summary_of(generators[-1]).worst):
        return ()
    *others, last = generators
    tied = [
        {each.first, each.second}
        for each in assessment.differences
        if each.measure == "worst_leak" and each.better is None
    ]
    rivals = [each.name for each in others if each.leak_kind and {each.name, last.name} in tied]
    close = f" (too close to call against {name_list(rivals)})" if rivals else ""
    return f"Worst found: {last.name}{close}.", figure.sentence if figure.is_found else last.summary


def scope(assessment: Assessment) -> str:
    cohort = assessment.cohort
    layered = f"{cohort.genes:,} features in {len(cohort.layers)} layers"
    columns = [counted(len(cohort.clinical), "clinical column")]
    if cohort.genes:
        columns.append(layered if len(cohort.layers) > 1 else counted(cohort.genes, "gene"))
    releases = sum(len(each.replicates) for each in assessment.generators)
    holdout = (
        f"{cohort.holdout_patients:,} more patients were" if cohort.holdout_patients else "No patients were"
    )
    unused = ", but could not be used" if cohort.holdout_patients and not cohort.holdout_usable else ""
    return (
        f"{counted(releases, 'synthetic release')} from {counted(len(ranked(assessment)), 'generator')}, "
        f"tested against {counted(cohort.patients, 'simulated patient' if assessment.simulated else 'real patient')} "
        f"with {' and '.join(columns)}. {holdout} held out{unused}."
    )


def limits(assessment: Assessment) -> list[tuple[str, str]]:
    """Each with a heading."""
    cohort = assessment.cohort
    if cohort.holdout_usable:
        reference = "Each attack is also run on held-out patients, whom the generator never saw."
        reference += " Only what it gains on the cohort's own patients counts as a leak."
    else:
        reference = "The holdout could not be used" if cohort.holdout_patients else "There is no holdout"
        reference += ", so other real patients stand in for a leak-free release. That gives lower limits:"
        reference += " it can show a leak but cannot clear a release."
    return [
        (
            "What the attacker holds",
            f"The whole release, and some or all of a person's {'genes or ' if cohort.genes else ''}clinical values "
            "exactly as the cohort records them. Not the generator itself.",
        ),
        ("What counts as a leak", reference),
        (
            "What this cannot show",
            "Attacks that fail prove nothing about stronger ones. No regulator sets a pass mark for these "
            "figures: the decision rests with whoever is responsible for the data.",
        ),
    ]


def score_anchors(assessment: Assessment) -> str:
    cohort = assessment.cohort
    copy, peers = (
        "an unmeasured amount" if score is None else words.decimal(score)
        for score in (cohort.copy_score, cohort.peer_score)
    )
    return (
        "The Privacy Score averages four attacks and leaves membership out, so a release can score well and "
        f"still leak. An outright copy of this cohort would score {copy}, and other real patients {peers}"
        f"{words.approximate(assessment)}."
    )


def score_remark(generator: Generator) -> str:
    if not generator.replicates:
        return ""
    if not generator.privacy_score:
        return "None of its four attacks was measured."
    if generator.unscored_attacks:
        left_out = name_list(
            words.in_sentence(words.attack_name(attack)) for attack in generator.unscored_attacks
        )
        return f"Partial and not ranked: it lacks {left_out}."
    if len(generator.replicate_scores) > 1:
        ends = (words.decimal(end(generator.replicate_scores)) for end in (min, max))
        return "Replicates: {} to {}".format(*ends)
    return ""
