"""Plays the chosen membership methods at each proportion."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from privacy_core.attacks import explanations
from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.pool import Pool, smoothing
from privacy_core.attacks.matching.neighbours import profiled
from privacy_core.attacks.outcome import Configuration, NotMeasured, Outcome, Outcomes
from privacy_core.attacks.spec import AttackSpec, MethodSpec
from privacy_core.values import Array

_NAME = "membership"


def attack(methods: Mapping[str, MethodSpec], encounter: Encounter) -> Outcomes:
    def played(method: MethodSpec, level: int) -> Outcome:
        play = partial(scores, method, level)
        favour = method.favour if encounter.cohort.numbers.cuts[level] >= method.least_against_peers else None
        outcome = encounter.compare("scores", play, favour=favour, gives_distances=method.gives_distances)
        if outcome.peer:
            return replace(outcome, allowance=smoothing(encounter.pool))
        return replace(outcome, counts_top=method.exposes_few)

    proportions = encounter.settings.proportions
    return {
        Configuration(_NAME, share, method=name): obstacle_to(encounter.cohort, methods[name], level)
        or played(methods[name], level)
        for name in encounter.settings.membership_methods
        if name in methods
        for level, share in enumerate(proportions)
        if methods[name].every_proportion or share == proportions[-1]
    }


def obstacle_to(cohort: Cohort, method: MethodSpec, level: int) -> NotMeasured | None:
    if not len(cohort.profile.order):
        return NotMeasured("The release has no values for any of the cohort's genes.")
    if cohort.numbers.cuts[level] < method.least_numbers:
        return NotMeasured(
            f"This method needs at least {method.least_numbers} of the known columns to be numbers."
        )
    if method.needs_holdout and not cohort.has_outsiders:
        return NotMeasured(
            "This method needs a usable holdout or trial runs: other real patients cannot stand in."
        )
    reason = method.obstacle(cohort) if method.obstacle else None
    return NotMeasured(reason) if reason else None


def scores(method: MethodSpec, level: int, pool: Pool) -> Array:
    return np.where(profiled(pool.cohort, pool.cohort.profile), method.score(pool, level), np.nan)


def spec_with(methods: Mapping[str, MethodSpec]) -> AttackSpec:
    return AttackSpec(
        name=_NAME,
        title="Membership",
        sentence="The attacker holds a person's profile and asks whether they were in the cohort, which can "
        "itself reveal a diagnosis.",
        holds=MethodSpec.holds,
        leak_kind=MethodSpec.leak_kind,
        finding=MethodSpec.finding,
        cause=explanations.AVERAGED,
        advice=explanations.ONLY_PROTECTION,
        run=partial(attack, methods),
        criterion="Membership",
        success_label="Members told from others (AUC)",
        reached_label="Recognised as a member",
        grows_with="profile",
        is_auc=True,
        scored=False,
        reads_clinical=False,
    )
