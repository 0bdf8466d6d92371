"""The second step: the budget, what it will buy, and the button that spends it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import streamlit as st

from pages.sections.protect.cohort import cohort_files, header, ledger_table, within_domain
from pages.sections.protect.domain import chosen_columns, chosen_domain
from pages.sections.protect.releases import cohort_entries, keep
from pages.server import setup, spending
from pages.server.jobs import Job
from pages.server.workspace import Workspace
from pages.widgets import inputs
from pages.widgets.common import warn
from pages.widgets.progress import follow_job
from pages.widgets.text import plain
from privacy_core.errors import InputError, counted
from privacy_core.privacy_models.budget import promise
from privacy_core.protect import release, review
from privacy_core.protect.domain import MOST_COLUMNS
from privacy_core.protect.forecast import forecast
from privacy_core.protect.ledger import total_of
from privacy_core.protect.records import Cohort, patient_column_in

_ANSWERS = {None: "Not answered", True: "Yes", False: "No"}


@dataclass
class BudgetForm:
    epsilon: float = 3.0
    delta: float = release.DEFAULT_DELTA
    rows: int | None = None
    patient: str | None = None  # None for the one that the header names
    answered: tuple[object, bool | None] = (None, None)  # what was asked, and whether the domain is public

    def set_budget(self, epsilon: float | None, delta: float | None) -> None:
        if epsilon is None:
            raise InputError("ε cannot be empty.")
        release.check_budget(epsilon, delta)
        self.epsilon, self.delta = epsilon, delta or self.delta

    def set_rows(self, rows: float | None) -> None:
        whole = int(rows) if rows is not None and rows.is_integer() else rows
        release.check_rows(whole, 1)
        self.rows = whole  # type: ignore[assignment]


def show_budget(space: Workspace) -> None:
    form, columns = space.state(BudgetForm), len(chosen_columns(space))
    st.subheader("2. Spend a budget", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        save = partial(form.set_budget, delta=form.delta)
        inputs.optional_number("ε (smaller protects more)", form.epsilon, save, key="protect_epsilon")
        with st.popover("More", icon=":material/tune:"):
            _show_more(space, form)
    st.caption(plain(promise(form.epsilon, form.delta)))
    try:
        cohort, unfinished = (_cohort(space) if columns else None), ""
    except InputError as error:
        cohort, unfinished = None, str(error)
    faults = list(_faults(space, cohort)) if cohort else []
    for fault in faults:
        warn(fault)
    if columns:
        patients = cohort.records.shape[1] if cohort else len(ledger_table(space))
        _show_forecast(patients, columns, form.epsilon, has_faults=bool(faults))
    if cohort:
        st.caption(plain(review.unit_sentence(cohort)))
        inputs.select(
            review.DOMAIN_QUESTION,
            _ANSWERS,
            _answer(space, cohort),
            lambda answer: setattr(form, "answered", (_asked(space, cohort), answer)),
            key="protect_public",
            help="Keeping the most variable genes, or normalising the patients together, is looking. "
            + review.UNLESS_PUBLIC,
        )
    spent = total_of(cohort_entries(space))
    st.markdown(plain(review.total_sentence(spent, form.epsilon)))
    running = follow_job("protect", "Making the release")
    st.button(
        "Make another release" if spent else "Make the protected release",
        type="secondary" if spent else "primary",
        icon=":material/shield:",
        disabled=running or not cohort,
        on_click=partial(_start, space),
    )
    if not cohort and columns <= MOST_COLUMNS:
        st.caption(plain(unfinished or "Choose at least one column."))


def _show_forecast(patients: int, columns: int, epsilon: float, *, has_faults: bool) -> None:
    expected = forecast(patients, columns, epsilon)
    if has_faults and expected.outlook != "too small":
        return  # it holds only for a domain that fits
    alert = {"good": st.success, "rough": st.info, "too small": st.warning}[expected.outlook]
    sizes = f"{counted(patients, 'patient')} and {counted(columns, 'column')}"
    alert(f"**{plain(expected.headline)}** {plain(expected.advice)} {plain(f'This goes by {sizes} alone.')}")


def _faults(space: Workspace, cohort: Cohort) -> Iterator[str]:
    """For the steward's eyes. None of them stops the release, or one patient could."""
    yield from review.domain_faults(cohort)
    if space.table("cohort") and cohort.records.shape[1] > (patients := setup.preview(space).patients):
        yield (
            f"Some patients have several rows: the audit counts {counted(patients, 'patient')}. Under “More”, "
            "choose the column that tells patients apart, or the release will not count as proven."
        )


def _show_more(space: Workspace, form: BudgetForm) -> None:
    inputs.optional_number(
        "δ (the chance that the promise fails)",
        form.delta,
        lambda delta: form.set_budget(form.epsilon, delta),
        key="protect_delta",
    )
    inputs.optional_number(
        "Rows", form.rows, form.set_rows, key="protect_rows", placeholder="About as many as patients"
    )
    found = patient_column_in(cohort_files(space), chosen_columns(space))
    inputs.select(
        "Patients are told apart by",
        {None: f"Found: {found or 'no column, so each row is a patient'}"}
        | {name: name for name in header(space)},
        *inputs.attribute(form, "patient"),
        key="protect_patient",
    )


def _cohort(space: Workspace) -> Cohort:
    """Raises InputError for the first thing that is unfinished."""
    form = space.state(BudgetForm)
    cohort = within_domain(space, chosen_domain(space), form.patient)
    release.check_rows(form.rows, len(cohort.domain))
    return cohort


def _asked(space: Workspace, cohort: Cohort) -> object:
    """Another domain, or the same for other patients, is asked about anew."""
    return cohort.domain, space.hashes("cohort")


def _answer(space: Workspace, cohort: Cohort) -> bool | None:
    asked, answer = space.state(BudgetForm).answered
    return answer if asked == _asked(space, cohort) else None


def _start(space: Workspace) -> None:
    # A second click can arrive before the page has disabled the button, and would spend twice.
    if space.is_running("protect"):
        return
    try:
        form, cohort = space.state(BudgetForm), _cohort(space)
    except InputError:
        return  # the page says why
    terms = spending.ledger(space), form.epsilon, form.delta, form.rows, _answer(space, cohort)
    spent = len(cohort_entries(space))

    def make(job: Job) -> None:
        with job.turn():
            keep(space, release.spend(cohort, *terms, progress=job.report), spent)

    space.start_job("protect", make)
