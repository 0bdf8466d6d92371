"""Whether a table has its genes in rows and, if so, which columns are samples and which describe the genes."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from privacy_core.errors import counted
from privacy_core.names.columns import is_unnamed, letters
from privacy_core.names.genes import is_annotation_header, is_gene_header, share_of_gene_ids, share_of_symbols
from privacy_core.names.id_columns import looks_like_identifier, names_patient
from privacy_core.names.identifiers import is_series
from privacy_core.tables.cells import as_number
from privacy_core.tables.grid import Grid, Reader
from privacy_core.tables.layouts.totals import is_statistic
from privacy_core.values import Array

# Far more rows than most cohorts have patients.
_MANY_ROWS = 5_000
_MOST_REMARK_COLUMNS = 3
_NAMES_SEEN = 2_000
_FEWEST_IN_A_SERIES = 6
_SAMPLES_COMPARED = 50

_RAW_DATA = re.compile(r"\.(bam|sam|cram|cel|raw|mzml|wiff|d)(\.gz)?$", re.IGNORECASE)
# What aligners and counters add to a sample's name, a word at a time.
_TOOL_WORD = re.compile(
    r"([._ -]+(sort(ed)?|sortedbycoord|aligned|out|(mark|de|rm|no)dup(licate)?s?|filtered|merged|rna|seq|rnaseq"
    r"|augmented|star|htseq|rsem|salmon|kallisto|hisat2?|genes?|results|quant|abundance|expression|tpm|fpkm"
    r"|(feature|raw)?counts?|tab|tsv|csv|txt|sf|gz|zip|xlsx?)|[._-]*(ReadsPerGene|Aligned))$",
    re.IGNORECASE,
)


def guess_orientation(grid: Grid) -> tuple[str, bool]:
    """The orientation, and whether it rests on the table's shape alone."""
    first = _first_label(grid)
    corner, labels = grid.header[first], [row[first] for row in grid.head if row[first]]
    annotations = set(gene_annotations(grid, within=_NAMES_SEEN))
    names = [name for at, name in enumerate(grid.header[:_NAMES_SEEN]) if name and at not in annotations]
    if not names or not labels or any(map(looks_like_identifier, names)) or not _numeric_rows(grid):
        return "patients_in_rows", False
    distinct = len(set(labels)) * 2 > len(labels)
    # In German, a Probe is a sample.
    is_of_samples = letters(corner) == "probe" and is_series(labels) and not is_series(names)
    if is_gene_header(corner) and distinct and not (is_of_samples and share_of_symbols(names) > 0.5):
        return "genes_in_rows", False
    numeric = [label for label in labels if grid.notation.is_number(label)]
    has_labels = is_unnamed(corner) or looks_like_identifier(corner) or len(numeric) * 2 < len(labels)
    if not distinct or not has_labels or share_of_gene_ids(names) > 0.5:
        return "patients_in_rows", False
    if share_of_gene_ids(labels) > 0.5:
        return "genes_in_rows", False
    if len(_wordy_columns(grid, within=_NAMES_SEEN)) > len(annotations) + _MOST_REMARK_COLUMNS:
        return "patients_in_rows", False
    if is_series(names) and not is_series(labels) and share_of_symbols(labels) > 0.5:
        if names_patient(corner):
            # The names and the corner disagree, as they do when a spreadsheet has turned a table.
            return "genes_in_rows" if grid.most_rows > len(grid.header) else "patients_in_rows", True
        return "genes_in_rows", False
    is_patient_corner = looks_like_identifier(corner) and letters(corner) != "id"
    if is_patient_corner or (not is_series(names) and (is_series(labels) or len(annotations) > first + 1)):
        return "patients_in_rows", False
    if grid.most_rows > max(_MANY_ROWS, len(grid.header)):
        return "genes_in_rows", True
    return "patients_in_rows", is_series(names) and labels[:2] not in (["0", "1"], ["1", "2"])


def with_samples(reader: Reader, grid: Grid) -> Grid:
    """The grid with its samples, labels and unused columns."""
    described = set(gene_annotations(grid))
    wordy = set(_wordy_columns(grid)) - described
    places = sorted(set(range(len(grid.header))) - described - wordy)
    odd = set() if grid.gene_annotations else _unlike_samples(grid, places, described | wordy)
    for left_out, why in ((wordy, "with words in place of values"), (odd, "of figures about the genes")):
        if left_out:
            reader.warn_left_out(f"{counted(len(left_out), 'column')} {why}")
    samples = {place: grid.header[place] for place in places if place not in odd}
    if not samples:
        raise reader.error("has genes in rows but no column of samples. Check the orientation.")
    headers = [letters(header) for header in grid.header[:3]]
    if headers in (["genesymbol", "locusid", "cytoband"], ["genesymbol", "geneid", "cytoband"]):  # GISTIC
        grid = replace(grid, layer="copy number", clinical_count=0)
    elif headers[0].startswith(("protein", "uniprot", "majorityprotein")):
        grid = replace(grid, layer="proteins", clinical_count=0)
    return as_matrix(grid, sample_names(reader, samples), gene_labels(grid))


