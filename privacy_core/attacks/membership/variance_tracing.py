"""The release varies more along a member's direction than along an outsider's."""

import numpy as np

from privacy_core.attacks import explanations
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.membership.tracing import traces, tracing_spec
from privacy_core.values import Array


def score(pool: Pool, level: int) -> Array:
    trace = traces(pool)[level]
    return trace.variance / np.maximum(trace.spread, 1e-12)


SPEC = tracing_spec(
    name="variance_tracing",
    title="Tracing by the spread",
    sentence="The attacker, who knows the population well, asks whether the release varies in just the way in "
    "which the person is unusual.",
    cause=explanations.SPANNED,
    advice=explanations.ONLY_PROTECTION,
    score=score,
)
