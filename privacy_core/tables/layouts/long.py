"""Long tables, with a row for each sample and assay, as Olink and laboratory systems write them."""

import re
from dataclasses import dataclass, replace
from itertools import permutations

from privacy_core.errors import InputError, counted
from privacy_core.names.columns import letters, names_row_labels
from privacy_core.names.genes import names_genes, share_of_gene_ids
from privacy_core.names.id_columns import looks_like_identifier
from privacy_core.names.identifiers import is_series
from privacy_core.tables.cells.dates import is_date
from privacy_core.tables.grid import Grid
from privacy_core.tables.layouts.lists import ListColumn, list_columns, paired, widened
from privacy_core.values import Array

_ASSAY = re.compile(
    r"(assay|analyte?|analysis|(bio)?marker|compound|lipid|variable|param(eter|ètre|etro)?|(lb|lab)?test"
    r"|measure|merkmal|seq|olink|aptamer|peptide)(id|name|cd|code)?"
)
_OCCASION = re.compile(r"visit|time|event|day|week|month|cycle|date|zeit|besuch|jour|semaine")
# The best first.
_VALUES = [
    re.compile(pattern)
    for pattern in (
        r"npx|aval|lbstresn|rfu|beta(value)?",
        r".*(value|wert|valeur|valor|valore|waarde|result|resultat|résultat|ergebnis)",
        r"expr(ession)?|tpm|fpkm|(raw|read)?counts?|intensity|abundance|quantity|concentration|signal|level",
    )
]
_MOST_COLUMNS = 40
_FEWEST_NAMED_ASSAYS = 3
# Without names to go by, fewer could be visits, or two categories that cross by chance.
_FEWEST_UNNAMED_ASSAYS = 15
_MOST_REPEATED_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class _Crossing:
    """`samples` codes the rows by the `keys`: a sample, or a patient and an occasion."""

    keys: list[ListColumn]
    samples: Array
    assays: ListColumn

    @property
    def repeated_rows(self) -> int:
        return len(self.samples) - int(paired(self.samples, self.assays.codes).max()) - 1


def from_long_table(name: str, grid: Grid) -> Grid | None:
    """The wide table, if two columns cross as samples and assays do. Raises InputError where it is unclear."""
    if not 3 <= len(grid.header) <= _MOST_COLUMNS:
        return None
    places = range(len(grid.header))
    wordy = [place for place in places if _holds_words(grid, place)]
    keys = [place for place in places if place in wordy or _is_key_name(grid.header[place])]
    numeric = [place for place in places if place not in keys and not names_row_labels(grid.header[place])]
    if len(keys) < 2 or not numeric:
        return None
    by_key = list_columns(name, grid, keys)
    crossings = [
        _Crossing([samples], samples.codes, assays)
        for samples, assays in permutations(by_key.values(), 2)
        if _cross(grid, samples, assays)
    ]
    if not crossings:
        return None
    columns = list_columns(name, grid, [place for place in places if place not in keys]) | by_key
    crossing = min(crossings, key=lambda each: (each.repeated_rows, _doubt(grid, each)))
    measured = [
        columns[place]
        for place in numeric
        if not (columns[place].follows(crossing.samples) or columns[place].follows(crossing.assays.codes))
        and not _OCCASION.search(letters(grid.header[place]))
    ]
    values = min(measured, key=lambda column: _value_rank(grid.header[column.place]), default=None)
    if values is None:
        return None
    is_plain = len(measured) == 1 or _value_rank(grid.header[values.place]) < len(_VALUES)
    if not is_plain:
        return None  # repeated measurements of several things, which are read as they stand
    others = [columns[place] for place in places if columns[place] not in (values, crossing.assays)]
    settled = _without_repeats(crossing, others)
    if len(crossing.assays) < _FEWEST_UNNAMED_ASSAYS:
        # A clinical table of visits may name a test too. It is made wide only if nothing is lost.
        is_whole = settled and all(
            c.follows(settled.samples) or c.follows(settled.assays.codes) for c in others
        )
        return _widen(name, grid, settled, others, values) if settled and is_whole else None
    if settled is None:
        raise InputError(
            f"{name} is a long table with several rows for one {grid.header[crossing.keys[0].place]} and "
            f"{grid.header[crossing.assays.place]}. Pivot it to one row for each sample or, to assess its "
            "rows as they stand, set the orientation to patients in rows."
        )
    return _widen(name, grid, settled, others, values)


