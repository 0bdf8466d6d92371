"""What a result keeps of the runs before it. Tables are known by their hashes alone."""

from pydantic import AwareDatetime, Field

from privacy_core.attacks.spec import LeakKind
from privacy_core.settings import Settings
from privacy_core.stats.results import Verdict
from privacy_core.values import Frozen


class Fingerprint(Frozen):
    """One table, by the SHA-256 of its files where it came in files, and by that of its values."""

    files: tuple[str, ...] = ()
    content: str | None = None

    def matches(self, other: "Fingerprint | None") -> bool:
        if other is None:
            return False
        same_files = bool(self.files) and sorted(self.files) == sorted(other.files)
        return same_files or (self.content is not None and self.content == other.content)


class TriedGenerator(Frozen):
    name: str
    verdict: Verdict
    leak_kind: LeakKind | None
    releases: tuple[Fingerprint, ...]
    models: tuple[str, ...] = ()  # the protected models whose proof it has


class Attempt(Frozen):
    """One run, in brief."""

    created_at: AwareDatetime | None
    settings: Settings
    cohort: Fingerprint
    holdout: Fingerprint | None
    everyone: Fingerprint  # cohort and holdout together, which another split leaves as it is
    generators: tuple[TriedGenerator, ...]


class Contents(Frozen):
    """Hashes of this run's tables as they were encoded, which are the same however a table was saved."""

    cohort: str | None = None
    holdout: str | None = None
    everyone: str | None = None
    releases: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # generator → one a replicate


class Attempts(Frozen):
    on_this_holdout: int = 0  # different releases tried against it, this run's included; 0 without one
    contents: Contents = Contents()
    earlier: tuple[Attempt, ...] = ()  # oldest first
