"""All that is known of one generator, over its replicates."""

from collections.abc import Sequence
from dataclasses import dataclass

from privacy_core.attacks.outcome import Copies
from privacy_core.attacks.registry import ATTACKS
from privacy_core.stats.results import Result


@dataclass(frozen=True)
class Evidence:
    results: Sequence[Result]
    copies: Sequence[Copies]  # a replicate
    patients: int
    holdout_patients: int  # 0 where there is no usable holdout
    has_genes: bool = True
    stacked: Sequence[Result] = ()  # against all replicates in one table
    remeasured: Sequence[Result] = ()
    holdout_objection: str | None = None  # why a holdout that was given does not serve every attack
    holdout_was_seen: bool = False
    in_trials: bool = False  # the outsiders are then the patients themselves
    refuted_budget: str | None = None
    doubts: Sequence[str] = ()
    unattacked: Sequence[str] = ()  # columns of the cohort that a release holds and no attack reads
    failures: Sequence[str] = ()

    @property
    def tested(self) -> list[Result]:
        """The results that may decide the verdict."""
        every = (*self.results, *self.stacked)
        return [result for result in every if result.adjusted_p_value is not None and not result.further]

    @property
    def membership(self) -> list[Result]:
        return [result for result in self.tested if ATTACKS[result.attack].is_auc]

    @property
    def upper_bound(self) -> float | None:
        """The largest membership excess that any of the attackers may have."""
        return max(
            (each.upper_bound for each in self.membership if each.upper_bound is not None), default=None
        )
