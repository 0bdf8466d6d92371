"""Small studies for the tests of the privacy models, fidelity and the second opinion."""

import numpy as np
import pandas as pd

from privacy_core.attacks.file_search.search import FileSearch
from privacy_core.settings import Settings
from privacy_core.study.build import build_study

CLINICAL = ["age", "sex", "town", "weight", "relapse"]


def patients(rows, seed, genes=12):
    """Draws from one population, in which one hidden factor drives the genes and relapse."""
    random = np.random.default_rng(seed)
    factor = random.normal(size=rows)
    clinical = {
        "age": random.integers(20, 80, rows),
        "sex": random.choice(["F", "M"], rows),
        "town": random.choice(["Ayr", "Bath", "Cork", "Deal"], rows),
        "weight": (75 + 8 * factor + 6 * random.normal(size=rows)).round(2),
        "relapse": np.where(factor + 0.5 * random.normal(size=rows) > 0, "yes", "no"),
    }
    expression = {f"G{gene}": (8 + factor + random.normal(size=rows)).round(4) for gene in range(genes)}
    return pd.DataFrame(clinical | expression)


def study_of(real, *releases, holdout=None, **choices):
    """The study and its settings. Columns whose names start with G are genes."""
    settings = Settings(**choices)
    named = [(f"gen{index}", f"gen{index}.csv", frame) for index, frame in enumerate(releases or [real])]
    clinical = [name for name in real if not name.startswith("G") and name != "patient_id"]
    return build_study(
        real, named, holdout=holdout, clinical=clinical, settings=settings, searcher=FileSearch
    ), settings
