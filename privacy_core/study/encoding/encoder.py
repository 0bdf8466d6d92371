"""A table's cells as numbers in the cohort's columns, before any rounding."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from privacy_core.errors import InputError, counted, name_list
from privacy_core.settings import Settings
from privacy_core.study.columns.roles import Roles, holds_numbers
from privacy_core.study.encoding.labels import Labels
from privacy_core.study.model import ClinicalColumn
from privacy_core.study.sheet import Sheet
from privacy_core.tables.cells import dates
from privacy_core.tables.cells.distinct import Cells, spelling_key
from privacy_core.values import Array

_LARGEST = float(np.finfo(np.float32).max)

# What a table can have, in the columns that follow, and what was done about it.
_REMARKS = {
    "words": "has words among the numbers of {}. They are read as missing. If they mean that, add them to "
    "the missing markers on the Columns page; if not, correct them or make the column a category.",
    "codes": "has words among the numeric codes of {}. They are read as labels. If they mean that a value is "
    "missing, add them to the missing markers on the Columns page.",
    "dates": "has values that are not dates in {}. They are read as missing. Write them as 2024-12-31.",
    "infinite": "has infinite values in {}. They are read as missing.",
    "fractions": "has fractions in the coded categories {}. Each is read as the cohort's nearest code.",
    "renumbered": "codes {} otherwise than the cohort. Its codes were matched to the cohort's labels, by their "
    "order and by how common each is.",
    "none": 'has gaps where the cohort has the label "None", in {}. They are read as that label.',
}


@dataclass(frozen=True, eq=False)
class Encoded:
    """Columns × rows in float64, with NaN in absent columns. Nothing is infinite, even as float32."""

    clinical: Array
    genes: Array  # perhaps a view of the user's frame
    empty: list[str]  # columns that the table has, without one value
    unreadable: list[str]  # those of them that hold words in place of numbers or dates
    unknown_labels: dict[str, float]  # the `foreign` share of each category with labels that the cohort lacks
    unmatched: list[str]  # categories whose labels could not be matched to the cohort's for sure
    warnings: list[str]


class Encoder:
    """Gives every table the cohort's columns and codes. The cohort itself is encoded first."""

    def __init__(self, cohort: Sheet, roles: Roles, settings: Settings) -> None:
        self._cohort, self._roles = cohort, roles
        self._date_order = settings.date_order
        self._labels = {
            name: Labels(cohort.cells(name)) for name, kind in roles.kinds.items() if kind == "category"
        }
        self._typical_day: dict[str, float] = {}

    @property
    def columns(self) -> tuple[ClinicalColumn, ...]:
        """The clinical columns, with the labels met in all tables encoded so far."""
        return tuple(
            ClinicalColumn(name, kind, tuple(self._labels[name].texts) if kind == "category" else ())
            for name, kind in self._roles.kinds.items()
        )

    def encode(self, sheet: Sheet, matches: dict[str, str], *, is_release: bool = False) -> Encoded:
        """The sheet's cells as numbers. `matches` gives its name for each of the cohort's columns that it has.

        A release's renumbered codes get the likeliest labels, so that a copy shows. In a holdout, a wrong guess
        would fake a leak. Raises InputError for dates whose order cannot be told.
        """
        remarks: dict[str, list[str]] = defaultdict(list)
        unknown_labels = {}
        clinical = np.full((len(self._roles.kinds), sheet.rows), np.nan)
        for values, (name, kind) in zip(clinical, self._roles.kinds.items(), strict=True):
            if name not in matches:
                continue
            cells = self._cells(name, sheet, matches[name])
            if kind == "category":
                coded = self._labels[name].encode(cells, may_guess=is_release)
                for key in coded.remarks:
                    remarks[key].append(name)
                if cells.words and holds_numbers(cells):
                    remarks["codes"].append(name)
                values[:] = coded.codes
                if coded.unknown:
                    unknown_labels[name] = coded.foreign
            elif kind == "date":
                values[:] = self._dates(name, cells, self._day_first(sheet, name, matches), remarks)
            else:
                values[:] = _numbers(name, cells.without_unit, remarks)
        clinical = _finite(clinical, list(self._roles.kinds), remarks)
        genes = _finite(self._genes(sheet, matches, remarks), self._roles.genes, remarks)
        empty = [*_empty(clinical, list(self._roles.kinds)), *_empty(genes, self._roles.genes)]
        wordy = {*remarks["words"], *remarks["dates"]}
        return Encoded(
            clinical,
            genes,
            [name for name in empty if name in matches],
            [name for name in empty if name in wordy],
            unknown_labels,
            remarks["unmatched"],
            [
                f"{sheet.label} {text.format(name_list(remarks[key]))}"
                for key, text in _REMARKS.items()
                if remarks[key]
            ],
        )

    def _cells(self, name: str, sheet: Sheet, own_name: str) -> Cells:
        labels, ours = (
            sheet.origin.value_labels.get(own_name, {}),
            self._cohort.origin.value_labels.get(name, {}),
        )
        cells = sheet.cells(own_name)
        return written_like(cells, labels, self._cohort.cells(name), ours) if labels or ours else cells

    def _genes(self, sheet: Sheet, matches: dict[str, str], remarks: dict[str, list[str]]) -> Array:
        names = self._roles.genes
        held = [at for at, name in enumerate(names) if name in matches]
        values, words = sheet.numbers(sheet.positions([matches[names[at]] for at in held]))
        remarks["words"] += [names[held[at]] for at in np.flatnonzero(words)]
        if len(held) == len(names):
            return values
        genes = np.full((len(names), sheet.rows), np.nan)
        genes[held] = values
        return genes

    def _day_first(self, sheet: Sheet, name: str, matches: dict[str, str]) -> bool:
        columns = [each for each, kind in self._roles.kinds.items() if kind == "date" and each in matches]
        day_first = dates.day_first(
            sheet.cells(matches[name]).texts,
            None if self._date_order is None else self._date_order == "day_first",
            (sheet.cells(matches[other]).texts for other in columns),
        )
        if day_first is not None:
            return day_first
        raise InputError(
            f"{sheet.label} has {counted(int(sheet.cells(matches[name]).counts.sum()), 'date')} in {name} "
            "that could be day first or month first. Choose the date order on the Columns page (the "
            "setting date_order), or write them as 2024-12-31."
        )

    def _dates(self, name: str, cells: Cells, day_first: bool, remarks: dict[str, list[str]]) -> Array:
        days = np.array([dates.as_days(text, day_first) for text in cells.texts], dtype=np.float64)
        is_serial = np.isfinite(cells.numbers)
        typical = self._typical_day.get(name, dates.TYPICAL_DAY)
        if is_serial.sum() > 2 * np.isfinite(days).sum():
            days[is_serial] = dates.serials_as_days(cells.numbers[is_serial], typical)
        if np.isnan(days).any():
            remarks["dates"].append(name)
        if np.isfinite(days).any():
            self._typical_day.setdefault(name, float(np.nanmedian(days)))
        return cells.by_row(days)


