"""Which release to choose: only among those that may be shared, and then by leak and by usefulness."""

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.errors import name_list
from privacy_core.presentation.wording import verdicts, words
from privacy_core.presentation.wording.purposes import RATINGS, Rating, purposes
from privacy_core.presentation.wording.recommendation import may_be_shared, recommend
from privacy_core.presentation.wording.summary import label, summary_of

_POINTS: dict[Rating | None, int] = {"fit": 2, "partly": 1, "unfit": 0, None: 0}
_USES = {"fit": "fit for", "partly": "partly fit for", "unfit": "unfit for"}


def recommended(assessment: Assessment) -> list[Generator]:
    """Those that may be shared and were not refused, the best first: no leak before a leak, then the fittest."""

    def merit(generator: Generator) -> tuple[bool, int, float]:
        points = sum(_POINTS[each.rating] for each in purposes(assessment, generator))
        overall = generator.fidelity.overall if generator.fidelity else None
        return generator.verdict != "leak", points, overall or 0

    allowed = [each for each in verdicts.ranked(assessment) if not obstacle(assessment, each)]
    return sorted(allowed, key=merit, reverse=True)


def candidates(assessment: Assessment) -> list[Generator]:
    """The generators to decide on: any that was approved, then the recommended ones, then the least leaky."""

    def is_approved(generator: Generator) -> bool:
        decision = assessment.decision_on(assessment.hashes_of(generator.name))
        return decision is not None and decision.is_approval

    best = recommended(assessment)
    rest = [each for each in verdicts.ranked(assessment) or assessment.generators if each not in best]
    return sorted([*best, *rest], key=is_approved, reverse=True)


def obstacle(assessment: Assessment, generator: Generator) -> str:
    """What keeps it from being recommended, in a few words; empty if nothing does."""
    if not may_be_shared(assessment, generator):
        wide = " A sizeable leak is not ruled out." if generator.verdict != "leak" else ""
        return f"{recommend(assessment, generator).headline}.{wide}"
    decision = assessment.decision_on(assessment.hashes_of(generator.name))
    return "The committee did not approve it." if decision and decision.ruling == "not_approved" else ""


def why_not(assessment: Assessment, generator: Generator, chosen: Generator) -> str:
    """Why `generator` was turned down beside `chosen`, or that nothing in the results speaks against it."""
    if not verdicts.is_assessed(generator):
        return generator.summary
    figure = summary_of(generator).worst
    leak = f"{label(generator)}, {str(figure).lower()}." if figure and figure.is_found else ""
    if said := obstacle(assessment, generator):
        return f"{leak} {said}".strip()
    if obstacle(assessment, chosen):
        return f"{leak} The results allow this one.".strip()
    if leak and chosen.verdict != "leak":
        return f"{leak} None was found in {chosen.name}."
    if chosen.verdict == "leak" and generator.verdict != "leak":
        return "The results allow this one too, and no leak was found in it."
    pairs = zip(purposes(assessment, generator), purposes(assessment, chosen), strict=True)
    worse = [
        its.title.lower()
        for its, other in pairs
        if its.rating and _POINTS[its.rating] < _POINTS[other.rating]
    ]
    if worse:
        return f"It is less fit for {' and '.join(worse)}."
    return "The results allow this one too."


def advice(assessment: Assessment) -> tuple[str, str]:
    """A headline that names the release to choose or says that there is none, and the reason."""
    access = f"under {assessment.context.access or 'open'} access"
    if not (allowed := recommended(assessment)):
        closest = next(iter(verdicts.ranked(assessment)), None)
        reason = "Change the generator as the findings say, or make a protected release."
        if closest and closest.verdict != "leak":
            because = recommend(assessment, closest).reason if not may_be_shared(assessment, closest) else ""
            reason = f"{closest.name} comes closest. {obstacle(assessment, closest)} {because}".strip()
        return f"None of these releases may be shared {access}", reason
    best, *others = allowed
    rated = purposes(assessment, best)
    uses = [
        f"{_USES[rating]} {' and '.join(titles)}"
        for rating in RATINGS
        if (titles := [words.in_sentence(each.title) for each in rated if each.rating == rating])
    ]
    said = [
        f"{recommend(assessment, best).headline}.",
        f"It is {'; '.join(uses)}." if uses else "",
        f"The results also allow {name_list(each.name for each in others)}." if others else "",
    ]
    return f"{best.name} is the best choice {access}", " ".join(filter(None, said))
