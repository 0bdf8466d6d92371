"""Files as they are dropped on the Data page. One that may be in the wrong box waits for the steward's word."""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations, starmap
from pathlib import PurePosixPath
from typing import get_args

from pages.server import setup, spending, trials
from pages.server.datasets import (
    Dataset,
    Datasets,
    Place,
    Purpose,
    Unplaced,
    Upload,
    add_uploads,
    look_alike,
    namesake,
    read_uploads,
    remove_files,
    replace_uploads,
)
from pages.server.split import continue_split
from pages.server.workspace import Workspace
from privacy_core.assessment.naming import generator_name, split_ending, without_copy_number
from privacy_core.assessment.trial_runs import PLAN, is_trial_release, read_plan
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
    is_trial_folder = box == "trial" or any(_is_plan(each.name) for each in documents)
    unused = [each for each in every if is_trial_folder and not is_trial_release(each.name)]
    whole: list[RawFile] = []
    unpacked: list[Unplaced] = []
    for raw, members in dropped:
        tables = [each for each in members if each not in (*documents, *unused)]
        if len(members) == 1:
            whole += [raw] if tables else []
            continue
        uploads = _read(space, box, tables, unpacked)
        # What goes out is the archive, so all of it is searched, unless it may be a bundle of releases.
        alike = starmap(look_alike, combinations(uploads, 2))
        if box == "release" and len(uploads) == len(members) and not any(alike):
            whole.append(raw)
        else:
            unpacked += [Unplaced(upload, box, raw) for upload in uploads]
    _place_or_ask(space, box, whole, unpacked)
    if left_out := [each.name for each in unused if each not in documents]:
        space.notify(f"Left out, since they are not releases: {name_list(left_out)}.")
    try:
        for document in documents:
            _load(space, document)
    finally:
        _ask_about_marked(space)


def place_waiting(space: Workspace, box: Purpose) -> None:
    """Sends each file that waits at this box to its place."""
    placed = [each for each in space.waiting if each.box == box and each.place]
    space.waiting = tuple(each for each in space.waiting if each not in placed)
    space.no_trials |= {each.upload.fingerprint for each in placed if trials.is_marked(space, each.upload)}
    for purpose in get_args(Purpose):
        added = [each for each in placed if each.place == purpose]
        newer = [each.upload for each in added if each.replaces]
        _add(space, purpose, [each.upload for each in added if not each.replaces], newer)
    _ask_about_marked(space)


def keep_archives_whole(space: Workspace) -> None:
    """Makes one release of each archive whose files wait among the releases."""
    archives = dict.fromkeys(each.archive for each in space.waiting if each.archive and each.box == "release")
    space.waiting = tuple(each for each in space.waiting if each.archive not in archives)
    _place_or_ask(space, "release", list(archives))
    _ask_about_marked(space)


def add_release(space: Workspace, generator: str, file_name: str, content: bytes) -> None:
    """Adds a release that was made here from the visitor's cohort."""
    empty = Dataset("release", generator, space.is_simulated)
    if uploads := _read(space, "release", [RawFile(file_name, content)]):
        space.edit_files(lambda datasets: (*datasets, empty.holding(*uploads)))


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


def _is_plan(name: str) -> bool:
    return without_copy_number(PurePosixPath(name).name) == PLAN


def _is_document(box: Purpose, name: str) -> bool:
    """True for a plan, a certificate, or the settings that come with a cohort."""
    return _is_plan(name) or name.lower().endswith(".json" if box == "cohort" else CERTIFICATE_ENDING)


def _load(space: Workspace, document: RawFile) -> None:
    name, content = document.name, document.content
    assert isinstance(content, bytes)
    if name.lower().endswith(CERTIFICATE_ENDING):
        spending.add_certificate(space, read_certificate(name, content))
    elif not _is_plan(name):
        setup.load_settings(space, content)
    else:
        space.plans += (read_plan(name, content),)
        if space.table("cohort") and not trials.fits(space, space.plans[-1]):
            raise InputError(f"{name} is of trials for another cohort, or this one has changed since.")


