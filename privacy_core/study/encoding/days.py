"""Date columns as days since 1970. A day number does not say from which day it counts, so other dates must."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from privacy_core.names.clinical import BIRTH, mentions
from privacy_core.study.columns.clinical_kinds import holds_dates, holds_serial_dates
from privacy_core.study.sheet import Sheet
from privacy_core.tables.cells import dates
from privacy_core.tables.cells.distinct import Cells
from privacy_core.values import Array

_MISREADINGS = np.array([one - other for one, other in product(dates.DAY_ORIGINS, repeat=2)])
_CLEARLY_NEARER = 3
_FAR_NARROWER = 50  # years span 365 times less than their days


def read_days(cells: Cells, day_first: bool, typical_day: float = dates.TYPICAL_DAY) -> Array:
    """Each text as days since 1970. Day numbers count from whichever origin brings them near `typical_day`."""
    days = np.array([dates.as_days(text, day_first) for text in cells.texts], dtype=np.float64)
    is_serial = np.isfinite(cells.numbers)
    if is_serial.sum() > 2 * np.isfinite(days).sum():
        days[is_serial] = dates.serials_as_days(cells.numbers[is_serial], typical_day)
    return days


def day_origin(sheet: Sheet, names: Iterable[str]) -> int:
    """From which day the day numbers in these date columns count.

    Events lie near the events whose dates are written, or else are recent. Births may be of any time.
    """
    events = {name: sheet.cells(name) for name in names if not mentions(name, BIRTH)}
    numbered = [
        np.nanmedian(cells.numbers) for name, cells in events.items() if holds_serial_dates(name, cells)
    ]
    if not numbered:
        return dates.SPREADSHEET_ORIGIN
    written = [
        np.nanmedian(read_days(cells, bool(dates.day_first(cells.texts, True))))
        for cells in events.values()
        if holds_dates(cells)
    ]
    gap = np.nanmedian(written or dates.TYPICAL_DAY) - np.median(numbered)
    return min(dates.DAY_ORIGINS, key=lambda origin: abs(origin - gap))


class Days:
    """One of the cohort's date columns, by which that column is read in every table."""

    def __init__(self, name: str, cells: Cells, day_first: bool, origin: int) -> None:
        self._is_written = holds_dates(cells)
        is_serial = holds_serial_dates(name, cells)
        self.typical_day = float(np.nanmedian(cells.numbers)) + origin if is_serial else dates.TYPICAL_DAY
        self._real = _present(cells, read_days(cells, day_first, self.typical_day))
        if len(self._real):
            self.typical_day = float(np.median(self._real))

    def read(self, cells: Cells, day_first: bool) -> Array:
        """Each text as a day, on the calendar by which the cohort's column was read."""
        days = read_days(cells, day_first, self.typical_day)
        present = _present(cells, days)
        if (self._is_written and holds_dates(cells)) or not len(present) or not len(self._real):
            return days
        # Tables that lie as far apart as two origins do were read from different ones.
        gap = self._real.mean() - present.mean()
        shift = _MISREADINGS[np.abs(_MISREADINGS - gap).argmin()]
        return days + shift if _CLEARLY_NEARER * abs(gap - shift) < abs(gap) else days

    def is_coarser(self, cells: Cells, days: Array) -> bool:
        """Whether a column, read as these `days`, tells only the year or month where the cohort tells more."""
        days = _present(cells, days)
        if not len(days) or not len(self._real):
            return False
        if not holds_dates(cells) and 0 < _FAR_NARROWER * np.ptp(days) < np.ptp(self._real):
            return True
        for unit in "MY":
            (periods, theirs), (_, ours) = _within(days, unit), _within(self._real, unit)
            # A leap year moves a date by one day.
            if np.ptp(periods) and np.ptp(theirs) <= 1 and np.mean(np.abs(ours - theirs[0]) <= 1) < 0.5:
                return True
        return False


def _present(cells: Cells, days: Array) -> Array:
    by_row = cells.by_row(days)
    return by_row[np.isfinite(by_row)]


def _within(days: Array, unit: str) -> tuple[Array, Array]:
    """The first day of each date's month ("M") or year ("Y"), and the days since then."""
    starts = (
        days.astype("datetime64[D]").astype(f"datetime64[{unit}]").astype("datetime64[D]").astype(np.int64)
    )
    return starts, days - starts
