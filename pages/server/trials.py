"""Trial runs: the training tables that go out, and which trial each release that comes back belongs to."""

from contextlib import suppress
from dataclasses import dataclass

from pages.server import setup
from pages.server.datasets import Dataset, Upload
from pages.server.workspace import Workspace
from privacy_core.assessment.trial_runs import PLAN, TRAINING_TABLE, TrialRuns
from privacy_core.errors import InputError, name_list
from privacy_core.references.trials.marks import marked_part
from privacy_core.references.trials.plan import Plan, plan_trials
from privacy_core.trials.tables import TrainingTables


@dataclass(frozen=True)
class TrialSet:
    """One generator's trials, as far as they have come."""

    datasets: list[Dataset]
    plan: Plan | None  # None while no plan is known for the cohort
    parts: dict[str, int]  # by file name
    faults: dict[str, str]  # of the files that are foreign or repeated, by name
    missing: str | None  # a sentence


def training_tables(space: Workspace) -> bytes:
    tables = TrainingTables(setup.table_of(space, "cohort"), space.settings)
    space.plans += (tables.plan,)  # it depends on the roles, which may yet be corrected
    return tables.zipped()


def usual_plan(space: Workspace) -> Plan | str:
    """Or why the cohort cannot have trials."""

    def planned() -> Plan | str:
        try:
            return plan_trials(setup.table_of(space, "cohort").frame, cohort)
        except InputError as error:
            return str(error)

    cohort = setup.preview(space)
    return space.remember("usual plan", cohort, planned)


def fits(space: Workspace, plan: Plan) -> bool:
    with suppress(InputError):
        plan.part_of(setup.table_of(space, "cohort").frame, setup.preview(space).units)
        return True
    return False


def _plans(space: Workspace) -> list[Plan]:
    """Those under which the cohort's trials may have been run."""
    if not space.table("cohort"):
        return []
    usual, key = usual_plan(space), (setup.preview(space), space.plans)
    given = space.remember("plans", key, lambda: [each for each in space.plans if fits(space, each)])
    return [*given, usual] if isinstance(usual, Plan) and usual.shows_in_its_marks else given


def _part(space: Workspace, upload: Upload, plan: Plan) -> int | str:
    """The trial whose mark the file carries, or why it has none."""

    def marked() -> int | str:
        if not upload.parsed:
            return str(upload.problem)
        try:
            return marked_part(
                upload.parsed.frame, upload.name, setup.table_of(space, "cohort").frame, plan.marks
            )
        except InputError as fault:
            return str(fault)

    return space.remember(f"mark of {upload.name} {hash(plan)}", upload.fingerprint, marked)


def is_marked(space: Workspace, upload: Upload) -> bool:
    return any(isinstance(_part(space, upload, plan), int) for plan in _plans(space))


def by_generator(space: Workspace) -> dict[str, TrialSet]:
    """Each generator's trials, under the plan that explains most of them."""
    lacking = f"Add the cohort and the {PLAN} that came with its training tables, to tell the trials apart."
    found = {}
    for name in dict.fromkeys(each.generator for each in space.of("trial")):
        datasets = [each for each in space.of("trial") if each.generator == name]
        readings = [_under(space, datasets, plan) for plan in _plans(space)]
        unplanned = TrialSet(datasets, None, {}, {}, lacking)
        found[name] = max(readings, key=lambda each: len(each.parts), default=unplanned)
    return found


def _under(space: Workspace, datasets: list[Dataset], plan: Plan) -> TrialSet:
    files: dict[int, str] = {}
    faults = {}
    for upload in (each.uploads[0] for each in datasets):
        part = _part(space, upload, plan)
        if isinstance(part, str):
            faults[upload.name] = part
        elif files.setdefault(part, upload.name) != upload.name:
            faults[upload.name] = f"{files[part]} and {upload.name} are both of trial {part + 1}. Remove one."
    absent = name_list(TRAINING_TABLE.format(part + 1) for part in range(plan.parts) if part not in files)
    missing = f"Still missing: what the generator makes from {absent}. Until then it cannot be cleared."
    if not files:
        missing += f" If these are the right files, add the {PLAN} that came with the training tables."
    parts = {name: part for part, name in files.items()}
    return TrialSet(datasets, plan, parts, faults, missing if absent else None)


def trial_runs(space: Workspace) -> dict[str, TrialRuns]:
    return {
        name: TrialRuns(found.plan, tuple((each.name, each.table) for each in found.datasets if each.table))
        for name, found in by_generator(space).items()
    }
