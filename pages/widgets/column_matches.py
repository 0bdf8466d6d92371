"""How other tables' columns were matched to the cohort's: shown, overruled, or accepted as absent."""

import pandas as pd
import streamlit as st

from pages.server import setup
from pages.server.datasets import DataPage, Dataset
from pages.server.workspace import Workspace
from pages.widgets.common import refuse, warn
from privacy_core.errors import InputError, counted, name_list

_MOST_OFFERED = 1_000
_NO_COLUMN = "(nothing: leave it out)"


def unaccepted_gaps(space: Workspace) -> dict[str, tuple[str, ...]]:
    """The columns that each usable release lacks, until the steward has agreed to go on without them."""
    accepted, absent = space.state(DataPage).accepted_gaps, setup.absent_columns(space)
    return {
        each.name: absent[each.name]
        for each in setup.usable_releases(space)
        if each.name in absent and accepted.get(each.name) != absent[each.name] and not _is_panel(space, each)
    }


def _is_panel(space: Workspace, release: Dataset) -> bool:
    """A differentially private release holds a chosen few of the columns."""
    is_private = release.simulated or release.generator in space.settings.budgets
    return is_private and not setup.comparisons(space)[release.name].extra


def show_gaps(space: Workspace, gaps: dict[str, tuple[str, ...]]) -> None:
    """Offers to go on without the columns that releases lack."""
    warn(
        f"Some of the cohort's columns are not in {name_list(gaps)}, as the Data page shows. If they are there "
        "under other names, match them on the Columns page."
    )
    if st.button("Go on with the shared columns"):
        space.state(DataPage).accepted_gaps |= gaps
        st.rerun()


def show_matches(space: Workspace) -> None:
    decided = space.settings.column_matches
    try:
        found = list(setup.comparisons(space).values())
    except InputError as error:
        refuse(str(error))
        found = []
    loose = {theirs: ours for each in found for theirs, ours in each.loose.items()}
    extra = dict.fromkeys(name for each in found for name in each.extra)
    read_as = {**loose, **extra, **decided}
    if not read_as:
        return
    unmatched = sum(ours is None for ours in read_as.values())
    title = f"{counted(len(read_as) - unmatched, 'name')} matched loosely, {unmatched:,} not matched"
    with st.expander(f"Columns named differently from the cohort's: {title}", icon=":material/join_inner:"):
        table = {"In a release or the holdout": list(read_as), "Read as the cohort's": list(read_as.values())}
        st.dataframe(pd.DataFrame(table), hide_index=True, placeholder="left out")
        wanted = dict.fromkeys([*(name for each in found for name in each.absent), *loose.values()])
        _show_correction(space, list(read_as), list(wanted))


def _show_correction(space: Workspace, offered: list[str], wanted: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        theirs = st.selectbox("Read the column", offered[:_MOST_OFFERED], index=None, accept_new_options=True)
        ours = st.selectbox(
            "as the cohort's", [_NO_COLUMN, *wanted[:_MOST_OFFERED]], index=None, accept_new_options=True
        )
        match = st.button("Match", disabled=not (theirs and ours))
        undo = st.button("Undo my matches", disabled=not space.settings.column_matches)
    if match and ours != _NO_COLUMN and ours not in setup.columns(space).index:
        refuse(f"The cohort has no column named {ours}.")
    elif match or undo:
        choice = {theirs: None if ours == _NO_COLUMN else ours}
        space.change(column_matches={} if undo else {**space.settings.column_matches, **choice})
        st.rerun()
