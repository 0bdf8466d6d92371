"""A column's tag as the steward sees it: its role, or for an omics column its layer."""

from collections.abc import Mapping
from functools import partial

import pandas as pd
import streamlit as st

from pages.server import setup
from pages.server.workspace import Workspace
from pages.widgets.common import refuse
from pages.widgets.text import plain
from privacy_core.errors import name_list
from privacy_core.study.layers import EXPRESSION
from privacy_core.study.model import ValueKind

KINDS = {"number": "Number", "category": "Category", "date": "Date"}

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


def layer_wording(layer: str) -> str:
    if layer == EXPRESSION:
        return "Transcriptomic"
    wording = layer.capitalize() if layer in _USUAL_LAYERS else layer
    # A layer may have any name, such as one that a role has.
    usual = {*_ROLES.values(), "Transcriptomic", *map(str.capitalize, _USUAL_LAYERS)}
    return f"{layer} (layer)" if layer not in _USUAL_LAYERS and layer in usual else wording


def _layers(space: Workspace) -> dict[str, str]:
    """Wording → name, of the cohort's layers and the usual ones."""
    names = [*(layer.name for layer in setup.preview(space).layers), *_USUAL_LAYERS]
    return {layer_wording(name): name for name in names}


def choices(space: Workspace) -> list[str]:
    clinical, *others = _ROLES.values()
    return [clinical, *_layers(space), *others]


def worded(columns: pd.DataFrame) -> pd.Series:
    """The tag of each of these rows of `setup.columns`."""
    return columns["role"].map(_ROLES).astype(object).fillna(columns["layer"].map(layer_wording))


def save(space: Workspace, tags: Mapping[str, str], kinds: Mapping[str, str]) -> None:
    """Takes wordings by column. A tag that is none of the `choices` names a new layer."""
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
    omics = [
        (
            layer_wording(layer.name),
            len(layer.places),
            f"An omics layer. Its values are {_VALUES[layer.kind]}.",
        )
        for layer in layers
    ] or [(layer_wording(EXPRESSION), 0, "Expression values, one column a gene.")]
    with st.container(horizontal=True):
        for label, count, meaning in (clinical, *omics, *others):
            st.metric(plain(label), f"{count:,}", help=meaning, border=True)
    if len(layers) > 1:
        st.caption(f"The {len(layers)} omics layers are attacked one by one, and all together.")


def show_guesses(space: Workspace) -> None:
    cohort = setup.preview(space)
    with st.container():
        for guess in cohort.guesses:
            st.info(plain(guess), icon=":material/help:")
        if cohort.layer_fault:
            refuse(cohort.layer_fault)
            st.button(
                "Use the suggested layers",
                on_click=partial(space.change_undoably, "The layers are as suggested.", layers={}),
            )
