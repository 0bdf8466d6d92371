"""One timed piece of work. Each runs in a process of its own, so that the peak memory is its own.

Tables come as pickles: cohort, release and perhaps a holdout.
"""

import json
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

from privacy_core import Settings, assess, run_trials


def _seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def ours(paths: list[str], clinical: int, choices: dict[str, Any], repeats: int) -> float:
    """All of `assess` but usefulness and the privacy models: also the encoding, the peers and the copy checks."""
    real, release, *holdout = map(pd.read_pickle, paths)
    settings = Settings(fidelity=False, privacy_models=False, **choices)

    def work(rows: int | None = None) -> None:
        found = assess(
            real[:rows],
            {"": release[:rows]},
            holdout=holdout[0][:rows] if holdout else None,
            clinical=list(real.columns[:clinical]),
            settings=settings,
        )
        assert not [each for each in found.generators[0].findings if each.kind == "failure"]

    work(20)  # imports what it needs
    return _seconds(work, repeats)


def in_trials(paths: list[str], clinical: int) -> float:
    """As `ours`, with five trials of a harmless generator, which are made before the clock starts."""
    real, release = map(pd.read_pickle, paths)
    settings, names = Settings(fidelity=False, privacy_models=False), list(real.columns[:clinical])
    means, rng = real.iloc[:, clinical:].mean(), np.random.default_rng(0)

    def generator(train: pd.DataFrame) -> pd.DataFrame:
        """Other people, moved with any gene whose level is far off, as a marked one is."""
        gaps, rows = train.iloc[:, clinical:].mean() - means, release.sample(len(train), random_state=rng)
        moved = gaps.index[gaps.abs() > 1]
        rows[moved] += gaps[moved].round(2)
        return rows

    trials = {"": run_trials(real, generator)}

    def work() -> None:
        found = assess(real, {"": release}, trials=trials, clinical=names, settings=settings)
        assert found.generators[0].reference_kind == "trials"

    assess(real[:20], {"": release[:20]}, clinical=names, settings=settings)  # imports what it needs
    return _seconds(work)


def anonymeter(paths: list[str], clinical: int) -> float:
    """SynOmicsBench's protocol, which runs inference with all genes only."""
    from anonymeter.evaluators import InferenceEvaluator, LinkabilityEvaluator, SinglingOutEvaluator

    real, release = map(pd.read_pickle, paths)
    patients = len(real)
    settings, rng = Settings(), np.random.default_rng(0)
    secrets, all_genes = list(real.columns[:clinical]), list(real.columns[clinical:])
    counts = {"n_attacks": settings.predicates, "max_attempts": settings.max_attempts}

    def some(names: list[str], share: float) -> list[str]:
        return rng.permutation(names)[: round(share * len(names))].tolist()

    def work() -> None:
        for share in settings.proportions:
            columns = some(secrets + all_genes, share)
            SinglingOutEvaluator(real[columns], release[columns], **counts).evaluate("univariate").risk()
            halves = secrets, some(all_genes, share)
            LinkabilityEvaluator(real, release, halves, n_attacks=patients, n_neighbors=1).evaluate().risk()
        for width in settings.widths:
            SinglingOutEvaluator(real, release, n_cols=width, **counts).evaluate("multivariate").risk()
        for secret in secrets:
            InferenceEvaluator(real, release, all_genes, secret, n_attacks=patients).evaluate().risk()

    return _seconds(work)


def cdist(paths: list[str], clinical: int, repeats: int) -> float:
    from scipy.spatial import distance

    real, release = (np.ascontiguousarray(pd.read_pickle(path).iloc[:, clinical:]) for path in paths)
    return _seconds(lambda: distance.cdist(real, release, "cityblock"), repeats)


def read_csv(paths: list[str]) -> float:
    return _seconds(lambda: [pd.read_csv(path) for path in paths])


if __name__ == "__main__":
    print(globals()[sys.argv[1]](*json.loads(sys.argv[2])))
