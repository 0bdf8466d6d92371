"""The first step: which columns to release, and what is publicly known of them."""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.sections.protect.cohort import header, unstated_matrices
from pages.server.workspace import Workspace
from pages.widgets import inputs
from pages.widgets.common import download, uploader, warn
from pages.widgets.text import plain, spoken
from privacy_core.errors import InputError, counted, name_list
from privacy_core.names.columns import Selection, select_columns
from privacy_core.names.id_columns import may_identify
from privacy_core.protect import presets
from privacy_core.protect.domain import describe, parse_domain, read_domain
from privacy_core.protect.presets import PRESETS, Typed
from privacy_core.settings import Settings
from privacy_core.study.preview import CohortPreview
from privacy_core.tables import RawFile, read_file

_PATTERN = re.compile(r"[^\s,;]*[*?][^\s,;]*")
_TELLING_COLUMNS = 8  # rows that agree in so many columns are the same person


@dataclass
class DomainForm:
    clinical: dict[str, Typed] = field(default_factory=dict)
    pasted: str = ""
    all_genes: bool = False
    scale: Typed = field(default_factory=lambda: Typed.of("unset"))  # a wrong default would waste the budget
    file: tuple[str, dict[str, Any]] | None = None  # a domain file's name and content, in place of the above


def chosen_columns(space: Workspace) -> list[str]:
    form = space.state(DomainForm)
    return list(form.file[1]) if form.file else [*form.clinical, *_panel(space).matches]


def chosen_domain(space: Workspace) -> dict[str, Any]:
    """Raises InputError for the first entry that is unfinished."""
    form = space.state(DomainForm)
    if form.file:
        return form.file[1]
    domain = {name: typed.entry(name) for name, typed in form.clinical.items()}
    genes = _panel(space).matches
    return domain | (dict.fromkeys(genes, form.scale.entry("the genes")) if genes else {})


def show_domain(space: Workspace) -> None:
    form = space.state(DomainForm)
    st.subheader("1. Choose the columns", anchor=False)
    st.caption(
        "Take genes, ranges and categories from a code book or the literature, never from the cohort. "
        "A wide range is fine. Numbers outside it are clipped, and other labels count as missing."
    )
    for name in unstated_matrices(space):
        warn(
            f"{name} seems to have genes in rows, but a proof may not rest on a guess. On the Data page, set its "
            "orientation under how the file was read."
        )
    if form.file:
        name, domain = form.file
        st.markdown(plain(f"{name} names {counted(len(domain), 'column')}: {name_list(domain)}."))
        st.button("Remove the domain file", on_click=partial(setattr, form, "file", None))
        return
    inputs.multiselect(
        "Clinical columns",
        _releasable(space),
        list(form.clinical),
        partial(_choose_clinical, form),
        key="protect_clinical",
        placeholder="Choose a few",
        wrap=True,
    )
    for name, typed in form.clinical.items():
        _show_entry(
            name, f"column {name}", typed, presets.FOR_CLINICAL, partial(form.clinical.__setitem__, name)
        )
    if genes := _genes(space):
        _show_panel(space, form, len(genes))
    with st.expander("Fill this in from a file", icon=":material/upload:"):
        st.caption(
            "Drop a domain file (JSON), or a public table of other people. A table gives the ranges and "
            "categories of the columns chosen above."
        )
        uploader("domain", "Domain file or public table", partial(take_file, space))
        download(
            "A domain to fill in",
            partial(presets.template, header(space)),
            "domain.json",
        )


def _choose_clinical(form: DomainForm, names: list[str]) -> None:
    form.clinical = {name: form.clinical.get(name) or presets.suggested_by_name(name) for name in names}


def _releasable(space: Workspace) -> list[str]:
    """By the header, since the roles that the audit suggests depend on the cells."""
    names = header(space)
    return space.remember("releasable", names, lambda: [name for name in names if not may_identify(name)])


def _genes(space: Workspace) -> list[str]:
    clinical = space.state(DomainForm).clinical
    return [name for name in _releasable(space) if name not in clinical]


