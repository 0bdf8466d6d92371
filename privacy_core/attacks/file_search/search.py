"""Searches all that a release's file holds for the identifiers and records of the cohort and the holdout.

The attacks see only the columns that match the cohort's, but the whole file goes out.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from privacy_core.arrays.grouping import equal_rows
from privacy_core.attacks.file_search.alignment import CellMatrix, by_name, pairings, read_matrix
from privacy_core.attacks.file_search.combinations import Combinations
from privacy_core.attacks.file_search.identifiers import find_reused, read_registers
from privacy_core.attacks.file_search.records import find_records, follows_rows, spread
from privacy_core.errors import counted, name_list
from privacy_core.names.columns import match_names, plain_name
from privacy_core.study.columns.matching import MatchedTable
from privacy_core.study.columns.roles import TaggedCohort
from privacy_core.study.model import Finds, Reuse, merged
from privacy_core.study.sheet import Sheet
from privacy_core.values import Array

_FEWEST_COLUMNS_A_RECORD = 3
_FEWEST_ROWS_A_TABLE = 10
_LABEL_COLUMNS = 3
_COLUMNS_COMPARED = 120
_MOST_OF_THE_ROWS = 0.8


class FileSearch:
    """The cohort and its holdout, made ready for searching one release after another."""

    def __init__(self, cohort: TaggedCohort, holdout: MatchedTable | None) -> None:
        held_out = holdout.like(cohort) if holdout else None
        self._attacked = cohort.attacked
        self._cohort = _Patients(cohort, held_out.sheet if held_out else None)
        self._holdout = _HeldOutPatients(held_out, self._cohort) if held_out else None
        self.identifying = {register.name for register in self._cohort.registers}

    def search(self, release: MatchedTable) -> Finds:
        """What the table's own columns give away beyond the attacks' sight, and what the file's other parts do.

        Risks are counted among the cohort's patients, so the holdout's come as doubts.
        """
        sheet, finds, held_out = release.sheet, Finds(), Finds()
        groups = [(self._cohort, finds)]
        if self._holdout:
            groups.append((self._holdout, held_out))
            held_out.reused += self._holdout.copies(release)
        skipped = {release.names.get(name) for name in self._attacked}
        skipped.update(name for name, sign in release.identifiers.items() if sign != "values")
        spare = [name for name in sheet.names if name not in skipped]
        for patients, found in groups:
            found.reused += patients.identifiers(sheet, release.names)
            if spare:
                patients.records(sheet.label, _the_columns(spare), [read_matrix(sheet, spare)], found)
        for where, frame in sheet.origin.other_parts():
            if frame is None:
                finds.doubts.append(
                    f"{sheet.label} also holds {where}, which cannot be searched for real patients. Take it "
                    "out of the file, or save the table alone as CSV."
                )
            else:
                self._search_part(sheet, where, Sheet(frame, sheet.label, sheet.settings), groups)
        leaks = (
            f"{sheet.label} holds the real {reuse.kind} of {counted(int(reuse.patients.sum()), 'patient')} of "
            f"the holdout, in {reuse.where}. That is a leak: take them out."
            for reuse in held_out.reused
        )
        return Finds(finds.reused, list(dict.fromkeys([*leaks, *finds.doubts, *held_out.doubts])))

    def _search_part(
        self, release: Sheet, where: str, part: Sheet, groups: list[tuple["_Patients", Finds]]
    ) -> None:
        view = read_matrix(part, part.names)
        views = [view, CellMatrix(self._cohort.row_names(part), view.values.T)]
        is_clean = True
        for patients, finds in groups:
            found = len(finds.reused) + len(finds.doubts)
            names = match_names(patients.combinations.names, part.names, {})
            finds.reused += patients.identifiers(part, names, where)
            patients.records(release.label, where, views, finds)
            is_clean &= len(finds.reused) + len(finds.doubts) == found
        if is_clean and any(self._cohort.is_another_table(each, release) for each in views):
            finds.doubts.append(
                f"{release.label} also holds rows under the cohort's column names, in {where}, which were not "
                "attacked. Take them out of the file, or assess them as a replicate."
            )


class _Patients:
    """One real table's patients, and the ways to find them."""

    def __init__(self, table: TaggedCohort, others: Sheet | None) -> None:
        self.table = table
        self.recorded = [name for name in table.sheet.names if name not in table.identifiers]
        self.registers = read_registers(table, others)
        self.combinations = Combinations(table, others)

    def identifiers(self, sheet: Sheet, names: dict[str, str], part: str | None = None) -> list[Reuse]:
        """One find for each column of the table, or one for a whole `part`. `names` are its for the cohort's."""
        finds = defaultdict(list)
        for theirs, ours, patients in find_reused(self.registers, sheet, self.table):
            where = part or (_the_columns([theirs]) if theirs else "the names of the rows or columns")
            finds[where].append(Reuse("identifiers", patients, where, (ours,) if ours else ()))
        if together := self.combinations.find(sheet, names):
            columns, patients = together
            quoted = _the_columns([names[name] for name in columns])
            where = part or (f"{quoted} together" if len(columns) > 1 else quoted)
            finds[where].append(Reuse("identifiers", patients, where, columns))
        return list(map(merged, finds.values()))

    @cached_property
    def matrix(self) -> CellMatrix:
        return read_matrix(self.table.sheet, self.recorded)

    def _places(self, names: Iterable[str]) -> Array:
        return pd.Index(self.matrix.names).get_indexer(list(names))

    @cached_property
    def _genes(self) -> Array:
        return self._places(self.table.genes)

    @cached_property
    def _blocks(self) -> list[Array]:
        """The places, in the matrix, of the sets of columns that are apt to travel together."""
        layers = (self._genes[layer.places] for layer in self.table.layers)
        blocks = [np.arange(len(self.matrix.names)), self._genes, self._places(self.table.kinds), *layers]
        return list({block.tobytes(): block for block in blocks if len(block)}.values())

    def row_names(self, part: Sheet) -> list[str]:
        """Of the index and the first columns, the one that holds most of the cohort's column names."""
        columns = [*(cells for _, cells in part.index_cells()), *map(part.cells, part.names[:_LABEL_COLUMNS])]
        known = self.matrix.places
        cells = max(columns, key=lambda cells: sum(plain_name(word) in known for word in cells.words[:200]))
        return [cells.texts[code] if code >= 0 else "" for code in cells.codes.tolist()]

    def _whose(self, ours: Array, theirs: Array) -> Array:
        """A flag for each patient whose values, at these places of the matrix, stand among `theirs`."""
        return find_records(self.matrix.values[ours], self.table.roster.people.units, theirs)[0]

    def records(self, label: str, where: str, views: list[CellMatrix], finds: Finds) -> None:
        """Adds the pairing of columns under which most patients are found, in any of these views of one part."""
        cohort = self.matrix
        most, best = (False, 0, 0), None
        for view in views:
            for ours, theirs in pairings(cohort, self._blocks, view):
                patients = self._whose(ours, view.values[theirs])
                size = (len(ours) >= _FEWEST_COLUMNS_A_RECORD, int(patients.sum()), len(ours))
                if patients.any() and size > most:
                    most, best = (
                        size,
                        Reuse("records", patients, where, tuple(cohort.names[at] for at in ours)),
                    )
                if most[0] and most[1] > len(patients) / 2:
                    break
        if best and most[0]:
            finds.reused.append(best)
        elif best and not set(best.columns) <= {name for reuse in finds.reused for name in reuse.columns}:
            finds.doubts.append(
                f"{label} holds real values of {self.table.sheet.label.lower()}'s {name_list(best.columns)}, for "
                f"{counted(most[1], 'patient')}, in {where}, where no attack looks. Take them out of the file."
            )
        elif not best and any(follows_rows(cohort.values, self._genes, view.values) for view in views):
            finds.doubts.append(
                f"{label} holds values that follow the real patients row by row, as their principal components "
                f"would, in {where}. Take them out of the file."
            )

    def is_another_table(self, view: CellMatrix, release: Sheet) -> bool:
        """Whether a part has many of the cohort's columns, and rows that are not the release's own."""
        ours, theirs = by_name(self.matrix, view)
        rows = view.values.shape[1]
        has_a_block = any(np.isin(block, ours).mean() >= 0.5 for block in self._blocks)
        if len(ours) < _FEWEST_COLUMNS_A_RECORD or not has_a_block:
            return False
        # A few rows are a footer or an example, unless one is a patient's.
        if rows < _FEWEST_ROWS_A_TABLE:
            classes = equal_rows(np.hstack([self.matrix.values[ours], view.values[theirs]])).of
            return bool((np.bincount(classes[:-rows], minlength=len(classes))[classes[-rows:]] == 1).any())
        own = read_matrix(release, release.names)
        mine, theirs = by_name(own, view)
        _, repeated = find_records(own.values[mine], np.arange(release.rows), view.values[theirs])
        return repeated < _MOST_OF_THE_ROWS * rows


