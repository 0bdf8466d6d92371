"""A file before and after it is read, and the table that several files make."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from privacy_core.errors import MOST_NAMES_SHOWN
from privacy_core.tables.grid import Grid
from privacy_core.tables.options import Reading
from privacy_core.tables.origin import Origin, set_origin
from privacy_core.values import Array


@dataclass(frozen=True)
class RawFile:
    """A file's name, with its bytes (an upload, which stays in memory) or its place on disk."""

    name: str
    content: bytes | Path = field(repr=False)


@dataclass(frozen=True, eq=False)
class CellMap:
    """Where in a file the cells of a table's `rows` × `columns` stand. With genes in rows, the header is row 0."""

    reopen: Callable[[], Grid]
    decimal: str
    rows: Array
    columns: Array
    patient_places: Array
    column_places: Array

    def moved(self, rows: Array, columns: Array, top: int = 0) -> "CellMap":
        """For a new table whose rows from `top` on and whose columns were these of the old one, or -1."""
        kept_rows, kept_columns = np.isin(rows, self.rows), np.isin(columns, self.columns)
        return replace(
            self,
            rows=top + np.flatnonzero(kept_rows),
            columns=np.flatnonzero(kept_columns),
            patient_places=self.patient_places[self.rows.searchsorted(rows[kept_rows])],
            column_places=self.column_places[self.columns.searchsorted(columns[kept_columns])],
        )


def joint_name(files: Sequence["FileSummary | Path"]) -> str:
    """What messages call the table that these files make."""
    if len(files) > MOST_NAMES_SHOWN:
        return f"{files[0].name} + {len(files) - 1:,} more files"
    return " + ".join(file.name for file in files)


@dataclass(frozen=True)
class FileSummary:
    """What a table remembers of one of its files."""

    name: str
    sha256: str
    reading: Reading
    rows: int
    columns: int


@dataclass(frozen=True, eq=False)
class LoadedTable:
    """One file or several as a table with patients in rows: a cohort, a holdout, a release or a part of one."""

    data: pd.DataFrame = field(repr=False)
    origin: Origin = field(repr=False)
    files: tuple[FileSummary, ...]
    warnings: tuple[str, ...] = ()
    cell_maps: tuple[CellMap, ...] = field(default=(), repr=False)
    # By file, the identifiers of the rows that found no partner. They are for the screen only.
    unmatched: dict[str, tuple[str, ...]] = field(default_factory=dict, repr=False)
    one_sample: bool = False  # a read counter's file, which is named after its sample

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The data for those who take a DataFrame, with the origin in its `attrs`."""
        frame = self.data.copy(deep=False)
        set_origin(frame, self.origin)
        return frame

    @property
    def name(self) -> str:
        return joint_name(self.files)

    @property
    def sha256(self) -> str:
        """Of the first file."""
        return self.files[0].sha256

    @property
    def reading(self) -> Reading:
        """Of the first file."""
        return self.files[0].reading
