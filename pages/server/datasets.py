"""A visitor's files, grouped into the tables they make. A file that cannot be read stays, with the reason."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Literal, get_args

import numpy as np

from privacy_core.assessment.naming import generator_name, split_ending, without_copy_number
from privacy_core.errors import InputError
from privacy_core.tables import LoadedTable, RawFile, ReadOptions, are_stacked, join_files, read_file
from privacy_core.tables.layers import layers_of

Purpose = Literal["cohort", "holdout", "release", "trial"]
Place = Purpose | Literal["nowhere"]

_PART_OF_A_TABLE = re.compile(
    r"(?<![a-z])(clinical|patients?|samples?|pheno(type)?s?|(meta)?data|expr(ession)?|genes?|counts|matrix"
    r"|m?rna(seq)?|tpm|mut(ations?)?|maf|cn[av]|copy.?numbers?|gistic|meth(ylation)?|prot(eins?|eomics)|rppa"
    r"|all.?thresholded|by.?genes|seq(.v2)?|rsem|fpkm|median|extended|betas?|hm(27|450)|long)(?![a-z])",
    re.IGNORECASE,
)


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
    generator: str = ""
    simulated: bool = False
    uploads: tuple[Upload, ...] = ()
    table: LoadedTable | None = None
    problem: str | None = None  # why the files do not join

    def holding(self, *uploads: Upload) -> "Dataset":
        """This dataset with these files, joined into its table. It is the same object if they are its own."""
        if uploads == self.uploads:
            return self
        readable = [upload.parsed for upload in uploads if upload.parsed]
        try:
            return replace(
                self, uploads=uploads, table=join_files(readable) if readable else None, problem=None
            )
        except InputError as error:
            return replace(self, uploads=uploads, table=None, problem=str(error))

    @property
    def name(self) -> str:
        return " + ".join(upload.name for upload in self.uploads)

    @property
    def fault(self) -> str | None:
        return next(filter(None, (upload.problem for upload in self.uploads)), self.problem)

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


def read_upload(source: RawFile, reading: Mapping[str, ReadOptions]) -> Upload:
    options = reading.get(source.name, ReadOptions())
    try:
        return Upload(source, options, read_file(source, options))
    except InputError as error:
        return Upload(source, options, None, str(error))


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
        first = batch[0]
        homes = (
            each
            for each, files in groups.items()
            if each.purpose == purpose
            and (purpose != "release" or all(_are_parts(first, file) for file in files))
        )
        new = Dataset(purpose, generator_name(first.name) if purpose == "release" else "")
        groups.setdefault(next(homes, new), []).extend(batch)
    return tuple(_grown(each, files) for each, files in groups.items())


def _grown(dataset: Dataset, files: Sequence[Upload]) -> Dataset:
    """A generator that was named after one file is named after what the names of all have in common."""
    first = files[0].name
    if len(files) > max(len(dataset.uploads), 1) and dataset.generator == generator_name(first):
        dataset = replace(dataset, generator=generator_name(f"{_shared_stem(first) or 'release'}.csv"))
    return dataset.holding(*files)


def replace_uploads(
    datasets: Datasets, purpose: Purpose, uploads: Sequence[Upload], reading: Mapping[str, ReadOptions]
) -> Datasets:
    """Each takes over its namesake's name and reading. One that has none replaces a whole cohort or holdout."""
    left = list(uploads)
    present = [upload for each in datasets if each.purpose == purpose for upload in each.uploads]
    others_stay = purpose == "release" or all(namesake(each, present) for each in uploads)

    def newest(old: Upload) -> Upload | None:
        if new := namesake(old, left):
            left.remove(new)
            return read_upload(replace(new.source, name=old.name), reading)
        return old if others_stay else None

    return add_uploads(_map_files(datasets, newest, purpose), purpose, left)


def namesake(upload: Upload, others: Iterable[Upload]) -> Upload | None:
    """The first of `others` that may be another version of this file."""
    name = without_copy_number(upload.name)
    return next((each for each in others if without_copy_number(each.name) == name), None)


def _kept(datasets: Datasets, added: Purpose) -> list[Dataset]:
    """Real patients never join the demo's, which would label them simulated."""
    ended = {"cohort": get_args(Purpose), "holdout": ("holdout",)}.get(added, ())
    return [each for each in datasets if not (each.simulated and each.purpose in ended)]


