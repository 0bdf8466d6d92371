"""The checks before a run. They yield the loaded tables, which the run then takes over."""

from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from pages.server import setup, spending
from pages.server.workspace import Workspace
from privacy_core.assessment.loading import Loaded, load
from privacy_core.errors import InputError
from privacy_core.study import Study

# The settings that a Study depends on.
CHECKED = (
    *setup.TAGGING,
    *setup.NAMING_COLUMNS,
    *setup.NAMING_A_COLUMN,
    "bands",
    "budgets",
    "date_order",
    "column_matches",
)

# Wide tables take seconds, which no click should wait for. One worker bounds the memory.
_worker = ThreadPoolExecutor(1)


def loading(space: Workspace) -> Future[Loaded | str]:
    """The loaded tables, or why there are none."""
    return _started(space)[0]


def checked(space: Workspace) -> Future[Study | str]:
    """Their Study, or why there is none."""
    return _started(space)[1]


def _started(space: Workspace) -> tuple[Future[Loaded | str], Future[Study | str]]:
    now, doubts = space.snapshot(), setup.trained_on_holdout(space)
    key = (
        [each.fingerprint for each in now.datasets],
        [getattr(now.settings, name) for name in CHECKED],
        doubts,
    )

    def start() -> tuple[Future[Loaded | str], Future[Study | str]]:
        loaded = _worker.submit(_load, now, doubts)
        return loaded, _worker.submit(_study, loaded)

    return space.remember("checks", key, start)


def _study(loaded: Future[Loaded | str]) -> Study | str:
    outcome = loaded.result()
    return outcome if isinstance(outcome, str) else outcome.study


def _load(now: Workspace, doubts: Mapping[str, str]) -> Loaded | str:
    """`doubts` bar the clearance of the releases that they name."""
    try:
        loaded = load(
            setup.table_of(now, "cohort"), spending.releases(now), now.table("holdout"), now.settings
        )
    except InputError as error:
        return str(error)
    except MemoryError:
        return "The server ran out of memory while checking the tables. Remove some releases, or keep fewer genes."
    study = loaded.study
    doubted = tuple(
        replace(each, doubts=(*each.doubts, doubts[each.label])) if each.label in doubts else each
        for each in study.releases
    )
    return replace(
        loaded, study=replace(study, releases=doubted, warnings=(*study.warnings, *doubts.values()))
    )


def file_warnings(space: Workspace) -> tuple[str, ...]:
    return tuple(warning for each in space.datasets if each.table for warning in each.table.warnings)
