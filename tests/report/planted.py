"""A small cohort whose identifiers and values can be searched for, under names that look like markup."""

import numpy as np
import pandas as pd

from privacy_core import Settings
from privacy_core.api import examine

SCRIPT = "</script><script>document.title='ran'</script>"
IMAGE = "<img src=x onerror=\"document.title='ran'\">"
MARKDOWN = "![a](picture.png) **b** {{ 7*7 }}"
FORMULA = "=SUM(A1:A9)"
RARE_LABEL, REMARK = "Zyxoma", "died at Qwertyville"
SMALL_RUN = {"predicates": 200, "max_attempts": 5_000, "proportions": (0.5, 1.0), "widths": (3,)}


def patients(seed, rows=60, genes=60):
    rng = np.random.default_rng(seed)
    clinical = {
        "patient_id": [f"ZQX{seed}{row:03}" for row in range(rows)],
        "sex": rng.choice(["F", "M"], rows),
        "age": rng.integers(20, 90, rows),
        "income": rng.integers(70_000_000, 80_000_000, rows) * 10 + 7,
        "admitted": (np.datetime64("1931-01-01") + rng.integers(0, 3_000, rows)).astype(str),
        FORMULA: [RARE_LABEL] * 2 + list(rng.choice([IMAGE, "other"], rows - 2)),
    }
    expression = pd.DataFrame(rng.normal(5_000, 100, (rows, genes)).round(4)).add_prefix("GENE")
    return pd.concat([pd.DataFrame(clinical), expression], axis=1)


def markers(table):
    """What must never be found outside the confidential export."""
    values = table.drop(columns=["sex", "age", FORMULA]).iloc[:, :8].astype(str).to_numpy().ravel()
    return {*(value for value in values if len(value) > 6), RARE_LABEL}


def planted_run():
    """One generator copies the cohort, identifiers and all; one copies three patients; one never saw it."""
    real = patients(1)
    releases = {
        SCRIPT: real.copy(),
        FORMULA: pd.concat([real[:3], patients(2)[3:]]).drop(columns="patient_id"),
        MARKDOWN: [patients(seed).drop(columns="patient_id") for seed in (3, 4)],
    }
    settings = Settings(
        **SMALL_RUN,
        quasi_identifiers=("sex", "age"),
        sensitive=(FORMULA,),
        subgroups=(FORMULA,),
        gene_sets={IMAGE: [f"GENE{number}" for number in range(20)]},
        budgets={SCRIPT: {"epsilon": 1}, MARKDOWN: {"epsilon": 2}},
    )
    return examine(real, releases, holdout=patients(5), settings=settings)
