"""Singling out by several columns."""

from privacy_core.attacks import explanations
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.outcome import Configuration, Outcomes
from privacy_core.attacks.singling_out.attack import single_out, singling_out_spec


def attack(encounter: Encounter) -> Outcomes:
    return single_out(
        encounter, [Configuration(SPEC.name, width=width) for width in encounter.settings.widths]
    )


SPEC = singling_out_spec(
    name="singling_out_multivariate",
    title="Singling out by several columns",
    sentence="The attacker describes one synthetic row by several of its values, and wins if that fits exactly "
    "one real patient.",
    finding="An attacker can single patients out by several values",
    cause=explanations.MEMORISED,
    run=attack,
    reached_label="Singled out by several",
    grows_with="width",
)
