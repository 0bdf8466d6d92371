"""Singling out by one column."""

from privacy_core.attacks import explanations
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.outcome import Configuration, Outcomes
from privacy_core.attacks.singling_out.attack import single_out
from privacy_core.attacks.spec import AttackSpec


def attack(encounter: Encounter) -> Outcomes:
    return single_out(
        encounter, [Configuration(SPEC.name, share) for share in encounter.settings.proportions]
    )


SPEC = AttackSpec(
    name="singling_out_univariate",
    title="Singling out by one column",
    sentence="The attacker takes a rare value from the release, such as the highest age, and wins if it fits "
    "exactly one real patient.",
    holds="nothing but the release",
    leak_kind="attributes",
    finding="An attacker can single patients out by one value",
    size="of 100 descriptions taken from the release, {count} fit one real patient",
    cause=explanations.REUSED,
    advice=explanations.FIT_INSTEAD,
    run=attack,
    criterion="Singling out",
    success_label="Descriptions that fit one patient",
    reached_label="Singled out by one value",
    grows_with="columns",
)
