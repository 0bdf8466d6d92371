"""Columns that each table has ranked by itself, as percentiles or normal scores.

Any two such tables of one size hold the same values, and a smaller holdout holds others. So a value that the release
shares with the cohort is no evidence there.
"""

import numpy as np

from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.attacks.inputs.memo import remembered
from privacy_core.study.model import Table
from privacy_core.values import Array

_FEWEST_RANKS = 10
_MOST_TIED = 2  # ages lie at even steps too, but many people share each
# The log of one step over the next, and the share of steps under it. In a random sample a tenth are.
_EVEN_STEPS, _SHARE_EVEN = 0.25, 0.8
_COLUMNS_JUDGED = 16  # of a layer, which is ranked as a whole or not at all


def is_ranked(column: Array) -> bool:
    """Measurements lie at uneven steps; these values follow their ranks."""
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    if len(values) < _FEWEST_RANKS or np.median(counts) > _MOST_TIED:
        return False
    slopes = np.diff(values.astype(float)) / (counts[:-1] + counts[1:])
    return bool(np.mean(np.abs(np.diff(np.log(slopes))) < _EVEN_STEPS) >= _SHARE_EVEN)


@remembered()
def ranked_columns(cohort: Cohort) -> Array:
    """Over clinical columns and then genes."""
    genes = np.zeros(len(cohort.real.genes), bool)
    for layer in cohort.study.layers:
        judged = cohort.real.genes[layer.places[:: -(-len(layer.places) // _COLUMNS_JUDGED)]]
        genes[layer.places] = np.mean([is_ranked(column) for column in judged]) > 0.5
    clinical = np.array([is_ranked(column) for column in cohort.real.clinical], bool)
    return np.concatenate([clinical & ~cohort.study.is_category, genes])


def on_the_cohorts_ranks(cohort: Cohort) -> Table:
    """The targets, with each held-out rank moved to one of the cohort's that it stands for."""
    ranked, rows = np.flatnonzero(ranked_columns(cohort)), cohort.real.rows
    if not (len(ranked) and cohort.has_holdout):
        return cohort.targets
    table = Table(cohort.targets.clinical.copy(), cohort.targets.genes.copy())
    rng = cohort.stream("ranks")
    columns = [*table.clinical, *table.genes]
    for column in (columns[place] for place in ranked):
        ours, known = column[:rows], rows + np.flatnonzero(~np.isnan(column[rows:]))
        shares = (np.arange(len(known)) + rng.random(len(known))) / max(len(known), 1)
        column[known[np.argsort(column[known])]] = np.nanquantile(ours, shares, method="inverted_cdf")
    return table
