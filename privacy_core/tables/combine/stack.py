"""Files with the same columns and different patients, one under another."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from privacy_core.errors import InputError, name_list
from privacy_core.tables.cells import as_text
from privacy_core.tables.frames import copy_numbers, make_frame, text_columns
from privacy_core.tables.layers import column_blocks_of, layers_of
from privacy_core.tables.limits import NUMBER_BYTES, check_memory, check_shape
from privacy_core.tables.model import LoadedTable, joint_name
from privacy_core.tables.origin import merged_origins


@dataclass
class _Pile:
    files: list[LoadedTable] = field(default_factory=list)
    samples: set[str] = field(default_factory=set)  # and the files' digests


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
        piles = alike[
            frozenset(file.origin.clinical or () if file.origin.lists_only_hits else file.data.columns)
        ]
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
        if not free:
            piles.append(_Pile())
        home = free[0] if free else piles[-1]
        home.files.append(file)
        home.samples |= own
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
    summaries = tuple(summary for file in files for summary in file.files)
    name, origin = joint_name(summaries), merged_origins([file.origin for file in files])
    names, blocks = files[0].data.columns, files[0].origin.blocks
    if files[0].origin.lists_only_hits:
        genes = tuple(dict.fromkeys(gene for block in origin.blocks for gene in block.columns))
        names, blocks = names.union(genes, sort=False), (replace(blocks[0], columns=genes),)
    height = sum(len(file.data) for file in files)
    check_shape(name, height, len(names))
    check_memory(name, NUMBER_BYTES * height * len(names))
    orders = [file.data.columns.get_indexer(names) for file in files]
    # At -1 is a gene that a list of mutations does not name.
    kinds = [
        np.append(text_columns(file.data), False)[order] for file, order in zip(files, orders, strict=True)
    ]
    is_text = np.any(kinds, axis=0)
    numbers, text, cell_maps = np.empty((height, int((~is_text).sum()))), [], []
    start = 0
    for file, order in zip(files, orders, strict=True):
        rows = np.arange(len(file.data))
        own = numbers[start : start + len(rows)]
        copy_numbers(file.data, rows, order[~is_text], own)
        own[:, order[~is_text] < 0] = 0
        with np.errstate(invalid="ignore"):  # comparing a gap with itself
            text.append(np.frompyfunc(_as_text, 1, 1)(file.data.iloc[:, order[is_text]].to_numpy(object)))
        cell_maps += [each.moved(np.arange(height) - start, order) for each in file.cell_maps]
        start += len(rows)
    frame = make_frame(names, is_text, numbers, np.concatenate(text))
    return LoadedTable(frame, replace(origin, blocks=blocks), summaries, (), tuple(cell_maps))


def _as_text(value: str | float) -> str | float:
    return as_text(value) or np.nan
