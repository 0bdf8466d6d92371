"""The releases of `leaks/zoo.py` in the shared folder: each gives patients away, and has a harmless twin."""

import runpy
import sys
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.validation.draws import SETTINGS
from privacy_core import assess

# How many held-out patients to keep: all, 25, or none.
HOLDOUTS = ("whole", "25", "none")


@cache
def load(folder: Path, script: str = "zoo") -> dict[str, Any]:
    """The names in one of the folder's scripts, which import each other."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    return runpy.run_path(str(folder / f"{script}.py"))


def trial(folder: Path, case: str, holdout: str, seed: int) -> pd.DataFrame:
    """A row for the leaking release and one for its twin."""
    leak, twin = (load(folder)["make"](case, seed, harmless) for harmless in (False, True))
    found = assess(
        leak.real,
        {"leak": leak.releases, "twin": twin.releases},
        holdout={"whole": leak.holdout, "25": leak.holdout[:25], "none": None}[holdout],
        clinical=leak.clinical,
        settings=SETTINGS.model_copy(update={"seed": seed}),
    )
    return pd.DataFrame(
        {
            "case": case,
            "holdout": holdout,
            "held out": found.cohort.holdout_patients,
            "generator": each.name,
            "verdict": each.verdict,
            "kind": each.leak_kind,
            "found by": each.findings[0].title if each.findings else None,
            "AUC": max(
                (one.success.value for one in (*each.results, *each.stacked) if one.roc and one.success),
                default=None,
            ),
        }
        for each in found.generators
    )


def leaks(rows: pd.DataFrame) -> pd.DataFrame:
    """By case: leaks with each holdout, clearances with the small one, and how the whole holdout shows it."""
    rows = rows[rows["generator"] == "leak"]
    found = pd.crosstab(rows["case"], [rows["verdict"], rows["holdout"]])
    whole = rows[rows["holdout"] == "whole"].groupby("case")
    cleared = (
        rows[rows["holdout"] == "25"]
        .groupby("case")["verdict"]
        .agg(lambda each: (each == "no_leak_found").sum())
    )
    return found["leak"].assign(
        cleared_at_25=cleared,
        lowest_AUC=whole["AUC"].min(),
        mean_AUC=whole["AUC"].mean(),
        kind=whole["kind"].agg(lambda kinds: dict(kinds.value_counts())),
        found_by=whole["found by"].agg(lambda titles: titles.mode()[0]),
    )


def twins(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[rows["generator"] == "twin"]
    return pd.crosstab(rows["case"], [rows["holdout"], rows["verdict"]], margins=True)
