"""Risk within groups of patients. A group is always held against the same group of the reference."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from privacy_core.attacks.outcome import Configuration, NotMeasured, Outcome, Outcomes
from privacy_core.attacks.registry import ATTACKS
from privacy_core.settings import Settings
from privacy_core.stats.estimators import deciding_p_value, estimate, present
from privacy_core.stats.family import corrected, pooled
from privacy_core.stats.results import GroupRisk, Result, strength
from privacy_core.values import Array

SMALLEST_GROUP = 10
_SMALLEST_REFERENCE = 5
_OUTLIER_SHARE = 0.1

# A group's members among the real and among the held-out patients.
Members = tuple[Array, Array]


def headlines(results: Sequence[Result]) -> list[Configuration]:
    """For each attack, the configuration with the best evidence of a leak in the whole cohort."""
    chosen = []
    for attack in ATTACKS:
        if measured := [
            result
            for result in results
            if result.attack == attack and result.success and not (result.linked_to or result.further)
        ]:
            chosen.append(max(measured, key=strength).configuration)
    return chosen


def outlier_groups(real: Array, held_out: Array) -> dict[str, Members]:
    """From each patient's distance to the nearest other: the most isolated tenth, and the rest."""
    count = min(max(round(_OUTLIER_SHARE * len(real)), SMALLEST_GROUP), len(real) // 2)
    threshold = np.sort(real)[-count]
    return {
        "Outliers": (real >= threshold, held_out >= threshold),
        "The rest": (real < threshold, held_out < threshold),
    }


def group_risks(
    column: str,
    groups: Mapping[str, Members],
    replicates: Sequence[Outcomes],
    configurations: Mapping[Configuration, int],
    settings: Settings,
) -> tuple[GroupRisk, ...]:
    """Pooled over replicates, and corrected over this column's tests.

    Each configuration comes with the number it was the best of, since the best of many looks good by chance.
    """
    labels, results, deciding = [], [], []
    for label, members in groups.items():
        for configuration, best_of in configurations.items():
            for trials in replicates:
                outcome = _within(trials.get(configuration, NotMeasured("The attack failed.")), members)
                labels.append(label)
                result = estimate(configuration, outcome, settings.confidence)
                p_value = result.p_value and min(result.p_value * best_of, 1.0)
                results.append(
                    result.model_copy(update={"roc": None, "recognised": None, "p_value": p_value})
                )
                deciding.append(deciding_p_value(outcome, results[-1]))
    by_group: dict[str, list[Result]] = {}
    for label, result in zip(labels, corrected(results, deciding, settings.leak_tolerance), strict=True):
        by_group.setdefault(label, []).append(result)
    return tuple(
        GroupRisk(column=column, group=label, result=result)
        for label, group in by_group.items()
        for result in pooled(group, settings.confidence)
    )


def _within(outcome: Outcome | NotMeasured, members: Members) -> Outcome | NotMeasured:
    if isinstance(outcome, NotMeasured):
        return outcome

    def only(values: Array, chosen: Array = members[0]) -> Array:
        return np.where(chosen, values, np.nan)

    real, reference = (
        only(outcome.real),
        only(outcome.reference, members[0 if outcome.peer or outcome.paired else 1]),
    )
    if len(present(real)) < SMALLEST_GROUP:
        return NotMeasured(f"Too small: fewer than {SMALLEST_GROUP} patients.")
    if len(present(reference)) < _SMALLEST_REFERENCE:
        return NotMeasured(f"Too small: fewer than {_SMALLEST_REFERENCE} such patients to compare with.")
    baseline, matched, favoured = (
        None if values is None else only(values)
        for values in (outcome.baseline, outcome.matched, outcome.favoured_peers)
    )
    return replace(
        outcome, real=real, reference=reference, baseline=baseline, matched=matched, favoured_peers=favoured
    )
