"""The scales on which a generator may have fitted its genes: as they are, as logs, or as normal scores."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import ndtri

from privacy_core.attacks.cohort import Cohort
from privacy_core.attacks.scales import column_scale, own_units, standard_scores, standard_values
from privacy_core.study.model import Table
from privacy_core.values import Array

# The standard scale is that of `standard_scores`: logs of a skewed layer, and the plain values of any other.
ScaleName = Literal["standard", "normal scores", "without logs"]
_FEWEST_DISTINCT = 10  # values, for a column to have quantiles worth following


def scale_names(cohort: Cohort) -> list[ScaleName]:
    """Those worth trying, the usual one first."""
    if column_scale(cohort, logs=True).logged.any():
        return ["standard", "normal scores", "without logs"]
    return ["standard", "normal scores"]


@dataclass(frozen=True, eq=False)
class ScaledGenes:
    """Some genes on one scale. Normal scores are taken from the `fitted` table, which is all that an attacker has."""

    name: ScaleName
    cohort: Cohort
    fitted: Table
    genes: Array

    def scores(self, table: Table) -> Array:
        """Genes × rows. A gap is 0."""
        scores = standard_scores(self.cohort, table, self.genes, logs=self.name != "without logs")
        for gene, (quantiles, normal) in self._knots.items():
            scores[gene] = np.interp(scores[gene], quantiles, normal)
        return scores

    def standard(self, scores: Array) -> Array:
        """From this scale to the standard one."""
        if self.name == "without logs":
            return standard_values(
                self.cohort, own_units(self.cohort, scores, self.genes, logs=False), self.genes
            )
        scores = scores.astype(np.float32)
        for gene, (quantiles, normal) in self._knots.items():
            scores[gene] = np.interp(scores[gene], normal, quantiles)
        return scores

    @cached_property
    def _knots(self) -> dict[int, tuple[Array, Array]]:
        """For each gene that is mapped: its distinct standard scores, and their normal scores."""
        if self.name != "normal scores":
            return {}
        normal, knots = ndtri((np.arange(self.fitted.rows) + 0.5) / self.fitted.rows), {}
        for gene, ordered in enumerate(
            np.sort(standard_scores(self.cohort, self.fitted, self.genes), axis=1)
        ):
            is_new = ordered[1:] > ordered[:-1]
            if is_new.all():
                knots[gene] = ordered, normal
            elif is_new.sum() >= _FEWEST_DISTINCT:
                run = np.append(0, np.cumsum(is_new))
                knots[gene] = ordered[np.append(True, is_new)], np.bincount(run, normal) / np.bincount(run)
        return knots
