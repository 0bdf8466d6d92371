"""What an Assessment says of the cohort and of each generator."""

from privacy_core.privacy_models.results import Anonymity, BudgetAudit
from privacy_core.stats.results import ColumnLeak, GeneSetRisk, GroupRisk, Judgement, ReferenceKind, Result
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
    holdout_objection: str | None = None  # why it was set aside, wholly or for some attacks, and what to do


class Generator(Judgement):
    """The verdict, with all that was measured."""

    rank: int  # 1 leaks least
    reference_kind: ReferenceKind
    replicates: tuple[str, ...]  # the releases' names
    privacy_score: Estimate | None
    replicate_scores: tuple[float, ...]
    unscored_attacks: tuple[str, ...]  # where any, the score averages the others and is not ranked
    results: tuple[Result, ...]  # a configuration and replicate
    pooled: tuple[Result, ...]  # a configuration
    stacked: tuple[Result, ...] = ()  # against all replicates in one table
    remeasured: tuple[Result, ...]  # the method that found a membership leak, on a noisy copy of each profile
    survives_remeasuring: bool | None = None  # whether the leak still shows there
    gene_sets: tuple[GeneSetRisk, ...] = ()
    groups: tuple[GroupRisk, ...] = ()
    columns: tuple[ColumnLeak, ...] = ()
    fidelity: Fidelity | None = None
    contents: ReleaseFacts | None = None  # not in results saved by 1.0 and 1.1
    budget: BudgetAudit | None = None
