"""The protected releases of the cohort: those made in this visit, with their files, and all in the ledger."""

from dataclasses import dataclass, field
from functools import partial
from itertools import count

import streamlit as st

from pages.sections.protect.cohort import ledger_table
from pages.server import spending
from pages.server.arrivals import add_release
from pages.server.workspace import Workspace
from pages.widgets.common import download, row, uploader, warn
from pages.widgets.run_buttons import run_button
from pages.widgets.text import bullets, plain
from privacy_core.errors import InputError, counted
from privacy_core.presentation.wording.words import long_date
from privacy_core.protect.certificate import CERTIFICATE_ENDING, ledger_of, read_certificate
from privacy_core.protect.ledger import Entry, entries_on
from privacy_core.protect.release import Protected


@dataclass
class _Model:
    """The files of one model."""

    number: int
    files: list[Protected]

    @property
    def generator(self) -> str:
        return f"Protected {self.number} (ε = {self.files[0].certificate.epsilon:g})"

    def file_name(self, place: int) -> str:
        return f"protected_{self.number}{f'_more_{place}' if place else ''}.csv"

    def draw_more(self) -> None:
        self.files.append(self.files[0].more(len(self.files[0].table)))


@dataclass
class _Made:
    models: list[_Model] = field(default_factory=list)


def keep(space: Workspace, made: Protected, spent: int) -> None:
    """Numbered by the ledger, so that a release of an earlier visit keeps its name to itself."""
    models = space.state(_Made).models
    taken = space.file_names | {each.file_name(0) for each in models}
    drawn = (_Model(number, [made]) for number in count(spent + 1))
    models.append(next(each for each in drawn if each.file_name(0) not in taken))


def show_made(space: Workspace) -> None:
    own = {each.terms.model for each in cohort_entries(space)}
    for model in space.state(_Made).models[::-1]:
        if model.files[0].certificate.model in own:
            with st.container(border=True):
                _show_model(space, model)


def _show_model(space: Workspace, model: _Model) -> None:
    first = model.files[0]
    certificate = first.certificate
    st.subheader(plain(f"{model.generator} is ready"), anchor=False)
    for warning in first.warnings:
        warn(warning)
    for place, file in enumerate(model.files):
        name = model.file_name(place)
        with row():
            size = f"{counted(len(file.table), 'row')}, {counted(len(certificate.domain), 'column')}"
            st.markdown(f"**{plain(name)}** · {plain(size)}")
            download("Download the release", file.csv, name, key=f"release {name}")
            proof, proof_name = file.certificate.to_json(), name + CERTIFICATE_ENDING
            download("Download its certificate", proof, proof_name, key=f"certificate {name}")
    with row():
        with st.container(width="content"):
            run_button(
                "Audit it",
                then="pages/results.py",
                icon=":material/play_arrow:",
                key=f"audit {model.number}",
                on_click=partial(_add_to_releases, space, model),
            )
        st.button("Draw more rows, at no cost", key=f"more {model.number}", on_click=model.draw_more)
        with st.popover("What the certificate covers", key=f"covers {model.number}"):
            budget = f"ε = {certificate.epsilon:g} and δ = {certificate.delta:g}"
            st.markdown(plain(f"{budget} for each {certificate.unit}, by {certificate.library}."))
            st.markdown(f"**It assumes**\n{bullets(certificate.assumes)}")
            st.markdown(f"**It does not cover**\n{bullets(certificate.not_covered)}")


def _add_to_releases(space: Workspace, model: _Model) -> None:
    for place, file in enumerate(model.files):
        if file.certificate.sha256 not in space.hashes("release"):
            add_release(space, model.generator, model.file_name(place), file.csv)
        spending.add_certificate(space, file.certificate)


def cohort_entries(space: Workspace) -> list[Entry]:
    """A reopened result of these very files first adds what it knows. Raises InputError without a ledger."""
    table, shown = ledger_table(space), space.results
    if shown and not shown.run and (total := shown.assessment.ledger):
        assessed = {each.sha256 for each in shown.assessment.inputs if each.role == "cohort"}
        if assessed & space.hashes("cohort"):
            space.remember("adopted", total, lambda: spending.ledger(space).adopt(total.spendings, table))
    known, files = spending.ledger(space).entries(), [each.fingerprint for each in space.of("cohort")]
    return space.remember("ledger entries", (files, known), lambda: entries_on(known, table))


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
        with row():
            day, terms = long_date(entry.created_at.astimezone()), entry.terms
            files = counted(len(entry.files), "file")
            origin = f"made here on {day}, {files}" if entry.files else f"added on {day}"
            st.markdown(f"**{plain(f'ε = {terms.epsilon:g}')}** · {plain(f'δ = {terms.delta:g} · {origin}')}")
            if not entry.files:
                st.button("Remove", key=f"unspend {place}", on_click=partial(_remove, space, entry))
    with st.expander("Add releases that were made elsewhere", icon=":material/upload:"):
        st.caption(
            "Drop the certificates of this cohort's releases from another machine or from version 1.1."
        )
        uploader("certificates", "Earlier certificates", partial(adopt, space), several=True)


def adopt(space: Workspace, files: list[tuple[str, bytes]]) -> None:
    """Counts the models in these certificates against the cohort. Raises InputError if they are another's."""
    for name, content in files:
        spent = read_certificate(name, content).ledger.spendings
        for warning in spending.ledger(space).adopt(spent, ledger_table(space)):
            raise InputError(f"{name}: {warning}")


def _remove(space: Workspace, entry: Entry) -> None:
    """From the shown result too, which would hand it on to the next run."""
    spending.ledger(space).remove(entry)
    if space.results and (total := space.results.assessment.ledger):
        left = [each for each in total.spendings if each.model != entry.terms.model]
        space.amend(ledger=ledger_of(left) if left else None)
