"""One synthetic row lies far out along a member's direction."""

import numpy as np

from privacy_core.attacks import explanations
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.membership.tracing import traces, tracing_spec
from privacy_core.values import Array


def score(pool: Pool, level: int) -> Array:
    trace = traces(pool)[level]
    return (trace.highest - trace.mean) / np.sqrt(np.maximum(trace.variance, 1e-12))


SPEC = tracing_spec(
    name="peak",
    title="One telling row",
    sentence="The attacker, who knows the population well, looks for one synthetic row that is unusual in just "
    "the way the person is.",
    cause=explanations.MEMORISED,
    advice=explanations.FIT_INSTEAD,
    score=score,
    exposes_few=True,
)
