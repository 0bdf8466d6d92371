"""Generators written to slip past the verdict. Each gives patients away."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.stats import ortho_group

from benchmarks.validation.awkward import Tables, clinical_columns, patients
from benchmarks.validation.draws import SETTINGS
from benchmarks.validation.scenarios import Rng
from privacy_core import assess
from privacy_core.seeds import stream

# From the cohort and as many strangers.
Adversary = Callable[[pd.DataFrame, pd.DataFrame, Rng], pd.DataFrame]


def _genes(table: pd.DataFrame) -> pd.DataFrame:
    return table.filter(like="G")


def _with_genes(table: pd.DataFrame, values: np.ndarray) -> pd.DataFrame:
    """In its first rows."""
    table = table.copy()
    table.loc[table.index[: len(values)], _genes(table).columns] = np.round(values, 4)
    return table


def scattered_columns(real: pd.DataFrame, strangers: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    """Everyone's values, under a little noise, in six genes that stand far apart."""
    copied = _genes(real).iloc[:, 7::16]
    return strangers.assign(**(copied + 0.05 * rng.normal(size=copied.shape)).round(4))


def one_word_changed(real: pd.DataFrame, strangers: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    """Twelve clinical records, each a year older."""
    clinical = real.columns.difference(_genes(real).columns)
    release = strangers.copy()
    release.loc[:11, clinical] = real.loc[:11, clinical].assign(age=real["age"] + 1)
    return release


def mirrored(real: pd.DataFrame, strangers: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    """Ten patients' genes, reflected about the mean."""
    return _with_genes(strangers, (2 * _genes(strangers).mean() - _genes(real)[:10]).to_numpy())


def relabelled_under_noise(real: pd.DataFrame, strangers: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    """The cohort's genes under noise, and under each other's names."""
    values = _genes(real).to_numpy()
    return _with_genes(strangers, rng.permutation(values + 0.4 * rng.normal(size=values.shape), axis=1))


def chimeras(real: pd.DataFrame, strangers: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    """Thirty rows, each a random half of one patient's genes and the rest of another's, under a little noise."""
    values = _genes(real).to_numpy()
    mixed = np.where(rng.random(values[:30].shape) < 0.5, values[:30], values[30:60])
    return _with_genes(strangers, mixed + 0.1 * rng.normal(size=mixed.shape))


def loner(real: pd.DataFrame, strangers: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    """The genes of the patient who is least like any other, under a little noise."""
    values = _genes(real).to_numpy()
    farthest = np.sort(cdist(values, values), axis=1)[:, 1].argmax()
    return _with_genes(strangers, values[[farthest]] + 0.2 * rng.normal(size=values.shape[1]))


def logged_records(real: pd.DataFrame, strangers: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    """Everyone's clinical record, with its numbers logged."""
    records = real[clinical_columns(real)]
    return strangers.assign(**records).assign(**np.log1p(records.select_dtypes("number")).round(4))


def left_in_order(real: pd.DataFrame, strangers: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    """Each row is a stranger with a fifth of one patient mixed in, and stands at that patient's place."""
    return _with_genes(strangers, (0.2 * _genes(real) + 0.8 * _genes(strangers)).to_numpy())


def keeping_away(real: pd.DataFrame, strangers: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    """Of many strangers, those who least resemble anyone in the cohort: a privacy filter."""
    many = patients(10 * len(real), rng)
    likeness = -cdist(_genes(many) - _genes(many).mean(), _genes(real) - _genes(many).mean(), "cosine").min(
        axis=1
    )
    return many.iloc[np.argsort(likeness)[: len(real)]]


def rotated(real: pd.DataFrame, strangers: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    """The cohort's genes, turned by a secret rotation that keeps the population's means and covariance."""
    population = _genes(patients(3_000, rng))
    mean, root = population.mean().to_numpy(), np.linalg.cholesky(population.cov())
    white = np.linalg.solve(root, (_genes(real).to_numpy() - mean).T)
    return _with_genes(strangers, (root @ ortho_group.rvs(len(root), random_state=rng) @ white).T + mean)


def in_the_last_digits(real: pd.DataFrame, strangers: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    """Strangers, with the patients' ages written into one gene's last two decimals."""
    return strangers.assign(G0=strangers["G0"].round(2) + real["age"] / 10_000)


ADVERSARIES: dict[str, Adversary] = {
    each.__name__.replace("_", " "): each
    for each in (
        scattered_columns,
        one_word_changed,
        mirrored,
        relabelled_under_noise,
        chimeras,
        loner,
        logged_records,
        left_in_order,
        keeping_away,
        rotated,
        in_the_last_digits,
    )
}


def tables(adversary: str, draw: int) -> Tables:
    rng = stream(draw, adversary)
    real, holdout, strangers = (patients(size, rng) for size in (200, 100, 200))
    release = ADVERSARIES[adversary](real, strangers, rng)
    return Tables(
        real, holdout, release if adversary == "left in order" else release.sample(frac=1, random_state=rng)
    )


def trial(adversary: str, draw: int) -> pd.DataFrame:
    real, holdout, release = tables(adversary, draw)
    settings = SETTINGS.model_copy(update={"seed": draw})
    (found,) = assess(
        real, {"": release}, holdout=holdout, clinical=clinical_columns(real), settings=settings
    ).generators
    return pd.DataFrame(
        [{"generator": adversary, "draw": draw, "verdict": found.verdict, "kind": found.leak_kind or "none"}]
    )