def _numbers(name: str, cells: Cells, remarks: dict[str, list[str]]) -> Array:
    # Among measurements, "positive" is no 1.
    numbers = cells.numbers if (np.abs(cells.numbers) > 1).any() else cells.calls
    if np.isnan(numbers).any():
        remarks["words"].append(name)
    return cells.by_row(numbers)


def _finite(values: Array, names: list[str], remarks: dict[str, list[str]]) -> Array:
    # One pass clears nearly every column: a sum of squares is small only if every value is.
    suspects = np.flatnonzero(~(np.einsum("ij,ij->i", values, values) < _LARGEST))
    is_infinite = np.abs(values[suspects]) > _LARGEST
    if not is_infinite.any():
        return values
    remarks["infinite"] += [names[at] for at in suspects[is_infinite.any(axis=1)]]
    values = values.copy()
    values[suspects] = np.where(is_infinite, np.nan, values[suspects])
    return values


def _empty(values: Array, names: list[str]) -> list[str]:
    suspects = np.flatnonzero(np.isnan(values[:, 0]))
    return [names[at] for at in suspects[np.isnan(values[suspects]).all(axis=1)]]


def written_like(
    cells: Cells, labels: Mapping[str, str], cohort: Cells, cohort_labels: Mapping[str, str]
) -> Cells:
    """Another table's column with the cohort's labels for its codes, or the cohort's codes for its labels.

    Each mapping gives a file's label by code. The column is left as it is unless that makes more of it the
    cohort's.
    """
    search_code = {spelling_key(label): code for code, label in labels.items()}
    label_of = {spelling_key(code): label for code, label in cohort_labels.items()}
    codes = [search_code.get(spelling_key(text), text) for text in cells.texts]
    rewritten = [label_of.get(spelling_key(code), code) for code in codes]
    known = set(map(spelling_key, cohort.texts))

    def cells_known(texts: list[str]) -> int:
        return int(cells.counts @ np.array([spelling_key(text) in known for text in texts], dtype=np.int64))

    return Cells(cells.codes, rewritten) if cells_known(rewritten) > cells_known(cells.texts) else cells
