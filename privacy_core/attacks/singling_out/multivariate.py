"""Singling out by several columns."""

from privacy_core.attacks import explanations
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.outcome import Configuration, Outcomes
from privacy_core.attacks.singling_out.attack import single_out
from privacy_core.attacks.spec import AttackSpec


def attack(encounter: Encounter) -> Outcomes:
    return single_out(
        encounter, [Configuration(SPEC.name, width=width) for width in encounter.settings.widths]
    )


SPEC = AttackSpec(
    name="singling_out_multivariate",
    title="Singling out by several columns",
    sentence="The attacker describes one synthetic row by several of its values, and wins if that fits exactly "
    "one real patient.",
    holds="nothing but the release",
    leak_kind="attributes",
    finding="An attacker can single patients out by several values",
    size="of 100 descriptions taken from the release, {count} fit one real patient",
    cause=explanations.MEMORISED,
    advice=explanations.FIT_INSTEAD,
    run=attack,
    criterion="Singling out",
    success_label="Descriptions that fit one patient",
    reached_label="Singled out by several",
    grows_with="width",
)
