"""How an attack, a membership method and a copy check are declared.

Each stands in one file with its spec, and has a line in `registry.py`. Settings, pages, charts, the report and
the verdict read the specs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.outcome import Copied, NotMeasured, Outcomes
from privacy_core.values import Array

# Worst first.
LeakKind = Literal["records", "attributes", "membership"]
Criterion = Literal["Singling out", "Linkability", "Inference", "Membership"]
CopyKind = Literal["copied", "disguised_copy", "row_order", "identifiers"]


@dataclass(frozen=True)
class LeakMeaning:
    title: str
    who_learns: str
    advice: str  # how the advice begins


LEAK_KINDS: dict[LeakKind, LeakMeaning] = {
    "records": LeakMeaning(
        "Records",
        "Anyone who opens the file reads real patients' data or identifiers.",
        "Do not share this file.",
    ),
    "attributes": LeakMeaning(
        "Attributes",
        "Someone who knows part of a patient's record learns more, or singles them out.",
        "Do not publish it.",
    ),
    "membership": LeakMeaning(
        "Membership",
        "Someone who already holds a patient's profile learns that they took part.",
        "Not for open release; under controlled access it is the committee's decision.",
    ),
}


# In place of membership's advice, where a worse kind could not be tested.
AS_REAL_DATA = "Not for open release; share it only as you would real patient data."


@dataclass(frozen=True, kw_only=True)
class Spec:
    name: str  # in settings and results
    title: str
    sentence: str  # what the attacker does, for a layperson
    holds: str  # completes "The attacker holds …"
    leak_kind: LeakKind
    finding: str  # opens the sentence that reports a leak; may name the {secret}
    cause: str
    advice: str


@dataclass(frozen=True, kw_only=True)
class AttackSpec(Spec):
    run: Callable[[Encounter], Outcomes]
    criterion: Criterion
    success_label: str  # what its success measures, as the title of an axis
    reached_label: str  # heads its column in the list of patients
    size: str = ""  # puts an excess into words: {count} is "about 12", of 100
    # What grows from one configuration to the next: the share of all columns, of the known ones, of the
    # profile, or the number of columns in a predicate.
    grows_with: Literal["columns", "known", "profile", "width"]
    is_auc: bool = False  # success is an AUC, so 0.5 is chance; otherwise it is a share
    scored: bool = True  # one of the four attacks of the Privacy Score
    has_secrets: bool = False
    reads_clinical: bool = True  # also where the table has genes
    needs_genes: bool = False  # so a table without any is cleared without it

    @property
    def starts_from_genes(self) -> bool:
        """Its proportion counts genes, where the table has any."""
        return self.grows_with in ("known", "profile")


@dataclass(frozen=True, kw_only=True)
class MethodSpec(Spec):
    """A way to tell members from others. `score` gives each target a number, higher for "was in the cohort"."""

    score: Callable[[Pool, int], Array]  # of the rows searched, and the proportion's place in the settings
    holds: str = "a person's exact profile"
    leak_kind: LeakKind = "membership"
    finding: str = "An attacker who holds a person's profile can tell who was in the cohort"
    least_numbers: int = 1  # the numeric columns that it needs
    obstacle: Callable[[Cohort], str | None] | None = None  # any other reason why it cannot run
    needs_holdout: bool = False  # peers cannot stand in, as it learns from the targets themselves
    every_proportion: bool = True  # else it runs at the largest only
    gains_from_stacking: bool = False  # it also attacks a generator's replicates in one table
    exposes_few: bool = False  # members are also counted among its top scores, as a few do not move an AUC
    gives_distances: bool = False
    reads_clinical: bool = False  # it reads the clinical record, and no genes
    # Peers' scores, given every advantage that a harmless generator could have. Without it, peers decide nothing.
    favour: Callable[[Array], Array] | None = None
    least_against_peers: int = 1  # the numeric columns from which that margin holds


@dataclass(frozen=True, kw_only=True)
class CopySpec(Spec):
    """A check of each patient on their own. It needs no holdout."""

    # It is given its share of the error budget: the chance with which it may accuse a harmless release.
    check: Callable[[Encounter, float], Copied | NotMeasured]
    kind: CopyKind  # of its finding
    happened: str  # completes "12 of the 300 patients …"; may name {what} was found, and the {columns}
    in_table: bool = True  # it looks at the synthetic table, and so also at each layer alone
    is_copy: bool = True  # its patients count towards the share copied
    holds: str = "nothing but the release"
    leak_kind: LeakKind = "records"
