"""The files in one box of the Data page, each with all that there is to say of it."""

import math
from collections.abc import Sequence
from functools import partial

import streamlit as st

from pages.sections.data.reading import show_reading, summary
from pages.server import setup, trials
from pages.server.checks import HoldoutCheck
from pages.server.datasets import Dataset, Purpose, Upload, remove_files
from pages.server.split import trained_on_holdout
from pages.server.visitors import workspace
from pages.server.workspace import Workspace
from pages.widgets import inputs
from pages.widgets.common import download, refuse, row, warn
from pages.widgets.text import plain, spoken
from privacy_core.errors import counted, name_list
from privacy_core.tables import LoadedTable

_FINE = ":green[:material/check_circle:]"
_DOUBTFUL = ":orange[:material/warning:]"
_FAULTY = ":red[:material/error:]"
_UNCHECKED = ":gray[:material/pending:]"
_PATIENT_DATA = (
    "**These tables are real patients' data**: keep them as you keep the cohort. Give them, and the note inside, "
    "to whoever runs the generator."
)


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
            _show_dataset(dataset, unusable[dataset.name] if not dataset.fault else dataset.problem, [])


def show_holdout(space: Workspace, check: HoldoutCheck | None) -> None:
    """Its tick waits for the `check` against the cohort."""
    for dataset in space.of("holdout"):
        doubts = [*_doubts(space, dataset), *([check.remark] if check and check.remark else [])]
        fault = dataset.problem or (check.fault if check else None)
        _show_dataset(dataset, fault, doubts, _FINE if check else _UNCHECKED)


def show_trials(space: Workspace) -> None:
    """The training tables to download, and what has come back from each generator."""
    plan = trials.usual_plan(space) if space.table("cohort") else "Add the real cohort first."
    with row():
        tables = partial(trials.training_tables, space)
        download("Download the training tables", tables, "trials.zip", disabled=isinstance(plan, str))
        st.caption(plain(plan) if isinstance(plan, str) else _PATIENT_DATA, width="stretch")
    for generator, found in trials.by_generator(space).items():
        with st.container(border=True, gap="xsmall"):
            _show_trials_of(space, generator, found)


def _show_trials_of(space: Workspace, generator: str, found: trials.TrialSet) -> None:
    offered = {name: name for name in space.generators}
    inputs.select(
        "Which generator made these?",
        offered if generator in offered else {generator: "Choose…"} | offered,
        generator,
        partial(space.set_generator, [each.name for each in found.datasets]),
        key=f"trials_of_{generator}",
        width=340,
    )
    for each in sorted(found.datasets, key=lambda each: found.parts.get(each.name, math.inf)):
        if each.name in found.parts:
            _show_line(each.uploads, _FINE, note=f":blue-badge[Trial {found.parts[each.name] + 1}]")
        else:
            _show_line(each.uploads, _FAULTY if each.name in found.faults else _UNCHECKED)
        if each.name in found.faults:
            refuse(found.faults[each.name])
    if found.missing:
        warn(found.missing)
    elif not found.faults:
        st.caption(f"All {len(found.parts)} trials are here.")


def _doubts(space: Workspace, dataset: Dataset) -> list[str]:
    if dataset.purpose == "cohort":
        return []
    has_gap = dataset.purpose == "release" and dataset.name in setup.unaccepted_gaps(space)
    doubts = [_describe_gap(space, dataset.name)] if has_gap else []
    doubts += filter(None, [trained_on_holdout(space).get(dataset.name)])
    for other in space.datasets:
        if other.purpose in {"cohort", "holdout"} - {dataset.purpose} and other.hashes & dataset.hashes:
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
            is_named = dataset.purpose == "release" and not (dataset.fault or fault) and uploads is lines[0]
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
    parts = table.origin.parts
    searched = dict.fromkeys(part.where for part in parts if part.read)
    closed = dict.fromkeys(part.where for part in parts if not part.read)
    unused = dict.fromkeys(part.where for part in parts if not part.is_wording)
    if unused and purpose != "release":
        st.caption(plain(f"Not used: {name_list(unused)}."))
    if searched and purpose == "release":
        st.caption(plain(f"Outside the table, and searched for real patients too: {name_list(searched)}."))
    if closed and purpose == "release":
        warn(f"This release cannot be cleared while it holds what cannot be searched: {name_list(closed)}.")
    for warning in table.warnings:
        warn(warning)
    for name, identifiers in table.unmatched.items():
        with st.expander(plain(f"Who was not matched in {name}")):
            st.container(height=120, border=False).text(", ".join(map(str, identifiers)))


def _show_line(uploads: Sequence[Upload], mark: str, release: Dataset | None = None, note: str = "") -> None:
    """One file, or all the files of one sample each. With `release`, its generator's name too."""
    first = uploads[0]
    if len(uploads) > 1:
        title, about = f"{first.name} and {len(uploads) - 1:,} more", "one file for each sample"
    else:
        title, about = first.name, summary(first.parsed) if first.parsed else ""
    with row(key=f"line_{first.name}"):
        words = [f"{mark} **{plain(title)}**", note, f":gray[{plain(about)}]" if about else ""]
        st.markdown("&ensp;".join(filter(None, words)), width="stretch")
        if release:
            st.caption("Generator", width="content")
            inputs.text(
                f"Generator of {spoken(first.name)}",
                release.generator,
                partial(_rename_generator, release.generator),
                key=f"generator_{first.name}",
                label_visibility="collapsed",
                width=170,
            )
        if st.button("Details", key=f"details_{first.name}", type="tertiary", icon=":material/table_view:"):
            show_reading(first.name)
        remove = partial(workspace().edit_files, partial(remove_files, names={each.name for each in uploads}))
        st.button("Remove", f"remove_{first.name}", type="tertiary", icon=":material/close:", on_click=remove)


def _rename_generator(old: str, new: str) -> None:
    if not new.strip():
        raise ValueError
    workspace().rename_generator(old, new.strip())
