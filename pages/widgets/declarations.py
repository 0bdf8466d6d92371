"""The settings that hold an entry for each gene set or generator."""

from functools import partial
from typing import Any

import chardet
import streamlit as st

from pages.server import spending
from pages.server.workspace import Workspace
from pages.widgets import inputs
from pages.widgets.common import refuse, uploader
from pages.widgets.text import plain
from privacy_core.assessment.storage import read_gene_sets
from privacy_core.errors import InputError, counted, name_list
from privacy_core.settings import Budget

_UNITS = {"patient": "A patient", "sample": "A sample"}


def show_gene_sets(space: Workspace) -> None:
    st.markdown(":small[Gene sets]")
    uploader("gene_sets", "Gene sets", partial(_add_gene_file, space), several=True)
    st.caption(
        "Shows the risk from an attacker who holds only these genes. Drop a GMT file, or paste a panel."
    )
    with st.form("panel", clear_on_submit=True, border=False):
        genes = st.text_area("Genes", placeholder="TP53, EGFR, KRAS", height=68, label_visibility="collapsed")
        with st.container(horizontal=True):
            name = st.text_input("Panel's name", placeholder="Panel's name", label_visibility="collapsed")
            added = st.form_submit_button("Add panel")
    if added:
        try:
            _add_gene_sets(space, genes, name.strip() or f"Panel {len(space.settings.gene_sets) + 1}")
        except InputError as error:
            refuse(str(error))
    if sets := space.settings.gene_sets:
        st.markdown(plain(f"{counted(len(sets), 'gene set')}: {name_list(sets)}"))
        st.button("Remove the gene sets", on_click=partial(space.change, gene_sets={}))


def _add_gene_file(space: Workspace, files: list[tuple[str, bytes]]) -> None:
    for name, content in files:
        encoding = chardet.detect(content, max_bytes=len(content) or 1)["encoding"]
        _add_gene_sets(space, content.decode(encoding or "utf-8", "replace"), name)


def _add_gene_sets(space: Workspace, text: str, name: str) -> None:
    space.change(gene_sets={**space.settings.gene_sets, **read_gene_sets(text, name)})


def show_budgets(space: Workspace) -> None:
    st.caption(
        "If a generator's maker declares differential privacy, enter it here. The attacks can refute the claim, "
        "never confirm it. A smaller ε (epsilon) is a stronger promise, and δ (delta) is the chance that it fails. "
        "Releases from one trained model share its budget; those from separate trainings add up."
    )
    credentials, hashes = spending.credentials(space), spending.hashes(space)
    certified = credentials.terms(hashes)
    made_here = {sha256 for each in credentials.entries() for sha256 in each.files}
    for generator in dict.fromkeys([*space.generators, *space.settings.budgets]):
        if generator in certified:
            epsilon = max(each.epsilon for each in certified[generator])
            _show_certified(space, generator, epsilon, made_here.issuperset(hashes[generator]))
        else:
            _show_budget(space, generator)


def _show_certified(space: Workspace, generator: str, epsilon: float, is_made_here: bool) -> None:
    name, source, voucher = st.columns([1, 2, 2], vertical_alignment="bottom")
    name.markdown(f"**{plain(generator)}**")
    source.markdown(plain(f"ε = {epsilon:g}, by {'the ledger' if is_made_here else 'its certificate'}"))
    if not is_made_here:
        with voucher:
            inputs.text(
                "Who vouches for it?",
                space.vouched.get(generator, ""),
                lambda person: setattr(space, "vouched", space.vouched | {generator: person}),
                key=f"vouch_{generator}",
                max_chars=80,
                placeholder="Your name, for the brief",
                help="Anyone can write a certificate. Vouch only if you know that Cohort Audit made this very "
                "file from this cohort. Otherwise it stays its maker's claim.",
            )


def _show_budget(space: Workspace, generator: str) -> None:
    budget = space.settings.budgets.get(generator)

    def stores(part: str) -> dict[str, Any]:
        return {"key": f"budget_{part}_{generator}", "save": partial(_set_budget, space, generator, part)}

    name, epsilon, delta, unit, shared = st.columns(5, vertical_alignment="bottom")
    name.markdown(f"**{plain(generator)}**")
    with epsilon:
        declared = budget.epsilon if budget else None
        inputs.optional_number("ε", declared, placeholder="Not declared", **stores("epsilon"))
    if budget:
        with delta:
            inputs.optional_number("δ", budget.delta or None, placeholder="0", **stores("delta"))
        with unit:
            inputs.select("Protects", _UNITS, budget.unit, **stores("unit"))
        with shared:
            inputs.checkbox("One trained model", budget.one_model, **stores("one_model"))


def _set_budget(space: Workspace, generator: str, part: str, value: object) -> None:
    budgets = dict(space.settings.budgets)
    typed = dict(budgets.pop(generator, None) or {}) | {part: value}
    parts = {name: each for name, each in typed.items() if each is not None}
    space.change(budgets=budgets | {generator: Budget(**parts)} if "epsilon" in parts else budgets)
