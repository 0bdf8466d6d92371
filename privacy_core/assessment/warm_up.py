"""Has the kernels compiled, or loaded from the cache, before anyone waits for them."""

import numpy as np
import pandas as pd

from privacy_core.assessment.run import run_study
from privacy_core.settings import Settings
from privacy_core.study.build import build_study


def warm_up() -> None:
    """Assesses a tiny table. The few kernels that only large tables need compile during the first such run."""
    rng = np.random.default_rng(0)
    settings = Settings(predicates=10, max_attempts=100, proportions=(1.0,), widths=(2,))
    real, release = (pd.DataFrame(rng.normal(size=(20, 64))).add_prefix("c") for _ in range(2))
    study = build_study(real, [("", "warm-up", release)], clinical=list(real.columns[:4]), settings=settings)
    run_study(study, settings)
