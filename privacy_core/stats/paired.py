"""Trial runs compare each patient with themselves: as a member of some releases, and the outsider of one."""

import numpy as np
from scipy.stats import rankdata

from privacy_core.stats.intervals import bounded, excess_interval, normal_quantile, variance_of_mean
from privacy_core.values import Array, Estimate

_SMALLEST_P = 1e-14  # what the Fourier transform can resolve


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
    """From ranks between 0 and 1 within each release, whose two means differ by its AUC less a half."""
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
