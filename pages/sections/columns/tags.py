"""Shows and corrects each column's tag: its role, or its omics layer. Only a screenful goes to the browser."""

from collections.abc import Mapping
from functools import partial

import pandas as pd
import streamlit as st

from pages.server import setup
from pages.server.workspace import Workspace
from pages.widgets.common import inform, refuse, row, warn
from pages.widgets.text import plain
from privacy_core.errors import InputError, counted, name_list
from privacy_core.names.assays import EXPRESSION
from privacy_core.names.columns import Selection, select_columns
from privacy_core.study.model import ValueKind

_MOST_LISTED = 200
_ROWS_IN_VIEW, _ROW_HEIGHT = 20, 28
_EXAMPLES = 4
_KINDS = {"number": "Number", "category": "Category", "date": "Date"}

_ROLES = {"clinical": "Clinical", "identifier": "Identifier", "ignore": "Ignore"}
_USUAL_LAYERS = (EXPRESSION, "mutations", "copy number", "methylation", "proteins")
_MEANINGS = {
    "clinical": "Facts about a patient, such as age, stage or outcome.",
    "identifier": "Names a patient or sample. Left out of the attacks, and looked for in the releases.",
    "ignore": "Left out of the attacks.",
}
_VALUES: dict[ValueKind, str] = {
    "continuous": "measurements",
    "counts": "counts",
    "presence": "present or absent",
    "levels": "a few whole steps",
    "fractions": "shares from 0 to 1",
}


def _layer_wording(layer: str) -> str:
    if layer == EXPRESSION:
        return "Transcriptomic"
    wording = layer.capitalize() if layer in _USUAL_LAYERS else layer
    # A layer may have any name, such as one that a role has.
    usual = {*_ROLES.values(), "Transcriptomic", *map(str.capitalize, _USUAL_LAYERS)}
    return f"{layer} (layer)" if layer not in _USUAL_LAYERS and layer in usual else wording


def _layers(space: Workspace) -> dict[str, str]:
    """Wording → name, of the cohort's layers and the usual ones."""
    names = [*(layer.name for layer in setup.preview(space).layers), *_USUAL_LAYERS]
    return {_layer_wording(name): name for name in names}


def _choices(space: Workspace) -> list[str]:
    clinical, *others = _ROLES.values()
    return [clinical, *_layers(space), *others]


def save(space: Workspace, tags: Mapping[str, str], kinds: Mapping[str, str]) -> None:
    """Takes wordings by column. A tag that is none of the `_choices` names a new layer."""
    roles = {wording.casefold(): role for role, wording in _ROLES.items()}
    layers = {wording.casefold(): name for wording, name in _layers(space).items()}
    keys = {column: tag.strip().casefold() for column, tag in tags.items() if tag.strip()}
    setup.tag(
        space,
        {column: roles[key] for column, key in keys.items() if key in roles},
        {column: wording.lower() for column, wording in kinds.items()},
        {column: layers.get(key, tags[column].strip()) for column, key in keys.items() if key not in roles},
    )


def origin_of_tags(space: Workspace) -> str:
    corrected = setup.corrected(space)
    if len(corrected) == len(setup.columns(space)):
        return "These roles are as you set or loaded them. If they look right, go straight on."
    but = f", except those that you set or loaded ({name_list(corrected)})" if corrected else ""
    return f"These roles are suggested from your cohort{but}. If they look right, go straight on."


def show_counts(space: Workspace) -> None:
    counts, layers = setup.columns(space)["role"].value_counts(), setup.preview(space).layers
    clinical, *others = [(_ROLES[role], counts.get(role, 0), _MEANINGS[role]) for role in _ROLES]
    meaning = "An omics layer. Its values are {}."
    omics = [
        (_layer_wording(each.name), len(each.places), meaning.format(_VALUES[each.kind])) for each in layers
    ]
    no_omics = [(_layer_wording(EXPRESSION), 0, "Expression values, one column a gene.")]
    with st.container(horizontal=True):
        for label, count, explanation in (clinical, *(omics or no_omics), *others):
            st.metric(plain(label), f"{count:,}", help=explanation, border=True)
    if len(layers) > 1:
        st.caption(f"The {len(layers)} omics layers are attacked one by one, and all together.")


def show_guesses(space: Workspace) -> None:
    cohort = setup.preview(space)
    with st.container():
        for guess in cohort.guesses:
            inform(guess, "help")
        if cohort.layer_fault:
            refuse(cohort.layer_fault)
            st.button(
                "Use the suggested layers",
                on_click=partial(space.change_undoably, "The layers are as suggested.", layers={}),
            )


def show_editor(space: Workspace) -> None:
    with row():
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
    cells = setup.preview(space).frame.iloc[:, every.index.get_indexer(listed.index)]
    described = {
        "Column": listed.index,
        "Role": listed["role"].map(_ROLES).astype(object).fillna(listed["layer"].map(_layer_wording)),
        "Kind": listed["kind"].map(_KINDS).where(listed["role"].isin(["clinical", "transcriptomic"])),
        "Examples": pd.array([_examples(each) for _, each in cells.items()], dtype="string"),
        "Missing": cells.isna().mean().to_numpy() * 100,
    }
    table = pd.DataFrame(described).reset_index(drop=True)
    key = _editor_key(table)
    st.data_editor(
        table,
        key=key,
        on_change=partial(_save_edits, space, key, table[["Column", "Role", "Kind"]]),
        hide_index=True,
        height="content" if len(table) <= _ROWS_IN_VIEW else _ROWS_IN_VIEW * _ROW_HEIGHT + 20,
        row_height=_ROW_HEIGHT,
        placeholder="",
        disabled=("Column", "Examples", "Missing"),
        column_config={
            "Role": st.column_config.SelectboxColumn(options=_choices(space), required=True),
            "Kind": st.column_config.SelectboxColumn(options=list(_KINDS.values())),
            "Examples": st.column_config.TextColumn(width="large"),
            "Missing": st.column_config.NumberColumn(format="%.0f%%", width="small"),
        },
    )
    first = f"The first {len(listed)} of " if len(found) > len(listed) else ""
    st.caption(f"{first}{counted(len(found), 'column')}. Double-click a role or kind to change it.")


def _examples(cells: pd.Series) -> str:
    values = cells.dropna().unique()[:_EXAMPLES]
    return ", ".join(f"{value:g}" if isinstance(value, float) else str(value) for value in values)


def _choose_layer(space: Workspace) -> str:
    """The layer whose columns are listed; "" for those of none."""
    layers = {each.name: plain(_layer_wording(each.name)) for each in setup.preview(space).layers}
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

    save(space, edited("Role"), edited("Kind"))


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
            _choices(space),
            index=None,
            placeholder="Choose one, or type a layer's name",
            accept_new_options=True,
        )
        kind = st.selectbox("New kind", _KINDS.values(), index=None, placeholder="Leave as it is")
        if st.button("Apply", type="primary", disabled=not (picked and (role or kind))):
            save(space, *(dict.fromkeys(picked, new) if new else {} for new in (role, kind)))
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
