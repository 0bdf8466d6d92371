"""Audits the whole mechanism on two cohorts that differ by one patient who is as conspicuous as can be.

The attacker knows both cohorts and sees every noisy answer, of which the release is a function. Their score is
the likelihood ratio, which no test can beat.
"""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.protect.cohorts import Entries
from privacy_core.assessment.steps import no_progress
from privacy_core.privacy_models.budget import epsilon_bounds
from privacy_core.protect.curator import Curator
from privacy_core.protect.model import fit_model
from privacy_core.protect.queries import Query
from privacy_core.protect.records import read_cohort
from privacy_core.protect.release import DEFAULT_DELTA
from privacy_core.values import Array

DOMAIN: Entries = {"stage": {"categories": ["I", "II"]}, "gene": {"range": [0, 20]}}
OTHERS = pd.DataFrame(
    {"patient_id": range(1_000), "stage": ["I", "I", "I", "II"] * 250, "gene": np.linspace(6, 8, 1_000)}
)
# Five samples, each far outside the range.
WITH_THEM = pd.concat([OTHERS, pd.DataFrame({"patient_id": [1_000] * 5, "stage": "II", "gene": 1e9})])


def lower_bound(epsilon: float, runs: int, noise_share: float = 1) -> float:
    """On ε, with 95% confidence, from so many releases of each cohort. `noise_share` plants a fault."""
    without, with_them = (read_cohort(each, DOMAIN) for each in (OTHERS, WITH_THEM))
    honest_ask, scores = Curator.ask, list[float]()

    def ask(curator: Curator, query: Query) -> tuple[Array, float]:
        answer, noise = honest_ask(curator, replace(query, sensitivity=query.sensitivity * noise_share))
        misses = [np.sum((answer - query.compute(each.records)) ** 2) for each in (without, with_them)]
        scores[-1] += (misses[0] - misses[1]) / (2 * noise**2)
        return answer, noise

    with patch.object(Curator, "ask", ask):
        for cohort in [with_them] * runs + [without] * runs:
            scores.append(0.0)
            fit_model(cohort.records, cohort.domain, epsilon, DEFAULT_DELTA, no_progress)
    return epsilon_bounds([(np.array(scores[:runs]), np.array(scores[runs:]))], DEFAULT_DELTA, 0.05)[0]
