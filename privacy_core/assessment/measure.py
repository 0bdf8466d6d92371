"""Runs the attacks on every release, doing the work that depends only on the cohort once."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from privacy_core.assessment.cohorts import Cohorts
from privacy_core.assessment.details import Details, GeneratorDetails
from privacy_core.assessment.release_steps import ReleaseSteps
from privacy_core.assessment.steps import Steps
from privacy_core.attacks import runner
from privacy_core.attacks.copies.spacing import isolation
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.pool import itself
from privacy_core.attacks.outcome import Outcomes
from privacy_core.attacks.registry import SCORED_ATTACKS
from privacy_core.references.reference import Reference
from privacy_core.references.seen import seen_remark
from privacy_core.references.trials import review
from privacy_core.settings import Settings
from privacy_core.stats.family import family_results
from privacy_core.stats.groups import outlier_groups
from privacy_core.stats.paired import paired
from privacy_core.stats.verdict import judge, strongest_membership
from privacy_core.study.model import Release, Study, TrialReleases

# Enough for the two yardsticks of the Privacy Score, which are shown to two decimals.
_YARDSTICK_PREDICATES = 1_000


def steps_needed(study: Study, settings: Settings) -> int:
    releases = len(study.releases) + sum(len(each.releases) for each in study.trials.values())
    return 2 + releases * ReleaseSteps.count(settings) + 2 * len(study.generators)


def measure(study: Study, settings: Settings, steps: Steps, estimators: Sequence[Any]) -> Details:
    """Attacks each generator against each of its references, and keeps the one that shows the most."""
    details = Details()
    with closing(Cohorts(study, settings)) as cohorts:
        _review_cohort(study, details, steps, cohorts)
        attacker, holdout = _Attacker(study, settings, steps, estimators, cohorts), details.holdout
        # Like passes run together, as they share the work on the cohort.
        tried = {name: attacker.with_each_reference(name, holdout) for name in study.generators}
        for name, every in tried.items():
            attacker.add_peers_where_in_doubt(every)
            details.generators[name] = min(every, key=_mildness) if len(every) > 1 else every[0]
            remarks = dict.fromkeys(each.reference.remark for each in every)
            details.warnings += [f"{name}: {each}" for each in remarks if each not in (None, holdout.remark)]
        for found in details.generators.values():
            attacker.remeasure(found, details.warnings)
    for name in (refusal.generator for refusal in study.refused):
        details.generators.setdefault(name, GeneratorDetails(name, study, settings, holdout))
    served = [
        each.reference for every in tried.values() for each in every if each.reference.kind == "holdout"
    ]
    if served and all(each.was_seen for each in served):
        details.holdout = Reference(remark=served[0].remark)
    return details


def _mildness(found: GeneratorDetails) -> tuple[list[float], bool]:
    """More evidence must never give a milder answer: larger leaks of worse kinds come first, then suspicion."""
    risks = judge(found.evidence, found.settings).risks
    sizes = [-risk.value if risk and risk.established else 1 for _, risk in risks]
    return sizes, not found.evidence.may_hide_a_leak


@dataclass(frozen=True)
class _Attacker:
    study: Study
    settings: Settings
    steps: Steps
    estimators: Sequence[Any]
    cohorts: Cohorts

    def with_each_reference(self, name: str, holdout: Reference) -> list[GeneratorDetails]:
        """Attacks a generator against its trials and the holdout, as far as they serve; else against peers."""
        trials = self.study.trials.get(name)
        if trials is None:
            return [self.against(name, holdout)]
        if trials.faults:
            remark = f"Its trials cannot be used. {' '.join(dict.fromkeys(trials.faults))}"
            return [self.against(name, replace(holdout, remark=remark, spoils=True))]
        return [self._in_trials(name, trials), *([self.against(name, holdout)] if holdout.usable else [])]

    def add_peers_where_in_doubt(self, tried: list[GeneratorDetails]) -> None:
        """Outsiders who were seen, or trials of another generator, would hide what shows without them."""
        for found in tried[:]:
            reference, signs = found.reference, {sign for each in found.releases for sign in each.nearness}
            shows_leak = any(each.established for each in found.results)
            if remark := seen_remark(signs, reference.kind, shows_leak=shows_leak):
                found.reference = replace(reference, remark=remark, spoils=True, was_seen=True)
                tried.insert(
                    0, self.against(found.name, Reference(remark=remark, spoils=True, was_seen=True))
                )
            elif reference.kind == "trials" and reference.spoils:
                tried.append(self.against(found.name, replace(reference, kind="peer")))

    def against(self, name: str, reference: Reference) -> GeneratorDetails:
        """Attacks each of a generator's releases, and then all in one table, with a holdout or peers."""
        releases, found = (
            self._releases_of(name),
            GeneratorDetails(name, self.study, self.settings, reference),
        )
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
        found.results = family_results([each.outcomes for each in found.releases], self.settings, found.stack)
        return found

    def _in_trials(self, name: str, trials: TrialReleases) -> GeneratorDetails:
        """Attacks the trials' releases. The release to be shared is searched, scored and compared with them."""
        found = GeneratorDetails(name, self.study, self.settings, Reference("trials"))
        outgoing, usual, played = [], [], []
        fewest_rows = min(each.table.rows for each in (*self._releases_of(name), *trials.releases))
        for release in self._releases_of(name):
            with self._stepping(release, found.reference) as steps:
                steps.look_for_copies()
                steps.check_outsiders()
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
            first.warnings += steps.found.warnings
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

    def remeasure(self, found: GeneratorDetails, warnings: list[str]) -> None:
        """Repeats the method that found a membership leak, for an attacker whose copy is noisy."""
        best, reference = strongest_membership(found.results), found.reference
        with self.steps.step(f"{found.name}: an attacker whose copy is re-measured", warnings):
            if not (best and best.method and self.settings.remeasure_noise):
                return
            attacker = partial(runner.remeasuring, best.method)

            def play(releases: Sequence[Release]) -> Outcomes:
                with self.cohorts.meeting(releases, reference) as encounter:
                    return reference.adjusted(runner.in_layer(encounter, best.layer, attacker))

            if reference.kind == "trials":
                trials = self.study.trials[found.name]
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
    """Plays only those attacks, with any holdout taken on trust. The outcomes are by generator and replicate."""
    outcomes: dict[str, list[Outcomes]] = {name: [] for name in study.generators}
    with closing(Cohorts(study, settings)) as cohorts:
        for release in study.releases:
            with cohorts.meeting([release], Reference("holdout")) as encounter:
                outcomes[release.generator].append(runner.play(encounter, attacks))
    return outcomes


def _review_cohort(study: Study, details: Details, steps: Steps, cohorts: Cohorts) -> None:
    """Does what needs no release: the holdout's review, the outliers and the Privacy Score's yardsticks."""
    with steps.step("Checking the holdout against the cohort", details.warnings):
        details.holdout = cohorts.review()
        details.warnings += filter(None, [details.holdout.remark])
    with steps.step("Scoring a copy of the cohort, as a yardstick", details.warnings):
        cohort = cohorts.against(study.real, study.holdout if details.holdout.usable else None, study.real)
        details.outliers = outlier_groups(*isolation(cohort))
        details.as_copy = runner.play(Encounter(itself(cohort), _YARDSTICK_PREDICATES), SCORED_ATTACKS)
