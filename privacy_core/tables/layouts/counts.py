"""What read counters write: a file for each sample, with or without a header."""

import re
from dataclasses import replace
from itertools import islice

from privacy_core.names.columns import is_unnamed, letters, rank_of
from privacy_core.names.genes import is_annotation_header, is_gene_header, is_tally, share_of_gene_ids
from privacy_core.tables.grid import Grid, Reader
from privacy_core.tables.layouts.matrix import as_matrix, gene_annotations, gene_labels, sample_of_file
from privacy_core.tables.rows import CELL, Records, grid_under_header, head_rows

# What a file of one sample may hold for each gene, the one to read first.
_MEASURES = (
    r"unstranded|(raw|read|expected|est|normalized)?counts?|numreads|reads",
    r"(tpm|fpkm(uq)?|rpkm|cpm)(unstranded)?|scaledestimate|readspermillionmirnamapped",
    r"beta(value)?|copynumber|value|expression|proteinexpression",
    r"stranded(first|second)|efflength|crossmapped|m(in|ax)copynumber",
)
_HEADLESS = {2: ["gene_id", "value"], 4: ["gene_id", "unstranded", "stranded_first", "stranded_second"]}
_FEWEST_GENES = 10
_MOST_COLUMNS = 12


def headless_counts(reader: Reader, records: Records) -> Grid | None:
    """HTSeq's and STAR's own files, and the GDC's of methylation, which have no header."""
    if reader.options.header_row or next(records.filled())[1].count(CELL) + 1 not in _HEADLESS:
        return None
    head = [cells for _, cells in head_rows(reader.name, records.filled())]
    if len(head) < _FEWEST_GENES or is_gene_header(head[0][0]) or not head[0][0]:
        return None
    if not all(re.fullmatch(r"[\d.e+-]+|NA", cell) for row in head for cell in row[1:]):
        return None
    is_pair = len(head[0]) == 2
    labels = (row.partition(CELL)[0] for _, row in islice(records.filled(), None if is_pair else 1))
    if (is_pair and share_of_gene_ids([row[0] for row in head]) > 0.9) or any(map(is_tally, labels)):
        return grid_under_header(reader, records, 0, _HEADLESS[len(head[0])], records.filled)
    return None


def one_sample(reader: Reader, grid: Grid) -> Grid | None:
    """A file with a row for each gene, whose columns are measures of one sample. The file's name names that."""
    if len(grid.header) > _MOST_COLUMNS:
        return None
    ranks = [rank_of(header, _MEASURES) for header in grid.header]
    measures = [place for place, rank in enumerate(ranks) if rank < len(_MEASURES)]
    corner, labels = grid.header[0], [row[0] for row in grid.head]
    is_salmon = [letters(header) for header in grid.header[:3]] == ["name", "length", "effectivelength"]
    has_ids = (is_unnamed(corner) or is_annotation_header(corner)) and share_of_gene_ids(labels) > 0.5
    if not measures or not (is_gene_header(corner) or is_salmon or has_ids) or not grid.has_labels(0):
        return None
    if len({*measures, *gene_annotations(grid)}) < len(grid.header):
        return None
    place = ranks.index(min(ranks))
    column = f", from its column {grid.header[place]}" if reader.understood.get("header_row", 1) else ""
    reader.warn(f"was read as one sample, named after the file{column}.")
    matrix = as_matrix(grid, {place: sample_of_file(f"{reader.folder}/{reader.name}")}, gene_labels(grid))
    return replace(
        matrix, one_sample=True, layer="expression" if ranks[place] < 2 else None, clinical_count=0
    )
