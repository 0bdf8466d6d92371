"""From tables in whichever form they were given to a Study, holding one release's table in memory at a time."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from privacy_core.assessment.naming import distinct_name, readable, replicate_files
from privacy_core.assessment.result import FileRole, InputFile
from privacy_core.assessment.trial_runs import TrialReader, TrialRuns, in_folder
from privacy_core.attacks.file_search.search import FileSearch
from privacy_core.errors import InputError
from privacy_core.protect import Protected
from privacy_core.settings import Settings
from privacy_core.study.build import build_study
from privacy_core.study.model import Study
from privacy_core.tables import LoadedTable, RawFile, join_files, read_file

RealSource: TypeAlias = pd.DataFrame | list[Path] | LoadedTable  # a list holds the files of one table
Patients: TypeAlias = pd.DataFrame | str | Path | Sequence[str | Path]
Replicate: TypeAlias = pd.DataFrame | str | Path | Protected
Synthetic: TypeAlias = Mapping[str, Replicate | Sequence[Replicate]]


@dataclass(frozen=True)
class Uploaded:
    """A release that was read when it arrived, or why it could not be."""

    label: str
    table: LoadedTable | InputError


ReleaseSource: TypeAlias = pd.DataFrame | list[Path] | Protected | Uploaded
Releases: TypeAlias = Sequence[tuple[str, ReleaseSource]]  # each under its generator's name


@dataclass(frozen=True, eq=False)
class Loaded:
    study: Study
    cohort: pd.DataFrame = field(repr=False)
    inputs: tuple[InputFile, ...]
    warnings: tuple[str, ...]  # of reading the files


def load(
    real: RealSource,
    releases: Releases,
    holdout: RealSource | None,
    settings: Settings,
    clinical: Sequence[str] | None = None,
    trials: Mapping[str, TrialRuns] | None = None,
) -> Loaded:
    """Reads, checks and encodes the tables. Raises InputError as `build_study` does."""
    loader = Loader(settings)
    cohort = loader.table("cohort", real)
    trial_reader = TrialReader(cohort, trials or {}, settings)
    study = build_study(
        cohort,
        loader.releases(releases),
        holdout=None if holdout is None else loader.table("holdout", holdout),
        clinical=clinical,
        settings=settings,
        searcher=FileSearch,
        trials=trial_reader.frames(lambda name, source: loader.table("trial", source, name)),
    )
    return Loaded(trial_reader.attached(study), cohort, tuple(loader.inputs), tuple(loader.warnings))


@dataclass
class Loader:
    """Remembers what it read, for the Assessment."""

    settings: Settings
    inputs: list[InputFile] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def read(self, source: RealSource) -> pd.DataFrame | LoadedTable:
        if not isinstance(source, list):
            return source
        reading = self.settings.reading
        return join_files([read_file(RawFile(path.name, path), reading.get(path.name)) for path in source])

    def table(
        self, role: FileRole, source: RealSource, generator: str | None = None, names: Sequence[str] = ()
    ) -> pd.DataFrame:
        """Its files are remembered by their own names, unless `names` are given."""
        source = self.read(source)
        if not isinstance(source, LoadedTable):
            return source
        whose = {"trial_of" if role == "trial" else "generator": generator}
        self.inputs += [
            InputFile(role=role, name=name or file.name, sha256=file.sha256, **whose)
            for file, name in zip_longest(source.files, names)
        ]
        self.warnings += source.warnings
        return source.frame

    def releases(self, releases: Releases) -> Iterator[tuple[str, str, pd.DataFrame | InputError]]:
        """Each release as `build_study` takes it. Its label names its files, and ties a decision to them."""
        replicates, seen = Counter(name for name, _ in releases), Counter[str]()
        for name, source in releases:
            label = f"{name} (replicate {seen[name]})" if replicates[name] > 1 else name
            seen[name] += 1
            files = []
            if isinstance(source, list):
                own = [
                    path
                    for whose, each in releases
                    if whose == name and isinstance(each, list)
                    for path in each
                ]
                files = [distinct_name(path, own) for path in source]
                label = " + ".join(files)
            elif isinstance(source, Uploaded):
                label = source.label
            yield name, label, self._release(name, label, source, files)

    def _release(
        self, name: str, label: str, source: ReleaseSource, files: list[str]
    ) -> pd.DataFrame | InputError:
        if isinstance(source, Protected):
            # From its bytes, which the ledger knows: its table may have been changed since.
            file = read_file(RawFile("protected.csv", source.csv))
            self.inputs.append(InputFile(role="release", name=label, sha256=file.sha256, generator=name))
            return join_files([file]).frame
        given = source.table if isinstance(source, Uploaded) else source
        try:
            return given if isinstance(given, InputError) else self.table("release", given, name, files)
        except InputError as error:
            return error


def labelled(synthetic: Synthetic) -> Iterator[tuple[str, str, pd.DataFrame | InputError]]:
    """Each release as `build_study` takes it."""
    return Loader(Settings()).releases(release_sources(synthetic))


def release_sources(synthetic: Synthetic) -> list[tuple[str, ReleaseSource]]:
    if not isinstance(synthetic, Mapping):
        raise InputError('Give the releases by their generators\' names, as in {"CTGAN": table}.')
    releases: list[tuple[str, ReleaseSource]] = []
    for name, given in synthetic.items():
        for each in (
            given if isinstance(given, Sequence) and given and not isinstance(given, str) else [given]
        ):
            if isinstance(each, pd.DataFrame | Protected):
                releases.append((str(name), each))
            elif isinstance(each, str | Path):
                releases += [(str(name), [file]) for file in replicate_files(each)]
            else:
                raise InputError(f"The release of {name} must be a DataFrame or a path, or a list of them.")
    return releases


def trial_source(name: str, given: object) -> TrialRuns:
    if isinstance(given, str | Path):
        return in_folder(given)
    if not isinstance(given, TrialRuns):
        raise InputError(f"The trials of {name} must be what `run_trials` returned, or their folder.")
    return given


def patient_source(role: str, given: object) -> RealSource:
    if isinstance(given, pd.DataFrame):
        return given
    paths = [given] if isinstance(given, str | Path) else given
    if (
        not isinstance(paths, Sequence)
        or not paths
        or not all(isinstance(each, str | Path) for each in paths)
    ):
        raise InputError(f"The {role} must be a DataFrame, a path, or a list of paths.")
    return [readable(Path(each).expanduser()) for each in paths]
