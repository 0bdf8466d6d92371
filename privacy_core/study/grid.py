"""Any table as one block of numbers, in which equal cells are equal whatever their column or spelling."""

from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np

from privacy_core.names.columns import plain_name
from privacy_core.study.codes import holds_dates
from privacy_core.study.sheet import Sheet
from privacy_core.tables.cells import dates
from privacy_core.tables.cells.distinct import Cells, spelling_key
from privacy_core.values import Array

_CELLS_A_PASS = 1 << 20
_MOST_COLUMNS_READ_SINGLY = 2_000
# Words become numbers far below any measurement, spaced so that float32 keeps them apart.
WORDS_BELOW = -(2.0**100)


@dataclass(frozen=True, eq=False)
class CellMatrix:
    """Named columns of comparable numbers."""

    names: list[str]
    values: Array  # float32, columns × rows; NaN for a gap

    @cached_property
    def places(self) -> dict[str, int]:
        """Where each column is, by its `plain_name`."""
        return {key: at for at, key in enumerate(map(plain_name, self.names)) if key}

    def turned(self, names: list[str]) -> "CellMatrix":
        return CellMatrix(names, self.values.T)


def as_numbers(cells: Cells, day_first: bool | None) -> Array:
    """A number for each row, in float64: a date as its days, and a word as a hash of its spelling."""
    if holds_dates(cells):
        order = dates.day_first(cells.texts, day_first) is not False
        return cells.by_row([dates.as_days(text, order) for text in cells.texts])
    numbers = cells.without_unit.calls.copy()
    words = np.flatnonzero(np.isnan(numbers))
    hashes = np.array([crc32(spelling_key(cells.texts[at]).encode()) % 2**23 for at in words])
    numbers[words] = 2 * WORDS_BELOW * (1 + hashes / 2**23)
    return cells.by_row(numbers)


def read_grid(sheet: Sheet, names: list[str], day_first: bool | None) -> CellMatrix:
    """These columns of a sheet as a CellMatrix. `day_first` settles dates such as 03/04/2020."""
    positions = sheet.positions(names)
    values = np.empty((len(names), sheet.rows), dtype=np.float32)
    singly = ~sheet.is_numeric[positions]
    step = max(1, _CELLS_A_PASS // max(1, sheet.rows))
    with np.errstate(over="ignore", invalid="ignore"):
        for start in range(0, len(names), step):
            values[start : start + step] = sheet.numbers(positions[start : start + step])[0]
        # 20190314 is a date.
        singly |= (np.fmin.reduce(values, axis=1) > 1.8e7) & (np.fmax.reduce(values, axis=1) < 2.2e7)
        for at in np.flatnonzero(singly)[:_MOST_COLUMNS_READ_SINGLY]:
            values[at] = as_numbers(sheet.cells(names[at]), day_first)
    values[np.isinf(values)] = np.nan
    values += 0.0  # -0.0 becomes 0.0
    return CellMatrix(names, values)
