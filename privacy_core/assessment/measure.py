"""Runs the attacks on every release, doing the work that depends only on the cohort once."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import or_
from typing import Any

from privacy_core.assessment.cohorts import Cohorts
from privacy_core.assessment.details import Details, GeneratorDetails
from privacy_core.assessment.release_steps import ReleaseSteps
from privacy_core.assessment.steps import Steps
from privacy_core.attacks import runner
from privacy_core.attacks.copies.closeness import isolation
from privacy_core.attacks.inputs.cohort import gene_set_places
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.pool import Pool, itself
from privacy_core.attacks.outcome import Outcomes
from privacy_core.attacks.registry import ATTACKS, COPY_CHECKS, SCORED_ATTACKS
from privacy_core.attacks.spec import LEAK_KINDS
from privacy_core.references.reference import Reference
from privacy_core.references.trials import review
from privacy_core.settings import Settings
from privacy_core.stats.family import family_results, family_with_stack
from privacy_core.stats.groups import outlier_groups
from privacy_core.stats.paired import paired
from privacy_core.stats.verdict import strongest_membership
from privacy_core.study.model import Release, Study, TrialReleases

# Enough for the two yardsticks of the Privacy Score, which are shown to two decimals.
_YARDSTICK_PREDICATES = 1_000


def steps_needed(study: Study, settings: Settings) -> int:
    releases = len(study.releases) + sum(len(each.releases) for each in study.trials.values())
    return 2 + releases * ReleaseSteps.count(settings) + 2 * len(study.generators)


def measure(study: Study, settings: Settings, steps: Steps, estimators: Sequence[Any]) -> Details:
    details = Details(
        genes_found={name: len(places) for name, places in gene_set_places(study, settings).items()}
    )
    with closing(Cohorts(study, settings)) as cohorts:
        _survey(study, details, steps, cohorts)
        attacker = _Attacker(study, settings, steps, estimators, cohorts)
        tried = {name: attacker.with_each_reference(name, details.holdout) for name in study.generators}
        for name, every in tried.items():
            for found in every[:]:
                if remark := _distrust(found):
                    found.reference = replace(found.reference, remark=remark, spoils=True, was_seen=True)
                    every.insert(
                        0, attacker.against(name, Reference(remark=remark, spoils=True, was_seen=True))
                    )
            # More evidence must never give a milder answer, whichever reference shows more.
            found = details.generators[name] = min(every, key=_mildness)
            remarks = dict.fromkeys(each.reference.remark for each in every)
            details.warnings += [
                f"{name}: {each}" for each in remarks if each not in (None, details.holdout.remark)
            ]
        for name, found in details.generators.items():
            attacker.remeasure(name, found, details.warnings)
    return details


def _distrust(found: GeneratorDetails) -> str | None:
    near = reduce(or_, (each.nearness for each in found.releases))
    return near.remark(found.reference.kind, shows_leak=any(each.established for each in found.every_result))


def _mildness(found: GeneratorDetails) -> tuple[int, bool]:
    """The place of its worst kind of leak among them all; and whether its reference would let it be cleared."""
    kinds = {ATTACKS[each.attack].leak_kind for each in found.every_result if each.established}
    kinds |= {COPY_CHECKS[name].leak_kind for each in found.releases for name, _ in each.copies or {}}
    worst = min((place for place, kind in enumerate(LEAK_KINDS) if kind in kinds), default=len(LEAK_KINDS))
    return worst, not found.reference.was_seen


@dataclass(frozen=True)
class _Attacker:
    study: Study
    settings: Settings
    steps: Steps
    estimators: Sequence[Any]
    cohorts: Cohorts

    def with_each_reference(self, name: str, holdout: Reference) -> list[GeneratorDetails]:
        """Against its trials and the holdout, as far as they serve; else against peers."""
        trials = self.study.trials.get(name)
        if trials is None:
            return [self.against(name, holdout)]
        if trials.faults:
            remark = f"Its trials cannot be used. {' '.join(dict.fromkeys(trials.faults))}"
            return [self.against(name, replace(holdout, remark=remark, spoils=True))]
        return [self._in_trials(name, trials), *([self.against(name, holdout)] if holdout.usable else [])]

    def against(self, name: str, reference: Reference) -> GeneratorDetails:
        """With a holdout or peers: each of its releases, and then all of them in one table."""
        releases, found = self._releases_of(name), GeneratorDetails(reference)
        for release in releases:
            with self._stepping(release, reference) as steps:
                steps.look_for_copies()
                steps.attack(reference, self.estimators)
                steps.count_reused_values()
            found.releases.append(steps.found)
        with self.steps.step(f"{name}: all replicates together", found.releases[0].failures):
            if len(releases) > 1:
                with self.cohorts.meeting(releases, reference) as encounter:
                    found.stack = reference.adjusted(runner.by_layer(encounter, runner.on_stack))
        outcomes = [each.outcomes for each in found.releases]
        found.results, found.stacked = family_with_stack(outcomes, found.stack, self.settings)
        return found

    def _in_trials(self, name: str, trials: TrialReleases) -> GeneratorDetails:
        """The attacks go against the trials' releases. What is to be shared is searched, scored and compared."""
        found, outgoing, usual, played = GeneratorDetails(Reference("trials")), [], [], []
        fewest_rows = min(each.table.rows for each in (*self._releases_of(name), *trials.releases))
        for release in self._releases_of(name):
            with self._stepping(release, found.reference) as steps:
                steps.look_for_copies()
                steps.doubt_outsiders()
                steps.count_reused_values()
                with steps.step("the Privacy Score"):
                    steps.found.scored = runner.play(steps.encounter, SCORED_ATTACKS)
                    outgoing.append(review.traits(steps.encounter, fewest_rows))
            found.releases.append(steps.found)
        first = found.releases[0]
        for release in trials.releases:
            with self._stepping(release, found.reference) as steps:
                steps.attack(found.reference, self.estimators)
                with steps.step("whether it is like the release"):
                    usual.append(review.traits(steps.encounter, fewest_rows))
            played.append(steps.found)
            first.failures += steps.found.failures
            first.nearness |= steps.found.nearness
        first.outcomes = paired([each.outcomes for each in played], trials.parts)
        for gene_set in played[0].gene_sets:
            first.gene_sets[gene_set] = paired(
                [each.gene_sets.get(gene_set, {}) for each in played], trials.parts
            )
        found.results = family_results([first.outcomes], self.settings)
        if remark := review.objection(outgoing, usual, trials, self.settings.seed):
            found.reference = replace(found.reference, remark=remark, spoils=True)
        return found

    def remeasure(self, name: str, found: GeneratorDetails, warnings: list[str]) -> None:
        """It only qualifies a leak, so it runs only for one, with the method that found it."""
        best, reference = strongest_membership(found.every_result), found.reference
        with self.steps.step(f"{name}: an attacker whose copy is re-measured", warnings):
            if not (best and best.method and self.settings.remeasure_noise):
                return
            attacker = partial(runner.remeasuring, best.method)

            def play(releases: Sequence[Release]) -> Outcomes:
                with self.cohorts.meeting(releases, reference) as encounter:
                    return reference.adjusted(runner.in_layer(encounter, best.layer, attacker))

            if reference.kind == "trials":
                trials = self.study.trials[name]
                outcomes = paired([play([each]) for each in trials.releases], trials.parts)
            else:
                outcomes = play(found.releases_behind(best))
            found.remeasured = family_results([outcomes], self.settings)

    def _releases_of(self, name: str) -> list[Release]:
        return [each for each in self.study.releases if each.generator == name]

    @contextmanager
    def _stepping(self, release: Release, reference: Reference) -> Iterator[ReleaseSteps]:
        with self.cohorts.meeting([release], reference) as encounter:
            yield ReleaseSteps(encounter, self.steps)


def bare_outcomes(study: Study, settings: Settings, attacks: Sequence[str]) -> dict[str, list[Outcomes]]:
    """By generator and replicate: those attacks and nothing else, with any holdout taken on trust."""
    outcomes: dict[str, list[Outcomes]] = {name: [] for name in study.generators}
    with closing(Cohorts(study, settings)) as cohorts:
        for release in study.releases:
            pool = Pool(cohorts.against(release.real, release.holdout, release.table), release.table)
            outcomes[release.generator].append(runner.play(Encounter(pool), attacks))
    return outcomes


def _survey(study: Study, details: Details, steps: Steps, cohorts: Cohorts) -> None:
    """What needs no release."""
    with steps.step("Checking the holdout against the cohort", details.warnings):
        details.holdout = cohorts.review()
        details.warnings += filter(None, [details.holdout.remark])
    with steps.step("Scoring a copy of the cohort, as a yardstick", details.warnings):
        cohort = cohorts.against(study.real, study.holdout if details.holdout_usable else None, study.real)
        details.outliers = outlier_groups(*isolation(cohort))
        details.as_copy = runner.play(Encounter(itself(cohort), _YARDSTICK_PREDICATES), SCORED_ATTACKS)
