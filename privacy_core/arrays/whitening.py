"""The direction in which each of N vectors differs from the others.

For Z, N × columns, direction i is row i of (ZZᵀ + λI)⁻¹Z with λ = 0.1·N, scaled to length 1. With more columns
than vectors it is never formed: products with Z are multiplied by the N × N inverse instead.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from privacy_core.arrays.cholesky import Factor, Symmetric
from privacy_core.parallel import between, blocks, in_parallel
from privacy_core.values import Array

_RIDGE = 0.1
_BLOCK = 320
_ROUNDING = 1e-6  # of a leverage in float32


@dataclass(frozen=True, eq=False)
class Directions:
    """For the first `cut` columns."""

    cut: int
    weights: Array  # the directions, N × cut; or if `dual`, N × N, to apply to products with Z
    dual: bool
    own: Array  # each vector along its own direction
    spread: Array  # the mean square of all vectors along each direction


def directions(scores: Array, cuts: Sequence[int]) -> list[Directions]:
    """For each of the ascending prefix lengths `cuts` of `scores`, which is float32 and columns × N."""
    count = scores.shape[1]
    ridge = _RIDGE * count

    def scaled(cut: int, weights: Array, leverage: Array, squares: Array) -> Directions:
        length = np.sqrt(np.maximum(squares, 1e-30))
        weights /= length[:, None]
        spread = np.maximum(leverage - ridge * squares, 0) / length**2 / count
        return Directions(cut, weights, cut > count, leverage / length, spread)

    narrow, wide = [cut for cut in cuts if cut <= count], [cut for cut in cuts if cut > count]
    found = chain(_by_columns(scores, narrow, ridge), _by_vectors(scores, wide, ridge))
    return [scaled(cut, *each) for cut, each in zip(cuts, found, strict=True)]


def projections(scores: Array, levels: Sequence[Directions], others: Array) -> Iterator[Array]:
    """At each level, N × the vectors of `others` (columns × vectors): how far each lies along each direction."""
    products, summed = np.float32(0), 0
    for level in levels:
        if level.dual:
            products, summed = products + scores[summed : level.cut].T @ others[summed : level.cut], level.cut
        yield level.weights @ (products if level.dual else others[: level.cut])


def own_projections(scores: Array, level: Directions, chosen: Array) -> Array:
    """`projections` of the `chosen` ones among the N vectors themselves."""
    if not level.dual:
        return level.weights @ scores[: level.cut, chosen]
    along = -_RIDGE * len(level.own) * level.weights[:, chosen]  # (ZZᵀ + λI)⁻¹ZZᵀ is I − λ(ZZᵀ + λI)⁻¹
    along[chosen, np.arange(len(chosen))] = level.own[chosen]
    return along


def _by_columns(scores: Array, cuts: list[int], ridge: float) -> Iterator[tuple[Array, Array, Array]]:
    """Weights, leverages and squared lengths. A prefix's L⁻¹ is a corner of the whole's, so one serves all cuts."""
    most = max(cuts, default=0)
    scatter = Symmetric(most)
    scatter.add(scores[:most].T)
    root, weights = _inverse_root(scatter, most, ridge), np.zeros((scores.shape[1], 0), np.float32)
    del scatter

    def add(rows: list[slice], some: slice) -> None:
        for each in rows:
            part = root[each, : each.stop]
            weights[some, : each.stop] += (part @ scores[: each.stop, some]).T @ part

    for added, cut in zip(between(cuts), cuts, strict=True):
        weights = np.pad(weights, ((0, 0), (0, cut - added.start)))
        in_parallel(partial(add, blocks(cut, _BLOCK, added.start)), blocks(len(weights), _BLOCK))
        yield weights.copy(), np.einsum("ij,ji->i", weights, scores[:cut]), _squares(weights)


def _by_vectors(scores: Array, cuts: list[int], ridge: float) -> Iterator[tuple[Array, Array, Array]]:
    """The same, where the weights are (ZZᵀ + λI)⁻¹."""
    count = scores.shape[1]
    gram = Symmetric(count if cuts else 0)
    for added in between(cuts):
        gram.add(scores[added])
        weights = _squared(_inverse_root(gram, count, ridge))
        diagonal = weights.diagonal().astype(np.float64)
        leverage = 1 - ridge * diagonal
        # A vector of zeros has no direction. Its length is all rounding, which must not be scaled up to 1.
        yield weights, leverage, np.where(leverage > _ROUNDING, diagonal - ridge * _squares(weights), np.inf)


def _squares(weights: Array) -> Array:
    return np.einsum("ij,ij->i", weights, weights, dtype=np.float64)


def _inverse_root(matrix: Symmetric, size: int, ridge: float) -> Array:
    """L⁻¹ in float32, where LLᵀ is the matrix with `ridge` on its diagonal."""
    factor, root = Factor(matrix, size, ridge), np.empty((size, size), np.float32)

    def fill(some: slice) -> None:
        root[:, some] = factor.whiten(np.eye(size, some.stop - some.start, -some.start))

    in_parallel(fill, blocks(size, _BLOCK))
    return root


def _squared(lower: Array) -> Array:
    """XᵀX of a lower triangle X."""
    product = np.empty_like(lower)

    def fill(some: slice) -> None:
        product[some, : some.stop] = lower[some.start :, some].T @ lower[some.start :, : some.stop]
        product[: some.start, some] = product[some, : some.start].T

    in_parallel(fill, blocks(len(lower), _BLOCK))
    return product
