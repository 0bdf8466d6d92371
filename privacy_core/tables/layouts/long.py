"""Long tables, with a row for each sample and assay, as Olink and laboratory systems write them."""

import re
from dataclasses import dataclass, replace
from itertools import permutations

from privacy_core.errors import counted
from privacy_core.names.columns import letters, names_row_labels, rank_of
from privacy_core.names.genes import is_gene_header, share_of_gene_ids
from privacy_core.names.id_columns import looks_like_identifier
from privacy_core.names.identifiers import is_series
from privacy_core.tables.cells.dates import is_date
from privacy_core.tables.grid import Grid, Reader
from privacy_core.tables.layouts.lists import ListColumn, list_columns, paired, widened
from privacy_core.values import Array

_ASSAY = re.compile(
    r"(assay|analyte?|analysis|(bio)?marker|compound|lipid|variable|param(eter|ètre|etro)?|(lb|lab)?test"
    r"|measure|merkmal|seq|olink|aptamer|peptide)(id|name|cd|code)?"
)
_OCCASION = re.compile(r"visit|time|event|day|week|month|cycle|date|zeit|besuch|jour|semaine")
# The best first.
_VALUES = (
    r"npx|aval|lbstresn|rfu|beta(value)?",
    r".*(value|wert|valeur|valor|valore|waarde|result|resultat|résultat|ergebnis)",
    r"expr(ession)?|tpm|fpkm|(raw|read)?counts?|intensity|abundance|quantity|concentration|signal|level",
)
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

    def explains(self, column: ListColumn) -> bool:
        """Whether a column only describes the samples or the assays."""
        return column.follows(self.samples) or column.follows(self.assays.codes)


def from_long_table(reader: Reader, grid: Grid) -> Grid | None:
    """The wide table, if two columns cross as samples and assays do. Raises InputError where it is unclear."""
    if not 3 <= len(grid.header) <= _MOST_COLUMNS:
        return None
    places = range(len(grid.header))
    keys = [place for place in places if _may_be_key(grid, place)]
    numeric = [place for place in places if place not in keys and not names_row_labels(grid.header[place])]
    if len(keys) < 2 or not numeric:
        return None
    by_key = list_columns(reader, grid, keys)
    pairs = [pair for pair in permutations(by_key.values(), 2) if _cross(*pair)]
    if not pairs:
        return None
    columns = list_columns(reader, grid, [place for place in places if place not in keys]) | by_key
    crossing = min((_Crossing([samples], samples.codes, assays) for samples, assays in pairs), key=_doubt)
    measured = [
        column
        for column in map(columns.__getitem__, numeric)
        if not crossing.explains(column) and not _OCCASION.search(letters(column.name))
    ]
    values = min(measured, key=lambda column: rank_of(column.name, _VALUES), default=None)
    if values is None or (len(measured) > 1 and rank_of(values.name, _VALUES) == len(_VALUES)):
        return None  # repeated measurements of several things are read as they stand
    others = [columns[place] for place in places if columns[place] not in (values, crossing.assays)]
    settled = _without_repeats(crossing, others)
    # A clinical table of visits may name a test too. It is made wide only if nothing is lost.
    if len(crossing.assays) < _FEWEST_UNNAMED_ASSAYS and not (settled and all(map(settled.explains, others))):
        return None
    if settled is None:
        raise reader.error(
            f"is a long table with several rows for one {crossing.keys[0].name} and {crossing.assays.name}. "
            "Pivot it to one row for each sample or, to assess its rows as they stand, set the orientation "
            "to patients in rows."
        )
    return _widen(reader, grid, settled, others, values)


def _widen(
    reader: Reader, grid: Grid, crossing: _Crossing, others: list[ListColumn], values: ListColumn
) -> Grid:
    keys, samples, assays = crossing.keys, crossing.samples, crossing.assays
    described = [each for each in others if each not in keys and len(each) > 1 and each.follows(samples)]
    wide = widened(reader, grid, samples, [*keys, *described], assays, values)
    reader.warn(
        f"is a long table, and was read with a column of {values.name} for each {assays.name}. If each of its "
        "rows is a patient, set the orientation to patients in rows."
    )
    if repeated := crossing.repeated_rows:
        reader.warn_left_out(
            f"{counted(repeated, 'row')} whose sample and {assays.name} come again in a later row"
        )
    # A few assays may as well be clinical ones.
    are_omics = is_gene_header(assays.name) or len(assays) >= _FEWEST_UNNAMED_ASSAYS
    layer = "proteins" if letters(values.name) in ("npx", "rfu") else None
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


def _cross(samples: ListColumn, assays: ListColumn) -> bool:
    """Whether most samples have most assays, once each unless both are named as such."""
    sample, assay = samples.name, assays.name
    if looks_like_identifier(assay) or _OCCASION.search(letters(assay) + letters(sample)) or len(samples) < 2:
        return False
    rows, places = len(samples.codes), len(samples) * len(assays)
    are_named = _is_assay_header(assay) and looks_like_identifier(sample)
    if rows * 4 < places or (rows > 2 * places and not are_named):
        return False
    pairs = int(paired(samples.codes, assays.codes).max()) + 1
    if are_named:
        return pairs >= (_FEWEST_NAMED_ASSAYS - 0.5) * len(samples)
    if _is_assay_header(sample) and not (_is_assay_header(assay) and letters(sample) == "probe"):
        return False
    fewest = _FEWEST_NAMED_ASSAYS if _is_assay_header(assay) else _FEWEST_UNNAMED_ASSAYS
    is_full = pairs * 2 >= places and rows - pairs <= _MOST_REPEATED_SHARE * rows and rows >= 30
    return is_full and len(assays) >= fewest and not is_date(assays.cells[0].as_py())


def _doubt(crossing: _Crossing) -> tuple[object, ...]:
    """Least for the pair with the fewest repeats, whose names and then cells say best which are the samples."""
    samples, assays = crossing.keys[0], crossing.assays
    sample_cells, assay_cells = (column.cells[:200].to_pylist() for column in (samples, assays))
    return (
        crossing.repeated_rows,
        not looks_like_identifier(samples.name),
        not _is_assay_header(assays.name),
        share_of_gene_ids(sample_cells) > 0.5,
        is_series(assay_cells) > is_series(sample_cells),
        samples.place,
        letters(assays.name).endswith("id"),
        assays.place,
    )


def _may_be_key(grid: Grid, place: int) -> bool:
    """Whether a column holds mostly words, or is named as one of samples or assays."""
    name, cells = (
        grid.header[place],
        [row[place] for row in grid.head if row[place] not in grid.notation.markers],
    )
    is_named = looks_like_identifier(name) or _is_assay_header(name)
    return is_named or sum(map(grid.notation.is_word, cells)) * 2 > len(cells)


def _is_assay_header(header: str) -> bool:
    return is_gene_header(header) or bool(_ASSAY.fullmatch(letters(header)))
