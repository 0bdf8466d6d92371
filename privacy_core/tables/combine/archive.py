"""A zip of several files as one table. The files that are no part of it are its other parts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from privacy_core.errors import InputError, counted, name_list
from privacy_core.tables.combine.join import join_files
from privacy_core.tables.combine.stack import are_stacked, piles_of
from privacy_core.tables.formats.text import text_records
from privacy_core.tables.grid import Reader
from privacy_core.tables.model import FileSummary, LoadedTable, RawFile
from privacy_core.tables.options import ReadOptions
from privacy_core.tables.origin import FilePart
from privacy_core.tables.unpack import unpack

# More text than this that makes no table is not searched, and so bars a clearance.
_MOST_LOOSE_BYTES = 2 * 10**7


def archive_table(
    name: str, members: list[RawFile], read: Callable[[RawFile], LoadedTable], sha256: str
) -> LoadedTable:
    """The largest table among the members, with those that can be stacked on it or joined to it."""
    tables, parts, problems = [], [], []
    for member in members:
        try:
            tables.append(read(member))
        except InputError as error:
            problems.append(str(error))
            parts.append(FilePart(_where(member.name), partial(_loose_text, member)))
    if not tables:
        raise InputError(f"{name} holds {counted(len(members), 'file')}, and no table. {problems[0]}")
    try:
        piles = piles_of(tables)
    except InputError as error:
        raise InputError(f"{name} holds {len(members):,} files that do not make one table. {error}") from None
    used, table, unjoined = _joined(piles)
    parts += [FilePart(_where(file.name), file.frame.copy) for file in tables if file not in used]

    how = f"{'was' if len(used) == 1 else 'were'} {'stacked' if are_stacked(used) else 'read'}"
    warnings = (
        f"{name} holds {len(members):,} files, and {name_list(file.name for file in used)} {how} as its table.",
        *(f"Left out of {name}: {problem}" for problem in (*unjoined, *problems)[:3]),
        *table.warnings,
    )
    origin = replace(table.origin, parts=(*table.origin.parts, *parts))
    reading = used[0].reading.model_copy(update={"identifier": origin.identifier})
    summary = FileSummary(name, sha256, reading, *table.data.shape)
    return replace(table, origin=origin, files=(summary,), warnings=warnings, one_sample=False)


def _joined(piles: list[list[LoadedTable]]) -> tuple[list[LoadedTable], LoadedTable, list[str]]:
    """The files that were used, their table, and why the others were not."""
    every = [file for pile in piles for file in pile]
    try:
        return every, join_files(every), []
    except InputError:
        used, *others = sorted(piles, key=lambda pile: -sum(file.data.size for file in pile))
    table, problems = join_files(used), []
    for pile in others:
        try:
            table = join_files([*used, *pile])
            used = [*used, *pile]
        except InputError as error:
            problems.append(str(error))
    return used, table, problems


def _where(member: str) -> str:
    return f"the file “{member}” in the archive"


def _loose_text(member: RawFile) -> pd.DataFrame:
    if not member.content:
        return pd.DataFrame()
    file = unpack(member)
    with file.open() as stream:
        if file.format != "text" or len(stream.read(_MOST_LOOSE_BYTES + 1)) > _MOST_LOOSE_BYTES:
            raise InputError(f"{member.name} cannot be searched.")
    return text_records(file, Reader(file.name, ReadOptions())).as_frame()
