"""What the statistics say about one generator. Nothing here is about any one patient."""

from collections.abc import Iterable
from dataclasses import fields
from itertools import takewhile
from typing import Literal

from pydantic import Field

from privacy_core.attacks.outcome import Configuration
from privacy_core.attacks.spec import LEAK_KINDS, LeakKind
from privacy_core.stats.power import SIGNIFICANCE
from privacy_core.values import Estimate, Frozen

Verdict = Literal["no_leak_found", "inconclusive", "leak"]
FindingKind = Literal[
    "copied", "disguised_copy", "row_order", "identifiers", "refuted_epsilon", "excess", "failure"
]
ReferenceKind = Literal["holdout", "peer", "trials"]


class Roc(Frozen):
    """A membership attack's trade-off, on a fixed coarse grid so that no step is one patient."""

    false_positive_rates: tuple[float, ...]
    true_positive_rates: tuple[float, ...]
    lowest_false_positive_rate: float
    true_positive_rate: Estimate  # at that lowest rate


class Recognised(Frozen):
    """The share of patients that an attacker recognises while wrongly naming `false_positive_rate` of others."""

    share: Estimate
    false_positive_rate: float


class Risk(Estimate):
    """One kind of leak. Records are a share of patients, and the others an excess.

    An upper limit is `high`, where nothing was established. A lower limit is `low`, and its `high` is 1.
    """

    established: bool
    form: Literal["estimate", "upper_limit", "lower_limit"]


class Risks(Frozen):
    """None is not measured."""

    records: Risk | None = None
    attributes: Risk | None = None
    membership: Risk | None = None

    def __getitem__(self, kind: LeakKind) -> Risk | None:
        return {"records": self.records, "attributes": self.attributes, "membership": self.membership}[kind]


class Result(Frozen):
    """One configuration of one attack. `replicate` is None for all replicates, pooled or stacked."""

    attack: str
    replicate: int | None = None
    proportion: float | None = None
    width: int | None = None
    secret: str | None = None
    method: str | None = None  # a membership method; "learned" for inference by a model
    success: Estimate | None = None
    baseline: Estimate | None = None
    reference: Estimate | None = None
    excess: Estimate | None = None
    not_measured: str | None = None
    # Success against as many rows as the peers have, where that differs from the whole release.
    matched_success: Estimate | None = None
    beats_baseline: bool | None = None
    patients: int | None = None
    reference_patients: int | None = None
    predicates: int | None = None  # how many could be made
    p_value: float | None = None
    adjusted_p_value: float | None = None  # Holm's; None where the test may not decide the verdict
    established: bool = False  # passes Holm's correction and exceeds the tolerance
    replicate_range: tuple[float, float] | None = None  # lowest and highest success among replicates
    roc: Roc | None = None
    # Where counting members among the top scores is the better evidence: the share of patients there, beyond chance.
    at_the_top: Estimate | None = None
    upper_bound: float | None = None  # of a membership excess against the holdout, at 95% confidence
    layer: str | None = None  # None for all layers together
    linked_to: str | None = None  # between two layers, the other one
    known_genes: int | None = None  # where `proportion` counts genes
    further: bool = False  # at 1, 3, 10… genes. It enters neither the verdict nor the Privacy Score
    recognised: Recognised | None = None  # for membership against a holdout, where the test leans to a leak

    @property
    def beyond_chance(self) -> bool:
        """It passes Holm's correction, though it may lie under the tolerance."""
        return self.adjusted_p_value is not None and self.adjusted_p_value <= SIGNIFICANCE

    @property
    def configuration(self) -> Configuration:
        return Configuration(**{each.name: getattr(self, each.name) for each in fields(Configuration)})


def strength(result: Result) -> tuple[bool, bool, float, float, bool]:
    """Sorts results by their evidence of a leak, the strongest last. Among equals, naming a layer says more."""
    size = result.at_the_top if result.established and result.at_the_top else result.excess
    low, value = (size.low, size.value) if size else (-1.0, -1.0 if result.success else -2.0)
    # A test that may not decide the verdict could raise a false alarm.
    return result.established, result.adjusted_p_value is not None, low, value, result.layer is not None


def strongest(results: Iterable[Result]) -> Result | None:
    return max(results, key=strength, default=None)


class Finding(Frozen):
    """One reason for a verdict, worst first."""

    kind: FindingKind
    message: str
    cause: str = ""
    advice: str = ""
    title: str = ""  # a few words
    leak_kind: LeakKind | None = None
    attack: str | None = None  # with `method`, what found it
    method: str | None = None
    layer: str | None = None
    columns: tuple[str, ...] = ()  # where a few columns give patients away


class Judgement(Frozen):
    """The verdict on one generator, with its reasons and its figures."""

    name: str
    verdict: Verdict
    summary: str  # one plain sentence with the worst finding, or what would settle it
    advice: str = ""  # what to do next, in a sentence or two
    findings: tuple[Finding, ...]
    leak_kind: LeakKind | None = None  # the worst; None unless the verdict is a leak
    risks: Risks = Risks()
    unmeasured_risks: dict[LeakKind, str] = Field(default_factory=dict)  # why, for each risk that is None
    copied: Estimate | None  # share of patients, in all replicates together
    worst_leak: Estimate | None  # the share copied or largest established excess; else membership's largest
    upper_bound: float | None = None  # the largest membership excess that the holdout leaves possible
    detectable_excess: float | None  # the smallest membership excess found with 80% power
    recognised: Recognised | None = None  # by the strongest membership attacker
    only_together: bool = False  # the leak shows in the stack, and in no single replicate
    caution: str = ""  # that it seems to have seen its outsiders, if so
    genes_needed: int | None = None  # the fewest known genes at which a leak is established

    @property
    def is_at_least(self) -> bool:
        """A worse kind of leak than `leak_kind` could not be tested."""
        worse = takewhile(lambda kind: kind != self.leak_kind, LEAK_KINDS)
        return self.leak_kind is not None and any(self.risks[kind] is None for kind in worse)


class GroupRisk(Frozen):
    """One attack's result within a group of patients."""

    column: str  # a clinical column, or "outliers"
    group: str
    result: Result  # not measured, with the reason, where the group is too small


class GeneSetRisk(Frozen):
    name: str
    genes_listed: int
    genes_found: int
    results: tuple[Result, ...]  # pooled over replicates


class ColumnLeak(Frozen):
    """How much one column gives away: by its values turning up, or by being guessed."""

    column: str
    through: Literal["value_reuse", "inference"]
    excess: Estimate


class Difference(Frozen):
    """`first` minus `second`. `better` is None where it is too close to call."""

    first: str
    second: str
    measure: Literal["privacy_score", "worst_leak"]
    low: float
    value: float
    high: float
    better: str | None
