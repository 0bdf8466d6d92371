"""Finds synthetic rows that lie much nearer to one person than to the next, in a few dozen features at most.

Whatever a harmless generator writes, in D dimensions that ratio of distances falls under ρ with chance ρ^D, since
the people were drawn without it. Nothing here asks who is in the cohort and who is held out.
"""

from dataclasses import dataclass

import numpy as np

from privacy_core.arrays.grouping import first_of_each
from privacy_core.arrays.nearest import nearest_points
from privacy_core.attacks.chance import FAINTEST_COPY, dimension, excess, ratio_law
from privacy_core.values import Array

# Enough to settle the test. All rows are matched only where it finds something.
MOST_TESTED_ROWS = 2_000
_FEWEST = 3
_NOT_ISOLATED = 0.8  # a quantile of the distance to the nearest other person


@dataclass(frozen=True, eq=False)
class Pairs:
    """The closest pairs of a synthetic row and a person, as many as chance explains worst."""

    p_value: float  # before any correction
    rows: Array
    people: Array
    by_chance: float


def close_pairs(people: Array, rows: Array, rng: np.random.Generator, most_rows: int | None = None) -> Pairs:
    """Both are features × rows, without gaps."""
    chosen = rng.permutation(np.lexsort(rows))[:most_rows]  # sorted, so the file's order is of no account
    points, others = (_places_among(people, side, rng).T for side in (people, rows[:, chosen]))
    apart = nearest_points(points, rng.permutation(points)[:most_rows], 3)[0]
    near, owner = nearest_points(points, others, 2)
    law = ratio_law(min(dimension(apart[:, 1], apart[:, 2]), len(people)), len(apart))
    # Each person counts once, by their nearest row, and it must be nearer than their nearest neighbour too.
    spacing = nearest_points(points, points[owner[:, 0]], 2)[0][:, 1]
    ratios = near[:, 0] / np.minimum(near[:, 1], spacing)
    order = np.argsort(ratios, kind="stable")
    order = order[first_of_each(owner[order, 0])]
    # A stranger of the same rare kind comes near an isolated person, so these prove nothing.
    telling = order[spacing[order] <= np.quantile(apart[:, 1], _NOT_ISOLATED)]
    telling = telling[ratios[telling] < FAINTEST_COPY]
    found = excess(-ratios[telling], -apart[:, 1] / apart[:, 2], law, len(others) / len(apart), _FEWEST)
    order = order[ratios[order] <= ratios[telling[found.places]].max(initial=-1)]
    return Pairs(found.p_value, chosen[order], owner[order, 0], found.by_chance)


def _places_among(people: Array, values: Array, rng: np.random.Generator) -> Array:
    """Each value's place among the people's. Ties are broken at random, so coarse columns cannot match by chance."""
    places = np.empty(values.shape)
    for column, ascending in enumerate(np.sort(people, axis=1)):
        below, up_to = (np.searchsorted(ascending, values[column], side) for side in ("left", "right"))
        places[column] = below + rng.random(len(below)) * (up_to - below + 1)
    return places
