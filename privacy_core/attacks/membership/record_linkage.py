"""More synthetic rows share rare values with a member's clinical record."""

import numpy as np

from privacy_core.attacks import explanations
from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.matching.linkage import Linkage
from privacy_core.attacks.spec import MethodSpec
from privacy_core.values import Array

# A generator that learns small groups by heart passes on only a few of a member's values to any one row.
_PARTLY_COPIED = (0.03, 0.05, 0.17)


def score(pool: Pool, _: int) -> Array:
    """The log of the likelihood ratio, summed over all rows."""
    cohort, columns = pool.cohort, pool.cohort.usable_clinical
    people, rows = cohort.targets.clinical[columns], pool.table.clinical[columns]
    return Linkage.between(people, rows, cohort.study.is_category[columns], _PARTLY_COPIED).reduced(_log_sum)


def _log_sum(scores: Array, _: slice) -> Array:
    """SciPy's logsumexp, in place and so several times faster."""
    highest = scores.max(axis=1)
    scores -= highest[:, None]
    return highest + np.log(np.exp(scores, out=scores).sum(axis=1))


def _obstacle(cohort: Cohort) -> str | None:
    study = cohort.study
    if len(study.genes) < len(study.real.genes) or any(layer.derived for layer in study.layers):
        return "This method reads the clinical columns, so it runs on the whole table only."
    return None if len(cohort.usable_clinical) else "This method needs clinical columns."


SPEC = MethodSpec(
    name="record_linkage",
    title="Rare clinical values",
    sentence="The attacker looks for synthetic rows that share the person's clinical values, and counts a value "
    "for as much as it is rare.",
    holds="a person's clinical record",
    finding="An attacker who holds a person's clinical record can tell who was in the cohort",
    cause="The generator learns rare values, and what goes with them, from the few patients who have them.",
    advice=explanations.ONLY_PROTECTION,
    score=score,
    least_numbers=0,
    obstacle=_obstacle,
    reads_clinical=True,
    needs_holdout=True,
    every_proportion=False,
    gains_from_stacking=True,
)
