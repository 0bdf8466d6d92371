"""The checks before a run: of the holdout at once, and of all tables, which the run then takes over."""

from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import Any

from pages.server import setup, spending, trials
from pages.server.split import trained_on_holdout
from pages.server.workspace import Workspace
from privacy_core.assessment.cohorts import holdout_review
from privacy_core.assessment.loading import Loaded, load
from privacy_core.assessment.trial_runs import TrialRuns
from privacy_core.errors import InputError
from privacy_core.settings import STUDY_SETTINGS, Settings
from privacy_core.study.build import study_without_releases

_PATIENCE = 0.3  # seconds
_OUT_OF_MEMORY = (
    "The server ran out of memory while checking the tables. Remove some releases, or keep fewer genes."
)

# Wide tables take seconds, which no click should wait for. One worker bounds the memory.
_worker = ThreadPoolExecutor(1)


@dataclass(frozen=True)
class HoldoutCheck:
    serves: bool  # whether a release can be cleared against it
    remark: str | None = None  # how it differs from the cohort
    fault: str | None = None  # why no run can start with it


def checked(space: Workspace) -> Future[Loaded | str]:
    """The loaded tables with their Study, or why there are none."""
    now, doubts = space.snapshot(), trained_on_holdout(space)
    chosen = [getattr(now.settings, name) for name in STUDY_SETTINGS]
    key = [each.fingerprint for each in now.datasets], chosen, doubts, now.plans
    return space.remember("checks", key, lambda: _worker.submit(_load, now, doubts, trials.trial_runs(space)))


def is_done_soon(check: Future[Any]) -> bool:
    """Waits a moment, so that a quick check is drawn with its page."""
    return bool(wait([check], _PATIENCE).done)


def _load(now: Workspace, doubts: Mapping[str, str], tried: Mapping[str, TrialRuns]) -> Loaded | str:
    """`doubts` bar the clearance of the releases that they name."""
    try:
        cohort, holdout = setup.table_of(now, "cohort"), now.table("holdout")
        loaded = load(cohort, spending.releases(now), holdout, now.settings, trials=tried)
    except InputError as error:
        return str(error)
    except MemoryError:
        return _OUT_OF_MEMORY
    study = loaded.study
    doubted = tuple(
        replace(each, doubts=(*each.doubts, doubts[each.label])) if each.label in doubts else each
        for each in study.releases
    )
    return replace(
        loaded, study=replace(study, releases=doubted, warnings=(*study.warnings, *doubts.values()))
    )


def holdout_check(space: Workspace) -> Future[HoldoutCheck] | None:
    """Whether the holdout can stand for outsiders. None until there are both a cohort and a holdout."""
    now = space.snapshot()
    if not (now.table("cohort") and now.table("holdout")):
        return None
    chosen = now.settings.model_dump(
        include={*setup.TAGGING, "date_order", "column_matches", "seed", "proportions"}
    )
    key = [each.fingerprint for each in (*now.of("cohort"), *now.of("holdout"))], chosen
    return space.remember("holdout check", key, lambda: _worker.submit(_review, now, Settings(**chosen)))


def _review(now: Workspace, settings: Settings) -> HoldoutCheck:
    try:
        frames = setup.table_of(now, "cohort").frame, setup.table_of(now, "holdout").frame
        review = holdout_review(study_without_releases(*frames, settings), settings)
    except InputError as error:
        return HoldoutCheck(False, fault=str(error))
    except MemoryError:
        return HoldoutCheck(False, _OUT_OF_MEMORY)
    return HoldoutCheck(review.usable and not review.spoils, review.remark)
