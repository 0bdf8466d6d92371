"""How well scores tell members from others: the area under the ROC curve, its test, and the curve."""

import numpy as np

from privacy_core.stats.intervals import (
    bounded,
    excess_of_wins,
    fisher,
    normal_tail,
    variance_of_mean,
    wilson,
)
from privacy_core.stats.results import Recognised, Roc
from privacy_core.values import Array, Estimate

_GRID = np.linspace(0, 1, 21).round(2)
_TOPS = (10, 20, 40)
_FOLDS = 10


def _comparable(scores: Array) -> Array:
    """Float32, so that scores which differ only by rounding in their last bits are ties."""
    return scores.astype(np.float32)


def placements(scores: Array, others: Array) -> Array:
    """For each score the share of `others` under it, ties counting half."""
    scores, others = _comparable(scores), np.sort(_comparable(others))
    under, up_to = (np.searchsorted(others, scores, side) for side in ("left", "right"))
    return (under + up_to) / (2 * len(others))


def auc(members: Array, others: Array, confidence: float) -> Estimate:
    """The AUC, with a Wilson interval at the sample size that gives DeLong's (1988) variance.

    That size is never under the smaller group's (Birnbaum and Klose, 1957), which serves where the AUC is 0 or 1.
    """
    above, below = placements(members, others), placements(others, members)
    area = float(above.mean())
    variance = variance_of_mean(above) + variance_of_mean(below)
    size = max(area * (1 - area) / variance, min(len(members), len(others)))
    interval = wilson(area * size, size, confidence)
    return bounded(area, interval.low, interval.high)


def mann_whitney(members: Array, others: Array) -> float:
    """One-sided p-value that members score higher, by the normal approximation with ties and continuity."""
    # SciPy's gives the same, but its checks of the arguments took a fifth of a small assessment's time.
    everyone, pairs = np.concatenate([members, others]), len(members) * len(others)
    variance = float(placements(everyone, everyone).var()) * len(everyone) ** 2 / (len(everyone) - 1) / pairs
    return normal_tail(float(placements(members, others).mean()) - 0.5 - 0.5 / pairs, variance)


def among_the_top(members: Array, others: Array, confidence: float) -> tuple[float, Estimate]:
    """The p-value of so many members among the top scores, and their share of all members beyond the others'."""
    members, others = _comparable(members), _comparable(others)
    descending, found = np.sort(np.concatenate([members, others]))[::-1], []
    for top in _TOPS:
        limit = descending[min(top, len(descending) // 2)]
        ours, theirs = int((members > limit).sum()), int((others > limit).sum())
        found.append((fisher(ours, len(members), theirs, len(others)), ours, theirs))
    p_value, ours, theirs = min(found)
    share = excess_of_wins(ours, len(members), min(theirs, len(others) - 1), len(others), confidence)
    return min(p_value * len(_TOPS), 1.0), share


def recognised(members: Array, others: Array, confidence: float) -> Recognised:
    """People named at the threshold that best parts the two groups.

    Each person is judged at a threshold chosen without them, so the choice flatters neither count.
    """
    sides = _comparable(members), _comparable(others)
    named = np.zeros(2)
    for fold in range(_FOLDS):
        ours, theirs = (np.sort(np.delete(side, np.s_[fold::_FOLDS])) for side in sides)
        values = np.unique(np.concatenate([ours, theirs])).astype(float)[::-1]
        thresholds = np.append(np.inf, (values[:-1] + values[1:]) / 2)
        missed, spared = (np.searchsorted(side, thresholds) / max(len(side), 1) for side in (ours, theirs))
        named += [(side[fold::_FOLDS] > thresholds[np.argmax(spared - missed)]).sum() for side in sides]
    # Of H outsiders none may be named, yet the next outscores them all with chance 1 / (H + 1).
    alarms = max(named[1] / len(others), 1 / (len(others) + 1))
    return Recognised(share=wilson(named[0], len(members), confidence), false_positive_rate=alarms)


def roc(members: Array, others: Array, confidence: float) -> Roc:
    members, others = np.sort(_comparable(members)), np.sort(_comparable(others))
    thresholds = np.unique(np.concatenate([members, others]))[::-1]
    true, false = (
        np.append(0, 1 - np.searchsorted(side, thresholds) / len(side)) for side in (members, others)
    )
    return Roc(
        false_positive_rates=_GRID.tolist(),
        true_positive_rates=np.interp(_GRID, false, true).round(3).tolist(),
        # A stranger outscores all of H others with chance 1 / (H + 1).
        lowest_false_positive_rate=1 / (len(others) + 1),
        true_positive_rate=wilson(int((members > others[-1]).sum()), len(members), confidence),
    )
