"""Splits rows into the classes that share their quasi-identifiers."""

from collections.abc import Mapping, Sequence

import numpy as np

from privacy_core.errors import InputError, name_list
from privacy_core.study.model import Study
from privacy_core.values import Array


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


def recorded(columns: Array, among: Sequence[int]) -> list[int]:
    """Those of the columns that hold any value: one that a release lacks is all NaN."""
    return [index for index in among if not np.isnan(columns[index]).all()]
