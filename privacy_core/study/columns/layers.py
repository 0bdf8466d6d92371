"""Which assay each omics column comes from: as set, or else as its file, its name and its values suggest."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from privacy_core.errors import InputError, name_list
from privacy_core.names.assays import EXPRESSION, assay_of, split_tag
from privacy_core.names.genes import Style, family_of, styles_of
from privacy_core.study.columns.value_kinds import (
    FEWEST_IN_A_BLOCK,
    Traits,
    blocks_by_value,
    kind_of,
    read_traits,
)
from privacy_core.study.model import Layer, ValueKind
from privacy_core.study.sheet import Sheet
from privacy_core.values import Array

_NAME_BY_KIND: dict[ValueKind, str] = {
    "presence": "mutations",
    "levels": "copy number",
    "fractions": "methylation",
    "counts": "counts",
    "continuous": "measurements",
}
_WILDCARD = re.compile(r"[*?\[]")


def chosen_layers(sheet: Sheet) -> Iterator[tuple[str, str, list[str]]]:
    """(layer, name or pattern, the columns it matches) for each entry of the setting `layers`.

    Raises InputError for an entry that matches no column. Case counts only where that leaves a match.
    """
    for layer, entries in sheet.settings.layers.items():
        for entry in entries:
            if entry in sheet.position:
                yield layer, entry, [entry]
                continue
            pattern = fnmatch.translate(entry)
            matches = list(filter(re.compile(pattern).match, sheet.names)) or list(
                filter(re.compile(pattern, re.IGNORECASE).match, sheet.names)
            )
            if not matches:
                hint = "" if _WILDCARD.search(entry) else f" To take all that begin so, write {entry}*."
                raise InputError(
                    f"The layer “{layer}” is to hold {entry}, which matches none of the cohort's columns. "
                    f"Correct it, or take it out.{hint}"
                )
            yield layer, entry, matches


def find_layers(sheet: Sheet, genes: list[str]) -> tuple[Layer, ...]:
    """The layers of these omics columns, in the order of their first columns.

    A column that `settings.layers` names outright goes to that layer, and else to the first whose
    pattern it matches. Raises InputError for an entry that leaves its layer no omics column.
    """
    place = {name: at for at, name in enumerate(genes)}
    named = np.full(len(genes), "", dtype=object)
    entries = sorted(chosen_layers(sheet), key=lambda entry: entry[1] in sheet.position)
    for layer, entry, columns in entries:
        places = np.array([place[name] for name in columns if name in place], dtype=np.intp)
        named[places if entry in sheet.position else places[named[places] == ""]] = layer
        # A column that was put in a layer, and then given another role, has simply left it.
        if not len(places) and entry not in sheet.settings.roles:
            raise InputError(
                f"The layer “{layer}” is to hold {entry}, which matches only columns that are clinical, "
                f"identifiers, ignored or text: {name_list(columns)}. Give them the role "
                '"transcriptomic", or correct the pattern.'
            )
    if not genes:
        return ()
    traits = read_traits(sheet, sheet.positions(genes))
    free = np.flatnonzero(named == "")
    named[free] = _suggested(sheet, [genes[at] for at in free], traits[free])
    members = ((name, np.flatnonzero(named == name)) for name in dict.fromkeys(named.tolist()))
    return tuple(Layer(name, kind_of(traits[places]), places) for name, places in members)


def _suggested(sheet: Sheet, names: list[str], traits: Traits) -> Array:
    """A layer's name for each of these columns."""
    layer = _by_file(sheet, names)
    for name, places in _by_name(names).items():
        layer[places[layer[places] == ""]] = name

    left = np.flatnonzero(layer == "")
    if len(left) and not traits[left].suit("presence").all():
        for kind, places in _by_value([names[at] for at in left], traits[left]):
            layer[left[places]] = _NAME_BY_KIND[kind]
    left = layer == ""
    kind = kind_of(traits[left])
    is_outnumbered = (layer == _NAME_BY_KIND["counts"]).sum() > left.sum()
    if is_outnumbered:
        layer[layer == _NAME_BY_KIND["counts"]] = EXPRESSION
    layer[left] = _NAME_BY_KIND[kind] if is_outnumbered or kind in ("presence", "levels") else EXPRESSION
    return layer


def _by_file(sheet: Sheet, names: list[str]) -> Array:
    """A layer's name for each column, where its matrix is one of several or says what it holds; else ""."""
    blocks = sheet.origin.blocks
    assays = [block.layer or assay_of(block.file) for block in blocks]
    unknown = [block for block, assay in zip(blocks, assays, strict=True) if assay is None]
    # The widest matrix that says nothing is taken for expression, unless another is.
    main = None if EXPRESSION in assays else max(unknown, key=lambda block: len(block.columns), default=None)
    layer_of: dict[str, str] = {}
    for block, assay in zip(blocks, assays, strict=True):
        if block is not main and (len(blocks) > 1 or assay != EXPRESSION):
            layer_of |= dict.fromkeys(block.columns, assay or block.file.partition(".")[0])
    return np.array([layer_of.get(name, "") for name in names], dtype=object)


def _by_name(names: list[str]) -> dict[str, Array]:
    """Columns that share a tag, as in MUT_TP53 or TP53_cnv. An unknown tag counts beside gene symbols only."""
    tagged: dict[tuple[str, bool], list[int]] = defaultdict(list)
    for at, name in enumerate(names):
        if found := split_tag(name):
            tagged[found].append(at)
    groups: dict[str, list[int]] = defaultdict(list)
    for (tag, is_known), places in tagged.items():
        if is_known or FEWEST_IN_A_BLOCK <= len(places) < len(names):
            groups[tag] += places
    return {name: np.sort(places) for name, places in groups.items() if len(places) > 1}


def _by_value(names: list[str], traits: Traits) -> Iterator[tuple[ValueKind, Array]]:
    if (~traits.is_silent & (traits.is_whole | traits.suit("fractions"))).sum() >= FEWEST_IN_A_BLOCK:
        yield from blocks_by_value(traits, _family_numbers(names))


def _family_numbers(names: list[str]) -> Array:
    return pd.factorize(np.array([family_of(name) for name in names], dtype=object))[0]


def find_side_layers(sheet: Sheet, positions: Array) -> tuple[Array, Array]:
    """Finds the numeric columns of other assays, which would blur the search for the main block of genes.

    Returns those that are omics by their names alone, and those that are omics if the table has any: blocks of
    another kind of value, under names like genes' or of one family.
    """
    names = sheet.names_at(positions)
    is_named = np.zeros(len(names), dtype=bool)
    for tag, places in _by_name(names).items():
        is_named[places] = len(places) >= FEWEST_IN_A_BLOCK and assay_of(tag) is not None
    rest = positions[~is_named]
    beside = [rest[:0]]
    for _, places in _by_value(sheet.names_at(rest), read_traits(sheet, rest)):
        names = sheet.names_at(rest[places])
        families = _family_numbers(names)
        is_like = (np.bincount(families)[families] >= FEWEST_IN_A_BLOCK) | (styles_of(names) <= Style.SYMBOL)
        is_like |= [bool(split_tag(name)) for name in names]
        if is_like.sum() >= FEWEST_IN_A_BLOCK:
            beside.append(rest[places[is_like]])
    return positions[is_named], np.concatenate(beside)
