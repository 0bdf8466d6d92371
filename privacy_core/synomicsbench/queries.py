"""Our predicates as Anonymeter gives its own: polars expressions over the user's table."""

import operator
from functools import cache, reduce
from typing import Any

import numpy as np
import pandas as pd

from privacy_core.arrays.conditions import LARGEST
from privacy_core.attacks.inputs.cohort import cohort_without_holdout
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.outcome import Configuration
from privacy_core.attacks.singling_out.attack import attempts
from privacy_core.attacks.singling_out.predicates import cells_of
from privacy_core.settings import Settings
from privacy_core.study.model import Release, Study


def successful_queries(
    real: pd.DataFrame,
    study: Study,
    release: Release,
    settings: Settings,
    configuration: Configuration,
    baseline: bool,
) -> list[Any]:
    """The predicates of the attack, or of its baseline, that single out one patient of `real`.

    We compare coded and rounded values, so each condition is put back in terms of the cells that meet it.
    """
    import polars as pl

    cohort = cohort_without_holdout(study, settings, release)
    tried, owners = attempts(Encounter(Pool(cohort, release.table)), configuration, baseline=baseline)
    cohort.memo.clear()
    cells, names = cells_of(release.real), (*study.clinical_names, *study.genes)
    real = real.rename(columns=str)

    @cache
    def condition(column: int, low: float, high: float, barred: float | None) -> Any:
        name, coded = names[column], cells[column]
        meets = (coded >= low) & (coded <= high) & (coded != barred)
        met = real[name][meets]
        # In polars, `*` and `^…$` would select several columns.
        cell = pl.col(f"^{pl.escape_regex(name)}$" if name == "*" or name.startswith("^") else name)
        if met.isna().all():
            return cell.is_null()
        is_number = column >= len(study.clinical) or study.clinical[column].kind == "number"
        if met.dtype.kind in "iufM" and (low == -LARGEST) != (high == LARGEST):
            own = [float(str(np.float32(min(low, high, key=abs))))] if is_number and barred is None else []
            return cell >= min([met.min(), *own]) if high == LARGEST else cell <= max([met.max(), *own])
        if low != high and met.dtype.kind in "iufM":
            return _any_of(cell, real[name][~meets].dropna()).not_() & cell.is_not_null()
        return _any_of(cell, met.dropna()) | cell.is_null() if met.hasnans else _any_of(cell, met)

    won = [each[owners >= 0].tolist() for each in (tried.columns, tried.low, tried.high, tried.barred)]
    return [
        reduce(
            operator.and_,
            (condition(*rest, None if np.isnan(bar) else bar) for *rest, bar in zip(*each, strict=True)),
        )
        for each in zip(*won, strict=True)
    ]


def _any_of(cell: Any, values: pd.Series) -> Any:
    distinct = values.drop_duplicates().tolist()
    if 0 < len(distinct) < 20:
        return reduce(operator.or_, (cell == value for value in distinct))
    return cell.is_in(distinct)
