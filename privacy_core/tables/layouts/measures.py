"""Matrices with several columns for each sample, as MaxQuant, FragPipe and GenomeStudio write them."""

import re
from dataclasses import replace

from privacy_core.names.columns import letters
from privacy_core.names.genes import is_annotation_header, is_gene_header
from privacy_core.tables.grid import Grid, Reader
from privacy_core.tables.layouts.matrix import as_matrix, gene_labels, sample_names

# A measure's words, which stand before or after each sample's name, and its layer. The first found is read.
_MEASURES = {
    "LFQ intensity": "proteins",
    "MaxLFQ intensity": "proteins",
    "reporter intensity corrected": "proteins",
    "reporter intensity": "proteins",
    "abundances normalized": "proteins",
    "PG quantity": "proteins",
    "AVG beta": "methylation",
    "beta value": "methylation",
    "beta": "methylation",
    "intensity": "proteins",
    "iBAQ": "proteins",
    "abundance": None,
    "area": None,
    "AVG signal": "expression",
    **dict.fromkeys(
        ("raw count", "read count", "expected count", "count", "TPM", "FPKM", "RPKM"), "expression"
    ),
    "signal": None,
}
_GAP = r"[\W_]+"
_PATTERNS = {
    measure: re.compile(
        rf"(?:{words}{_GAP}(?P<after>\w.*)|(?P<before>.*[^\W_]){_GAP}{words}\W*)", re.IGNORECASE
    )
    for measure in _MEASURES
    for words in [measure.replace(" ", _GAP) + "s?"]
}
_ANY = re.compile("|".join(measure.split()[-1] for measure in _MEASURES), re.IGNORECASE)
_MOST_PROTEIN_ANNOTATIONS = 80
_LABELS_WITHIN = 10


def one_measure(reader: Reader, grid: Grid, *, is_matrix: bool) -> Grid | None:
    """The matrix with one column for each sample. Unless it `is_matrix`, a column must name the genes."""
    label = _label_column(grid)
    if grid.gene_annotations or (label is None and not is_matrix):
        return None
    candidates = {place: header for place, header in enumerate(grid.header) if _ANY.search(header)}
    for measure, layer in _MEASURES.items():
        found = {place: _PATTERNS[measure].fullmatch(header) for place, header in candidates.items()}
        samples = _plainest({place: each["after"] or each["before"] for place, each in found.items() if each})
        if len(samples) < 2:
            continue
        own = {letters(sample) for sample in samples.values()}
        others = [
            header
            for place, header in enumerate(grid.header)
            if place not in samples and (not is_annotation_header(header) or _names_one_of(header, own))
        ]
        unexplained = [header for header in others if not _names_one_of(header, own)]
        allowed = _MOST_PROTEIN_ANNOTATIONS if layer == "proteins" and label is not None else 0
        # Other columns are other measures of these samples. If none is, they may be samples themselves.
        if not others or len(unexplained) > max(allowed, len(others) - len(unexplained)):
            return None
        reader.warn(f"has several columns for each sample or gene. Only each sample's {measure} was read.")
        labels = gene_labels(grid) if label is None else [label]
        matrix = as_matrix(grid, sample_names(reader, samples), labels)
        return replace(matrix, layer=layer, clinical_count=0)
    return None


def _label_column(grid: Grid) -> int | None:
    for place, header in enumerate(grid.header[:_LABELS_WITHIN]):
        if (is_gene_header(header) or letters(header) == "accession") and grid.has_labels(place):
            return place
    return None


def _plainest(samples: dict[int, str]) -> dict[int, str]:
    """Without "S1 Unique" of "S1 Unique Intensity", where there is an "S1 Intensity"."""
    names = set(samples.values())
    return {place: name for place, name in samples.items() if name.rpartition(" ")[0] not in names}


def _names_one_of(header: str, samples: set[str]) -> bool:
    cuts = [gap.start() for gap in re.finditer(_GAP, header)]
    return any(letters(side) in samples for cut in cuts for side in (header[:cut], header[cut:]))
