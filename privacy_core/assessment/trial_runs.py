"""A generator's trial releases, as `assess` takes them: each is told by its mark, which is then taken off."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import TypeAlias

import pandas as pd
from pydantic import ValidationError

from privacy_core.assessment.naming import NO_TABLE, replicate_files, without_copy_number
from privacy_core.errors import InputError, name_list
from privacy_core.references.trials.marks import marked_part
from privacy_core.references.trials.plan import Plan, plan_trials
from privacy_core.settings import Settings
from privacy_core.study.model import Release, Study, TrialReleases
from privacy_core.study.preview import CohortPreview
from privacy_core.tables import LoadedTable

PLAN, NOTE, TRAINING_TABLE = "plan.json", "README.txt", "train_{}.csv"

TrialSource: TypeAlias = pd.DataFrame | list[Path] | LoadedTable


@dataclass(frozen=True, eq=False)
class TrialRuns:
    """One generator's trials. Without a plan, it is the usual one for the cohort."""

    plan: Plan | None
    releases: tuple[tuple[str, TrialSource], ...] = field(repr=False)  # each with its label, in any order


def read_plan(name: str, content: bytes) -> Plan:
    try:
        return Plan.model_validate_json(content)
    except ValidationError:
        raise InputError(f"{name} is damaged, or is not a plan of trial runs.") from None


def is_trial_release(file_name: str) -> bool:
    """False for the other files of a trials folder: the plan, the note, a training table, or a system's litter."""
    name = without_copy_number(PurePosixPath(file_name).name)
    return not NO_TABLE.search(name) and re.sub(r"\d+", "{}", name) not in (PLAN, NOTE, TRAINING_TABLE)


def in_folder(folder: str | Path) -> TrialRuns:
    """The trials in a folder that `cohort-audit trials` wrote."""
    path = Path(folder).expanduser()
    if not (path / PLAN).is_file():
        raise InputError(f"{folder} holds no {PLAN}. Give the folder that `cohort-audit trials` wrote.")
    files = [file for file in replicate_files(path) if is_trial_release(file.name)]
    return TrialRuns(
        read_plan(str(path / PLAN), (path / PLAN).read_bytes()), tuple((file.name, [file]) for file in files)
    )


class TrialReader:
    """Hands `build_study` the trials' releases without their marks, and then sorts what it made of them."""

    def __init__(self, cohort: pd.DataFrame, trials: Mapping[str, TrialRuns], settings: Settings):
        self._cohort, self._trials, self._settings = cohort, trials, settings
        self._plans: dict[str, Plan] = {}
        self._labels: dict[str, dict[int, str]] = {name: {} for name in trials}
        self._faults: dict[str, list[str]] = {name: [] for name in trials}

    def frames(
        self, read: Callable[[str, TrialSource], pd.DataFrame]
    ) -> Iterator[tuple[str, int, str, pd.DataFrame]]:
        """Generator, part, label and table, one at a time. `read` takes a generator's name and a release."""
        for name, runs in self._trials.items():
            plan = self._plans[name] = runs.plan or self._usual_plan()
            for label, source in runs.releases:
                try:
                    frame = read(name, source)
                    part = marked_part(frame, label, self._cohort, plan.marks)
                except InputError as fault:
                    self._faults[name].append(str(fault))
                    continue
                if part in self._labels[name]:
                    first = self._labels[name][part]
                    self._faults[name].append(
                        f"{first} and {label} are both of trial {part + 1}. Keep one of them."
                    )
                    continue
                self._labels[name][part] = label
                yield name, part, label, plan.marks[part].applied(frame, undo=True)

    def _usual_plan(self) -> Plan:
        plan = plan_trials(self._cohort, CohortPreview(self._cohort, self._settings))
        if not plan.shows_in_its_marks:
            raise InputError(f"Add the {PLAN} that came with the training tables.")
        return plan

    def attached(self, study: Study) -> Study:
        """Gives the study each generator's trials in the order of their parts, or why they cannot be used."""
        public = {name: study.aliases.get(name, name) for name in self._trials}
        known = {*study.generators, *(each.generator for each in study.refused)}
        if unknown := [name for name in public.values() if name not in known]:
            raise InputError(f"There are trials of {name_list(unknown)}, but no release of that name.")
        found = {
            public[name]: self._in_order(study, name, study.trials.get(public[name])) for name in self._trials
        }
        return replace(study, trials=found)

    def _in_order(self, study: Study, name: str, encoded: TrialReleases | None) -> TrialReleases:
        plan, releases = self._plans[name], encoded.releases if encoded else ()
        try:
            parts = plan.part_of(self._cohort, study.people.units)
        except InputError as fault:
            return TrialReleases(faults=(str(fault),))
        faults = [*self._faults[name], *(encoded.faults if encoded else ())]
        if missing := [str(part + 1) for part in range(plan.parts) if part not in self._labels[name]]:
            tables = name_list(map(TRAINING_TABLE.format, missing))
            faults.append(f"No release was given for trial {name_list(missing)}. Make one from {tables}.")
        if faults:
            return TrialReleases(faults=tuple(faults))
        ordered: list[Release] = sorted(releases, key=lambda each: each.replicate)
        return TrialReleases(
            tuple(replace(each, left_out=parts == each.replicate) for each in ordered), parts
        )
