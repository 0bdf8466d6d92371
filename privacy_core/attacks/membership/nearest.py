"""Members lie closer to their nearest synthetic row."""

from privacy_core.attacks import explanations
from privacy_core.attacks.matching.neighbours import neighbours
from privacy_core.attacks.spec import MethodSpec

SPEC = MethodSpec(
    name="nearest",
    title="A close synthetic row",
    sentence="The attacker looks for a synthetic row that is unusually close to the person.",
    cause=explanations.MEMORISED,
    advice=explanations.FIT_INSTEAD,
    score=lambda pool, level: -neighbours(pool, pool.cohort.profile, level, 1).reach,
    least_numbers=0,
    gives_distances=True,
)
