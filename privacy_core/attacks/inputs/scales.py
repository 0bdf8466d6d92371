"""The scales on which an attacker compares numbers: logged if skewed and then standardised, or normal scores."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy.special import ndtri

from privacy_core.arrays.moments import column_moments, standardised
from privacy_core.attacks.inputs.cohort import Cohort, moments, summary
from privacy_core.attacks.inputs.memo import remembered
from privacy_core.parallel import column_blocks, concatenated, in_parallel
from privacy_core.study.model import Table
from privacy_core.values import Array

# Logs of expression stay far under this; counts, TPM and intensities pass it.
_LARGEST_UNLOGGED = 100
_COLUMNS_TO_CHOOSE_BY = 2_000
_CLEARLY_BETTER = 0.85
_WILD = 2  # times as far out as any target can be
_SAMPLED = 64  # columns and rows, to see how far out a table lies
# The standard scale is that of `standard_scores`: logs of a skewed layer, and the plain values of any other.
ScaleName = Literal["standard", "normal scores", "without logs"]
_FEWEST_DISTINCT = 10  # values, for a column to have quantiles worth following


@dataclass(frozen=True, eq=False)
class Scale:
    """By column of the profile's block. It is taken from all targets alike, real and held out."""

    logged: Array
    means: Array
    deviations: Array

    def scores(self, matrix: Array, columns: Array, rows: Array, **options: Any) -> Array:
        """With the `options` of `standardised`."""
        if not self.logged[columns].any():
            return standardised(matrix, columns, self.means, self.deviations, rows, **options)
        values = _logged(matrix[np.ix_(columns, rows)], self.logged[columns])
        means, deviations = self.means[columns], self.deviations[columns]
        return standardised(values, np.arange(len(columns)), means, deviations, **options)


def standard_scores(
    cohort: Cohort,
    table: Table,
    columns: Array,
    rows: Array | slice = slice(None),
    *,
    logs: bool = True,
    dtype: type = np.float32,
) -> Array:
    """The given columns of the profile's block × rows. A gap is 0, and so is a wild value.

    One such value, −9999 say, would drown all the others, and any attacker would pass over it.
    """
    scale, matrix, every_row = column_scale(cohort, logs), cohort.profile.of(table), np.arange(table.rows)
    limit, rows = np.inf, every_row[rows]
    if table is not cohort.targets:
        # None of N targets can pass √N. A table that lies far out as a whole is not wild, but on another scale.
        sample = scale.scores(matrix, cohort.numbers.order[:_SAMPLED], every_row[:_SAMPLED])
        limit = _WILD * np.sqrt(cohort.targets.rows) * max(np.median(np.abs(sample)) if sample.size else 0, 1)
    scores: Array = np.empty((len(columns), len(rows)), dtype)
    in_parallel(
        lambda some: scale.scores(matrix, columns[some], rows, limit=limit, out=scores[some]),
        column_blocks(*scores.shape),
    )
    return scores


def standard_values(cohort: Cohort, values: Array, columns: Array) -> Array:
    """`values`, which are those columns × any rows, on the scale of `standard_scores`. Gaps stay gaps."""
    scale = column_scale(cohort, logs=True)
    deviations = np.where(scale.deviations[columns] > 0, scale.deviations[columns], np.inf)
    return (_logged(values, scale.logged[columns]) - scale.means[columns, None]) / deviations[:, None]


def own_units(cohort: Cohort, scores: Array, columns: Array, *, logs: bool = True) -> Array:
    """The inverse of `standard_scores`."""
    scale = column_scale(cohort, logs)
    values = scores * scale.deviations[columns, None] + scale.means[columns, None]
    logged = scale.logged[columns]
    values[logged] = np.expm1(np.minimum(values[logged], 80))
    return values


def keeps_plain_means(cohort: Cohort, table: Table) -> bool:
    """Whether a table repeats the targets' means clearly better without logs, as a model of raw counts does."""
    columns = cohort.numbers.order[:_COLUMNS_TO_CHOOSE_BY]
    if not column_scale(cohort, logs=True).logged.any():
        return False
    plain, logged = (
        np.square(standard_scores(cohort, table, columns, logs=logs).mean(axis=1)).sum()
        for logs in (False, True)
    )
    return bool(plain < _CLEARLY_BETTER * logged)


def _logged(values: Array, logged: Array) -> Array:
    values = np.array(values, np.float32, order="C")
    if logged.any():
        values[logged] = np.log1p(np.maximum(values[logged], 0))
    return values


@remembered()
def column_scale(cohort: Cohort, logs: bool) -> Scale:
    matrix, ends = cohort.profile.of(cohort.targets), summary(cohort.real, "genes").ends
    logged = np.zeros(len(matrix), bool)
    for layer in cohort.study.layers if logs else ():
        lowest, highest = (end.reduce(ends[layer.places], axis=None) for end in (np.fmin, np.fmax))
        logged[layer.places] = layer.kind == "counts" or (lowest >= 0 and highest > _LARGEST_UNLOGGED)
    if not logged.any():
        return Scale(logged, *moments(cohort))
    found = in_parallel(
        lambda some: column_moments(_logged(matrix[some], logged[some])), column_blocks(*matrix.shape)
    )
    return Scale(logged, *concatenated(found))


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
            values = own_units(self.cohort, scores, self.genes, logs=False)
            return standard_values(self.cohort, values, self.genes)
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
        scores = standard_scores(self.cohort, self.fitted, self.genes)
        for gene, ordered in enumerate(np.sort(scores, axis=1)):
            is_new = ordered[1:] > ordered[:-1]
            if is_new.all():
                knots[gene] = ordered, normal
            elif is_new.sum() >= _FEWEST_DISTINCT:
                run = np.append(0, np.cumsum(is_new))
                knots[gene] = ordered[np.append(True, is_new)], np.bincount(run, normal) / np.bincount(run)
        return knots
