"""What the steward should know before spending. It comes from the cohort without noise, so it goes no further."""

from collections.abc import Iterator, Mapping

import numpy as np

from privacy_core.errors import counted, name_list
from privacy_core.protect.certificate import LARGEST_TRUSTED_EPSILON, Ledger
from privacy_core.protect.domain import Categories
from privacy_core.protect.forecast import forecast
from privacy_core.protect.patients import patient_keys
from privacy_core.protect.records import Cohort

DOMAIN_QUESTION = "Were the columns, ranges and scaling chosen without looking at these patients?"
UNLESS_PUBLIC = "Unless they were, the release is judged by its tests alone."
_TOLERATED = 0.03  # of patients, in one column


def domain_faults(cohort: Cohort) -> Iterator[str]:
    """Where the cohort does not fit the domain, in counts and shares. No cell is quoted."""
    patients = cohort.records.shape[1]
    if cohort.overlong_rows:
        yield (
            f"Left out, for having more cells than the header has names: {counted(cohort.overlong_rows, 'row')}. "
            "Give every column a name, and put quotation marks around cells that hold the separator."
        )
    if cohort.patient and (unnamed := patient_keys(cohort.table, cohort.patient).count("")):
        yield f"Left out, for having no {cohort.patient}: {counted(unnamed, 'row')}."
    if not patients:
        yield "No patient is left to learn from. In several files, a patient needs the same identifier in each."
        return
    labels = {name: n for name, n in cohort.unread.items() if isinstance(cohort.domain[name], Categories)}
    numbers = {name: n for name, n in cohort.unread.items() if name not in labels}
    if found := _shares(labels, patients):
        yield (
            f"Labels that the domain does not list would come out missing, in {found}. List every code of the "
            "code book, spelt as the cohort spells it."
        )
    if found := _shares(numbers, patients):
        yield (
            f"Cells that are no plain number or date would come out missing, in {found}. Check the decimal mark "
            'and the codes for missing values. Dates such as 03/04/2020 need "day_first".'
        )
    if found := _shares(cohort.clipped, patients):
        yield f"Values outside the range would be clipped, in {found}. Check its unit, and codes such as -99."
    is_blank = np.isnan(cohort.records).all(axis=1)
    if empty := [
        name for name, blank in zip(cohort.domain, is_blank, strict=True) if blank and not cohort.unread[name]
    ]:
        yield f"No patient has a value in {name_list(empty)}."


def _shares(counts: Mapping[str, int], patients: int) -> str:
    worst = sorted(counts, key=counts.__getitem__, reverse=True)
    return name_list(
        f"{name} ({counts[name] / patients:.0%} of patients)"
        for name in worst
        if counts[name] > _TOLERATED * patients
    )


def budget_faults(patients: float, columns: int, epsilon: float, delta: float) -> Iterator[str]:
    """Where the budget does not suit so many patients and columns."""
    expected = forecast(round(patients), columns, epsilon)
    if expected.outlook == "too small":
        yield f"{expected.headline} {expected.advice}"
    if delta * patients > 0.1:
        yield f"δ = {delta:g} is not far below one over the number of patients, so it promises little."


def total_sentence(spent: Ledger | None, epsilon: float) -> str:
    """What was spent, and what a release at this ε would make of it."""
    after = round(epsilon + (spent.epsilon if spent else 0), 9)
    said = (
        f"{spent.sentence} Another release brings it to ε = {after:g}."
        if spent
        else "Nothing has been spent on this cohort."
    )
    if after <= LARGEST_TRUSTED_EPSILON:
        return said
    return f"{said} Past ε = {LARGEST_TRUSTED_EPSILON} in all, the brief relies on no proof for this cohort."


def unit_sentence(cohort: Cohort) -> str:
    patients, rows = counted(cohort.records.shape[1], "patient"), counted(len(cohort.table), "row")
    if cohort.patient:
        return f"{patients} in {rows}, told apart by {cohort.patient}."
    return f"No column is named like a patient's identifier, so each of the {rows} counts as one patient."
