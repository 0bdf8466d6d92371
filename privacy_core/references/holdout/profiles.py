"""Whether the holdout's profiles are like the cohort's. No release is involved."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from privacy_core.arrays.whitening import own_projections, projections
from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.attacks.inputs.pool import peers
from privacy_core.attacks.membership.attack import obstacle_to, scores
from privacy_core.attacks.membership.tracing import whitened
from privacy_core.attacks.registry import METHODS
from privacy_core.errors import name_list
from privacy_core.references.holdout.shuffles import contrasts, differences
from privacy_core.stats.auc import mann_whitney
from privacy_core.stats.estimators import present
from privacy_core.values import Array

# In standard errors. Two patients who are each other's nearest count twice, which widens these a little.
TOO_FAR, _TOO_CLOSE = 3.6, -3.9


@dataclass(frozen=True)
class ProfileCheck:
    unlike: str | None  # how they differ, if beyond chance
    head_starts: dict[str, float]  # by membership method


def lead(cohort: Cohort, by_row: Array, kept: Array | slice = slice(None)) -> float:
    """In standard errors, how much higher the real patients score than the `kept` held-out ones."""
    real, held_out = cohort.by_patient(by_row)
    real, held_out = present(real), present(held_out[kept])
    if not len(real) or not len(held_out):
        return 0.0
    higher, lower = mann_whitney(real, held_out), mann_whitney(held_out, real)
    return float(np.clip(max(-ndtri(higher), 0) - max(-ndtri(lower), 0), -10, 10))


def check_profiles(cohort: Cohort) -> ProfileCheck:
    """Each method that can is played with the other real patients as the release. Any lead is then the holdout's.

    The others learn from the targets' own pattern, so they start from the lead that a shift of it would give.
    """
    others, level = peers(cohort, cohort.real.rows), len(cohort.profile.cuts) - 1
    leads = {
        name: lead(cohort, scores(method, level, others))
        for name, method in METHODS.items()
        if not method.needs_holdout and not obstacle_to(cohort, method, level)
    }
    shift, is_shifted, columns = _shift(cohort) if cohort.numbers.cuts[-1] else (0.0, False, [])
    unlike = None
    if is_shifted or columns:
        most = f", most clearly {name_list(columns)}" if columns else ""
        unlike = f"its values are shifted{most}, as with another study or batch. That would fake a leak."
    elif max(leads.values(), default=0) > TOO_FAR:
        unlike = (
            "its patients are farther from the cohort than the cohort's are from each other, as with another "
            "study or batch. That would fake a leak."
        )
    elif min(leads.values(), default=0) < _TOO_CLOSE:
        unlike = (
            "its patients are closer to the cohort than the cohort's are to each other, as with repeat samples or "
            "other processing. That would hide a leak."
        )
    general = max([shift, *(found for name, found in leads.items() if METHODS[name].gives_distances)])
    return ProfileCheck(unlike, {name: max(leads.get(name, general), 0.0) for name in METHODS})


def _shift(cohort: Cohort) -> tuple[float, bool, list[str]]:
    """Hotelling's T² along tracing's own directions, in which thousands of small shifts add up; and gene by gene.

    Returns the first in standard errors, whether it beats every shuffle, and the genes that differ on their own.
    """
    targets, splits = whitened(cohort, logs=True), contrasts(cohort)
    level = targets.levels[-1]
    if level.dual:  # the same, with no product over the genes
        along = own_projections(targets.scores, level, np.arange(len(splits))) @ splits
    else:
        (along,) = projections(targets.scores, [level], targets.scores @ splits)
    statistics = (splits * (along - level.own[:, None] * splits)).sum(axis=0)
    true, shuffled = statistics[0], statistics[1:]
    spread = max(shuffled.std(), 1e-6)
    columns = []
    if cohort.study.genes:
        sizes, beyond = differences(cohort, len(targets.scores), targets.scores.__getitem__)
        columns = [
            cohort.study.genes[cohort.numbers.order[place]] for place in np.argsort(-sizes)[: beyond.sum()]
        ]
    return float((true - shuffled.mean()) / spread), bool(true > shuffled.max() + 1e-3 * spread), columns
