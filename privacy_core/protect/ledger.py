"""The one record of the protected models made here: whose patients, at what cost, and which files."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import Literal

import pandas as pd
import platformdirs
from filelock import FileLock
from pydantic import AwareDatetime, Field, ValidationError

from privacy_core.errors import InputError
from privacy_core.files import write_atomically
from privacy_core.protect.certificate import Ledger, Spending, Terms, ledger_of
from privacy_core.protect.fingerprint import Fingerprint
from privacy_core.protect.patients import patient_column_of
from privacy_core.values import Frozen

_PATIENCE = 120  # seconds to wait for another writer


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
        self._entries, self._lock = entries, Lock()

    def __reduce__(self) -> tuple[object, ...]:
        return LedgerStore, (self._entries,)

    def entries(self) -> Entries:
        return self._entries

    def _change(self, change: Callable[[Entries], Entries]) -> None:
        with self._lock:
            self._entries = change(self._entries)

    def record(self, terms: Terms, table: pd.DataFrame, sha256: str) -> Ledger:
        """Enters a model made of `table`, with its first file. Returns the cohort's total."""
        cohort, own = Fingerprint.of(table, terms.patient_column), list[Entry]()

        def entered(entries: Entries) -> Entries:
            own.extend(entries_on(entries, table))
            return (*entries, Entry(terms=terms, cohort=cohort, files=(sha256,), follows=_models(own)))

        self._change(entered)
        return ledger_of([*(each.terms for each in own), terms])

    def add_file(self, model: str, sha256: str) -> None:
        """Enters another file of a model that was made here."""
        self._change(
            lambda entries: tuple(
                each.model_copy(update={"files": (*each.files, sha256)})
                if each.terms.model == model and each.files
                else each
                for each in entries
            )
        )

    def adopt(self, spendings: Sequence[Spending], table: pd.DataFrame) -> list[str]:
        """Counts models made elsewhere against the table's patients.

        Returns a warning if it leaves out some that it knows to be another cohort's.
        """
        others = set[str]()

        def entered(entries: Entries) -> Entries:
            overlaps = [(each, each.cohort.overlap(table)) for each in entries]
            own = _models(each for each, overlap in overlaps if overlap == "shared")
            others.update(_models(each for each, overlap in overlaps if overlap == "none" and each.files))
            others.difference_update(own)
            new = [each for each in ledger_of(spendings).spendings if each.model not in {*own, *others}]
            if not new:
                return entries
            cohort = Fingerprint.of(table, patient_column_of(table))
            return (*entries, *(Entry(terms=Terms(**dict(each)), cohort=cohort, follows=own) for each in new))

        if spendings:
            self._change(entered)
        if others.isdisjoint(each.model for each in spendings):
            return []
        return [
            "An earlier release was made here from other patients, so it is not added to this cohort's total."
        ]

    def remove(self, entry: Entry) -> None:
        """Takes back an entry that was adopted. What was made here stays spent."""
        self._change(lambda entries: tuple(each for each in entries if each != entry or each.files))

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

    def __reduce__(self) -> tuple[object, ...]:
        return LedgerFile, (self.path,)

    def entries(self) -> Entries:
        try:
            content = self.path.read_bytes()
            return _Saved.model_validate_json(content).entries if content else ()
        except FileNotFoundError:
            return ()
        except OSError as error:
            raise self._unusable(error) from None
        except ValidationError:
            raise InputError(
                f"The ledger {self.path} is damaged, or was written by a newer Cohort Audit. Restore it from a "
                "backup, or move it away and add the cohort's certificates as earlier releases."
            ) from None

    def _change(self, change: Callable[[Entries], Entries]) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock"), _PATIENCE, mode=0o600):
                entries = change(self.entries())
                self.path.touch(mode=0o600)  # the file that replaces it takes its mode
                write_atomically(self.path, _Saved(entries=entries).model_dump_json())
        except OSError as error:
            raise self._unusable(error) from None

    def _unusable(self, error: OSError) -> InputError:
        cause = error.strerror or "another run holds it"
        return InputError(
            f"The ledger {self.path} cannot be used: {cause}. No protected release is made without it."
        )
