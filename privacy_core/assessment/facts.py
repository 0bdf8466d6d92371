"""What an Assessment says of the cohort and of each generator."""

from itertools import takewhile

from pydantic import Field

from privacy_core.attacks.spec import LEAK_KINDS, LeakKind
from privacy_core.privacy_models.results import Anonymity, BudgetAudit
from privacy_core.stats.results import (
    ColumnLeak,
    Finding,
    GeneSetRisk,
    GroupRisk,
    Recognised,
    ReferenceKind,
    Result,
    Risks,
    Verdict,
)
from privacy_core.usefulness.contents import LayerFacts, ReleaseFacts
from privacy_core.usefulness.fidelity import Fidelity
from privacy_core.values import Estimate, Frozen


class CohortFacts(Frozen):
    patients: int
    holdout_patients: int
    genes: int
    clinical: tuple[str, ...]
    holdout_usable: bool
    # What the Privacy Score would be for an outright copy, and for other real patients.
    copy_score: float | None = None
    peer_score: float | None = None
    anonymity: Anonymity | None = None
    layers: tuple[LayerFacts, ...] = ()
    holdout_objection: str | None = (
        None  # why a holdout was set aside, wholly or for some attacks, and what to do
    )


class Generator(Frozen):
    name: str
    verdict: Verdict
    summary: str  # one plain sentence with the worst finding, or what would settle it
    findings: tuple[Finding, ...]
    rank: int  # 1 leaks least
    reference_kind: ReferenceKind
    replicates: tuple[str, ...]  # the releases' names
    privacy_score: Estimate | None
    replicate_scores: tuple[float, ...]
    unscored_attacks: tuple[str, ...]  # where any, the score averages the others and is not ranked
    copied: Estimate | None  # share of patients, in the worst replicate
    worst_leak: Estimate | None  # the share copied or largest established excess; else membership's largest
    detectable_excess: float | None  # the smallest membership excess found with 80% power
    results: tuple[Result, ...]  # a configuration and replicate
    pooled: tuple[Result, ...]  # a configuration
    remeasured: tuple[
        Result, ...
    ]  # the method that found a membership leak, for an attacker whose copy is noisy
    gene_sets: tuple[GeneSetRisk, ...] = ()
    groups: tuple[GroupRisk, ...] = ()
    columns: tuple[ColumnLeak, ...] = ()
    fidelity: Fidelity | None = None
    contents: ReleaseFacts | None = None  # not in results saved by 1.0 and 1.1
    budget: BudgetAudit | None = None
    leak_kind: LeakKind | None = None  # the worst; None unless the verdict is a leak
    advice: str = ""  # what to do next, in a sentence or two
    upper_bound: float | None = None  # the largest membership excess that the holdout leaves possible
    recognised: Recognised | None = None  # by the strongest membership attacker
    survives_remeasuring: bool | None = None  # whether a membership leak still shows from re-measured values
    stacked: tuple[Result, ...] = ()  # against all replicates in one table
    only_together: bool = False  # the leak shows in the stack, and in no single replicate
    risks: Risks = Risks()
    unmeasured_risks: dict[LeakKind, str] = Field(
        default_factory=dict
    )  # why, for each of `risks` that is None
    caution: str = ""  # that it seems to have seen its outsiders, if so
    genes_needed: int | None = None  # the fewest known genes at which a leak is established

    @property
    def is_at_least(self) -> bool:
        """A worse kind of leak than `leak_kind` could not be tested."""
        worse = takewhile(lambda kind: kind != self.leak_kind, LEAK_KINDS)
        return self.leak_kind is not None and any(self.risks[kind] is None for kind in worse)
