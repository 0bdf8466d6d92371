"""Several files into one table: stacked where they have the same columns, otherwise joined by identifier."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from privacy_core.errors import MOST_NAMES_SHOWN, InputError, counted, name_list
from privacy_core.memory import reserving_memory
from privacy_core.names.columns import letters
from privacy_core.names.id_columns import looks_like_identifier, names_sample
from privacy_core.tables.combine.assemble import Piece, assemble
from privacy_core.tables.combine.partners import BY_BARCODE, WITHIN, match, paired_rows
from privacy_core.tables.combine.stack import piles_of, stacked
from privacy_core.tables.frames import text_columns, unique_names
from privacy_core.tables.layers import prefix_shared_genes
from privacy_core.tables.model import FileSummary, LoadedTable, joint_name
from privacy_core.tables.origin import FilePart, Origin, merged_origins, words_frame
from privacy_core.values import Array

# More columns than this beside a matrix are another matrix, not clinical data.
_MOST_CLINICAL = 1_000


@dataclass(eq=False)
class _Part:
    """A table in the course of a join. `rows` are those it gives to the joined table so far; -1 is none."""

    table: LoadedTable
    rows: Array
    spent_key: str | None = None  # the column it was joined by, where that only repeats another
    left_out: list[FilePart] = field(default_factory=list)

    @property
    def keys(self) -> list[str]:
        """The columns to join by, the sample's first."""
        data, origin = self.table.data, self.table.origin
        worded = data.columns[text_columns(data)]
        named = [name for name in worded if looks_like_identifier(name) or letters(name) == "filename"]
        return list(dict.fromkeys(filter(None, [origin.sample, origin.identifier, *named])))

    def values(self, column: str) -> Array:
        return np.where(self.rows < 0, np.nan, self.table.data[column].to_numpy(object)[self.rows])


def join_files(files: Sequence[LoadedTable]) -> LoadedTable:
    """One table of the patients found in every file. Rows are never paired by position.

    Raises InputError if the files do not make one table.
    """
    if not files:
        raise InputError("There is no file to read. Add at least one.")
    with reserving_memory():
        piles = map(stacked, piles_of(files))
        tables = sorted(piles, key=lambda each: (each.origin.lists_only_hits, each.origin.is_matrix))
        summaries = tuple(summary for file in files for summary in file.files)
        table = _joined(tables, summaries) if len(tables) > 1 else replace(tables[0], warnings=())
    return replace(table, warnings=(*_warnings_of(files), *table.warnings))


def _joined(tables: list[LoadedTable], files: tuple[FileSummary, ...]) -> LoadedTable:
    parts = [_Part(table, np.arange(len(table.data))) for table in tables]
    if keyless := [table.name for table in tables if not table.origin.identifier]:
        raise InputError(
            f"{keyless[0]} has no identifier column, and files are never joined by position. Choose its "
            f"identifier, or add one.{_nearly_alike(parts)}"
        )
    joined, waiting, warnings = parts[:1], parts[1:], list[str]()
    while waiting:
        warnings += _join_next(joined, waiting)

    unmatched = {}
    for part in parts:
        for file, lost in _left_out(part):
            unmatched[file.name] = tuple(lost[part.keys[0]].fillna(""))
            part.left_out.append(FilePart("the rows that found no partner in the other files", lost.copy))
            warnings.append(
                f"{file.name}: left out {len(lost):,} of {counted(file.rows, 'row')}, which found no "
                "partner in the other files."
            )
    layered, prefixed = prefix_shared_genes(tables)
    for part, table in zip(parts, layered, strict=True):
        part.table = table
    table = _side_by_side(parts, files)
    warnings += (*prefixed, *table.warnings)
    return replace(table, origin=_joint_origin(table, tables), warnings=tuple(warnings), unmatched=unmatched)


def _side_by_side(parts: list[_Part], files: tuple[FileSummary, ...]) -> LoadedTable:
    places = [_new_columns(part, parts[:index]) for index, part in enumerate(parts)]
    old_names = [part.table.data.columns[own] for part, own in zip(parts, places, strict=True)]
    names, repeats = unique_names(joint_name(files), [name for own in old_names for name in own])
    pieces, origins, start = [], [], 0
    for part, own, old in zip(parts, places, old_names, strict=True):
        pieces.append(Piece(part.table, part.rows, np.full(len(names), -1)))
        pieces[-1].columns[start : start + len(own)] = own
        origins.append(_renamed(part, dict(zip(old, names[start:], strict=False))))
        start += len(own)
    table = assemble(pieces, pd.Index(names, dtype=object), merged_origins(origins), files)
    return replace(table, warnings=tuple(repeats))


def _joint_origin(joined: LoadedTable, tables: list[LoadedTable]) -> Origin:
    """The joined table's origin, with its own identifiers and clinical columns."""
    origin, names, origins = joined.origin, joined.data.columns, [table.origin for table in tables]
    hinted = [*(each.identifier for each in origins), *(each.sample for each in origins)]
    keys = [key for key in hinted if key in names]
    patient = min(keys, key=names_sample)
    sample = next((key for key in keys if key != patient and names_sample(key)), None)
    genes = {gene for block in origin.blocks for gene in block.columns}
    clinical = tuple(name for name in names if name not in genes)
    is_known = genes and any(each.is_matrix for each in origins) and len(clinical) <= _MOST_CLINICAL
    return replace(origin, identifier=patient, sample=sample, clinical=clinical if is_known else None)