class _HeldOutPatients(_Patients):
    """They are often too few to show what coincides by chance, so they are looked for among the cohort's."""

    def __init__(self, holdout: TaggedCohort, cohort: _Patients) -> None:
        super().__init__(holdout, cohort.table.sheet)
        self._peers, self.recorded = cohort, cohort.recorded

    def copies(self, release: MatchedTable) -> list[Reuse]:
        """Their records in the attacked columns, where the attacks look for the cohort's alone."""
        for block in dict.fromkeys(map(tuple, (self.table.attacked, self.table.kinds))):
            held = [name for name in block if name in release.names]
            names = [held[at] for at in spread(np.arange(len(held)), _COLUMNS_COMPARED)]
            if len(names) >= _FEWEST_COLUMNS_A_RECORD:
                ours, peers = (read_matrix(each.table.sheet, names).values for each in (self, self._peers))
                theirs = read_matrix(release.sheet, [release.names[name] for name in names]).values
                if (patients := self._among_peers(ours, peers, theirs)).any():
                    return [Reuse("records", patients, "its table")]
        return []

    def _whose(self, ours: Array, theirs: Array) -> Array:
        return self._among_peers(self.matrix.values[ours], self._peers.matrix.values[ours], theirs)

    def _among_peers(self, ours: Array, peers: Array, theirs: Array) -> Array:
        people = self.table.roster.people
        units = np.append(people.units, people.count + self._peers.table.roster.people.units)
        found, in_cohort = np.split(find_records(np.hstack([ours, peers]), units, theirs)[0], [people.count])
        # Copies of the cohort, which are found anyway, meet a few of the holdout by chance.
        return found & (found.mean() > 2 * in_cohort.mean())


def _the_columns(names: list[str]) -> str:
    return f"the {'column' if len(names) == 1 else 'columns'} {name_list(f'“{name}”' for name in names)}"
