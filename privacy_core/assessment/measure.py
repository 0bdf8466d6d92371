"""Runs the attacks on every release, doing the work that depends only on the cohort once."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import or_
from typing import Any

from privacy_core.assessment.cohorts import Cohorts
from privacy_core.assessment.details import Details, GeneratorDetails, ReleaseDetails
from privacy_core.assessment.steps import Steps
from privacy_core.attacks import variants
from privacy_core.attacks.context import Encounter
from privacy_core.attacks.copies.closeness import isolation, views_of
from privacy_core.attacks.gene_counts import at_further_counts, on_gene_set
from privacy_core.attacks.gene_sets import gene_set_places
from privacy_core.attacks.inference import learned
from privacy_core.attacks.membership.value_match import reuse_by_column
from privacy_core.attacks.outcome import Configuration, Copies, NotMeasured, Trials
from privacy_core.attacks.pool import Pool, itself
from privacy_core.attacks.registry import (
    ATTACKS,
    COPY_CHECKS,
    INFERENCE,
    MEMBERSHIP,
    SCORED_ATTACKS,
)
from privacy_core.attacks.spec import LEAK_KINDS
from privacy_core.settings import Settings
from privacy_core.stats.columns import reused_columns
from privacy_core.stats.copies import distinct
from privacy_core.stats.family import family_results, family_with_stack
from privacy_core.stats.groups import outlier_groups
from privacy_core.stats.holdout.review import HoldoutReview
from privacy_core.stats.holdout.seen import nearness
from privacy_core.stats.verdict import strongest_membership
from privacy_core.study.model import Release, Study

# Enough for the two yardsticks of the Privacy Score, which are shown to two decimals.
_YARDSTICK_PREDICATES = 1_000


def steps_needed(study: Study, settings: Settings) -> int:
    each = len(COPY_CHECKS) + len(settings.attacks) + 5 + len(settings.gene_sets)
    return 2 + len(study.releases) * each + 2 * len(study.generators)


def measure(study: Study, settings: Settings, steps: Steps, estimators: Sequence[Any]) -> Details:
    details = Details(
        genes_found={name: len(places) for name, places in gene_set_places(study, settings).items()}
    )
    with closing(Cohorts(study, settings)) as cohorts:
        _survey(study, details, steps, cohorts)
        attacker = _Attacker(study, settings, steps, estimators, cohorts)
        details.generators = {name: attacker.generator(name, details.holdout) for name in study.generators}
        for name, found in details.generators.items():
            if remark := _distrust(found):
                alone = attacker.generator(name, HoldoutReview(remark=remark, spoils=True, was_seen=True))
                found.holdout = replace(found.holdout, remark=remark, spoils=True, was_seen=True)
                # More evidence must never give a milder answer, whichever reference shows more.
                details.generators[name] = min(alone, found, key=_mildness)
                details.warnings.append(f"{name}: {remark}")
        for name, found in details.generators.items():
            attacker.remeasure(name, found, details.warnings)
    return details


def _distrust(found: GeneratorDetails) -> str | None:
    near = reduce(or_, (each.nearness for each in found.releases))
    return near.remark(holdout_shows_leak=any(each.established for each in found.every_result))


def _mildness(found: GeneratorDetails) -> int:
    """The place of its worst kind of leak among them all."""
    kinds = {ATTACKS[each.attack].leak_kind for each in found.every_result if each.established}
    kinds |= {COPY_CHECKS[name].leak_kind for each in found.releases for name, _ in each.copies or {}}
    return min((place for place, kind in enumerate(LEAK_KINDS) if kind in kinds), default=len(LEAK_KINDS))


@dataclass(frozen=True)
class _Attacker:
    study: Study
    settings: Settings
    steps: Steps
    estimators: Sequence[Any]
    cohorts: Cohorts

    def generator(self, name: str, holdout: HoldoutReview) -> GeneratorDetails:
        """Each of its releases, and then all of them in one table."""
        releases = [each for each in self.study.releases if each.generator == name]
        found = GeneratorDetails(holdout, [self._release(each, holdout) for each in releases])
        with self.steps.step(f"{name}: all replicates together", found.releases[0].failures):
            if len(releases) > 1:
                with self.cohorts.meeting(releases, holdout) as encounter:
                    found.stack = holdout.adjusted(variants.by_layer(encounter, variants.on_stack))
        trials = [each.trials for each in found.releases]
        found.results, found.stacked = family_with_stack(trials, found.stack, self.settings)
        return found

    def remeasure(self, name: str, found: GeneratorDetails, warnings: list[str]) -> None:
        """It only qualifies a leak, so it runs only for one, with the method that found it."""
        best = strongest_membership(found.every_result)
        with self.steps.step(f"{name}: an attacker whose copy is re-measured", warnings):
            if best and best.method and self.settings.remeasure_noise:
                with self.cohorts.meeting(found.releases_behind(best), found.holdout) as encounter:
                    trials = variants.in_layer(
                        encounter, best.layer, partial(variants.remeasuring, best.method)
                    )
                found.remeasured = family_results([found.holdout.adjusted(trials)], self.settings)

    def _release(self, release: Release, holdout: HoldoutReview) -> ReleaseDetails:
        with self.cohorts.meeting([release], holdout) as encounter:
            found = _attack(encounter, holdout, self.steps, self.estimators)
            for name, places in gene_set_places(self.study, self.settings).items():
                with self.steps.step(f"{release.label}: gene set {name}", found.warnings):
                    found.gene_sets[name] = holdout.adjusted(on_gene_set(encounter, places))
        return found


def bare_trials(study: Study, settings: Settings, attacks: Sequence[str]) -> dict[str, list[Trials]]:
    """By generator and replicate: those attacks and nothing else, with any holdout taken on trust."""
    trials: dict[str, list[Trials]] = {name: [] for name in study.generators}
    with closing(Cohorts(study, settings)) as cohorts:
        for release in study.releases:
            pool = Pool(cohorts.against(release.real, release.holdout, release.table), release.table)
            trials[release.generator].append(variants.play(Encounter(pool), attacks))
    return trials


def _survey(study: Study, details: Details, steps: Steps, cohorts: Cohorts) -> None:
    """What needs no release."""
    with steps.step("Checking the holdout against the cohort", details.warnings):
        details.holdout = cohorts.review()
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
            trials = variants.by_layer(encounter, partial(variants.play, attacks=[name]))
        found.trials |= trials or {Configuration(name): NotMeasured(found.failures[-1])}
    with step("whether the generator saw the holdout"):
        if cohort.has_holdout:
            found.nearness = nearness(encounter)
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
