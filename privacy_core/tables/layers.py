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


def measured_columns(frame: pd.DataFrame, origin: Origin) -> tuple[str, ...]:
    """All but the identifiers, and those that the format calls clinical."""
    keys = filter(looks_like_identifier, frame.columns[text_columns(frame)])
    described = {*(origin.clinical or ()), origin.identifier, *keys}
    return tuple(frame.columns[~frame.columns.isin(described)])


def layer_by_values(frame: pd.DataFrame, block: ColumnBlock) -> str | None:
    step = max(len(block.columns) // _COLUMNS_SEEN, 1)
    values = frame[list(block.columns[::step])].select_dtypes("number").to_numpy()
    values = values[np.isfinite(values)]
    if not len(values):
        return None
    low, high = values.min(), values.max()
    if (values % 1 == 0).all():
        return (
            "mutations" if low >= 0 and high <= 1 else "copy number" if -2 <= low < 0 and high <= 2 else None
        )
    return "methylation" if low >= 0 and high <= 1 else None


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
    is_small = len(columns) < _FEWEST_LIKE_LAB_VALUES
    return (
        ColumnBlock(
            file, columns, None if is_small and layer in (EXPRESSION, "proteins", "metabolites") else layer
        ),
    )


def layers_of(table: LoadedTable) -> list[str | None]:
    """Each block's layer, by its file's format or name, or else by its values."""
    return [block.layer or layer_by_values(table.data, block) for block in column_blocks_of(table)]


def prefix_shared_genes(blocks: Sequence[tuple[ColumnBlock, pd.DataFrame]]) -> list[tuple[ColumnBlock, str]]:
    """Prefixes a gene with its layer when two files contain it. Returns each block with its prefix, or "".

    A prefix is the layer's name, so that a cohort and its releases agree whatever their files are called.
    Expression takes none. Layers without a name of their own take the words in which their files' names differ.
    """
    clashing = {
        at
        for pair in combinations(range(len(blocks)), 2)
        if _clash(*(blocks[at][0] for at in pair))
        for at in pair
    }
    layers = {
        at: blocks[at][0].layer or layer_by_values(blocks[at][1], blocks[at][0]) for at in sorted(clashing)
    }
    counts = Counter(layers.values())
    if counts[None] == 1 and not counts[EXPRESSION]:
        layers = {at: layer or EXPRESSION for at, layer in layers.items()}
    words = {at: _words(blocks[at][0].file) for at in layers}
    shared = set.intersection(*map(set, words.values())) if words else set()
    result = [(block, "") for block, _ in blocks]
    for at, layer in layers.items():
        if layer is None or counts[layer] > 1:
            layer = " ".join(word for word in words[at] if word not in shared) or layer or f"layer {at + 1}"
        result[at] = replace(blocks[at][0], layer=layer), "" if layer == EXPRESSION else f"{layer}:"
    return result


def _clash(one: ColumnBlock, other: ColumnBlock) -> bool:
    shared = len(set(one.columns).intersection(other.columns))
    differ = one.layer != other.layer and (None not in (one.layer, other.layer) or shared > 1)
    return shared > 0 and (differ or shared * 2 >= min(len(one.columns), len(other.columns)))


def _words(file: str) -> list[str]:
    stem = re.sub(r"(\.(csv|tsv|txt|gz|zip|xlsx?|parquet|feather))+$", "", file, flags=re.IGNORECASE)
    return words_of(stem)
