"""Where the risk lies: in which groups of patients, and through which columns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from privacy_core.attacks.outcome import PER_PATIENT, Configuration, NotMeasured, Outcome, Outcomes
from privacy_core.attacks.registry import ATTACKS
from privacy_core.settings import Settings
from privacy_core.stats.estimators import deciding_p_value, estimate, present
from privacy_core.stats.family import corrected, pooled
from privacy_core.stats.intervals import excess_of_wins, fisher
from privacy_core.stats.power import SIGNIFICANCE
from privacy_core.stats.results import ColumnLeak, GroupRisk, Result, strongest
from privacy_core.values import Array

SMALLEST_GROUP = 10
_SMALLEST_REFERENCE = 5
_OUTLIER_SHARE = 0.1
_MOST_LISTED = 10

# A group's members among the real and among the held-out patients.
Members = tuple[Array, Array]


def headlines(results: Sequence[Result]) -> list[Configuration]:
    """For each attack, the configuration with the best evidence of a leak in the whole cohort."""
    measured = [result for result in results if result.success and not (result.linked_to or result.further)]
    best = (strongest(result for result in measured if result.attack == attack) for attack in ATTACKS)
    return [result.configuration for result in best if result]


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
    """Each group against the same group of the reference, pooled over replicates and corrected over the tests.

    Each configuration comes with the number it was the best of, since the best of many looks good by chance.
    """
    results, deciding = [], []
    for members, (configuration, best_of), outcomes in product(
        groups.values(), configurations.items(), replicates
    ):
        outcome = _within(outcomes.get(configuration, NotMeasured("The attack failed.")), members)
        result = estimate(configuration, outcome, settings.confidence)
        p_value = result.p_value and min(result.p_value * best_of, 1.0)
        results.append(result.model_copy(update={"roc": None, "recognised": None, "p_value": p_value}))
        deciding.append(deciding_p_value(outcome, results[-1]))
    results, size = (
        corrected(results, deciding, settings.leak_tolerance),
        len(configurations) * len(replicates),
    )
    return tuple(
        GroupRisk(column=column, group=label, result=result)
        for place, label in enumerate(groups)
        for result in pooled(results[place * size : (place + 1) * size], settings.confidence)
    )


def _within(outcome: Outcome | NotMeasured, members: Members) -> Outcome | NotMeasured:
    if isinstance(outcome, NotMeasured):
        return outcome
    kept: dict[str, Any] = {}
    for field in PER_PATIENT:
        is_held_out = field == "reference" and not (outcome.peer or outcome.paired)
        if (values := getattr(outcome, field)) is not None:
            kept[field] = np.where(members[1] if is_held_out else members[0], values, np.nan)
    if len(present(kept["real"])) < SMALLEST_GROUP:
        return NotMeasured(f"Too small: fewer than {SMALLEST_GROUP} patients.")
    if len(present(kept["reference"])) < _SMALLEST_REFERENCE:
        return NotMeasured(f"Too small: fewer than {_SMALLEST_REFERENCE} such patients to compare with.")
    return replace(outcome, **kept)


def reused_columns(names: Sequence[str], counts: Array, confidence: float) -> list[ColumnLeak]:
    """`counts` holds for each column: values reused and compared, of real and then of reference patients.

    Among thousands of genes some stand out by chance, so a column must pass Bonferroni's correction.
    """
    reused, compared, others_reused, others = counts
    gain = reused / np.maximum(compared, 1) - others_reused / np.maximum(others, 1)
    gain[others_reused >= others] = 0
    found = []
    for column in np.argsort(-gain, kind="stable")[:_MOST_LISTED]:
        if gain[column] > 0 and fisher(*counts[:, column]) < SIGNIFICANCE / len(names):
            excess = excess_of_wins(
                reused[column], compared[column], others_reused[column], others[column], confidence
            )
            found.append(ColumnLeak(column=names[column], through="value_reuse", excess=excess))
    return found


def leakiest_columns(pooled: Sequence[Result], reused: Sequence[ColumnLeak]) -> tuple[ColumnLeak, ...]:
    """Secrets whose excess is clear of 0 when the attacker knows most, then columns whose values are reused."""
    most = max((result.proportion or 0 for result in pooled if result.secret), default=0)
    secrets = [
        ColumnLeak(column=result.secret, through="inference", excess=result.excess)
        for result in pooled
        if result.secret and result.method is None and result.layer is None and result.proportion == most
        if result.excess and result.excess.low > 0
    ]
    return (*_worst(secrets), *_worst(reused))


def _worst(leaks: Sequence[ColumnLeak]) -> list[ColumnLeak]:
    worst: dict[str, ColumnLeak] = {}
    for leak in sorted(leaks, key=lambda leak: -leak.excess.value):
        worst.setdefault(leak.column, leak)
    return list(worst.values())[:_MOST_LISTED]
