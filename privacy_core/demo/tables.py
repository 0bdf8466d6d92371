"""The demo's cohort, holdout and releases."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from privacy_core.demo import generators
from privacy_core.demo.population import simulate_patients

PATIENTS, HELD_OUT, GENES = 200, 100, 500

_GENERATORS = {
    "Fresh patients": (
        generators.fresh_patients,
        "Draws new patients from the simulated population. It never sees the cohort, so it cannot leak.",
    ),
    "Matched averages": (
        generators.matched_means,
        "Draws new patients too, then moves each gene to the cohort's own average. It learns nothing else.",
    ),
    "Gaussian copula": (
        generators.gaussian_copula,
        "Learns each column's distribution and the correlations between columns, then draws from that model.",
    ),
    "Neighbour blending": (
        generators.neighbour_blend,
        "Makes each row by mixing a patient with one of the five patients most like them.",
    ),
    "Noisy copy": (
        generators.noisy_copy,
        "Shuffles the real patients and adds a little noise to their numbers.",
    ),
}


@dataclass(frozen=True, eq=False)
class DemoTables:
    real: pd.DataFrame
    holdout: pd.DataFrame
    releases: dict[str, pd.DataFrame]
    descriptions: dict[str, str]  # a sentence for each generator


def demo_tables(seed: int = 0) -> DemoTables:
    """A simulated cohort, like patients that no generator saw, and a release from each generator."""
    rng = np.random.default_rng(seed)
    real, holdout = (simulate_patients(size, GENES, rng) for size in (PATIENTS, HELD_OUT))
    return DemoTables(
        real,
        holdout,
        {name: generate(real, PATIENTS, rng).round(3) for name, (generate, _) in _GENERATORS.items()},
        {name: description for name, (_, description) in _GENERATORS.items()},
    )
