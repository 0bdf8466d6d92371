"""The public cohorts: releases that are known to leak, and the same releases against people they never saw."""

from collections.abc import Container, Mapping
from pathlib import Path

import pandas as pd

from privacy_core import Assessment, Settings, assess, read_table

METHODS = ("nearest", "span", "value_reuse")
_SETTINGS = Settings(gene_counts=False, remeasure_noise=0, fidelity=False, privacy_models=False)


def assessments(
    folder: Path, settings: Settings = _SETTINGS, only: Container[str] | None = None
) -> dict[str, Assessment]:
    """Each file is its own generator, so that each gets a verdict."""
    real, holdout = read_table(folder / "real.csv"), read_table(folder / "holdout.csv")
    paths = sorted((folder / "releases").glob("*.csv"))
    releases = {path.stem: read_table(path) for path in paths if only is None or path.stem in only}
    late = real.sample(frac=0.25, random_state=0).index
    return {
        "cut after training": assess(real.drop(late), releases, holdout=real.loc[late], settings=settings),
        "with holdout": assess(real, releases, holdout=holdout, settings=settings),
        "without": assess(real, releases, settings=settings),
        "holdout as cohort": assess(holdout, releases, settings=settings),
        "its two halves": assess(holdout[::2], releases, holdout=holdout[1::2], settings=settings),
    }


def table(found: Mapping[str, Assessment]) -> pd.DataFrame:
    """A row a release: its verdicts, and with the holdout its Privacy Score and AUCs on all genes."""
    verdicts = {
        case: {each.name: each.leak_kind or each.verdict for each in one.generators}
        for case, one in found.items()
    }
    main = found["with holdout"]
    scores = {each.name: each.privacy_score and each.privacy_score.value for each in main.generators}
    rows = main.to_frame().query("attack == 'membership' and proportion == 1")
    areas = rows.pivot_table(index="generator", columns="method", values="success")[list(METHODS)]
    return pd.DataFrame(verdicts | {"Privacy Score": scores}).join(areas)
