"""Ridge regression of hidden columns on known ones, at several strengths, with the evidence for each.

Matrices are columns × rows, and centred on the mean of the rows that are fitted.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from privacy_core.arrays.cholesky import Factor, Symmetric
from privacy_core.parallel import blocks, in_parallel
from privacy_core.values import Array

# Past this size float32 halves a cost that matters, and loses only the very weakest ridge.
_LARGEST_IN_FLOAT64 = 1_000
_COLUMNS_AT_ONCE, _TARGETS_AT_ONCE = 2_048, 400
# From so many columns a row, rows that are their own targets are cheaper to fit by their products.
_OWN_BY_ROWS_FROM = 0.8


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


class Ridge:
    """Fits on the rows' `known` columns, to predict from those of the `targets`, which may be the same matrix.

    The system solved is the smaller of columns and rows. One that is `by_rows` can take further columns.
    """

    def __init__(self, known: Array, targets: Array):
        self._columns, self._rows, self._same = 0, known.shape[1], targets is known
        self.by_rows = len(known) > (_OWN_BY_ROWS_FROM if self._same else 1) * self._rows
        size = self._rows if self.by_rows else len(known)
        self._dtype = np.float64 if size <= _LARGEST_IN_FLOAT64 else np.float32
        self._products, self._lengths = Symmetric(size, self._dtype), np.zeros(targets.shape[1])
        self._blocks = blocks(targets.shape[1], _TARGETS_AT_ONCE)
        if self.by_rows:
            self._questions: Array = np.zeros((0 if self._same else size, targets.shape[1]), self._dtype)
            self.add(known, targets)
        else:
            self._columns, self._questions = size, targets.astype(self._dtype, copy=False)
            self._known: Array = known.astype(self._dtype, copy=False)
            self._products.add(self._known.T)

    def add(self, known: Array, targets: Array) -> None:
        def cross(rows: Array, columns: slice, some: slice) -> None:
            self._questions[:, some] += rows.T @ targets[columns, some].astype(self._dtype, copy=False)

        self._columns += len(known)
        self._lengths += np.einsum("ct,ct->t", targets, targets, dtype=float)
        for columns in blocks(len(known), _COLUMNS_AT_ONCE):
            rows = known[columns].astype(self._dtype, copy=False)
            crossing = [] if self._same else [partial(cross, rows, columns, some) for some in self._blocks]
            self._products.add(rows, crossing)

    def of(self, hidden: Array) -> Callable[[float], Fit]:
        """The fit of the rows' `hidden` columns, by strength: the ridge as a share of one column's mean scatter."""
        answers = hidden.astype(self._dtype).T
        return partial(self._fit, answers if self.by_rows else self._known @ answers)

    def _fit(self, answers: Array, strength: float) -> Fit:
        diagonal = self._products.diagonal()
        least = 1e3 * float(np.finfo(self._dtype).eps) * float(diagonal.max()) + 1e-12
        ridge = max(strength * float(diagonal.sum()) / self._columns, least)
        factor = Factor(self._products, len(diagonal), ridge)
        answered = factor.whiten(answers.copy()).T
        predicted, distance = np.empty((len(answered), len(self._lengths)), self._dtype), self._lengths.copy()

        def answer(some: slice) -> None:
            asked = factor.whiten(self._questions[:, some].copy())
            predicted[:, some], squares = answered @ asked, np.einsum("ct,ct->t", asked, asked, dtype=float)
            # Woodbury's identity gives the distance, and below the volume, from the rows' products.
            distance[some] = (distance[some] - squares) / ridge if self.by_rows else squares

        def answer_own(some: slice) -> None:
            """For the rows' products G, G(G + λI)⁻¹ is I − λ(G + λI)⁻¹, and I is a third of the work to whiten."""
            asked = factor.whiten(np.eye(self._rows, some.stop - some.start, -some.start, self._dtype))
            predicted[:, some] = answers[some].T - ridge * (answered[:, some.start :] @ asked[some.start :])
            distance[some] = 1 - ridge * np.einsum("ct,ct->t", asked, asked, dtype=float)

        in_parallel(answer_own if self.by_rows and self._same else answer, self._blocks)
        volume = factor.log_determinant() + (self._columns - len(diagonal)) * np.log(ridge)
        surprise = self._columns * np.log(np.maximum(distance, 1e-300)) + volume
        return Fit(predicted, surprise, distance + 1 / self._rows)
