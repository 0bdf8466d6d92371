"""More of a member's standardised profile can be rebuilt from synthetic rows."""

from privacy_core.attacks import explanations
from privacy_core.attacks.membership.subspace import LEAST_SPAN_COLUMNS, subspace_scores
from privacy_core.attacks.spec import MethodSpec

SPEC = MethodSpec(
    name="span",
    title="A blend of synthetic rows",
    sentence="The attacker tries to rebuild the person as a blend of synthetic rows.",
    cause=explanations.SPANNED,
    advice=explanations.ONLY_PROTECTION,
    score=lambda pool, level: subspace_scores(pool)[level]["span"],
    least_numbers=LEAST_SPAN_COLUMNS,
    least_against_peers=40,  # with fewer, all hangs on which few rows make the span
    favour=lambda share: 1 - (1 - share) / 2,  # half as much is left outside the span
)
