"""Trial runs compare each patient with themselves: as a member of some releases, and the outsider of one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import rankdata

from privacy_core.attacks.outcome import NotMeasured, Outcome, Outcomes, Paired
from privacy_core.stats.intervals import bounded, excess_interval, normal_quantile, variance_of_mean
from privacy_core.values import Array, Estimate

_SMALLEST_P = 1e-14  # what the Fourier transform can resolve


def paired(by_trial: Sequence[Outcomes], parts: Array) -> Outcomes:
    """Joins the trials' outcomes into one. `parts` gives, for each patient, the trial that left them out."""
    outcomes: Outcomes = {}
    for key in dict.fromkeys(key for each in by_trial for key in each):
        found = [each.get(key, NotMeasured("Not every trial could be attacked so.")) for each in by_trial]
        lacking = next((each for each in found if isinstance(each, NotMeasured)), None)
        outcomes[key] = lacking or _paired([each for each in found if isinstance(each, Outcome)], parts)
    return outcomes


def _paired(trials: list[Outcome], parts: Array) -> Outcome:
    first, patients = trials[0], np.arange(len(parts))
    values = np.column_stack([each.real for each in trials])
    # An attack may have a fairer attempt at outsiders than the one that suits members.
    outside = np.column_stack([each.reference if len(each.reference) else each.real for each in trials])
    is_member = parts[:, None] != np.arange(len(trials))
    comparable = values
    if first.kind == "scores":  # each release has a scale of its own
        scores = np.ma.masked_invalid(values.astype(np.float32))
        comparable = ((scores - scores.mean(axis=0)) / (scores.std(axis=0) + 1e-30)).filled(np.nan)
        ranks = rankdata(scores.filled(np.nan), axis=0, nan_policy="omit")
        values = outside = (ranks - 0.5) / np.maximum(scores.count(axis=0), 1)
    elif (
        first.kind == "credits"
    ):  # their mean over the members alone is to be the share of predicates that won
        values, outside = values * is_member.mean(axis=0), outside * is_member.mean(axis=0)
    as_member = (values * is_member).sum(axis=1) / (len(trials) - 1)
    baselines = [each.baseline for each in trials if each.baseline is not None]
    return replace(
        first,
        # A mean of scores would be an attacker who holds several releases.
        real=values[patients, (parts + 1) % len(trials)] if first.kind == "scores" else as_member,
        reference=outside[patients, parts],
        baseline=np.mean(baselines, axis=0) if baselines else None,
        predicates=min((each.predicates for each in trials if each.predicates), default=None),
        paired=Paired(comparable, parts, as_member),
    )


def outsider_ranks_low(values: Array, parts: Array) -> float:
    """The exact p-value that each patient does worst against the release that left them out.

    `values` is patients × trials. Without a leak, that release's rank among a patient's is drawn evenly from them.
    """
    ranks = (2 * rankdata(values.astype(np.float32), axis=1)).astype(np.int64)  # whole, also with ties
    seen, size = ranks[np.arange(len(parts)), parts].sum(), int(ranks.max(axis=1).sum()) + 1
    patterns, counts = np.unique(np.sort(ranks, axis=1), axis=0, return_counts=True)
    transform = np.ones(size // 2 + 1, complex)
    for pattern, count in zip(patterns, counts, strict=True):
        transform *= np.fft.rfft(np.bincount(pattern) / len(pattern), size) ** count
    return float(np.clip(np.fft.irfft(transform, size)[: seen + 1].sum(), _SMALLEST_P, 1))


def paired_auc(as_member: Array, as_outsider: Array, confidence: float) -> Estimate:
    """One release's AUC, from ranks between 0 and 1 within each, whose two means differ by it less a half."""
    gains = as_member - as_outsider
    area = 0.5 + float(gains.mean())
    reach = normal_quantile(confidence) * float(np.sqrt(variance_of_mean(gains)))
    return bounded(area, area - reach, area + reach)


def paired_excess(as_member: Array, as_outsider: Array, confidence: float) -> Estimate:
    """The excess of a success rate. The wins that a leak would add vary too, even where none was seen."""
    rate = float(as_outsider.mean())

    def variance(excess: float) -> float:
        gained = excess * (1 - rate)
        return max(
            variance_of_mean(as_member - (1 - excess) * as_outsider), gained * (1 - gained) / len(as_member)
        )

    return excess_interval(float(as_member.mean()), rate, variance, confidence)
