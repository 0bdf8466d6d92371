"""One column of the cohort beside the same column of a release. It is for the screen, and never saved."""

from dataclasses import dataclass

import numpy as np

from privacy_core.study.model import Release, Study
from privacy_core.values import Array

_MOST_LABELS = 12
_MOST_BINS = 30


@dataclass(frozen=True, eq=False)
class Distribution:
    """Shares of all rows: by label, or in bins between `edges`, of which the outer two also take what lies beyond."""

    column: str
    labels: tuple[str, ...]
    edges: Array
    is_date: bool
    real: Array
    synthetic: Array
    missing: tuple[float, float]  # in the cohort and in the release


def distribution(study: Study, release: Release, column: str) -> Distribution:
    names = study.clinical_names
    described = study.clinical[names.index(column)] if column in names else None
    real, synthetic = (
        table.clinical[names.index(column)] if described else table.genes[study.genes.index(column)]
        for table in (release.real, release.table)
    )
    sides = real, synthetic[release.source_rows]
    known = [side[~np.isnan(side)] for side in sides]
    labels, edges = tuple[str, ...](), np.empty(0)
    if described and described.kind == "category":
        labels, counts = _by_label(described.labels, known)
    else:
        edges = _edges(known)
        counts = [np.histogram(np.clip(each, edges[0], edges[-1]), edges)[0] for each in known]
    shares = [count / len(side) for count, side in zip(counts, sides, strict=True)]
    first, second = (float(np.isnan(side).mean()) for side in sides)
    is_date = bool(described and described.kind == "date")
    return Distribution(column, labels, edges, is_date, shares[0], shares[1], (first, second))


def _by_label(labels: tuple[str, ...], known: list[Array]) -> tuple[tuple[str, ...], list[Array]]:
    counts = [np.bincount(each.astype(np.intp), minlength=len(labels)) for each in known]
    total = counts[0] + counts[1]
    shown = np.sort(np.argsort(-total, kind="stable")[: min(_MOST_LABELS, np.count_nonzero(total))])
    names = tuple(labels[at] for at in shown)
    if total[shown].sum() == total.sum():
        return names, [each[shown] for each in counts]
    return (*names, "(others)"), [np.append(each[shown], each.sum() - each[shown].sum()) for each in counts]


def _edges(known: list[Array]) -> Array:
    ends = [np.quantile(each, [0.01, 0.99]) for each in known if len(each)] or [np.zeros(2)]
    low, high = float(np.min(ends)), float(np.max(ends))
    bins = int(np.clip(np.sqrt(len(known[0])), 8, _MOST_BINS))
    if low == high or (known[0] == np.rint(known[0])).all():
        # A whole step, or bins would hold one whole number more or fewer by turns.
        step = max(np.ceil((high - low) / bins), 1)
        return np.floor(low) - 0.5 + step * np.arange((high - np.floor(low) + 0.5) // step + 2)
    return np.linspace(low, high, bins + 1)
