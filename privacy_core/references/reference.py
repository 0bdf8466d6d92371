"""What a generator's attacks are held against, and how far that can be trusted."""

from dataclasses import dataclass, field, replace

import numpy as np

from privacy_core.attacks.outcome import Configuration, Outcome, Outcomes
from privacy_core.attacks.registry import ATTACKS, METHODS
from privacy_core.stats.results import ReferenceKind
from privacy_core.values import Array


@dataclass(frozen=True, eq=False)
class Reference:
    """The default is that of a study without a holdout or trials."""

    kind: ReferenceKind = "peer"
    remark: str | None = None  # what is wrong with a holdout or trials, and what was done about that
    spoils: bool = False  # some attack, or all, has to do without it
    was_seen: bool = False  # by the generator that it is to serve
    # By layer and membership method, the cohort's lead over the holdout without any release.
    head_starts: dict[tuple[str | None, str | None], float] = field(default_factory=dict)
    # Masks of held-out patients: for attacks on the whole clinical record, and for guessing one column.
    kept: Array | None = None
    kept_by_secret: dict[str | None, Array] = field(default_factory=dict)
    has_genes: bool = True
    unserved: tuple[str, ...] = ()  # derived layers in which it differs. The copy checks still cover them

    @property
    def usable(self) -> bool:
        """It has true outsiders, and so can clear a release."""
        return self.kind != "peer"

    def adjusted(self, outcomes: Outcomes) -> Outcomes:
        """Allows for how the holdout differs from the cohort."""
        return {
            key: self._adjust(key, outcome) if isinstance(outcome, Outcome) and not outcome.peer else outcome
            for key, outcome in outcomes.items()
            if key.layer not in self.unserved
        }

    def _adjust(self, key: Configuration, outcome: Outcome) -> Outcome:
        spec = METHODS.get(key.method or "") or ATTACKS[key.attack]
        reads_all = not self.has_genes or (spec.reads_clinical and not key.secret and not key.linked_to)
        kept = self.kept if reads_all and self.kept is not None else self.kept_by_secret.get(key.secret)
        reference = outcome.reference if kept is None else np.where(kept, outcome.reference, np.nan)
        # Patients who lie nearer to the cohort are also completed better from it.
        method = "nearest" if outcome.kind == "shares" else key.method
        return replace(
            outcome, reference=reference, head_start=self.head_starts.get((key.layer, method), 0.0)
        )
