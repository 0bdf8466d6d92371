"""Starts the assessment, the demo, Anonymeter's second opinion and the pages' own jobs in the background."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Literal

from pages.server import spending
from pages.server.checks import loading
from pages.server.demo import demo_datasets
from pages.server.jobs import ASSESSMENT, SECOND_OPINION, Job
from pages.server.workspace import Results, Workspace
from privacy_core.assessment.certified import Credentials
from privacy_core.assessment.history import continue_history
from privacy_core.assessment.loading import Loaded
from privacy_core.assessment.result import Assessment
from privacy_core.assessment.run import add_second_opinion
from privacy_core.assessment.sources import run_loaded
from privacy_core.assessment.steps import Progress
from privacy_core.errors import InputError

_ASKING = "Asking Anonymeter for a second opinion"
_HEAD_START = 2  # seconds in which the results are drawn, before Anonymeter competes for the interpreter


def start_assessment(space: Workspace) -> None:
    """The present results, and Anonymeter's work on them, stay until the new ones are ready."""
    spending.declare_budgets(space)
    space.notice = None
    now, tables = space.snapshot(), loading(space)
    _start(space, Job(lambda job: _assess(space, now, tables, job), ASSESSMENT))


def start_demo(space: Workspace, *, second_opinion: bool = True) -> None:
    """Replaces all that the workspace holds."""
    space.clear()
    space.edit_files(lambda _: demo_datasets())
    spending.declare_budgets(space)
    if not second_opinion:
        space.change(anonymeter="off")
    start_assessment(space)


def start_second_opinion(space: Workspace, mode: Literal["slice", "full"], delay: float = 0) -> None:
    """Adds it to the present results, which stay up meanwhile. They must have a `run`."""
    job = Job(lambda job: _add_second_opinion(space, job, mode, delay), SECOND_OPINION)
    job.message, space.opinion_mode = _ASKING, mode
    _start(space, job)


def start_job(space: Workspace, name: str, work: Callable[[Progress], object]) -> None:
    """Calls `work(progress)` in the background, in its turn, in place of any earlier job of this name.

    `progress(fraction, message)` raises Cancelled once the visitor has cancelled or been forgotten.
    """

    def in_turn(job: Job) -> object:
        with job.turn():
            return work(job.report)

    _start(space, Job(in_turn, name))


def _start(space: Workspace, job: Job) -> None:
    space.end_jobs(job.name)
    space.jobs[job.name] = job
    job.start()


def _assess(space: Workspace, now: Workspace, tables: Future[Loaded | str], job: Job) -> None:
    with job.turn():
        job.report(0.0, "Checking the tables")
        loaded = tables.result()
        if isinstance(loaded, str):
            raise InputError(loaded)
        run = run_loaded(
            loaded,
            now.settings.model_copy(update={"anonymeter": "off"}),
            Credentials(spending.ledger(space), now.certificates, now.vouched),
            spending.hashes(now),
            _shown(space),
            job.report,
            simulated=now.is_simulated,
        )
    if job.active:
        run = replace(run, assessment=continue_history(run.assessment, [*space.earlier, *_shown(space)]))
        space.show(Results(run.assessment, run, now.basis))
        space.measure_usefulness()
        if now.settings.anonymeter != "off":
            start_second_opinion(space, now.settings.anonymeter, _HEAD_START)


def _shown(space: Workspace) -> list[Assessment]:
    return [space.results.assessment] if space.results else []


def _add_second_opinion(space: Workspace, job: Job, mode: Literal["slice", "full"], delay: float) -> None:
    time.sleep(delay)
    with job.turn():
        job.report(0.0, _ASKING)
        run = space.results.run if space.results else None
        if run is None:
            return
        before, after = run.assessment, add_second_opinion(run, mode, job.report).assessment
    opinion, faults = after.second_opinion, after.warnings[len(before.warnings) :]
    if before.second_opinion and before.second_opinion.generators and not (opinion and opinion.generators):
        reason = (opinion and opinion.declined) or " ".join(faults)
        raise InputError(f"{reason} Its earlier results stay.")
    if job.active and space.results:
        warnings = (*space.results.assessment.warnings, *faults)
        settings = space.results.assessment.settings.model_copy(
            update={"anonymeter": after.settings.anonymeter}
        )
        space.amend(settings=settings, second_opinion=opinion, warnings=warnings)
