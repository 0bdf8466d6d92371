"""Populations, harmless generators and planted leaks, where the truth is known."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from privacy_core.demo.generators import gaussian_copula, neighbour_blend
from privacy_core.demo.population import simulate_patients

Rng = np.random.Generator
Population = Callable[[int, Rng], pd.DataFrame]

PATIENTS = 100
GENES = 150
CLINICAL = ["age", "sex", "subtype", "stage", "relapse", "survival_months"]
_OTHER_PEOPLE = 400


def expression(size: int, rng: Rng) -> pd.DataFrame:
    """Log expression with 20 factors behind it, to three decimals."""
    patients = simulate_patients(size, GENES, rng)
    return patients[[*CLINICAL, *patients.columns[-GENES:]]]


def counts(size: int, rng: Rng) -> pd.DataFrame:
    """Read counts: whole, skewed, and often 0."""
    patients = expression(size, rng)
    genes = patients.iloc[:, len(CLINICAL) :]
    reads = pd.DataFrame(rng.poisson(2.0 ** (1.5 * (genes - 7))), columns=genes.columns, dtype=float)
    return pd.concat([patients[CLINICAL], reads], axis=1)


def narrow(size: int, rng: Rng) -> pd.DataFrame:
    """Six coarse clinical columns and no genes, so that many rows match by chance."""
    patients = simulate_patients(size, 1, rng)[CLINICAL]
    return patients.assign(age=patients["age"] // 10 * 10, survival_months=patients["survival_months"] // 36)


POPULATIONS: dict[str, Population] = {"expression": expression, "counts": counts, "narrow": narrow}


def smoothed(train: pd.DataFrame, rows: int, rng: Rng) -> pd.DataFrame:
    """Each row is the mean, or the commonest label, of the ten patients nearest to a random one."""
    numbers = train.select_dtypes("number")
    scaled = ((numbers - numbers.mean()) / numbers.std()).fillna(0).to_numpy()
    chosen = scaled[rng.integers(len(train), size=rows)]
    near = np.argsort((scaled**2).sum(axis=1) - 2 * chosen @ scaled.T, axis=1)[:, :10]
    means = pd.DataFrame(numbers.to_numpy()[near].mean(axis=1), columns=numbers.columns)
    labels = {}
    for name in train.columns.difference(numbers.columns):
        codes, values = pd.factorize(train[name])
        labels[name] = values[np.eye(len(values))[codes[near]].sum(axis=1).argmax(axis=1)]
    return pd.concat([means, pd.DataFrame(labels)], axis=1)


def harmless_releases(population: Population, rng: Rng) -> dict[str, pd.DataFrame]:
    """None of these generators sees the cohort."""
    others = population(_OTHER_PEOPLE, rng)
    return {
        "other patients": others[:PATIENTS],
        "other patients, four times as many": others,
        "Gaussian copula": gaussian_copula(others, PATIENTS, rng),
        "neighbour blending": neighbour_blend(others, PATIENTS, rng),
        "smoothing": smoothed(others, PATIENTS, rng),
        "smoothing, rounded to 1 decimal": smoothed(others, PATIENTS, rng).round(1),
    }


def planted(
    real: pd.DataFrame, population: Population, leaked: np.ndarray, noise: float, rng: Rng
) -> pd.DataFrame:
    """The `leaked` patients, with noise of that share of each gene's spread, shuffled among fresh ones."""
    copies, genes = real[leaked], real.columns[len(CLINICAL) :]
    jitter = noise * real[genes].std().to_numpy() * rng.standard_normal((len(copies), len(genes)))
    copies = pd.concat([copies[CLINICAL], copies[genes] + jitter], axis=1)
    rows = pd.concat([copies, population(len(real), rng)[len(copies) :]])
    return rows.iloc[rng.permutation(len(rows))].reset_index(drop=True)
