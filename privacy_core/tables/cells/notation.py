"""How a file writes numbers and gaps, and cells of text read by that, a whole batch at a time."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from privacy_core.values import Array

_NUMBER = r"[+-]?((\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|inf|infinity|nan)"
NUMBER = re.compile(_NUMBER, re.IGNORECASE | re.ASCII)
COMMA_NUMBER = re.compile(r"[+-]?\d+,\d+(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
# Spaces of other widths, a typeset minus, and the full-width characters of East Asian keyboards.
_PLAIN_FORMS = str.maketrans("\xa0\u2009\u202f−", "   -", "\u200b\ufeff") | {
    0xFEE0 + code: code for code in range(ord("!"), ord("~") + 1)
}
LARGEST_EXACT = 2**53
_SWAP_MARKS = bytes.maketrans(b",.", b".,")

_OTHER = {".": ",", ",": "."}
_FRACTION_AFTER = {
    mark: re.compile(rf"[+-]?\d+([{other} '’]\d{{3}})*[{mark}]\d+([eE][+-]?\d+)?")
    for mark, other in _OTHER.items()
}
_COLUMNS_SEEN = 2_000
_MANY_COLUMNS = 5


def tidy(text: str) -> str:
    """Without what cannot be seen: outer spaces, and the way a letter, space or accent is stored."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_PLAIN_FORMS))
    return text.strip()


def as_number(text: str) -> float:
    """A tidy cell with a decimal point as a number; NaN for a word."""
    return float(text) if NUMBER.fullmatch(text) else math.nan


