"""A visitor's files, grouped into the tables they make. A file that cannot be read stays, with the reason."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Literal, get_args

import pandas as pd

from pages.server.file_likeness import are_parts_of_a_release, mostly_share_columns, shared_stem
from privacy_core.assessment.naming import generator_name, split_ending
from privacy_core.errors import InputError
from privacy_core.tables import LoadedTable, RawFile, ReadOptions, join_files, read_file

Purpose = Literal["cohort", "holdout", "release", "trial"]
Place = Purpose | Literal["nowhere"]


@dataclass(frozen=True, eq=False)
class Upload:
    """Its name is unique in a workspace."""

    source: RawFile
    options: ReadOptions
    parsed: LoadedTable | None
    problem: str | None = None

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def fingerprint(self) -> tuple[object, ...]:
        return self.name, self.parsed and self.parsed.sha256, self.options

    @property
    def is_one_sample(self) -> bool:
        """A counts file, of which a table has one for each sample."""
        return self.parsed is not None and self.parsed.one_sample


@dataclass(frozen=True, eq=False)
class Dataset:
    """The cohort, the holdout, one release or one trial's release."""

    purpose: Purpose
    uploads: tuple[Upload, ...]
    table: LoadedTable | None
    problem: str | None = None  # why the files do not join
    generator: str = ""
    simulated: bool = False

    @property
    def name(self) -> str:
        return " + ".join(upload.name for upload in self.uploads)

    @property
    def is_sound(self) -> bool:
        return self.fault is None

    @property
    def fault(self) -> str | None:
        return next(filter(None, (upload.problem for upload in self.uploads)), self.problem)

    @property
    def at_fault(self) -> list[str]:
        """The files that were not read, or else all of those that do not join."""
        unread = [upload.name for upload in self.uploads if upload.problem]
        return unread or ([upload.name for upload in self.uploads] if self.problem else [])

    @property
    def hashes(self) -> set[str]:
        """Of the files that were read."""
        return {upload.parsed.sha256 for upload in self.uploads if upload.parsed}

    @cached_property
    def fingerprint(self) -> tuple[object, ...]:
        return self.purpose, self.generator, [each.fingerprint for each in self.uploads]


Datasets = tuple[Dataset, ...]


@dataclass(eq=False)
class Unplaced:
    """A file that is no part of any table yet. `place` is a suggestion until the steward changes it."""

    upload: Upload
    box: Purpose
    archive: RawFile | None = None
    doubt: str = ""  # why it waits
    place: Place | None = None
    replaces: bool = False  # whether it takes the place of what is there


@dataclass(frozen=True, eq=False)
class SplitPart:
    """What a file that was split off the cohort brings back with it."""

    suggested: pd.DataFrame  # the roles, layers and kinds that needed no correction
    options: ReadOptions
    older_releases: set[str]  # for a holdout, the SHA-256 of each release file that was there by then


@dataclass(eq=False)
class DataPage:
    """What the Data page keeps for a visitor."""

    accepted_gaps: dict[str, tuple[str, ...]] = field(default_factory=dict)  # release → columns it lacks
    held_out: int | None = None  # patients, where the steward has chosen
    split_parts: dict[str, SplitPart] = field(default_factory=dict)  # by SHA-256
    no_trials: set[object] = field(
        default_factory=set
    )  # fingerprints of marked files that the steward placed


def read_upload(source: RawFile, reading: Mapping[str, ReadOptions]) -> Upload:
    options = reading.get(source.name, ReadOptions())
    try:
        return Upload(source, options, read_file(source, options))
    except InputError as error:
        return Upload(source, options, None, str(error))


def with_uploads(dataset: Dataset, uploads: Iterable[Upload]) -> Dataset:
    dataset = replace(dataset, uploads=tuple(uploads), table=None, problem=None)
    readable = [upload.parsed for upload in dataset.uploads if upload.parsed]
    try:
        return replace(dataset, table=join_files(readable) if readable else None)
    except InputError as error:
        return replace(dataset, problem=str(error))


def read_uploads(
    datasets: Datasets,
    purpose: Purpose,
    sources: Iterable[RawFile],
    reading: Mapping[str, ReadOptions],
    unplaced: Sequence[Upload] = (),
) -> list[Upload]:
    """Reads the files that are not there already, each under a name that no other has."""
    kept = _kept(datasets, purpose)
    taken = {upload.name for each in kept for upload in each.uploads} | {each.name for each in unplaced}
    loaded = [*unplaced, *(upload for each in kept if each.purpose == purpose for upload in each.uploads)]
    uploads = []
    for source in sorted(sources, key=lambda source: source.name):
        if not any(_is_repeat(source, other.source) for other in loaded):
            uploads.append(read_upload(replace(source, name=_unused(source.name, taken)), reading))
            taken.add(uploads[-1].name)
    return uploads


