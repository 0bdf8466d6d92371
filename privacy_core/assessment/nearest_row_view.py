"""One patient beside the synthetic row that matches them, and beside an unrelated patient. This is confidential."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from privacy_core.arrays.moments import column_moments
from privacy_core.assessment.details import ReleaseDetails
from privacy_core.attacks.outcome import Copied
from privacy_core.parallel import concatenated
from privacy_core.study.model import ClinicalColumn, Release, Study, Table
from privacy_core.values import Array

_HEADINGS = ("Column", "Patient", "Nearest synthetic row", "Unrelated patient", "Gave away")
_GENES_SHOWN = 30
_NEAR = 0.3  # of a column's spread
_MOSTLY = 0.7  # of the clinical columns
_CORRELATED = 0.4


def beside_nearest(study: Study, releases: list[ReleaseDetails], patient: int) -> pd.DataFrame:
    """The clinical columns and some genes, as text. Those that gave a copied patient away stand first."""
    match = next(_matches(study, releases, patient), None)
    if match is None:
        return pd.DataFrame(columns=_HEADINGS)
    release, row, nearest, copied = match
    names, clinical = np.array([*study.clinical_names, *study.genes], object), len(study.clinical)
    means, spreads = concatenated(map(column_moments, (release.real.clinical, release.real.genes)))
    ours, theirs = (
        (_values(*side) - means) / np.where(spreads > 0, spreads, 1)
        for side in ((release.real, row), (release.table, nearest))
    )
    gave_away = _giveaways(study, ours, theirs, names, copied) if copied else np.zeros(len(names), bool)
    telling = (
        np.nan_to_num(ours * theirs - np.abs(ours - theirs), nan=-np.inf) if copied else np.zeros(len(names))
    )
    genes = clinical + np.lexsort((-telling[clinical:], ~gave_away[clinical:]))[:_GENES_SHOWN]
    shown = np.concatenate([np.arange(clinical), genes])
    shown = shown[np.argsort(~gave_away[shown], kind="stable")]
    other = _closest_other(
        study, release.real, row, shown[gave_away[shown]] if gave_away.any() else shown, spreads
    )

    def as_text(table: Table, place: int) -> list[str]:
        values = _values(table, place)
        return [
            cell_text(study.clinical[column] if column < clinical else None, values[column])
            for column in shown
        ]

    cells = as_text(release.real, row), as_text(release.table, nearest), as_text(release.real, other)
    return pd.DataFrame(dict(zip(_HEADINGS, (names[shown], *cells, gave_away[shown]), strict=True)))


def _matches(
    study: Study, releases: list[ReleaseDetails], patient: int
) -> Iterator[tuple[Release, int, int, Copied | None]]:
    """A release, a row of the patient and a synthetic row: first any that a copy check paired, then the closest."""
    rows = np.flatnonzero(study.people.units == patient)
    for each in releases:
        for found in (each.copies or {}).values():
            if found.rows is not None and found.patients[patient]:
                yield from (
                    (each.release, row, found.rows[row], found) for row in rows if found.rows[row] >= 0
                )
    closest = [(each.release, each.closeness, row) for each in releases if each.closeness for row in rows]
    closest.sort(key=lambda each: np.nan_to_num(each[1].ratio[each[2]], nan=np.inf))
    yield from ((release, row, closeness.nearest_row[row], None) for release, closeness, row in closest)


def _values(table: Table, row: int) -> Array:
    return np.concatenate([table.clinical[:, row], table.genes[:, row]])


def _giveaways(study: Study, ours: Array, theirs: Array, names: Array, copied: Copied) -> Array:
    """The columns that the check names; else the agreeing ones of each block that agrees as a whole."""
    if copied.columns:
        return np.isin(names, copied.columns)
    clinical, marked = len(study.clinical), np.zeros(len(names), bool)
    agree = np.abs(ours - theirs)[:clinical] <= np.where(study.is_category, 0, _NEAR)
    marked[:clinical] = agree & (
        agree.sum() >= _MOSTLY * np.count_nonzero(~np.isnan((ours + theirs)[:clinical]))
    )
    for layer in study.layers:
        one, other = (np.nan_to_num(side[clinical + layer.places]) for side in (ours, theirs))
        if one @ other > _CORRELATED * np.linalg.norm(one) * np.linalg.norm(other):
            marked[clinical + layer.places] = one * other > 0
    return marked


def _closest_other(study: Study, real: Table, row: int, columns: Array, spreads: Array) -> int:
    clinical, distances = len(study.clinical), np.zeros(real.rows)
    for column in columns:
        values = real.clinical[column] if column < clinical else real.genes[column - clinical]
        gaps = np.abs(values - values[row]) / (spreads[column] or 1)
        distances += np.nan_to_num(
            gaps > 0 if column < clinical and study.is_category[column] else gaps, nan=1
        )
    distances[study.people.units == study.people.units[row]] = np.inf
    return int(distances.argmin())


def cell_text(column: ClinicalColumn | None, value: float) -> str:
    if np.isnan(value):
        return ""
    if column is None or column.kind == "number":
        return f"{value:.6g}"
    return column.labels[int(value)] if column.kind == "category" else str(np.datetime64(int(value), "D"))