def _warnings_of(files: Sequence[LoadedTable]) -> list[str]:
    """What many files share is said once."""
    said = [(warning, warning.removeprefix(file.name)) for file in files for warning in file.warnings]
    counts = Counter(rest for _, rest in said)
    shared = {
        rest: f"Each of {count:,} files{rest}" for rest, count in counts.items() if count > MOST_NAMES_SHOWN
    }
    return list(dict.fromkeys(shared.get(rest, warning) for warning, rest in said))


def _join_next(joined: list[_Part], waiting: list[_Part]) -> list[str]:
    """Moves to `joined` the first waiting part that shares identifiers with it, keeping the common rows."""
    for part in waiting:
        ways = [
            (match(other.values(ours), part.values(theirs)), other, ours, theirs)
            for other in joined
            for ours, theirs in product(other.keys, part.keys)
        ]
        found, other, ours, theirs = max(ways, key=lambda way: way[0].strength)
        # A guess by barcode waits for a file that maps samples to patients.
        map_waits = any(rest.table.origin.sample for rest in waiting if rest is not part)
        if found.partners and not (BY_BARCODE in found.inexact and map_waits):
            break
    else:
        raise _no_partner(joined, waiting)
    names = f"{other.table.name} and {part.table.name}"
    left, right = paired_rows(found, other.values(ours), part.values(theirs), names)
    warnings = []
    if part.table.origin.lists_only_hits and len(unlisted := np.setdiff1d(np.arange(len(other.rows)), left)):
        order = np.argsort(left := np.append(left, unlisted), kind="stable")
        left, right = left[order], np.append(right, np.full(len(unlisted), -1))[order]
        warnings.append(
            f"{part.table.name} does not list {counted(len(unlisted), 'patient')}, read as having no mutation."
        )
    for earlier in joined:
        earlier.rows = earlier.rows[left]
    part.rows = right
    if BY_BARCODE not in found.inexact:
        # Of two columns that say the same, the matrix's header is the one to lose.
        is_header = other.table.origin.is_matrix and not part.table.origin.is_matrix
        loser, key = (other, ours) if is_header else (part, theirs)
        loser.spent_key = key
        if WITHIN in found.inexact:
            spent = partial(words_frame, list(loser.table.data[key].dropna()))
            loser.left_out.append(FilePart("the names by which the files were joined", spent))
    joined.append(part)
    waiting.remove(part)
    return warnings + [
        f"{part.table.name}: matched {counted(count, 'identifier')} to {other.table.name} {how}."
        for how, count in found.inexact.items()
    ]


def _no_partner(joined: list[_Part], waiting: list[_Part]) -> InputError:
    parts = [*joined, *waiting]
    advice = "Check the identifier column of each, or add the file that maps samples to patients."
    for one, other in product(parts, parts):
        if one is not other and one.table.data.columns.isin(other.values(other.keys[0])).sum() > 1:
            advice = f"The columns of {one.table.name} are named after patients: set its orientation."
    return InputError(
        f"{waiting[0].table.name} has no identifier in common with {name_list(part.table.name for part in joined)}. "
        f"{advice}{_nearly_alike(parts)}"
    )


def _nearly_alike(parts: list[_Part]) -> str:
    one, other = (set(part.table.data.columns) for part in parts[:2])
    if len(one & other) <= len(one ^ other):
        return ""
    return f" To be stacked, files need the same columns; these differ in {name_list(sorted(one ^ other))}."


def _left_out(part: _Part) -> list[tuple[FileSummary, pd.DataFrame]]:
    data, files = part.table.data, part.table.files
    lost = np.setdiff1d(np.arange(len(data)), part.rows)
    owner = np.repeat(np.arange(len(files)), [file.rows for file in files])[lost]
    return [(files[index], data.iloc[lost[owner == index]]) for index in np.unique(owner)]


def _renamed(part: _Part, names: dict[str, str]) -> Origin:
    """What is known of a part, with its columns under their names in the joined table."""
    origin = part.table.origin
    blocks = (replace(b, columns=tuple(names[c] for c in b.columns if c in names)) for b in origin.blocks)
    labels = {names[column]: each for column, each in origin.value_labels.items() if column in names}
    kept = tuple(block for block in blocks if block.columns)
    return replace(origin, blocks=kept, value_labels=labels, parts=(*origin.parts, *part.left_out))


def _new_columns(part: _Part, earlier: list[_Part]) -> Array:
    """The places of the columns that say something which the earlier parts do not."""
    columns = part.table.data.columns
    repeated = {part.spent_key}
    for other in earlier:
        shared = columns.intersection(other.table.data.columns).difference([other.spent_key or ""])
        listed = part.rows >= 0
        ours, theirs = (p.table.data[shared].to_numpy()[p.rows[listed]] for p in (part, other))
        repeated |= set(shared[((ours == theirs) | (pd.isna(ours) & pd.isna(theirs))).all(axis=0)])
    return np.flatnonzero(~columns.isin(repeated))
