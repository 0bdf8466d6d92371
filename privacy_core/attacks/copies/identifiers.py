"""Real identifiers in the release. The study finds them as it reads the file."""

from privacy_core.attacks.copies.reading import found_on_reading
from privacy_core.attacks.encounter import Encounter
from privacy_core.attacks.outcome import Copied
from privacy_core.attacks.spec import CopySpec


def check(encounter: Encounter, _: float) -> Copied:
    return found_on_reading(encounter, "identifiers")


SPEC = CopySpec(
    name="identifiers",
    title="Real identifiers",
    sentence="Every column of the release is searched for values that name one patient, such as a hospital number.",
    kind="identifiers",
    finding="The release carries real identifiers",
    happened="are named in {what}",
    cause="Values that name a patient were passed through the generator, or left in the file.",
    advice="Remove them before training and from the file, then assess again.",
    check=check,
    is_copy=False,
    in_table=False,
)
