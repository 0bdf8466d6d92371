"""Runs the attacks on every release, doing the work that depends only on the cohort once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from typing import Any

import numpy as np

from privacy_core.assessment.details import Details, ReleaseDetails, Stack
from privacy_core.assessment.steps import Steps
from privacy_core.attacks import variants
from privacy_core.attacks.cohort import Cohort, cohort_of, side_by_side
from privacy_core.attacks.context import Encounter
from privacy_core.attacks.copies.closeness import isolation
from privacy_core.attacks.copies.manner import views_of
from privacy_core.attacks.gene_counts import at_further_counts, on_gene_set
from privacy_core.attacks.gene_sets import gene_set_places
from privacy_core.attacks.inference import learned
from privacy_core.attacks.membership.value_match import reuse_by_column
from privacy_core.attacks.outcome import Configuration, Copies, NotMeasured, Trials
from privacy_core.attacks.parts import usable_columns
from privacy_core.attacks.pool import Pool, itself
from privacy_core.attacks.registry import (
    ATTACKS,
    COPY_CHECKS,
    INFERENCE,
    MEMBERSHIP,
    SCORED_ATTACKS,
)
from privacy_core.settings import Settings
from privacy_core.stats.columns import reused_columns
from privacy_core.stats.copies import distinct
from privacy_core.stats.family import family_results, family_with_stack
from privacy_core.stats.groups import outlier_groups
from privacy_core.stats.holdout.review import HoldoutReview, review_holdout
from privacy_core.stats.verdict import strongest_membership
from privacy_core.study.model import Release, Study, Table

# Enough for the two yardsticks of the Privacy Score, which are shown to two decimals.
_YARDSTICK_PREDICATES = 1_000


class Cohorts:
    """Hands out the cohort as a release is compared with it, and keeps the last one for the next release."""

    def __init__(self, study: Study, settings: Settings):
        self._study, self._settings = study, settings
        self._last: tuple[Table | None, Cohort] | None = None

    def against(self, real: Table, holdout: Table | None, release: Table) -> Cohort:
        usable = usable_columns(real, release)
        if self._last:
            last_holdout, last = self._last
            if last.real is real and last_holdout is holdout and np.array_equal(last.usable, usable):
                return last
        self.close()
        self._last = holdout, cohort_of(self._study, self._settings, real, holdout, usable)
        return self._last[1]

    def close(self) -> None:
        if self._last:
            self._last[1].memo.clear()
        self._last = None


def steps_needed(study: Study, settings: Settings) -> int:
    each = len(COPY_CHECKS) + len(settings.attacks) + 4 + len(settings.gene_sets)
    return 2 + len(study.releases) * each + len(_replicated(study)) + len(study.generators)


def measure(study: Study, settings: Settings, steps: Steps, estimators: Sequence[Any]) -> Details:
    details = Details()
    with closing(Cohorts(study, settings)) as cohorts:

        def encounter_with(release: Release, table: Table) -> Encounter:
            holdout = release.holdout if details.holdout_usable else None
            return Encounter(Pool(cohorts.against(release.real, holdout, table), table), release=release)

        _survey(study, details, steps, cohorts)
        gene_sets = gene_set_places(study, settings)
        details.genes_found = {name: len(places) for name, places in gene_sets.items()}
        for release in study.releases:
            encounter = encounter_with(release, release.table)
            found = _attack(encounter, details.holdout, steps, estimators)
            details.releases.append(found)
            for name, places in gene_sets.items():
                with steps.step(f"{release.label}: gene set {name}", details.warnings):
                    found.gene_sets[name] = details.holdout.adjusted(on_gene_set(encounter, places))
            encounter.pool.memo.clear()

        def stack_of(name: str) -> Encounter:
            releases = [each.release for each in details.of(name)]
            return encounter_with(releases[0], side_by_side([each.table for each in releases]))

        for name in _replicated(study):
            with steps.step(f"{name}: all replicates together", details.of(name)[0].failures):
                encounter = stack_of(name)
                details.stacks[name] = Stack(
                    details.holdout.adjusted(variants.by_layer(encounter, variants.on_stack))
                )
                encounter.pool.memo.clear()
        for name in study.generators:
            releases, stack = details.of(name), details.stacks.get(name, Stack())
            results, stacked = family_with_stack([each.trials for each in releases], stack.trials, settings)
            details.families[name], best = (results, stacked), strongest_membership([*results, *stacked])
            # Re-measuring only qualifies a leak, so it is spared where there is none.
            with steps.step(f"{name}: an attacker whose copy is re-measured", details.warnings):
                if best and best.method and settings.remeasure_noise:
                    release = releases[best.replicate or 0].release
                    encounter = (
                        stack_of(name) if best.replicate is None else encounter_with(release, release.table)
                    )
                    trials = variants.in_layer(
                        encounter, best.layer, partial(variants.remeasuring, best.method)
                    )
                    details.remeasured[name] = family_results([details.holdout.adjusted(trials)], settings)
                    encounter.pool.memo.clear()
    return details


def bare_trials(study: Study, settings: Settings, attacks: Sequence[str]) -> dict[str, list[Trials]]:
    """By generator and replicate: those attacks and nothing else, with any holdout taken on trust."""
    trials: dict[str, list[Trials]] = {name: [] for name in study.generators}
    with closing(Cohorts(study, settings)) as cohorts:
        for release in study.releases:
            pool = Pool(cohorts.against(release.real, release.holdout, release.table), release.table)
            trials[release.generator].append(variants.play(Encounter(pool), attacks))
    return trials


def _replicated(study: Study) -> list[str]:
    return [name for name, count in Counter(each.generator for each in study.releases).items() if count > 1]


def _survey(study: Study, details: Details, steps: Steps, cohorts: Cohorts) -> None:
    """What needs no release."""
    with steps.step("Checking the holdout against the cohort", details.warnings):
        if study.holdout is not None:
            details.holdout = review_holdout(cohorts.against(study.real, study.holdout, study.real))
            details.warnings += filter(None, [details.holdout.remark])
    with steps.step("Scoring a copy of the cohort, as a yardstick", details.warnings):
        cohort = cohorts.against(study.real, study.holdout if details.holdout_usable else None, study.real)
        details.outliers = outlier_groups(*isolation(cohort))
        details.as_copy = variants.play(Encounter(itself(cohort), _YARDSTICK_PREDICATES), SCORED_ATTACKS)


def _attack(
    encounter: Encounter, holdout: HoldoutReview, steps: Steps, estimators: Sequence[Any]
) -> ReleaseDetails:
    found, settings, cohort = ReleaseDetails(encounter.file), encounter.settings, encounter.cohort

    @contextmanager
    def step(name: str) -> Iterator[None]:
        # The cohort's large workings are kept for the next release, so a lone release need not keep them.
        freeing = cohort.memo.last_use() if len(cohort.study.releases) == 1 else nullcontext()
        with freeing, steps.step(f"{encounter.file.label}: {name}", found.failures):
            yield

    copies: Copies = {}
    for name, check in COPY_CHECKS.items():
        with step(f"looking for {check.title.lower()}"):
            copies |= variants.check_copies(encounter, name)
            found.closeness = views_of(encounter)[0]
    found.copies = distinct(copies) if copies else None
    for name in settings.attacks:
        trials: Trials = {}
        with step(ATTACKS[name].title.lower()):
            trials = variants.by_layer(encounter, ATTACKS[name].run)
        found.trials |= trials or {Configuration(name): NotMeasured(found.failures[-1])}
    with step("between layers"):
        found.trials |= variants.between_layers(encounter)
    with step("further inference"):
        found.trials |= variants.guess_genes(encounter)
        if estimators and INFERENCE.name in settings.attacks:
            found.trials |= variants.in_layer(encounter, None, partial(learned.attack, estimators=estimators))
    with step("columns whose values are reused"):
        if MEMBERSHIP.name in settings.attacks:
            found.reused = reused_columns(*reuse_by_column(encounter), settings.confidence)
    with step("attackers who hold only a few genes"):
        found.trials = variants.by_layer(encounter, at_further_counts) | found.trials
    found.trials = holdout.adjusted(found.trials)
    return found
