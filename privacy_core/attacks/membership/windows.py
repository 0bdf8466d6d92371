"""Members lie closer to their nearest synthetic row within the few columns that the scan picks."""

from privacy_core.arrays.nearest import nearest_points
from privacy_core.attacks import explanations
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.inputs.scales import standard_scores
from privacy_core.attacks.matching.column_scan import LEAST_SCANNED_COLUMNS, scan
from privacy_core.attacks.spec import MethodSpec
from privacy_core.values import Array


def score(pool: Pool, _: int) -> Array:
    cohort, columns = pool.cohort, scan(pool).columns
    rows, targets = (standard_scores(cohort, table, columns).T for table in (pool.table, cohort.targets))
    return -nearest_points(rows, targets, 1)[0][:, 0]


SPEC = MethodSpec(
    name="windows",
    title="A few columns",
    sentence="The attacker finds the few columns in which synthetic rows come closest to people, and looks for "
    "the person there.",
    cause=explanations.PASSED_THROUGH,
    advice=explanations.SYNTHESISE_ALL,
    score=score,
    least_numbers=LEAST_SCANNED_COLUMNS,
    needs_holdout=True,
    every_proportion=False,
)
