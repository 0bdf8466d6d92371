"""How much smoother a release is than the cohort. A smooth one beats real peers without leaking anything."""

import numpy as np

from privacy_core.arrays.distance import gower, spreads
from privacy_core.attacks.pool import Pool
from privacy_core.seeds import stream
from privacy_core.study.model import first_samples

# Enough to settle a mean distance.
_MOST_ROWS = 300
_MOST_COLUMNS = 500


def smoothing(pool: Pool) -> float:
    """1 minus the release's mean distance between nearest rows over the cohort's, at equal row counts."""
    return pool.memo.once("smoothing", lambda: _smoothing(pool))


def _smoothing(pool: Pool) -> float:
    cohort = pool.cohort
    part, rng = cohort.profile, stream(cohort.settings.seed, "smoothing")
    columns = part.order[:_MOST_COLUMNS]
    if not len(columns):
        return 0.0
    one_sample_each = first_samples(cohort.study.people.units)
    rows = min(len(one_sample_each), pool.table.rows, _MOST_ROWS)
    real = part.of(cohort.real)[np.ix_(columns, rng.permutation(one_sample_each)[:rows])]
    release = part.of(pool.table)[np.ix_(columns, rng.permutation(pool.table.rows)[:rows])]
    is_category = cohort.study.is_category[columns] if part.block == "clinical" else None
    spacings = []
    for matrix in (release, real):
        distances = gower(
            matrix, matrix, spreads(real), np.arange(len(columns)), [len(columns)], is_category
        )[0]
        np.fill_diagonal(distances, np.inf)
        spacings.append(float(distances.min(axis=1).mean()))
    return 1 - spacings[0] / spacings[1] if spacings[0] < spacings[1] else 0.0
