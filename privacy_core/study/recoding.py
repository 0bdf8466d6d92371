"""Which of the cohort's labels another table's codes stand for, going by their order and how common each is."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.stats import chi2

from privacy_core.values import Array

# In chi-square. A pairing that fits better by this much is about 150 times as likely.
_PLAIN_LEAD = 10.0
_FIT_LEVEL = 0.001
# The share of its rows that a generator may move to other labels merely by being inexact.
_MOST_DRIFT = 0.3


@dataclass(frozen=True, eq=False)
class Pairing:
    """For each of the other table's labels, its place among the cohort's."""

    places: Array
    is_sure: bool


def pair_labels(ours: Array, theirs: Array, expected: Array | None, is_trusted: bool) -> Pairing:
    """Pairs labels by their counts, of which `theirs` has no more than `ours`.

    `expected` is the pairing that the labels' order suggests, and is kept unless the counts speak against it.
    If it `is_trusted`, it is sure wherever they do not. Any other pairing is sure only if it fits the counts
    plainly better than every rival.
    """
    rows = ours.sum() * theirs.sum() / (ours.sum() + theirs.sum())
    # The cohort's labels that the other table lacks are paired with a count of 0.
    padded = np.pad(theirs, (0, len(ours) - len(theirs)))
    # Freeman and Tukey's chi-square, which stays finite at 0.
    misfit = 4 * rows * (np.sqrt(padded / padded.sum())[:, None] - np.sqrt(ours / ours.sum())) ** 2

    def total(places: Array) -> float:
        return float(misfit[np.arange(len(ours)), places].sum())

    best = linear_sum_assignment(misfit)[1]
    if expected is not None:
        completed = np.concatenate([expected, np.setdiff1d(np.arange(len(ours)), expected)])
        # Counts that agree exactly are those of a copy, which no order overrules.
        if total(completed) <= total(best) + (_PLAIN_LEAD + len(ours) if total(best) else 0):
            if is_trusted:
                return Pairing(expected, True)
            best = completed
    paired = misfit[:, best]
    after_swap = paired + paired.T - paired.diagonal() - paired.diagonal()[:, None]
    np.fill_diagonal(after_swap, np.inf)
    fits = total(best) <= chi2.isf(_FIT_LEVEL, len(ours))
    return Pairing(best[: len(theirs)], bool(fits and after_swap[: len(theirs)].min() > _PLAIN_LEAD))


def pair_known_labels(ours: Array, theirs: Array, written: Array) -> Pairing:
    """For labels that the cohort has too, at the places `written`. They may still be swapped, as 0 and 1 can.

    Only a copy's counts move them. Where others look swapped, they stay, and are not sure.
    """
    pairing = pair_labels(ours, theirs, written, is_trusted=True)
    if np.array_equal(ours[pairing.places], theirs) and ours.sum() == theirs.sum():
        drift = np.abs(ours[written] - theirs).sum() / 2
        if drift > 2 * np.sqrt(ours.sum()):
            return pairing
    kept = np.minimum(ours[written] / ours.sum(), theirs / theirs.sum()).sum()
    looks_swapped = pairing.is_sure and not np.array_equal(pairing.places, written) and kept < 1 - _MOST_DRIFT
    return Pairing(written, not looks_swapped)


def places_in_order(codes: Array, own_codes: Array, labels: int) -> Array | None:
    """The places of ascending codes among so many labels, if they were numbered in order or moved by one.

    `own_codes` are the cohort's, NaN for words. A label beyond them stands for its gaps.
    """
    if len(codes) == labels:
        # scikit-learn numbers the gaps last, and pandas -1.
        return np.roll(np.arange(labels), int(labels > len(own_codes) and codes[0] == -1))
    for ours in (own_codes - 1, own_codes + 1, np.arange(labels), np.arange(labels) + 1):
        if np.isin(codes, ours).all():
            return np.searchsorted(ours, codes)
    return None
