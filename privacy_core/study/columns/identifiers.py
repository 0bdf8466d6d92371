"""Which columns identify people, by their values where their names do not say so."""

import re
from collections.abc import Container
from itertools import compress
from typing import Literal

import numpy as np
from scipy.special import ndtri

from privacy_core.names import clinical
from privacy_core.names.clinical import mentions, sounds_like_key, sounds_like_number
from privacy_core.names.columns import names_row_labels
from privacy_core.names.genes import Style, style_of
from privacy_core.names.id_columns import looks_like_identifier
from privacy_core.study.columns.clinical_kinds import holds_dates, may_be_compact_dates
from privacy_core.study.sheet import Sheet
from privacy_core.tables.cells.distinct import Cells
from privacy_core.values import Array

# Numerals, or short numbers between marks or units: 120/80, 5'11", 12:45:10, 3.2 x 1.5 cm, €5 beside $7.
_READING = re.compile(
    r"\W{0,2}[\d.,]+(?:\W{0,2}| [^\d\s]\S{0,7}|[^\W\d]{2,5})"
    r"|\W?\d{1,3}(?:[.,]\d+)?(?:(?: ?[a-z]{0,4} ?[/:x×+±'’;(] ?| ?[a-z]{1,3} )\d{1,3}(?:[.,-]\d+)*){1,3}\D{0,8}"
)
# An e-mail address; a person's name; or letters and digits, in groups at most.
_IDENTIFYING = re.compile(
    r"\S+@\S+"
    r"|[^\W\d_a-z][^\W\d_]*\.?(?:(?:, ?|[ '’^-])[^\W\d_]+\.?){0,4}"
    r"|(?=.*\d)[#+(]?\w+(?:(?:[-./:#]|\) ?| (?![a-z]))\w+)*"
    r"|\w{8,}"
)
FEWEST_CODES = 10
_NEARLY_UNIQUE = 0.9
_FEWEST_DIGITS = 6
_LONGEST_JUDGED = 100
_COLUMNS_AT_AN_END = 300
_ROWS_GLANCED_AT = 16
# More columns of long whole numbers than this are counts of something.
_MOST_UNNAMED_CODES = 8
_LARGEST_SMALL_CODE = 10
# Correlations of the sorted numbers with a normal's quantiles, and with a uniform's.
_BELL_SHAPED, _EVEN = 0.97, 0.99
_NARROW = 0.02  # of the mean: no long measurement varies so little
_COLUMNS_COMPARED = 40
_MOST_ROWS_A_PATIENT = 50

# What shows that a column identifies: its name (or the reader, or the steward), its values alone, or its
# repeating over one patient's rows.
Sign = Literal["name", "values", "repeats"]
Identifiers = dict[str, Sign]


def find_identifiers(sheet: Sheet) -> Identifiers:
    """The columns that identify patients, samples or rows."""
    # In a wide table, a column of numbers can be an identifier by its name only near an end.
    is_suspect = ~sheet.is_numeric
    is_suspect[:_COLUMNS_AT_AN_END] = is_suspect[-_COLUMNS_AT_AN_END:] = True
    suspects = list(compress(sheet.names, is_suspect))
    named = [name for name in (sheet.origin.identifier, sheet.origin.sample) if name in sheet.position]
    named += [name for name in suspects if looks_like_identifier(name) or _holds_row_names(sheet, name)]
    found: Identifiers = {name: "name" for name in named if name}

    keys = [name for name in suspects if sounds_like_key(name) or sounds_like_number(name)]
    text = compress(sheet.names, ~sheet.is_numeric)
    for name in dict.fromkeys([*found, *text, *long_numbers(sheet), *keys]):
        cells, is_named = sheet.cells(name), name in found or sounds_like_key(name)
        if len(cells.texts) < FEWEST_CODES or _has_fractions(cells):
            continue
        if not (is_named or _are_codes(name, cells)):
            continue
        if len(cells.texts) < _NEARLY_UNIQUE * cells.counts.sum():
            if _repeats_by_patient(sheet, name, needed=2 if is_named else 3):
                found[name] = "repeats"
        elif is_named or cells.counts.sum() >= sheet.rows / 2:
            found[name] = "name" if is_named else "values"
    if "redcap_event_name" in sheet.position or "redcap_repeat_instance" in sheet.position:
        # REDCap's exports begin with the record's identifier, which each project names as it likes.
        first = next(name for name in sheet.names if not names_row_labels(name))
        if not first.startswith("redcap_"):
            found[first] = "repeats"
    return found


def _holds_row_names(sheet: Sheet, name: str) -> bool:
    if name not in ("X", "V1") and not names_row_labels(name):
        return False
    cells = sheet.cells(name)
    if names_row_labels(name):
        return not _has_fractions(cells) and not 0 < len(cells.texts) <= sheet.rows / 10
    # R gives these names to a blank header, but they can be real ones too.
    return np.array_equal(cells.by_row(cells.numbers), np.arange(1, sheet.rows + 1))


def _has_fractions(cells: Cells) -> bool:
    return bool((np.abs(np.modf(cells.numbers)[0]) > 0).any())


def has_digits(cells: Cells) -> bool:
    """Whether most values hold a digit, as codes do and people's names do not."""
    return bool(np.mean([any(map(str.isdigit, text)) for text in cells.texts[:200]]) > 0.5)


