"""Whether the holdout can stand for outsiders, worked out as soon as it is added."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from pages.server import setup
from pages.server.workspace import Workspace
from privacy_core.assessment.cohorts import holdout_review
from privacy_core.errors import InputError
from privacy_core.settings import Settings
from privacy_core.study import study_without_releases

_SETTINGS = (*setup.TAGGING, "date_order", "column_matches", "seed", "proportions")

# Wide tables take seconds, which no click should wait for.
_worker = ThreadPoolExecutor(1)


@dataclass(frozen=True)
class HoldoutCheck:
    serves: bool  # whether a release can be cleared against it
    remark: str | None = None  # how it differs from the cohort
    fault: str | None = None  # why no run can start with it


def holdout_check(space: Workspace) -> Future[HoldoutCheck] | None:
    """None until there are both a cohort and a holdout."""
    now = space.snapshot()
    if not (now.table("cohort") and now.table("holdout")):
        return None
    chosen = {name: getattr(now.settings, name) for name in _SETTINGS}
    key = [each.fingerprint for each in now.datasets if each.purpose != "release"], chosen
    return space.remember("holdout check", key, lambda: _worker.submit(_check, now, Settings(**chosen)))


def _check(now: Workspace, settings: Settings) -> HoldoutCheck:
    try:
        study = study_without_releases(
            setup.cohort_frame(now), setup.table_of(now, "holdout").frame, settings
        )
        review = holdout_review(study, settings)
    except InputError as error:
        return HoldoutCheck(False, fault=str(error))
    except MemoryError:
        return HoldoutCheck(
            False, "The server ran out of memory while checking the holdout. Keep fewer genes."
        )
    return HoldoutCheck(review.usable and not review.spoils, review.remark)
