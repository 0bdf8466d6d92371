"""A synthetic row that lies far closer to one patient than chance allows."""

from privacy_core.attacks import explanations
from privacy_core.attacks.copies.closeness import close_rows
from privacy_core.attacks.spec import CopySpec

SPEC = CopySpec(
    name="close_row",
    title="Copied rows",
    sentence="Each patient is checked for a synthetic row that lies far closer to them than any other patient does.",
    kind="copied",
    finding="Real patients were copied",
    happened="have their {what} in the release, or nearly so",
    cause="The generator repeats training rows, or moves them only slightly.",
    advice=explanations.FIT_INSTEAD,
    check=close_rows,
)
