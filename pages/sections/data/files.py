"""The files in one box of the Data page, each with all that there is to say of it."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from pages.sections.data.reading import show_reading, summary
from pages.server import setup
from pages.server.datasets import Dataset, Purpose, Upload, remove_files
from pages.server.holdout_review import HoldoutCheck
from pages.server.visitors import workspace
from pages.server.workspace import Workspace
from pages.widgets import inputs
from pages.widgets.common import refuse, warn
from pages.widgets.matches import unaccepted_gaps
from pages.widgets.text import plain, spoken
from privacy_core.errors import counted, name_list
from privacy_core.tables import LoadedTable
from privacy_core.tables.origin import origin_of

_FINE, _DOUBTFUL, _FAULTY = (
    ":green[:material/check_circle:]",
    ":orange[:material/warning:]",
    ":red[:material/error:]",
)
_UNCHECKED = ":gray[:material/pending:]"


def show_files(space: Workspace, box: Purpose) -> None:
    """Releases that cannot be assessed come last, apart from the others."""
    unusable = setup.unusable_releases(space) if box == "release" else {}
    for dataset in space.of(box):
        if dataset.name not in unusable:
            _show_dataset(dataset, dataset.problem, _doubts(space, dataset))
    if unusable:
        st.markdown("**Not assessed**")
    for dataset in space.of(box):
        if dataset.name in unusable:
            _show_dataset(dataset, unusable[dataset.name] if dataset.is_sound else dataset.problem, [])


def show_holdout(space: Workspace, check: HoldoutCheck | None) -> None:
    """Its tick waits for the `check` against the cohort."""
    for dataset in space.of("holdout"):
        doubts = [*_doubts(space, dataset), *([check.remark] if check and check.remark else [])]
        fault = dataset.problem or (check.fault if check else None)
        _show_dataset(dataset, fault, doubts, _FINE if check else _UNCHECKED)


def _doubts(space: Workspace, dataset: Dataset) -> list[str]:
    if dataset.purpose == "cohort":
        return []
    has_gap = dataset.purpose == "release" and dataset.name in unaccepted_gaps(space)
    doubts = [_describe_gap(space, dataset.name)] if has_gap else []
    doubts += filter(None, [setup.trained_on_holdout(space).get(dataset.name)])
    for other in space.datasets:
        if (
            other.purpose not in ("release", dataset.purpose)
            and other.hashes
            and other.hashes == dataset.hashes
        ):
            doubts.append(
                f"{dataset.name} is the very same file as the {other.purpose}. Is it in the right box?"
            )
    return doubts


def _describe_gap(space: Workspace, release: str) -> str:
    columns, total = setup.comparisons(space)[release], setup.count_attacked(space)
    absent = columns.absent
    if len(absent) > total / 2 and columns.extra:
        return (
            f"{release} shares only {total - len(absent):,} of the cohort's {total:,} columns, and has others: "
            f"{name_list(columns.extra)}. Was it made from another cohort?"
        )
    return f"{release} lacks {len(absent):,} of the cohort's columns: {name_list(absent)}."


def _show_dataset(dataset: Dataset, fault: str | None, doubts: Sequence[str], otherwise: str = _FINE) -> None:
    """`fault` is of the whole table. A file's own problem is shown beside that file alone."""
    mark = _FAULTY if fault else _DOUBTFUL if doubts else otherwise
    samples = [each for each in dataset.uploads if each.is_one_sample]
    lines = [[each] for each in dataset.uploads if each not in samples] + ([samples] if samples else [])
    with st.container(gap="xsmall"):
        for uploads in lines:
            is_named = dataset.purpose == "release" and dataset.is_sound and not fault and uploads is lines[0]
            _show_line(uploads, mark if uploads[0].parsed else _FAULTY, dataset if is_named else None)
            if uploads[0].problem:
                refuse(uploads[0].problem)
        if fault:
            refuse(fault)
        for doubt in doubts:
            warn(doubt)
        if dataset.table:
            _show_table(dataset.table, dataset.purpose)


def _show_table(table: LoadedTable, purpose: Purpose) -> None:
    if len(table.files) > 1:
        rows, columns = table.frame.shape
        st.caption(f"Joined into one table of {counted(rows, 'row')} and {counted(columns, 'column')}.")
    parts = origin_of(table.frame).parts
    searched = dict.fromkeys(part.where for part in parts if part.read)
    closed = dict.fromkeys(part.where for part in parts if not part.read)
    if parts and purpose != "release":
        st.caption(plain(f"Not used: {name_list(searched | closed)}."))
    if searched and purpose == "release":
        st.caption(plain(f"Outside the table, and searched for real patients too: {name_list(searched)}."))
    if closed and purpose == "release":
        warn(f"This release cannot be cleared while it holds what cannot be searched: {name_list(closed)}.")
    for warning in table.warnings:
        warn(warning)
    for name, identifiers in table.unmatched.items():
        with st.expander(plain(f"Who was not matched in {name}")):
            st.container(height=120, border=False).text(", ".join(map(str, identifiers)))


def _show_line(uploads: Sequence[Upload], mark: str, release: Dataset | None) -> None:
    """One file, or all the files of one sample each. With `release`, its generator's name too."""
    first = uploads[0]
    if len(uploads) > 1:
        title, about = f"{first.name} and {len(uploads) - 1:,} more", "one file for each sample"
    else:
        title, about = first.name, summary(first.parsed) if first.parsed else ""
    with st.container(horizontal=True, vertical_alignment="center", key=f"line_{first.name}"):
        st.markdown(
            f"{mark} **{plain(title)}**" + (about and f"&ensp;:gray[{plain(about)}]"), width="stretch"
        )
        if release:
            st.caption("Generator", width="content")
            inputs.text(
                f"Generator of {spoken(first.name)}",
                release.generator,
                partial(_name_generator, release.name),
                key=f"generator_{first.name}",
                label_visibility="collapsed",
                width=170,
            )
        if st.button("Details", key=f"details_{first.name}", type="tertiary", icon=":material/table_view:"):
            show_reading(first.name)
        st.button(
            "Remove",
            key=f"remove_{first.name}",
            type="tertiary",
            icon=":material/close:",
            on_click=_remove,
            args=({each.name for each in uploads},),
        )


def _name_generator(release: str, name: str) -> None:
    if not name.strip():
        raise ValueError
    workspace().name_generator(release, name.strip())


def _remove(names: set[str]) -> None:
    space = workspace()
    space.edit_files(partial(remove_files, names=names))
    space.change(reading={file: how for file, how in space.settings.reading.items() if file not in names})
