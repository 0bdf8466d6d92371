"""Decides which budgets are proven: those of files in the ledger, and of certificates that the steward vouches for.

Any other certificate, like a typed-in ε, is its maker's claim.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd

from privacy_core.assessment.result import Assessment
from privacy_core.errors import InputError, counted
from privacy_core.names.id_columns import names_patient
from privacy_core.privacy_models.budget import certify, group_budget
from privacy_core.privacy_models.results import BudgetAudit, Proof
from privacy_core.protect.certificate import Certificate, Ledger, Spending, Terms, ledger_of
from privacy_core.protect.ledger import Entries, Entry, LedgerFile, LedgerStore, entries_on, readable_entries
from privacy_core.protect.patients import cells_in, patient_keys
from privacy_core.settings import Budget, Settings
from privacy_core.study.model import Study

# By generator, the SHA-256 of each of its files. None stands for a table that is no file.
Hashes: TypeAlias = Mapping[str, Sequence[str | None]]


@dataclass(frozen=True)
class Credentials:
    """The ledger, the certificates and the vouchers from which a budget can be proven."""

    ledger: LedgerStore
    certificates: Mapping[str, Certificate] = field(default_factory=dict)  # by their file's SHA-256
    vouched: Mapping[str, str] = field(default_factory=dict)  # by generator, who vouches for its certificates
    others: Entries = ()  # of releases that were given with another ledger

    def entries(self) -> Entries:
        return (*readable_entries(self.ledger), *self.others)

    def terms(self, hashes: Hashes) -> dict[str, list[Terms]]:
        """The terms of each generator whose every file is in the ledger or has a certificate. The ledger wins."""
        known = {sha256: each.terms for sha256, each in self.certificates.items()}
        known |= {sha256: each.terms for each in self.entries() for sha256 in each.files}
        return {
            name: [known[each] for each in own if each]
            for name, own in hashes.items()
            if own and known.keys() >= set(own)
        }

    def declared(self, settings: Settings, hashes: Hashes) -> Settings:
        """The settings, in which a certified budget takes the place of a typed one."""
        certified = {
            name: Budget(
                epsilon=max(each.epsilon for each in terms),
                delta=max(each.delta for each in terms),
                one_model=len({each.model for each in terms}) == 1,
            )
            for name, terms in self.terms(hashes).items()
        }
        return settings.model_copy(update={"budgets": settings.budgets | certified})


class Certifier:
    """Checks the credentials against the patients that the audit itself counts."""

    def __init__(self, credentials: Credentials, hashes: Hashes, study: Study, cohort: pd.DataFrame) -> None:
        """Of `cohort`, only the columns that identify it and its patients are needed."""
        self._credentials, self._hashes, self._study, self._cohort = credentials, hashes, study, cohort
        self._terms = credentials.terms(hashes)
        self._own = entries_on(credentials.entries(), cohort)

    def declared(self, settings: Settings) -> Settings:
        """As `Credentials.declared`. A budget that is not for each patient is tested as one for each sample."""
        budgets = self._credentials.declared(settings, self._hashes).budgets
        for name, terms in self._terms.items():
            if not all(map(self._is_for_patients, terms)):
                budgets[name] = budgets[name].model_copy(update={"unit": "sample"})
        return settings.model_copy(update={"budgets": budgets})

    def certified(self, assessment: Assessment, earlier: Sequence[Ledger]) -> Assessment:
        """Adds the proofs, the cohort's total, and the steward's answer on the domains."""
        audits = {
            each.name: self._audit(each.name, each.budget, each.leak_kind == "records")
            for each in assessment.generators
            if each.budget and each.name in self._terms
        }
        proofs = [audit.proof for audit in audits.values() if audit.proof]
        vouched = [
            each.ledger
            for audit in audits.values()
            if audit.proof and audit.proof.vouched_by
            for each in audit.certificates
        ]
        total, warnings = self._total(
            [each for ledger in (*earlier, *vouched) for each in ledger.spendings], proofs
        )
        answers = {each.domain_is_public for proof in proofs for each in proof.terms}
        answer = answers.pop() if len(answers) == 1 else None
        generators = tuple(
            each.model_copy(update={"budget": audits.get(each.name, each.budget)})
            for each in assessment.generators
        )
        return assessment.model_copy(
            update={
                "generators": generators,
                "ledger": total,
                "context": assessment.context.model_copy(update={"domain_is_public": answer}),
                "warnings": (*assessment.warnings, *warnings),
            }
        )

    def _total(self, reported: list[Spending], proofs: Sequence[Proof]) -> tuple[Ledger | None, list[str]]:
        proven = [each for proof in proofs for each in proof.terms]
        made = {each.terms.model for each in self._own if each.files}
        try:
            warnings = self._credentials.ledger.adopt(
                [each for each in (*reported, *proven) if each.model not in made], self._cohort
            )
            entries = (*self._credentials.ledger.entries(), *self._credentials.others)
            own, reported = entries_on(entries, self._cohort), []
        except InputError as error:
            own, warnings = self._own, [str(error)]
        total = ledger_of([*map(self._cost, own), *reported, *proven])
        return total if total.spendings else None, warnings

    def _cost(self, entry: Entry) -> Spending:
        """What a model costs one patient, who pays a budget for each row as often as they have rows."""
        if not entry.files or self._is_for_patients(entry.terms):
            return entry.terms
        people = self._study.people
        rows = max(int(np.bincount(people.units).max()), math.ceil(entry.cohort.patients / self._everyone))
        epsilon, delta = group_budget(entry.terms.epsilon, entry.terms.delta, rows)
        return Spending(model=entry.terms.model, epsilon=epsilon, delta=min(delta, 0.999))

    def _audit(self, name: str, audit: BudgetAudit, leaks_records: bool) -> BudgetAudit:
        given, terms = self._credentials.certificates, self._terms[name]
        hashes = [each for each in self._hashes[name] if each]
        certificates = tuple(given[each] for each in hashes if each in given and given[each].terms in terms)
        audit = audit.model_copy(update={"certificates": certificates})
        made_here = {sha256 for each in self._own for sha256 in each.files}.issuperset(hashes)
        voucher = "" if made_here else self._credentials.vouched.get(name, "").strip()
        if audit.refuted or leaks_records:  # no protected file does either
            return audit
        if not (made_here or voucher):
            doubt = "The ledger here does not show it as made from this cohort, and nobody vouches for its certificate."
        elif not all(map(self._is_for_patients, terms)):
            doubt = self._unit_doubt(terms)
        elif any(each.domain_is_public is False for each in terms):
            doubt = "Its columns, ranges or scaling were chosen by looking at these patients, which voids the proof."
        else:
            return certify(audit, Proof(terms=tuple(terms), vouched_by=voucher))
        return audit.model_copy(update={"summary": f"{audit.summary} {doubt}"})

    def _unit_doubt(self, terms: Sequence[Terms]) -> str:
        unfit, people = next(each for each in terms if not self._is_for_patients(each)), self._study.people
        unnamed = "row" if unfit.unit == "row" else "unit that its certificate does not name"
        unit = f"value of {unfit.patient_column}" if unfit.patient_column else unnamed
        return (
            f"Its budget is for each {unit}, and that is not shown to be a patient: the audit counts "
            f"{counted(people.count, 'patient')} in {counted(len(people.units), 'row')}. Make it again, naming "
            "the column that tells patients apart."
        )

    @property
    def _everyone(self) -> int:
        held_out = self._study.holdout_people
        return self._study.people.count + (held_out.count if held_out else 0)

    def _is_for_patients(self, terms: Terms) -> bool:
        """Whether each patient whom the audit counts was one unit of the mechanism, or none."""
        column, people = terms.patient_column, self._study.people
        units = max(
            (each.cohort.patients for each in self._own if each.files and each.terms == terms), default=0
        )
        if units > self._everyone and not names_patient(column):
            return False  # it may have been made before the cohort was cut to a row a patient
        if people.count == len(people.units):
            return True
        if column is None or cells_in(self._cohort, column) is None:
            return False
        pairs = {
            pair
            for pair in zip(people.units.tolist(), patient_keys(self._cohort, column), strict=True)
            if pair[1]
        }
        return len(pairs) == len({unit for unit, _ in pairs})


def total_spent(assessment: Assessment) -> Ledger | None:
    """The cohort's total as of now: what the result knew, and what the user's ledger has gained since."""
    if assessment.ledger is None or assessment.simulated:
        return assessment.ledger
    try:
        return LedgerFile().brought_up_to_date(assessment.ledger)
    except InputError:
        return assessment.ledger
