"""What read counters write: featureCounts' table, a file for each sample, and their summary rows."""

import re
from dataclasses import replace
from itertools import islice

from privacy_core.names.columns import is_unnamed, letters
from privacy_core.names.genes import describes_genes, names_genes, share_of_gene_ids
from privacy_core.tables.grid import Grid
from privacy_core.tables.layouts.matrix import as_matrix, gene_annotations, gene_labels, sample_of_file
from privacy_core.tables.rows import CELL, Layout, Records, head_rows

FEATURE_COUNTS = ["Geneid", "Chr", "Start", "End", "Strand", "Length"]
# Of HTSeq (also as R renames them), STAR and featureCounts; and MaxQuant's decoys and contaminants.
_NO_GENE = re.compile(
    r"(X?__|N_)(no_?feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique|unmapped|multimapping)"
    r"|no_feature|too_low_aQual|not_aligned|alignment_not_unique|Unassigned_\w+|(REV|CON)__.+",
    re.IGNORECASE,
)
# What a file of one sample may hold for each gene, the one to read first.
_MEASURES = [
    re.compile(pattern)
    for pattern in (
        r"unstranded|(raw|read|expected|est|normalized)?counts?|numreads|reads",
        r"(tpm|fpkm(uq)?|rpkm|cpm)(unstranded)?|scaledestimate|readspermillionmirnamapped",
        r"beta(value)?|copynumber|value|expression|proteinexpression",
        r"stranded(first|second)|efflength|crossmapped|m(in|ax)copynumber",
    )
]
_HEADLESS = {2: ["gene_id", "value"], 4: ["gene_id", "unstranded", "stranded_first", "stranded_second"]}
_FEWEST_GENES = 10
_MOST_COLUMNS = 12


def names_no_gene(label: str) -> bool:
    return "_" in label and bool(_NO_GENE.fullmatch(label))


def headless_counts(name: str, records: Records) -> Layout | None:
    """HTSeq's and STAR's own files, and the GDC's of methylation, which have no header."""
    if next(records.filled())[1].count(CELL) + 1 not in _HEADLESS:
        return None
    head = [cells for _, cells in head_rows(name, records.filled())]
    if len(head) < _FEWEST_GENES or names_genes(head[0][0]) or not head[0][0]:
        return None
    if not all(re.fullmatch(r"[\d.e+-]+|NA", cell) for row in head for cell in row[1:]):
        return None
    is_pair = len(head[0]) == 2
    labels = (row.partition(CELL)[0] for _, row in islice(records.filled(), None if is_pair else 1))
    if (is_pair and share_of_gene_ids([row[0] for row in head]) > 0.9) or any(map(names_no_gene, labels)):
        return Layout(0, _HEADLESS[len(head[0])], records.filled)
    return None


def one_sample(name: str, folder: str, grid: Grid) -> Grid | None:
    """A file with a row for each gene, whose columns are measures of one sample. The file's name names that."""
    if len(grid.header) > _MOST_COLUMNS:
        return None
    ranks = {place: _rank(header) for place, header in enumerate(grid.header)}
    measures = {place: rank for place, rank in ranks.items() if rank is not None}
    corner, labels = grid.header[0], [row[0] for row in grid.head]
    is_salmon = [letters(header) for header in grid.header[:3]] == ["name", "length", "effectivelength"]
    of_genes = names_genes(corner) or is_salmon or (
        (is_unnamed(corner) or describes_genes(corner)) and share_of_gene_ids(labels) > 0.5
    )  # fmt: skip
    if not measures or not of_genes or len(set(labels)) * 2 <= len(labels):
        return None
    if len({*measures, *gene_annotations(grid)}) < len(grid.header):
        return None
    place = min(measures, key=measures.__getitem__)
    column = f", from its column {grid.header[place]}" if grid.understood.get("header_row", 1) else ""
    grid.warnings.append(f"{name} was read as one sample, named after the file{column}.")
    matrix = as_matrix(grid, {place: sample_of_file(f"{folder}/{name}")}, gene_labels(grid))
    layer = "expression" if measures[place] < 2 else None
    return replace(matrix, one_sample=True, layer=layer, clinical_count=0)


def _rank(header: str) -> int | None:
    return next((rank for rank, pattern in enumerate(_MEASURES) if pattern.fullmatch(letters(header))), None)
