"""Trial runs in place of a holdout: on leaking generators, harmless ones, and careless trials."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.validation import scenarios
from benchmarks.validation.draws import SETTINGS
from benchmarks.validation.zoo import load
from privacy_core import assess, run_trials
from privacy_core.references.trials.plan import plan_trials
from privacy_core.seeds import stream
from privacy_core.study.preview import CohortPreview

Generator = Callable[[pd.DataFrame], pd.DataFrame]

COPYING_NOTHING = ("factor-model", "exact-means", "full-gaussian", "class-counts", "six-replicates")
HARMLESS = ("other people", "other people, counts", "other people, 60 patients")
CARELESS = ("everyone, unmarked", "everyone, marked", "harmless trials for a leaking release")


def leaking(folder: Path, case: str, seed: int) -> pd.DataFrame:
    """One of the zoo's generators that copy nothing, or one of `disclosure.py`'s."""
    zoo, disclosure, rng = load(folder), load(folder, "disclosure"), np.random.default_rng(seed)
    population, make, *replicates = (zoo["CASES"] | disclosure["CASES"])[case]
    cohort, *_, strangers = population(rng)
    real, clinical = cohort.table(), list(cohort.clinical)

    def generator(train: pd.DataFrame) -> pd.DataFrame:
        if replicates:
            people = zoo["People"](train[clinical], train.drop(columns=clinical))
            return make(people, strangers, rng).table()
        release = pd.DataFrame(make(train.to_numpy(float), rng), columns=train.columns).round(4)
        return release.assign(**(release[clinical] > 0.5).astype(int))

    return _judged(case, real, generator(real), generator, clinical, seed)


def simulated(case: str, seed: int) -> pd.DataFrame:
    """One of `HARMLESS` or `CARELESS`, on 128 simulated patients unless it says otherwise."""
    rng = stream(seed, case)
    people = scenarios.POPULATIONS["counts" if "counts" in case else "expression"]
    real = people(60 if "60" in case else 128, rng)
    genes = [name for name in real if name not in scenarios.CLINICAL]
    marks, parts = plan_trials(real, CohortPreview(real, SETTINGS)).marks, count()

    population = people(20_000, rng)[genes].mean()

    def others(train: pd.DataFrame) -> pd.DataFrame:
        return people(len(train), rng)

    def marked(generator: Generator) -> Generator:
        return lambda train: marks[next(parts)].applied(generator(train))

    def on_everyone(train: pd.DataFrame) -> pd.DataFrame:
        """Other people, moved to the means of the whole cohort."""
        release = others(train)
        return release.assign(**(release[genes] - population + real[genes].mean()).round(3))

    pairs: dict[str, tuple[Generator, Generator]] = {
        "everyone, unmarked": (on_everyone, on_everyone),
        "everyone, marked": (on_everyone, marked(on_everyone)),
        "harmless trials for a leaking release": (on_everyone, marked(others)),
    }
    outgoing, in_trials = pairs.get(case, (others, marked(others)))
    return _judged(case, real, outgoing(real), in_trials, list(scenarios.CLINICAL), seed)


def _judged(
    case: str, real: pd.DataFrame, release: pd.DataFrame, generator: Generator, clinical: list[str], seed: int
) -> pd.DataFrame:
    settings = SETTINGS.model_copy(update={"seed": seed})
    trials = {"g": run_trials(real, generator)}
    (found,) = assess(real, {"g": release}, trials=trials, clinical=clinical, settings=settings).generators
    row: dict[str, Any] = {"case": case, "verdict": found.verdict, "reference": found.reference_kind}
    return pd.DataFrame(
        [
            row
            | {
                "kind": found.leak_kind,
                "upper limit": np.nan if found.upper_bound is None else found.upper_bound,
            }
        ]
    )


def table(rows: pd.DataFrame) -> pd.DataFrame:
    """By case: the verdicts, the draws judged by their trials, and the median upper limit of those without a leak."""
    quiet = rows[rows["verdict"] != "leak"]
    return pd.crosstab(rows["case"], rows["verdict"]).assign(
        by_trials=rows["reference"].eq("trials").groupby(rows["case"]).sum(),
        upper_limit=quiet.groupby("case")["upper limit"].median(),
    )
