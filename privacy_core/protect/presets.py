"""Entries of a domain as a steward chooses or types them, or as a public table of other people suggests them."""

import csv
import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from privacy_core.errors import InputError
from privacy_core.names.id_columns import may_identify
from privacy_core.protect.domain import MOST_COLUMNS
from privacy_core.tables.cells import as_number, as_text
from privacy_core.tables.cells.dates import as_days, day_first, is_date
from privacy_core.tables.cells.distinct import distinct_cells
from privacy_core.tables.origin import origin_of
from privacy_core.values import Array

_BETWEEN = re.compile(r"\s*(?:\bto\b|;|–|…|\.\.+|,\s|\s-\s)\s*")
_HYPHEN = re.compile(r"(?<=\d)-")
_MOST_CODES = 10
_MOST_LABELS = 50


@dataclass(frozen=True)
class Preset:
    title: str
    is_range: bool
    text: str = ""
    day_first: bool | None = None
    is_whole: bool = False


PRESETS = {
    "unset": Preset("Choose their scale", True),
    "categories": Preset("Categories", False),
    "range": Preset("Numbers in a range", True),
    "whole": Preset("Whole numbers in a range", True, is_whole=True),
    "binary": Preset("0 or 1", False, "0, 1"),
    "age": Preset("Age in years", True, "0 to 110"),
    "days": Preset("Follow-up in days", True, "0 to 10000"),
    "months": Preset("Follow-up in months", True, "0 to 360"),
    "dates": Preset("Dates, ISO or day first", True, "1900-01-01 to 2040-12-31", day_first=True),
    "us_dates": Preset("Dates, month first", True, "1900-01-01 to 2040-12-31", day_first=False),
    "log2": Preset("log2 expression", True, "0 to 20"),
    "z": Preset("z-scores", True, "-5 to 5"),
    "counts": Preset("Read counts or TPM", True, "0 to 1000000"),
    "fractions": Preset("Fractions, as of methylation", True, "0 to 1"),
    "copies": Preset("Copy-number levels", False, "-2, -1, 0, 1, 2"),
}
FOR_CLINICAL = ("categories", "range", "whole", "binary", "age", "days", "months", "dates", "us_dates")
FOR_GENES = ("unset", "log2", "z", "counts", "fractions", "binary", "copies", "range", "whole")


@dataclass(frozen=True)
class Typed:
    """A preset's name, and its values as they stand in the text box."""

    preset: str
    text: str

    @classmethod
    def of(cls, preset: str) -> "Typed":
        return cls(preset, PRESETS[preset].text)

    def entry(self, name: str) -> dict[str, Any]:
        """As a domain file has it. Raises InputError, with `name`, for an empty or unreadable text."""
        preset = PRESETS[self.preset]
        if self.preset == "unset" and not self.text:
            raise InputError(f"Choose the scale of {name}.")
        if not preset.is_range:
            mark = ";" if ";" in re.sub(r'"[^"]*"', "", self.text) else ","
            labels = next(csv.reader([self.text], delimiter=mark, skipinitialspace=True), [])
            if labels := [label.strip() for label in labels if label.strip()]:
                return {
                    "categories": [
                        int(each) if re.fullmatch(r"0|-?[1-9]\d{0,14}", each) else each for each in labels
                    ]
                }
            raise InputError(
                f"List the categories of {name} with commas between them, or choose another kind."
            )
        ends = _BETWEEN.split(self.text.strip().replace("−", "-"))
        ends = _HYPHEN.split(ends[0]) if len(ends) == 1 else ends
        if len(ends) != 2:
            raise InputError(f"Give the range of {name} in the form “0 to 100”.")
        if preset.day_first is not None:
            return {"range": ends, "day_first": preset.day_first}
        return {"range": [as_number(end) for end in ends]} | ({"whole": True} if preset.is_whole else {})


def suggested_by_name(name: str) -> Typed:
    words = set(re.findall(r"[a-z]+", name.lower()))
    telling = {"age": "age", "date": "dates", "days": "days", "months": "months"}
    return Typed.of(next((preset for word, preset in telling.items() if word in words), "categories"))


def template(names: Sequence[str]) -> str:
    """A domain to fill in, a line a column. Only a name such as "age" suggests its entry."""
    lines = []
    for name in [name for name in names if not may_identify(name)][:MOST_COLUMNS]:
        typed = suggested_by_name(name)
        entry = typed.entry(name) if typed.text else {"range": [], "categories": []}
        lines.append(f"  {json.dumps(name, ensure_ascii=False)}: {json.dumps(entry)}")
    return "{\n" + ",\n".join(lines) + "\n}\n"


def clinical_from(public: pd.DataFrame, name: str) -> Typed | None:
    """The labels of a column of the public table, or a round range about its values. None for free text."""
    cells = distinct_cells(public[name], origin_of(public).markers())
    numbers = cells.numbers[np.isfinite(cells.numbers)]
    dates = [text for text in cells.words if is_date(text)]
    if len(dates) > len(cells.texts) / 2:
        days = [np.fmin(as_days(text, True), as_days(text, False)) for text in dates]
        first, last = (np.datetime64(int(day), "D").item().year for day in (min(days), max(days)))
        preset = "us_dates" if day_first(dates, None) is False else "dates"
        return Typed(preset, f"{first - 10}-01-01 to {last + 10}-12-31")
    if len(numbers) > _MOST_CODES or (numbers != np.rint(numbers)).any():
        return _around(numbers)
    if not 0 < len(cells.texts) <= _MOST_LABELS:
        return None
    quoted = (
        '"{}"'.format(text.replace('"', '""')) if set(text) & set(',;"') else text
        for text in sorted(cells.texts)
    )
    return Typed("categories", ", ".join(quoted))


def genes_from(public: pd.DataFrame, genes: Sequence[str]) -> Typed | None:
    """One range for the whole panel. None if the public table has no number for any of its genes."""
    held = public[[gene for gene in genes if gene in public]].to_numpy().ravel()
    numbers = np.asarray(pd.to_numeric(held, errors="coerce"), np.float64)
    return _around(numbers[np.isfinite(numbers)]) if np.isfinite(numbers).any() else None


def _around(numbers: Array) -> Typed:
    """Wider than the values, since other people will lie beyond them."""
    least, most = float(numbers.min()), float(numbers.max())
    width = (most - least) or abs(most) or 1
    digits = 1 - math.floor(math.log10(width))
    low = round(least - width / 4, digits)
    ends = max(low, 0) if least >= 0 else low, round(most + width / 4, digits)
    return Typed("range", " to ".join(as_text(float(end)) for end in ends))
