"""What a table implies, as further layers: the pattern of its gaps, and the intervals between its dates."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from privacy_core.arrays.grouping import equal_rows
from privacy_core.study.model import Layer, Study, Table, ValueKind
from privacy_core.values import Array

GAPS, INTERVALS = DERIVED_LAYERS = ("pattern of gaps", "intervals between dates")

_FEWEST_TOLD_APART = 10
_FEWEST_GAP_COLUMNS, _MOST_GAP_COLUMNS = 10, 500
_FAILED_ASSAY = 0.9  # the share of a layer that is missing
# So many gaps were due in a column that has none, so it was filled.
_PLAINLY_FILLED = 7


@dataclass(frozen=True, eq=False)
class DerivedLayer:
    """Features that can be computed for each row of any table of a study."""

    layer: Layer
    features: tuple[str, ...]
    compute: Callable[[Table], Array]

    def table(self, source: Table) -> Table:
        """The same rows and clinical columns, with the features in place of the genes."""
        return Table(source.clinical, self.compute(source).astype(np.float32))

    def shown(self, real: Table, release: Table) -> Array:
        """Which features a release holds, given both as `table` makes them."""
        if self.layer.kind != "presence":
            return ~np.isnan(release.genes).all(axis=1)
        has_gaps = release.genes.any(axis=1)
        return (has_gaps | (real.genes.mean(axis=1) * release.rows < _PLAINLY_FILLED)) & has_gaps.any()


def derive_layers(study: Study, people: Table, units: Array, usable: Array) -> list[DerivedLayer]:
    """Those that tell some of the people apart, from the `usable` ones of the clinical columns and then genes.

    `people` must include the holdout: features that were chosen on the cohort alone would favour its patients.
    """
    candidates = filter(None, (_gaps(study, people, usable), _intervals(study, people, usable)))
    return [each for each in candidates if _told_apart(each.compute(people), units) >= _FEWEST_TOLD_APART]


def _told_apart(features: Array, units: Array) -> int:
    """How many patients have a row of features that nobody else has."""
    classes, owners = np.unique([equal_rows(features).of, units], axis=1)
    return len(np.unique(owners[np.bincount(classes)[classes] == 1]))


def _derived(
    name: str, kind: ValueKind, features: list[str], compute: Callable[[Table], Array]
) -> DerivedLayer:
    return DerivedLayer(Layer(name, kind, np.arange(len(features)), derived=True), tuple(features), compute)


def _gaps(study: Study, people: Table, usable: Array) -> DerivedLayer | None:
    has_gaps = np.isnan(np.concatenate([people.clinical.sum(axis=1), people.genes.sum(axis=1)]))
    columns = np.flatnonzero(usable & has_gaps)
    if len(columns) < _FEWEST_GAP_COLUMNS:
        return None
    gaps = _gaps_in(study, usable, columns, people)
    shares = gaps.mean(axis=1)
    # Columns that are always missing together, as those of one form or panel are, say one thing.
    first = np.unique(np.packbits(gaps, axis=1), axis=0, return_index=True)[1]
    first = first[shares[first] > 0]
    columns = np.sort(
        columns[first[np.argsort(np.abs(shares[first] - 0.5), kind="stable")[:_MOST_GAP_COLUMNS]]]
    )
    if len(columns) < _FEWEST_GAP_COLUMNS:
        return None
    names = (*study.clinical_names, *study.genes)
    features = [f"gap in {names[at]}" for at in columns]
    return _derived(GAPS, "presence", features, partial(_gaps_in, study, usable, columns))


def _gaps_in(study: Study, usable: Array, columns: Array, table: Table) -> Array:
    """In the ascending `columns`. An assay that failed leaves the same gaps for everybody, so they do not count."""
    clinical = len(study.clinical)
    genes = columns[columns >= clinical] - clinical
    gaps = np.isnan(table.genes)
    for layer in study.layers if len(genes) else ():
        if len(places := layer.places[usable[clinical + layer.places]]):
            gaps[np.ix_(places, gaps[places].mean(axis=0) >= _FAILED_ASSAY)] = False
    return np.vstack([np.isnan(table.clinical[columns[columns < clinical]]), gaps[genes]])


def _intervals(study: Study, people: Table, usable: Array) -> DerivedLayer | None:
    dates = [at for at, column in enumerate(study.clinical) if column.kind == "date" and usable[at]]
    if len(dates) < 2:
        return None
    dates.sort(key=lambda at: np.nanmedian(people.clinical[at]))
    names = study.clinical_names
    features = [f"days from {names[earlier]} to {names[later]}" for earlier, later in pairwise(dates)]
    return _derived(INTERVALS, "continuous", features, partial(_days_between, dates))


def _days_between(dates: list[int], table: Table) -> Array:
    """For each date but the first, the days since the row's last date before it, passing over gaps."""
    days = table.clinical[dates]
    known = np.where(np.isnan(days), 0, np.arange(len(days))[:, None])
    return days[1:] - np.take_along_axis(days, np.maximum.accumulate(known), axis=0)[:-1]
