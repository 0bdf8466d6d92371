"""Turns an Outcome into a Result, with one estimator for each kind of outcome. The patient is the unit throughout."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import bdtrc, ndtr, ndtri

from privacy_core.attacks.outcome import Configuration, NotMeasured, Outcome, Paired
from privacy_core.stats import intervals
from privacy_core.stats.auc import among_the_top, auc, mann_whitney, recognised, roc
from privacy_core.stats.paired import outsider_ranks_low, paired_auc, paired_excess
from privacy_core.stats.power import CLEARING_CONFIDENCE, SIGNIFICANCE
from privacy_core.stats.results import Result
from privacy_core.values import Array, Estimate

_CHANCE = Estimate(value=0.5, low=0.5, high=0.5)
_CERTAIN = 1 - 1e-9
_NO_VALUES = "No patient has the values that this attack needs."


@dataclass(frozen=True)
class _Comparison:
    success: Estimate
    reference: Estimate | None = None
    excess: Estimate | None = None
    p_value: float | None = None
    at_the_top: Estimate | None = None


def present(values: Array) -> Array:
    return values[~np.isnan(values)]


def deciding_p_value(outcome: Outcome | NotMeasured, result: Result) -> float | None:
    """The result's p-value less the attack's head start. None where its test may not decide a verdict."""
    if isinstance(outcome, NotMeasured) or (outcome.peer and outcome.favoured_peers is None):
        return None
    if result.p_value is None or not outcome.head_start:
        return result.p_value
    return float(ndtr(ndtri(result.p_value) + outcome.head_start))


def estimate(configuration: Configuration, outcome: Outcome | NotMeasured, confidence: float) -> Result:
    if isinstance(outcome, NotMeasured):
        return Result(**vars(configuration), not_measured=outcome.reason)
    is_auc = outcome.kind == "scores"
    if is_auc:  # an AUC is itself a comparison, so only the fair one means anything
        outcome = replace(outcome, real=outcome.compared, matched=None)
    real, reference = present(outcome.real), present(outcome.reference)
    if outcome.paired:
        kept = ~np.isnan(outcome.real + outcome.reference + outcome.paired.by_trial.sum(axis=1))
        real, reference = outcome.real[kept], outcome.reference[kept]
    if not len(real) or (is_auc and not len(reference)):
        return Result(**vars(configuration), not_measured=_NO_VALUES)
    if outcome.paired:
        figures = _of_trials(outcome, outcome.paired, kept, confidence)
    else:
        figures = _of_groups(outcome, real, reference, confidence)
    if is_auc and not configuration.further:
        figures["roc"] = roc(real, reference, confidence)
        if figures["p_value"] <= SIGNIFICANCE and not outcome.peer:
            figures["recognised"] = recognised(real, reference, confidence)
    return Result(
        **vars(configuration),
        **figures,
        beats_baseline=figures["success"].value > figures["baseline"].value + 1e-12,
        patients=len(real),
        reference_patients=len(reference),
        predicates=outcome.predicates,
    )


def _of_groups(outcome: Outcome, real: Array, reference: Array, confidence: float) -> dict[str, Any]:
    """The fields of a result, where the cohort is compared with a holdout or with peers."""
    compare = {"wins": _wins, "shares": _shares, "credits": _credits, "scores": _scores}[outcome.kind]
    figures: dict[str, Any] = {"baseline": _CHANCE}
    if len(compared := present(outcome.compared)):
        fair = compare(outcome, compared, reference, confidence)
        figures |= vars(fair) | {"excess": fair.excess and _full_excess(outcome, fair.excess, confidence)}
    if outcome.matched is not None:
        figures["matched_success"] = figures.get("success")
        figures["success"] = compare(outcome, real, reference, confidence).success
    if outcome.baseline is not None:
        figures["baseline"] = compare(outcome, present(outcome.baseline), reference[:0], confidence).success
    if outcome.kind == "scores" and not outcome.peer:
        figures["upper_bound"] = _excess_of_auc(auc(real, reference, CLEARING_CONFIDENCE)).high
    return figures


def _of_trials(outcome: Outcome, paired: Paired, kept: Array, confidence: float) -> dict[str, Any]:
    """Each patient's own ranks decide. The figures compare members with outsiders, as one release's attacker does."""
    members, outsiders = paired.as_member[kept], outcome.reference[kept]
    p_value = outsider_ranks_low(paired.by_trial[kept], paired.parts[kept])
    if outcome.kind == "scores":
        area = paired_auc(members, outsiders, confidence)
        # One-sided. The bound that counts is the largest over some forty tests, so it errs high anyway.
        clearing = paired_auc(members, outsiders, 2 * CLEARING_CONFIDENCE - 1)
        found = _Comparison(area, _CHANCE, _excess_of_auc(area), p_value)
        return vars(found) | {"baseline": _CHANCE, "upper_bound": _excess_of_auc(clearing).high}
    guessing = np.zeros(1) if outcome.baseline is None else np.nan_to_num(outcome.baseline[kept])
    success, baseline, reference = (
        intervals.mean_share(each, confidence) for each in (members, guessing, outsiders)
    )
    figures = {"success": success, "baseline": baseline, "reference": reference}
    if reference.value >= _CERTAIN:
        return figures
    return figures | {"excess": paired_excess(members, outsiders, confidence), "p_value": p_value}


def _excess_of_auc(area: Estimate) -> Estimate:
    return intervals.bounded(2 * area.value - 1, 2 * area.low - 1, 2 * area.high - 1)


def _full_excess(outcome: Outcome, seen: Estimate, confidence: float) -> Estimate:
    """Against peers only part of a leak may show, and smoothing may explain some of what does."""
    value, low, high = (end / outcome.visible for end in (seen.value, seen.low, seen.high))
    low = min(low, 1.0) - outcome.allowance
    if outcome.allowance and outcome.favoured_peers is not None:
        low = max(low, 2 * auc(present(outcome.real), present(outcome.favoured_peers), confidence).low - 1)
    return intervals.bounded(value, low, high)


def _wins(_: Outcome, real: Array, reference: Array, confidence: float) -> _Comparison:
    success = intervals.wilson(float(real.sum()), len(real), confidence)
    if not len(reference):
        return _Comparison(success)
    counts = float(real.sum()), len(real), float(reference.sum()), len(reference)
    others = intervals.wilson(*counts[2:], confidence)
    if others.value >= _CERTAIN:
        return _Comparison(success, others)
    excess = intervals.excess_of_wins(*counts, confidence, _steadiness(real, reference))
    return _Comparison(success, others, excess, intervals.fisher(*counts))


def _steadiness(*groups: Array) -> float:
    """The share of a coin's variance that is absent because ties count by their expectation. It errs low."""
    absent = sum(float(group @ (1 - group)) for group in groups)
    return absent / (1 + sum(float(group.sum() * (1 - group.mean())) for group in groups))


