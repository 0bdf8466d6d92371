"""A DataFrame's cells as numbers, labels and gaps, by the rules with which a file's cells are read."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from privacy_core.tables.cells import as_number, as_text, tidy
from privacy_core.tables.cells.amounts import bare_amounts
from privacy_core.values import Array

_BOOLEANS = {"true": "1", "false": "0"}
_CALLS = {
    **dict.fromkeys(("true", "yes", "present", "pos", "positive", "mut", "mutant", "mutated"), 1.0),
    **dict.fromkeys(("false", "no", "absent", "neg", "negative", "wt", "wild type", "wild-type"), 0.0),
    "wildtype": 0.0,
}
# What spreadsheets write for true and false in other languages.
_TRUE_AND_FALSE = [
    dict(zip(pair.split("/"), ("True", "False"), strict=True))
    for pair in (
        *("wahr/falsch", "vrai/faux", "verdadero/falso", "vero/falso", "verdadeiro/falso", "waar/onwaar"),
        *("sant/falskt", "sand/falsk", "sann/usann", "tosi/epätosi", "prawda/fałsz", "pravda/nepravda"),
        *("igaz/hamis", "doğru/yanliş", "doğru/yanlış", "истина/ложь", "істина/хибність", "cert/fals"),
        *("adevărat/fals", "αληθες/ψευδες", "αληθές/ψευδές"),
    )
]


@dataclass(frozen=True, eq=False)
class Cells:
    """A column as its distinct values, so that each is interpreted once."""

    codes: Array  # a row: its position in `texts`, or -1 where missing
    texts: list[str]

    @cached_property
    def numbers(self) -> Array:
        """Each text as a number; NaN for a word."""
        return np.array([as_number(text) for text in self.texts], dtype=np.float64)

    @cached_property
    def calls(self) -> Array:
        """As `numbers`, with 1 and 0 for words such as True and False, yes and no, or MUT and WT."""
        calls = self.numbers.copy()
        for at in np.flatnonzero(np.isnan(calls)):
            calls[at] = _CALLS.get(self.texts[at].lower(), np.nan)
        return calls

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.texts))

    @property
    def words(self) -> list[str]:
        return [self.texts[at] for at in np.flatnonzero(np.isnan(self.numbers))]

    @cached_property
    def without_unit(self) -> "Cells":
        """22 for "22 mm" or "$22", where the column knows one unit only. Texts keep their places."""
        bare = bare_amounts(self.texts) if self.words else None
        return self if bare is None else Cells(self.codes, bare)

    def without(self, texts: Collection[str]) -> "Cells":
        """The column with gaps for these texts."""
        kept = np.array([text not in texts for text in self.texts], dtype=bool)
        places = np.append(np.where(kept, kept.cumsum() - 1, -1), -1)
        return Cells(places[self.codes], [text for text in self.texts if text not in texts])

    def by_row(self, values: Array | Sequence[float]) -> Array:
        """A value for each text, laid out over the rows."""
        return np.append(np.asarray(values, dtype=np.float64), np.nan)[self.codes]


def distinct_cells(column: pd.Series | pd.Index | Array, markers: Collection[str]) -> Cells:
    """A column of any dtype as its distinct tidy texts. Gaps and `markers` are missing."""
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    try:
        codes, values = pd.factorize(column)
    except TypeError:  # cells that hold lists
        codes, values = pd.factorize(np.array([str(cell) for cell in column], dtype=object))
    coded = _marker_numbers(markers)
    texts = [
        None if text in markers or (coded and as_number(text) in coded) else text
        for text in (tidy(as_text(value)) for value in values.tolist())
    ]
    places: dict[str, int] = {}
    recoded = [-1 if text is None else places.setdefault(text, len(places)) for text in _in_english(texts)]
    return Cells(np.array([*recoded, -1])[codes], list(places))


def spelling_key(text: str) -> str:
    """What the spellings of one value share. 1, 1.0, 1,0 and TRUE are one value."""
    number = as_number(text.replace(",", "."))
    if math.isfinite(number):
        return str(int(number)) if number.is_integer() else f"{number:.6g}"
    key = " ".join(text.casefold().split()).removesuffix(".")
    return _BOOLEANS.get(key, key)


def numbers_of(block: Array, markers: Collection[str]) -> tuple[Array, Array]:
    """An array of objects as float64 (see `Cells.calls`), and the mask of the other words, which are NaN."""
    try:
        return without_codes(block.astype(np.float64), markers), np.zeros(block.shape, bool)
    except (TypeError, ValueError):
        cells = distinct_cells(block.ravel(), markers)
        is_word = cells.by_row(np.isnan(cells.calls)) == 1
        return cells.by_row(cells.calls).reshape(block.shape), is_word.reshape(block.shape)


def without_codes(values: Array, markers: Collection[str]) -> Array:
    """The numbers with NaN for those that `markers` call missing, such as -99. The input is not changed."""
    coded = _marker_numbers(markers)
    return np.where(np.isin(values, coded), np.nan, values) if coded else values


def _marker_numbers(markers: Collection[str]) -> list[float]:
    return [number for number in map(as_number, markers) if not math.isnan(number)]


def _in_english(texts: list[str | None]) -> list[str | None]:
    """True and False, where the column holds one language's two words: Vero alone is a cell line."""
    held = {text.lower() for text in texts if text}
    shouted = all(text.isupper() for text in texts if text)
    for words in _TRUE_AND_FALSE:
        if held >= words.keys() or (shouted and held <= words.keys()):
            return [text and words.get(text.lower(), text) for text in texts]
    return texts
