"""k-anonymity (Sweeney, 2002), l-diversity (Machanavajjhala et al., 2007), t-closeness (Li et al., 2007)."""

from collections.abc import Mapping, Sequence

import numpy as np

from privacy_core.arrays.grouping import equal_rows
from privacy_core.errors import InputError, name_list
from privacy_core.privacy_models.results import Anonymity, ClassSizes, Diversity, UsualRange
from privacy_core.settings import Audience, Settings
from privacy_core.study.model import Release, Study
from privacy_core.values import Array

USUAL: dict[Audience, UsualRange] = {
    "internal": UsualRange(audience="internal", lowest_k=5, highest_k=10, most_suppressed=0.05),
    "partner": UsualRange(audience="partner", lowest_k=20, highest_k=50, most_suppressed=0.05),
    "public": UsualRange(audience="public", lowest_k=50, highest_k=100, most_suppressed=0.05),
}
SIZE_RANGES = ((1, 1), (2, 2), (3, 4), (5, 9), (10, 19), (20, 49), (50, 99), (100, None))
ALSO_QUASI_IDENTIFIER = "It is also a quasi-identifier, so the attacker already knows it."


def positions(study: Study, names: Sequence[str]) -> list[int]:
    """Where the named clinical columns are, once each."""
    known = study.clinical_names
    if unknown := [name for name in names if name not in known]:
        raise InputError(
            f"Quasi-identifiers and sensitive columns must be clinical, and these are not: "
            f'{name_list(unknown)}. Tag them "clinical", or choose others.'
        )
    return [known.index(name) for name in dict.fromkeys(names)]


def banded(study: Study, clinical: Array, bands: Mapping[str, float]) -> Array:
    """Replaces numbers and dates by their band's number. Bands start at 0; a date's width is in days."""
    widened = clinical.copy()
    for index, column in enumerate(study.clinical):
        if column.name not in bands:
            continue
        if column.kind == "category":
            raise InputError(f"{column.name} holds categories, which have no width. Remove its band.")
        if not 0 < bands[column.name] < np.inf:
            raise InputError(f"The band of {column.name} must be a width above 0.")
        # Rounded first, or 0.3 / 0.1 would fall just short of band 3.
        widened[index] = np.floor(np.round(clinical[index] / bands[column.name], 9))
    return widened


def once_a_class(classes: Array, units: Array) -> Array:
    """The first row of each patient in each class that they occur in."""
    return np.unique(classes * (units.max(initial=0) + 1) + units, return_index=True)[1]


def patients_a_class(classes: Array, units: Array, count: int = 0) -> Array:
    return np.bincount(classes[once_a_class(classes, units)], minlength=count)


def release_rows(release: Release) -> tuple[Array, Array]:
    """The clinical columns and the units of a release, in which every row, repeats included, is a patient."""
    return release.table.clinical[:, release.source_rows], np.arange(len(release.source_rows))


def recorded(columns: Array, among: Sequence[int]) -> list[int]:
    """Those of the columns that hold any value: one that a release lacks is all NaN."""
    return [index for index in among if not np.isnan(columns[index]).all()]


