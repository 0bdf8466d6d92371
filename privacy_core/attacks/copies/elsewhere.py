"""Real records in another part of the release's file. The study finds them as it reads it."""

from privacy_core.attacks.copies.reading import found_on_reading
from privacy_core.attacks.encounter import Encounter
from privacy_core.attacks.outcome import Copied
from privacy_core.attacks.spec import CopySpec


def check(encounter: Encounter, _: float) -> Copied:
    return found_on_reading(encounter, "records")


SPEC = CopySpec(
    name="elsewhere",
    title="Hidden real records",
    sentence="The file's other sheets, layers and columns are searched for the cohort's records.",
    kind="copied",
    finding="The file carries real records beside the synthetic table",
    happened="have their values in {what}",
    cause="The file was made from one that held the cohort, and kept part of it.",
    advice="Save the synthetic table alone in a new file, then assess that.",
    check=check,
    in_table=False,
)
