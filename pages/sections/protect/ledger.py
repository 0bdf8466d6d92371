"""The ledger's entries for the loaded cohort."""

from functools import partial

import streamlit as st

from pages.sections.protect.cohort import ledger_table
from pages.server import spending
from pages.server.workspace import Workspace
from pages.widgets.common import uploader
from pages.widgets.text import plain
from privacy_core.errors import counted
from privacy_core.presentation.report.attempts import long_date
from privacy_core.protect.ledger import Entry


def cohort_entries(space: Workspace) -> list[Entry]:
    """A reopened result of these very files first adds what it knows. Raises InputError without a ledger."""
    table, shown = ledger_table(space), space.results
    if shown and not shown.run and (total := shown.assessment.ledger):
        files = {sha256 for each in space.of("cohort") for sha256 in each.hashes}
        if any(each.role == "cohort" and each.sha256 in files for each in shown.assessment.inputs):
            space.remember("adopted", total, lambda: spending.ledger(space).adopt(total.spendings, table))
    return spending.entries(space, table)


def show_ledger(space: Workspace) -> None:
    st.subheader("This cohort's ledger", anchor=False)
    entries = cohort_entries(space)
    if space.is_simulated:
        st.caption("These patients are simulated, so their entries end with your visit.")
    else:
        st.caption(
            "Every model made on this account from these patients, in any visit or by the command. It stays "
            "after “Forget my data”, and holds a fingerprint of the cohort but no patient's values."
        )
    for place, entry in enumerate(entries):
        with st.container(horizontal=True, vertical_alignment="center"):
            day, terms = long_date(entry.created_at.astimezone()), entry.terms
            origin = (
                f"made here on {day}, {counted(len(entry.files), 'file')}"
                if entry.files
                else f"added on {day}"
            )
            st.markdown(f"**{plain(f'ε = {terms.epsilon:g}')}** · {plain(f'δ = {terms.delta:g} · {origin}')}")
            if not entry.files:
                st.button("Remove", key=f"unspend {place}", on_click=partial(spending.remove, space, entry))
    with st.expander("Add releases that were made elsewhere", icon=":material/upload:"):
        st.caption(
            "Drop the certificates of this cohort's releases from another machine or from version 1.1."
        )
        take = partial(spending.adopt, space, ledger_table(space))
        uploader("certificates", "Earlier certificates", take, several=True)
