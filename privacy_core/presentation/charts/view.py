"""What the reader has chosen to see."""

from dataclasses import dataclass
from typing import Literal

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment

Measure = Literal["success", "excess"]


@dataclass(frozen=True)
class View:
    assessment: Assessment
    measure: Measure = "success"
    only: str | None = None  # a generator's name, where one is looked at alone

    @property
    def generators(self) -> list[Generator]:
        """Those that were attacked, in the order given."""
        return [each for each in self.assessment.generators if each.replicates]
