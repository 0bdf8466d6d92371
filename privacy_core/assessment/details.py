"""What the attacks found about each patient. It lives in memory only: nothing that is saved may import it."""

from dataclasses import dataclass, field

import numpy as np

from privacy_core.attacks.copies.closeness import Closeness
from privacy_core.attacks.outcome import Copies, Outcomes
from privacy_core.references.reference import Reference
from privacy_core.references.seen import Nearness
from privacy_core.stats.estimators import present
from privacy_core.stats.groups import Members
from privacy_core.stats.results import ColumnLeak, Result
from privacy_core.study.model import Release, Study, first_samples


@dataclass(eq=False)
class ReleaseDetails:
    """Filled in step by step, so that what was measured before a fault stands."""

    release: Release
    outcomes: Outcomes = field(default_factory=dict)
    scored: Outcomes | None = None  # for the Privacy Score, where `outcomes` are those of trial runs
    gene_sets: dict[str, Outcomes] = field(default_factory=dict)
    closeness: Closeness | None = None
    copies: Copies | None = None  # the finds that are worth telling; None if no check ran
    reused: list[ColumnLeak] = field(default_factory=list)
    nearness: Nearness = field(default_factory=Nearness)
    failures: list[str] = field(default_factory=list)  # which bar a clearance
    warnings: list[str] = field(default_factory=list)


@dataclass(eq=False)
class GeneratorDetails:
    reference: Reference = field(default_factory=Reference)
    releases: list[ReleaseDetails] = field(default_factory=list)
    stack: Outcomes = field(default_factory=dict)  # its replicates, attacked as one table
    results: list[Result] = field(default_factory=list)
    stacked: list[Result] = field(default_factory=list)
    remeasured: list[Result] = field(default_factory=list)

    @property
    def every_result(self) -> list[Result]:
        return [*self.results, *self.stacked]

    def releases_behind(self, result: Result) -> list[Release]:
        """One; or all, for a result of the stack."""
        releases = [each.release for each in self.releases]
        return releases if result.replicate is None else [releases[result.replicate]]

    def outcomes_behind(self, result: Result) -> Outcomes:
        return self.stack if result.replicate is None else self.releases[result.replicate].outcomes


@dataclass(eq=False)
class Details:
    generators: dict[str, GeneratorDetails] = field(default_factory=dict)
    holdout: Reference = field(default_factory=Reference)  # before any release was looked at
    outliers: dict[str, Members] = field(default_factory=dict)
    as_copy: Outcomes = field(default_factory=dict)  # the attacks with the cohort itself as the release
    genes_found: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def holdout_usable(self) -> bool:
        """It is like the cohort, and not every generator has seen it."""
        return self.holdout.usable and not (
            self.generators and all(each.reference.was_seen for each in self.generators.values())
        )

    @property
    def holdout_remark(self) -> str | None:
        """What holds for every generator."""
        if self.holdout.usable and not self.holdout_usable:
            return next(iter(self.generators.values())).reference.remark
        return self.holdout.remark

    @property
    def releases(self) -> list[ReleaseDetails]:
        return [release for each in self.generators.values() for release in each.releases]

    def generator(self, name: str) -> GeneratorDetails:
        """Empty for one whose files were all refused."""
        return self.generators.get(name) or GeneratorDetails(self.holdout)

    def of(self, generator: str) -> list[ReleaseDetails]:
        return self.generator(generator).releases


def category_groups(study: Study, column: str, with_holdout: bool) -> dict[str, Members]:
    """The patients with each of the cohort's labels; one with several samples goes by the first."""
    place = study.clinical_names.index(column)
    real, held_out = study.real.clinical[place, first_samples(study.people.units)], np.empty(0)
    if with_holdout and study.holdout and study.holdout_people:
        held_out = study.holdout.clinical[place, first_samples(study.holdout_people.units)]
    labels = study.clinical[place].labels
    groups = {labels[int(code)]: (real == code, held_out == code) for code in np.unique(present(real))}
    return groups | ({"(not recorded)": (np.isnan(real), np.isnan(held_out))} if np.isnan(real).any() else {})
