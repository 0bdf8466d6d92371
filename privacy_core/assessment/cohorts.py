"""The cohort as each release is compared with it."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np

from privacy_core.attacks.inputs.cohort import Cohort, cohort_of, side_by_side, usable_columns
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.references.holdout import review_holdout
from privacy_core.references.reference import Reference
from privacy_core.settings import Settings
from privacy_core.study.model import Release, Study, Table


class Cohorts:
    """Hands out the cohort as a release is compared with it, and keeps the last one for the next release."""

    def __init__(self, study: Study, settings: Settings):
        self._study, self._settings = study, settings
        self._last: tuple[Table | None, Cohort] | None = None

    def against(
        self, real: Table, holdout: Table | None, release: Table, *, in_trials: bool = False
    ) -> Cohort:
        usable = usable_columns(real, release)
        if self._last:
            last_holdout, last = self._last
            is_same = last.real is real and last_holdout is holdout and last.in_trials == in_trials
            if is_same and np.array_equal(last.usable, usable):
                return last
        self.close()
        cohort = cohort_of(self._study, self._settings, real, holdout, usable)
        self._last = holdout, replace(cohort, in_trials=in_trials)
        return self._last[1]

    @contextmanager
    def meeting(self, releases: Sequence[Release], reference: Reference) -> Iterator[Encounter]:
        """Sets one release, or several in one table, against the cohort. Afterwards frees the work on those rows."""
        first = releases[0]
        table = first.table if len(releases) == 1 else side_by_side([each.table for each in releases])
        holdout = first.holdout if reference.kind == "holdout" else None
        pool = Pool(self.against(first.real, holdout, table, in_trials=reference.kind == "trials"), table)
        try:
            yield Encounter(pool, release=first)
        finally:
            pool.memo.clear()

    def review(self) -> Reference:
        """Reviews the study's holdout, which needs no release."""
        study = self._study
        if study.holdout is None:
            return Reference()
        return review_holdout(self.against(study.real, study.holdout, study.real))

    def close(self) -> None:
        if self._last:
            self._last[1].memo.clear()
        self._last = None


def holdout_review(study: Study, settings: Settings) -> Reference:
    with closing(Cohorts(study, settings)) as cohorts:
        return cohorts.review()
