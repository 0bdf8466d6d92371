"""Linkability: do a patient's clinical record and their genes, held apart, lead to the same synthetic row?"""

import numpy as np
from scipy.special import gammaln

from privacy_core.attacks import explanations
from privacy_core.attacks.inputs.cohort import Part
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.matching.neighbours import Neighbours, neighbours, nothing_known
from privacy_core.attacks.outcome import Configuration, NotMeasured, Outcome, Outcomes
from privacy_core.attacks.spec import AttackSpec
from privacy_core.values import Array


def attack(encounter: Encounter) -> Outcomes:
    cohort = encounter.cohort
    configurations = [Configuration(SPEC.name, share) for share in encounter.settings.proportions]
    if obstacle := nothing_known(cohort):
        return dict.fromkeys(configurations, NotMeasured(obstacle))
    if not len(cohort.rest.order):
        return dict.fromkeys(configurations, NotMeasured("There are no clinical columns to link to."))
    return {
        each: between(encounter, cohort.rest, cohort.known, level)
        for level, each in enumerate(configurations)
    }


def between(encounter: Encounter, first: Part, second: Part, level: int = -1) -> Outcome | NotMeasured:
    """Links all of the first part to the second at its `level`-th cut."""
    cohort, rows, k = encounter.cohort, encounter.pool.table.rows, encounter.settings.neighbours
    if k >= min(rows, cohort.patients):
        return NotMeasured(f"The tables have too few rows for {k} neighbours.")

    def play(pool: Pool) -> Array:
        return _chance_of_link(neighbours(pool, first, -1, k), neighbours(pool, second, level, k), k)

    by_chance = 1 - np.exp(_log_choose(rows - k, k) - _log_choose(rows, k))
    return encounter.compare("wins", play, np.full(cohort.targets.rows, by_chance))


def _chance_of_link(first: Neighbours, second: Neighbours, k: int) -> Array:
    """The chance that the two sets of k share a row, when each fills its last places at random from its ties."""
    ties = [half.within.sizes - half.sure.sizes for half in (first, second)]
    places = [k - half.sure.sizes for half in (first, second)]
    sure_in_both = first.sure.count_shared(second.sure)
    sure_in_first = first.sure.count_shared(second.within) - sure_in_both  # and tied in the second
    sure_in_second = second.sure.count_shared(first.within) - sure_in_both
    contested = first.within.count_shared(second.within) - sure_in_both - sure_in_first - sure_in_second
    # Tied rows that the other half does not hold at all, and those it may have drawn.
    free_first, free_second = ties[0] - sure_in_second - contested, ties[1] - sure_in_first
    measured = ~np.isnan(first.reach + second.reach)
    ways = np.where(measured, _log_choose(ties[0], places[0]) + _log_choose(ties[1], places[1]), 0)
    apart = sum(
        np.exp(
            _log_choose(contested, drawn)
            + _log_choose(free_first, places[0] - drawn)
            + _log_choose(free_second - drawn, places[1])
            - ways
        )
        for drawn in range(min(k, contested.max()) + 1)
    )
    linked = np.where(sure_in_both > 0, 1.0, np.round(1 - apart, 10))
    return np.where(measured, np.clip(linked, 0, 1), np.nan)


def _log_choose(n: Array | int, k: Array | int) -> Array:
    possible = (np.asarray(k) >= 0) & (np.asarray(k) <= n)
    n, k = np.where(possible, n, 0), np.where(possible, k, 0)
    return np.where(possible, gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1), -np.inf)


SPEC = AttackSpec(
    name="linkability",
    title="Linkability",
    sentence="The attacker holds two parts of a patient's record apart, such as their genes and their clinical "
    "values, and wins if the release ties the two together.",
    holds="two separate parts of patients' records",
    leak_kind="attributes",
    finding="An attacker can join two halves of a person's record",
    size="of 100 patients, {count} are linked",
    cause=explanations.MEMORISED,
    advice=explanations.FIT_INSTEAD,
    run=attack,
    criterion="Linkability",
    success_label="Patients linked",
    reached_label="Linked",
    grows_with="known",
)