def long_numbers(
    sheet: Sheet, digits: int = _FEWEST_DIGITS, genes: Container[str] | None = None
) -> list[str]:
    """The numeric columns that begin with whole numbers of so many digits or more, unless they are a matrix.

    Once the `genes` are known, only they can be one: costs, however many, hide no hospital number.
    """
    positions = np.flatnonzero(sheet.is_numeric)
    glance = sheet.numbers(positions, slice(_ROWS_GLANCED_AT))[0]
    is_whole = ~(glance > np.floor(glance)).any(axis=1)
    is_long = (glance >= 10 ** (digits - 1)).sum(axis=1) >= (~np.isnan(glance)).sum(axis=1) / 2
    names = sheet.names_at(positions[is_whole & is_long])
    # Beside a matrix of counts, though not beside small codes, a name in capitals is a gene's.
    has_counts = (is_whole & (glance > _LARGEST_SMALL_CODE).any(axis=1)).sum() > 4 * _MOST_UNNAMED_CODES
    apart = {name for name in names if genes is not None and not (has_counts and name in genes)}
    if has_counts:
        names = [name for name in names if name in apart or style_of(name) > Style.SYMBOL]
    # Neither dates nor columns that merely begin with gaps make a matrix.
    values = sheet.numbers(sheet.positions(names))[0]
    is_long = (values >= 10 ** (digits - 1)).any(axis=1)
    undated = compress(names, is_long & ~may_be_compact_dates(values))
    is_matrix = sum(not mentions(name, clinical.DATE) for name in undated) > _MOST_UNNAMED_CODES
    return [name for name in compress(names, is_long) if name in apart or not is_matrix]


def _are_codes(name: str, cells: Cells) -> bool:
    """Whether the values could be identifiers, in a column whose name does not promise any."""
    if holds_dates(cells) or mentions(name, clinical.PLACE):
        return False
    words = cells.without_unit.words
    if len(words) >= _NEARLY_UNIQUE * len(cells.texts):
        is_clinical = mentions(name, clinical.CLINICAL) and not sounds_like_number(name)
        return not is_clinical and not are_readings(words) and _mostly(_IDENTIFYING, words)
    return is_numeric_identifier(name, cells, _FEWEST_DIGITS)


def are_readings(words: list[str]) -> bool:
    """Whether texts are measurements that no one number can hold, such as blood pressures."""
    return _mostly(_READING, words)


def _mostly(shape: re.Pattern[str], words: list[str]) -> bool:
    glance = [word[:_LONGEST_JUDGED] for word in words[:200]]
    return sum(bool(shape.fullmatch(word)) for word in glance) > 0.75 * len(glance)


def is_numeric_identifier(name: str, cells: Cells, digits: int) -> bool:
    """True for assigned numbers, such as hospital numbers, and false for measured ones.

    Unless its name says so, they must have so many digits or more, and not be spread as measurements are.
    """
    numbers = np.unique(cells.numbers[np.isfinite(cells.numbers)])
    if len(numbers) < FEWEST_CODES or numbers[0] < 0 or _has_fractions(cells):
        return False
    if sounds_like_key(name) or sounds_like_number(name):
        return True
    if mentions(name, clinical.MEASURE) or np.quantile(numbers, 0.2) < 10 ** (digits - 1):
        return False
    if numbers.std() < _NARROW * numbers.mean():
        return True
    widths = np.floor(np.log10(np.maximum(numbers, 1))).astype(np.intp)
    is_even = np.corrcoef(numbers, np.arange(len(numbers)))[0, 1] > _EVEN
    return bool((is_even or np.bincount(widths).max() >= 0.8 * len(numbers)) and not _is_bell_shaped(numbers))


def _is_bell_shaped(ascending: Array) -> bool:
    """Whether numbers thin out towards both ends on some scale, as measurements do and codes do not."""
    shares = (np.arange(len(ascending)) + 0.5) / len(ascending)
    scales = (ascending, np.sqrt(ascending), np.log1p(ascending))
    bell = max(np.corrcoef(values, ndtri(shares))[0, 1] for values in scales)
    return bool(bell > max(_BELL_SHAPED, np.corrcoef(ascending, shares)[0, 1]))


def _repeats_by_patient(sheet: Sheet, name: str, needed: int) -> bool:
    """Whether rows that share this code also share `needed` other columns, as a patient's rows do."""
    cells = sheet.cells(name)
    glance = cells.texts[:50]
    is_code = [any(map(str.isdigit, text)) and abs(len(text) - len(glance[0])) <= 2 for text in glance]
    is_site = mentions(name, clinical.SITE) and not sounds_like_number(name)
    if is_site or np.mean(is_code) < 0.9 or len(cells.texts) * _MOST_ROWS_A_PATIENT < sheet.rows:
        return False
    rows = np.flatnonzero(cells.codes >= 0)
    rows = rows[np.argsort(cells.codes[rows], kind="stable")]
    is_repeat = np.diff(cells.codes[rows]) == 0
    earlier, later = rows[:-1][is_repeat], rows[1:][is_repeat]
    shared = []
    for other in dict.fromkeys(sheet.names[:_COLUMNS_COMPARED] + sheet.names[-_COLUMNS_COMPARED // 4 :]):
        values = sheet.cells(other)
        both = (values.codes[earlier] >= 0) & (values.codes[later] >= 0)
        if other != name and both.any() and not mentions(other, clinical.SITE):
            by_chance = ((values.counts / values.counts.sum()) ** 2).sum() ** both.sum()
            agree = np.mean(values.codes[earlier[both]] == values.codes[later[both]])
            if agree >= 0.95 and by_chance < 1e-3:
                shared.append(len(values.texts))
    # A diagnosis code settles a few other categories too, but nobody's age.
    return len(shared) >= needed and (sounds_like_key(name) or max(shared) >= min(20, len(cells.texts) / 2))
