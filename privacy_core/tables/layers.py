"""Which layer of omics a file holds, and names for its genes where another file has the same ones."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from privacy_core.names.assays import EXPRESSION, assay_of
from privacy_core.names.id_columns import looks_like_identifier
from privacy_core.names.identifiers import words_of
from privacy_core.tables.frames import text_columns
from privacy_core.tables.model import LoadedTable
from privacy_core.tables.origin import ColumnBlock, Origin

# A file with patients in rows may be clinical, unless it has this many columns and nearly all hold numbers.
_FEWEST_COLUMNS = 5
_FEWEST_LIKE_LAB_VALUES = 20
_COLUMNS_SEEN = 500
_ENDINGS = re.compile(r"(\.(csv|tsv|txt|gz|zip|xlsx?|parquet|feather))+$", re.IGNORECASE)
_Owned = tuple[LoadedTable, ColumnBlock]


def measured_columns(frame: pd.DataFrame, origin: Origin) -> tuple[str, ...]:
    """All but the identifiers, and those that the format calls clinical."""
    keys = filter(looks_like_identifier, frame.columns[text_columns(frame)])
    described = {*(origin.clinical or ()), origin.identifier, *keys}
    return tuple(frame.columns[~frame.columns.isin(described)])


def _layer(frame: pd.DataFrame, block: ColumnBlock) -> str | None:
    """By the file's format or name, or else by the values."""
    if block.layer:
        return block.layer
    step = max(len(block.columns) // _COLUMNS_SEEN, 1)
    values = frame[list(block.columns[::step])].select_dtypes("number").to_numpy()
    values = values[np.isfinite(values)]
    if not len(values):
        return None
    low, high, are_whole = values.min(), values.max(), (values % 1 == 0).all()
    if low >= 0 and high <= 1:
        return "mutations" if are_whole else "methylation"
    return "copy number" if are_whole and -2 <= low < 0 and high <= 2 else None


def column_blocks_of(table: LoadedTable) -> tuple[ColumnBlock, ...]:
    """A matrix's own or, for a table of nothing but numbers, one that may be a layer."""
    if table.origin.blocks:
        return table.origin.blocks
    file, frame = table.files[0].name, table.data
    columns = measured_columns(frame, table.origin)
    worded = int(frame.columns[text_columns(frame)].isin(columns).sum())
    layer = assay_of(file, columns)
    if len(columns) < _FEWEST_COLUMNS or (worded * 20 > len(columns) and layer != "mutations"):
        return ()
    # Blood counts and total protein are clinical.
    is_clinical = len(columns) < _FEWEST_LIKE_LAB_VALUES and layer in (EXPRESSION, "proteins", "metabolites")
    return (ColumnBlock(file, columns, None if is_clinical else layer),)


def layers_of(table: LoadedTable) -> list[str | None]:
    return [_layer(table.data, block) for block in column_blocks_of(table)]


def prefix_shared_genes(tables: Sequence[LoadedTable]) -> tuple[list[LoadedTable], list[str]]:
    """Gives each table its blocks, and prefixes a gene with its layer when two files contain it. Also warns.

    A prefix is the layer's name, so that a cohort and its releases agree whatever their files are called.
    Expression takes none.
    """
    blocks = {table: column_blocks_of(table) for table in tables}
    layers = _clashing_layers([(table, block) for table in tables for block in blocks[table]])
    renamed, warnings = [], []
    for table in tables:
        data, own = table.data, []
        for block in blocks[table]:
            layer = layers.get((table, block), block.layer)
            if (table, block) in layers and layer != EXPRESSION:
                names = {gene: f"{layer}:{gene}" for gene in block.columns}
                data, block = data.copy(deep=False), replace(block, columns=(*names.values(),))
                data.rename(columns=names, inplace=True)  # which, unlike a new table, copies no cell
                warnings.append(
                    f"{table.name} has the same genes as another file, and was read as the layer "
                    f"“{layer}”, with columns such as {block.columns[0]}."
                )
            if table.origin.is_matrix or layer:
                own.append(replace(block, layer=layer))
        renamed.append(replace(table, data=data, origin=replace(table.origin, blocks=tuple(own))))
    return renamed, warnings


def _clashing_layers(owned: list[_Owned]) -> dict[_Owned, str]:
    """Names the blocks that share genes. Those without a layer of their own go by their files' names."""
    clashing = {
        each for one, other in combinations(owned, 2) if _clash(one[1], other[1]) for each in (one, other)
    }
    layers = {each: _layer(each[0].data, each[1]) for each in clashing}
    counts = Counter(layers.values())
    words = {each: words_of(_ENDINGS.sub("", each[1].file)) for each in clashing}
    named = {}
    for each, layer in layers.items():
        if layer is None and counts[None] == 1 and not counts[EXPRESSION]:
            layer = EXPRESSION
        elif layer is None or counts[layer] > 1:
            differing = [word for word in words[each] if not all(word in other for other in words.values())]
            layer = " ".join(differing) or layer or f"layer {owned.index(each) + 1}"
        named[each] = layer
    return named


def _clash(one: ColumnBlock, other: ColumnBlock) -> bool:
    shared = len(set(one.columns).intersection(other.columns))
    differ = one.layer != other.layer and (None not in (one.layer, other.layer) or shared > 1)
    return shared > 0 and (differ or shared * 2 >= min(len(one.columns), len(other.columns)))
