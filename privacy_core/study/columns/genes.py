"""Which numeric columns are genes.

Genes lie together and are alike, in the style of their names and in the grain of their values. Clinical
numbers stand before or after them, so the block is trimmed at both ends while columns are unlike its middle.
"""

import numpy as np

from privacy_core.names.assays import split_tag
from privacy_core.names.clinical import sounds_clinical
from privacy_core.names.genes import Style, styles_of
from privacy_core.study.columns.layers import find_side_layers
from privacy_core.study.sheet import Sheet
from privacy_core.values import Array

_FEWEST_GENES_BY_SYMBOL = 10
_FEWEST_GENES_BY_ANY_NAME = 100
_COLUMNS_AT_AN_END = 300
_COLUMNS_IN_THE_MIDDLE = 200
_ROWS_READ = 100
_FEWEST_TO_SHOW_A_GRAIN = 5
_RARE = 0.02


def find_genes(sheet: Sheet, numeric: Array) -> Array:
    """The positions, among those of the numeric columns, that hold the genes of any layer."""
    names = sheet.names_at(numeric)
    styles = styles_of(names)
    is_clinical = np.array(list(map(sounds_clinical, names, styles.tolist())), dtype=bool)
    # TP53_mutation sounds clinical, and is so unless it has many like it.
    is_tagged = is_clinical.copy()
    is_tagged[is_clinical] = [split_tag(names[at]) is not None for at in np.flatnonzero(is_clinical)]
    named, beside = find_side_layers(sheet, numeric[~is_clinical | is_tagged])

    def main_block(without: Array) -> Array:
        rest = ~np.isin(numeric, without)
        return _main_block(sheet, numeric[rest], styles[rest], is_clinical[rest])

    found = np.concatenate([named, main_block(np.concatenate([named, beside]))])
    if len(beside):
        found = np.concatenate([found, beside]) if len(found) else main_block(named)
    return np.sort(found)


def _main_block(sheet: Sheet, numeric: Array, styles: Array, is_clinical: Array) -> Array:
    candidates = np.flatnonzero(~is_clinical)
    if len(candidates) < _FEWEST_GENES_BY_ANY_NAME and not _is_a_panel(
        sheet, numeric[candidates], styles[candidates]
    ):
        return numeric[styles == Style.ACCESSION]

    core = _core(candidates, styles)
    middle = core[:: len(core) // _COLUMNS_IN_THE_MIDDLE + 1]
    ends = (np.arange(len(numeric))[:_COLUMNS_AT_AN_END], np.arange(len(numeric))[::-1][:_COLUMNS_AT_AN_END])
    read = np.unique(np.concatenate([middle, *ends]))
    values, in_middle = sheet.numbers(numeric[read], slice(_ROWS_READ))[0], np.isin(read, middle)
    is_odd = is_clinical.copy()
    is_odd[read] |= _odd_grain(values, in_middle) | _is_rare(styles[read], in_middle)
    is_odd &= styles != Style.ACCESSION
    for end in ends:
        # An odd column outweighs one plain column before it, such as a test named like a gene.
        lead = np.cumsum(np.where(is_odd[end], 1.5, -1.0))
        if lead.max() > 0:
            is_clinical[end[: lead.argmax() + 1]] = True
    return numeric[~is_clinical | (styles == Style.ACCESSION)]


def _is_a_panel(sheet: Sheet, positions: Array, styles: Array) -> bool:
    """Whether a few dozen columns are mostly measurements under gene symbols."""
    values = np.sort(sheet.numbers(positions[styles <= Style.SYMBOL], slice(_ROWS_READ))[0], axis=1)
    measured = ((np.diff(values, axis=1) > 0).sum(axis=1) >= min(10, values.shape[1] // 2)).sum()
    return bool(measured >= max(_FEWEST_GENES_BY_SYMBOL, len(positions) / 3))


def _core(candidates: Array, styles: Array) -> Array:
    """The middle half of the columns named like genes or, where few are, of all."""
    named = candidates[styles[candidates] <= Style.SYMBOL]
    if len(named) >= len(candidates) / 3:
        candidates = candidates[(candidates >= named[0]) & (candidates <= named[-1])]
    return candidates[len(candidates) // 4 : len(candidates) - len(candidates) // 4]


def _odd_grain(values: Array, in_middle: Array) -> Array:
    """Which columns have a number of decimals that is rare in the middle of the block."""
    values = np.where(np.isfinite(values), values, 0.0)
    grain = np.zeros(len(values), dtype=np.intp)
    for decimals in range(4):
        grain += (np.abs(np.round(values, decimals) - values) > 2e-7 * np.abs(values)).any(axis=1)
    # A gene that is hardly expressed is nearly all zeros, whatever the grain of the others.
    return _is_rare(grain, in_middle) & (np.count_nonzero(values, axis=1) >= _FEWEST_TO_SHOW_A_GRAIN)


def _is_rare(trait: Array, in_middle: Array) -> Array:
    return np.bincount(trait[in_middle], minlength=trait.max() + 1)[trait] <= _RARE * in_middle.sum()
