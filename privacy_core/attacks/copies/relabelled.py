"""Real rows whose values stand under other column names."""

import numpy as np

from privacy_core.attacks import explanations
from privacy_core.attacks.copies.blurred import blurred_copies
from privacy_core.attacks.inputs.cohort import summary
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.matching.chance import MOST_TESTED_ROWS, Pairs, close_pairs
from privacy_core.attacks.matching.neighbours import profiled_people
from privacy_core.attacks.membership.sorted_values import LEAST_SORTED_COLUMNS, sorted_profiles
from privacy_core.attacks.outcome import Copied, NotMeasured
from privacy_core.attacks.spec import CopySpec
from privacy_core.study.model import Table


def check(encounter: Encounter, level: float) -> Copied | NotMeasured:
    cohort = encounter.cohort
    if len(cohort.numbers.order) < LEAST_SORTED_COLUMNS:
        return NotMeasured(f"There are fewer than {LEAST_SORTED_COLUMNS} numeric columns to sort.")
    (targets, rows), people = sorted_profiles(encounter.pool), profiled_people(cohort)

    def search(most_rows: int | None) -> Pairs:
        # The counts between limits have more dimensions than those up to them, so strangers match less.
        ours, theirs = (np.diff(each, axis=0, prepend=0) for each in (targets[:, people], rows))
        return close_pairs(ours, theirs, cohort.stream("relabelled"), most_rows)

    restored = _under_likeliest_names(encounter.pool)
    found = restored and blurred_copies(cohort, restored, level / 2)
    if isinstance(found, Copied) and found.patients.any():
        return found
    if search(MOST_TESTED_ROWS).p_value > level / 2:
        return cohort.nobody_copied()
    pairs = search(None)
    return cohort.copied(people[pairs.people], pairs.rows, by_chance=pairs.by_chance)


def _under_likeliest_names(pool: Pool) -> Table | None:
    """Where the genes' means are the cohort's in another order, the table with its genes put back by their means."""
    cohort, table = pool.cohort, pool.table
    if not cohort.study.genes:
        return None
    columns = np.sort(cohort.numbers.order)
    ours, theirs = (summary(each, "genes").means[columns] for each in (cohort.real, table))
    by_name, by_rank = np.abs(ours - theirs).mean(), np.abs(np.sort(ours) - np.sort(theirs)).mean()
    if by_name <= max(2 * by_rank, ours.std() / 10):
        return None
    source = np.arange(len(table.genes))
    source[columns[np.argsort(ours)]] = columns[np.argsort(theirs)]
    return Table(table.clinical, table.genes[source])


SPEC = CopySpec(
    name="relabelled",
    title="Relabelled copies",
    sentence="Each patient is checked for a synthetic row that holds their values in another order.",
    kind="disguised_copy",
    finding="Real patients were copied in disguise",
    happened="have their values in the release under other column names",
    cause=explanations.RELABELLED,
    advice=explanations.NOT_SYNTHESIS,
    check=check,
)
