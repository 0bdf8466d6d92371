"""Nearest points by Euclidean distance, in a few dozen dimensions at most."""

import numpy as np
from scipy.spatial import KDTree

from privacy_core.parallel import blocks, in_parallel
from privacy_core.values import Array

_TREE_UP_TO = 8  # dimensions. Beyond, a tree opens nearly every leaf, and a matrix product is far faster.


def nearest_points(points: Array, queries: Array, k: int = 1) -> tuple[Array, Array]:
    """Queries × k, nearest first: the distances, and the points' places. Both arguments are rows × dimensions."""
    if points.shape[1] <= _TREE_UP_TO or k > len(points):
        return KDTree(points).query(queries, list(range(1, k + 1)))
    points, queries = points.astype(np.float64), queries.astype(np.float64)
    centre = points.mean(axis=0)
    centred = points - centre
    halves = np.einsum("ij,ij->i", centred, centred) / 2

    def find(some: slice) -> tuple[Array, Array]:
        closeness = (queries[some] - centre) @ centred.T
        closeness -= halves
        places = np.empty((len(closeness), k), np.int64)
        for place in places.T:
            place[:] = closeness.argmax(axis=1)
            closeness[np.arange(len(place)), place] = -np.inf
        return np.linalg.norm(points[places] - queries[some, None], axis=2), places

    distances, places = zip(
        *in_parallel(find, blocks(len(queries), max(2**17 // len(points), 16))), strict=True
    )
    return np.concatenate(distances), np.concatenate(places)
