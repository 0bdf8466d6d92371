"""Symmetric matrices kept as their lower halves, and Cholesky's factor of them.

SciPy's routines are no faster, need the whole square twice over, and hold the GIL, so they use one core and stall
Cancel. NumPy has no triangular solve. Here a matrix is a list of panels, each some rows up to the diagonal, and the
work is matrix products on our threads.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dtrtri

from privacy_core.parallel import beat, in_parallel, strides
from privacy_core.values import Array


class Symmetric:
    """A sum of products XᵀX."""

    def __init__(self, size: int, dtype: type = np.float64):
        self.step = 160 if size < 1_500 else 320  # tall enough for fast products, yet a few for each thread
        self.spans = strides(size, self.step)
        self.panels: list[Array] = [
            np.zeros((span.stop - span.start, span.stop), dtype) for span in self.spans
        ]

    def add(self, x: Array, meanwhile: Sequence[Callable[[], None]] = ()) -> None:
        """Adds XᵀX, the largest panel first. Other work can share the threads."""

        def add(panel: Array, span: slice) -> None:
            own = x[:, span]
            panel[:, : span.start] += own.T @ x[:, : span.start]
            panel[:, span] += own.T @ own

        additions: list[Callable[[], None]] = [
            partial(add, *each) for each in zip(self.panels, self.spans, strict=True)
        ]
        in_parallel(lambda work: work(), [*meanwhile, *additions[::-1]])

    def corner(self, size: int) -> list[Array]:
        """The panels of its first `size` rows and columns."""
        spans = strides(size, self.step)
        return [
            panel[: span.stop - span.start, : span.stop]
            for panel, span in zip(self.panels, spans, strict=False)
        ]

    def diagonal(self) -> Array:
        return np.concatenate(
            [panel[:, span].diagonal() for panel, span in zip(self.panels, self.spans, strict=True)]
        )

    def total(self, size: int) -> float:
        """The sum of that corner's entries."""
        return float(sum(2 * panel.sum() - panel[:, -len(panel) :].sum() for panel in self.corner(size)))

    def columns(self, index: int) -> Array:
        """The whole columns of the panel `index`."""
        return np.vstack(
            [self.panels[index].T, *(panel[:, self.spans[index]] for panel in self.panels[index + 1 :])]
        )


class Factor:
    """L, where LLᵀ is a matrix's corner with `shared` added to every entry and `ridge` to the diagonal."""

    def __init__(self, matrix: Symmetric, size: int, ridge: float, shared: float = 0.0):
        self._spans = strides(size, matrix.step)
        self._panels = [panel + shared for panel in matrix.corner(size)]
        self._inverses = []
        for index, (panel, span) in enumerate(zip(self._panels, self._spans, strict=True)):
            done = panel[:, : span.start]
            diagonal = np.linalg.cholesky(panel[:, span] - done @ done.T + ridge * np.eye(len(panel)))
            self._inverses.append(dtrtri(diagonal, lower=True)[0].astype(panel.dtype))
            in_parallel(
                partial(_eliminate, done, diagonal.astype(panel.dtype), span), self._panels[index + 1 :]
            )

    def log_determinant(self) -> float:
        """Of LLᵀ."""
        return -2 * sum(float(np.log(inverse.diagonal()).sum()) for inverse in self._inverses)

    def whiten(self, x: Array) -> Array:
        """L⁻¹x, in place. Leading zeros cost nothing."""
        first = None
        for panel, inverse, span in zip(self._panels, self._inverses, self._spans, strict=True):
            beat()
            if first is not None:
                x[span] = inverse @ (x[span] - panel[:, first : span.start] @ x[first : span.start])
            elif x[span].any():
                x[span], first = inverse @ x[span], span.start
        return x


def _eliminate(done: Array, diagonal: Array, span: slice, panel: Array) -> None:
    rest = panel[:, span] - panel[:, : span.start] @ done.T
    panel[:, span] = solve_triangular(diagonal, rest.T, lower=True, check_finite=False).T
