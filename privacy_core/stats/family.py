"""Results as a family: corrected for their number, and pooled over replicates."""

import math
from collections.abc import Sequence
from statistics import fmean, variance

import numpy as np

from privacy_core.attacks.outcome import Configuration, Outcome, Outcomes
from privacy_core.settings import Settings
from privacy_core.stats.estimators import deciding_p_value, estimate
from privacy_core.stats.intervals import bounded, holm, normal_quantile
from privacy_core.stats.power import SIGNIFICANCE
from privacy_core.stats.results import Result, Roc
from privacy_core.values import Estimate


def family_results(
    replicates: Sequence[Outcomes], settings: Settings, stack: Outcomes | None = None
) -> list[Result]:
    """A result for each configuration of each replicate and of their stack, with Holm's correction over them all.

    Secondary outcomes are a second family, of those attacks alone that have shown a leak in the first.
    """
    results, first, second = [], [], []
    for replicate, outcomes in (*enumerate(replicates), (None, stack or {})):
        for configuration, outcome in outcomes.items():
            result = estimate(configuration, outcome, settings.confidence)
            results.append(result.model_copy(update={"replicate": replicate}))
            p_value = deciding_p_value(outcome, result)
            is_secondary = isinstance(outcome, Outcome) and outcome.secondary
            first.append(None if is_secondary else p_value)
            second.append(p_value if is_secondary else None)
    results = corrected(results, first, settings.leak_tolerance)
    leaking = {result.attack for result in results if result.established}
    gated = [
        p_value if result.attack in leaking else None for result, p_value in zip(results, second, strict=True)
    ]
    return corrected(results, gated, settings.leak_tolerance)


def corrected(results: Sequence[Result], p_values: Sequence[float | None], tolerance: float) -> list[Result]:
    """Holm's correction over the results that have a p-value here."""
    tests = {place: p_value for place, p_value in enumerate(p_values) if p_value is not None}
    updated = list(results)
    for place, adjusted in zip(tests, holm(list(tests.values())), strict=True):
        result = results[place]
        # The tolerance is for an average. It does not excuse a few patients who stand out one by one.
        matters = bool(result.at_the_top) or (result.excess is not None and result.excess.value > tolerance)
        established = adjusted <= SIGNIFICANCE and matters
        updated[place] = result.model_copy(update={"adjusted_p_value": adjusted, "established": established})
    return updated


def pooled(results: Sequence[Result], confidence: float) -> tuple[Result, ...]:
    """A result a configuration. It is established where any replicate's is."""
    groups: dict[Configuration, list[Result]] = {}
    for result in results:
        groups.setdefault(result.configuration, []).append(result)
    return tuple(_pool(group, confidence) for group in groups.values())


def _pool(group: list[Result], confidence: float) -> Result:
    measured = [result for result in group if result.success]
    if len(measured) < 2:
        return (measured or group)[0].model_copy(update={"replicate": None})
    update: dict[str, object] = {
        field: _mean([getattr(result, field) for result in measured], confidence)
        for field in ("success", "baseline", "reference", "excess", "matched_success")
    }
    for field in ("p_value", "adjusted_p_value", "predicates"):
        values = [value for result in measured if (value := getattr(result, field)) is not None]
        update[field] = min(values, default=None)
    successes = [result.success.value for result in measured if result.success]
    baselines = [result.baseline.value for result in measured if result.baseline]
    update |= {
        "replicate": None,
        "recognised": None,
        "upper_bound": max(
            (each.upper_bound for each in measured if each.upper_bound is not None), default=None
        ),
        "replicate_range": (min(successes), max(successes)),
        "beats_baseline": fmean(successes) > fmean(baselines),
        "established": any(result.established for result in measured),
        "roc": _mean_curve([result.roc for result in measured if result.roc], confidence),
    }
    return measured[0].model_copy(update=update)


def _mean(estimates: Sequence[Estimate | None], confidence: float) -> Estimate | None:
    """Replicates share their patients, so that doubt does not shrink; the spread between them adds to it."""
    known = [estimate for estimate in estimates if estimate]
    if len(known) < 2:
        return known[0] if known else None
    values = [estimate.value for estimate in known]
    value, between = fmean(values), normal_quantile(confidence) * math.sqrt(variance(values) / len(values))
    down, up = value - fmean(each.low for each in known), fmean(each.high for each in known) - value
    return bounded(value, value - math.hypot(down, between), value + math.hypot(up, between))


def _mean_curve(curves: Sequence[Roc], confidence: float) -> Roc | None:
    if not curves:
        return None
    rates = np.mean([curve.true_positive_rates for curve in curves], axis=0).round(3)
    at_lowest = _mean([curve.true_positive_rate for curve in curves], confidence)
    return curves[0].model_copy(
        update={"true_positive_rates": tuple(rates.tolist()), "true_positive_rate": at_lowest}
    )
