"""Whether a patient's own numbers turn up, exactly or nearly, in the same column of a pool."""

from dataclasses import dataclass

import numpy as np

from privacy_core.arrays.value_gaps import finest_steps, log_gaps, value_gaps
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.memo import remembered
from privacy_core.attacks.inputs.pool import Pool, peers
from privacy_core.attacks.inputs.ranked_columns import ranked_columns
from privacy_core.parallel import between, blocks, column_blocks, in_parallel
from privacy_core.values import Array

_PIECES_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class ValueMatches:
    scores: list[dict[str, Array]]  # a cut: `value_reuse` and `value_gap` of every target
    # Columns in the part's order × (real rows, held-out rows).
    reused: Array
    compared: Array


def reuse_by_column(encounter: Encounter) -> tuple[list[str], Array]:
    """The columns' names; and for each, values reused and compared, of real and then of reference patients."""
    cohort, part = encounter.cohort, encounter.cohort.numbers
    if not part.cuts[-1]:
        return [], np.empty((4, 0))
    own = matches_in(encounter.pool if cohort.has_holdout else encounter.matched or encounter.pool)
    others, group = (
        (own, 1) if cohort.has_holdout else (matches_in(peers(cohort, encounter.pool.table.rows)), 0)
    )
    names = cohort.profile_names
    counts = own.reused[:, 0], own.compared[:, 0], others.reused[:, group], others.compared[:, group]
    return [names[column] for column in part.held], np.array(counts)


@remembered()
def matches_in(pool: Pool) -> ValueMatches:
    cohort, part = pool.cohort, pool.cohort.numbers
    targets, rows, barred = part.of(cohort.targets), part.of(pool.table), pool.own_rows
    # A gap of 0 counts as half the column's finest step, so that rounded data does not swamp the mean.
    floors = cohort.memo.once("floors", lambda: finest_steps(part.of(cohort.real)) / 2)
    ranked = ranked_columns(cohort)[len(cohort.study.clinical) if part.block == "genes" else 0 :]

    def match(columns: Array) -> tuple[Array, Array]:
        """By target: values compared, values reused, and the sum of log gaps. By column: the first two."""
        gaps = value_gaps(targets[columns], rows[columns], barred)
        gaps[ranked[columns]] = np.nan
        met = np.array([gaps < np.inf, gaps == 0]).view(np.uint8)
        groups = np.split(met, [cohort.real.rows], axis=2)
        by_column = np.dstack([group.sum(axis=2, dtype=np.uint32).T for group in groups])
        # In units of the floor, so that missing a column does not shift a patient's mean.
        return np.vstack([met.sum(axis=1, dtype=np.uint16), log_gaps(gaps, floors[columns])]), by_column

    totals, scores, by_column = np.zeros((3, targets.shape[1])), [], []
    cells = max(targets.shape[1] * max(barred.shape[1], 1), rows.shape[1], 64)
    for added in between(part.cuts):
        pieces = column_blocks(added.stop - added.start, cells)
        for batch in blocks(len(pieces), _PIECES_AT_ONCE):
            for sums, columns in in_parallel(match, [part.order[added][some] for some in pieces[batch]]):
                totals += sums
                by_column.append(columns)
        compared = np.where(totals[0] > 0, totals[0], np.nan)
        scores.append({"value_reuse": totals[1] / compared, "value_gap": -totals[2] / compared})
    counts = np.concatenate(by_column, dtype=np.float64)
    return ValueMatches(scores, counts[:, 1], counts[:, 0])
