"""Starts the assessment, the demo and Anonymeter's second opinion in the background."""

import time
from dataclasses import replace
from typing import Literal

from pages.server import setup, spending
from pages.server.checks import checked
from pages.server.demo import demo
from pages.server.jobs import ASSESSMENT, SECOND_OPINION, Job
from pages.server.workspace import Results, Workspace
from privacy_core.assessment.history import continue_history
from privacy_core.assessment.result import Assessment
from privacy_core.assessment.run import add_second_opinion
from privacy_core.assessment.sources import run_loaded
from privacy_core.errors import InputError

_ASKING = "Asking Anonymeter for a second opinion"
_HEAD_START = 2  # seconds in which the results are drawn, before Anonymeter competes for the interpreter


def start_assessment(space: Workspace) -> None:
    """The present results, and Anonymeter's work on them, stay until the new ones are ready."""
    spending.declare_budgets(space)
    space.notice = None
    # Without a file that waits or was not read, the attacks would see only part of the patients or columns.
    step = setup.missing_step(space)
    now, tables, credentials = space.snapshot(), checked(space), spending.credentials(space)

    def shown() -> list[Assessment]:
        return [space.results.assessment] if space.results else []

    def assess(job: Job) -> None:
        with job.turn():
            job.report(0.0, "Checking the tables")
            loaded = step or tables.result()
            if isinstance(loaded, str):
                raise InputError(loaded)
            settings, hashes = now.settings.model_copy(update={"anonymeter": "off"}), spending.hashes(now)
            run = run_loaded(
                loaded, settings, credentials, hashes, shown(), job.report, simulated=now.is_simulated
            )
        if job.active:
            run = replace(run, assessment=continue_history(run.assessment, [*space.earlier, *shown()]))
            space.show(Results(run.assessment, run, now.basis))
            space.measure_usefulness()
            if now.settings.anonymeter != "off":
                start_second_opinion(space, now.settings.anonymeter, _HEAD_START)

    space.start_job(ASSESSMENT, assess)


def start_demo(space: Workspace, *, second_opinion: bool = True) -> None:
    """Replaces all that the workspace holds."""
    space.clear()
    space.edit_files(lambda _: demo().datasets)
    spending.declare_budgets(space)
    if not second_opinion:
        space.change(anonymeter="off")
    start_assessment(space)


def start_second_opinion(space: Workspace, mode: Literal["slice", "full"], delay: float = 0) -> None:
    """Adds it to the present results, which stay up meanwhile. They must have a `run`."""

    def ask(job: Job) -> None:
        job.report(0.0, _ASKING)
        time.sleep(delay)
        with job.turn():
            job.report(0.0, _ASKING)
            run = space.results.run if space.results else None
            if run is None:
                return
            before, after = run.assessment, add_second_opinion(run, mode, job.report).assessment
        opinion, faults = after.second_opinion, after.warnings[len(before.warnings) :]
        if (
            before.second_opinion
            and before.second_opinion.generators
            and not (opinion and opinion.generators)
        ):
            reason = (opinion and opinion.declined) or " ".join(faults)
            raise InputError(f"{reason} Its earlier results stay.")
        if job.active and space.results:
            now = space.results.assessment
            settings = now.settings.model_copy(update={"anonymeter": mode})
            space.amend(settings=settings, second_opinion=opinion, warnings=(*now.warnings, *faults))

    space.opinion_mode = mode
    space.start_job(SECOND_OPINION, ask)
