"""The columns that give away most."""

from collections.abc import Sequence

import numpy as np

from privacy_core.stats.intervals import excess_of_wins, fisher
from privacy_core.stats.power import SIGNIFICANCE
from privacy_core.stats.results import ColumnLeak, Result
from privacy_core.values import Array

MOST_LISTED = 10


def reused_columns(names: Sequence[str], counts: Array, confidence: float) -> list[ColumnLeak]:
    """`counts` holds for each column: values reused and compared, of real and then of reference patients.

    Among thousands of genes some stand out by chance, so a column must pass Bonferroni's correction.
    """
    reused, compared, others_reused, others = counts
    gain = reused / np.maximum(compared, 1) - others_reused / np.maximum(others, 1)
    gain[others_reused >= others] = 0
    found = []
    for column in np.argsort(-gain, kind="stable")[:MOST_LISTED]:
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
    return list(worst.values())[:MOST_LISTED]
