"""Whether the cohort's values recur in a release more often than they would among other people."""

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from privacy_core.values import Array

# For all the searches of one kind in one file together.
_FALSE_ALARM = 5e-4
_MARGIN = 1.5  # standard errors added to a rate that was itself measured on few
NOBODY, SEVERAL = -1, -2


def owners(codes: Array, units: Array, values: int) -> Array:
    """For each of so many values, the one patient who holds it, else NOBODY or SEVERAL.

    `codes` gives each row's value, or -1, and `units` each row's patient.
    """
    held = codes >= 0
    first, last = np.full(values, np.iinfo(np.int64).max), np.full(values, NOBODY)
    np.minimum.at(first, codes[held], units[held])
    np.maximum.at(last, codes[held], units[held])
    return np.where(first < last, SEVERAL, last)


def coincidence_rate(codes: Array, units: Array, owner: Array, held_out: Array, unseen: int) -> float:
    """How often another person's value is one that a single patient holds.

    It is measured on the patients themselves, each left out in turn (Good and Turing), and on the holdout's
    values `held_out`, a patient each. `unseen` coincidences are added for those that were too rare to show.
    """
    held = codes >= 0
    pairs = np.unique(codes[held].astype(np.int64) * (units.max() + 1) + units[held])
    holders = np.bincount(pairs // (units.max() + 1))
    held_out = held_out[held_out >= 0]
    coincidences = 2 * (holders == 2).sum() + (owner[held_out] >= 0).sum()
    margin = _MARGIN * np.sqrt(2 * coincidences)  # they come in pairs, which doubles their variance
    return float((coincidences + margin + unseen) / max(1, len(pairs) + len(held_out)))


def beyond_chance(hits: int, tries: int, rate: float, searches: int) -> bool:
    """Whether so many hits, at this rate a try, would turn up in none of so many searches."""
    return hits > 0 and rate < 1 and bool(bdtrc(hits - 1, max(tries, hits), rate) * searches < _FALSE_ALARM)


def surprise(column: Array) -> Array:
    """For each row, how unlikely its value is among all of the column's, in nats."""
    codes = pd.factorize(column, use_na_sentinel=False)[0]
    return -np.log(np.bincount(codes)[codes] / len(codes))