def measure_anonymity(
    study: Study,
    quasi_identifiers: Sequence[str],
    sensitive: Sequence[str],
    bands: Mapping[str, float],
    audience: Audience,
    recursive_c: float = Settings().recursive_c,
    release: Release | None = None,
) -> Anonymity | None:
    """Of the cohort, or of a release on the quasi-identifiers that it has. None without any.

    Classes count patients, and one whose samples fall in several is judged by the smallest.
    """
    keys, clinical, units = positions(study, quasi_identifiers), study.real.clinical, study.people.units
    if release:
        clinical, units = release_rows(release)
        keys = recorded(clinical, keys)
    if not keys:
        return None
    clinical = banded(study, clinical, bands)
    classes = equal_rows(clinical[keys]).of
    sizes = patients_a_class(classes, units)
    smallest = np.full(units.max() + 1, sizes.max())
    np.minimum.at(smallest, units, sizes[classes])

    measured, not_measured = {}, {}
    for index in positions(study, sensitive):
        column, known = study.clinical[index], ~np.isnan(clinical[index])
        if index in keys:
            not_measured[column.name] = ALSO_QUASI_IDENTIFIER
        elif not known.any():
            not_measured[column.name] = "It has no values in this table."
        else:
            measured[column.name] = _diversity(
                classes[known], units[known], clinical[index, known], column.kind != "category", recursive_c
            )

    def within(counts: Array, low: int, high: int | None) -> int:
        return int(np.sum((counts >= low) & (counts <= (high or np.inf))))

    class_sizes = [
        ClassSizes(
            smallest=low, largest=high, classes=within(sizes, low, high), patients=within(smallest, low, high)
        )
        for low, high in SIZE_RANGES
    ]
    return Anonymity(
        k=int(sizes.min()),
        sensitive=measured,
        sensitive_not_measured=not_measured,
        quasi_identifiers=tuple(study.clinical[index].name for index in keys),
        patients=len(smallest),
        classes=len(sizes),
        unique_patients=within(smallest, 1, 1),
        class_sizes=tuple(class_sizes),
        usual=USUAL[audience],
        share_to_suppress=float(np.mean(smallest < USUAL[audience].lowest_k)),
    )


def _diversity(classes: Array, units: Array, secrets: Array, ordered: bool, c: float) -> Diversity:
    """Works on the occupied cells of the class × value table, which can be too large to hold in full."""
    rows = once_a_class(classes, units)
    classes = np.unique(classes[rows], return_inverse=True)[1]
    _, codes, totals = np.unique(secrets[rows], return_inverse=True, return_counts=True)
    cells, counts = np.unique(classes * len(totals) + codes, return_counts=True)
    owner, value = np.divmod(cells, len(totals))
    sizes, distinct = np.bincount(classes), np.bincount(owner)
    shares, overall = counts / sizes[owner], totals / len(rows)
    earlier = (np.cumsum(sizes) - sizes)[owner]  # patients in the classes before a cell's own

    # Recursive (c, l): the commonest value's count is under c times that of the l-th and all rarer ones.
    ranked = counts[np.lexsort((-counts, owner))]
    tails = sizes[owner] - (np.cumsum(ranked) - ranked - earlier)
    commonest = ranked[np.cumsum(distinct) - distinct][owner]
    recursive = np.bincount(owner, commonest < c * tails)

    if ordered:
        distances = _ordered_distances(owner, value, (np.cumsum(counts) - earlier) / sizes[owner], overall)
    else:
        distances = np.bincount(owner, np.maximum(shares - overall[value], 0))
    return Diversity(
        l_distinct=int(distinct.min()),
        l_entropy=round(float(np.exp(np.bincount(owner, -shares * np.log(shares)).min())), 10),
        l_recursive=max(int(recursive.min()), 1),
        t=round(abs(float(distances.max())), 10),
        values=len(totals),
        homogeneous_classes=int(np.sum(distinct == 1)),
        homogeneous_patients=len(np.unique(units[rows][distinct[classes] == 1])),
    )


def _ordered_distances(owner: Array, value: Array, reached: Array, overall: Array) -> Array:
    """Each class's earth mover's distance, Σ |P(i) − Q(i)| / (m − 1) over the m ranked values.

    A class's cumulative share P stays at `reached` from one of its values to its next, and the table's Q
    crosses that level once at most, so each such stretch is two differences of Q's running sum.
    """
    cumulative = np.cumsum(overall)
    running = np.concatenate([[0], np.cumsum(cumulative)])
    is_last = np.append(owner[1:] != owner[:-1], True)
    end = np.where(is_last, len(overall), np.roll(value, -1))
    cross = np.clip(np.searchsorted(cumulative, reached), value, end)
    above = reached * (cross - value) - (running[cross] - running[value])
    below = running[end] - running[cross] - reached * (end - cross)
    before_first = running[value[np.roll(is_last, 1)]]
    return (before_first + np.bincount(owner, above + below)) / max(len(overall) - 1, 1)
