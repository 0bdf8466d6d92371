"""A member's values lie closer to the nearest value in each synthetic column."""

import numpy as np

from privacy_core.attacks import explanations
from privacy_core.attacks.membership.value_match import matches_in
from privacy_core.attacks.spec import MethodSpec

SPEC = MethodSpec(
    name="value_gap",
    title="Nearly reused values",
    sentence="The attacker measures how nearly each of the person's numbers turns up in the release.",
    cause=explanations.REUSED,
    advice=explanations.FIT_INSTEAD,
    score=lambda pool, level: matches_in(pool).scores[level]["value_gap"],
    gains_from_stacking=True,
    favour=lambda score: score + np.log(2),  # half the gap
)
