"""Searches all that a release's file holds for the cohort's identifiers and records.

The attacks see only the columns that match the cohort's, but the whole file goes out.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from privacy_core.arrays.grouping import equal_rows
from privacy_core.attacks.file_search.alignment import (
    CellMatrix,
    Pairs,
    as_numbers,
    by_contents,
    by_name,
    by_pattern,
    by_place,
    by_rows,
    read_matrix,
)
from privacy_core.attacks.file_search.identifiers import (
    Combinations,
    code_columns,
    find_reused,
    read_registers,
)
from privacy_core.attacks.file_search.records import find_records, follows_rows
from privacy_core.errors import counted, name_list
from privacy_core.names.clinical import DEMOGRAPHIC, mentions
from privacy_core.names.columns import match_names, plain_name
from privacy_core.settings import Settings
from privacy_core.study.columns.identifiers import Roster
from privacy_core.study.columns.matching import Matched
from privacy_core.study.columns.roles import Roles, suggest_kind
from privacy_core.study.model import Finds, Reuse
from privacy_core.study.sheet import Sheet
from privacy_core.values import Array

_FEWEST_COLUMNS_A_RECORD = 3
_FEWEST_ROWS_A_TABLE = 10
_MOST_IGNORED_READ = 300
_LABEL_COLUMNS = 3
_MOST_OF_THE_ROWS = 0.8


class FileSearch:
    """The cohort, made ready for searching one release after another."""

    def __init__(
        self,
        cohort: Sheet,
        roles: Roles,
        roster: Roster,
        holdout: tuple[Sheet, Matched] | None,
        settings: Settings,
    ) -> None:
        self._cohort, self._roles, self._settings = cohort, roles, settings
        self._units = roster.people.units
        self._day_first = None if settings.date_order is None else settings.date_order == "day_first"
        held, names = (holdout[0], holdout[1].names) if holdout else (cohort, {})
        coded = [name for name in (*roster.columns, *code_columns(cohort, roles)) if name in names]
        self._registers = read_registers(
            cohort, roles, roster, {name: held.cells(names[name]) for name in coded}
        )

        self.identifying = {register.name for register in self._registers}
        ignored = [cohort.names[at] for at in np.flatnonzero(roles.of_column == "ignore")]
        ignored = [
            name
            for name in ignored
            if mentions(name, DEMOGRAPHIC) or not cohort.is_numeric[cohort.position[name]]
        ]
        kinds = roles.kinds | {
            name: suggest_kind(name, cohort.cells(name)) for name in ignored[:_MOST_IGNORED_READ]
        }
        chosen = settings.quasi_identifiers or ()
        self._combinations = Combinations(
            kinds,
            chosen,
            self._units,
            lambda name: self._column(cohort, name),
            lambda name: self._column(held, names[name]) if name in names else np.full(held.rows, np.nan),
        )

    def search(self, sheet: Sheet, matched: Matched) -> Finds:
        """What the table's own columns give away beyond the attacks' sight, and what the file's other parts do."""
        finds = Finds(list(self._identifiers(sheet, matched.names, None)))
        attacked = {matched.names.get(name) for name in (*self._roles.kinds, *self._roles.genes)}
        spare = [
            name for name in sheet.names if name not in attacked and name not in matched.identifiers.named
        ]
        if spare:
            where = (
                f"the {'column' if len(spare) == 1 else 'columns'} {name_list(f'“{name}”' for name in spare)}"
            )
            self._records(sheet.label, where, [read_matrix(sheet, spare, self._day_first)], finds)
        for where, frame in sheet.origin.other_parts():
            if frame is None:
                finds.doubts.append(
                    f"{sheet.label} also holds {where}, which cannot be searched for real patients. Take it "
                    "out of the file, or save the table alone as CSV."
                )
            else:
                self._search_part(sheet, where, frame, finds)
        return finds

    def _search_part(self, release: Sheet, where: str, frame: pd.DataFrame, finds: Finds) -> None:
        part = Sheet(frame, release.label, self._settings)
        found = len(finds.reused) + len(finds.doubts)
        finds.reused += self._identifiers(part, match_names(self._combinations.pool, part.names, {}), where)
        view = read_matrix(part, part.names, self._day_first)
        views = [view, view.turned(self._row_names(part))]
        self._records(release.label, where, views, finds)
        if len(finds.reused) + len(finds.doubts) == found and any(
            self._is_another_table(each, release) for each in views
        ):
            finds.doubts.append(
                f"{release.label} also holds rows under the cohort's column names, in {where}, which were not "
                "attacked. Take them out of the file, or assess them as a replicate."
            )

    def _column(self, sheet: Sheet, name: str) -> Array:
        return as_numbers(sheet.cells(name), self._day_first)

    def _identifiers(self, sheet: Sheet, names: dict[str, str], part: str | None) -> Iterator[Reuse]:
        """One find for each column of the table, or one for a whole `part`. `names` are its for the cohort's."""
        finds: dict[str, list[tuple[Array, tuple[str, ...]]]] = {}
        for theirs, ours, patients in find_reused(
            self._registers, sheet, self._cohort, self._units.max() + 1
        ):
            where = part or (f"the column “{theirs}”" if theirs else "the names of the rows or columns")
            finds.setdefault(where, []).append((patients, (ours,) if ours else ()))
        pool = [name for name in self._combinations.pool if name in names]
        if together := self._combinations.find({name: self._column(sheet, names[name]) for name in pool}):
            columns, patients = together
            quoted = name_list(f"“{names[name]}”" for name in columns)
            where = part or (f"the columns {quoted} together" if len(columns) > 1 else f"the column {quoted}")
            finds.setdefault(where, []).append((patients, columns))
        for where, each in finds.items():
            columns = tuple(dict.fromkeys(name for _, names in each for name in names))
            yield Reuse("identifiers", np.any([patients for patients, _ in each], axis=0), where, columns)

    @cached_property
    def _matrix(self) -> CellMatrix:
        identifiers = set(self._roles.identifiers.every)
        names = [name for name in self._cohort.names if name not in identifiers]
        return read_matrix(self._cohort, names, self._day_first)

    def _places(self, names: Iterable[str]) -> Array:
        return pd.Index(self._matrix.names).get_indexer(list(names))

    @cached_property
    def _genes(self) -> Array:
        return self._places(self._roles.genes)

    @cached_property
    def _blocks(self) -> list[Array]:
        """The places, in the matrix, of the sets of columns that are apt to travel together."""
        layers = (self._genes[layer.places] for layer in self._roles.layers)
        blocks = [np.arange(len(self._matrix.names)), self._genes, self._places(self._roles.kinds), *layers]
        return list({block.tobytes(): block for block in blocks if len(block)}.values())

    def _row_names(self, part: Sheet) -> list[str]:
        """Of the index and the first columns, the one that holds most of the cohort's column names."""
        columns = [*(cells for _, cells in part.index_cells()), *map(part.cells, part.names[:_LABEL_COLUMNS])]
        known = self._matrix.places
        cells = max(columns, key=lambda cells: sum(plain_name(word) in known for word in cells.words[:200]))
        return [cells.texts[code] if code >= 0 else "" for code in cells.codes.tolist()]

    def _records(self, label: str, where: str, views: list[CellMatrix], finds: Finds) -> None:
        """Adds the pairing of columns under which most patients are found, in any of these views of one part."""
        most, best = (False, 0, 0), None
        for view in views:
            for ours, real, theirs in self._pairings(view):
                patients = find_records(real, self._units, theirs)[0]
                size = (len(ours) >= _FEWEST_COLUMNS_A_RECORD, int(patients.sum()), len(ours))
                if patients.any() and size > most:
                    columns = tuple(self._matrix.names[at] for at in ours)
                    most, best = size, Reuse("records", patients, where, columns)
                if most[0] and most[1] > len(patients) / 2:
                    break
        if best and most[0]:
            finds.reused.append(best)
        elif best and not set(best.columns) <= {name for reuse in finds.reused for name in reuse.columns}:
            finds.doubts.append(
                f"{label} holds real values of the cohort's {name_list(best.columns)}, for "
                f"{counted(most[1], 'patient')}, in {where}, where no attack looks. Take them out of the file."
            )
        elif not best and any(follows_rows(self._matrix.values, self._genes, view.values) for view in views):
            finds.doubts.append(
                f"{label} holds values that follow the real patients row by row, as their principal components "
                f"would, in {where}. Take them out of the file."
            )

    def _pairings(self, view: CellMatrix) -> Iterator[tuple[Array, Array, Array]]:
        """The cohort's columns, their values, and the values that stand for them in the view."""
        cohort, tried = self._matrix, {b""}
        for ours, theirs in self._pairs(view):
            if (key := ours.tobytes() + theirs.tobytes()) not in tried:
                tried.add(key)
                yield ours, cohort.values[ours], view.values[theirs]

    def _pairs(self, view: CellMatrix) -> Iterator[Pairs]:
        ours, theirs = named = by_name(self._matrix, view)
        yield named
        # Real genes may stand beside invented clinical values, or the other way round.
        for block in self._blocks:
            is_in = np.isin(ours, block)
            yield ours[is_in], theirs[is_in]
        yield from by_place(self._blocks, view)
        yield from by_pattern(self._matrix, self._blocks, view)
        same = by_contents(self._matrix, view)
        yield from by_rows(self._matrix, view, same)
        yield same

    def _is_another_table(self, view: CellMatrix, release: Sheet) -> bool:
        """Whether a part has many of the cohort's columns, and rows that are not the release's own."""
        ours, theirs = by_name(self._matrix, view)
        rows = view.values.shape[1]
        if len(ours) < _FEWEST_COLUMNS_A_RECORD or all(
            np.isin(block, ours).mean() < 0.5 for block in self._blocks
        ):
            return False
        # A few rows are a footer or an example, unless one is a patient's.
        if rows < _FEWEST_ROWS_A_TABLE:
            classes = equal_rows(np.hstack([self._matrix.values[ours], view.values[theirs]])).of
            return bool((np.bincount(classes[:-rows], minlength=len(classes))[classes[-rows:]] == 1).any())
        own = read_matrix(release, release.names, self._day_first)
        mine, theirs = by_name(own, view)
        return (
            find_records(own.values[mine], np.arange(release.rows), view.values[theirs])[1]
            < _MOST_OF_THE_ROWS * rows
        )
