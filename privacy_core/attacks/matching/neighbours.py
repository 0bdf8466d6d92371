"""Each target's nearest rows in a pool, with ties kept so that they can count by their expectation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from privacy_core.arrays.search_results import Found, RowSets
from privacy_core.attacks.inputs.cohort import Cohort, Part
from privacy_core.attacks.inputs.memo import remembered
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.study.model import first_samples
from privacy_core.values import Array


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Each target's k nearest rows, and all that tie with the last of them."""

    reach: Array  # a target: the k-th distance; NaN where there is nothing to compare
    _found: Found
    _own_rows: Array

    @cached_property
    def within(self) -> RowSets:
        """The rows that are no farther than the reach."""
        return self._found.within(self.reach, self._own_rows)

    @cached_property
    def sure(self) -> RowSets:
        """Those that are nearer, and so among the k however ties are broken."""
        return self._found.within(self.reach, self._own_rows, strictly=True)


@remembered()
def neighbours(pool: Pool, part: Part, level: int, k: int = 1) -> Neighbours:
    found = pool.nearest(part, k)[level]
    reach = found.kth(min(k, pool.table.rows), pool.own_rows)[0]
    reach[~np.isfinite(reach) | ~profiled(pool.cohort, part)] = np.nan
    return Neighbours(reach, found, pool.own_rows)


@remembered()
def profiled(cohort: Cohort, part: Part) -> Array:
    """A patient who was never profiled cannot be attacked through genes, and must not dilute the rate."""
    if part.block == "clinical":
        return np.ones(cohort.targets.rows, bool)
    return ~np.isnan(np.fmax.reduce(cohort.targets.genes, initial=np.nan))


@remembered()
def profiled_people(cohort: Cohort) -> Array:
    """One target for each real or held-out patient who has a profile."""
    targets = np.flatnonzero(profiled(cohort, cohort.profile))
    return targets[first_samples(cohort.units[targets])]


def nothing_known(cohort: Cohort) -> str | None:
    """Why linkability and inference have nothing to start from, if so."""
    if len(cohort.known.order):
        return None
    if cohort.study.genes:
        return "The release has no values for any of the cohort's genes."
    if cohort.known_names:
        return "The release has no values for the columns that the attacker knows."
    return "The table has no genes. Say which columns the attacker knows."