def _named_as(name: str) -> Purpose | None:
    return next((purpose for purpose, words in _NAMED_AS.items() if words.search(name)), None)


def own_files(space: Workspace, purpose: Purpose) -> list[Upload]:
    """Those that are not the demo's."""
    return [upload for each in space.of(purpose) if not each.simulated for upload in each.uploads]


def _is_litter(file: Unplaced) -> bool:
    """A licence or a page of notes in an archive, which may happen to be readable."""
    rows, columns = file.upload.parsed.frame.shape if file.upload.parsed else (0, 0)
    return bool(file.archive) and not file.upload.is_one_sample and (rows < FEWEST_PATIENTS or columns < 2)


def _place_or_ask(
    space: Workspace, box: Purpose, whole: Sequence[RawFile], unpacked: Sequence[Unplaced] = ()
) -> None:
    arrived = [*unpacked, *(Unplaced(each, box) for each in _read(space, box, whole, unpacked))]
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
        older = namesake(upload, own_files(space, box))
        return f"There is already a release named {older.name}." if older else ""
    if file.archive and _is_litter(file):
        return f"There is more than tables of patients in {file.archive.name}."
    if box == "trial":
        return ""
    if any(look_alike(upload, other) for other in own_files(space, box)):
        return f"A file with the {box}'s columns would add its rows to the real patients."
    others = [each.upload for each in arrived if each is not file and not _is_litter(each)]
    rivals = [_named_as(each.name) for each in others if look_alike(upload, each)]
    if rivals and (_named_as(upload.name) != box or box in rivals):
        return f"Several files have the same columns, and they may not all be the {box}."
    return ""


def _suggest(space: Workspace, file: Unplaced, waiting: Sequence[Unplaced]) -> None:
    name, box = file.upload.name, file.box
    named, present = _named_as(name), own_files(space, box)
    if _is_litter(file):
        file.place = "nowhere"
    elif trials.is_marked(space, file.upload):
        file.place = _place_of_marked(file.upload)
    elif namesake(file.upload, present):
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
        file.replaces = file.place != "release" and bool(own_files(space, file.place))


def _place_of_marked(upload: Upload) -> Place:
    """A training table carries its trial's mark too."""
    return "trial" if is_trial_release(upload.name) else "nowhere"


def _ask_about_marked(space: Workspace) -> None:
    """Sets a trial's release waiting that stands in another box, even if it came before the cohort or the plan."""
    boxes: tuple[Purpose, ...] = ("holdout", "release")
    marked = tuple(
        Unplaced(upload, box, doubt=_MARKED, place=_place_of_marked(upload))
        for box in boxes
        for upload in own_files(space, box)
        if upload.fingerprint not in space.no_trials and trials.is_marked(space, upload)
    )
    space.waiting += marked
    space.edit_files(lambda datasets: remove_files(datasets, [each.upload.name for each in marked]))


def _add(space: Workspace, purpose: Purpose, uploads: Sequence[Upload], newer: Sequence[Upload] = ()) -> None:
    def edit(datasets: Datasets) -> Datasets:
        if purpose == "trial":
            return (
                *datasets,
                *(Dataset(purpose, _maker(space, each.name)).holding(each) for each in uploads),
            )
        kept = replace_uploads(datasets, purpose, newer, space.settings.reading) if newer else datasets
        return add_uploads(kept, purpose, uploads)

    if uploads or newer:
        space.edit_files(edit)
        continue_split(space, [*uploads, *newer])
        spending.declare_budgets(space)


def _maker(space: Workspace, trial: str) -> str:
    """The only generator, or the only one that the file is named after; else "", and the steward is asked."""
    named = [
        each for each in space.generators if re.search(rf"(?i)(?<![a-z]){re.escape(each)}(?![a-z])", trial)
    ]
    candidates = named or space.generators
    return candidates[0] if len(candidates) == 1 else ""
