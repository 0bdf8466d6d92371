"""A generator's three figures, for records, attributes and membership, corrected for being the largest of many."""

import math
from collections.abc import Mapping, Sequence

from scipy.optimize import brentq
from scipy.special import log_ndtr, ndtri

from privacy_core.attacks.registry import ATTACKS
from privacy_core.attacks.spec import LEAK_KINDS, LeakKind
from privacy_core.stats.intervals import bounded, normal_quantile
from privacy_core.stats.power import SIGNIFICANCE
from privacy_core.stats.results import Result, Risk, Risks
from privacy_core.values import Estimate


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
    implied = {"attributes": copied if records else None, "membership": records}
    risks: dict[LeakKind, Risk | None] = {}
    reasons: dict[LeakKind, str] = {}
    for kind in LEAK_KINDS:
        risk, least, limit = shown.get(kind), implied.get(kind), limits[kind]
        if least and least.value and (not risk or least.low > (risk.low if risk.high == 1 else risk.value)):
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


def size_of(result: Result) -> Estimate:
    """Of an established result: the excess; or for a leak of a few patients, their share."""
    size = result.at_the_top or result.excess
    assert size is not None
    return size


def corrected_size(size: Estimate, tests: int, confidence: float) -> Estimate:
    """For an established leak: the truth under which, of the estimates that pass the test, half are this large.

    An estimate far past the threshold stays as it is. None falls under its lower limit.
    """
    error = (size.value - size.low) / normal_quantile(confidence)
    threshold = -float(ndtri(SIGNIFICANCE / max(tests, 1)))
    seen = size.value / error if error else math.inf
    if seen > threshold + 5:
        return size

    def surprise(truth: float) -> float:
        return float(log_ndtr(truth - seen) - log_ndtr(truth - threshold)) - math.log(0.5)

    lowest = size.low / error
    truth = lowest if seen <= threshold or surprise(lowest) >= 0 else brentq(surprise, lowest, seen)
    shift = size.value - truth * error
    return bounded(size.value - shift, size.low - shift / 2, size.high)


def unproven_size(results: Sequence[Result], confidence: float) -> Estimate | None:
    """Where nothing is established: the largest estimate less what chance adds to the largest of so many.

    Its interval runs from 0 to the highest upper limit.
    """
    sizes = [result.excess for result in results if result.excess]
    if not sizes:
        return None
    luck = float(ndtri(1 - 0.625 / (len(sizes) + 0.25)))  # the expected maximum of normal draws (Blom, 1958)
    # Against peers a large excess can lie wholly within the margin that a harmless generator is allowed.
    leaning = [result.excess for result in results if result.excess and (result.p_value or 0) < 0.5]
    largest = max(
        (each.value - luck * (each.high - each.value) / normal_quantile(confidence) for each in leaning),
        default=0.0,
    )
    return bounded(largest, 0.0, max(each.high for each in sizes))
