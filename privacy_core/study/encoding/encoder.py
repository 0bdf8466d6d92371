"""A table's cells as numbers in the cohort's columns, before any rounding."""

from itertools import compress

import numpy as np

from privacy_core.errors import InputError, counted
from privacy_core.study.columns.matching import MatchedTable
from privacy_core.study.columns.roles import TaggedCohort
from privacy_core.study.encoding.days import Days, day_origin
from privacy_core.study.encoding.labels import Labels
from privacy_core.study.model import ClinicalColumn, Table
from privacy_core.study.remarks import Doubt, Notice
from privacy_core.study.sheet import Sheet
from privacy_core.tables.cells import dates
from privacy_core.tables.cells.distinct import Cells, spelling_key
from privacy_core.values import Array

_LARGEST = float(np.finfo(np.float32).max)


class Encoder:
    """Gives every table the cohort's columns and codes, and notes on its sheet what had to be done for that.

    Its tables are float64, and their genes may be a view of the user's frame. Nothing is infinite, even as float32.
    """

    def __init__(self, cohort: TaggedCohort) -> None:
        self._cohort = cohort
        self._labels = {
            name: Labels(cohort.sheet.cells(name))
            for name, kind in cohort.kinds.items()
            if kind == "category"
        }
        self._dates: dict[str, Days] = {}
        self._day_origin = day_origin(
            cohort.sheet, (name for name, kind in cohort.kinds.items() if kind == "date")
        )
        self.real = self._table(cohort.sheet, {name: name for name in cohort.attacked}, is_release=False)
        self.empty = set(self._empty_columns(self.real))  # of the cohort
        if len(self.empty) == len(cohort.attacked):
            raise InputError(
                "The cohort has no values in its clinical columns or genes. Check the file and the roles."
            )

    @property
    def columns(self) -> tuple[ClinicalColumn, ...]:
        """The clinical columns, with the labels met in all tables encoded so far."""
        return tuple(
            ClinicalColumn(name, kind, tuple(self._labels[name].texts) if kind == "category" else ())
            for name, kind in self._cohort.kinds.items()
        )

    def encode(self, other: MatchedTable, *, is_release: bool) -> Table:
        """Raises InputError if the table has no values, or dates whose order cannot be told."""
        sheet, remarks = other.sheet, other.sheet.remarks
        # What fills a column that is empty in the cohort is no patient's, and would only hide a copy.
        names = {ours: theirs for ours, theirs in other.names.items() if ours not in self.empty}
        table = self._table(sheet, names, is_release)
        empty = self._empty_columns(table)
        if len(empty) == len(self._cohort.attacked):
            raise InputError(f"{sheet.label} has no readable values in the cohort's columns. Check the file.")
        wordy = {*remarks[Notice.WORDS], *remarks[Notice.NOT_DATES]}
        remarks[Notice.BLANK] += (name for name in empty if name in names)
        remarks[Doubt.ONLY_TEXT] += (name for name in empty if name in wordy)
        return table

    def _empty_columns(self, table: Table) -> list[str]:
        return list(compress(self._cohort.attacked, (~table.held_columns()).tolist()))

    def _table(self, sheet: Sheet, names: dict[str, str], is_release: bool) -> Table:
        """`names` gives the sheet's name for each of the cohort's columns that it has. The others are NaN."""
        kinds = self._cohort.kinds
        clinical = np.full((len(kinds), sheet.rows), np.nan)
        for values, (name, kind) in zip(clinical, kinds.items(), strict=True):
            if name not in names:
                continue
            cells = self._written_like_cohort(name, sheet, names[name])
            if kind == "category":
                values[:], remarks = self._labels[name].encode(cells, is_release=is_release)
                for remark in remarks:
                    sheet.remarks[remark].append(name)
                continue
            numbers = (
                self._days(name, cells, sheet, names) if kind == "date" else _numbers(cells.without_unit)
            )
            if np.isnan(numbers).any():
                sheet.remarks[Notice.NOT_DATES if kind == "date" else Notice.WORDS].append(name)
            values[:] = cells.by_row(numbers)
        genes = self._genes(sheet, names)
        return Table(_finite(clinical, list(kinds), sheet), _finite(genes, self._cohort.genes, sheet))

    def _written_like_cohort(self, name: str, sheet: Sheet, own_name: str) -> Cells:
        """A column with the cohort's labels for its codes, or the cohort's codes for its labels.

        Files such as SPSS's give both. The column is left as it is unless that makes more of it the cohort's.
        """
        cells, cohort = sheet.cells(own_name), self._cohort.sheet
        theirs, ours = sheet.origin.value_labels.get(own_name, {}), cohort.origin.value_labels.get(name, {})
        if not theirs and not ours:
            return cells
        code_of = {spelling_key(label): code for code, label in theirs.items()}
        label_of = {spelling_key(code): label for code, label in ours.items()}
        codes = [code_of.get(spelling_key(text), text) for text in cells.texts]
        rewritten = [label_of.get(spelling_key(code), code) for code in codes]
        known = set(map(spelling_key, cohort.cells(name).texts))

        def cells_known(texts: list[str]) -> int:
            return sum(compress(cells.counts.tolist(), (spelling_key(text) in known for text in texts)))

        return Cells(cells.codes, rewritten) if cells_known(rewritten) > cells_known(cells.texts) else cells

    def _genes(self, sheet: Sheet, names: dict[str, str]) -> Array:
        is_held = [name in names for name in self._cohort.genes]
        held = list(compress(self._cohort.genes, is_held))
        values, words = sheet.numbers(sheet.positions([names[name] for name in held]))
        sheet.remarks[Notice.WORDS] += compress(held, words.tolist())
        if all(is_held):
            return values
        genes = np.full((len(is_held), sheet.rows), np.nan)
        genes[is_held] = values
        return genes

    def _days(self, name: str, cells: Cells, sheet: Sheet, names: dict[str, str]) -> Array:
        others = [
            names[each] for each, kind in self._cohort.kinds.items() if kind == "date" and each in names
        ]
        day_first = dates.day_first(
            cells.texts, sheet.day_first, (sheet.cells(each).texts for each in others)
        )
        if day_first is None:
            raise InputError(
                f"{sheet.label} has {counted(int(cells.counts.sum()), 'date')} in {name} that could be day "
                "first or month first. Choose the date order on the Columns page (the setting date_order), or "
                "write them as 2024-12-31."
            )
        if name not in self._dates:  # the cohort is read first
            self._dates[name] = Days(name, cells, day_first, self._day_origin)
        days = self._dates[name].read(cells, day_first)
        if self._dates[name].is_coarser(cells, days):
            sheet.remarks[Doubt.DATE_SCALE].append(name)
        return days


def _numbers(cells: Cells) -> Array:
    # Among measurements, "positive" is no 1.
    return cells.numbers if (np.abs(cells.numbers) > 1).any() else cells.calls


def _finite(values: Array, names: list[str], sheet: Sheet) -> Array:
    # One pass clears nearly every column: a sum of squares is small only if every value is.
    suspects = np.flatnonzero(~(np.einsum("ij,ij->i", values, values) < _LARGEST))
    is_infinite = np.abs(values[suspects]) > _LARGEST
    if not is_infinite.any():
        return values
    sheet.remarks[Notice.INFINITE] += (names[at] for at in suspects[is_infinite.any(axis=1)])
    values = values.copy()
    values[suspects] = np.where(is_infinite, np.nan, values[suspects])
    return values