def as_text(value: object) -> str:
    """A typed value as a CSV file would hold it: 3 for 3.0, a date without its midnight, "" for a gap."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if value is None or value is pd.NA or value != value:
        return ""
    return str(value).removesuffix(".0").removesuffix(" 00:00:00")


def grouped_number(groupers: str, decimal: str) -> re.Pattern[str]:
    """Numbers whose thousands are set apart by one of `groupers`."""
    return re.compile(rf"[+-]?[1-9]\d{{0,2}}([{groupers}]\d{{3}})+([{decimal}]\d+)?", re.ASCII)


@dataclass(frozen=True)
class Notation:
    """How a file writes numbers and missing values."""

    markers: tuple[str, ...]
    decimal: str = "."
    # The comma or point, where it sets thousands apart. Spaces and apostrophes always can.
    thousands: str = ""

    @cached_property
    def _grouped(self) -> re.Pattern[str]:
        return grouped_number(f" '’{self.thousands}", self.decimal)

    def standard(self, cell: str) -> str:
        """A number with a decimal point and no grouping; anything else as it is."""
        if self._grouped.fullmatch(cell):
            return re.sub(rf"[^\d{self.decimal}+-]", "", cell).replace(",", ".")
        return cell.replace(",", ".") if self.decimal == "," and COMMA_NUMBER.fullmatch(cell) else cell

    def is_number(self, cell: str) -> bool:
        return bool(NUMBER.fullmatch(self.standard(cell)))

    def is_word(self, cell: str) -> bool:
        return cell not in self.markers and not self.is_number(cell)

    def numbers(self, cells: pa.Array, known_text: Array) -> tuple[Array, Array, set[str]]:
        """The cells as correctly rounded floats, which of them are words, and the missing markers met.

        Nearly all take one strict cast. Cells under the mask `known_text` are only searched for markers.
        """
        plain = _look_plain(cells) & ~known_text
        if (~plain).sum() * 2 > len(cells):
            cells = pc.ascii_trim_whitespace(cells)
            plain = _look_plain(cells) & ~known_text
        swapped = _with_marks_swapped(cells) if self.decimal == "," else cells
        try:
            numbers = _floats(swapped, plain)
        except pa.ArrowInvalid:
            plain &= pc.match_substring_regex(swapped, f"^(?i:{_NUMBER})$").to_numpy(zero_copy_only=False)
            numbers = _floats(swapped, plain)

        # The others are read in Python, each spelling once.
        others = np.flatnonzero(~plain)
        coded = cells.take(others).dictionary_encode()
        spellings, codes = [tidy(cell) for cell in coded.dictionary.to_pylist()], coded.indices.to_numpy()
        texts = [self._text(cell) for cell in spellings]
        is_word = [isinstance(text, str) and not NUMBER.fullmatch(text) for text in texts]
        values = [np.nan if word else float(text) for text, word in zip(texts, is_word, strict=True)]
        numbers[others] = np.array(values)[codes]
        words = np.zeros(len(cells), bool)
        words[others] = np.array(is_word, bool)[codes]
        # A float would make one number of two 20-digit insurance numbers.
        if len(long := np.flatnonzero(numbers >= LARGEST_EXACT)):
            words[long] = pc.ascii_is_decimal(pc.ascii_trim_whitespace(cells.take(long)))
        return numbers, words, set(spellings).intersection(self.markers)

    @cached_property
    def _codes(self) -> dict[str, float]:
        codes = {marker: float(self.standard(marker)) for marker in self.markers if self.is_number(marker)}
        return {marker: code for marker, code in codes.items() if np.isfinite(code)}

    def blank_coded(self, numbers: Array) -> set[str]:
        """Blanks the numbers that stand for missing, such as -99, however written. Returns those met."""
        seen = set()
        for marker, code in self._codes.items():
            coded = numbers == code
            numbers[coded] = np.nan
            seen |= {marker} if coded.any() else set()
        return seen

    def text(self, cells: pa.Array) -> Array:
        """The cells as tidy strings, with NaN for missing ones and any number in its standard form."""
        coded = cells.dictionary_encode()
        values = np.array([self._text(tidy(cell)) for cell in coded.dictionary.to_pylist()], object)
        return values[coded.indices.to_numpy()]

    def _text(self, cell: str) -> str | float:
        return np.nan if cell in self.markers else self.standard(cell)


def _look_plain(cells: pa.Array) -> Array:
    """Which cells start with a digit or a minus sign, and end with a digit."""
    _, offsets, content = cells.buffers()
    if not content:
        return np.zeros(len(cells), bool)
    bounds, codes = np.frombuffer(offsets, np.int32, len(cells) + 1), np.frombuffer(content, np.uint8)
    first, last = codes.take(bounds[:-1], mode="clip"), codes.take(bounds[1:] - 1, mode="clip")
    zero = np.uint8(ord("0"))
    return (last - zero < 10) & ((first - zero < 10) | (first == ord("-"))) & (bounds[1:] > bounds[:-1])


def _with_marks_swapped(cells: pa.Array) -> pa.Array:
    _, offsets, content = cells.buffers()
    swapped = pa.py_buffer(bytes(content).translate(_SWAP_MARKS))
    return pa.Array.from_buffers(cells.type, len(cells), [None, offsets, swapped])


def _floats(cells: pa.Array, wanted: Array) -> Array:
    """Undefined where not `wanted`."""
    valid = pa.py_buffer(np.packbits(wanted, bitorder="little"))
    masked = pa.Array.from_buffers(cells.type, len(cells), [valid, *cells.buffers()[1:]])
    return np.frombuffer(masked.cast(pa.float64()).buffers()[1], np.float64, len(cells))


_GROUPED_BY = {mark: grouped_number(mark, other) for mark, other in _OTHER.items()}


def guess_notation(
    name: str, rows: Sequence[Sequence[str]], separator: str | None, stated: str | None
) -> tuple[Notation, list[str]]:
    """The marks of these rows, without missing markers, and a warning where they leave a doubt."""
    cells = [cell for row in rows for cell in row[:_COLUMNS_SEEN]]
    marked = {mark: list(filter(_FRACTION_AFTER[mark].fullmatch, cells)) for mark in _OTHER}
    proven = {mark: not all(map(_GROUPED_BY[mark].fullmatch, marked[mark])) for mark in _OTHER}
    # Semicolons are what spreadsheets write where the comma marks decimals.
    if not proven[","] and separator != "," and _commas_seem_decimal(rows, separator, marked):
        has_commas = True
    elif separator == ";" and proven[","] != proven["."]:
        has_commas = proven[","]
    else:
        has_commas = len(marked[","]) > len(marked["."]) and (proven[","] or separator == ";")
    decimal = stated or ("," if has_commas else ".")
    other = _OTHER[decimal]
    thousands = "" if proven[other] else other

    notation = Notation((), decimal, thousands)
    if stated:
        return notation, []
    if thousands and len(marked[other]) > (len(marked[decimal]) if proven[decimal] else 0):
        doubt = f"like 1{other}234, which were read as thousands"
    elif marked[decimal] and not proven[decimal] and (separator == ";" or decimal == ","):
        doubt = f"like 1{decimal}234, which were read as decimals"
    elif proven[","] and decimal == ".":
        doubt = "like 1,5 beside others like 1.5, and the first were read as text"
    else:
        return notation, []
    return notation, [f"{name} has numbers written {doubt}. If that is wrong, set the decimal mark."]


def _commas_seem_decimal(
    rows: Sequence[Sequence[str]], separator: str | None, marked: dict[str, list[str]]
) -> bool:
    """Whether most numbers look like 7,816 and, unlike counts, are never under a thousand or over a million."""
    if len(marked[","]) < len(marked["."]) + (separator != ";") or not marked[","]:
        return False
    like_that = set(marked[","])
    columns = [
        column for column in islice(zip(*rows, strict=False), _COLUMNS_SEEN) if like_that & set(column)
    ]
    others = [cell for column in columns for cell in column if cell not in like_that]
    if any(map(_GROUPED_BY[","].fullmatch, others)):
        return False
    # A spreadsheet writes 7 for 7,000, once in a thousand cells.
    whole = sum(map(str.isdigit, others))
    return whole * 50 <= len(marked[","]) and (separator == ";" or len(columns) >= _MANY_COLUMNS)
