"""Many patients' values in a few columns, amid others that are truly synthetic."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from privacy_core.attacks import explanations
from privacy_core.attacks.copies.spacing import filled_in
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.pool import Pool, column_shifts
from privacy_core.attacks.inputs.scales import standard_scores
from privacy_core.attacks.matching.chance import MOST_TESTED_ROWS
from privacy_core.attacks.matching.column_scan import (
    LEAST_SCANNED_COLUMNS,
    Scan,
    match,
    scan,
    scanned_columns,
)
from privacy_core.attacks.matching.neighbours import profiled_people
from privacy_core.attacks.outcome import Copied, NotMeasured
from privacy_core.attacks.spec import CopySpec
from privacy_core.values import Array

_SHORTLIST = 500
_QUANTILES = np.linspace(0.02, 0.98, 25)
_MOST_PAIRS = 200
_MOST_REFINED = 32


def check(encounter: Encounter, level: float) -> Copied | NotMeasured:
    cohort, pool = encounter.cohort, encounter.pool
    if cohort.numbers.cuts[-1] < LEAST_SCANNED_COLUMNS:
        return NotMeasured(f"There are fewer than {LEAST_SCANNED_COLUMNS} numeric columns to search.")
    found = scan(pool)
    for some in _best_kept(pool):
        if (pairs := match(pool, some, MOST_TESTED_ROWS)).p_value < found.pairs.p_value:
            found = replace(found, columns=some, pairs=pairs)
    # Assays that were filled in alike agree in any few columns.
    filled = filled_in(cohort)[profiled_people(cohort)[found.pairs.people]]
    if found.pairs.p_value * found.searched > level or filled.mean() > 0.5:
        return cohort.nobody_copied()
    columns = _agreeing(pool, found, level)
    tried = [match(pool, some) for some in (found.columns, columns[:_MOST_REFINED])]
    best = max(tried, key=lambda pairs: len(pairs.rows) - pairs.by_chance)
    names = cohort.profile_names
    named = tuple(names[column] for column in np.sort(columns))
    targets = profiled_people(cohort)[best.people]
    return cohort.copied(targets, best.rows, by_chance=best.by_chance, columns=named)


def _best_kept(pool: Pool) -> list[Array]:
    """The few columns whose distributions the release keeps best. Copied ones need not stand side by side."""
    cohort, columns = pool.cohort, scanned_columns(pool.cohort)
    columns = columns[
        np.argsort(column_shifts(pool, cohort.profile.block)[columns], kind="stable")[:_SHORTLIST]
    ]
    ours, theirs = (
        np.quantile(standard_scores(cohort, table, columns), _QUANTILES, axis=1)
        for table in (cohort.real, pool.table)
    )
    varied = (np.diff(ours, axis=0) > 0).mean(axis=0) > 0.5  # coarse columns agree by chance
    best = columns[varied][np.argsort(np.abs(ours - theirs).mean(axis=0)[varied], kind="stable")]
    return [best[:count] for count in (4, 8) if len(best) >= count]


def _agreeing(pool: Pool, found: Scan, level: float) -> Array:
    """The columns, anywhere in the table, in which the pairs agree far better than swapped; best first."""
    cohort, columns = pool.cohort, scanned_columns(pool.cohort)
    targets = profiled_people(cohort)[found.pairs.people[:_MOST_PAIRS]]
    ours = standard_scores(cohort, cohort.targets, columns, targets)
    theirs = standard_scores(cohort, pool.table, columns, found.pairs.rows[:_MOST_PAIRS])
    paired, swapped = (np.abs(ours - np.roll(theirs, step, axis=1)) for step in (0, 1))
    gain = swapped - paired
    evidence = gain.mean(axis=1) / np.maximum(gain.std(axis=1), 1e-6) * np.sqrt(gain.shape[1])
    share = paired.mean(axis=1) / np.maximum(swapped.mean(axis=1), 1e-6)
    agree = np.flatnonzero((evidence > -ndtri(level / len(columns))) & (share < 0.5))
    return columns[agree[np.argsort(share[agree], kind="stable")]] if len(agree) > 1 else found.columns


SPEC = CopySpec(
    name="few_columns",
    title="Copied columns",
    sentence="Runs of a few neighbouring columns, each gene set and the columns that are kept best are searched "
    "for patients' own values.",
    kind="copied",
    finding="A few columns were copied",
    happened="have their values of {columns} in the release, or nearly so",
    cause=explanations.PASSED_THROUGH,
    advice=explanations.SYNTHESISE_ALL,
    check=check,
)
