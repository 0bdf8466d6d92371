"""Guesses where in its range a column's values lie, from noisy counts alone.

The candidates are bells of every place and width, and skewed humps that start at the range's lower end. All
are cut to the range, which here runs from 0 to 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtr

from privacy_core.values import Array

GRID = np.unique(np.concatenate([np.linspace(0, 1, 769), 2.0 ** -np.arange(4.125, 22, 0.25)]))
_SKEWED = 0.25  # the prior chance of a skewed hump
_MISFIT = 0.02  # by what share of the patients the best candidate may still miss a bin
_OWN_WAY = 0.1  # the chance that a column is unlike the others of its range


@dataclass(frozen=True, eq=False)
class Candidates:
    below: Array  # GRID × candidates: the share of values under each point
    prior: Array
    form: Array  # the same number for candidates that differ only in their place


@cache
def candidates() -> Candidates:
    bells = [
        (GRID[:, None] - np.linspace(0, 1, round(2 / width) + 1)) / width
        for width in 2.0 ** -np.arange(0, 8.5, 0.5)
    ]
    logs = np.log(np.maximum(GRID, 1e-300))[:, None]
    humps = [(logs - np.arange(-13, 0, width / 3)) / width for width in (0.35, 0.5, 0.7, 1.0, 1.4, 2.0)]
    below = ndtr(np.hstack([*bells, *humps]))
    form = np.repeat(np.arange(len(bells) + len(humps)), [each.shape[1] for each in (*bells, *humps)])
    chance = np.where(form < len(bells), (1 - _SKEWED) / len(bells), _SKEWED / len(humps))
    return Candidates((below - below[0]) / (below[-1] - below[0]), chance / np.bincount(form)[form], form)


def log_likelihood(edges: Array, counts: Array, patients: float, noise: float) -> Array:
    """How well each candidate explains the noisy counts of so many patients between these edges."""
    place = np.interp(edges, GRID, np.arange(len(GRID)))
    left = np.minimum(place.astype(np.intp), len(GRID) - 2)
    below = candidates().below
    shares = np.diff(below[left] + (place - left)[:, None] * (below[left + 1] - below[left]), axis=0)
    variance = noise**2 + patients / len(counts) + (_MISFIT * patients) ** 2
    return -0.5 * ((counts[:, None] - patients * shares) ** 2).sum(axis=0) / variance


def best_guesses(log_likelihoods: Sequence[Array]) -> Array:
    """For columns of one range, the share of each one's values expected under each point of GRID.

    Such columns, as the genes of a panel, tend to be alike, so the prior is fitted to them (empirical Bayes).
    """
    known = candidates()
    logs = np.array(log_likelihoods)
    likelihoods = np.exp(logs - logs.max(axis=1, keepdims=True))

    def posteriors(prior: Array) -> Array:
        return likelihoods * prior / (likelihoods @ prior)[:, None]

    prior = known.prior
    for _ in range(10 if len(logs) > 1 else 0):
        usual = posteriors(prior).mean(axis=0)
        anywhere = (np.bincount(known.form, usual) / np.bincount(known.form))[known.form]
        prior = _OWN_WAY * known.prior + (1 - _OWN_WAY) * (usual + anywhere) / 2
    return posteriors(prior) @ known.below.T
