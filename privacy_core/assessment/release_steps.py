"""The steps against one release. A step that fails is noted, and the others still run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

from privacy_core.assessment.details import ReleaseDetails
from privacy_core.assessment.steps import Steps
from privacy_core.attacks import runner
from privacy_core.attacks.copies.close_row import closeness_by_view
from privacy_core.attacks.gene_counts import at_further_counts, on_gene_set
from privacy_core.attacks.inference import learned
from privacy_core.attacks.inputs.cohort import gene_set_places
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.membership.value_match import reuse_by_column
from privacy_core.attacks.outcome import Configuration, Copies, NotMeasured, Outcomes
from privacy_core.attacks.registry import ATTACKS, COPY_CHECKS, INFERENCE, MEMBERSHIP
from privacy_core.references.reference import Reference
from privacy_core.references.seen import nearness
from privacy_core.settings import Settings
from privacy_core.stats.findings import distinct
from privacy_core.stats.groups import reused_columns


class ReleaseSteps:
    """The steps against one release, which fill in `found`."""

    def __init__(self, encounter: Encounter, steps: Steps):
        self.encounter, self._steps, self.found = encounter, steps, ReleaseDetails(encounter.file)

    @staticmethod
    def count(settings: Settings) -> int:
        return len(COPY_CHECKS) + len(settings.attacks) + len(settings.gene_sets) + 5

    @contextmanager
    def step(self, name: str, faults: list[str] | None = None) -> Iterator[None]:
        cohort = self.encounter.cohort
        # The cohort's large workings are kept for the next release, so a lone release need not keep them.
        is_lone = len(cohort.study.releases) == 1 and not cohort.study.trials
        doing = f"{self.encounter.file.label}: {name}"
        with (
            cohort.memo.last_use() if is_lone else nullcontext(),
            self._steps.step(doing, self.found.failures if faults is None else faults),
        ):
            yield

    def look_for_copies(self) -> None:
        encounter, copies = self.encounter, Copies()
        for name, check in COPY_CHECKS.items():
            with self.step(f"looking for {check.title.lower()}"):
                copies |= runner.check_copies(encounter, name)
                self.found.closeness = closeness_by_view(encounter, ranked=False)[0]
        self.found.copies = distinct(copies)

    def attack(self, reference: Reference, estimators: Sequence[Any]) -> None:
        """Plays every attack, and keeps the outcomes that are compared with the reference."""
        encounter, settings, found, outcomes = self.encounter, self.encounter.settings, self.found, Outcomes()
        for name in settings.attacks:
            played: Outcomes = {}
            with self.step(ATTACKS[name].title.lower()):
                played = runner.by_layer(encounter, partial(runner.play, attacks=[name]))
            outcomes |= played or {Configuration(name): NotMeasured(found.failures[-1])}
        self.check_outsiders()
        with self.step("between layers"):
            outcomes |= runner.between_layers(encounter)
        with self.step("further inference"):
            outcomes |= runner.guess_genes(encounter)
            if estimators and INFERENCE.name in settings.attacks:
                outcomes |= runner.in_layer(encounter, None, partial(learned.attack, estimators=estimators))
        with self.step("attackers who hold only a few genes"):
            outcomes = runner.by_layer(encounter, at_further_counts) | outcomes
        found.outcomes = reference.adjusted(outcomes)
        for name, places in gene_set_places(encounter.cohort.study, settings).items():
            with self.step(f"gene set {name}", found.warnings):
                found.gene_sets[name] = reference.adjusted(on_gene_set(encounter, places))

    def check_outsiders(self) -> None:
        with self.step("whether the generator saw its outsiders"):
            if self.encounter.cohort.has_outsiders:
                self.found.nearness = nearness(self.encounter)

    def count_reused_values(self) -> None:
        settings = self.encounter.settings
        with self.step("columns whose values are reused"):
            if MEMBERSHIP.name in settings.attacks:
                self.found.reused = reused_columns(*reuse_by_column(self.encounter), settings.confidence)
