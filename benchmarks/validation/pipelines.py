"""What ordinary pipelines do to a release: those of `leaks/pipelines.py` in the shared folder, and further ones."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.validation import awkward
from benchmarks.validation.awkward import Tables, clinical_columns, genes, patients, records
from benchmarks.validation.draws import SETTINGS
from benchmarks.validation.scenarios import Rng
from benchmarks.validation.zoo import load
from privacy_core import assess
from privacy_core.errors import InputError

Pipeline = Callable[[Rng], Tables]

_SIZES = (200, 100, 200)


def _registry(rng: Rng) -> Tables:
    return Tables(*(records(size, rng, tests=3) for size in _SIZES))


def _with_rows(release: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([rows, release[len(rows) :]], ignore_index=True)


def gaps_filled_with_medians(rng: Rng) -> Tables:
    """Twenty real records, whose gaps were filled before training."""
    whole = (records(size, rng, tests=3) for size in _SIZES)
    real, holdout, others = (table.mask(rng.random(table.shape) < 0.25) for table in whole)
    usual = real.mode().iloc[0].to_dict() | real.median(numeric_only=True).to_dict()
    return Tables(real, holdout, _with_rows(others, real[:20]).fillna(usual))


def registered_twice(rng: Rng) -> Tables:
    """Five real records, from a registry that has entered one patient in twenty twice."""
    real, holdout, others = _registry(rng)
    return Tables(pd.concat([real, real[-10:]], ignore_index=True), holdout, _with_rows(others, real[:5]))


def standardised_for_training(rng: Rng) -> Tables:
    """Ten real records, in a release whose numbers were left as z-scores."""
    real, holdout, others = _registry(rng)
    release, numbers = _with_rows(others, real[:10]), real.select_dtypes("number")
    scores = (release[numbers.columns] - numbers.mean()) / numbers.std()
    return Tables(real, holdout, release.assign(**scores.round(4)))


def other_units(rng: Rng) -> Tables:
    """Ten real records, with follow-up in days and one blood test in other units."""
    real, holdout, others = _registry(rng)
    release = _with_rows(others, real[:10])
    converted = {"months": (release["months"] * 30.44).round(), "blood 0": (release["blood 0"] / 10).round(2)}
    return Tables(real, holdout, release.assign(**converted))


def topped_up_and_coarsened(rng: Rng) -> Tables:
    """The few patients on the newer therapy are added as they are, but for ages in fives and whole numbers."""
    real, holdout, others = _registry(rng)
    release = _with_rows(others, real[real["therapy"] == "newer"][:15]).round()
    return Tables(real, holdout, release.assign(age=release["age"] // 5 * 5))


def cells_swapped(rng: Rng) -> Tables:
    """The cohort itself, with three in ten cells of each column swapped between patients."""
    real, holdout, _ = _registry(rng)
    return Tables(real, holdout, real.mask(rng.random(real.shape) < 0.3, real.apply(rng.permutation)))


def quantile_normalised(rng: Rng) -> Tables:
    """Every sample holds the same values, those of one reference, in its own order."""
    reference = np.sort(genes(100, rng), axis=1).mean(axis=0).round(4)

    def people(size: int) -> pd.DataFrame:
        values = genes(size, rng)
        values[:] = reference[values.to_numpy().argsort(axis=1).argsort(axis=1)]
        return records(size, rng).join(values)

    return Tables(*map(people, _SIZES))


def filled_by_stage(rng: Rng) -> Tables:
    """A few failed assays get the means of their stage, from an earlier study."""
    earlier = patients(150, rng)
    means = earlier.filter(like="G").groupby(earlier["stage"]).mean().round(4)

    def people(size: int) -> pd.DataFrame:
        table = patients(size, rng)
        failed = rng.random(size) < 0.02
        table.loc[failed, means.columns] = means.loc[table["stage"][failed]].to_numpy()
        return table

    return Tables(*map(people, _SIZES))


def codes_for_not_done(rng: Rng) -> Tables:
    """A panel of blood tests is 999 where it was not done, which is rare."""

    def people(size: int) -> pd.DataFrame:
        table = records(size, rng, tests=10)
        table.loc[rng.random(size) < 0.007, table.columns[-10:]] = 999
        return table

    return Tables(*map(people, _SIZES))


def under_the_detection_limit(rng: Rng) -> Tables:
    """A few poor samples read each protein's limit of detection nearly throughout."""
    limits = genes(300, rng).quantile(0.05).round(4)

    def people(size: int) -> pd.DataFrame:
        values = genes(size, rng) - 4 * (rng.random((size, 1)) < 0.007)
        return records(size, rng).join(values.round(4).clip(lower=limits, axis=1))

    return Tables(*map(people, _SIZES))


LEAKS: tuple[Pipeline, ...] = (
    gaps_filled_with_medians,
    registered_twice,
    standardised_for_training,
    other_units,
    topped_up_and_coarsened,
    cells_swapped,
)
HARMLESS: tuple[Pipeline, ...] = (
    quantile_normalised,
    filled_by_stage,
    codes_for_not_done,
    under_the_detection_limit,
    awkward.similar_samples,
)


def cases(folder: Path) -> dict[str, tuple[bool, Pipeline]]:
    """By name: whether it leaks, and how it is made."""

    def shared(make: Callable[[Rng], tuple], rng: Rng) -> Tables:
        real, holdout, (release,), _ = make(rng)
        return Tables(real, holdout, release)

    script = load(folder, "pipelines") if (folder / "pipelines.py").is_file() else {}
    found: dict[str, tuple[bool, Pipeline]] = {}
    for leaks, kind, own in ((True, "LEAKS", LEAKS), (False, "HARMLESS", HARMLESS)):
        found |= {make.__name__: (leaks, partial(shared, make)) for make in script.get(kind, ())}
        found |= {make.__name__: (leaks, make) for make in own}
    return found


def tables(folder: Path, case: str, seed: int) -> Tables:
    real, holdout, release = cases(folder)[case][1](np.random.default_rng(seed))
    return Tables(real, holdout, release.sample(frac=1, random_state=seed))


def trial(folder: Path, case: str, seed: int) -> pd.DataFrame:
    real, holdout, release = tables(folder, case, seed)
    settings = SETTINGS.model_copy(update={"seed": seed})
    row, clinical = {"case": case, "leaks": cases(folder)[case][0]}, clinical_columns(real)
    try:
        (found,) = assess(
            real, {"": release}, holdout=holdout, clinical=clinical, settings=settings
        ).generators
    except InputError:
        return pd.DataFrame([row | {"verdict": "refused", "kind": "none", "upper limit": 1.0}])
    row["verdict"] = found.verdict
    return pd.DataFrame([row | {"kind": found.leak_kind or "none", "upper limit": found.upper_bound or 1.0}])


def table(rows: pd.DataFrame) -> pd.DataFrame:
    by_case = rows.groupby(["leaks", "case"])
    return pd.crosstab([rows["leaks"], rows["case"]], rows["verdict"]).assign(
        least_upper_limit=by_case["upper limit"].min(),
        kind=by_case["kind"].agg(lambda kinds: kinds.value_counts().to_dict()),
    )