def as_matrix(grid: Grid, samples: dict[int, str], labels: list[int]) -> Grid:
    unused = [place for place in range(len(grid.header)) if place not in samples and place != labels[0]]
    return replace(grid, samples=samples, labels=labels, unused=unused)


def _unlike_samples(grid: Grid, places: list[int], described: set[int]) -> set[int]:
    """Columns of numbers that are named as a statistic, or unlike the samples in both name and values."""
    odd = {place for place in places if is_statistic(grid.header[place])}
    shapes = {place: re.sub(r"\d+", "0", grid.header[place]) for place in places}
    repeats = Counter(shapes.values())
    series = [place for place in places if "0" in shapes[place]]
    lone = [at for at, shape in shapes.items() if shape and "0" not in shape and repeats[shape] == 1]
    if len(series) < max(_FEWEST_IN_A_SERIES, len(lone)):
        return odd if len(odd) < len(places) else set()
    usual = np.array([_look(grid, place) for place in series[:_SAMPLES_COMPARED]])
    sizes, wholeness = usual.T
    last_description = max((place for place in described if place < series[0]), default=0)
    for place in lone:
        size, whole = _look(grid, place)
        is_apart = not sizes.min() / 3 <= size <= sizes.max() * 3 or np.abs(wholeness - whole).min() > 0.5
        if not series[0] < place < series[-1] and (is_apart or place < last_description):
            odd.add(place)
    return odd


def _look(grid: Grid, place: int) -> Array:
    """The mean size of a column's first numbers, and the share of them that is whole."""
    numbers = np.array([as_number(grid.notation.standard(row[place])) for row in grid.head])
    numbers = np.abs(numbers[np.isfinite(numbers)])
    return np.array([numbers.mean(), (numbers % 1 == 0).mean()] if len(numbers) else [0, 0])


def gene_annotations(grid: Grid, within: int | None = None) -> list[int]:
    """With genes in rows, the columns that are not samples."""
    if grid.gene_annotations:
        return list(range(grid.gene_annotations))
    rows = _numeric_rows(grid)[:20]
    first = _first_label(grid)
    return [
        place
        for place, name in enumerate(grid.header[:within])
        if place == first
        or place < first == 1
        or is_annotation_header(name)
        or (place < 20 and _describes(grid, [row[place] for row in rows]))
    ]


def _wordy_columns(grid: Grid, within: int | None = None) -> list[int]:
    """With genes in rows, the columns that have words for every gene: remarks, or a sample that failed."""
    rows = _numeric_rows(grid)[:20]
    places = range(len(grid.header[:within]) if len(rows) > 1 else 0)
    return [place for place in places if all(grid.notation.is_word(row[place]) for row in rows)]


def gene_labels(grid: Grid) -> list[int]:
    """The columns that can name a gene, in the order in which to try them."""
    first = _first_label(grid)
    others = [p for p in gene_annotations(grid) if p > first and is_gene_header(grid.header[p])]
    return [first, *others]


def _describes(grid: Grid, cells: list[str]) -> bool:
    """A sample that failed has one word throughout; a description varies."""
    words = [cell for cell in cells if grid.notation.is_word(cell)]
    return len(words) * 2 > len(cells) and len(set(words)) > 1


def _first_label(grid: Grid) -> int:
    """Skips row numbers written before a column of gene names, which may also come last."""
    last = len(grid.header) - 1
    is_labelled = is_unnamed(grid.header[0]) or is_annotation_header(grid.header[0])
    if is_gene_header(grid.header[last]) and not (
        is_labelled or any(map(grid.notation.is_word, grid.head[0][:-1]))
    ):
        return last
    numbered = is_unnamed(grid.header[0]) and all(row[0].isdigit() for row in grid.head)
    return int(numbered and len(grid.header) > 2 and is_gene_header(grid.header[1]))


def _numeric_rows(grid: Grid) -> list[list[str]]:
    """The first rows that end in numbers, as a gene's does."""
    tail = min(max(len(grid.header) // 2, 1), 20)
    return [row for row in grid.head if sum(map(grid.notation.is_word, row[-tail:])) * 4 <= tail]


def sample_of_file(path: str) -> str:
    """S1 for aligned/S1.sorted.bam, for S1_star_gene_counts.tsv and for S1/quant.sf."""
    steps = re.split(r"[/\\]", _RAW_DATA.sub("", path))
    for step in reversed(steps):
        bare, count = "." + step, 1
        while count:
            bare, count = _TOOL_WORD.subn("", bare)
        if bare[1:]:
            return bare[1:]
    return steps[-1]


def sample_names(reader: Reader, headers: dict[int, str]) -> dict[int, str]:
    """The samples' own names, where their columns are named after the files of raw data."""
    paths = headers.values()
    if all(map(_RAW_DATA.search, paths)):
        by_folder = [["", *re.split(r"[/\\]", path)][-2] for path in paths]
        for names in (list(map(sample_of_file, paths)), by_folder):
            if len(set(names) - {""}) == len(names):
                reader.keep_words("the names of the samples' raw files", paths)
                return dict(zip(headers, names, strict=True))
    return headers
