"""Inference: knowing a patient's genes, read a clinical secret off the nearest synthetic row."""

from functools import partial

import numpy as np

from privacy_core.attacks import explanations
from privacy_core.attacks.inference.guessing import obstacle_to, random_guess, right_guesses, secrets
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.matching.neighbours import neighbours
from privacy_core.attacks.outcome import Configuration, NotMeasured, Outcomes
from privacy_core.attacks.spec import AttackSpec
from privacy_core.values import Array


def attack(encounter: Encounter) -> Outcomes:
    cohort = encounter.cohort
    outcomes: Outcomes = {}
    for name, column in secrets(cohort).items():
        obstacle = obstacle_to(cohort, column)
        baseline = None if obstacle else random_guess(encounter.pool, column)
        for level, share in enumerate(encounter.settings.proportions):
            outcomes[Configuration(SPEC.name, share, secret=name)] = obstacle or encounter.compare(
                "wins", partial(_read_off, column, level), baseline
            )
    return outcomes or {Configuration(SPEC.name): NotMeasured("There is no clinical column to keep secret.")}


def _read_off(column: int, level: int, pool: Pool) -> Array:
    cohort = pool.cohort
    truth = cohort.targets.clinical[column]
    nearest = neighbours(pool, cohort.known, level, 1).within
    wins = nearest.count_between(*right_guesses(pool, column)) / np.maximum(nearest.sizes, 1)
    return np.where(np.isnan(truth) | (nearest.sizes == 0), np.nan, wins)


SPEC = AttackSpec(
    name="inference",
    title="Inference",
    sentence="The attacker knows part of a patient's record, such as their genes, and wins by guessing another "
    "clinical fact from the most similar synthetic row.",
    holds="part of a patient's record",
    leak_kind="attributes",
    finding="An attacker can work out {secret}",
    size="of 100 patients whose value could not otherwise be guessed, {count} are given away",
    cause=explanations.MEMORISED,
    advice=explanations.FIT_INSTEAD,
    run=attack,
    criterion="Inference",
    success_label="Patients guessed right",
    reached_label="Secrets guessed",
    grows_with="known",
    has_secrets=True,
)
