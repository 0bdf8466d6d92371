"""Lists with a row for each sample and gene, such as MAF, made into a wide table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from privacy_core.names.columns import letters
from privacy_core.names.genes import is_gene_header
from privacy_core.names.id_columns import SAMPLE_COLUMN, looks_like_identifier, names_sample
from privacy_core.tables import limits
from privacy_core.tables.cells import tidy
from privacy_core.tables.grid import Grid, Reader
from privacy_core.tables.rows import CELL, Record, grid_of_rows
from privacy_core.values import Array

_GENE, _SAMPLE = "hugosymbol", "tumorsamplebarcode"
_FEWEST_GENES = 10
_VARIANT = re.compile(
    r"(variant|mutation)(classification|class|type|effect)?|hgvs[cp]?(short)?|(protein|aa|aminoacid)change"
    r"|consequence|effect|referenceallele|tumorseqallele2|alt(allele)?"
)


@dataclass(frozen=True, eq=False)
class ListColumn:
    """One column of a list, as its distinct cells in the order of their first rows."""

    place: int
    name: str
    codes: Array
    cells: pa.Array

    def __len__(self) -> int:
        return len(self.cells)

    def follows(self, key: Array) -> bool:
        """Whether rows with the same key have the same cell."""
        last = np.zeros(key.max() + 1, self.codes.dtype)
        last[key] = self.codes
        return bool((last[key] == self.codes).all())

    def at(self, rows: Array) -> list[str]:
        return self.cells.take(self.codes[rows]).to_pylist()


def list_columns(reader: Reader, grid: Grid, places: Sequence[int]) -> dict[int, ListColumn]:
    limits.check_memory(reader.name, grid.most_rows * len(places) * limits.TEXT_CELL_BYTES)
    pieces: list[list[pa.Array]] = [[] for _ in places]
    for cells in grid.written(np.array(places)):
        for at, piece in enumerate(pieces):
            piece.append(pc.utf8_trim_whitespace(cells.take(np.arange(at, len(cells), len(places)))))
    coded = (pa.concat_arrays(piece).dictionary_encode() for piece in pieces)
    return {
        place: ListColumn(place, grid.header[place], each.indices.to_numpy(), each.dictionary)
        for place, each in zip(places, coded, strict=True)
    }


def paired(one: Array, other: Array) -> Array:
    """A code for each distinct pair, from 0 up."""
    return pd.factorize(one.astype(np.int64) * (int(other.max()) + 1) + other)[0]


def widened(
    reader: Reader,
    grid: Grid,
    samples: Array,
    described: Sequence[ListColumn],
    genes: ListColumn,
    values: ListColumn | None,
) -> Grid:
    """A row for each code in `samples`, with the `described` columns (the sample's first) and then the genes.

    Without `values`, a gene is 1 for the samples that list it and 0 for the others.
    """
    count = int(samples.max()) + 1
    limits.check_shape(reader.name, count, len(described) + len(genes))
    order = np.argsort(samples, kind="stable")
    rows_of = np.split(order, np.searchsorted(samples[order], np.arange(1, count)))
    first_rows = np.array([rows[0] for rows in rows_of])
    leading = list(zip(*(column.at(first_rows) for column in described), strict=True))
    gene_names = [tidy(gene) for gene in genes.cells.to_pylist()]
    # A row without a gene says only that its sample is there.
    is_named = np.array([gene not in grid.notation.markers for gene in gene_names])

    def rows() -> Iterator[Record]:
        for sample, listed in enumerate(rows_of):
            cells = np.full(len(genes), "" if values else "0", object)
            cells[genes.codes[listed]] = values.at(listed) if values else "1"
            yield sample + 1, CELL.join([*leading[sample], *cells[is_named]])

    header = [column.name for column in described]
    if not any(map(looks_like_identifier, header)):
        header[0] = SAMPLE_COLUMN
    header += [gene for gene, named in zip(gene_names, is_named, strict=True) if named]
    used = {column.place for column in (*described, genes, values) if column}
    unused = [place for place in range(len(grid.header)) if place not in used]
    wide = grid_of_rows(reader.name, header, rows, count, grid.notation)
    return replace(wide, clinical_count=len(described) - 1, unused=unused)


def from_mutation_list(reader: Reader, grid: Grid) -> Grid | None:
    """Every listed variant counts, silent ones too: they tell patients apart just as well."""
    if len(grid.header) > 2 * limits.MOST_LIST_COLUMNS:
        return None
    names = list(map(letters, grid.header))
    is_maf = _GENE in names and _SAMPLE in names
    if is_maf:
        sample, gene, others = names.index(_SAMPLE), names.index(_GENE), []
    else:
        keys = [place for place, header in enumerate(names) if looks_like_identifier(header)]
        genes = [place for place, header in enumerate(names) if is_gene_header(header)]
        if not (keys and genes and any(map(_VARIANT.fullmatch, names))):
            return None
        sample, gene = max(keys, key=lambda place: names_sample(names[place])), genes[0]
        others = [
            p for p, each in enumerate(names) if p not in (sample, *genes) and not _VARIANT.fullmatch(each)
        ]
    columns = list_columns(reader, grid, [sample, gene, *others])
    samples = columns[sample]
    if not is_maf and (len(samples) * 1.5 > len(samples.codes) or len(columns[gene]) < _FEWEST_GENES):
        return None  # a clinical table that names each patient's mutation
    clinical = [columns[p] for p in others if len(columns[p]) > 1 and columns[p].follows(samples.codes)]
    wide = widened(reader, grid, samples.codes, [samples, *clinical], columns[gene], None)
    reader.understood["format"] = "MAF" if is_maf else "list of mutations"
    return replace(wide, layer="mutations", lists_only_hits=True)
