"""Spends the budget on a noisy model of the cohort, and draws rows from it at no further cost."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from privacy_core.protect import queries
from privacy_core.protect.curator import Curator
from privacy_core.protect.dependence import Dependence, measure_dependence
from privacy_core.protect.domain import Categories, Domain, Range
from privacy_core.protect.margins import Margin, measure_margins
from privacy_core.values import Array

# Of ρ: the number of patients, the three rounds of histograms, and the second moment.
SHARES = (0.02, 0.1, 0.1, 0.13, 0.65)
_DIGITS = 3  # that a drawn number keeps, counted from the size of its column's interquartile range


@dataclass(frozen=True, eq=False)
class NoisyModel:
    """It holds only what was computed from noisy answers, so it may be published."""

    patients: float
    margins: dict[str, Margin]
    dependence: Dependence
    rho: float
    library: str


def fit_model(
    records: Array, domain: Domain, epsilon: float, delta: float, progress: Callable[[float, str], None]
) -> NoisyModel:
    """The records go to the curator and nowhere else."""
    curator = Curator(records, epsilon, delta, SHARES)
    patients = max(float(curator.ask(queries.count())[0][0]), 1)
    progress(0.1, "Measuring each column, with noise")
    margins = measure_margins(curator, list(domain.values()), patients)
    progress(0.4, "Measuring how the columns go together, with noise")
    dependence = measure_dependence(curator, margins, patients)
    return NoisyModel(
        patients, dict(zip(domain, margins, strict=True)), dependence, curator.rho, curator.library
    )


def draw_rows(model: NoisyModel, rows: int) -> pd.DataFrame:
    """Levels one column after another, each given those before; then all numbers given the levels."""
    margins, dependence = model.margins, model.dependence
    # No record is at hand here, so NumPy's randomness costs no privacy.
    random, factor = np.random.default_rng(), dependence.factor
    surprises = random.standard_normal((rows, len(factor)))
    levels, done = {}, 0
    for (name, margin), contrasts in zip(margins.items(), dependence.contrasts, strict=True):
        own = slice(done, done + contrasts.shape[1])
        expected = surprises[:, :done] @ factor[own, :done].T
        levels[name] = _draw_levels(margin.shares, 1 + expected @ contrasts.T, random)
        surprises[:, own] = np.linalg.solve(factor[own, own], (contrasts[levels[name]] - expected).T).T
        done = own.stop
    scores = iter((_uncorrelated(surprises) @ factor[done:].T).T)
    columns = {}
    for name, margin in margins.items():
        if isinstance(margin.column, Categories):
            columns[name] = _labels(margin.column, levels[name])
        else:
            columns[name] = _numbers(margin, margin.column, next(scores), levels[name] == 0, random)
    return pd.DataFrame(columns)


def _evenly(count: int, random: np.random.Generator) -> Array:
    """Ascending uniform numbers, one in each of `count` equal slices, so that a small table keeps its margins."""
    return (np.arange(count) + random.random(count)) / count


def _draw_levels(shares: Array, lifts: Array, random: np.random.Generator) -> Array:
    chances = shares * np.maximum(lifts, 1e-3)
    for _ in range(10):  # flooring the lifts has moved the column's shares; this moves them back
        chances *= shares / np.maximum(chances.mean(axis=0), 1e-300)
        chances /= chances.sum(axis=1, keepdims=True)
    totals = np.cumsum(chances, axis=1)
    return (totals < totals[:, -1:] * random.permutation(_evenly(len(lifts), random))[:, None]).sum(axis=1)


def _uncorrelated(surprises: Array) -> Array:
    """Without their chance correlations, which would add to the noise, where there are enough rows for that."""
    rows, size = surprises.shape
    if rows <= size + 1 or not size:
        return surprises
    basis, triangle = np.linalg.qr(surprises - surprises.mean(axis=0))
    return basis * np.sign(np.diag(triangle)) * math.sqrt(rows)


def _labels(column: Categories, levels: Array) -> pd.Series:
    return pd.Series(np.array([*column.labels, np.nan], dtype=object)[levels]).infer_objects()


def _numbers(
    margin: Margin, column: Range, scores: Array, present: Array, random: np.random.Generator
) -> pd.Series:
    values = np.full(len(scores), np.nan)
    ranked = np.flatnonzero(present)[np.argsort(scores[present])]
    values[ranked] = np.interp(_evenly(len(ranked), random), margin.below, margin.values)
    spread = np.diff(np.interp([0.25, 0.75], margin.below, margin.values))[0] or column.high - column.low
    decimals = 0 if margin.is_whole else max(_DIGITS - math.floor(math.log10(spread)), 1)
    values = np.clip(values.round(decimals), column.low, column.high) + 0.0
    if column.is_date:
        return pd.Series(pd.to_datetime(values, unit="D").strftime("%Y-%m-%d"))
    return pd.Series(values.astype(np.int64) if (values == np.rint(values)).all() else values)
