"""Correcting roles, layers and kinds, a column at a time or in bulk. Only a screenful is ever sent to the browser."""

from functools import partial

import pandas as pd
import streamlit as st

from pages.sections.columns import tags
from pages.sections.columns.tags import KINDS
from pages.server import setup
from pages.server.workspace import Workspace
from pages.widgets.common import refuse, warn
from pages.widgets.text import plain
from privacy_core.errors import InputError, counted, name_list
from privacy_core.study import Selection, select_columns
from privacy_core.values import Array

_MOST_LISTED = 200
_ROWS_IN_VIEW, _ROW_HEIGHT = 20, 28
_EXAMPLES = 4


def show_editor(space: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        view = _choose_layer(space)
        sought = st.text_input(
            "Find a column",
            placeholder="Find any column",
            icon=":material/search:",
            label_visibility="collapsed",
        ).strip()
    every = setup.columns(space)
    if sought:
        found = every[every.index.str.contains(sought, case=False, regex=False)]
    else:
        found = every[every["layer"] == view]
    listed = found[:_MOST_LISTED]
    table = _described(space, every.index.get_indexer(listed.index)).assign(
        Column=listed.index,
        Role=tags.worded(listed).to_numpy(),
        Kind=listed["kind"].map(KINDS).where(listed["role"].isin(["clinical", "transcriptomic"])).to_numpy(),
    )
    key = _editor_key(table)
    st.data_editor(
        table,
        key=key,
        on_change=partial(_save_edits, space, key, table[["Column", "Role", "Kind"]]),
        hide_index=True,
        height="content" if len(table) <= _ROWS_IN_VIEW else _ROWS_IN_VIEW * _ROW_HEIGHT + 20,
        row_height=_ROW_HEIGHT,
        placeholder="",
        column_order=("Column", "Role", "Kind", "Examples", "Missing"),
        disabled=("Column", "Examples", "Missing"),
        column_config={
            "Role": st.column_config.SelectboxColumn(options=tags.choices(space), required=True),
            "Kind": st.column_config.SelectboxColumn(options=list(KINDS.values())),
            "Examples": st.column_config.TextColumn(width="large"),
            "Missing": st.column_config.NumberColumn(format="%.0f%%", width="small"),
        },
    )
    shown = (
        f"The first {len(listed)} of {len(found):,} columns"
        if len(found) > len(listed)
        else counted(len(found), "column")
    )
    st.caption(f"{shown}. Double-click a role or kind to change it.")


def _choose_layer(space: Workspace) -> str:
    """The layer whose columns are listed; "" for those of none."""
    layers = {each.name: plain(tags.layer_wording(each.name)) for each in setup.preview(space).layers}
    if not layers:
        return ""
    views = {"": "All but omics", **layers}
    return st.segmented_control(
        "Show",
        list(views),
        default="",
        required=True,
        format_func=lambda view: views[view],
        label_visibility="collapsed",
    )


def _described(space: Workspace, positions: Array) -> pd.DataFrame:
    part = setup.preview(space).frame.iloc[:, positions]
    examples = [
        ", ".join(
            f"{value:g}" if isinstance(value, float) else str(value)
            for value in cells.dropna().unique()[:_EXAMPLES]
        )
        for _, cells in part.items()
    ]
    return pd.DataFrame(
        {"Examples": pd.Series(examples, dtype=str), "Missing": part.isna().mean().to_numpy() * 100}
    )


def _editor_key(table: pd.DataFrame) -> str:
    """The editor replays its edits by row, so it starts afresh with other rows, or once an edit is outdated."""
    turn, rows = st.session_state.get("turn of tags", 0), hash(tuple(table["Column"]))
    edits = st.session_state.get(f"tags_{turn}_{rows}", {}).get("edited_rows", {})
    if any(
        table[name].iloc[int(row)] != cell for row, cells in edits.items() for name, cell in cells.items()
    ):
        turn = st.session_state["turn of tags"] = turn + 1
    return f"tags_{turn}_{rows}"


def _save_edits(space: Workspace, key: str, shown: pd.DataFrame) -> None:
    def edited(name: str) -> dict[str, str]:
        cells = {int(row): each.get(name) for row, each in st.session_state[key]["edited_rows"].items()}
        new = {row: cell for row, cell in cells.items() if cell and cell != shown[name].iloc[row]}
        return {shown["Column"].iloc[row]: cell for row, cell in new.items()}

    tags.save(space, edited("Role"), edited("Kind"))


def show_bulk_editor(space: Workspace) -> None:
    try:
        selection = _pick(list(setup.columns(space).index))
    except InputError as error:
        refuse(str(error))
        selection = Selection((), ())
    picked = selection.matches
    if selection.not_found:
        warn(f"The cohort has no column named {name_list(selection.not_found)}.")
    st.caption(plain(f"{counted(len(picked), 'column')} picked{': ' if picked else '.'}{name_list(picked)}"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        role = st.selectbox(
            "New role",
            tags.choices(space),
            index=None,
            placeholder="Choose one, or type a layer's name",
            accept_new_options=True,
        )
        kind = st.selectbox("New kind", KINDS.values(), index=None, placeholder="Leave as it is")
        if st.button("Apply", type="primary", disabled=not (picked and (role or kind))):
            tags.save(space, *(dict.fromkeys(picked, new) if new else {} for new in (role, kind)))
            st.rerun()
        settings = space.settings
        if st.button(
            "Back to the suggestions", disabled=not (settings.roles or settings.kinds or settings.layers)
        ):
            space.change_undoably("The roles are back to the suggestions.", roles={}, kinds={}, layers={})
            st.rerun()


def _pick(names: list[str]) -> Selection:
    way = st.radio("Pick columns by", ("Range", "Pattern", "List"), horizontal=True)
    if way == "Pattern":
        pattern = st.text_input("Names like", placeholder="ENSG* or *_at, where * stands for anything")
        return select_columns(names, pattern=pattern)
    if way == "List":
        return select_columns(
            names, pasted=st.text_area("Names", placeholder="Paste names, one a line or with commas")
        )
    with st.container(horizontal=True):
        first = st.text_input("From the column", placeholder=f"The first, {names[0]}").strip()
        last = st.text_input("To the column", placeholder=f"The last, {names[-1]}").strip()
    return select_columns(names, span=(first or names[0], last or names[-1]) if first or last else None)
