"""The two copy checks that report what the search found while a release's file was read."""

from functools import partial

from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.outcome import Copied
from privacy_core.attacks.spec import CopySpec
from privacy_core.study.model import merged


def _found(kind: str, encounter: Encounter, _: float) -> Copied:
    found = [reuse for reuse in encounter.file.reused if reuse.kind == kind]
    if not found:
        return encounter.cohort.nobody_copied()
    reuse = merged(found)
    return Copied(reuse.patients, reuse.where, columns=reuse.columns)


IDENTIFIERS = CopySpec(
    name="identifiers",
    title="Real identifiers",
    sentence="Every column of the release is searched for values that name one patient, such as a hospital number.",
    kind="identifiers",
    finding="The release carries real identifiers",
    happened="are named in {what}",
    cause="Values that name a patient were passed through the generator, or left in the file.",
    advice="Remove them before training and from the file, then assess again.",
    check=partial(_found, "identifiers"),
    is_copy=False,
    in_table=False,
)


ELSEWHERE = CopySpec(
    name="elsewhere",
    title="Hidden real records",
    sentence="The file's other sheets, layers and columns are searched for the cohort's records.",
    kind="copied",
    finding="The file carries real records beside the synthetic table",
    happened="have their values in {what}",
    cause="The file was made from one that held the cohort, and kept part of it.",
    advice="Save the synthetic table alone in a new file, then assess that.",
    check=partial(_found, "records"),
    in_table=False,
)
