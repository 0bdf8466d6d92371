"""Outcome → Result, with one estimator for each kind of outcome. The patient is the unit throughout."""

from dataclasses import asdict, dataclass, replace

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
    if (
        not isinstance(outcome, Outcome)
        or result.p_value is None
        or (outcome.peer and outcome.favoured_peers is None)
    ):
        return None
    return float(ndtr(ndtri(result.p_value) + outcome.head_start)) if outcome.head_start else result.p_value


def estimate(configuration: Configuration, outcome: Outcome | NotMeasured, confidence: float) -> Result:
    named = asdict(configuration)
    if isinstance(outcome, NotMeasured):
        return Result(**named, not_measured=outcome.reason)
    if outcome.kind == "scores":  # an AUC is itself a comparison, so only the fair one means anything
        outcome = replace(outcome, real=outcome.compared, matched=None)
    real, compared, reference = present(outcome.real), present(outcome.compared), present(outcome.reference)
    if not len(real) or (outcome.kind == "scores" and not len(reference)):
        return Result(**named, not_measured=_NO_VALUES)
    compare = {"wins": _wins, "shares": _shares, "credits": _credits, "scores": _scores}[outcome.kind]
    if outcome.paired:
        return _of_trials(configuration, outcome, outcome.paired, confidence)
    fair = compare(outcome, compared, reference, confidence) if len(compared) else None
    whole = fair if fair and outcome.matched is None else compare(outcome, real, reference, confidence)
    baseline = _CHANCE
    if outcome.baseline is not None:
        baseline = compare(outcome, present(outcome.baseline), reference[:0], confidence).success
    has_curve = outcome.kind == "scores" and fair is not None and not configuration.further
    leans = fair is not None and fair.p_value is not None and fair.p_value <= SIGNIFICANCE
    return Result(
        **named,
        success=whole.success,
        baseline=baseline,
        reference=fair and fair.reference,
        excess=_full_excess(outcome, fair.excess, confidence) if fair and fair.excess else None,
        matched_success=fair.success if fair and outcome.matched is not None else None,
        beats_baseline=whole.success.value > baseline.value + 1e-12,
        patients=len(real),
        reference_patients=len(reference),
        predicates=outcome.predicates,
        p_value=fair and fair.p_value,
        at_the_top=fair and fair.at_the_top,
        upper_bound=max(2 * auc(real, reference, CLEARING_CONFIDENCE).high - 1, 0)
        if outcome.kind == "scores" and not outcome.peer
        else None,
        roc=roc(compared, reference, confidence) if has_curve else None,
        recognised=recognised(real, reference, confidence)
        if has_curve and leans and not outcome.peer
        else None,
    )


def _of_trials(configuration: Configuration, outcome: Outcome, paired: Paired, confidence: float) -> Result:
    """Each patient's own ranks decide. The figures compare members with outsiders, as one release's attacker does."""
    kept = ~np.isnan(outcome.real + outcome.reference + paired.by_trial.sum(axis=1))
    if not kept.any():
        return Result(**asdict(configuration), not_measured=_NO_VALUES)
    members, outsiders, is_auc = paired.as_member[kept], outcome.reference[kept], outcome.kind == "scores"
    p_value, curve, named, bound = (
        outsider_ranks_low(paired.by_trial[kept], paired.parts[kept]),
        None,
        None,
        None,
    )
    if is_auc:
        success, baseline, reference = paired_auc(members, outsiders, confidence), _CHANCE, _CHANCE
        excess: Estimate | None = intervals.bounded(*(2 * end - 1 for _, end in success))
        bound = max(2 * paired_auc(members, outsiders, CLEARING_CONFIDENCE).high - 1, 0)
        curve = None if configuration.further else roc(outcome.real[kept], outsiders, confidence)
        named = (
            recognised(outcome.real[kept], outsiders, confidence)
            if curve and p_value <= SIGNIFICANCE
            else None
        )
    else:
        guessing = np.zeros(1) if outcome.baseline is None else outcome.baseline[kept]
        success, baseline, reference = (
            intervals.mean_share(each, confidence) for each in (members, np.nan_to_num(guessing), outsiders)
        )
        excess = paired_excess(members, outsiders, confidence) if reference.value < _CERTAIN else None
    return Result(
        **asdict(configuration),
        success=success,
        baseline=baseline,
        reference=reference,
        excess=excess,
        beats_baseline=success.value > baseline.value + 1e-12,
        patients=len(members),
        reference_patients=len(members),
        predicates=outcome.predicates,
        p_value=p_value if excess else None,
        upper_bound=bound,
        roc=curve,
        recognised=named,
    )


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
    excess = intervals.bounded(2 * area.value - 1, 2 * area.low - 1, 2 * area.high - 1)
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
    """Where most patients tie, a rank test rests on a few coincidences, and on whether the cohort had its own.

    The patients who do better against the release must then outnumber the others by more than three to two.
    """
    if not len(present(real)) or not len(present(peers)):
        return 1.0
    p_value, better, worse = (
        mann_whitney(present(real), present(peers)),
        int((real > peers).sum()),
        int((real < peers).sum()),
    )
    if better + worse >= len(present(real)) / 2:
        return p_value
    return max(p_value, float(bdtrc(better - 1, better + worse, 3 / 5)) if better else 1.0)
