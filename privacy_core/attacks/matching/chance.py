"""The one test behind every copy check: do more patients score high against the release than chance explains?

A check gives each patient a score, and gives the same score to pairs that are known to be unrelated: the cohort's
own patients against each other. Beyond the highest of those, a law says how fast such scores thin out.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc, pdtrc

from privacy_core.arrays.grouping import first_of_each
from privacy_core.arrays.nearest import nearest_points
from privacy_core.values import Array

# The chance that any copy check accuses a harmless release. Each of the seven that test gets an equal part, and
# shares it out over its layers and views.
ERROR_BUDGET = 0.02
LEVEL = ERROR_BUDGET / 7
# A generator that averages all noise away comes within 1/√2 of the usual distance without copying anyone.
FAINTEST_COPY = 0.7
# Laws are approximate, and a generator that smooths comes near more patients than peers do.
_LAW_MARGIN, _SIGN_MARGIN = 2, 1.5
_NAMED_PER_MISTAKE = 20
_TAIL, _LEAST_TAIL = 0.1, 12  # the share of the unrelated scores from which their tail is extended

# How many of the unrelated pairs are expected to reach each score.
Law = Callable[[Array], Array]
# Enough to settle the test. All rows are matched only where it finds something.
MOST_TESTED_ROWS = 2_000
_FEWEST_PAIRS = 3
_NOT_ISOLATED = 0.8  # a quantile of the distance to the nearest other person


@dataclass(frozen=True, eq=False)
class Excess:
    """The highest scores, as many as chance explains worst."""

    p_value: float
    places: Array  # among the scores, highest first
    by_chance: float

    def at_level(self, level: float) -> "Excess":
        return self if self.p_value < level else NOBODY


NOBODY = Excess(1.0, np.empty(0, np.int64), 0.0)


def excess(
    scores: Array, unrelated: Array, law: Law | None = None, tries: float = 1, fewest: int = 1
) -> Excess:
    """At each score, holds the count that reaches it against the unrelated pairs', with a margin. NaN is no score.

    The release had `tries` times as many chances. With a law the count is Poisson's; without, this is a sign test.
    """
    places = np.argsort(-scores, kind="stable")[: np.count_nonzero(~np.isnan(scores))]
    if len(places) < fewest:
        return NOBODY
    limits = scores[places]
    counts, seen = (np.searchsorted(np.sort(-each), -limits, side="right") for each in (scores, unrelated))
    expected = tries * (np.maximum(seen, law(limits)) if law else seen)
    if law:
        # A law that is a little off misleads the more, the more patients it is asked about.
        p_values = np.minimum(counts * pdtrc(counts - 1, _LAW_MARGIN * expected), 1)
    else:
        p_values = sign_test(counts, seen, _SIGN_MARGIN * tries)
    p_values[counts < fewest] = 1
    # Past the least likely count, patients are still named while hardly any of them can be a coincidence.
    last = max(
        np.flatnonzero(p_values == p_values.min())[-1], np.argmax(counts - _NAMED_PER_MISTAKE * expected)
    )
    return Excess(float(p_values.min()), places[: counts[last]], float(expected[last]))


def sign_test(found: Array | int, unrelated: Array | int, odds: float = 1) -> Array:
    """The chance of so many on the release's side, where each falls there at these odds."""
    return bdtrc(found - 1, found + unrelated, odds / (1 + odds))


def nearer_than_peers(to_release: Array, to_peers: Array, ratio: float = FAINTEST_COPY) -> Excess:
    """From each patient's distance to the nearest of as many rows as peers. The null swaps the two."""

    def lead(near: Array, far: Array) -> Array:
        clearly = np.isfinite(far) & (near < ratio * far)
        return -np.divide(near, far, out=np.full(len(near), np.nan), where=clearly)

    return excess(lead(to_release, to_peers), lead(to_peers, to_release))


def dimension(first: Array, second: Array) -> float:
    """From each patient's distances to their two nearest neighbours (Facco et al., Scientific Reports 2017)."""
    return float(np.log(2) / max(np.median(np.log(second / first)), 1e-9))


def ratio_law(dimensions: float, pairs: int) -> Law:
    """For scores that are −ρ: a stranger is within ρ times the nearest patient's distance with chance ρ^D."""
    return lambda scores: pairs * (-scores.astype(float)) ** dimensions


def tail_law(unrelated: Array, least_slope: float, trust: int = 0) -> Law:
    """Extends the highest of the unrelated scores by an exponential tail of uncertain slope.

    Where theory expects `least_slope`, it counts for as much as `trust` further pairs.
    """
    tail = np.sort(unrelated)[-max(round(_TAIL * len(unrelated)), _LEAST_TAIL) :].astype(float)
    pairs = len(tail) / 2 + trust  # both of a pair have its score
    slope = max(((tail - tail[0]).sum() / 2 + trust * least_slope) / pairs, least_slope)
    return lambda scores: len(tail) * (1 + np.maximum(scores - tail[0], 0) / (slope * pairs)) ** -pairs


@dataclass(frozen=True, eq=False)
class Pairs:
    """The closest pairs of a synthetic row and a person, as many as chance explains worst."""

    p_value: float  # before any correction
    rows: Array
    people: Array
    by_chance: float


def close_pairs(people: Array, rows: Array, rng: np.random.Generator, most_rows: int | None = None) -> Pairs:
    """Rows that lie much nearer to one person than to the next. Both are a few dozen features × rows, without gaps.

    Whatever a harmless generator writes, in D dimensions that ratio of distances falls under ρ with chance ρ^D, since
    the people were drawn without it. Nothing here asks who is in the cohort and who is held out.
    """
    if people.shape[1] < _FEWEST_PAIRS:
        return Pairs(1.0, NOBODY.places, NOBODY.places, 0.0)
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
    found = excess(-ratios[telling], -apart[:, 1] / apart[:, 2], law, len(others) / len(apart), _FEWEST_PAIRS)
    order = order[ratios[order] <= ratios[telling[found.places]].max(initial=-1)]
    return Pairs(found.p_value, chosen[order], owner[order, 0], found.by_chance)


def _places_among(people: Array, values: Array, rng: np.random.Generator) -> Array:
    """Each value's place among the people's. Ties are broken at random, so coarse columns cannot match by chance."""
    places = np.empty(values.shape)
    for column, ascending in enumerate(np.sort(people, axis=1)):
        below, up_to = (np.searchsorted(ascending, values[column], side) for side in ("left", "right"))
        places[column] = below + rng.random(len(below)) * (up_to - below + 1)
    return places