def _shares(outcome: Outcome, real: Array, reference: Array, confidence: float) -> _Comparison:
    success = intervals.mean_share(real, confidence)
    if not len(reference):
        return _Comparison(success)
    others = intervals.mean_share(reference, confidence)
    if others.value >= _CERTAIN:
        return _Comparison(success, others)
    p_value = mann_whitney(
        real, reference if outcome.favoured_peers is None else present(outcome.favoured_peers)
    )
    return _Comparison(success, others, intervals.excess_of_shares(real, reference, confidence), p_value)


def _credits(outcome: Outcome, real: Array, reference: Array, confidence: float) -> _Comparison:
    groups = [group for group in (real, reference) if len(group)]
    rate = float(real.mean())
    # Variance per unit of mean, pooled over both groups, and never under that of independent predicates.
    # A group weighs by its credits: a leak gives a few patients many, and the reference knows nothing of that.
    scatter = sum(float(group.var() * len(group)) for group in groups)
    credited = sum(float(group.mean() * (len(group) - 1)) for group in groups)
    predicates = outcome.predicates or 1
    least = len(outcome.real) / predicates * max(1 - rate, 1 / (predicates + 1))
    dispersion = max(scatter / credited if credited else 0, least)
    success = intervals.quasi_poisson(rate, dispersion / len(real), confidence)
    if not len(reference):
        return _Comparison(success)
    others = float(reference.mean())
    described = intervals.quasi_poisson(others, dispersion / len(reference), confidence)
    if others >= _CERTAIN:
        return _Comparison(success, described)
    excess = intervals.excess_of_rates(rate, len(real), others, len(reference), dispersion, confidence)
    pooled = float(np.concatenate(groups).var(ddof=1)) * (1 / len(real) + 1 / len(reference))
    return _Comparison(success, described, excess, intervals.normal_tail(rate - others, pooled))


def _scores(outcome: Outcome, real: Array, reference: Array, confidence: float) -> _Comparison:
    area = auc(real, reference, confidence)
    excess = _excess_of_auc(area)
    if outcome.favoured_peers is not None:
        return _Comparison(area, _CHANCE, excess, against_peers(outcome.real, outcome.favoured_peers))
    p_value = mann_whitney(real, reference)
    if not outcome.counts_top:
        return _Comparison(area, _CHANCE, excess, p_value)
    p_of_top, share = among_the_top(real, reference, confidence)
    return _Comparison(
        area, _CHANCE, excess, min(2 * p_value, 2 * p_of_top, 1.0), share if p_of_top < p_value else None
    )


def against_peers(real: Array, peers: Array) -> float:
    """The p-value that patients do better against the release than against their peers.

    Where most patients tie, a rank test rests on a few coincidences, and on whether the cohort had its own.
    The patients who do better against the release must then outnumber the others by more than three to two.
    """
    if not len(present(real)) or not len(present(peers)):
        return 1.0
    p_value = mann_whitney(present(real), present(peers))
    better = int((real > peers).sum())
    worse = int((real < peers).sum())
    if better + worse >= len(present(real)) / 2:
        return p_value
    return max(p_value, float(bdtrc(better - 1, better + worse, 3 / 5)) if better else 1.0)
