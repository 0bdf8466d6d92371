"""Dates in their usual spellings, as whole days since 1970. The time of day is dropped."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cache
from itertools import product

import numpy as np

from privacy_core.values import Array

# dateutil, on which pandas falls back, cannot tell a date from a code: it reads "1-2", "T2" and "10 m" as dates.
# So the shapes are listed here, and Babel supplies the months' names.
_WORD = r"(?P<month>[^\W\d_]{3,})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:[^\W\d_][\w-]*\.?, )?"
_END = r"(?:\.| ?[гr]\.)?(?:[t ,:]+\d\d?:\d\d.*)?"
_ONE_ORDER = [
    re.compile(shape + _END, re.IGNORECASE)
    for shape in (
        r"(?P<year>\d{4})[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)[日일]?",
        r"(?P<year>\d{4})-(?P<month>\d\d)",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_WEEKDAY}{_DAY}(?: de | of |[-/ ]?){_WORD}(?: del? |[-/, ]*){_YEAR}",
        rf"{_WEEKDAY}{_WORD}[-/ ]{_DAY}[-/, ]+{_YEAR}",
        rf"(?P<year>\d{{4}})\.?[-/ ]{_WORD}[-/ ]{_DAY}",
    )
]
_EITHER_ORDER = re.compile(rf"(\d\d?)(\. ?|[-/])(\d\d?)(?:\2|[-/]){_YEAR}{_END}", re.IGNORECASE)
_ENGLISH = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Croatian is left out: its listopad is October, and the Polish and Czech one November.
_LANGUAGES = "en de de_AT fr es it pt nl sv da nb fi pl cs sk sl hu ro tr el ru uk bg ca id"
_YEARS = range(1850, 2200)  # 1001-01 is a trial's subject number
_EPOCH = date(1970, 1, 1).toordinal()
TYPICAL_DAY = float(date(2010, 1, 1).toordinal() - _EPOCH)
# The days from which R, Excel, and SAS and Stata count, in days since 1970.
SPREADSHEET_ORIGIN = -25_569
DAY_ORIGINS = (0, SPREADSHEET_ORIGIN, -3_653)
# Dates that became numbers, as (units a day, the origin): days; pandas' seconds, milliseconds, microseconds
# and nanoseconds; SPSS.
_SERIALS = (
    *((1, origin) for origin in DAY_ORIGINS),
    *((864e2, 0), (864e5, 0), (864e8, 0), (864e11, 0), (864e2, -141_428)),
)


def as_days(text: str, day_first: bool) -> float:
    """The days since 1970, or NaN for a text that is no date. `day_first` settles 03/04/2020."""
    for shape in _ONE_ORDER:
        if found := shape.fullmatch(text):
            return _days(found["year"], found["month"], found.groupdict().get("day", "1"))
    if found := _EITHER_ORDER.fullmatch(text):
        first, _, second, year = found.groups()
        return _days(year, second, first) if day_first else _days(year, first, second)
    return math.nan


def is_date(text: str) -> bool:
    return not (math.isnan(as_days(text, True)) and math.isnan(as_days(text, False)))


def day_first(texts: Iterable[str], stated: bool | None, others: Iterable[Iterable[str]] = ()) -> bool | None:
    """Whether a column's dates have the day before the month; None if the user must be asked.

    As the column shows, else as `stated`, else as the table's `others` date columns show. Dotted dates that
    nothing settles have the day first.
    """
    open_ones = _in_either_order(texts)
    if (shown := _order_shown(open_ones)) is not None:
        return shown
    if stated is not None:
        return stated
    if all(int(found[1]) == int(found[3]) for found in open_ones):
        return True
    elsewhere = {_order_shown(_in_either_order(other)) for other in others} - {None}
    if len(elsewhere) == 1:
        return elsewhere.pop()
    return True if all(found[2].startswith(".") for found in open_ones) else None


def serials_as_days(numbers: Array, typical_day: float) -> Array:
    """Numbers read from whichever usual origin brings them nearest to the cohort's dates."""
    middle = np.median(numbers)
    # In too fine a unit, any numbers would be one day.
    possible = (serial for serial in _SERIALS if serial[0] <= max(1, np.abs(numbers).max()))
    units, origin = min(possible, key=lambda serial: abs(middle / serial[0] + serial[1] - typical_day))
    return np.floor(numbers / units) + origin


def _in_either_order(texts: Iterable[str]) -> list[re.Match[str]]:
    return [found for found in map(_EITHER_ORDER.fullmatch, texts) if found]


def _order_shown(dates: list[re.Match[str]]) -> bool | None:
    lead = sum((int(found[1]) > 12) - (int(found[3]) > 12) for found in dates)
    return lead > 0 if lead else None


def _days(year: str, month: str, day: str) -> float:
    full_year = int(year)
    if len(year) == 2:
        full_year += 2000 if 2000 + full_year <= date.today().year else 1900
    if full_year not in _YEARS:
        return math.nan
    try:
        return (
            date(full_year, int(month) if month.isdigit() else _month(month), int(day)).toordinal() - _EPOCH
        )
    except ValueError:
        return math.nan


def _month(word: str) -> int:
    """A month's number by its name or the start of it; 0 for another word."""
    plain = _unaccented(word)
    return _ENGLISH.index(plain) + 1 if plain in _ENGLISH else _months_by_name().get(plain, 0)


def _unaccented(word: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFD", word.casefold())))


@cache
def _months_by_name() -> dict[str, int]:
    from babel.dates import get_month_names

    whole = {"mrz": 3, "maerz": 3}  # as Excel and plain ASCII write März
    starts = defaultdict(set)
    for language in _LANGUAGES.split():
        for width, context in product(("wide", "abbreviated"), ("format", "stand-alone")):
            for number, name in get_month_names(width, context, language).items():  # type: ignore[arg-type]
                whole.setdefault(plain := _unaccented(name), number)
                for length in range(3, len(plain)):
                    starts[plain[:length]].add(number)
    return {start: min(numbers) for start, numbers in starts.items() if len(numbers) == 1} | whole
