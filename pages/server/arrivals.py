"""Files as they are dropped on the Data page. One that may be in the wrong box waits for the steward's word."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import PurePosixPath
from typing import get_args

from pages.server import setup, spending, trials
from pages.server.datasets import (
    DataPage,
    Dataset,
    Datasets,
    Purpose,
    Unplaced,
    Upload,
    add_uploads,
    read_uploads,
    remove_files,
    replace_uploads,
    with_uploads,
    without_copy_number,
)
from pages.server.file_likeness import look_alike
from pages.server.workspace import Workspace
from privacy_core.assessment.naming import generator_name, split_ending
from privacy_core.assessment.trial_runs import NOTE, PLAN, TRAINING_TABLE, read_plan
from privacy_core.errors import InputError, name_list
from privacy_core.protect.certificate import CERTIFICATE_ENDING, read_certificate
from privacy_core.study.checks import FEWEST_PATIENTS
from privacy_core.tables import RawFile, split_archive

_NAMED_AS: dict[Purpose, re.Pattern[str]] = {
    "release": re.compile(r"synth|release|generated|fake", re.IGNORECASE),
    "holdout": re.compile(r"h[eo]ld.?out|(?<![a-z])(test|control|validation)(?![a-z])", re.IGNORECASE),
    "cohort": re.compile(r"cohort|train|original|(?<![a-z])real(?![a-z])", re.IGNORECASE),
}
_MARKED = "What is listed here comes from trial runs. It is for the audit alone, and must not be shared."


def drop(space: Workspace, box: Purpose, files: Iterable[tuple[str, bytes]]) -> None:
    """Adds files to a box, or sets them waiting. Certificates, plans and a cohort's settings are loaded.

    Raises InputError, with the tables added, if one of those does not fit.
    """
    dropped = [(raw, _members(raw)) for raw in (RawFile(*file) for file in files)]
    every = [each for _, members in dropped for each in members]
    documents = [each for each in every if _is_document(box, each.name)]
    is_trial_folder = box == "trial" or any(_own_name(each.name) == PLAN for each in documents)
    inputs = [each for each in every if is_trial_folder and _is_trial_input(each.name)]
    whole: list[RawFile] = []
    unpacked: list[Unplaced] = []
    for raw, members in dropped:
        tables = [each for each in members if each not in (*documents, *inputs)]
        if len(members) == 1:
            whole += [raw] if tables else []
            continue
        uploads = _read(space, box, tables, unpacked)
        # What goes out is the archive, so all of it is searched, unless it may be a bundle of releases.
        if box == "release" and len(uploads) == len(members) and not _any_alike(uploads):
            whole.append(raw)
        else:
            unpacked += [Unplaced(upload, box, raw) for upload in uploads]
    _sort(space, box, [*unpacked, *(Unplaced(each, box) for each in _read(space, box, whole, unpacked))])
    if inputs:
        space.notify(f"Left out, since they are not releases: {name_list(each.name for each in inputs)}.")
    try:
        for document in documents:
            _load(space, document)
    finally:
        _ask_about_marked(space)


def place_waiting(space: Workspace, box: Purpose) -> None:
    """Sends each file that waits at this box to its place."""
    placed = [each for each in space.waiting if each.box == box and each.place]
    space.waiting = tuple(each for each in space.waiting if each not in placed)
    space.state(DataPage).no_trials |= {
        each.upload.fingerprint for each in placed if trials.is_marked(space, each.upload)
    }
    for purpose in get_args(Purpose):
        added = [each for each in placed if each.place == purpose]
        newer = [each.upload for each in added if each.replaces]
        _add(space, purpose, [each.upload for each in added if not each.replaces], newer)
    _ask_about_marked(space)


def keep_archives_whole(space: Workspace) -> None:
    """Makes one release of each archive whose files wait among the releases."""
    archives = dict.fromkeys(each.archive for each in space.waiting if each.archive and each.box == "release")
    space.waiting = tuple(each for each in space.waiting if each.archive not in archives)
    _sort(space, "release", [Unplaced(each, "release") for each in _read(space, "release", list(archives))])
    _ask_about_marked(space)


def add_release(space: Workspace, generator: str, file_name: str, content: bytes) -> None:
    """Adds a release that was made here from the visitor's cohort."""
    empty = Dataset("release", (), None, generator=generator, simulated=space.is_simulated)
    if uploads := _read(space, "release", [RawFile(file_name, content)]):
        space.edit_files(lambda datasets: (*datasets, with_uploads(empty, uploads)))


def namesake(space: Workspace, purpose: Purpose, upload: Upload) -> Upload | None:
    """The file of which this may be a newer version."""
    name = without_copy_number(upload.name)
    return next((each for each in _present(space, purpose) if without_copy_number(each.name) == name), None)


def _read(
    space: Workspace, box: Purpose, raws: Sequence[RawFile], beside: Sequence[Unplaced] = ()
) -> list[Upload]:
    unplaced = [each.upload for each in (*space.waiting, *beside)]
    return read_uploads(space.datasets, box, raws, space.settings.reading, unplaced)


def _members(raw: RawFile) -> list[RawFile]:
    try:
        return split_archive(raw)
    except InputError:
        return [raw]  # reading it whole gives the reason, beside the file


def _any_alike(uploads: Sequence[Upload]) -> bool:
    return any(look_alike(one.parsed, other.parsed) for one, other in combinations(uploads, 2))


def _own_name(name: str) -> str:
    return without_copy_number(PurePosixPath(name).name)


def _is_document(box: Purpose, name: str) -> bool:
    return _own_name(name) == PLAN or name.lower().endswith(
        ".json" if box == "cohort" else CERTIFICATE_ENDING
    )


