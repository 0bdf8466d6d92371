"""From a cohort and a domain to a protected release with its certificate."""

import hashlib
import logging
import numbers
import secrets
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from privacy_core.errors import InputError, name_list
from privacy_core.files import write_together
from privacy_core.protect.certificate import (
    ASSUMES,
    MECHANISM,
    NOT_COVERED,
    Certificate,
    Ledger,
    Terms,
    certificate_path,
)
from privacy_core.protect.domain import Categories, describe
from privacy_core.protect.files import open_files
from privacy_core.protect.ledger import LedgerFile, LedgerStore, columns_known
from privacy_core.protect.model import NoisyModel, draw_rows, fit_model
from privacy_core.protect.records import Cohort, read_cohort
from privacy_core.protect.review import budget_faults, domain_faults
from privacy_core.tables import RawFile, ReadOptions

DEFAULT_DELTA = 1e-6
_LEAST_EPSILON, _MOST_EPSILON = 0.001, 1_000
_LEAST_DELTA, _MOST_DELTA = 1e-30, 0.01
_MOST_CELLS = 20_000_000
_FEWEST_ROWS = 10
_OTHER_FORMATS = (".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".feather", ".h5ad", ".json", ".gz", ".zip")


Real: TypeAlias = pd.DataFrame | str | Path | Sequence[str | Path]
Progress: TypeAlias = Callable[[float, str], None]


@dataclass(frozen=True, eq=False)
class Protected:
    """A differentially private release. All of it may be published.

    Attributes:
        table: The synthetic rows.
        csv: The table as the file that the certificate's SHA-256 describes.
        certificate: The guarantee.
        warnings: What looks wrong, going by the noisy model alone.
    """

    table: pd.DataFrame = field(repr=False)
    csv: bytes = field(repr=False)
    certificate: Certificate = field(repr=False)
    warnings: tuple[str, ...]
    _model: NoisyModel = field(repr=False)
    entered_in: LedgerStore = field(repr=False)

    def more(self, rows: int | None = None) -> "Protected":
        """Another table from the same model, which costs no budget. Raises InputError for too many rows."""
        check_rows(rows, len(self._model.margins))
        table, csv, of_file = _draw(self._model, rows)
        self.entered_in.add_file(self.certificate.model, of_file["sha256"])
        total = self.entered_in.brought_up_to_date(self.certificate.ledger)
        certificate = self.certificate.model_copy(update=of_file | {"ledger": total})
        return replace(self, table=table, csv=csv, certificate=certificate)

    def save(self, path: str | Path) -> None:
        """Writes the CSV file, and the certificate beside it as `<path>.certificate.json`: both or neither."""
        check_out(Path(path))
        write_together({Path(path): self.csv, certificate_path(Path(path)): self.certificate.to_json()})


def protect(
    real: Real,
    domain: Mapping[str, Mapping[str, Any]],
    epsilon: float,
    *,
    delta: float = DEFAULT_DELTA,
    rows: int | None = None,
    patient: str | None = None,
    missing_markers: Collection[str | float] = (),
    reading: Mapping[str, Mapping[str, Any] | ReadOptions] | None = None,
    domain_is_public: bool | None = None,
    earlier: Ledger | None = None,
    progress: Progress = lambda fraction, message: None,
) -> Protected:
    """Makes a release that is (ε, δ)-differentially private for each patient. There is no seed.

    The model is entered in the user's ledger. What `check` finds goes to the `privacy_core` logger first.

    Args:
        real: The cohort's file or files, which are read by their headers alone; or a DataFrame with patients
            or their samples in rows, which is taken as given.
        domain: Each column or pattern to release, with its public {"range": [low, high]} or {"categories": [...]}.
            Numbers outside a range are clipped, and other labels are treated as missing.
        epsilon: The budget. Smaller protects more.
        delta: The chance that the promise fails. Keep it far below one over the number of patients.
        rows: How many rows to draw. By default a noisy count of the patients.
        patient: The column that tells patients apart. By default the one named like an identifier.
        missing_markers: Further words or numbers that stand for a missing value.
        reading: By file name, the options that `read_table` takes, where the header does not show them.
        domain_is_public: Whether the columns, ranges and scaling were chosen without looking at these
            patients. Unless it is true, here or in the brief's form, the release is judged by its tests alone.
        earlier: What was spent on this cohort elsewhere: the `ledger` of a certificate or an Assessment.
        progress: Called with the share done and what is being done.

    Returns:
        The table, its certificate and any warnings.

    Raises:
        InputError: If an argument is unfit, the cohort lacks a column of the domain, or the ledger cannot
            be used. No value in the cohort can cause an error.
    """
    check_budget(epsilon, delta)
    if not isinstance(earlier, Ledger | None):
        raise InputError("earlier must be the `ledger` of a certificate or of an Assessment.")
    ledger = LedgerFile()
    cohort = _cohort(real, domain, patient, missing_markers, reading, columns_known(ledger.entries()))
    check_rows(rows, len(cohort.domain))
    strangers = ledger.adopt(earlier.spendings, cohort.table) if earlier else []
    for warning in (*faults(cohort, epsilon, delta), *strangers):
        logging.getLogger("privacy_core").warning("%s", warning)
    return spend(cohort, ledger, epsilon, delta, rows, domain_is_public, progress)


def check(
    real: Real,
    domain: Mapping[str, Mapping[str, Any]],
    epsilon: float,
    *,
    delta: float = DEFAULT_DELTA,
    patient: str | None = None,
    missing_markers: Collection[str | float] = (),
    reading: Mapping[str, Mapping[str, Any] | ReadOptions] | None = None,
) -> list[str]:
    """What would waste the budget, such as labels that the domain lacks. It spends nothing.

    The arguments and errors are those of `protect`.

    Returns:
        A sentence for each fault. These come from the cohort without noise, so they are confidential.
    """
    check_budget(epsilon, delta)
    return faults(_cohort(real, domain, patient, missing_markers, reading, ()), epsilon, delta)


def faults(cohort: Cohort, epsilon: float, delta: float) -> list[str]:
    columns, patients = cohort.records.shape
    return [*domain_faults(cohort), *budget_faults(patients, columns, epsilon, delta)]


def _cohort(
    real: Any,
    domain: object,
    patient: str | None,
    missing: Collection[object],
    reading: Any,
    also: Collection[str],
) -> Cohort:
    if not isinstance(real, pd.DataFrame):
        paths = [real] if isinstance(real, str | Path) else real
        if not (
            isinstance(paths, Sequence) and paths and all(isinstance(each, str | Path) for each in paths)
        ):
            raise InputError("real must be a DataFrame, a path, or a list of paths.")
        files = [RawFile(Path(each).name, Path(each).expanduser()) for each in paths]
        try:
            options = TypeAdapter(dict[str, ReadOptions]).validate_python(reading or {})
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(
                f"reading cannot be used at {name_list(fault['loc'])}. {fault['msg']}."
            ) from None
        real = open_files(files, options)
    # One word would be read letter by letter, so that -99 blanked every 9.
    return read_cohort(real, domain, patient, [missing] if isinstance(missing, str) else missing, also)


def spend(
    cohort: Cohort,
    ledger: LedgerStore,
    epsilon: float,
    delta: float = DEFAULT_DELTA,
    rows: int | None = None,
    domain_is_public: bool | None = None,
    progress: Progress = lambda fraction, message: None,
) -> Protected:
    """Fits a model and draws from it. Nothing of it is handed out before the ledger holds it."""
    if not isinstance(domain_is_public, bool | None):
        raise InputError("domain_is_public must be True, False or None.")
    model = fit_model(cohort.records, cohort.domain, float(epsilon), float(delta), progress)
    terms = Terms(
        model=secrets.token_hex(8),
        epsilon=epsilon,
        delta=delta,
        unit="patient" if cohort.patient else "row",
        patient_column=cohort.patient,
        domain_is_public=domain_is_public,
    )
    progress(0.8, "Drawing the rows")
    table, csv, of_file = _draw(model, rows)
    certificate = Certificate(
        **dict(terms) | of_file,
        rho=model.rho,
        mechanism=MECHANISM,
        library=model.library,
        assumes=ASSUMES,
        not_covered=NOT_COVERED,
        ledger=ledger.record(terms, cohort.table, of_file["sha256"]),
        domain=describe(cohort.domain),
    )
    return Protected(table, csv, certificate, tuple(_warnings(model, terms)), model, ledger)


def check_out(path: Path) -> None:
    """Raises InputError for a name that promises another format than CSV."""
    if path.suffix.lower() in _OTHER_FORMATS:
        raise InputError(
            f"A protected release is written as CSV, so name it {path.stem}.csv, not {path.name}."
        )


def check_budget(epsilon: Any, delta: Any) -> None:
    """Raises InputError unless both are numbers that can be spent."""
    if not _is_within(epsilon, _LEAST_EPSILON, _MOST_EPSILON):
        raise InputError(
            f"ε must be a number from {_LEAST_EPSILON:g} to {_MOST_EPSILON:,}. Usual values are 1 to 5."
        )
    if not _is_within(delta, _LEAST_DELTA, _MOST_DELTA):
        raise InputError(
            f"δ must be a number from {_LEAST_DELTA:g} to {_MOST_DELTA:g}, and far below one over the number of "
            f"patients. {DEFAULT_DELTA:g} is usual."
        )


def _is_within(value: Any, least: float, most: float) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and least <= float(value) <= most


def check_rows(rows: Any, columns: int) -> None:
    """Raises InputError unless so many rows can be drawn. None stands for the noisy count."""
    most = _most_rows(columns)
    if rows is not None and not (isinstance(rows, numbers.Integral) and _is_within(rows, 1, most)):
        raise InputError(f"The number of rows must be a whole number from 1 to {most:,} for so many columns.")


def _most_rows(columns: int) -> int:
    return _MOST_CELLS // max(columns, 20)


def _draw(model: NoisyModel, rows: int | None) -> tuple[pd.DataFrame, bytes, dict[str, Any]]:
    """A table, its file, and what a certificate says of that file."""
    rows = rows or min(max(round(model.patients), _FEWEST_ROWS), _most_rows(len(model.margins)))
    table = draw_rows(model, rows)
    csv = table.to_csv(index=False, lineterminator="\n", float_format="%.15g").encode()
    of_file = {
        "sha256": hashlib.sha256(csv).hexdigest(),
        "rows": len(table),
        "created_at": datetime.now(UTC).replace(microsecond=0),
    }
    return table, csv, of_file


def _warnings(model: NoisyModel, terms: Terms) -> Iterator[str]:
    margins = model.margins
    yield from budget_faults(model.patients, len(margins), terms.epsilon, terms.delta)
    blank = [name for name, margin in margins.items() if margin.shares[-1] > 0.6]
    if labelled := [name for name in blank if isinstance(margins[name].column, Categories)]:
        yield f"{name_list(labelled)} came out mostly missing. Spell the labels as the cohort does."
    if unread := [name for name in blank if name not in labelled]:
        yield (
            f"{name_list(unread)} came out mostly missing. A range takes plain numbers or dates, and dates such "
            'as 03/04/2020 need "day_first" in the domain.'
        )
    if outside := [name for name, margin in margins.items() if margin.is_cut_off and name not in blank]:
        yield (
            f"Much of {name_list(outside)} came out at an end of the range. Unless so many patients have that very "
            "value, the range or its unit is wrong."
        )
