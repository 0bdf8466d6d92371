"""The controls for the settings: each made from its description in `Settings`, and the settings file."""

from collections.abc import Iterable
from functools import partial
from typing import Any, get_args

import chardet
import streamlit as st

from pages.server import setup, spending
from pages.server.visitors import workspace
from pages.server.workspace import DEFAULTS, Workspace
from pages.widgets import inputs
from pages.widgets.common import download, refuse, uploader
from pages.widgets.text import plain
from privacy_core.assessment.storage import read_gene_sets, settings_to_json
from privacy_core.errors import InputError, counted, name_list
from privacy_core.presentation.report.settings import SPECS, in_words
from privacy_core.settings import ABOUT, Budget, Settings, explanation

_UNITS = {"patient": "A patient", "sample": "A sample"}


def show_setting(name: str, offered: Iterable[str] | None = None, *, suggested: Iterable[str] = ()) -> None:
    """Draws the control above the sentence that explains it.

    `offered` are the names to choose from, by default the clinical columns. `suggested` ones stand in for None.
    """
    space, about, field = workspace(), ABOUT[name], Settings.model_fields[name]
    value, label, key = getattr(space.settings, name), about.label, f"setting_{name}"
    if editor := {"gene_sets": _show_gene_sets, "budgets": show_budgets}.get(name):
        editor(space)
        return
    if offered is None:
        offered = setup.clinical_names(space) if about.names_columns else ()

    def save(chosen: object) -> None:
        # No secrets chosen means every one, as the empty box says.
        workspace().change(**{name: (chosen or None) if name == "secrets" else chosen})

    with st.container(gap="xxsmall"):
        if choices := _choices(name, value):
            if isinstance(value, tuple):
                inputs.pills(label, choices, value, save, key=key, wrap=True)
            else:
                inputs.select(label, choices, value, save, key=key)
        elif field.annotation is int:
            inputs.number(label, value, save, key=key, step=1)
        elif str in get_args(field.annotation) and field.default is None:
            inputs.select(label, {None: about.unset} | {each: each for each in offered}, value, save, key=key)
        else:
            empty = about.unset if field.default == () or name == "secrets" else "None"
            more = {"placeholder": empty, "accept_new_options": not about.names_columns, "wrap": True}
            inputs.multiselect(
                label, offered, list(suggested if value is None else value), save, key=key, **more
            )
        st.caption(explanation(name))


def _choices(name: str, value: Any) -> dict[Any, str]:
    """Numbers are chosen, since "12,5" typed can be read two ways. Those of a settings file are offered too."""
    about = ABOUT[name]
    held = value if isinstance(value, tuple) else (value,)
    choices = sorted({*held, *about.offered}) if about.offered else SPECS.get(name, about.options)
    return {each: in_words(name, each) for each in choices}


def show_settings_file(space: Workspace) -> None:
    # Opening it takes a click, by which a value just typed has reached the settings that are saved.
    with st.popover("Save or load settings and roles", icon=":material/save:"), st.container(width=380):
        st.caption("One file holds every setting and column role. The command line takes it too.")
        with st.container(horizontal=True):
            download(
                "Save settings", lambda: settings_to_json(setup.complete_settings(space)), "settings.json"
            )
            notice = "All settings were reset, and with them the column roles and the way files are read."
            st.button("Reset all settings", on_click=partial(space.change_undoably, notice, **dict(DEFAULTS)))
        st.caption("Load a saved file in place of the present settings.")
        uploader("settings", "Settings file", lambda files: setup.load_settings(space, files[0][1]))


def _show_gene_sets(space: Workspace) -> None:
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
