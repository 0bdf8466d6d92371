"""All that one visitor has loaded, chosen and found. It lives in memory only."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, get_args

from pages.server.datasets import Dataset, Datasets, Purpose, Unplaced, Upload, reread
from pages.server.jobs import ASSESSMENT, SECOND_OPINION, Job
from privacy_core.assessment.result import Assessment
from privacy_core.assessment.run import USEFULNESS_SETTINGS, Run
from privacy_core.errors import InputError, name_list
from privacy_core.protect import Certificate
from privacy_core.references.trials.plan import Plan
from privacy_core.settings import ABOUT, STUDY_SETTINGS, Settings
from privacy_core.tables import LoadedTable, RawFile

# No column can stand in both settings of a pair.
_EXCLUSIVE = (("quasi_identifiers", "sensitive"), ("known_columns", "secrets"))

DEFAULTS = Settings(anonymeter="slice")

_Value = TypeVar("_Value")


@dataclass(frozen=True, eq=False)
class Results:
    assessment: Assessment
    run: Run | None = None  # the patients' part; None when reopened from a file, or once their files are gone
    basis: object = None  # the workspace's `basis` when the run began


@dataclass(frozen=True)
class Download:
    id: str  # in its address
    content: str | bytes
    mime: str


@dataclass(frozen=True)
class Notice:
    message: str
    earlier: dict[str, Any]  # the settings that the step changed, as they were, for Undo


@dataclass(eq=False)
class Workspace:
    datasets: Datasets = ()
    settings: Settings = DEFAULTS
    certificates: dict[str, Certificate] = field(default_factory=dict)  # by their file's SHA-256
    vouched: dict[str, str] = field(default_factory=dict)  # by generator, who vouches for its certificates
    plans: tuple[Plan, ...] = ()  # of trial runs
    waiting: tuple[Unplaced, ...] = ()
    no_trials: set[object] = field(default_factory=set)  # marked files that the steward has placed anyway
    described: frozenset[str] = frozenset()  # the columns that the settings were made for
    accepted_gaps: dict[str, tuple[str, ...]] = field(
        default_factory=dict
    )  # by release, the columns it lacks
    notice: Notice | None = None  # until it is undone or dismissed, or another or a run follows
    results: Results | None = None
    earlier: tuple[Assessment, ...] = ()  # those that `results` has replaced in this visit, oldest first
    jobs: dict[str, Job] = field(default_factory=dict)  # the latest of each name
    opinion_mode: str = "slice"  # what Anonymeter was last asked for
    downloads: dict[str, Download] = field(default_factory=dict)  # the latest of each file name
    _states: dict[str, Any] = field(default_factory=dict)
    _remembered: dict[str, tuple[object, Any]] = field(default_factory=dict)
    # A click starts the page afresh in a new thread while the old one may still be at work.
    _locks: dict[str, threading.Lock] = field(default_factory=lambda: defaultdict(threading.Lock))

    def of(self, purpose: Purpose) -> list[Dataset]:
        return [each for each in self.datasets if each.purpose == purpose]

    def uploads(self, *purposes: Purpose) -> list[Upload]:
        return [upload for each in self.datasets if each.purpose in purposes for upload in each.uploads]

    def hashes(self, purpose: Purpose) -> set[str]:
        return {sha256 for each in self.of(purpose) for sha256 in each.hashes}

    def table(self, purpose: Purpose) -> LoadedTable | None:
        return next((each.table for each in self.of(purpose)), None)

    @property
    def generators(self) -> list[str]:
        return list(dict.fromkeys(each.generator for each in self.of("release") if not each.fault))

    @property
    def file_names(self) -> set[str]:
        return {
            each.name for each in (*self.uploads(*get_args(Purpose)), *(file.upload for file in self.waiting))
        }

    @property
    def is_simulated(self) -> bool:
        return any(each.simulated for each in self.of("cohort"))

    @property
    def shows_demo(self) -> bool:
        """Whether the cohort or the results are the demo's. Its results outlive the removal of its cohort."""
        return self.is_simulated or (self.results is not None and self.results.assessment.simulated)

    @property
    def basis(self) -> object:
        """Equal for as long as a new run would attack in the same way."""
        files = [each.fingerprint for each in self.datasets]
        # The fingerprints hold how each file is read.
        apart = dict.fromkeys(("anonymeter", "reading", *USEFULNESS_SETTINGS))
        return files, dict(self.settings) | apart, self.vouched, self.plans if self.of("trial") else ()

    @property
    def is_stale(self) -> bool:
        return self.results is not None and self.results.basis not in (None, self.basis)

    @property
    def is_busy(self) -> bool:
        return any(map(self.is_running, list(self.jobs)))

    @property
    def is_asking_anonymeter(self) -> bool:
        return self.is_running(SECOND_OPINION)

    def is_running(self, name: str) -> bool:
        job = self.jobs.get(name)
        return job is not None and job.active

    def state(self, kind: type[_Value]) -> _Value:
        """The visitor's one `kind()`, for a page to keep its own state in. It outlives a refresh and a run."""
        # By name, because a class in a page's script is made anew each time the page runs.
        name = f"{kind.__module__}.{kind.__qualname__}"
        if name not in self._states:
            self._states[name] = kind()
        return self._states[name]

    def show(self, results: Results | None) -> None:
        """Replaces the results. The old ones go to `earlier`, and Anonymeter stops its work on them."""
        with self._locks["results"]:
            if self.results:
                self.earlier += (self.results.assessment,)
            self.results = results
            self.end_jobs(SECOND_OPINION)

    def amend(self, **fields: Any) -> None:
        """Sets fields of the shown Assessment, such as its title, and keeps what a job adds meanwhile."""
        with self._locks["results"]:
            if results := self.results:
                assessment = results.assessment.model_copy(update=fields)
                run = results.run and replace(results.run, assessment=assessment)
                self.results = replace(results, assessment=assessment, run=run)

    def answer(self, **answers: Any) -> None:
        """Fills in the brief's form, which is kept in the shown Assessment."""
        if self.results:
            self.amend(context=self.results.assessment.context.model_copy(update=answers))

    def snapshot(self) -> "Workspace":
        """The files and settings as they are now, for a job to work from."""
        return Workspace(self.datasets, self.settings, self.certificates, self.vouched, self.plans)

    def start_job(self, name: str, work: Callable[[Job], object]) -> None:
        """Calls `work(job)` in the background, in place of any earlier job of this name."""
        self.end_jobs(name)
        self.jobs[name] = job = Job(work, name)
        job.thread.start()

    def end_jobs(self, *names: str) -> None:
        for name in names:
            if job := self.jobs.pop(name, None):
                job.cancel()

    def clear(self) -> None:
        self.end_jobs(*self.jobs)
        vars(self).update(vars(Workspace()))

    def change(self, **settings: Any) -> None:
        """Raises InputError, and changes nothing, if a value is out of bounds."""
        self.settings = Settings(**dict(self.settings) | settings)
        for pair in _EXCLUSIVE:
            self._keep_apart(*(pair if pair[0] in settings else pair[::-1]))
        if "reading" in settings:
            self.edit_files(lambda datasets: reread(datasets, self.settings.reading))
        if settings.keys() & set(USEFULNESS_SETTINGS):
            self.measure_usefulness()

    def _keep_apart(self, chosen: str, other: str) -> None:
        """A column that was just `chosen` leaves the `other` setting."""
        taken, listed = (getattr(self.settings, name) or () for name in (chosen, other))
        if both := [name for name in listed if name in taken]:
            rest = tuple(name for name in listed if name not in both) or getattr(DEFAULTS, other)
            self.settings = self.settings.model_copy(update={other: rest})
            self.notify(f"No column can be in both lists, so {name_list(both)} left “{ABOUT[other].label}”.")

    def change_undoably(self, message: str, /, **settings: Any) -> None:
        """Like `change`, for a step that overwrites much at once. The pages then show `message`, with Undo."""
        before, shown = self.settings, self.notice
        self.change(**settings)
        if earlier := {name: value for name, value in before if value != getattr(self.settings, name)}:
            also = self.notice.message if self.notice and self.notice is not shown else ""
            self.notice = Notice(f"{message} {also}".strip(), earlier)

    def notify(self, message: str) -> None:
        self.notice = Notice(message, {})

    def undo(self) -> None:
        notice, self.notice = self.notice, None
        self.change(**notice.earlier if notice else {})

    def measure_usefulness(self) -> None:
        """Has the results follow the outcome and survival columns, which no attack depends on."""
        # A column that was not clinical in the run is refused, but then the results are stale anyway.
        with self._locks["results"], suppress(InputError):
            if self.results and self.results.run:
                run = self.results.run.with_usefulness(self.settings)
                self.results = replace(self.results, assessment=run.assessment, run=run)

    def rename_generator(self, old: str, new: str) -> None:
        """With its releases, trials, budget and voucher. Raises InputError if the name is taken."""
        if new != old and new in self.generators:
            raise InputError(f"{new} is another generator. To add a file to it, choose it under Details.")
        budgets = {new if name == old else name: each for name, each in self.settings.budgets.items()}
        vouched = {new if name == old else name: each for name, each in self.vouched.items()}
        self.set_generator([each.name for each in self.datasets if each.generator == old], new)
        self.change(budgets=budgets)
        self.vouched = vouched

    def set_generator(self, tables: Collection[str], name: str) -> None:
        self.edit_files(
            lambda datasets: tuple(
                replace(each, generator=name) if each.name in tables else each for each in datasets
            )
        )

    def edit_files(self, edit: Callable[[Datasets], Datasets]) -> None:
        """The one way to change the files. What was derived from a file, or said of it, ends with that file."""
        with self._locks["files"]:
            before, was_demo = self.snapshot(), self.shows_demo
            self.datasets = edit(before.datasets)
            if not set(before.datasets) <= set(self.datasets):
                self.downloads = {}
            if before._files("cohort", "holdout") - self._files("cohort", "holdout"):
                self._end_patients()
            if was_demo and self._files("cohort") - before._files("cohort") and not self.is_simulated:
                self.end_jobs(*self.jobs)
                self.results, self.earlier, self.accepted_gaps, self._states = None, (), {}, {}
            self._follow_files(before)
            self._follow_cohort(before)

    def _files(self, *purposes: Purpose) -> set[RawFile]:
        return {upload.source for upload in self.uploads(*purposes)}

    def _end_patients(self) -> None:
        """The assessment stays, since it holds no patient and does hold the visitor's form and decisions."""
        self.end_jobs(ASSESSMENT, SECOND_OPINION)
        with self._locks["results"]:
            self.results = self.results and replace(self.results, run=None)
        self._remembered = {}

    def _follow_files(self, before: "Workspace") -> None:
        # Whoever vouched did so for the files that were there.
        changed = {each.generator for each in set(before.of("release")) ^ set(self.of("release"))}
        self.vouched = {name: person for name, person in self.vouched.items() if name not in changed}
        generators = changed - {each.generator for each in self.of("release")}
        files = before.file_names - self.file_names
        budgets = {name: each for name, each in self.settings.budgets.items() if name not in generators}
        reading = {name: each for name, each in self.settings.reading.items() if name not in files}
        self.settings = self.settings.model_copy(update={"budgets": budgets, "reading": reading})

    def _follow_cohort(self, before: "Workspace") -> None:
        """Corrections stay for a cohort with the same columns, or with more or fewer of them."""
        cohort = self.table("cohort")
        if cohort is None or cohort is before.table("cohort"):
            return
        old, self.described = self.described, frozenset(map(str, cohort.frame.columns))
        if self._files("cohort") != before._files("cohort") and not (
            old <= self.described or old >= self.described
        ):
            self.change_undoably(
                "This cohort has other columns, so your earlier roles and choices of columns were put aside.",
                **{name: getattr(DEFAULTS, name) for name in STUDY_SETTINGS if name != "budgets"},
            )

    def remember(self, name: str, key: object, compute: Callable[[], _Value]) -> _Value:
        """`compute()`, redone only when `key` changes. Streamlit's caches would outlive the visitor."""
        with self._locks[name]:
            remembered = self._remembered
            if name not in remembered or remembered[name][0] != key:
                remembered[name] = key, compute()
            return remembered[name][1]
