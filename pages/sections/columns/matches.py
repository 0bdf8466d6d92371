"""How other tables' columns were matched to the cohort's, for the steward to see and overrule."""

import pandas as pd
import streamlit as st

from pages.server import setup
from pages.server.workspace import Workspace
from pages.widgets.common import refuse
from privacy_core.errors import InputError, counted

_MOST_OFFERED = 1_000
_NO_COLUMN = "(nothing: leave it out)"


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
