"""What the ledger knows of a visitor's cohort. They are shown no entry of any other."""

from dataclasses import dataclass, field

import pandas as pd

from pages.server.demo import demo_release
from pages.server.workspace import Workspace
from privacy_core.assessment.certified import Credentials, Hashes
from privacy_core.assessment.loading import Releases, Uploaded
from privacy_core.assessment.naming import split_ending
from privacy_core.assessment.sources import release_hashes
from privacy_core.errors import InputError
from privacy_core.protect.certificate import Certificate, ledger_of, read_certificate
from privacy_core.protect.ledger import Entry, LedgerFile, LedgerStore, entries_on


@dataclass
class _Simulated:
    """A visitor's own ledger of the demo's patients, which goes with their visit."""

    ledger: LedgerStore = field(default_factory=lambda: LedgerStore(demo_release().entered_in.entries()))


def ledger(space: Workspace) -> LedgerStore:
    return space.state(_Simulated).ledger if space.is_simulated else LedgerFile()


def credentials(space: Workspace) -> Credentials:
    return Credentials(ledger(space), space.certificates, space.vouched)


def releases(space: Workspace) -> Releases:
    """An unread ctgan_2.csv is one of ctgan's replicates, and bars its clearance. A stray ctgan.pdf is not."""
    endings = {split_ending(each.name)[1] for each in space.of("release") if each.is_sound}
    return [
        (
            each.generator if split_ending(each.name)[1] in endings else each.name,
            Uploaded(each.name, each.table if each.table and each.is_sound else InputError(each.fault)),
        )
        for each in space.of("release")
    ]


def hashes(space: Workspace) -> Hashes:
    return release_hashes(releases(space))


def entries(space: Workspace, table: pd.DataFrame) -> list[Entry]:
    """Those of the cohort, which `table` holds. Raises InputError if the ledger cannot be used."""
    known, files = ledger(space).entries(), [each.fingerprint for each in space.of("cohort")]
    return space.remember("ledger entries", (files, known), lambda: entries_on(known, table))


def adopt(space: Workspace, table: pd.DataFrame, files: list[tuple[str, bytes]]) -> None:
    """Counts the models in these certificates against the cohort. Raises InputError if they are another's."""
    for name, content in files:
        for warning in ledger(space).adopt(read_certificate(name, content).ledger.spendings, table):
            raise InputError(f"{name}: {warning}")


def remove(space: Workspace, entry: Entry) -> None:
    """From the shown result too, which would hand it on to the next run."""
    ledger(space).remove(entry)
    if space.results and (total := space.results.assessment.ledger):
        left = [each for each in total.spendings if each.model != entry.terms.model]
        space.amend(ledger=ledger_of(left) if left else None)


def add_certificate(space: Workspace, certificate: Certificate) -> None:
    """Takes it as the claim of whichever release it describes."""
    space.certificates = space.certificates | {certificate.sha256: certificate}
    declare_budgets(space)


def declare_budgets(space: Workspace) -> None:
    """Declares the budget of each generator whose every file is in the ledger or has a certificate."""
    space.change(budgets=credentials(space).declared(space.settings, hashes(space)).budgets)
