"""The one record of the protected models made here: whose patients, at what cost, and which files."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import Literal

import pandas as pd
import platformdirs
from filelock import FileLock
from pydantic import AwareDatetime, Field, ValidationError

from privacy_core.errors import InputError
from privacy_core.files import write_together
from privacy_core.protect.certificate import Ledger, Spending, Terms, ledger_of
from privacy_core.protect.fingerprint import Fingerprint
from privacy_core.protect.patients import patient_column_of
from privacy_core.values import Frozen

_PATIENCE = 120  # seconds to wait for another writer
_MEMORY_LOCK = Lock()
_OTHER_PATIENTS = (
    "An earlier release was made here from other patients, so it is not added to this cohort's total."
)


class Entry(Frozen):
    """One model. It has files only if it was made here; otherwise the steward added it, and can remove it."""

    terms: Terms
    cohort: Fingerprint
    created_at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    files: tuple[str, ...] = ()  # by SHA-256
    follows: tuple[str, ...] = ()  # the models that the same patients had by then


Entries = tuple[Entry, ...]


class _Saved(Frozen):
    format_version: Literal[1] = 1
    entries: Entries


def entries_on(entries: Iterable[Entry], table: pd.DataFrame) -> list[Entry]:
    """Those that share patients with the table."""
    return [each for each in entries if each.cohort.overlap(table) == "shared"]


def total_of(entries: Iterable[Entry]) -> Ledger | None:
    """None if nothing was spent."""
    total = ledger_of(each.terms for each in entries)
    return total if total.spendings else None


def columns_known(entries: Iterable[Entry]) -> set[str]:
    """The columns by which these entries know their patients again."""
    filters = (each for entry in entries for each in (entry.cohort.identifiers, *entry.cohort.values) if each)
    return {name for each in filters for name in each.columns}


class LedgerStore:
    """Entries in memory, for simulated patients. `LedgerFile` keeps those of real ones."""

    def __init__(self, entries: Entries = ()) -> None:
        self._entries = entries

    def entries(self) -> Entries:
        return self._entries

    @contextmanager
    def _editing(self) -> Iterator[list[Entry]]:
        """The entries, for one writer at a time. They are kept unless the block raises."""
        with _MEMORY_LOCK:
            yield (entries := list(self._entries))
            self._entries = tuple(entries)

    def record(self, terms: Terms, table: pd.DataFrame, sha256: str) -> Ledger:
        """Enters a model made of `table`, with its first file. Returns the cohort's total."""
        cohort = Fingerprint.of(table, terms.patient_column)
        with self._editing() as entries:
            own = entries_on(entries, table)
            entries.append(Entry(terms=terms, cohort=cohort, files=(sha256,), follows=_models(own)))
        return ledger_of([*(each.terms for each in own), terms])

    def add_file(self, model: str, sha256: str) -> None:
        """Enters another file of a model that was made here."""
        with self._editing() as entries:
            for place, each in enumerate(entries):
                if each.terms.model == model and each.files:
                    entries[place] = each.model_copy(update={"files": (*each.files, sha256)})

    def adopt(self, spendings: Sequence[Spending], table: pd.DataFrame) -> list[str]:
        """Counts models made elsewhere against the table's patients, each at the most that it is said to cost.

        Returns a warning if it leaves out some that it knows to be another cohort's.
        """
        if not spendings:
            return []
        warnings = set()
        with self._editing() as entries:
            own = entries_on(entries, table)
            # What was made here costs what its entry says, whatever a certificate does.
            counted = {each.terms.model: math.inf if each.files else each.terms.epsilon for each in own}
            made = {each.terms.model: each.cohort for each in entries if each.files and each not in own}
            for each in ledger_of(spendings).spendings:
                if each.model in made and made[each.model].overlap(table) == "none":
                    warnings.add(_OTHER_PATIENTS)
                elif each.epsilon > counted.get(each.model, 0):
                    cohort = Fingerprint.of(table, patient_column_of(table))
                    entries.append(Entry(terms=Terms(**dict(each)), cohort=cohort, follows=_models(own)))
        return list(warnings)

    def remove(self, entry: Entry) -> None:
        """Takes back an entry that was adopted. What was made here stays spent."""
        with self._editing() as entries:
            entries[:] = [each for each in entries if each != entry or each.files]

    def brought_up_to_date(self, total: Ledger) -> Ledger:
        """A saved total, with the models that its patients have had since."""
        saved = {each.model for each in total.spendings}
        later = (each.terms for each in self.entries() if saved.intersection(each.follows))
        return ledger_of([*total.spendings, *later])


def readable_entries(ledger: LedgerStore) -> Entries:
    """For an audit: a ledger that cannot be used proves nothing, and stops nothing."""
    try:
        return ledger.entries()
    except InputError:
        return ()


def _models(entries: Iterable[Entry]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.terms.model for each in entries))


class LedgerFile(LedgerStore):
    """The user's ledger, which only they can read. Its methods raise InputError if it cannot be used.

    Writers take turns under a lock that the system frees when one dies, and replace the file whole.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or platformdirs.user_data_path("cohort-audit", appauthor=False) / "ledger.json"

    def entries(self) -> Entries:
        try:
            return _Saved.model_validate_json(self.path.read_bytes()).entries
        except FileNotFoundError:
            return ()
        except OSError as error:
            raise self._unusable(error) from None
        except ValidationError:
            raise InputError(
                f"The ledger {self.path} is damaged, or was written by a newer Cohort Audit. Restore it from a "
                "backup, or move it away and add the cohort's certificates as earlier releases."
            ) from None

    @contextmanager
    def _editing(self) -> Iterator[list[Entry]]:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock"), _PATIENCE, mode=0o600):
                yield (entries := list(self.entries()))
                write_together(
                    {self.path: _Saved(entries=tuple(entries)).model_dump_json()}, private=[self.path]
                )
        except OSError as error:
            raise self._unusable(error) from None

    def _unusable(self, error: OSError) -> InputError:
        cause = error.strerror or "another run holds it"
        return InputError(
            f"The ledger {self.path} cannot be used: {cause}. No protected release is made without it."
        )
