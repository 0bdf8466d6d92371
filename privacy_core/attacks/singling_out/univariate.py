"""Singling out by one column."""

from privacy_core.attacks import explanations
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.outcome import Configuration, Outcomes
from privacy_core.attacks.singling_out.attack import single_out, singling_out_spec


def attack(encounter: Encounter) -> Outcomes:
    return single_out(
        encounter, [Configuration(SPEC.name, share) for share in encounter.settings.proportions]
    )


SPEC = singling_out_spec(
    name="singling_out_univariate",
    title="Singling out by one column",
    sentence="The attacker takes a rare value from the release, such as the highest age, and wins if it fits "
    "exactly one real patient.",
    finding="An attacker can single patients out by one value",
    cause=explanations.REUSED,
    run=attack,
    reached_label="Singled out by one value",
    grows_with="columns",
)
