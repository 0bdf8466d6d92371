"""Files as they are dropped on the Data page. One that may be in the wrong box waits for the steward's word."""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import get_args

from pages.server import setup, spending
from pages.server.datasets import (
    DataPage,
    Dataset,
    Place,
    Purpose,
    Unplaced,
    Upload,
    add_uploads,
    read_uploads,
    with_uploads,
)
from pages.server.pairing import look_alike
from pages.server.workspace import Workspace
from privacy_core.assessment.naming import generator_name
from privacy_core.errors import InputError
from privacy_core.protect.certificate import CERTIFICATE_ENDING, read_certificate
from privacy_core.study.checks import FEWEST_PATIENTS
from privacy_core.tables import RawFile, split_archive

_ANEW: dict[Purpose, Place] = {"cohort": "new cohort", "holdout": "new holdout", "release": "release"}
_NAMED_AS: dict[Purpose, re.Pattern[str]] = {
    "release": re.compile(r"synth|release|generated|fake", re.IGNORECASE),
    "holdout": re.compile(r"h[eo]ld.?out|(?<![a-z])(test|control|validation)(?![a-z])", re.IGNORECASE),
    "cohort": re.compile(r"cohort|train|original|(?<![a-z])real(?![a-z])", re.IGNORECASE),
}


def drop(space: Workspace, box: Purpose, files: Iterable[tuple[str, bytes]]) -> str | None:
    """Adds files to a box, or sets them waiting. Certificates, and settings beside a cohort, are loaded.

    Returns a sentence on those settings. Raises InputError, with the tables added, if either does not fit.
    """
    documents: list[RawFile] = []
    whole: list[RawFile] = []
    unpacked: list[Unplaced] = []
    for raw in (RawFile(*file) for file in files):
        members = _members(raw)
        tables = [each for each in members if not _is_document(box, each)]
        documents += [each for each in members if _is_document(box, each)]
        if len(members) == 1:
            whole += [raw] if tables else []
            continue
        uploads = _read(space, box, tables, [each.upload for each in unpacked])
        # What goes out is the archive, so all of it is searched, unless it may be a bundle of releases.
        if box == "release" and len(uploads) == len(members) and not _any_alike(uploads):
            whole.append(raw)
        else:
            unpacked += [Unplaced(upload, box, box, raw) for upload in uploads]
    read = _read(space, box, whole, [each.upload for each in unpacked])
    _sort(space, box, [*unpacked, *(Unplaced(upload, box, box) for upload in read)])
    notes = [_load(space, each) for each in documents]
    return next(filter(None, notes), None)


def _sort(space: Workspace, box: Purpose, arrived: Sequence[Unplaced]) -> None:
    waiting = (
        [each for each in arrived if each.archive] if box == "release" else _doubtful(space, box, arrived)
    )
    accepted = [each.upload for each in arrived if each not in waiting]
    for each in waiting:
        each.place = _suggestion(space, each, accepted)
    earlier = space.state(DataPage).waiting
    _add(space, box, accepted)
    space.state(DataPage).waiting = (*earlier, *waiting)


def place_waiting(space: Workspace, box: Purpose) -> None:
    """Sends each file that waits at this box to its place."""
    placed, others = _take(space, box)
    for purpose in get_args(Purpose):
        uploads = [each.upload for each in placed if each.place in (purpose, f"new {purpose}")]
        _add(space, purpose, uploads, anew=any(each.place == f"new {purpose}" for each in placed))
    space.state(DataPage).waiting = others


def keep_archives_whole(space: Workspace) -> None:
    """Makes one release of each archive whose files wait among the releases."""
    unpacked, space.state(DataPage).waiting = _take(space, "release")
    archives = dict.fromkeys(each.archive for each in unpacked if each.archive)
    _add(space, "release", _read(space, "release", list(archives)))


def add_release(space: Workspace, generator: str, file_name: str, content: bytes) -> None:
    """Adds a release that was made here from the visitor's cohort."""
    empty = Dataset("release", (), None, generator=generator, simulated=space.is_simulated)
    if uploads := _read(space, "release", [RawFile(file_name, content)]):
        space.edit_files(lambda datasets: (*datasets, with_uploads(empty, uploads)))


