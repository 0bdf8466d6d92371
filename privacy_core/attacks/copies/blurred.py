"""Copies under strong noise, at another sequencing depth, or after a log.

Such a row is no nearer to its patient than a neighbour is, but it is unusual in just the way they are. Values are
ranked within their row, which undoes depth and logs, and then within their column. Each row is then seen along
every patient's own direction. Unrelated people can resemble each other strongly, from one batch for instance, so
the yardstick is how much the cohort's own patients do.
"""

from collections.abc import Callable

import numpy as np

from privacy_core.arrays.grouping import first_of_each
from privacy_core.arrays.sorting import ranks
from privacy_core.arrays.whitening import Directions, directions, own_projections, projections
from privacy_core.attacks import explanations
from privacy_core.attacks.copies.spacing import filled_in
from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.attacks.inputs.memo import remembered
from privacy_core.attacks.matching.chance import excess, tail_law
from privacy_core.attacks.outcome import Copied, NotMeasured
from privacy_core.attacks.spec import CopySpec
from privacy_core.parallel import blocks, concatenated, in_parallel
from privacy_core.study.model import Table
from privacy_core.values import Array

_LEAST_COLUMNS, _MOST_COLUMNS = 40, 4_000
_LEAST_PATIENTS = 20
_MOST_OWN_PEAKS = 2_000
_LEAST_SLOPE = 0.05
_LEAST_KEPT = 0.35  # of what makes the patient unusual
_RUNNER_UP = 0.6  # a row that follows a second patient this well is a blend
# A stranger of the same rare kind resembles an isolated patient, as much as they are isolated.
_MOST_ISOLATED = 1.2
# A model of a like stranger spreads all its rows along the patient's direction; a copy stands out from the rest.
_STANDS_OUT, _ROWS_FOR_SPREAD = 6, 200  # times their median distance, which is 4 standard deviations


def blurred_copies(cohort: Cohort, table: Table, level: float) -> Copied | NotMeasured:
    numbers, units = cohort.numbers, cohort.real_units
    if len(numbers.order) < _LEAST_COLUMNS or numbers.sparse or cohort.patients < _LEAST_PATIENTS:
        return NotMeasured(
            f"This check needs {_LEAST_COLUMNS} measured columns and {_LEAST_PATIENTS} patients."
        )
    (scores, unusual, own), ranked = _yardstick(cohort), _ranked(cohort, table)
    peak, owner, kept, runner_up = _peaks(
        lambda some: next(projections(scores, [unusual], ranked[:, some])), table.rows, unusual, units
    )
    # Patients without values have no direction.
    typical = np.median(unusual.own[unusual.own > 0]) if unusual.own.any() else 1
    isolation = unusual.own[owner] / typical
    likely = (kept >= _LEAST_KEPT + 2 * np.maximum(isolation - 1, 0)) & (isolation < _MOST_ISOLATED)
    some = cohort.stream("spread").permutation(table.rows)[:_ROWS_FOR_SPREAD]
    usual = np.median(np.abs(next(projections(scores, [unusual], ranked[:, some]))), axis=1)
    likely &= kept * unusual.own[owner] > _STANDS_OUT * usual[owner]
    rows = np.flatnonzero(likely & (runner_up < _RUNNER_UP) & ~filled_in(cohort)[owner])
    rows = rows[np.argsort(-peak[rows], kind="stable")]
    rows = rows[first_of_each(units[owner[rows]])]
    tries = max(table.rows, cohort.patients) / len(own)
    found = excess(peak[rows], own, tail_law(own, _LEAST_SLOPE), tries).at_level(level)
    rows, what = rows[found.places], "genes" if cohort.study.genes else "values"
    return cohort.copied(owner[rows], rows, what=what, by_chance=found.by_chance)


def _ranked(cohort: Cohort, table: Table) -> Array:
    matrix = cohort.profile.of(table)[cohort.numbers.order[:_MOST_COLUMNS]]
    return np.nan_to_num(ranks(ranks(matrix.T).T) - np.float32(0.5), copy=False)


@remembered(bulky=True)
def _yardstick(cohort: Cohort) -> tuple[Array, Directions, Array]:
    """The cohort's ranks, its patients' directions, and the peaks of its own rows."""
    scores, units = _ranked(cohort, cohort.real), cohort.real_units
    (found,) = directions(scores, [len(scores)])
    probes = cohort.stream("faint").permutation(len(units))[:_MOST_OWN_PEAKS]
    peaks = _peaks(
        lambda some: own_projections(scores, found, probes[some]), len(probes), found, units, units[probes]
    )
    return scores, found, peaks[0]


def _peaks(
    project: Callable[[slice], Array], count: int, found: Directions, units: Array, own: Array | None = None
) -> list[Array]:
    """For each of `count` rows: its peak, the real row at it, the share of that which it keeps, and the next's.

    The peak is the log of how far the row lies along one patient's direction, over its root mean square along the
    others'. Real rows pass over their `own` patient.
    """

    def measure(some: slice) -> tuple[Array, ...]:
        along = np.abs(project(some))  # a mirror image is a copy too
        if own is not None:
            along[units[:, None] == own[some]] = 0
        owner, highest = along.argmax(axis=0), np.maximum(along.max(axis=0), 1e-12)
        along[units[:, None] == units[owner]] = 0
        rest = np.sqrt(np.maximum(np.square(along).mean(axis=0), 1e-12))
        kept = highest / np.maximum(found.own[owner], 1e-12)
        return np.log(highest / rest), owner, kept, along.max(axis=0) / highest

    return concatenated(in_parallel(measure, blocks(count, 256)))


SPEC = CopySpec(
    name="faint",
    title="Blurred copies",
    sentence="Each patient is checked for a synthetic row that is unusual in just the way they are, however "
    "noisy it is.",
    kind="copied",
    finding="Real patients were copied and blurred",
    happened="have their {what} in the release, under noise or on another scale",
    cause="Real rows were given noise, thinned to another sequencing depth, or logged. Over many genes "
    "that hides nobody.",
    advice=explanations.NOT_SYNTHESIS,
    check=lambda encounter, level: blurred_copies(encounter.cohort, encounter.pool.table, level),
)
