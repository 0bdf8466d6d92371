"""Members lie closer to the synthetic mean, under the synthetic covariance (CAMDA health-privacy challenge)."""

from privacy_core.attacks import explanations
from privacy_core.attacks.membership.subspace import subspace_scores
from privacy_core.attacks.spec import MethodSpec

SPEC = MethodSpec(
    name="mahalanobis",
    title="A fit to the release's shape",
    sentence="The attacker asks how well the person fits the overall shape of the release.",
    cause=explanations.SPANNED,
    advice=explanations.ONLY_PROTECTION,
    score=lambda pool, level: subspace_scores(pool)[level]["mahalanobis"],
)
