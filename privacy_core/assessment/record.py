"""The record around a result: the circumstances of a release, the committee's decisions and earlier attempts."""

from datetime import date
from typing import Annotated, Literal

from pydantic import AwareDatetime, BeforeValidator, Field

from privacy_core.attacks.spec import LeakKind
from privacy_core.settings import Settings
from privacy_core.stats.results import Verdict
from privacy_core.values import Frozen

Access = Literal["open", "controlled"]
Ruling = Literal["approved", "approved_with_conditions", "more_evidence_needed", "not_approved"]


def _joined(answer: object) -> object:
    return "; ".join(map(str, answer)) if isinstance(answer, list | tuple) else answer


class Context(Frozen):
    """The brief's form. A question left unanswered is taken at its worst."""

    purpose: str = ""
    recipient: str = ""
    legal_basis: str = ""  # or the consent that covers this use
    access: Access | None = None
    controls: Annotated[str, BeforeValidator(_joined)] = ""
    participation_sensitive: bool | None = None
    # Whether a protected release's columns, ranges and scaling were chosen without looking at these patients.
    domain_is_public: bool | None = None
    review_date: date | None = None


class Decision(Frozen):
    """A committee's decision on one generator's files, as the steward recorded it."""

    generator: str
    # None is kept too, so that a ruling that was taken back cannot return from an older result.
    ruling: Ruling | None = None
    conditions: str = ""  # one a line
    decided_by: str = ""
    decided_on: date | None = None
    files: tuple[str, ...] = ()  # the SHA-256 of each file that it is on; of the values, for a DataFrame
    recorded_at: AwareDatetime | None = None  # of two on one file, the later counts

    @property
    def is_approval(self) -> bool:
        return self.ruling in ("approved", "approved_with_conditions")

    @property
    def lines(self) -> list[str]:
        """The conditions and reasons, one by one."""
        return [line.strip() for line in self.conditions.splitlines() if line.strip()]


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