def _take(space: Workspace, box: Purpose) -> tuple[list[Unplaced], tuple[Unplaced, ...]]:
    waiting = space.state(DataPage).waiting
    return [each for each in waiting if each.box == box], tuple(each for each in waiting if each.box != box)


def _read(
    space: Workspace, box: Purpose, raws: Sequence[RawFile], beside: Sequence[Upload] = ()
) -> list[Upload]:
    waiting = [each.upload for each in space.state(DataPage).waiting]
    return read_uploads(space.datasets, box, raws, space.settings.reading, [*waiting, *beside])


def _members(raw: RawFile) -> list[RawFile]:
    try:
        return split_archive(raw)
    except InputError:
        return [raw]  # reading it whole gives the reason, beside the file


def _any_alike(uploads: Sequence[Upload]) -> bool:
    return any(
        look_alike(*pair) for pair in combinations([each.parsed for each in uploads if each.parsed], 2)
    )


def _is_document(box: Purpose, file: RawFile) -> bool:
    return file.name.lower().endswith(".json" if box == "cohort" else CERTIFICATE_ENDING)


def _load(space: Workspace, document: RawFile) -> str | None:
    assert isinstance(document.content, bytes)
    if not document.name.lower().endswith(CERTIFICATE_ENDING):
        return setup.load_settings(space, document.content)
    spending.add_certificate(space, read_certificate(document.name, document.content))
    return None


def _named_as(name: str) -> Purpose | None:
    return next((purpose for purpose, words in _NAMED_AS.items() if words.search(name)), None)


def _present(space: Workspace, purpose: Purpose) -> list[Upload]:
    return [upload for each in space.of(purpose) if not each.simulated for upload in each.uploads]


def _is_table(upload: Upload) -> bool:
    """Rather than a licence or a page of notes that happens to be readable."""
    rows, columns = upload.parsed.frame.shape if upload.parsed else (0, 0)
    return upload.is_one_sample or (rows >= FEWEST_PATIENTS and columns > 1)


def _doubtful(space: Workspace, box: Purpose, arrived: Sequence[Unplaced]) -> list[Unplaced]:
    """The files that would be stacked onto others, and what an archive holds beside its tables."""
    accepted = [upload.parsed for upload in _present(space, box) if upload.parsed]
    doubtful = []
    for each in sorted(arrived, key=lambda each: {box: 0, None: 1}.get(_named_as(each.upload.name), 2)):
        parsed = each.upload.parsed
        is_litter = each.archive is not None and not _is_table(each.upload)
        if is_litter or (parsed and any(look_alike(parsed, other) for other in accepted)):
            doubtful.append(each)
        elif parsed:
            accepted.append(parsed)
    return doubtful


def _suggestion(space: Workspace, file: Unplaced, accepted: Sequence[Upload]) -> Place:
    if file.archive and not _is_table(file.upload):
        return "nowhere"
    name = file.upload.name
    siblings = [] if file.box == "release" else [*_present(space, file.box), *accepted]
    if any(generator_name(name) == generator_name(other.name) for other in siblings):
        # site_2.csv is more of the same; a second real.csv is a newer version.
        return _ANEW[file.box] if re.search(r"\(\d+\)", name) else file.box
    purpose = _named_as(name) or "release"
    is_taken = _present(space, purpose) or (purpose == file.box and accepted)
    return _ANEW[purpose] if is_taken else purpose


def _add(space: Workspace, purpose: Purpose, uploads: Sequence[Upload], anew: bool = False) -> None:
    if not uploads:
        return
    if purpose == "cohort":
        space.leave_demo()
    space.edit_files(
        lambda datasets: add_uploads(
            tuple(each for each in datasets if not (anew and each.purpose == purpose)), purpose, uploads
        )
    )
    split_tags = space.state(DataPage).split_tags
    if purpose == "cohort" and split_tags is not None and space.table("cohort"):
        setup.restore_tags(space, split_tags)
    if purpose == "release":
        spending.declare_budgets(space)
