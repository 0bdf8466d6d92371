"""The dialog that shows how a file was read, and lets the steward overrule it."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from pages.server.datasets import Dataset, Upload, find, move_release_file
from pages.server.visitors import workspace
from pages.widgets import inputs
from pages.widgets.common import refuse
from pages.widgets.text import plain
from privacy_core.errors import counted
from privacy_core.tables import LoadedTable, ReadOptions
from privacy_core.tables.missing import MISSING_MARKERS

_ORIENTATIONS = {"patients_in_rows": "Patients in rows", "genes_in_rows": "Genes in rows"}
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Space", "|": "Vertical bar"}
_DECIMALS = {".": "Point, as in 1.5", ",": "Comma, as in 1,5"}
_ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Windows, Western European",
    "cp1250": "Windows, Central European",
    "cp1251": "Windows, Cyrillic",
    "mac_roman": "Mac, Western European",
}
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _IDENTIFIERS_OFFERED = 5, 40, 200
_OPTION_WIDTH = 290


def summary(parsed: LoadedTable) -> str:
    rows, columns = parsed.frame.shape
    turned = ", read with genes in rows" if parsed.reading.orientation == "genes_in_rows" else ""
    identified = f", identified by {parsed.reading.identifier}" if parsed.reading.identifier else ""
    return f"{counted(rows, 'row')} × {counted(columns, 'column')}{turned}{identified}"


@st.dialog("How this file was read", width="large", on_dismiss="rerun")
def show_reading(name: str) -> None:
    found = find(workspace().datasets, name)
    if found is None:
        st.rerun()
    dataset, upload = found
    st.markdown(f"**{plain(name)}**")
    if upload.parsed:
        corner = upload.parsed.frame.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
        st.dataframe(corner, hide_index=True, placeholder="–")
        advice = "These are the first. If they look wrong, correct the reading below."
        st.caption(plain(f"{summary(upload.parsed)}. {advice}"))
    else:
        refuse(upload.problem or "")
    _show_options(upload)
    if dataset.purpose == "release":
        _show_grouping(dataset, name)
    if st.button("Done", type="primary"):
        st.rerun()


def _overrule(name: str, option: str, value: object) -> None:
    space = workspace()
    options = ReadOptions(**dict(space.settings.reading.get(name, ReadOptions())) | {option: value})
    space.change(reading=space.settings.reading | {name: options})


def _show_options(upload: Upload) -> None:
    understood = dict(upload.parsed.reading) if upload.parsed else {}

    def stores(option: str) -> dict[str, Any]:
        return {"key": f"read_{option}_{upload.name}", "save": partial(_overrule, upload.name, option)}

    def choose(option: str, label: str, wordings: Mapping[Any, str], typed: bool = False) -> None:
        chosen, found = getattr(upload.options, option), understood.get(option)
        is_found = understood and chosen is None
        options = {
            None: f"Found: {wordings.get(found, found or 'none')}" if is_found else "Work it out",
            **wordings,
        }
        inputs.select(label, options, chosen, accept_new_options=typed, width=_OPTION_WIDTH, **stores(option))

    def applies(option: str) -> bool:
        return not understood or understood[option] is not None

    columns = upload.parsed.frame.columns[:_IDENTIFIERS_OFFERED] if upload.parsed else []
    with st.container(horizontal=True):
        choose("orientation", "Orientation", _ORIENTATIONS)
        choose(
            "identifier", "Identifier column", {"": "There is none"} | {name: name for name in columns}, True
        )
        if applies("sheet"):
            choose("sheet", "Sheet", {name: name for name in understood.get("sheets", ())}, typed=True)
        if applies("header_row"):
            found = f"Found: {understood['header_row']}" if understood else "Work it out"
            header = upload.options.header_row
            inputs.optional_number(
                "Header row", header, placeholder=found, width=_OPTION_WIDTH, **stores("header_row")
            )
        for option, label, wordings in (
            ("separator", "Separator", _SEPARATORS),
            ("decimal", "Decimal mark", _DECIMALS),
            ("encoding", "Text encoding", _ENCODINGS),
        ):
            if applies(option):
                choose(option, label, wordings)
    seen = ", ".join(marker or "blank" for marker in understood.get("missing_markers", ()))
    inputs.multiselect(
        "Words that mean missing",
        filter(None, MISSING_MARKERS),
        upload.options.missing_markers or (),
        lambda markers: _overrule(upload.name, "missing_markers", markers or None),
        key=f"read_markers_{upload.name}",
        accept_new_options=True,
        placeholder=f"Found: {seen or 'none'}. A list of your own replaces the usual ones.",
    )


def _show_grouping(dataset: Dataset, name: str) -> None:
    others = [each.name for each in workspace().uploads("release") if each.name != name]
    partner = next((each.name for each in dataset.uploads if each.name != name), None)
    whole, generator = st.columns(2)
    with whole:
        inputs.select(
            "Part of the same release as",
            {None: "No other file: this is a whole release"} | {other: other for other in others},
            partner,
            lambda beside: workspace().edit_files(partial(move_release_file, name=name, beside=beside)),
            key=f"partner_{name}",
            help="For a release kept as a clinical file beside a gene matrix.",
        )
    with generator:
        inputs.select(
            "Generator that made this release",
            {each: each for each in workspace().generators},
            dataset.generator,
            lambda chosen: workspace().set_generator([dataset.name], chosen.strip() or dataset.generator),
            key=f"maker_{name}",
            accept_new_options=True,
            help="Choose another to judge this release with that one's, or type a new name to judge it alone.",
        )
