"""Record linkage (Fellegi and Sunter, JASA 1969): how much likelier a row is as a person's copy than as a stranger.

A column is compared at three tolerances. A copy is taken to agree within tolerance l with chance m_l, and a stranger
with chance u_l, the share of values that lie so near the person's. The column adds

    log(m_miss + Σ m_l / u_l),    summed over the tolerances that the row meets,

so a rare agreement adds much, a common one little, and a gap on either side nothing. Columns that agree together
between strangers, such as a diagnosis and its code, share their weight.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from privacy_core.arrays.simd import either
from privacy_core.attacks.inputs.ranked_columns import is_ranked
from privacy_core.parallel import blocks, in_parallel, kernel
from privacy_core.values import Array

# In spreads near a column's middle, and as a share of the distance from it farther out.
_TOLERANCES = np.array([0, 0.05, 0.3], np.float32)
# A stranger of the same rare kind comes near an outlier in many columns at once, so nearness is never very rare.
_LEAST_SHARES = np.array([0, 0.01, 0.1])
_NEAR_THE_MIDDLE, _FAR_OUT = 0.15, 4  # in spreads
_FEWEST_FILLED = 4
_PAIRS_SAMPLED = 20_000
_PAIRS_A_BLOCK, _ROWS_IN_CACHE = 2**18, 1_024

# The chances m_l that a copy agrees within each tolerance and no tighter one.
COPIED = (0.65, 0.15, 0.15)


@dataclass(frozen=True, eq=False)
class Linkage:
    """People, and rows to link them with. Both are columns × rows, on the scale of the tolerances."""

    people: Array
    rows: Array
    weights: Array  # people × columns × (within each tolerance, and beyond)
    close_weights: Array  # the same, for an attacker to whom equal is only close

    @classmethod
    def between(
        cls, people: Array, rows: Array, is_category: Array, agrees: tuple[float, ...] = COPIED
    ) -> "Linkage":
        ranked = np.array([is_ranked(column) for column in people]) & ~is_category
        # Labels agree at every tolerance or at none.
        least = np.where(is_category[:, None], 0, _LEAST_SHARES).clip(1 / max(people.shape[1], rows.shape[1]))
        people, rows, filled = _on_one_scale(people, rows, is_category)
        # What either table holds often is common: a generator may favour a value, or fill gaps with it.
        shares = np.maximum(_shares_near(people, people, own=1), _shares_near(people, rows, own=0)).clip(
            least
        )
        # Any ranked table holds each rank once, so equal ranks say no more than like ones.
        shares[:, ranked] = shares[:, ranked, -1:]
        known = ~(np.isnan(people) | filled).T[..., None]
        exact, close = (
            _weights(shares, each) * known for each in (agrees, (0, agrees[0] + agrees[1], agrees[2]))
        )
        for weights in (exact, close):
            weights[:, ranked, 1:-1] = weights[:, ranked, :1]
        redundancy = _redundancy(cls(people, people, exact, close))[:, None]
        return cls(people, rows, np.ascontiguousarray(exact / redundancy), close / redundancy)

    def by_column(self, person: Array, row: Array) -> Array:
        """Pairs × columns: what each column adds."""
        apart = np.abs(self.people[:, person] - self.rows[:, row]).T
        added = self.weights[
            person[:, None], np.arange(len(self.people)), np.searchsorted(_TOLERANCES, apart)
        ]
        return np.where(np.isnan(apart), 0, added)

    def distances(self, row: Array, gaps_agree: Array | bool = False) -> list[Array]:
        """By how much each person's row falls short of a copy of them: by `weights`, and by `close_weights`.

        By the second, a row earns nothing by reusing one value. A gap in the row disagrees, except in the columns
        that `gaps_agree` marks.
        """
        apart = np.abs(self.people - self.rows[:, row]).T
        levels = np.searchsorted(_TOLERANCES, np.where(np.isnan(apart) & gaps_agree, 0, apart))[..., None]
        return [
            (weights[..., :1] - np.take_along_axis(weights, levels, axis=2)).sum(axis=(1, 2))
            for weights in (self.weights, self.close_weights)
        ]

    def best(self, barred: Array | None = None) -> tuple[Array, Array]:
        """Each person's highest score and its row, passing over their `barred` rows, which are padded with −1."""

        def highest(scores: Array, some: slice) -> Array:
            if barred is not None:
                person, place = np.nonzero(barred[some] >= 0)
                scores[person, barred[some][person, place]] = -np.inf
            row = scores.argmax(axis=1)
            return np.column_stack([scores[np.arange(len(row)), row], row])

        score, row = self.reduced(highest).T
        return score, row.astype(np.int64)

    def reduced(self, reduce: Callable[[Array, slice], Array]) -> Array:
        """What `reduce` makes of the scores of some people against all rows, a block of people at a time."""

        def of_block(some: slice) -> Array:
            people = np.ascontiguousarray(self.people[:, some])
            scores = np.zeros((people.shape[1], self.rows.shape[1]), np.float32)
            _add_weights(people, self.rows, self.weights[some], _TOLERANCES, scores)
            return reduce(scores, some)

        size = max(_PAIRS_A_BLOCK // self.rows.shape[1], 16)
        return np.concatenate(in_parallel(of_block, blocks(self.people.shape[1], size)))


def _weights(shares: Array, agrees: tuple[float, ...]) -> Array:
    ratios = np.pad(np.array(agrees) / shares, ((0, 0), (0, 0), (0, 1)))
    return np.log(1 - sum(agrees) + np.cumsum(ratios[..., ::-1], axis=2)[..., ::-1]).astype(np.float32)


def _on_one_scale(people: Array, rows: Array, is_category: Array) -> tuple[Array, Array, Array]:
    """Numbers in spreads from the middle, logged far from it; and the people's cells that fill a failed assay."""
    low, middle, high = np.nanquantile(people, [0.16, 0.5, 0.84], axis=1, keepdims=True)
    spread = np.where(high > low, (high - low) / 2, np.nanstd(people, axis=1, keepdims=True))
    spread[spread == 0] = 1
    # Means or medians in most of a row fill an assay that failed.
    off_centre = np.minimum(
        np.abs(people - middle), np.abs(people - np.nanmean(people, axis=1, keepdims=True))
    )
    usual = (off_centre < _NEAR_THE_MIDDLE * spread) & ~is_category[:, None]
    filled = usual & (usual.sum(axis=0) >= max(_FEWEST_FILLED, (~is_category).sum() / 2))
    # So does a code such as 999, which stands far out in several columns at once.
    far = np.where((np.abs(people - middle) > _FAR_OUT * spread) & ~is_category[:, None], people, np.nan)
    coded = far == np.fmax.reduce(far, axis=0)
    filled |= coded & (coded.sum(axis=0) > 1)
    ours, theirs = (
        np.where(is_category[:, None], table, np.arcsinh((table - middle) / spread))
        for table in (people, rows)
    )
    return np.ascontiguousarray(ours, np.float32), np.ascontiguousarray(theirs, np.float32), filled


def _shares_near(people: Array, table: Array, own: int) -> Array:
    """People × columns × tolerances: the share of the table's values so near theirs, less their `own`."""
    shares = np.empty((*people.T.shape, len(_TOLERANCES)), np.float32)
    for column, values in enumerate(table):
        known, wanted = np.sort(values[~np.isnan(values)]), people[column, :, None]
        up_to = np.searchsorted(known, wanted + _TOLERANCES, side="right")
        shares[:, column] = (up_to - np.searchsorted(known, wanted - _TOLERANCES) - own) / max(
            len(known) - own, 1
        )
    return shares


def _redundancy(peers: Linkage) -> Array:
    """For each column, how many columns say the same of a pair of strangers: 1 if it stands alone."""
    count, rng = peers.people.shape[1], np.random.default_rng(0)
    order, first = np.lexsort(peers.people), rng.integers(count, size=_PAIRS_SAMPLED)
    added = peers.by_column(order[first], order[(first + rng.integers(1, max(count, 2), len(first))) % count])
    added -= added.mean(axis=0)
    added /= np.maximum(np.linalg.norm(added, axis=0), 1e-6)
    return np.maximum(np.square(added.T @ added).sum(axis=0), 1)


@kernel
def _add_weights(people: Array, rows: Array, weights: Array, tolerances: Array, scores: Array) -> None:
    tight, near, loose, nothing = tolerances[0], tolerances[1], tolerances[2], np.float32(0)
    for start in range(0, rows.shape[1], _ROWS_IN_CACHE):
        first, stop = np.uint64(start), np.uint64(min(start + _ROWS_IN_CACHE, rows.shape[1]))
        for person in range(people.shape[1]):
            for column in range(len(people)):
                value, each = people[column, person], weights[person, column]
                equal, close, like, unlike = each[0], each[1], each[2], each[3]
                for row in range(first, stop):
                    apart = abs(rows[column, row] - value)
                    weight = either(apart > loose, unlike, nothing)
                    weight = either(apart <= loose, like, weight)
                    weight = either(apart <= near, close, weight)
                    scores[person, row] += either(apart <= tight, equal, weight)