def add_uploads(datasets: Datasets, purpose: Purpose, uploads: Sequence[Upload]) -> Datasets:
    """A cohort's or holdout's files are joined. A release file stands alone unless it is part of another."""
    groups = {each: list(each.uploads) for each in _kept(datasets, purpose)}
    for batch in _batches(uploads):
        home = next((each for each in groups if _belongs(batch[0], purpose, each, groups[each])), None)
        if home is None:
            generator = generator_name(batch[0].name) if purpose == "release" else ""
            home = Dataset(purpose, (), None, generator=generator)
        groups.setdefault(home, []).extend(batch)
    return tuple(
        each if len(files) == len(each.uploads) else _named(with_uploads(each, files))
        for each, files in groups.items()
    )


def replace_uploads(
    datasets: Datasets, purpose: Purpose, uploads: Sequence[Upload], reading: Mapping[str, ReadOptions]
) -> Datasets:
    """Each takes over its namesake's name and reading. Of a cohort or holdout, no other file stays."""
    left, outdated = list(uploads), []

    def newest(old: Upload) -> Upload:
        name = without_copy_number(old.name)
        new = next((each for each in left if without_copy_number(each.name) == name), None)
        if new is None:
            outdated.append(old.name)
            return old
        left.remove(new)
        return read_upload(replace(new.source, name=old.name), reading)

    datasets = _each_upload(datasets, newest, purpose)
    return add_uploads(remove_files(datasets, [] if purpose == "release" else outdated), purpose, left)


def _kept(datasets: Datasets, added: Purpose) -> list[Dataset]:
    """Real patients never join the demo's, which would label them simulated."""
    ended = {"cohort": get_args(Purpose), "holdout": ("holdout",)}.get(added, ())
    return [each for each in datasets if not (each.simulated and each.purpose in ended)]


def _batches(uploads: Sequence[Upload]) -> list[list[Upload]]:
    """Each file alone, but for counts files of one sample each: they go together, with their clinical file."""
    samples = [each for each in uploads if each.is_one_sample]
    others = [each for each in uploads if each not in samples]
    clinical, sample = others[0].parsed if len(others) == 1 else None, samples[0].parsed if samples else None
    if clinical and sample and not mostly_share_columns(clinical, sample):
        return [[*others, *samples]]
    return [*([each] for each in others), *([samples] if samples else [])]


def _is_repeat(source: RawFile, loaded: RawFile) -> bool:
    """Equal files under different names stay apart: two generators may well have made the same table."""
    return source.content == loaded.content and source.name in (loaded.name, without_copy_number(loaded.name))


def without_copy_number(name: str) -> str:
    """real.csv for "real (2).csv", as a browser or the dashboard names the second file of one name."""
    return re.sub(r" ?\(\d+\)", "", name)


def _unused(name: str, taken: set[str]) -> str:
    stem, ending = split_ending(name)
    numbered = (f"{stem} ({number}){ending}" for number in count(2))
    return next(each for each in numbered if each not in taken) if name in taken else name


def _belongs(upload: Upload, purpose: Purpose, dataset: Dataset, others: Sequence[Upload]) -> bool:
    if dataset.purpose != purpose:
        return False
    return purpose != "release" or all(
        upload.parsed and other.parsed and are_parts_of_a_release(upload.parsed, other.parsed)
        for other in others
    )


def _named(dataset: Dataset) -> Dataset:
    first = dataset.uploads[0].name
    if len(dataset.uploads) > 1 and dataset.generator == generator_name(first):
        return replace(dataset, generator=generator_name(f"{shared_stem(first) or 'release'}.csv"))
    return dataset


def find(datasets: Datasets, name: str) -> tuple[Dataset, Upload] | None:
    return next(((each, upload) for each in datasets for upload in each.uploads if upload.name == name), None)


def remove_files(datasets: Datasets, names: Collection[str]) -> Datasets:
    left = [(each, [upload for upload in each.uploads if upload.name not in names]) for each in datasets]
    return tuple(
        each if len(uploads) == len(each.uploads) else with_uploads(each, uploads)
        for each, uploads in left
        if uploads
    )


def move_release_file(datasets: Datasets, name: str, beside: str | None) -> Datasets:
    """Makes a file part of the release that holds the file `beside`, or a release of its own."""
    found = find(datasets, name)
    if found is None:
        return datasets
    upload, rest = found[1], remove_files(datasets, [name])
    home = find(rest, beside) if beside else None
    if home is None:
        return (*rest, with_uploads(Dataset("release", (), None, generator=generator_name(name)), [upload]))
    return tuple(with_uploads(each, [*each.uploads, upload]) if each is home[0] else each for each in rest)


def reread(datasets: Datasets, reading: Mapping[str, ReadOptions]) -> Datasets:
    """Reads again the files whose options have changed."""

    def current(upload: Upload) -> Upload:
        unchanged = upload.options == reading.get(upload.name, ReadOptions())
        return upload if unchanged else read_upload(upload.source, reading)

    return _each_upload(datasets, current)


def _each_upload(
    datasets: Datasets, change: Callable[[Upload], Upload], only: Purpose | None = None
) -> Datasets:
    fresh = [
        (each, tuple(map(change, each.uploads)) if only in (None, each.purpose) else each.uploads)
        for each in datasets
    ]
    return tuple(each if uploads == each.uploads else with_uploads(each, uploads) for each, uploads in fresh)
