"""Close rows and copied records again, on ranks within each column. They survive rescaling, shifting and logs."""

import numpy as np

from privacy_core.attacks import explanations
from privacy_core.attacks.context import Encounter
from privacy_core.attacks.copies.closeness import WIDE, close_rows
from privacy_core.attacks.copies.records import linked_records
from privacy_core.attacks.kernels.moments import column_moments
from privacy_core.attacks.kernels.sorting import ranks
from privacy_core.attacks.outcome import Copied
from privacy_core.attacks.spec import CopySpec
from privacy_core.study.model import Table
from privacy_core.values import Array

_OTHER_SCALE = 0.2  # in standard deviations. Under this, rows are found as they stand.


def check(encounter: Encounter, level: float) -> Copied:
    cohort, table = encounter.cohort, encounter.pool.table
    is_number = ~cohort.study.is_category
    if not (
        _moved(cohort.real.genes, table.genes)
        or _moved(cohort.real.clinical[is_number], table.clinical[is_number])
    ):
        return Copied.nobody(cohort)

    def ranked(each: Table) -> Table:
        genes = each.genes if cohort.profile.sparse or len(each.genes) >= WIDE else ranks(each.genes)
        return Table(np.where(is_number[:, None], ranks(each.clinical), each.clinical), genes)

    close = close_rows(encounter, level / 2, ranked=True)
    linked = linked_records(encounter, ranked(cohort.real), ranked(table), level / 2, ranked=True)
    return max(close, linked or close, key=lambda each: each.patients.sum())


def _moved(real: Array, release: Array) -> bool:
    """Whether the columns' means and spreads are other than the cohort's, on average."""
    (means, spreads), (their_means, their_spreads) = column_moments(real), column_moments(release)
    moves = np.hypot(means - their_means, spreads - their_spreads)[spreads > 0] / spreads[spreads > 0]
    return bool(np.nansum(moves) > _OTHER_SCALE * len(moves))


SPEC = CopySpec(
    name="rescaled",
    title="Disguised copies",
    sentence="Each patient is checked for a synthetic row that ranks as they do in every column.",
    kind="disguised_copy",
    finding="Real patients were copied in disguise",
    happened="have their {what} in the release, or nearly so",
    cause="Real rows were rescaled, shifted or logged. Their ranks survive, and a few known patients undo it.",
    advice=explanations.NOT_SYNTHESIS,
    check=check,
)
