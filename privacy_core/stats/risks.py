"""A generator's three figures: how far it gives away records, attributes and membership."""

from collections.abc import Mapping, Sequence

from privacy_core.attacks.registry import ATTACKS
from privacy_core.attacks.spec import LEAK_KINDS, LeakKind
from privacy_core.stats.results import Result, Risk, Risks
from privacy_core.stats.selection import unproven_size
from privacy_core.values import Estimate

NEEDS_HOLDOUT = "It takes a usable holdout, or trial runs, to rule this out."


def three_risks(
    shown: Mapping[LeakKind, Risk], limits: Mapping[LeakKind, Estimate | str], copied: Estimate | None
) -> tuple[Risks, dict[LeakKind, str]]:
    """Each kind's figure, and the reason for each that has none.

    Args:
        shown: The leaks that were established.
        limits: For every kind, what the tests leave possible, or why they cannot tell.
        copied: The share of patients whose own values stand in the release.
    """
    records = shown.get("records")
    # Whoever is copied has lost their attributes too, and whoever is copied or named, their membership.
    implied: dict[LeakKind, Estimate | None] = {
        "attributes": copied if records else None,
        "membership": records,
    }
    risks: dict[LeakKind, Risk | None] = {}
    reasons: dict[LeakKind, str] = {}
    for kind in LEAK_KINDS:
        risk, least, limit = shown.get(kind), implied.get(kind), limits[kind]
        if (
            least
            and least.value
            and (risk is None or least.low > (risk.low if risk.high == 1 else risk.value))
        ):
            risk = lower_limit(least)
        elif risk is None and isinstance(limit, str):
            reasons[kind] = limit
        elif risk is None and isinstance(limit, Estimate):
            risk = Risk(**dict(limit), established=False, form="upper_limit")
        risks[kind] = risk
    return Risks.model_validate(risks), reasons


def measured(size: Estimate) -> Risk:
    return Risk(value=size.value, low=size.low, high=size.high, established=True, form="estimate")


def lower_limit(size: Estimate) -> Risk:
    return Risk(value=size.value, low=size.low, high=1, established=True, form="lower_limit")


def largest_possible(results: Sequence[Result], confidence: float) -> Estimate | None:
    """Where none of these tests is established: the largest excess that they leave possible.

    An excess is a share of those who could not be guessed otherwise. Where that is hardly anyone, as with sex from
    genes, no holdout would bound it, so the limit is a share of at least half the patients.
    """

    def scaled(result: Result) -> Result:
        if not (result.excess and result.reference):
            return result
        weight = min(2 * (1 - result.reference.low), 1)
        return result.model_copy(
            update={"excess": Estimate(**{end: weight * at for end, at in result.excess})}
        )

    return unproven_size([scaled(each) for each in results], confidence)


def of_kind(results: Sequence[Result], kind: LeakKind) -> list[Result]:
    return [result for result in results if ATTACKS[result.attack].leak_kind == kind]


def genes_needed(results: Sequence[Result]) -> int | None:
    """The fewest known genes at which a leak is established."""
    return min((each.known_genes for each in results if each.established and each.known_genes), default=None)
