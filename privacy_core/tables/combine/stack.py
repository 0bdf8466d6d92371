"""Files with the same columns and different patients, one under another."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from privacy_core.errors import InputError, name_list
from privacy_core.tables.combine.assemble import Piece, assemble
from privacy_core.tables.layers import column_blocks_of, layers_of
from privacy_core.tables.model import LoadedTable
from privacy_core.tables.origin import merged_origins


@dataclass
class _Pile:
    files: list[LoadedTable]
    samples: set[str]  # and the files' digests


def are_stacked(files: Sequence[LoadedTable]) -> bool:
    """Whether any of these would be put under another, leaving aside files that hold one sample each."""
    try:
        return any(len(pile) > 1 and not all(file.one_sample for file in pile) for pile in piles_of(files))
    except InputError:
        return False


def piles_of(files: Sequence[LoadedTable]) -> list[list[LoadedTable]]:
    """The files in groups to be stacked. The same genes for the same patients are another layer's."""
    alike: dict[object, list[_Pile]] = defaultdict(list)
    for file in files:
        columns = (file.origin.clinical or ()) if file.origin.lists_only_hits else file.data.columns
        piles = alike[frozenset(columns)]
        key = _sample_column(file)
        own = {*([] if file.one_sample else [file.sha256]), *(file.data[key].dropna() if key else ())}
        for pile in piles:
            if pile.samples & own and not _is_another_layer(file, pile.files):
                raise InputError(
                    f"{name_list(each.name for each in (*pile.files, file))} have the same columns and some of "
                    "the same patients, so they are not parts of one table. Remove one, or add it as a table "
                    "of its own."
                )
        free = [pile for pile in piles if not pile.samples & own and not _named_apart(file, pile.files[0])]
        if len(free) > 1:
            free.sort(key=lambda pile: layers_of(pile.files[0])[:1] != layers_of(file)[:1])
        if free:
            free[0].files.append(file)
            free[0].samples |= own
        else:
            piles.append(_Pile([file], own))
    return [pile.files for piles in alike.values() for pile in piles]


def _sample_column(file: LoadedTable) -> str | None:
    return file.origin.sample or file.origin.identifier


def _named_apart(one: LoadedTable, other: LoadedTable) -> bool:
    layers = {block.layer for file in (one, other) for block in column_blocks_of(file)[:1]}
    return len(layers - {None}) == 2


def _is_another_layer(file: LoadedTable, others: list[LoadedTable]) -> bool:
    """Whether it holds other values for the patients that it shares with them."""
    key, blocks = _sample_column(file), column_blocks_of(file)
    if not key or len(blocks) != 1 or any(file.sha256 == other.sha256 for other in others):
        return False
    if layers_of(file)[:1] != layers_of(others[0])[:1]:
        return True
    shared = pd.concat([other.data[other.data[key].isin(file.data[key])] for other in others])
    if file.one_sample or len(shared) * 2 <= min(len(file.data), sum(len(other.data) for other in others)):
        return False
    genes = [gene for gene in blocks[0].columns[:50] if gene in shared]
    theirs, ours = (table.drop_duplicates(key).set_index(key)[genes] for table in (shared, file.data))
    return blocks[0].lists_only_hits or not ours.reindex(theirs.index).equals(theirs)


def stacked(files: list[LoadedTable]) -> LoadedTable:
    """One table of a pile's files."""
    if len(files) == 1:
        return files[0]
    origin = merged_origins([file.origin for file in files])
    names, blocks = files[0].data.columns, files[0].origin.blocks
    if files[0].origin.lists_only_hits:
        genes = tuple(dict.fromkeys(gene for block in origin.blocks for gene in block.columns))
        names, blocks = names.union(genes, sort=False), (replace(blocks[0], columns=genes),)
    tops = np.cumsum([0, *(len(file.data) for file in files)])
    pieces = [
        Piece(file, np.arange(len(file.data)), file.data.columns.get_indexer(names), top)
        for file, top in zip(files, tops, strict=False)
    ]
    summaries = tuple(summary for file in files for summary in file.files)
    return assemble(pieces, names, replace(origin, blocks=blocks), summaries)
