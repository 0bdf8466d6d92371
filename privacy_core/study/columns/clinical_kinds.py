"""Whether a column holds dates, numbers or categories."""

import numpy as np

from privacy_core.names import clinical
from privacy_core.names.clinical import DATE, DURATION, MEASURE, SITE, mentions
from privacy_core.settings import Kind
from privacy_core.tables.cells.dates import is_date
from privacy_core.tables.cells.distinct import Cells
from privacy_core.values import Array

_MOST_CODES = 10
_MOST_STRAY_WORDS = 3
_FIRST_SERIAL, _LAST_SERIAL = 10_000, 55_000  # 1927 and 2050


def holds_numbers(cells: Cells) -> bool:
    """Whether a column holds numbers, but for a few words such as "missing"."""
    is_word = np.isnan(cells.numbers)
    words, numbers = int(is_word.sum()), int((~is_word).sum())
    mostly_numbers = cells.counts[is_word].sum() <= cells.counts[~is_word].sum()
    return numbers >= 4 * words or (mostly_numbers and words <= max(_MOST_STRAY_WORDS, numbers / 2))


def holds_dates(cells: Cells) -> bool:
    """Whether a column holds mostly written dates, or the likes of 20190314 throughout."""
    glance = cells.words[:50]
    if len(cells.words) > len(cells.texts) / 2:
        return sum(map(is_date, glance)) > len(glance) / 2
    glance = cells.texts[:: len(cells.texts) // 200 + 1]
    return sum(map(is_date, glance)) > 0.9 * len(glance)


def may_be_compact_dates(values: Array) -> Array:
    """Which columns hold only numbers such as 20190314."""
    least, most = (extreme.reduce(values, axis=1, initial=np.nan) for extreme in (np.fmin, np.fmax))
    return (least > 1.8e7) & (most < 2.2e7)


def holds_serial_dates(name: str, cells: Cells) -> bool:
    """Whether these are day numbers, which only the column's name tells from any other."""
    numbers = cells.numbers[np.isfinite(cells.numbers)]
    is_named = mentions(name, DATE) and not mentions(name, DURATION)
    return is_named and len(numbers) > len(cells.words) and _FIRST_SERIAL < np.median(numbers) < _LAST_SERIAL


def suggest_kind(name: str, cells: Cells) -> Kind:
    """Whether a column holds dates, numbers or categories, which may be numbered."""
    if holds_dates(cells) or holds_serial_dates(name, cells):
        return "date"
    if cells.without_unit is not cells and suggest_kind(name, cells.without_unit) == "number":
        return "number"
    if not holds_numbers(cells):
        return "category"
    numbers = np.unique(cells.numbers[np.isfinite(cells.numbers)])
    if not len(numbers) or (numbers != np.rint(numbers)).any():
        return "number"
    are_few = len(numbers) <= min(_MOST_CODES, cells.counts.sum() / 2)
    return "category" if are_few or _are_numbered_labels(name, numbers, cells.counts.sum()) else "number"


def _are_numbered_labels(name: str, ascending: Array, rows: int) -> bool:
    """Whether numbers stand for sites or the like: by the column's name, or as 101, 102, 103 that all repeat."""
    if mentions(name, MEASURE):
        return False
    if mentions(name, SITE) or clinical.sounds_like_key(name) or clinical.sounds_like_number(name):
        return True
    is_a_run = ascending[-1] - ascending[0] < 1.1 * len(ascending) and len(ascending) <= min(99, rows / 3)
    return bool(is_a_run and ascending[0] > 100 and ascending[0] % 100 == 1 and ascending[0] != 2001)