def _is_trial_input(name: str) -> bool:
    return re.sub(r"\d+", "{}", _own_name(name)) in (NOTE, TRAINING_TABLE) or _own_name(name).startswith(".")


def _load(space: Workspace, document: RawFile) -> None:
    name, content = document.name, document.content
    assert isinstance(content, bytes)
    if name.lower().endswith(CERTIFICATE_ENDING):
        spending.add_certificate(space, read_certificate(name, content))
    elif _own_name(name) != PLAN:
        setup.load_settings(space, content)
    else:
        space.plans += (read_plan(name, content),)
        if space.table("cohort") and not trials.fits(space, space.plans[-1]):
            raise InputError(f"{name} is of trials for another cohort, or this one has changed since.")


def _named_as(name: str) -> Purpose | None:
    return next((purpose for purpose, words in _NAMED_AS.items() if words.search(name)), None)


def _present(space: Workspace, purpose: Purpose) -> list[Upload]:
    return [upload for each in space.of(purpose) if not each.simulated for upload in each.uploads]


def _is_litter(file: Unplaced) -> bool:
    """A licence or a page of notes in an archive, which may happen to be readable."""
    rows, columns = file.upload.parsed.frame.shape if file.upload.parsed else (0, 0)
    return bool(file.archive) and not file.upload.is_one_sample and (rows < FEWEST_PATIENTS or columns < 2)


def _sort(space: Workspace, box: Purpose, arrived: Sequence[Unplaced]) -> None:
    for each in arrived:
        each.doubt = _doubt(space, each, arrived)
    _add(space, box, [each.upload for each in arrived if not each.doubt])
    waiting = tuple(each for each in arrived if each.doubt)
    for each in waiting:
        _suggest(space, each, waiting)
    space.waiting += waiting


def _doubt(space: Workspace, file: Unplaced, arrived: Sequence[Unplaced]) -> str:
    """Why the steward must say where this file belongs, or "" if it can go into its box."""
    upload, box = file.upload, file.box
    if box == "release" and file.archive:
        return (
            f"There are several tables in {file.archive.name}. If you will share the archive itself, say that it "
            "goes out whole, and all of it is searched for real patients. Otherwise each gets its own verdict."
        )
    if box == "release":
        older = namesake(space, box, upload)
        return f"There is already a release named {older.name}." if older else ""
    if file.archive and _is_litter(file):
        return f"There is more than tables of patients in {file.archive.name}."
    if box == "trial":
        return ""
    if any(look_alike(upload.parsed, other.parsed) for other in _present(space, box)):
        return f"A file with the {box}'s columns would add its rows to the real patients."
    others = [each.upload for each in arrived if each is not file and not _is_litter(each)]
    rivals = [_named_as(each.name) for each in others if look_alike(upload.parsed, each.parsed)]
    if rivals and (_named_as(upload.name) != box or box in rivals):
        return f"Several files have the same columns, and they may not all be the {box}."
    return ""


def _suggest(space: Workspace, file: Unplaced, waiting: Sequence[Unplaced]) -> None:
    name, box = file.upload.name, file.box
    named, present = _named_as(name), _present(space, box)
    if _is_litter(file):
        file.place = "nowhere"
    elif trials.is_marked(space, file.upload):
        file.place = "nowhere" if _is_trial_input(name) else "trial"
    elif namesake(space, box, file.upload):
        file.place, file.replaces = box, True
    elif any(generator_name(name) == generator_name(other.name) for other in present):
        file.place = box  # site_2.csv is more of the same
    elif box != "release" and not present and named in (None, box):
        # Real patients seldom come numbered, as cart_0.csv does. Between two likely files, we do not guess.
        names = [each.upload.name for each in waiting if not _is_litter(each)]
        likely = [
            each
            for each in names
            if _named_as(each) in (None, box) and generator_name(each) == split_ending(each)[0]
        ]
        file.place = None if len(likely) != 1 else box if name in likely else "release"
    else:
        file.place = named or "release"
        file.replaces = file.place != "release" and bool(_present(space, file.place))


def _ask_about_marked(space: Workspace) -> None:
    """Sets a trial's release waiting that stands in another box, even if it came before the cohort or the plan."""
    answered = space.state(DataPage).no_trials
    marked = tuple(
        Unplaced(upload, box, doubt=_MARKED, place="nowhere" if _is_trial_input(upload.name) else "trial")
        for box in get_args(Purpose)
        for upload in _present(space, box)
        if box in ("release", "holdout")
        and upload.fingerprint not in answered
        and trials.is_marked(space, upload)
    )
    space.waiting += marked
    space.edit_files(lambda datasets: remove_files(datasets, [each.upload.name for each in marked]))


def _add(space: Workspace, purpose: Purpose, uploads: Sequence[Upload], newer: Sequence[Upload] = ()) -> None:
    def edit(datasets: Datasets) -> Datasets:
        if purpose == "trial":
            empty = Dataset(purpose, (), None)
            added = (
                with_uploads(replace(empty, generator=_maker(space, each.name)), [each]) for each in uploads
            )
            return (*datasets, *added)
        kept = replace_uploads(datasets, purpose, newer, space.settings.reading) if newer else datasets
        return add_uploads(kept, purpose, uploads)

    if uploads or newer:
        space.edit_files(edit)
        setup.continue_split(space, [*uploads, *newer])
        spending.declare_budgets(space)


def _maker(space: Workspace, trial: str) -> str:
    """The only generator, or the only one that the file is named after; else "", and the steward is asked."""
    named = [
        each for each in space.generators if re.search(rf"(?i)(?<![a-z]){re.escape(each)}(?![a-z])", trial)
    ]
    candidates = named or space.generators
    return candidates[0] if len(candidates) == 1 else ""
