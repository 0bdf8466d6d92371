"""What people add to a result: the circumstances of a release, and what the committee decided."""

from datetime import date
from typing import Annotated, Literal

from pydantic import AwareDatetime, BeforeValidator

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
