"""Ranks the generators, and tests the differences between them."""

import math
from collections.abc import Mapping
from itertools import combinations
from typing import Literal, get_args

from privacy_core.attacks.spec import LEAK_KINDS
from privacy_core.stats.results import Difference, Judgement, Verdict
from privacy_core.stats.score import Score, central_range

_Measure = Literal["privacy_score", "worst_leak"]


def ranks(judgements: Mapping[str, Judgement], scores: Mapping[str, Score | None]) -> dict[str, int]:
    """Ranks by verdict, then the kind of leak, then its size or upper bound, then a complete Privacy Score."""

    def badness(name: str) -> tuple[bool, int, int, float, float]:
        judgement, score = judgements[name], scores[name]
        worst = judgement.worst_leak
        return (
            not (judgement.copied or worst or score),  # what was never assessed cannot leak least
            get_args(Verdict).index(judgement.verdict),
            -[*LEAK_KINDS].index(judgement.leak_kind) if judgement.leak_kind else 0,
            1.0 if worst is None else worst.value if judgement.leak_kind else worst.high,
            -score.estimate.value if score and not score.unscored else 0.0,
        )

    return {name: place for place, name in enumerate(sorted(judgements, key=badness), start=1)}


def differences(
    judgements: Mapping[str, Judgement], scores: Mapping[str, Score | None], confidence: float
) -> tuple[Difference, ...]:
    """Scores differ by a paired bootstrap; worst leaks by combining their intervals (Newcombe, 1998)."""
    found = []
    for pair in combinations(judgements, 2):
        first, second = (scores[name] for name in pair)
        if first and second and not first.unscored and not second.unscored:
            low, high = central_range(first.draws - second.draws, confidence)
            value = first.estimate.value - second.estimate.value
            found.append(_difference(pair, "privacy_score", min(low, value), value, max(high, value)))
        one, other = (judgements[name].worst_leak for name in pair)
        kinds = {judgements[name].leak_kind for name in pair} - {None}
        if one and other and len(kinds) < 2:  # sizes of different kinds count different things
            value = one.value - other.value
            low = value - math.hypot(one.value - one.low, other.high - other.value)
            high = value + math.hypot(one.high - one.value, other.value - other.low)
            found.append(_difference(pair, "worst_leak", low, value, high))
    return tuple(found)


def _difference(
    pair: tuple[str, str], measure: _Measure, low: float, value: float, high: float
) -> Difference:
    first_is_better = (value > 0) == (measure == "privacy_score")
    better = None if low <= 1e-9 and high >= -1e-9 else pair[0 if first_is_better else 1]
    return Difference(
        first=pair[0], second=pair[1], measure=measure, low=low, value=value, high=high, better=better
    )
