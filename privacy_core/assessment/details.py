"""What the attacks found about each patient. It lives in memory only: nothing that is saved may import it."""

from dataclasses import dataclass, field

import numpy as np

from privacy_core.attacks.copies.closeness import Closeness
from privacy_core.attacks.outcome import Copies, Trials
from privacy_core.stats.estimators import present
from privacy_core.stats.groups import Members
from privacy_core.stats.holdout.review import HoldoutReview
from privacy_core.stats.results import ColumnLeak, Result
from privacy_core.study.model import Release, Study, first_samples


@dataclass(eq=False)
class ReleaseDetails:
    """Filled in step by step, so that what was measured before a fault stands."""

    release: Release
    trials: Trials = field(default_factory=dict)
    gene_sets: dict[str, Trials] = field(default_factory=dict)
    closeness: Closeness | None = None
    copies: Copies | None = None  # the finds that are worth telling; None if no check ran
    reused: list[ColumnLeak] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Stack:
    """A generator's replicates, attacked as one table."""

    trials: Trials = field(default_factory=dict)


@dataclass(eq=False)
class Details:
    releases: list[ReleaseDetails] = field(default_factory=list)
    stacks: dict[str, Stack] = field(default_factory=dict)
    # By generator: the results of its replicates and of their stack, and of the re-measuring attacker.
    families: dict[str, tuple[list[Result], list[Result]]] = field(default_factory=dict)
    remeasured: dict[str, list[Result]] = field(default_factory=dict)
    holdout: HoldoutReview = field(default_factory=HoldoutReview)
    outliers: dict[str, Members] = field(default_factory=dict)
    as_copy: Trials = field(default_factory=dict)  # the attacks with the cohort itself as the release
    genes_found: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def holdout_usable(self) -> bool:
        return self.holdout.usable

    def of(self, generator: str) -> list[ReleaseDetails]:
        return [each for each in self.releases if each.release.generator == generator]


def category_groups(study: Study, column: str, with_holdout: bool) -> dict[str, Members]:
    """The patients with each of the cohort's labels; one with several samples goes by the first."""
    place = study.clinical_names.index(column)
    real, held_out = study.real.clinical[place, first_samples(study.people.units)], np.empty(0)
    if with_holdout and study.holdout and study.holdout_people:
        held_out = study.holdout.clinical[place, first_samples(study.holdout_people.units)]
    labels = study.clinical[place].labels
    groups = {labels[int(code)]: (real == code, held_out == code) for code in np.unique(present(real))}
    return groups | ({"(not recorded)": (np.isnan(real), np.isnan(held_out))} if np.isnan(real).any() else {})
