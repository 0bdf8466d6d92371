"""The scales on which a generator may have fitted its genes: as they are, as logs, or as normal scores."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtri

from privacy_core.attacks.cohort import Cohort
from privacy_core.attacks.scales import column_scale, standard_scores
from privacy_core.parallel import column_blocks, in_parallel
from privacy_core.study.model import Table
from privacy_core.values import Array

_FEWEST_DISTINCT = 10  # values, for a column to have quantiles worth following


@dataclass(frozen=True, eq=False)
class GeneScale:
    """Normal scores are taken from the `fitted` table, which is all that an attacker has."""

    name: Literal["plain", "logs", "normal scores"]
    cohort: Cohort
    fitted: Table

    def scores(self, table: Table, genes: Array) -> Array:
        """Genes × rows on this scale. A gap is 0."""
        scores = standard_scores(self.cohort, table, genes, logs=self.name != "plain")
        return self._mapped(scores, genes) if self.name == "normal scores" else scores

    def values(self, scores: Array, genes: Array) -> Array:
        """The inverse of `scores`."""
        if self.name == "normal scores":
            scores = self._mapped(scores.copy(), genes, back=True)
        scale = column_scale(self.cohort, logs=self.name != "plain")
        values = scores * scale.deviations[genes, None] + scale.means[genes, None]
        logged = scale.logged[genes]
        values[logged] = np.expm1(np.minimum(values[logged], 80))
        return values

    def _mapped(self, scores: Array, genes: Array, *, back: bool = False) -> Array:
        normal = ndtri((np.arange(self.fitted.rows) + 0.5) / self.fitted.rows)

        def map_columns(some: slice) -> None:
            ordered = np.sort(standard_scores(self.cohort, self.fitted, genes[some]), axis=1)
            for column, quantiles in zip(scores[some], ordered, strict=True):
                firsts = np.flatnonzero(np.diff(quantiles, prepend=-np.inf))
                if len(firsts) >= _FEWEST_DISTINCT:
                    tied = np.add.reduceat(normal, firsts) / np.diff(firsts, append=len(normal))
                    knots = quantiles[firsts], tied
                    column[:] = np.interp(column, *(knots[::-1] if back else knots))

        in_parallel(map_columns, column_blocks(*scores.shape))
        return scores


def gene_scales(cohort: Cohort, fitted: Table) -> list[GeneScale]:
    """Those worth trying, the usual one first."""
    scales = [GeneScale("logs", cohort, fitted), GeneScale("normal scores", cohort, fitted)]
    if column_scale(cohort, logs=True).logged.any():  # else the first is plain already
        scales.append(GeneScale("plain", cohort, fitted))
    return scales
