"""Small but real generators, from harmless to reckless.

Each takes a training table, a row count and a source of randomness, and writes no identifiers.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from privacy_core.demo.population import CLINICAL, IDENTIFIER, simulate_patients
from privacy_core.names.id_columns import looks_like_identifier
from privacy_core.values import Array

_DAY = pd.Timedelta(days=1)
_EPOCH = pd.Timestamp(0)


class _Matrix:
    """A table as rows × columns of numbers, and the way back. A category is coded, a date counted in days."""

    def __init__(self, train: pd.DataFrame) -> None:
        train = train.drop(columns=[name for name in train.columns[:2] if looks_like_identifier(name)])
        is_number = np.array([dtype.kind in "fiu" for dtype in train.dtypes])
        self._names = train.columns
        self._labels: dict[int, Array | None] = {}  # None for a date
        self.values = np.empty(train.shape)
        self.values[:, is_number] = train.loc[:, is_number].to_numpy(dtype=np.float64)
        self.is_category = np.zeros(len(is_number), dtype=bool)
        for at in np.flatnonzero(~is_number).tolist():
            column = train.iloc[:, at]
            if column.dropna().astype(str).str.fullmatch(r"\d{4}-\d\d-\d\d").all():
                self.values[:, at], self._labels[at] = (pd.to_datetime(column) - _EPOCH) / _DAY, None
            else:
                self.values[:, at], labels = pd.factorize(column, use_na_sentinel=False)
                self._labels[at], self.is_category[at] = np.asarray(labels, dtype=object), True
        self._is_whole = ~(np.abs(self.values - np.rint(self.values)) > 0).any(axis=0)

    @property
    def spread(self) -> Array:
        return np.nanstd(self.values, axis=0)

    def frame(self, values: Array) -> pd.DataFrame:
        values[:, self._is_whole] = np.rint(values[:, self._is_whole])
        text = {
            self._names[at]: pd.to_datetime(values[:, at], unit="D").strftime("%Y-%m-%d")
            if labels is None
            else labels[values[:, at].astype(np.intp)]
            for at, labels in self._labels.items()
        }
        numbers = pd.DataFrame(values, columns=self._names).drop(columns=list(text))
        return pd.concat([pd.DataFrame(text, index=numbers.index), numbers], axis=1)[self._names]


def fresh_patients(train: pd.DataFrame, rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """New patients of the simulated population. Only the number of genes is taken from `train`."""
    genes = len(set(train.columns) - {IDENTIFIER, *CLINICAL})
    return simulate_patients(rows, genes, rng).drop(columns=IDENTIFIER)


def matched_means(train: pd.DataFrame, rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """New patients, with each gene moved to the cohort's own mean. It learns nothing else from `train`."""
    release = fresh_patients(train, rows, rng)
    genes = release.columns.difference(list(CLINICAL), sort=False)
    moved = release[genes] - release[genes].mean() + train[genes].mean()
    return pd.concat([release.drop(columns=genes), moved], axis=1)


def gaussian_copula(train: pd.DataFrame, rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Each column's own distribution, joined by the correlation of the normal scores. A gap ranks last."""
    matrix = _Matrix(train)
    patients = len(train)
    columns = np.ascontiguousarray(matrix.values.T)
    # Ties, and gaps, are ranked at random.
    ranked = np.where(np.isnan(columns), np.nanmax(columns) + 1, columns) + 1e-9 * rng.random(columns.shape)
    scores = np.empty(columns.shape)
    np.put_along_axis(scores, ranked.argsort(axis=1), ndtri((np.arange(patients) + 0.5) / patients), 1)
    # A random mix of the patients' scores has their correlation, with no genes × genes matrix.
    drawn = scores @ rng.standard_normal((patients, rows)) / np.linalg.norm(scores[0])
    rank = ndtr(drawn) * (patients - 1)
    rank[matrix.is_category] = np.rint(rank[matrix.is_category])
    ordered = np.sort(columns, axis=1)
    below, above = (np.take_along_axis(ordered, to(rank).astype(np.intp), 1) for to in (np.floor, np.ceil))
    return matrix.frame((below + (rank - np.floor(rank)) * (above - below)).T)


def neighbour_blend(
    train: pd.DataFrame, rows: int, rng: np.random.Generator, neighbours: int = 5
) -> pd.DataFrame:
    """A point between a patient and a near neighbour, as in SMOTE; categories from the nearer."""
    matrix = _Matrix(train)
    values, spread = matrix.values, matrix.spread
    scaled = np.nan_to_num((values - np.nanmean(values, axis=0)) / np.where(spread > 0, spread, 1))
    scaled[:, matrix.is_category] = 0
    products = scaled @ scaled.T
    distances = products.diagonal() - 2 * products
    np.fill_diagonal(distances, np.inf)
    nearest = distances.argsort(axis=1)[:, : min(neighbours, len(train) - 1)]
    patient = rng.integers(len(train), size=rows)
    start, end = values[patient], values[nearest[patient, rng.integers(nearest.shape[1], size=rows)]]
    step = rng.random((rows, 1))
    blend = start + step * (end - start)
    nearer = np.where(step < 0.5, start, end)
    return matrix.frame(np.where(matrix.is_category | np.isnan(blend), nearer, blend))


def noisy_copy(train: pd.DataFrame, rows: int, rng: np.random.Generator, noise: float = 0.1) -> pd.DataFrame:
    """The patients themselves, shuffled, with noise of this share of each number's spread."""
    matrix = _Matrix(train)
    values = matrix.values[np.resize(rng.permutation(len(train)), rows)]
    values += noise * np.where(matrix.is_category, 0, matrix.spread) * rng.standard_normal(values.shape)
    return matrix.frame(values)
