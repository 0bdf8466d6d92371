"""What the brief recommends, from what was found and how the file would be shared. docs/brief.md prints it."""

from collections.abc import Iterator
from dataclasses import dataclass

from privacy_core.assessment.certified import total_spent
from privacy_core.assessment.facts import Generator
from privacy_core.assessment.history import picking_caution
from privacy_core.assessment.record import Context
from privacy_core.assessment.result import Assessment
from privacy_core.attacks.spec import LeakKind
from privacy_core.presentation.wording.words import percent
from privacy_core.protect.certificate import LARGEST_TRUSTED_EPSILON
from privacy_core.stats.power import OPEN_EXCESS
from privacy_core.values import rounded_up

_LIMITED: tuple[LeakKind, ...] = ("membership", "attributes")
ON_TRIALS = "The verdict rests on trial runs, and on the maker's having used the same settings in them."


@dataclass(frozen=True)
class Recommendation:
    headline: str
    reason: str


_NEVER = Recommendation(
    "Do not share this file",
    "It gives real patients away to whoever opens it. Keep it as you keep the cohort itself, and make a new "
    "release.",
)
_UNPUBLISHED = Recommendation(
    "Do not publish it",
    "A reader who knows part of a patient's record could learn more. Make a new release, or a protected one.",
)
_UNPUBLISHED_AND_GUARDED = Recommendation(
    "Do not publish it; share it only as you would real patient data",
    "A recipient who knows part of a patient's record could learn more. Prefer a protected release.",
)
_NOT_OPEN = Recommendation(
    "Not for open release",
    "Anyone who holds a patient's profile could test whether they took part. Share it under controlled access, "
    "or make a protected release.",
)
_GUARDED = Recommendation(
    "Not for open release; share it only as you would real patient data",
    "The file can show who took part, and here that is itself sensitive. Prefer a protected release.",
)
_CONDITIONAL = Recommendation(
    "Not for open release; the committee may allow controlled access",
    "The file can show who took part. The conditions should forbid matching it against anyone's profile and "
    "passing it on.",
)
_AT_LEAST = Recommendation(
    "Not for open release; share it only as you would real patient data",
    "The file can show who took part, and whether it gives away more was not tested. Assess it again with "
    "every attack, against a holdout or trial runs, or make a protected release.",
)
_NOT_RULED_OUT = Recommendation(
    "Not yet for open release",
    f"These attacks found no leak, but open release takes upper limits of {OPEN_EXCESS:.0%} or less.",
)
_NOT_YET = Recommendation(
    "Do not release it yet",
    "The evidence could have missed even a large leak. Close the gap named above, and assess it again.",
)
_PREFER_PROOF = Recommendation(
    "Prefer controlled access or a protected release",
    "These attacks found no leak, but a stronger one might. Where taking part is sensitive, that matters: "
    "publishing cannot be undone.",
)
_SUPPORTED = Recommendation(
    "The tests support this release",
    "These attacks found no leak. That is evidence and not proof, so keep a date for review.",
)
_PROVEN = Recommendation(
    "The proof supports this release",
    "Its certificate limits what any attacker, now or later, can learn of one patient from it. Every further "
    "release from this cohort adds to that limit.",
)

# By what was found. The columns are open access and then controlled, each with taking part sensitive and then not.
TABLE = {
    "records": (_NEVER, _NEVER, _NEVER, _NEVER),
    "attributes": (_UNPUBLISHED, _UNPUBLISHED, _UNPUBLISHED_AND_GUARDED, _UNPUBLISHED_AND_GUARDED),
    "membership": (_NOT_OPEN, _NOT_OPEN, _GUARDED, _CONDITIONAL),
    "at_least_membership": (_AT_LEAST, _AT_LEAST, _AT_LEAST, _AT_LEAST),
    "inconclusive": (_NOT_YET, _NOT_YET, _NOT_YET, _NOT_YET),
    "wide_limits": (_NOT_RULED_OUT, _NOT_RULED_OUT, _SUPPORTED, _SUPPORTED),
    "no_leak_found": (_PREFER_PROOF, _SUPPORTED, _SUPPORTED, _SUPPORTED),
    "proven": (_PROVEN, _PROVEN, _PROVEN, _PROVEN),
}


def recommend(assessment: Assessment, generator: Generator) -> Recommendation:
    """The table's entry for the result's context, with anything that qualifies it."""
    context, row, found = assessment.context, _row(assessment, generator), _entry(assessment, generator)
    remarks = [*_grounds(assessment, generator, row, found), *_assumptions(context, row)]
    return Recommendation(found.headline, " ".join(filter(None, [found.reason, *remarks])))


def may_be_shared(assessment: Assessment, generator: Generator) -> bool:
    """Whether the table leaves the committee free to approve it, under the access that the form states."""
    return _entry(assessment, generator) in (_SUPPORTED, _PROVEN, _PREFER_PROOF, _CONDITIONAL)


def rests_on_proof(assessment: Assessment, generator: Generator) -> bool:
    return _entry(assessment, generator) is _PROVEN


