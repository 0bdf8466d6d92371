"""Runs a generator once for each part, as independent jobs, and keeps each release as soon as it is made."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed, parallel_config

from privacy_core.assessment.loading import Loader, Patients, patient_source
from privacy_core.assessment.steps import Progress, as_progress, logger
from privacy_core.assessment.trial_runs import TrialRuns, TrialSource, in_folder
from privacy_core.errors import InputError
from privacy_core.files import write_together
from privacy_core.references.trials.marks import marked_part
from privacy_core.references.trials.plan import USUAL_PARTS, USUAL_SEED
from privacy_core.settings import Settings
from privacy_core.trials.tables import RELEASE, TrainingTables

_PATIENCE = 10  # seconds to wait for a scheduler
_LAST_LINES = 15


class TrialFailed(InputError):
    """Some trials failed. `trials` holds those that did not, for `run_trials(..., resume=trials)`."""

    trials: TrialRuns


def run_trials(
    real: Patients,
    generator: Callable[[pd.DataFrame], pd.DataFrame] | str | None,
    parts: int = USUAL_PARTS,
    *,
    seed: int = USUAL_SEED,
    folder: str | Path | None = None,
    resume: TrialRuns | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    settings: Settings | None = None,
    progress: bool | Progress = False,
) -> TrialRuns:
    """Trains a generator once without each part of the cohort, so that `assess` needs no holdout.

    Args:
        real: The cohort, as for `assess`.
        generator: Takes a training table and returns a release, with the settings that made the one to be shared.
            With a `folder` it may also be a command that names `{train}` and `{out}`, or None to write the tables only.
        parts: How many parts the cohort is cut into.
        seed: Fixes the cut.
        folder: Where to keep the training tables, which are patient data, and the releases. Trials that are
            finished there are not run again. Without it nothing is written.
        resume: Trials that are finished already, from the `trials` of an earlier failure or interruption.
        jobs: How many trials run at once on this machine.
        scheduler: The address of a Dask scheduler, whose workers then receive the patients' data and run the trials.
        settings: For how the cohort is read, and which column names the patient.
        progress: As for `assess`.

    Returns:
        The trials, for `assess(..., trials={name: trials})`.

    Raises:
        InputError: If the cohort cannot be cut, or the folder holds other files.
        TrialFailed: An InputError, if the generator failed. The other trials have run, and are kept.
    """
    report, loader = as_progress(progress), Loader(settings or Settings())
    home = None if folder is None else Path(folder).expanduser()
    if jobs < 1 or not (callable(generator) or (home and isinstance(generator, str | None))):
        raise InputError(
            "Trial runs take at least one job, and a function as the generator; or a command and a folder."
        )
    work = Command.parsed(generator, None if scheduler else home) if isinstance(generator, str) else generator
    tables = TrainingTables(loader.read(patient_source("cohort", real)), loader.settings, parts, seed)
    if home:
        tables.write(home)
    kept = _TrialStore(tables, loader, home, resume)
    if work is None:
        return kept.trials()
    left, faults = [part for part in range(parts) if part not in kept.finished], []
    training, prefer = (tables.csv, "threads") if isinstance(work, Command) else (tables.frame, "processes")
    try:
        report(1 - len(left) / parts, f"{parts - len(left)} of {parts} trials are finished")
        with _workers(jobs, scheduler, prefer) as parallel:
            attempts = parallel(delayed(_attempt)(work, part, training(part)) for part in left)
            for done, (part, made) in enumerate(attempts, start=parts - len(left) + 1):
                if isinstance(made, str):
                    faults.append(f"Trial {part + 1} failed: {made}")
                else:
                    kept.add(part, made)
                report(
                    done / parts, f"Trial {part + 1} {'failed' if isinstance(made, str) else 'is finished'}"
                )
        if faults:
            raise TrialFailed(_failure(faults, len(kept.finished), home))
    except (TrialFailed, KeyboardInterrupt) as stop:
        vars(stop)["trials"] = kept.trials()
        raise
    return kept.trials()


def _attempt(generator: Callable[[Any], Any], part: int, table: pd.DataFrame | bytes) -> tuple[int, Any]:
    """A release, or as text why there is none: an exception would end the other jobs too."""
    try:
        release = generator(table)
    except Exception as fault:
        return part, str(fault) if isinstance(fault, CommandFailed) else f"{type(fault).__name__}: {fault}"
    if not isinstance(release, type(table) if isinstance(table, bytes) else pd.DataFrame):
        return part, f"the generator returned a {type(release).__name__}, and not a DataFrame."
    return part, release


def _failure(faults: Sequence[str], finished: int, home: Path | None) -> str:
    again = "Run the same again" if home else "Pass this error's `trials` as `resume`"
    others = f"\n{len(faults) - 1} more failed too." if len(faults) > 1 else ""
    return f"{faults[0]}{others}\nFinished trials are kept: {finished}. {again} to go on with the rest."


@contextmanager
def _workers(jobs: int, scheduler: str | None, prefer: str) -> Iterator[Parallel]:
    # Without `max_nbytes=None`, joblib would write large tables to a temporary folder.
    options = {"return_as": "generator_unordered", "batch_size": 1, "max_nbytes": None}
    if scheduler is None:
        yield Parallel(jobs, prefer=prefer, pre_dispatch=jobs, **options)
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask. Install Cohort Audit with its extra "cluster".') from None
    try:
        client = Client(scheduler, timeout=_PATIENCE)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {scheduler}. Check the address.") from None
    logger.warning("The training tables hold patient data, and go to the workers of %s.", scheduler)
    with client, parallel_config(backend="dask"):
        yield Parallel(-1, pre_dispatch="all", **options)


class _TrialStore:
    """The releases so far, in the folder or in memory. A trial is finished once a release carries its mark."""

    def __init__(self, tables: TrainingTables, loader: Loader, home: Path | None, resume: TrialRuns | None):
        self._tables, self._loader, self._home = tables, loader, home
        self._releases: dict[str, TrialSource] = {}
        self.finished: dict[int, str] = {}  # a part: its release's label
        if resume and resume.plan != tables.plan:
            raise InputError("The trials to resume are of another cohort, seed or number of parts.")
        for label, release in (in_folder(home) if home else resume or TrialRuns(None, ())).releases:
            self._remember(label, release)

    def add(self, part: int, release: Any) -> None:
        # A file that the user numbered may be of another trial, and must not be written over.
        labels = map((RELEASE if self._home else "Trial {}").format, count(part + 1))
        label = next(each for each in labels if each not in self.finished.values())
        if self._home:
            path = self._home / label
            content = release if isinstance(release, bytes) else release.to_csv(index=False)
            write_together({path: content}, private={path})
            release = [path]
        self._remember(label, release)

    def trials(self) -> TrialRuns:
        return TrialRuns(self._tables.plan, tuple(sorted(self._releases.items(), key=itemgetter(0))))

    def _remember(self, label: str, release: TrialSource) -> None:
        self._releases[label] = release
        try:
            frame = self._loader.table("trial", release)
            self.finished[marked_part(frame, label, self._tables.cohort, self._tables.plan.marks)] = label
        except InputError as fault:
            logger.warning("%s", fault)


class CommandFailed(Exception):
    """Its text ends with what the command printed last."""


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    scratch: Path | None  # where its files go; None for the machine's temporary folder

    @classmethod
    def parsed(cls, text: str, scratch: Path | None) -> "Command":
        """Split into words, and never passed to a shell. Raises InputError."""
        try:
            words = shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text)
        except ValueError as fault:
            raise InputError(f"The generator's command cannot be split into words: {fault}.") from None
        if not all(any(place in word for word in words) for place in ("{train}", "{out}")):
            raise InputError(
                "The generator's command must name {train}, the table to read, and {out}, the release to write, as "
                "in 'python make.py {train} {out}'."
            )
        return cls(tuple(words), scratch)

    def __call__(self, table: bytes) -> bytes:
        with tempfile.TemporaryDirectory(prefix=".trial", dir=self.scratch) as folder:  # private to the user
            train, out = Path(folder, "train.csv").resolve(), Path(folder, "release.csv").resolve()
            train.write_bytes(table)
            words = [word.replace("{train}", str(train)).replace("{out}", str(out)) for word in self.words]
            try:
                ran = subprocess.run(
                    words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
                )
            except OSError as fault:
                raise CommandFailed(f"{words[0]} could not be started: {fault.strerror}.") from None
            if not ran.returncode and out.is_file():
                return out.read_bytes()
        fault_text = f"ended with code {ran.returncode}" if ran.returncode else "wrote no release to {out}"
        printed = ran.stdout.decode(errors="replace").splitlines()[-_LAST_LINES:]
        raise CommandFailed("\n".join([f"the command {fault_text}. Its last lines:", *printed]))