def _panel(space: Workspace) -> Selection:
    form, genes = space.state(DomainForm), _genes(space)
    if form.all_genes:
        return Selection(tuple(genes), ())
    patterns = _PATTERN.findall(form.pasted)
    listed = select_columns(genes, pasted=_PATTERN.sub("", form.pasted))
    fitting = {pattern: select_columns(genes, pattern=pattern).matches for pattern in patterns}
    return Selection(
        tuple(dict.fromkeys([*listed.matches, *(name for names in fitting.values() for name in names)])),
        (*listed.not_found, *(pattern for pattern, names in fitting.items() if not names)),
    )


def _show_panel(space: Workspace, form: DomainForm, genes: int) -> None:
    inputs.text_area(
        "Gene panel",
        *inputs.attribute(form, "pasted"),
        key="protect_panel",
        placeholder="Paste a list, such as TP53, EGFR, KRAS, or a pattern, such as MUT_*",
        height=68,
        disabled=form.all_genes,
    )
    inputs.checkbox(
        f"Take all {counted(genes, 'other column')}", *inputs.attribute(form, "all_genes"), key="protect_all"
    )
    panel = _panel(space)
    if panel.not_found:
        warn(
            f"Left out, since the cohort's header has no such column: {name_list(panel.not_found)}. If genes stand "
            "in rows, say so on the Data page. Save a long table or a list of mutations with a column for each gene."
        )
    if panel.matches:
        title = counted(len(panel.matches), "gene")
        _show_entry(title, "genes", form.scale, presets.FOR_GENES, partial(setattr, form, "scale"))


def _show_entry(title: str, key: str, typed: Typed, offered: tuple[str, ...], save: inputs.Save) -> None:
    name, kind, values = st.columns([2, 3, 3], vertical_alignment="center", gap="xsmall")
    name.markdown(f"**{plain(title)}**")
    with kind:
        inputs.select(
            f"Kind of {spoken(key)}",
            {preset: PRESETS[preset].title for preset in offered},
            typed.preset,
            lambda preset: save(Typed.of(preset)),
            key=f"protect kind {key}",
            label_visibility="collapsed",
        )
    with values:
        inputs.text(
            f"Public values of {spoken(key)}",
            typed.text,
            lambda text: save(replace(typed, text=text)),
            key=f"protect values {key}",
            placeholder="Such as 0 to 100" if PRESETS[typed.preset].is_range else "Such as I, II, III, IV",
            label_visibility="collapsed",
        )


def take_file(space: Workspace, files: list[tuple[str, bytes]]) -> None:
    form, ((name, content),) = space.state(DomainForm), files
    if name.lower().endswith(".json"):
        form.file = name, describe(parse_domain(read_domain(name, content), header(space)))
        return
    public = read_file(RawFile(name, content)).frame
    if any(each.table and _share_rows(public, each.table.frame) for each in space.datasets):
        raise InputError(
            f"{name} has rows of the cohort, its holdout or a release. Ranges taken from these would escape the "
            "budget: use a public table of other people."
        )
    # With no column chosen yet, the public table's own roles say which are clinical.
    names = [
        each for each in form.clinical or _clinical_in(public) if each in public and each in header(space)
    ]
    found = {each: typed for each in names if (typed := presets.clinical_from(public, each))}
    scale = presets.genes_from(
        public, _panel(space).matches or [each for each in _genes(space) if each not in names]
    )
    if not found and not scale:
        raise InputError(f"{name} has none of the chosen columns. Its names must be those of the cohort.")
    form.clinical, form.scale = form.clinical | found, scale or form.scale


def _clinical_in(public: pd.DataFrame) -> list[str]:
    roles = CohortPreview(public, Settings()).columns["role"]
    return list(roles.index[roles == "clinical"])


def _share_rows(public: pd.DataFrame, private: pd.DataFrame) -> bool:
    """Whether most of one table's rows are in the other. Narrow tables share a few by chance."""
    common = [
        name
        for name in public.columns.intersection(private.columns)[:50]
        if public[name].dtype == private[name].dtype
    ]
    if not common:
        return False
    ours, theirs = (set(pd.util.hash_pandas_object(each[common], index=False)) for each in (public, private))
    if len(common) >= _TELLING_COLUMNS and len(ours) == len(public):
        return not ours.isdisjoint(theirs)
    return len(ours & theirs) > min(len(public), len(private)) / 2
