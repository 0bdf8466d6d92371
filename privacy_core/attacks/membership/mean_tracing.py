"""The release's mean leans towards each member."""

from privacy_core.attacks import explanations
from privacy_core.attacks.membership.tracing import traces, tracing_spec

SPEC = tracing_spec(
    name="mean_tracing",
    title="Tracing by the mean",
    sentence="The attacker, who knows the population well, asks whether the release's averages lean "
    "towards the person.",
    cause=explanations.AVERAGED,
    advice=explanations.ONLY_PROTECTION,
    score=lambda pool, level: traces(pool)[level].mean,
)
