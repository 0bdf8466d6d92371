"""What is saved of a protected release. Every field is public or paid for, so it may leave with the file."""

import math
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from privacy_core.errors import InputError, counted
from privacy_core.values import Frozen

CERTIFICATE_ENDING = ".certificate.json"
# Past this total ε, a proof allows an attacker too much to stand in for the tests.
LARGEST_TRUSTED_EPSILON = 3
MECHANISM = (
    "A Gaussian copula, fitted to a count of patients, three rounds of histograms and one second moment of scores. "
    "Each has discrete Gaussian noise, and they are composed as zero-concentrated differential privacy. "
    "Neighbouring cohorts differ by all the rows of one patient, added or removed."
)
ASSUMES = (
    "The domain, ε, δ and any number of rows asked for were chosen without looking at the cohort's values. As far as "
    "its size guided them, that size is taken to be public.",
    "The cohort's column names are public, and its values were not scaled or selected using the other patients.",
    "Rows of one patient share a value in the patient column. Without such a column, the promise is for each row.",
    "Which earlier releases share the cohort's patients is public, since the running total shows it.",
)
NOT_COVERED = (
    "The audit's own figures, charts and report: they are computed from the real patients without noise.",
    "Other releases of the same patients. Protected ones add their budgets, and any other voids the promise.",
    "Choosing among several protected releases by their audits, which costs at least the budgets of them all.",
    "What is true of patients in general, which the release is meant to show, and what relatives share.",
)


class Spending(Frozen):
    """One trained model. All files drawn from it share its budget."""

    model: str  # a random name
    epsilon: float = Field(gt=0)
    delta: float = Field(gt=0, lt=1)


class Terms(Spending):
    """A model's budget, with whom it is for and what the steward said of its domain."""

    unit: Literal["patient", "row"] = "patient"
    patient_column: str | None = None  # None for rows, and in the certificates of 1.1
    domain_is_public: bool | None = None


class Ledger(Frozen):
    """The protected models known to have been made from one cohort, and their plain sum."""

    spendings: tuple[Spending, ...]
    epsilon: float
    delta: float

    @property
    def is_trusted(self) -> bool:
        return round(self.epsilon, 9) <= LARGEST_TRUSTED_EPSILON

    @property
    def sentence(self) -> str:
        return (
            f"Spent on this cohort so far: ε = {self.epsilon:g} and δ = {self.delta:g}, "
            f"by {counted(len(self.spendings), 'protected model')}."
        )


class Certificate(Terms):
    """The guarantee of the one file that has this SHA-256. It is not signed, so by itself it is a claim."""

    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    rho: float  # the same guarantee as zero-concentrated differential privacy
    rows: int
    created_at: datetime
    mechanism: str
    library: str  # with its version
    assumes: tuple[str, ...]
    not_covered: tuple[str, ...]
    ledger: Ledger  # as known when the file was drawn, this model included
    domain: dict[str, dict[str, Any]]

    @property
    def terms(self) -> Terms:
        return Terms(**{name: getattr(self, name) for name in Terms.model_fields})

    def to_json(self) -> str:
        return self.model_dump_json(indent=2) + "\n"


def ledger_of(spendings: Iterable[Spending]) -> Ledger:
    """The total, in which a model counts once however often it is listed, at the most that it is said to cost."""
    dearest: dict[str, Spending] = {}
    for each in spendings:
        known = dearest.get(each.model, each)
        epsilon, delta = max(each.epsilon, known.epsilon), max(each.delta, known.delta)
        dearest[each.model] = Spending(model=each.model, epsilon=epsilon, delta=delta)
    once = tuple(dearest.values())
    return Ledger(
        spendings=once,
        epsilon=math.fsum(each.epsilon for each in once),
        delta=min(math.fsum(each.delta for each in once), 1),
    )


def merged(ledgers: Iterable[Ledger | None]) -> Ledger | None:
    """One ledger of all that these know; None if nothing was spent."""
    spendings = [each for ledger in ledgers if ledger for each in ledger.spendings]
    return ledger_of(spendings) if spendings else None


def certificate_path(release: Path) -> Path:
    return release.with_name(release.name + CERTIFICATE_ENDING)


def read_certificate(name: str, content: bytes) -> Certificate:
    """Raises InputError, naming the file, if the content is not a certificate."""
    try:
        return Certificate.model_validate_json(content)
    except ValidationError:
        raise InputError(
            f"{name} is not the certificate of a protected release. Use the file as it was written."
        ) from None
