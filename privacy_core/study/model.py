"""The checked and encoded tables that everything downstream reads.

Matrices are stored a column of the user's table to a row, so `table.genes[j]` is gene j of every patient,
contiguous. All tables of a study have the same columns in the same order; one that a release lacks is
all NaN.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from privacy_core.errors import name_list
from privacy_core.names.identifiers import Code
from privacy_core.settings import Kind
from privacy_core.values import Array

# Any measurement; read counts; 0 or 1; a few whole steps around a usual one; shares of 1.
ValueKind = Literal["continuous", "counts", "presence", "levels", "fractions"]


@dataclass(frozen=True, eq=False)
class Layer:
    """Columns that one assay measured, such as expression or mutations."""

    name: str
    kind: ValueKind
    places: Array  # int64, ascending: where its columns stand in `Study.genes` and `Table.genes`
    derived: bool = False  # computed from other columns, such as the pattern of their gaps


def layers_among(layers: tuple[Layer, ...], kept: Array) -> tuple[Layer, ...]:
    """The layers of a study that keeps only the genes at the ascending places `kept`."""
    narrowed = (replace(each, places=np.flatnonzero(np.isin(kept, each.places))) for each in layers)
    return tuple(layer for layer in narrowed if len(layer.places))


@dataclass(frozen=True)
class ClinicalColumn:
    """A clinical column's name and kind. A category is coded as its place in `labels`, a date as days since 1970."""

    name: str
    kind: Kind
    labels: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    """One table's encoded values. Missing ones are NaN, in categories too. Nothing is infinite."""

    clinical: Array  # float64, clinical columns × rows
    genes: Array  # float32 once it is rounded, genes × rows

    @property
    def rows(self) -> int:
        return int(self.clinical.shape[1])

    def held_columns(self) -> Array:
        """Which columns have any value: the clinical ones, and then the genes."""
        return np.concatenate([_has_values(self.clinical), _has_values(self.genes)])


def _has_values(columns: Array) -> Array:
    held = ~np.isnan(columns[:, 0])  # settles nearly all
    held[~held] = ~np.isnan(columns[~held]).all(axis=1)
    return held


@dataclass(frozen=True, eq=False)
class People:
    """Who the rows of a real table are. Rows that are samples of one patient share a unit."""

    units: Array  # int64 a row, numbered from 0 without gaps
    identifiers: tuple[str, ...]  # a row; "row 7" where the table has none

    @property
    def count(self) -> int:
        return int(self.units.max()) + 1


def first_samples(units: Array) -> Array:
    """For each patient, their first row."""
    return np.unique(units, return_index=True)[1]


@dataclass(frozen=True, eq=False)
class Reuse:
    """Real patients' identifiers or records, found in a release's file while it was read."""

    kind: Literal["identifiers", "records"]
    patients: Array  # bool, a patient of the cohort
    where: str  # completes "… stand in": 'the column “mrn”', 'the hidden sheet “Source”'
    columns: tuple[str, ...] = ()  # the cohort's columns that recur


def merged(finds: Sequence[Reuse]) -> Reuse:
    """Several finds of one kind as one."""
    where = name_list(dict.fromkeys(each.where for each in finds))
    columns = tuple(dict.fromkeys(name for each in finds for name in each.columns))
    return Reuse(finds[0].kind, np.any([each.patients for each in finds], axis=0), where, columns)


@dataclass(frozen=True, eq=False)
class Release:
    """One synthetic table, with the real tables as they are compared with it.

    `table`, `real` and `holdout` are rounded to the coarser of the cohort's and the release's precision, so
    equal numbers are equal floats. Releases of one precision share the same `real.genes` array.
    """

    generator: str
    replicate: int
    label: str  # what messages call it: the file's name
    table: Table  # distinct rows only, in order of first appearance
    source_rows: Array  # int64: for each row of the file, its row in `table`
    real: Table
    holdout: Table | None
    doubts: tuple[str, ...] = ()  # why it cannot be cleared: blunted attacks, or parts that nobody searched
    reused: tuple[Reuse, ...] = ()
    unattacked: tuple[str, ...] = ()  # the cohort's identifiers and ignored columns that it holds
    left_out: Array | None = None  # in a trial, by patient: whether the generator was kept from them


@dataclass(frozen=True, eq=False)
class TrialReleases:
    """One generator's trials: a release for each part of the cohort, or why they cannot be used."""

    releases: tuple[Release, ...] = ()  # whose `replicate` is their part
    parts: Array = field(default_factory=lambda: np.empty(0, np.int64))  # a patient: their part
    faults: tuple[str, ...] = ()


@dataclass(frozen=True)
class Refusal:
    """A release that could not be used. The others are assessed without it."""

    generator: str
    label: str
    message: str


@dataclass(frozen=True, eq=False)
class Study:
    """A cohort, its holdout and its releases, checked and encoded in the same columns."""

    clinical: tuple[ClinicalColumn, ...]
    genes: tuple[str, ...]  # the columns of all layers
    layers: tuple[Layer, ...]  # none is empty, and each gene is in one
    real: Table  # at the cohort's own precision
    people: People
    holdout: Table | None
    holdout_people: People | None
    releases: tuple[Release, ...]
    quasi_identifiers: tuple[str, ...] = ()  # as set, or else as suggested
    sensitive: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    refused: tuple[Refusal, ...] = ()
    # Real identifiers to keep out of what is saved, and the names given in place of generators' that held one.
    private_codes: frozenset[Code] = field(default=frozenset(), repr=False)
    aliases: Mapping[str, str] = field(default_factory=dict, repr=False)
    trials: Mapping[str, TrialReleases] = field(default_factory=dict)  # by generator

    @property
    def generators(self) -> tuple[str, ...]:
        """The names of the generators with a release that can be used."""
        return tuple(dict.fromkeys(release.generator for release in self.releases))

    @property
    def has_measured_genes(self) -> bool:
        return any(not layer.derived for layer in self.layers)

    @property
    def clinical_names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.clinical)

    @property
    def is_category(self) -> Array:
        return np.array([column.kind == "category" for column in self.clinical], dtype=bool)


@dataclass
class Finds:
    """What the search of one file turned up: real patients, and reasons not to clear it."""

    reused: list[Reuse] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
