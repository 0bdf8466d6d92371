"""What the privacy models say. Nothing here is about any one patient, and none of it is a cell's value."""

from typing import Literal

from privacy_core.protect.certificate import Certificate, Terms
from privacy_core.settings import Audience, Budget
from privacy_core.stats.results import ReferenceKind
from privacy_core.values import Estimate, Frozen

Block = Literal["clinical", "genes"]
Scoring = Literal["minimum", "weighted"]
Strength = Literal["strong", "moderate", "weak", "next to none"]


class UsualRange(Frozen):
    """The k that is customary for an audience, and the most patients customarily left out to reach it."""

    audience: Audience
    lowest_k: int
    highest_k: int
    most_suppressed: float


class ClassSizes(Frozen):
    """The classes of `smallest` to `largest` patients. The last range has no upper end."""

    smallest: int
    largest: int | None
    classes: int
    patients: int


class Diversity(Frozen):
    """How well the classes hide one sensitive column, among the patients for whom it is recorded."""

    l_distinct: int
    l_entropy: float
    l_recursive: int  # the largest l with (c, l)-diversity
    t: float
    values: int  # distinct values in the whole table: no l can exceed it
    homogeneous_classes: int  # all members share the secret; classes of one included
    homogeneous_patients: int


class Anonymity(Frozen):
    """One table, split into classes that share all quasi-identifiers. In a release a row is a patient."""

    k: int
    sensitive: dict[str, Diversity]
    sensitive_not_measured: dict[str, str]  # column: reason
    quasi_identifiers: tuple[str, ...]
    patients: int
    classes: int
    unique_patients: int
    class_sizes: tuple[ClassSizes, ...]
    usual: UsualRange
    share_to_suppress: float  # of patients, to reach `usual.lowest_k`


class Disclosure(Frozen):
    """Real patients who are unique in the cohort, and whose secret a join with one release gives away."""

    secret: str
    not_measured: str | None = None
    patients: int | None = None  # those with the secret recorded: the denominator of `success`
    unique: int | None = None
    matched: int | None = None  # unique, and matched in the release
    disclosed: int | None = None  # matched, and every match holds their secret
    success: Estimate | None = None
    # Success against as many rows as the peers have, where that differs from the whole release.
    matched_success: Estimate | None = None
    reference: Estimate | None = None
    excess: Estimate | None = None
    p_value: float | None = None  # one-sided, uncorrected


class Sparsity(Frozen):
    """For each similarity ε, the share δ of patients who have another patient more than ε-similar."""

    block: Block
    columns: int  # how many were compared
    targets: int  # how many patients were looked up
    similarities: tuple[float, ...]
    shares: tuple[float, ...]


class Scoreboard(Frozen):
    """For each number of facts, the share ω of patients whose pick is more than θ-similar to them."""

    block: Block
    scoring: Scoring
    wrong_facts: float
    similarity: float  # θ
    targets: int
    facts: tuple[int, ...]
    success: tuple[Estimate, ...]
    reference: tuple[Estimate, ...] | None = None  # on a release: the same for people it never saw
    # Success against as many rows as the peers have, where the release has more.
    matched_success: tuple[Estimate, ...] | None = None


class ReleaseModels(Frozen):
    generator: str
    replicate: int
    label: str
    anonymity: Anonymity | None
    not_measured: str | None = None  # why `anonymity` is None
    disclosures: tuple[Disclosure, ...] = ()
    scoreboard: tuple[Scoreboard, ...] = ()  # on the clinical columns, one a scoring


class PrivacyModels(Frozen):
    cohort: Anonymity | None
    not_measured: str | None = None  # why `cohort` is None
    reference_kind: ReferenceKind
    releases: tuple[ReleaseModels, ...]
    sparsity: tuple[Sparsity, ...]  # one a block that the cohort has
    scoreboard: tuple[Scoreboard, ...]  # on the cohort itself, one a block and scoring


class Proof(Frozen):
    """Why a budget is believed."""

    terms: tuple[Terms, ...]  # a file
    vouched_by: str = ""  # empty where the ledger holds the files


class BudgetAudit(Frozen):
    """A declared (ε, δ), set against the membership attacks. They can refute it, never confirm it."""

    declared: Budget
    strength: Strength  # of the declared ε, were it true
    remarks: tuple[str, ...]  # on δ, the unit, replicates and what the holdout can show
    lower_bound: float | None  # on ε
    largest_bound: float | None  # what a perfect attack would show with this holdout
    refuted: bool
    summary: str  # what was tested, in a plain sentence or two
    not_measured: str | None = None  # why there is no bound
    certificates: tuple[Certificate, ...] = ()  # that came with the files, whether or not they are believed
    proof: Proof | None = None
    # What `proof` guarantees, in a plain sentence or two. Version 1.1 wrote it for any certificate, with no `proof`.
    proven: str | None = None


class Spent(Frozen):
    epsilon: float
    delta: float


class TotalBudget(Frozen):
    """What releasing every declared model of one cohort spends together. Each of the three is valid."""

    generators: tuple[str, ...]
    models: int
    basic: Spent
    advanced: Spent | None  # None where the budgets are too large for the method
    tight: Spent | None
    strength: Strength  # of the smallest ε
    remarks: tuple[str, ...]
