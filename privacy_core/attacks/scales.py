"""Numbers on the scale on which an attacker would compare them: logged if skewed, then standardised."""

from dataclasses import dataclass

import numpy as np

from privacy_core.arrays.moments import column_moments, standardised
from privacy_core.attacks.cohort import Cohort
from privacy_core.parallel import column_blocks, in_parallel
from privacy_core.study.model import Table
from privacy_core.values import Array

# Logs of expression stay far under this; counts, TPM and intensities pass it.
_LARGEST_UNLOGGED = 100
_COLUMNS_TO_CHOOSE_BY = 2_000
_CLEARLY_BETTER = 0.85


@dataclass(frozen=True, eq=False)
class Scale:
    """By column of the profile's block. It is taken from all targets alike, real and held out."""

    logged: Array
    means: Array
    deviations: Array


def standard_scores(
    cohort: Cohort, table: Table, columns: Array, rows: Array | slice = slice(None), *, logs: bool = True
) -> Array:
    """The given columns of the profile's block × rows, in float32. A gap is 0."""
    scale, matrix = column_scale(cohort, logs), cohort.profile.of(table)
    rows = np.arange(table.rows)[rows]
    scores = np.empty((len(columns), len(rows)), np.float32)

    def fill(some: slice) -> None:
        chosen = columns[some]
        if matrix.dtype == np.float32 and not scale.logged[chosen].any():
            scores[some] = standardised(matrix, chosen, scale.means, scale.deviations, rows)
        else:
            values = _logged(matrix[np.ix_(chosen, rows)], scale.logged[chosen])
            scores[some] = standardised(
                values, np.arange(len(chosen)), scale.means[chosen], scale.deviations[chosen]
            )

    in_parallel(fill, column_blocks(*scores.shape))
    return scores


def standard_values(cohort: Cohort, values: Array, columns: Array) -> Array:
    """`values`, which are those columns × any rows, on the scale of `standard_scores`. Gaps stay gaps."""
    scale = column_scale(cohort, logs=True)
    deviations = np.where(scale.deviations[columns] > 0, scale.deviations[columns], np.inf)
    return (_logged(values, scale.logged[columns]) - scale.means[columns, None]) / deviations[:, None]


def own_units(cohort: Cohort, scores: Array, columns: Array, *, logs: bool = True) -> Array:
    """The inverse of `standard_scores`."""
    scale = column_scale(cohort, logs)
    values, logged = (
        scores * scale.deviations[columns, None] + scale.means[columns, None],
        scale.logged[columns],
    )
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


def column_scale(cohort: Cohort, logs: bool) -> Scale:
    return cohort.memo.once(("scale", logs), lambda: _scale(cohort, logs))


def _logged(values: Array, logged: Array) -> Array:
    values = np.array(values, np.float32, order="C")
    if logged.any():
        values[logged] = np.log1p(np.maximum(values[logged], 0))
    return values


def _scale(cohort: Cohort, logs: bool) -> Scale:
    matrix = cohort.profile.of(cohort.targets)
    logged = np.zeros(len(matrix), bool)
    for layer in cohort.study.layers if logs else ():
        real = cohort.real.genes
        lowest, highest = (end.reduce(end.reduce(real, axis=1)[layer.places]) for end in (np.fmin, np.fmax))
        logged[layer.places] = layer.kind == "counts" or (lowest >= 0 and highest > _LARGEST_UNLOGGED)
    found = in_parallel(
        lambda some: column_moments(_logged(matrix[some], logged[some])), column_blocks(*matrix.shape)
    )
    return Scale(logged, *map(np.concatenate, zip(*found, strict=True)))
