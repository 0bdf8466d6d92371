"""What the tracing methods share: the release, seen along the direction in which each person is unusual.

This is Homer's attack on pooled data (PLoS Genetics, 2008), whitened. The directions come from the cohort and the
holdout together and know nothing of who is in which, so a rank test between the two is exact.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from privacy_core.arrays.whitening import Directions, directions, projections
from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.attacks.inputs.memo import remembered
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.inputs.scales import keeps_plain_means, standard_scores
from privacy_core.attacks.spec import MethodSpec
from privacy_core.parallel import blocks, in_parallel
from privacy_core.values import Array

tracing_spec = partial(
    MethodSpec,
    holds="a person's exact profile, and good knowledge of the population that they come from",
    least_numbers=10,
    needs_holdout=True,
    gains_from_stacking=True,
)
_SMALLEST_CLASS = 8
_ROWS_AT_ONCE = 160


@dataclass(frozen=True, eq=False)
class Trace:
    """By target: how the pool's rows lie along that target's direction, at one proportion."""

    mean: Array
    variance: Array
    highest: Array
    spread: Array  # the targets' own mean square
    class_sums: Array  # targets × classes, over the pool's rows of each class


@dataclass(frozen=True, eq=False)
class Whitened:
    """The targets. Lists have an entry for each proportion."""

    logs: bool
    scores: Array
    levels: list[Directions]
    class_means: list[Array]  # targets × classes: each class's mean along each direction


@dataclass(frozen=True, eq=False)
class Classes:
    """The labels of clinical categories that enough targets have."""

    columns: Array
    codes: Array

    def members(self, clinical: Array) -> Array:
        """Rows × classes: 1 where a row has that label."""
        return (self.codes == clinical[self.columns].T).astype(np.float32)


@remembered()
def classes(cohort: Cohort) -> Classes:
    pairs = []
    for column in cohort.usable_clinical[cohort.study.is_category[cohort.usable_clinical]]:
        codes, counts = np.unique(cohort.targets.clinical[column], return_counts=True)
        common = codes[(counts >= _SMALLEST_CLASS) & ~np.isnan(codes)]
        pairs += [(column, code) for code in common if len(common) > 1]
    columns, codes = np.reshape(pairs, (-1, 2)).T
    return Classes(columns.astype(np.int64), codes)


@remembered(bulky=True)
def whitened(cohort: Cohort, logs: bool) -> Whitened:
    part, members = cohort.numbers, classes(cohort).members(cohort.targets.clinical)
    scores = standard_scores(cohort, cohort.targets, part.held, logs=logs)
    levels, class_means = directions(scores, part.cuts), scores @ (members / members.sum(axis=0))
    return Whitened(logs, scores, levels, list(projections(scores, levels, class_means)))


def whitened_for(pool: Pool) -> Whitened:
    """On the scale that the pool's generator seems to have been fitted on."""
    return whitened(
        pool.cohort, pool.memo.once("logs", lambda: not keeps_plain_means(pool.cohort, pool.table))
    )


@remembered()
def traces(pool: Pool) -> list[Trace]:
    """One for each proportion."""
    cohort, rows, targets = pool.cohort, pool.table.rows, whitened_for(pool)
    members = classes(cohort).members(pool.table.clinical)
    columns = cohort.numbers.order[: len(targets.scores)]

    def summarise(some: slice) -> Sequence[tuple[Array, ...]]:
        release, found = standard_scores(cohort, pool.table, columns, some, logs=targets.logs), []
        for along in projections(targets.scores, targets.levels, release):
            sums, squares = along.sum(axis=1, dtype=float), np.square(along).sum(axis=1, dtype=float)
            found.append((sums, squares, along.max(axis=1), along @ members[some]))
        return found

    def trace(level: Directions, *pieces: tuple[Array, ...]) -> Trace:
        sums, squares, highest, class_sums = zip(*pieces, strict=True)
        mean = np.sum(sums, axis=0) / rows
        variance = np.maximum(np.sum(squares, axis=0) / rows - mean**2, 0)
        return Trace(mean, variance, np.max(highest, axis=0), level.spread, np.sum(class_sums, axis=0))

    return list(
        map(trace, targets.levels, *in_parallel(summarise, blocks(rows, max(_ROWS_AT_ONCE, rows // 64))))
    )
