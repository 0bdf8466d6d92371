"""Close rows and copied records again, once rescaling, shifting and logs are undone."""

import numpy as np

from privacy_core.arrays.sorting import ranks
from privacy_core.attacks import explanations
from privacy_core.attacks.copies.close_row import close_rows
from privacy_core.attacks.copies.records import linked_records
from privacy_core.attacks.copies.spacing import has_few_genes
from privacy_core.attacks.inputs.cohort import Block, summary
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.pool import column_shifts
from privacy_core.attacks.outcome import Copied
from privacy_core.attacks.spec import CopySpec
from privacy_core.study.model import Table
from privacy_core.values import Array

_OTHER_SCALE = 0.2  # in standard deviations. Under this, rows are found as they stand.


def check(encounter: Encounter, level: float) -> Copied:
    cohort, pool, table = encounter.cohort, encounter.pool, encounter.pool.table
    is_number = ~cohort.study.is_category
    moves = column_shifts(pool, "genes"), column_shifts(pool, "clinical")[is_number]
    if not any(np.nansum(each) > _OTHER_SCALE * np.count_nonzero(~np.isnan(each)) for each in moves):
        return cohort.nobody_copied()

    few_genes = has_few_genes(cohort)  # else they are not linked by

    def ranked(each: Table) -> Table:
        genes = ranks(each.genes) if few_genes else each.genes
        return Table(np.where(is_number[:, None], ranks(each.clinical), each.clinical), genes)

    def restored(block: Block, is_number: Array | bool) -> Array:
        """With the cohort's means and spreads. Numbers that look like z-scores were made with just those."""
        (means, spreads), (their_means, their_spreads) = (
            np.array(summary(each, block)[:2])[..., None] for each in (cohort.real, table)
        )
        release = getattr(table, block)
        is_score = np.hypot(their_means, their_spreads - 1) < _OTHER_SCALE
        scores = np.where(
            is_score, release, (release - their_means) / np.where(their_spreads > 0, their_spreads, 1)
        )
        return np.where(is_number, means + spreads * scores, release)

    back = Table(
        restored("clinical", is_number[:, None]), restored("genes", True) if few_genes else table.genes
    )
    found = (
        close_rows(encounter, level / 3, ranked=True),
        linked_records(encounter, ranked(cohort.real), ranked(table), level / 3, ranked=True),
        linked_records(encounter, cohort.real, back, level / 3),
    )
    return max(filter(None, found), key=lambda each: each.patients.sum())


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
