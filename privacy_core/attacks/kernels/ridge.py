"""Ridge regression of hidden columns on known ones, at several strengths, with the evidence for each.

Matrices are columns × rows, and centred on the mean of the rows that are fitted.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from privacy_core.parallel import in_parallel
from privacy_core.values import Array

# Past this size float32 halves a cost that matters, and loses only the very weakest ridge.
_LARGEST_IN_FLOAT64 = 1_000


@dataclass(frozen=True, eq=False)
class Fit:
    """At one strength, for each target."""

    predicted: Array  # hidden columns × targets
    # −2 log likelihood of the target's known values, up to a constant, under the rows' covariance plus the ridge.
    surprise: Array
    leverage: Array  # if the target is one of the rows: its weight in its own prediction

    def left_out(self, hidden: Array) -> Array:
        """Where the targets are the rows themselves: each one's prediction from the others alone."""
        return hidden - (hidden - self.predicted) / np.maximum(1 - self.leverage, 1e-12)


def ridge_fits(known: Array, hidden: Array, targets: Array, strengths: Sequence[float]) -> list[Fit]:
    """Fits the rows' `hidden` columns on their `known` ones, and predicts from the `targets`' known columns.

    A strength is a share of one column's mean scatter. The system solved is the smaller of columns and rows.
    """
    columns, rows = known.shape
    dtype = np.float64 if min(columns, rows) <= _LARGEST_IN_FLOAT64 else np.float32
    by_rows, same = columns > rows, targets is known
    known, hidden = known.astype(dtype, copy=False), hidden.astype(dtype, copy=False)
    targets = known if same else targets.astype(dtype, copy=False)
    if by_rows:
        products, answers = known.T @ known, hidden.T
        questions = products if same else known.T @ targets
    else:
        products, answers, questions = known @ known.T, known @ hidden.T, targets
    scatter, lengths = float(products.trace()) / columns, np.einsum("ct,ct->t", targets, targets, dtype=float)
    least = 1e3 * float(np.finfo(dtype).eps) * float(products.diagonal().max()) + 1e-12

    def fit(strength: float) -> Fit:
        ridge, system = max(strength * scatter, least), products.copy()
        np.fill_diagonal(system, products.diagonal() + ridge)
        root = cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
        asked, answered = (
            solve_triangular(root, side, lower=True, check_finite=False) for side in (questions, answers)
        )
        distance = np.einsum("ct,ct->t", asked, asked, dtype=float)
        volume = 2 * np.log(root.diagonal()).sum(dtype=float)
        if by_rows:  # Woodbury's identity gives the same two from the rows' products
            distance, volume = (lengths - distance) / ridge, volume + (columns - rows) * np.log(ridge)
        surprise = columns * np.log(np.maximum(distance, 1e-300)) + volume
        return Fit(answered.T @ asked, surprise, distance + 1 / rows)

    return in_parallel(fit, strengths)
