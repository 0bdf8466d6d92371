"""Ridge regression of hidden columns on known ones, at several strengths, with the evidence for each.

Matrices are columns × rows, and centred on the mean of the rows that are fitted.
"""

from dataclasses import dataclass
from functools import partial
from operator import call

import numpy as np

from privacy_core.arrays.cholesky import Factor, Symmetric
from privacy_core.parallel import blocks, in_parallel
from privacy_core.values import Array

# Past this size float32 halves a cost that matters, and loses only the very weakest ridge.
_LARGEST_IN_FLOAT64 = 1_000
_COLUMNS_AT_ONCE, _TARGETS_AT_ONCE = 2_048, 400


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
    """Fits the rows' `hidden` columns on their `known` ones, to predict from the `targets`' known columns.

    The system solved is the smaller of columns and rows.
    """

    def __init__(self, known: Array, hidden: Array, targets: Array):
        self._columns, self._rows = known.shape
        dtype = np.float64 if min(known.shape) <= _LARGEST_IN_FLOAT64 else np.float32
        self._by_rows, same = self._columns > self._rows, targets is known
        self._lengths = np.einsum("ct,ct->t", targets, targets, dtype=float)
        self._questions: Array
        self._products = Symmetric(min(known.shape), dtype)
        if not self._by_rows:
            known, self._questions = known.astype(dtype, copy=False), targets.astype(dtype, copy=False)
            in_parallel(call, self._products.additions(known.T))
            self._answers = known @ hidden.astype(dtype).T
            return
        self._answers, self._questions = (
            hidden.astype(dtype).T,
            np.zeros((self._rows, targets.shape[1]), dtype),
        )
        for some in blocks(self._columns, _COLUMNS_AT_ONCE):
            rows = known[some].astype(dtype, copy=False)
            crossing = (
                []
                if same
                else [partial(self._cross, rows, targets[some], each) for each in self._target_blocks]
            )
            in_parallel(call, crossing + self._products.additions(rows))
        for index, span in enumerate(self._products.spans if same else ()):
            self._questions[:, span] = self._products.columns(index)

    @property
    def _target_blocks(self) -> list[slice]:
        return blocks(len(self._lengths), _TARGETS_AT_ONCE)

    def _cross(self, rows: Array, targets: Array, some: slice) -> None:
        self._questions[:, some] += rows.T @ targets[:, some].astype(rows.dtype, copy=False)

    def fit(self, strength: float) -> Fit:
        """`strength` is the ridge as a share of one column's mean scatter."""
        diagonal = self._products.diagonal()
        least = 1e3 * float(np.finfo(diagonal.dtype).eps) * float(diagonal.max()) + 1e-12
        ridge = max(strength * float(diagonal.sum()) / self._columns, least)
        factor = Factor(self._products, len(diagonal), ridge)
        answered = factor.whiten(self._answers.copy()).T

        def answer(some: slice) -> tuple[Array, Array]:
            asked = factor.whiten(self._questions[:, some].copy())
            return answered @ asked, np.einsum("ct,ct->t", asked, asked, dtype=float)

        predicted, distance = map(np.hstack, zip(*in_parallel(answer, self._target_blocks), strict=True))
        volume = factor.log_determinant()
        if self._by_rows:  # Woodbury's identity gives the same two from the rows' products
            distance = (self._lengths - distance) / ridge
            volume += (self._columns - self._rows) * np.log(ridge)
        surprise = self._columns * np.log(np.maximum(distance, 1e-300)) + volume
        return Fit(predicted, surprise, distance + 1 / self._rows)