def _batches(uploads: Sequence[Upload]) -> list[list[Upload]]:
    """Each file alone, but for counts files of one sample each: they go together, with their clinical file."""
    samples = [each for each in uploads if each.is_one_sample]
    others = [each for each in uploads if each not in samples]
    clinical, sample = others[0].parsed if len(others) == 1 else None, samples[0].parsed if samples else None
    if clinical and sample and not _mostly_share_columns(clinical, sample):
        return [[*others, *samples]]
    return [*([each] for each in others), *([samples] if samples else [])]


def _is_repeat(source: RawFile, loaded: RawFile) -> bool:
    """Equal files under different names stay apart: two generators may well have made the same table."""
    return source.content == loaded.content and source.name in (loaded.name, without_copy_number(loaded.name))


def _unused(name: str, taken: set[str]) -> str:
    stem, ending = split_ending(name)
    numbered = (f"{stem} ({number}){ending}" for number in count(2))
    return next(each for each in numbered if each not in taken) if name in taken else name


def find(datasets: Datasets, name: str) -> tuple[Dataset, Upload] | None:
    return next(((each, upload) for each in datasets for upload in each.uploads if upload.name == name), None)


def remove_files(datasets: Datasets, names: Collection[str]) -> Datasets:
    return _map_files(datasets, lambda upload: None if upload.name in names else upload)


def move_release_file(datasets: Datasets, name: str, beside: str | None) -> Datasets:
    """Makes a file part of the release that holds the file `beside`, or a release of its own."""
    found = find(datasets, name)
    if found is None:
        return datasets
    upload, rest = found[1], remove_files(datasets, [name])
    home = find(rest, beside) if beside else None
    if home is None:
        return (*rest, Dataset("release", generator_name(name)).holding(upload))
    return tuple(each.holding(*each.uploads, upload) if each is home[0] else each for each in rest)


def reread(datasets: Datasets, reading: Mapping[str, ReadOptions]) -> Datasets:
    """Reads again the files whose options have changed."""

    def current(upload: Upload) -> Upload:
        unchanged = upload.options == reading.get(upload.name, ReadOptions())
        return upload if unchanged else read_upload(upload.source, reading)

    return _map_files(datasets, current)


def _map_files(
    datasets: Datasets, change: Callable[[Upload], Upload | None], only: Purpose | None = None
) -> Datasets:
    """Changes each file, or drops it for None. A dataset goes with its last file."""
    changed = (
        each.holding(*filter(None, map(change, each.uploads))) if only in (None, each.purpose) else each
        for each in datasets
    )
    return tuple(each for each in changed if each.uploads)


def look_alike(one: Upload, other: Upload) -> bool:
    """Whether the files hold the same things about other rows, as a cohort and its release do."""
    tables = [each.parsed for each in (one, other) if each.parsed and not each.is_one_sample]
    if len(tables) < 2 or not _mostly_share_columns(*tables):
        return False
    # Two layers may use the same gene names.
    return (
        not all(map(_is_matrix, tables))
        or layers_of(tables[0]) == layers_of(tables[1])
        or are_stacked(tables)
    )


def _are_parts(one: Upload, other: Upload) -> bool:
    """Whether the files are parts of one release, as its clinical file and its gene matrix are."""
    is_read = one.parsed is not None and other.parsed is not None
    return is_read and _shared_stem(one.name) == _shared_stem(other.name) and not look_alike(one, other)


def _shared_stem(name: str) -> str:
    """'ctgan_1' for both ctgan_1_clinical.tsv and ctgan_1_expression.tsv.gz."""
    return "_".join(re.findall(r"[^\W_]+", _PART_OF_A_TABLE.sub("", split_ending(name)[0])))


def _mostly_share_columns(one: LoadedTable, other: LoadedTable) -> bool:
    ours, theirs = one.frame.columns, other.frame.columns
    return len(ours.intersection(theirs)) > min(len(ours), len(theirs)) / 2


def _is_matrix(file: LoadedTable) -> bool:
    """Identifiers and numbers, and nothing else."""
    text = file.frame.columns[file.frame.dtypes.to_numpy() != np.dtype(float)]
    keys = {file.reading.identifier, file.origin.sample}
    return file.reading.identifier is not None and set(text) <= keys
