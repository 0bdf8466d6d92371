"""How the columns go together: the correlations of their scores, from one noisy second moment.

A number's score is its normal quantile under its margin. A column with k levels (labels, or present and
missing) has k − 1 scores. All have mean 0 and variance 1 under the margins, which are already noisy.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from privacy_core.protect import queries
from privacy_core.protect.curator import Curator
from privacy_core.protect.domain import MOST_COLUMNS, Range
from privacy_core.protect.margins import Margin, importance
from privacy_core.values import Array

_MOST_CONTRASTS = 11  # of one column, and of its commonest levels
_RAREST_LEVEL = 0.01
_WIDEST_SCORE = 2.0
_LEAST_EIGENVALUE = 0.03
_QUANTILES = (np.arange(400) + 0.5) / 400


@dataclass(frozen=True, eq=False)
class Dependence:
    """The scores stand in the order of the columns: first all contrasts, then the numbers."""

    contrasts: list[Array]  # for each column, levels × its scores
    factor: Array  # the lower Cholesky factor of the scores' correlations


def measure_dependence(curator: Curator, margins: Sequence[Margin], patients: float) -> Dependence:
    """Asks one query. `patients` is the noisy count."""
    # The noise is drawn for each pair of scores, so their number is held to about twice the columns' limit.
    most = min(_MOST_CONTRASTS, max(MOST_COLUMNS // len(margins), 1))
    contrasts = [_contrasts(margin.shares, most) for margin in margins]
    numbers = {at: _NumberScore(each) for at, each in enumerate(margins) if isinstance(each.column, Range)}
    weight = importance([margin.column for margin in margins])
    # A rare level has large scores, and is scaled down so that its patients are not cut short.
    by_level = [
        weight[at] * np.minimum(1.5 / np.abs(each).max(axis=0), 1) for at, each in enumerate(contrasts)
    ]
    scale = np.concatenate([*by_level, weight[list(numbers)]])
    if not len(scale):
        return Dependence(contrasts, np.empty((0, 0)))
    levels = len(scale) - len(numbers)
    present = np.array([*[1] * levels, *(max(margins[at].shares[0], 0.2) for at in numbers)])
    fidelity = np.array([*[1] * levels, *(score.fidelity for score in numbers.values())])
    scale /= np.sqrt(scale**2 @ present + 0.5 * np.sqrt(2 * scale**4 @ present))

    def scores_of(records: Array) -> Array:
        of_levels = [
            each[_levels(margin, values)].T
            for each, margin, values in zip(contrasts, margins, records, strict=True)
        ]
        return scale[:, None] * np.vstack(
            [*of_levels, *(score.of(records[at]) for at, score in numbers.items())]
        )

    answer, noise = curator.ask(queries.second_moments(scores_of, len(scale)))
    moments = np.zeros((len(scale), len(scale)))
    moments[np.triu_indices(len(scale))] = answer / (patients * queries.STEPS**2)
    noise /= patients * queries.STEPS**2
    # Cutting long records short, and errors in the margins, change every moment by much the same factor.
    shrunk = np.clip(
        _ratio(np.diag(moments) / queries.SQUARE, scale**2 * present, noise / queries.SQUARE), 0.5, 2
    )
    products = np.triu(moments, 1) / queries.PRODUCT
    products = _denoised(products + products.T, noise / queries.PRODUCT)
    gain = 1 / (np.sqrt(shrunk) * present * fidelity)
    correlations = _nearest_correlations(products * np.outer(gain, gain) + np.diag(scale**2))
    return Dependence(contrasts, np.linalg.cholesky(correlations))


def _levels(margin: Margin, values: Array) -> Array:
    level = 0 if isinstance(margin.column, Range) else values
    return np.where(np.isnan(values), len(margin.shares) - 1, level).astype(np.intp)


def _contrasts(shares: Array, most: int) -> Array:
    """Helmert's contrasts: each of the commonest levels against all rarer ones. They are uncorrelated."""
    order = np.argsort(-shares)
    found = np.zeros((len(shares), 0))
    for rank, level in enumerate(order[:most]):
        own, rarer = shares[level], shares[order[rank + 1 :]].sum()
        if min(own, rarer) >= _RAREST_LEVEL:
            contrast = np.zeros(len(shares))
            contrast[level], contrast[order[rank + 1 :]] = 1 / own, -1 / rarer
            found = np.column_stack([found, contrast / np.sqrt(1 / own + 1 / rarer)])
    return found


class _NumberScore:
    def __init__(self, margin: Margin) -> None:
        self._margin = margin
        typical = self._raw(np.interp(_QUANTILES, margin.below, margin.values))
        self._mean, self._spread = typical.mean(), max(typical.std(), 0.2)
        # Ties weaken a score's correlations, by its own correlation with the quantile that it stands for.
        self.fidelity = max(float(np.mean((typical - self._mean) * ndtri(_QUANTILES))) / self._spread, 0.5)

    def of(self, values: Array) -> Array:
        return np.nan_to_num((self._raw(values) - self._mean) / self._spread)

    def _raw(self, values: Array) -> Array:
        knots, below = self._margin.values, self._margin.below
        # Those who share an end of the range all get their middle rank.
        share = np.select(
            [values <= knots[0], values >= knots[-1]],
            [below[1] / 2, (below[-2] + below[-1]) / 2],
            np.interp(values, knots[2:-2], below[2:-2]),
        )
        return np.clip(ndtri(np.clip(share, 0, 1)), -_WIDEST_SCORE, _WIDEST_SCORE)


def _ratio(measured: Array, expected: Array, noise: float) -> Array:
    """Each measured variance over the expected one, drawn towards the common ratio as far as it is noisy."""
    common = 1 + _trust(noise / float(np.linalg.norm(expected))) * (
        measured @ expected / (expected @ expected) - 1
    )
    return common + _trust(noise / expected) * (measured / expected - common)


def _trust(error: Array | float) -> Array | float:
    return 1 / (1 + (error / 0.15) ** 2)


def _denoised(matrix: Array, noise: float) -> Array:
    """Shrinks the eigenvalues that symmetric noise has spread: λ − 2 d σ² h(λ), with h their Hilbert transform."""
    size = len(matrix)
    values, vectors = np.linalg.eigh(matrix)
    gaps = values[:, None] - values
    pull = 2 * noise**2 * (gaps / (gaps**2 + noise**2)).sum(axis=1)
    # Within the noise's own spectrum that estimate is rough, and one common factor does better.
    within = np.abs(values) < 2 * noise * np.sqrt(size)
    expected_square = (size - 1) * noise**2 * within.mean() * within.sum()
    signal = max(1 - expected_square / max(np.sum(values[within] ** 2), 1e-300), 0)
    cleaned = (vectors * np.where(within, signal * values, values - pull)) @ vectors.T
    np.fill_diagonal(cleaned, 0)
    return cleaned


def _nearest_correlations(covariance: Array) -> Array:
    spread = np.sqrt(np.diag(covariance))
    correlations = np.clip(covariance / np.outer(spread, spread), -1, 1)
    for _ in range(3):
        values, vectors = np.linalg.eigh(correlations)
        positive = (vectors * np.maximum(values, _LEAST_EIGENVALUE)) @ vectors.T
        correlations = positive.copy()
        np.fill_diagonal(correlations, 1)
    spread = np.sqrt(np.diag(positive))
    return positive / np.outer(spread, spread)
