"""More of a member's values occur in the same synthetic column."""

from privacy_core.attacks import explanations
from privacy_core.attacks.membership.value_match import matches_in
from privacy_core.attacks.spec import MethodSpec

SPEC = MethodSpec(
    name="value_reuse",
    title="Reused values",
    sentence="The attacker counts how many of the person's exact numbers turn up in the release.",
    cause=explanations.REUSED,
    advice=explanations.FIT_INSTEAD,
    score=lambda pool, level: matches_in(pool).scores[level]["value_reuse"],
    gains_from_stacking=True,
    favour=lambda share: 2 * share,
)
