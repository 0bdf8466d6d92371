"""Confidence intervals and one-sided tests, from summaries of a success and of its reference.

Every interval is of the score type: it holds the values that a test, using the variance which that value implies,
would not reject. Unlike the delta method, these keep their level with small holdouts and rare events.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import gammaln, ndtr, ndtri

from privacy_core.values import Array, Estimate


def normal_quantile(confidence: float) -> float:
    return float(ndtri(0.5 + confidence / 2))


def normal_tail(difference: float, variance: float) -> float:
    """One-sided p-value of a difference. With no variance there is no evidence."""
    return float(ndtr(-difference / math.sqrt(variance))) if variance > 0 else 1.0


def bounded(value: float, low: float, high: float) -> Estimate:
    """Kept within 0 and 1, with the value inside its interval."""
    value = min(max(value, 0.0), 1.0)
    return Estimate(value=value, low=min(max(low, 0.0), value), high=max(min(high, 1.0), value))


def wilson(wins: float, tries: float, confidence: float) -> Estimate:
    """The plain share, with Wilson's (1927) interval."""
    share, pull = min(wins / tries, 1.0), normal_quantile(confidence) ** 2 / tries
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return bounded(share, centre - reach, centre + reach)


def quasi_poisson(rate: float, dispersion: float, confidence: float) -> Estimate:
    """The score interval of a rate whose variance is `dispersion` × rate."""
    pull = normal_quantile(confidence) ** 2 * dispersion
    reach = math.sqrt(pull * rate + pull**2 / 4)
    return bounded(rate, rate + pull / 2 - reach, rate + pull / 2 + reach)


def variance_of_mean(shares: Array) -> float:
    """With half a patient of doubt, so that shares which are all alike do not claim certainty."""
    return float(shares.var()) / max(len(shares) - 1, 1) + 0.25 / len(shares) ** 2


def mean_share(shares: Array, confidence: float) -> Estimate:
    mean, reach = float(shares.mean()), normal_quantile(confidence) * math.sqrt(variance_of_mean(shares))
    return bounded(mean, mean - reach, mean + reach)


def excess_of_shares(shares: Array, reference: Array, confidence: float) -> Estimate:
    """The excess of two mean shares, with Fieller's (1954) interval for the ratio of what each leaves."""
    ours, theirs = variance_of_mean(shares), variance_of_mean(reference)
    means = float(shares.mean()), float(reference.mean())
    return excess_interval(*means, lambda excess: ours + (1 - excess) ** 2 * theirs, confidence)


def excess_of_wins(
    wins: float,
    tries: float,
    reference_wins: float,
    reference_tries: float,
    confidence: float,
    steadiness: float = 0,
) -> Estimate:
    """(success − reference) / (1 − reference), which is 1 minus the ratio of the two failure rates.

    The interval is Koopman's (Biometrics 1984) for that ratio. The reference must be under 1. Part wins vary less
    than whole ones, by the share `steadiness`; the wins that a leak adds are whole.
    """
    misses, reference_misses = tries - wins, reference_tries - reference_wins
    everyone = tries + reference_tries

    def variance(excess: float) -> float:
        ratio = 1 - excess
        middle = ratio * (tries + reference_misses) + misses + reference_tries
        root = math.sqrt(max(middle**2 - 4 * ratio * everyone * (misses + reference_misses), 0))
        failure = 2 * (misses + reference_misses) / (middle + root)  # the reference's, given this ratio
        own = ratio * failure
        by_luck = failure * (1 - failure)
        own_variance = own * (1 - own) - ratio * steadiness * by_luck
        return own_variance / tries + ratio**2 * (1 - steadiness) * by_luck / reference_tries

    return excess_interval(wins / tries, reference_wins / reference_tries, variance, confidence)


def excess_of_rates(
    rate: float,
    patients: int,
    reference: float,
    reference_patients: int,
    dispersion: float,
    confidence: float,
) -> Estimate:
    """The excess of two means of per-patient credits, each with variance `dispersion` × its mean."""
    weight, reference_weight = patients * rate, reference_patients * reference

    def variance(excess: float) -> float:
        keep = 1 - excess
        # The quasi-Poisson likelihood's best reference rate, given this excess, is a quadratic's root.
        exposure = patients * keep + reference_patients
        middle = keep * (weight + reference_weight) - excess * exposure
        root = math.sqrt(middle**2 + 4 * exposure * keep * reference_weight * excess)
        if middle > 0:
            fitted = (middle + root) / (2 * exposure * keep)
        else:
            fitted = 2 * reference_weight * excess / (root - middle) if root > middle else 0.0
        return dispersion * ((excess + keep * fitted) / patients + keep**2 * fitted / reference_patients)

    return excess_interval(rate, reference, variance, confidence)


def excess_interval(
    success: float, reference: float, variance: Callable[[float], float], confidence: float
) -> Estimate:
    limit = normal_quantile(confidence) ** 2

    def plausible(excess: float) -> bool:
        return (success - excess - (1 - excess) * reference) ** 2 <= limit * variance(excess)

    def edge(inside: float, outside: float) -> float:
        if inside == outside or plausible(outside):
            return outside
        for _ in range(24):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if plausible(middle) else (inside, middle)
        return inside

    value = min(max((success - reference) / (1 - reference), 0.0), 1.0)
    return bounded(value, edge(value, 0.0), edge(value, 1.0))


def fisher(wins: float, tries: float, reference_wins: float, reference_tries: float) -> float:
    """One-sided p-value of Fisher's exact test that wins are commoner than the reference's. Part wins are rounded."""
    # SciPy's hypergeometric tail gives the same, but its checks of the arguments take ten times as long.
    ours, theirs, won = round(tries), round(reference_tries), round(wins) + round(reference_wins)
    seen = np.arange(max(won - theirs, 0), min(won, ours) + 1)
    logs = -gammaln(np.array([seen, ours - seen, won - seen, theirs - won + seen]) + 1).sum(axis=0)
    ways = np.exp(logs - logs.max())
    return float(ways[seen >= round(wins)].sum() / ways.sum())


def holm(p_values: list[float]) -> list[float]:
    """Holm's (1979) adjusted p-values, in the order given."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(p_values), 0, -1))
    return np.minimum(adjusted, 1.0).tolist()
