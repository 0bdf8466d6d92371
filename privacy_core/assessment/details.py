"""What the attacks found about each patient. It lives in memory only: nothing that is saved may import it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

import numpy as np

from privacy_core.attacks.copies.close_row import Closeness
from privacy_core.attacks.outcome import Copies, Outcome, Outcomes
from privacy_core.privacy_models.budget import audit_budget
from privacy_core.privacy_models.results import BudgetAudit
from privacy_core.references.reference import Reference
from privacy_core.references.seen import Nearness
from privacy_core.settings import Settings
from privacy_core.stats.clearance import Evidence
from privacy_core.stats.estimators import present
from privacy_core.stats.groups import Members
from privacy_core.stats.results import ColumnLeak, Result
from privacy_core.study.model import Refusal, Release, Study


@dataclass(eq=False)
class ReleaseDetails:
    """Filled in step by step, so that what was measured before a fault stands."""

    release: Release
    outcomes: Outcomes = field(default_factory=dict)
    scored: Outcomes | None = None  # for the Privacy Score, where `outcomes` are those of trial runs
    gene_sets: dict[str, Outcomes] = field(default_factory=dict)
    closeness: Closeness | None = None
    copies: Copies = field(default_factory=dict)  # the finds that are worth telling
    reused: list[ColumnLeak] = field(default_factory=list)
    nearness: set[Nearness] = field(default_factory=set)
    failures: list[str] = field(default_factory=list)  # which bar a clearance
    warnings: list[str] = field(default_factory=list)


@dataclass(eq=False)
class GeneratorDetails:
    """One generator's attacks against one reference. It has no releases if its files were all refused."""

    name: str
    study: Study
    settings: Settings
    reference: Reference
    releases: list[ReleaseDetails] = field(default_factory=list)
    stack: Outcomes = field(default_factory=dict)  # its replicates, attacked as one table
    results: list[Result] = field(default_factory=list)  # of each replicate, and of the stack
    remeasured: list[Result] = field(default_factory=list)

    def releases_behind(self, result: Result) -> list[Release]:
        """One; or all, for a result of the stack."""
        releases = [each.release for each in self.releases]
        return releases if result.replicate is None else [releases[result.replicate]]

    def outcome_behind(self, result: Result) -> Outcome:
        """For a result that was measured."""
        outcomes = self.stack if result.replicate is None else self.releases[result.replicate].outcomes
        return cast(Outcome, outcomes[result.configuration])

    @property
    def outsiders(self) -> int:
        people = {"trials": self.study.people, "holdout": self.study.holdout_people}.get(self.reference.kind)
        return people.count if people else 0

    @cached_property
    def budget(self) -> BudgetAudit | None:
        """Its declared budget, tested against the membership attacks."""
        if not (declared := self.settings.budgets.get(self.name)):
            return None
        outcomes = [each.outcomes for each in self.releases]
        scores = [
            (present(each.real), present(each.reference))
            # Replicates of separately trained models may together spend more than one budget.
            for replicate in ((*outcomes, self.stack) if declared.one_model else outcomes)
            for configuration, each in replicate.items()
            if isinstance(each, Outcome) and each.kind == "scores" and not (each.peer or each.paired)
            if configuration.proportion == self.settings.proportions[-1]
        ]
        return audit_budget(
            declared,
            scores,
            patients=self.study.people.count,
            replicates=len(outcomes),
            holdout_patients=self.outsiders,
            confidence=self.settings.confidence,
            most_samples=int(np.bincount(self.study.people.units).max()),
        )

    @property
    def evidence(self) -> Evidence:
        """What the verdict rests on."""
        study, reference, releases = self.study, self.reference, self.releases
        refused = [left_out(each) for each in study.refused if each.generator == self.name]
        return Evidence(
            name=self.name,
            results=self.results,
            copies=[each.copies for each in releases],
            patients=study.people.count,
            outsiders=self.outsiders,
            has_genes=bool(study.genes),
            objection=reference.remark if reference.spoils else None,
            outsiders_were_seen=reference.was_seen,
            in_trials=reference.kind == "trials",
            refuted_budget=self.budget.summary if self.budget and self.budget.refuted else None,
            doubts=[doubt for each in releases for doubt in each.release.doubts],
            unattacked=list(dict.fromkeys(name for each in releases for name in each.release.unattacked)),
            failures=[*refused, *(failure for each in releases for failure in each.failures)],
        )


@dataclass(eq=False)
class Details:
    generators: dict[str, GeneratorDetails] = field(default_factory=dict)
    holdout: Reference = field(default_factory=Reference)  # what holds of it for every generator
    outliers: dict[str, Members] = field(default_factory=dict)
    as_copy: Outcomes = field(default_factory=dict)  # the attacks with the cohort itself as the release
    warnings: list[str] = field(default_factory=list)


def left_out(refusal: Refusal) -> str:
    return f"{refusal.label} was not assessed. {refusal.message}"
