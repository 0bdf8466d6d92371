"""How often a release of other people is said to hold real identifiers, and how often a copy is.

python -m benchmarks.identifier_alarms [COHORTS]
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from privacy_core import Settings
from privacy_core.attacks.file_search.search import FileSearch
from privacy_core.study.build import build_study

PATIENTS, RELEASES = 120, 10
_WEIGHTS = 1 / np.arange(10, 200_010)
_AS_LETTERS = str.maketrans("0123456789", "aeioulmnrs")


def _surnames(rng: Generator) -> list[str]:
    """A few are common and most are rare, by Zipf's law."""
    ranks = rng.choice(len(_WEIGHTS), PATIENTS, p=_WEIGHTS / _WEIGHTS.sum())
    return [f"Mc{rank}".translate(_AS_LETTERS) for rank in ranks]


def _details(rng: Generator) -> dict[str, Any]:
    born = np.datetime64("1940-01-01") + rng.integers(0, 14_000, PATIENTS)
    return {"dob": born.astype(str), "zip": 10_000 + rng.geometric(0.1, PATIENTS)}


POPULATIONS: dict[str, Callable[[Generator], dict[str, Any]]] = {
    "dense numbers": lambda rng: {"id": 1000 + rng.choice(600, PATIENTS, replace=False)},
    "five digits": lambda rng: {"chart_no": rng.integers(10**4, 10**5, PATIENTS)},
    "seven digits": lambda rng: {"x": rng.integers(10**6, 10**7, PATIENTS)},
    "round numbers": lambda rng: {"chart_no": 10 * rng.integers(10**3, 10**4, PATIENTS)},
    "by site": lambda rng: {"subject": 1000 * rng.integers(1, 30, PATIENTS) + rng.integers(1, 60, PATIENTS)},
    "short codes": lambda rng: {"id": [f"P{each:03}" for each in rng.choice(999, PATIENTS, replace=False)]},
    "surnames": lambda rng: {"surname": _surnames(rng)},
    "birth date and postcode": _details,
}


def trial(population: str, seed: int) -> tuple[int, bool]:
    """For one cohort: how many of RELEASES harmless releases raise an alarm, and whether its copy does."""
    rng = np.random.default_rng(seed)

    def draw() -> pd.DataFrame:
        others = {"sex": rng.choice(["F", "M"], PATIENTS), "bmi": rng.normal(26, 4, PATIENTS).round(1)}
        return pd.DataFrame(POPULATIONS[population](rng) | others)

    real = draw()
    tables = [*(draw() for _ in range(RELEASES)), real.sample(frac=1, random_state=rng)]
    study = build_study(real, [("", "", table) for table in tables], searcher=FileSearch, settings=Settings())
    *harmless, copy = (bool(release.reused) for release in study.releases)
    return sum(harmless), copy


def main(cohorts: int) -> None:
    for population in POPULATIONS:
        alarms, found = np.sum([trial(population, 1000 + seed) for seed in range(cohorts)], axis=0)
        print(f"{population}: {alarms} of {cohorts * RELEASES} harmless, {found} of {cohorts} copies")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 50)
