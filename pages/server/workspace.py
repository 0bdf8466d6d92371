"""All that one visitor has loaded, chosen and found. It lives in memory only."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

from pages.server.datasets import Dataset, Datasets, Purpose, add_files, reread
from pages.server.jobs import Job
from privacy_core.settings import Settings
from privacy_core.tables import LoadedTable, RawFile

if TYPE_CHECKING:
    from privacy_core.assessment.result import Assessment
    from privacy_core.assessment.run import Run
    from privacy_core.protect import Certificate

DEFAULTS = Settings(anonymeter="slice")
SECOND_OPINION = "second_opinion"

_Value = TypeVar("_Value")


@dataclass(frozen=True, eq=False)
class Results:
    assessment: Assessment
    run: Run | None = None  # None when reopened from a file, which holds no patient data
    basis: object = None  # the workspace's `basis` when the run began


@dataclass(frozen=True)
class Download:
    id: str  # in its address
    content: str | bytes
    mime: str


@dataclass(frozen=True)
class Undo:
    notice: str  # what was done
    earlier: dict[str, Any]  # the settings that it changed, as they were


@dataclass(eq=False)
class Workspace:
    datasets: Datasets = ()
    settings: Settings = DEFAULTS
    undo: Undo | None = None  # on offer until it is taken, dismissed or followed by another
    certificates: dict[str, Certificate] = field(default_factory=dict)  # by their file's SHA-256
    vouched: dict[str, str] = field(default_factory=dict)  # by generator, who vouches for its certificates
    results: Results | None = None
    earlier: tuple[Assessment, ...] = ()  # of this visit's runs that `results` has replaced, oldest first
    job: Job | None = None  # the latest assessment
    side_jobs: dict[str, Job] = field(default_factory=dict)  # the latest of each other kind, by name
    opinion_mode: str = "slice"  # what Anonymeter was last asked for
    downloads: dict[str, Download] = field(default_factory=dict)  # the latest of each file name
    _states: dict[str, Any] = field(default_factory=dict)
    _remembered: dict[str, tuple[object, Any]] = field(default_factory=dict)
    # A click starts the page afresh in a new thread while the old one may still be at work.
    _locks: dict[str, threading.Lock] = field(default_factory=lambda: defaultdict(threading.Lock))

    def of(self, purpose: Purpose) -> list[Dataset]:
        return [each for each in self.datasets if each.purpose == purpose]

    def table(self, purpose: Purpose) -> LoadedTable | None:
        return next((each.table for each in self.of(purpose)), None)

    @property
    def generators(self) -> list[str]:
        return list(dict.fromkeys(each.generator for each in self.of("release") if each.is_sound))

    @property
    def is_simulated(self) -> bool:
        return any(each.simulated for each in self.of("cohort"))

    @property
    def shows_demo(self) -> bool:
        """Whether the cohort or the results are the demo's. Its results outlive the removal of its cohort."""
        return self.is_simulated or (self.results is not None and self.results.assessment.simulated)

    @property
    def basis(self) -> object:
        """Equal for as long as a new run would give the same results."""
        files = [each.fingerprint for each in self.datasets]
        return files, dict(self.settings) | {"anonymeter": None}, self.vouched

    @property
    def is_stale(self) -> bool:
        return self.results is not None and self.results.run is not None and self.results.basis != self.basis

    @property
    def is_busy(self) -> bool:
        return any(job.active for job in self.jobs)

    @property
    def is_asking_anonymeter(self) -> bool:
        return SECOND_OPINION in self.side_jobs and self.side_jobs[SECOND_OPINION].active

    @property
    def jobs(self) -> list[Job]:
        return [job for job in (self.job, *self.side_jobs.values()) if job]

    def state(self, kind: type[_Value]) -> _Value:
        """The visitor's one `kind()`, for a page to keep its own state in. It outlives a refresh and a run."""
        # By name, because a class in a page's script is made anew each time the page runs.
        name = f"{kind.__module__}.{kind.__qualname__}"
        if name not in self._states:
            self._states[name] = kind()
        return self._states[name]

    def show(self, results: Results | None) -> None:
        """Replaces the results. Those of a run go to `earlier`, and Anonymeter stops its work on them."""
        with self._locks["results"]:
            if self.results and self.results.run:
                self.earlier += (self.results.assessment,)
            self.results = results
            if opinion := self.side_jobs.pop(SECOND_OPINION, None):
                opinion.cancel()

    def amend(self, **fields: Any) -> None:
        """Sets fields of the shown Assessment, such as its title, and keeps what a job adds meanwhile."""
        with self._locks["results"]:
            if results := self.results:
                assessment = results.assessment.model_copy(update=fields)
                run = results.run and replace(results.run, assessment=assessment)
                self.results = replace(results, assessment=assessment, run=run)

    def snapshot(self) -> Workspace:
        """The files and settings as they are now, for a job to work from."""
        return Workspace(self.datasets, self.settings, self.certificates, self.vouched)

    def cancel(self) -> None:
        for job in self.jobs:
            job.cancel()

    def clear(self) -> None:
        self.cancel()
        vars(self).update(vars(Workspace()))

    def change(self, **settings: Any) -> None:
        """Raises InputError, and changes nothing, if a value is out of bounds."""
        self.settings = Settings(**dict(self.settings) | settings)
        if "reading" in settings:
            self.edit_files(lambda datasets: reread(datasets, self.settings.reading))

    def change_undoably(self, notice: str, /, **settings: Any) -> None:
        """Like `change`, for a step that overwrites much at once. The pages then show `notice`, with Undo."""
        before = self.settings
        self.change(**settings)
        if earlier := {name: value for name, value in before if value != getattr(self.settings, name)}:
            self.undo = Undo(notice, earlier)

    def take_back(self) -> None:
        undo, self.undo = self.undo, None
        self.change(**undo.earlier if undo else {})

    def add(self, purpose: Purpose, files: Iterable[tuple[str, bytes]]) -> None:
        sources = [RawFile(*file) for file in files]
        if purpose == "cohort":
            self.leave_demo()
        self.edit_files(lambda datasets: add_files(datasets, purpose, sources, self.settings.reading))

    def leave_demo(self) -> None:
        """Drops what was set or found for the demo, since none of it applies to a real cohort."""
        if self.shows_demo or any(each.simulated for each in self.datasets):
            self.cancel()
            self.settings, self.results, self.earlier = DEFAULTS, None, ()
            self.job, self.side_jobs, self._states = None, {}, {}

    def edit_files(self, edit: Callable[[Datasets], Datasets]) -> None:
        with self._locks["files"]:
            held, before = self.datasets, self.of("release")
            self.datasets = edit(held)
            if not set(held) <= set(self.datasets):
                self.downloads = {}
            # Whoever vouched did so for the files that were there.
            changed = {each.generator for each in set(before) ^ set(self.of("release"))}
            self.vouched = {name: person for name, person in self.vouched.items() if name not in changed}
            gone = {each.generator for each in before} - {each.generator for each in self.of("release")}
            self.change(
                budgets={name: each for name, each in self.settings.budgets.items() if name not in gone}
            )

    def name_generator(self, release: str, name: str) -> None:
        """A generator's declared budget follows it when its last release is renamed."""
        old = next((each.generator for each in self.of("release") if each.name == release), "")
        budget = self.settings.budgets.get(old)
        self.edit_files(
            lambda datasets: tuple(
                replace(each, generator=name) if each.name == release else each for each in datasets
            )
        )
        if budget and old not in self.generators:
            self.change(budgets={name: budget} | self.settings.budgets)

    def remember(self, name: str, key: object, compute: Callable[[], _Value]) -> _Value:
        """`compute()`, redone only when `key` changes. Streamlit's caches would outlive the visitor."""
        with self._locks[name]:
            remembered = self._remembered
            if name not in remembered or remembered[name][0] != key:
                remembered[name] = key, compute()
            return remembered[name][1]
