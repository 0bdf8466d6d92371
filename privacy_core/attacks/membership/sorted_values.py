"""Members lie closer to their nearest synthetic row once each row's values are sorted.

Sorted rows are compared by how many of their values lie under each of some limits. That is the same distance
(Wasserstein's) on a coarser grid, without sorting anything.
"""

import numpy as np
from scipy.spatial import KDTree

from privacy_core.arrays.sorting import counts_up_to
from privacy_core.attacks import explanations
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.inputs.ranked_columns import on_the_cohorts_ranks
from privacy_core.attacks.spec import MethodSpec
from privacy_core.values import Array

LEAST_SORTED_COLUMNS = 12
_LIMITS = 32
_COLUMNS_FOR_LIMITS = 500


def sorted_profiles(pool: Pool) -> tuple[Array, Array]:
    """Of the targets and of the pool's rows, as limits × rows."""
    cohort, columns = pool.cohort, np.sort(pool.cohort.numbers.order)

    def of_targets() -> tuple[Array, Array]:
        matrix = cohort.profile.of(on_the_cohorts_ranks(cohort))
        shares = (np.arange(_LIMITS) + 0.5) / _LIMITS
        sample = matrix[cohort.numbers.order[:_COLUMNS_FOR_LIMITS]]
        limits = np.unique(np.nanquantile(sample, shares, method="lower")).astype(np.float32)
        return limits, counts_up_to(np.ascontiguousarray(matrix, np.float32), columns, limits)

    limits, targets = cohort.memo.once("sorted profiles", of_targets)
    rows = np.ascontiguousarray(cohort.profile.of(pool.table), np.float32)
    return targets, pool.memo.once("sorted profiles", lambda: counts_up_to(rows, columns, limits))


def score(pool: Pool, _: int) -> Array:
    targets, rows = sorted_profiles(pool)
    return -KDTree(rows.T).query(targets.T, p=1)[0]


SPEC = MethodSpec(
    name="sorted_values",
    title="Sorted values",
    sentence="The attacker ignores the columns' names, and looks for a synthetic row with the person's values in "
    "any order.",
    cause=explanations.RELABELLED,
    advice=explanations.NOT_SYNTHESIS,
    score=score,
    least_numbers=LEAST_SORTED_COLUMNS,
    needs_holdout=True,
    every_proportion=False,
)