def _widen(name: str, grid: Grid, crossing: _Crossing, others: list[ListColumn], values: ListColumn) -> Grid:
    described = [
        column
        for column in others
        if column not in crossing.keys and len(column) > 1 and column.follows(crossing.samples)
    ]
    wide = widened(name, grid, crossing.samples, [*crossing.keys, *described], crossing.assays, values)
    assay, value = grid.header[crossing.assays.place], grid.header[values.place]
    grid.warnings.append(
        f"{name} is a long table, and was read with a column of {value} for each {assay}. If each of its rows "
        "is a patient, set the orientation to patients in rows."
    )
    if repeated := crossing.repeated_rows:
        grid.warnings.append(
            f"{name}: left out {counted(repeated, 'row')} whose sample and {assay} come again in a later row."
        )
    # A few assays may as well be clinical ones.
    are_omics = names_genes(assay) or len(crossing.assays) >= _FEWEST_UNNAMED_ASSAYS
    layer = "proteins" if letters(value) in ("npx", "rfu") else None
    return replace(wide, layer=layer, clinical_count=wide.clinical_count if are_omics else None)


def _without_repeats(crossing: _Crossing, others: list[ListColumn]) -> _Crossing | None:
    """Where a patient has each assay several times, one more column must tell the occasions apart."""
    rows = len(crossing.samples)
    finer = (
        _Crossing([*crossing.keys, column], paired(crossing.samples, column.codes), crossing.assays)
        for column in sorted(others, key=len)
    )
    for each in (crossing, *finer) if crossing.repeated_rows else (crossing,):
        if each.repeated_rows <= _MOST_REPEATED_SHARE * rows and (each.samples.max() + 1) * 2 <= rows:
            return each
    return None


def _cross(grid: Grid, samples: ListColumn, assays: ListColumn) -> bool:
    """Whether most samples have most assays, once each unless both are named as such."""
    sample, assay = grid.header[samples.place], grid.header[assays.place]
    if looks_like_identifier(assay) or _OCCASION.search(letters(assay) + letters(sample)) or len(samples) < 2:
        return False
    rows, places = len(samples.codes), len(samples) * len(assays)
    are_named = _names_assays(assay) and looks_like_identifier(sample)
    if rows * 4 < places or (rows > 2 * places and not are_named):
        return False
    pairs = int(paired(samples.codes, assays.codes).max()) + 1
    if are_named:
        return pairs >= (_FEWEST_NAMED_ASSAYS - 0.5) * len(samples)
    if _names_assays(sample) and not (_names_assays(assay) and letters(sample) == "probe"):
        return False
    fewest = _FEWEST_NAMED_ASSAYS if _names_assays(assay) else _FEWEST_UNNAMED_ASSAYS
    is_full = pairs * 2 >= places and rows - pairs <= _MOST_REPEATED_SHARE * rows and rows >= 30
    return is_full and len(assays) >= fewest and not is_date(assays.cells[0].as_py())


def _doubt(grid: Grid, crossing: _Crossing) -> tuple[object, ...]:
    """Least for the pair whose names, then whose cells, say best which are the samples."""
    samples, assays = crossing.keys[0], crossing.assays
    sample_cells, assay_cells = (column.cells[:200].to_pylist() for column in (samples, assays))
    return (
        not looks_like_identifier(grid.header[samples.place]),
        not _names_assays(grid.header[assays.place]),
        share_of_gene_ids(sample_cells) > 0.5,
        is_series(assay_cells) > is_series(sample_cells),
        samples.place,
        letters(grid.header[assays.place]).endswith("id"),
        assays.place,
    )


def _holds_words(grid: Grid, place: int) -> bool:
    cells = [row[place] for row in grid.head if row[place] not in grid.notation.markers]
    return sum(map(grid.notation.is_word, cells)) * 2 > len(cells)


def _is_key_name(header: str) -> bool:
    return looks_like_identifier(header) or _names_assays(header)


def _names_assays(header: str) -> bool:
    return names_genes(header) or bool(_ASSAY.fullmatch(letters(header)))


def _value_rank(header: str) -> int:
    ranks = (rank for rank, pattern in enumerate(_VALUES) if pattern.fullmatch(letters(header)))
    return next(ranks, len(_VALUES))
