"""What the ledger knows of a visitor's cohort. They are shown no entry of any other."""

from dataclasses import dataclass, field

from pages.server.demo import demo
from pages.server.workspace import Workspace
from privacy_core.assessment.certified import Credentials, Hashes
from privacy_core.assessment.loading import Releases, Uploaded
from privacy_core.assessment.naming import split_ending
from privacy_core.assessment.sources import release_hashes
from privacy_core.errors import InputError
from privacy_core.protect.certificate import Certificate
from privacy_core.protect.ledger import LedgerFile, LedgerStore


@dataclass
class _Simulated:
    """A visitor's own ledger of the demo's patients, which goes with their visit."""

    ledger: LedgerStore = field(default_factory=lambda: LedgerStore(demo().release.entered_in.entries()))


def ledger(space: Workspace) -> LedgerStore:
    return space.state(_Simulated).ledger if space.is_simulated else LedgerFile()


def credentials(space: Workspace) -> Credentials:
    return Credentials(ledger(space), space.certificates, space.vouched)


def releases(space: Workspace) -> Releases:
    """An unread ctgan_2.csv is one of ctgan's replicates, and bars its clearance. A stray ctgan.pdf is not."""
    endings = {split_ending(each.name)[1] for each in space.of("release") if not each.fault}
    return [
        (
            each.generator if split_ending(each.name)[1] in endings else each.name,
            Uploaded(each.name, each.table if each.table and not each.fault else InputError(each.fault)),
        )
        for each in space.of("release")
    ]


def hashes(space: Workspace) -> Hashes:
    return release_hashes(releases(space))


def add_certificate(space: Workspace, certificate: Certificate) -> None:
    """Takes it as the claim of whichever release it describes."""
    space.certificates = space.certificates | {certificate.sha256: certificate}
    declare_budgets(space)


def declare_budgets(space: Workspace) -> None:
    """Declares the budget of each generator whose every file is in the ledger or has a certificate."""
    space.change(budgets=credentials(space).declared(space.settings, hashes(space)).budgets)