def offered_conditions(assessment: Assessment, generator: Generator) -> list[str]:
    """Conditions that suit the finding and the access, for the committee to tick."""
    row, is_controlled = _row(assessment, generator), assessment.context.access == "controlled"
    if row == "records":
        return ["The file is deleted, or kept as the cohort itself is.", "Any copy already sent is recalled."]
    if row == "inconclusive":
        return ["The file stays in-house until a new assessment can reach a verdict."]
    is_leak = generator.verdict == "leak"
    suits = {
        "Only named users get it, under a signed agreement, and they do not pass it on.": (
            is_controlled or is_leak or _entry(assessment, generator) in (_NOT_RULED_OUT, _PREFER_PROOF)
        ),
        "It is kept and used only where real patient data may be.": is_leak,
        "Nobody matches it against any person's record or profile.": is_controlled or is_leak,
        "It is deleted when the stated purpose ends.": is_controlled or is_leak,
        "The generator's maker confirms in writing that the trial runs had the release's settings.": (
            generator.reference_kind == "trials" and not is_leak
        ),
        "The generator's maker confirms in writing that it never saw the holdout.": (
            generator.reference_kind == "holdout" and row in ("wide_limits", "no_leak_found")
        ),
        "Its certificate goes out with it.": row == "proven",
        "No other release of these patients goes out without a new decision.": True,
        "It is labelled as synthetic, and findings are confirmed on real patients.": True,
    }
    return [condition for condition, applies in suits.items() if applies]


def _entry(assessment: Assessment, generator: Generator) -> Recommendation:
    context = assessment.context
    column = 2 * (context.access == "controlled") + (context.participation_sensitive is False)
    return TABLE[_row(assessment, generator)][column]


def _row(assessment: Assessment, generator: Generator) -> str:
    if generator.leak_kind == "membership" and (generator.is_at_least or assessment.outdated):
        return "at_least_membership"
    if generator.verdict == "leak":
        return generator.leak_kind or "records"
    if assessment.outdated:
        return "inconclusive"
    if generator.budget and generator.budget.proof and not _proof_set_aside(assessment):
        return "proven"
    if generator.verdict == "no_leak_found" and _not_ruled_out(generator):
        return "wide_limits"
    return generator.verdict


def _grounds(assessment: Assessment, generator: Generator, row: str, found: Recommendation) -> Iterator[str]:
    proof = generator.budget.proof if generator.budget else None
    if proof and row == "proven":
        total = total_spent(assessment)
        yield "It rests on the steward's word that the columns, ranges and scaling were not chosen from these patients."
        yield f"{proof.vouched_by[:80]} vouches for the certificate." if proof.vouched_by else ""
        if total and len(total.spendings) > 1:
            yield f"With its other protected models, the cohort has spent ε = {total.epsilon:g}."
    elif generator.budget and generator.verdict != "leak" and not assessment.outdated:
        doubt = _proof_set_aside(assessment) if proof else "Its ε is not proven"
        yield f"{doubt}, so it is judged by its tests alone."
    in_trials = generator.reference_kind == "trials"
    if found is _NOT_RULED_OUT:
        narrowing = "Run" if in_trials else "Hold out more patients and run"
        yield f"Not ruled out: {' and '.join(_not_ruled_out(generator))}."
        yield f"{narrowing} every attack, or choose controlled access."
    if row in ("wide_limits", "no_leak_found"):
        yield ON_TRIALS if in_trials else "The finding rests on the holdout having been cut before training."
        yield picking_caution(assessment, generator)


def _proof_set_aside(assessment: Assessment) -> str:
    """Why no proof on this cohort can stand in for the tests; empty if one can."""
    total = total_spent(assessment)
    if total and not total.is_trusted:
        return (
            f"The cohort has spent ε = {total.epsilon:g} in all, past the limit of {LARGEST_TRUSTED_EPSILON}"
        )
    if total and total.delta * assessment.cohort.patients >= 1:
        return f"The cohort has spent δ = {total.delta:g} in all, which is not below one over its number of patients"
    if assessment.context.domain_is_public is None:
        return "The form does not say that its domain was chosen without looking at these patients"
    if not assessment.context.domain_is_public:
        return "Its columns, ranges or scaling were chosen by looking at these patients"
    return ""


def _not_ruled_out(generator: Generator) -> list[str]:
    """The leaks that the tests leave too large for open release."""
    said = []
    for kind in _LIMITED:
        if (risk := generator.risks[kind]) is None:
            said.append(f"any leak of {kind} (not measured)")
        elif risk.high > OPEN_EXCESS:
            said.append(f"a leak of {kind} of up to {percent(rounded_up(risk.high))}")
    return said


def _assumptions(context: Context, row: str) -> Iterator[str]:
    if len(set(TABLE[row])) == 1:
        return
    unanswered = {
        "access is open": context.access,
        "taking part is sensitive": context.participation_sensitive,
    }
    if assumed := [worst for worst, answer in unanswered.items() if answer is None]:
        yield f"The form does not say, so this assumes that {' and that '.join(assumed)}."
    if context.access == "controlled" and not context.controls.strip():
        yield "The form names no controls: ask for them."
