"""GEO's series matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, takewhile

from privacy_core.tables.grid import Grid, Reader
from privacy_core.tables.rows import CELL, Record, Records, cells_of, grid_under_header

_CUT_SHORT = "is a GEO series matrix that is cut short. Download it again."
_BEGIN, _END = "!series_matrix_table_begin", "!series_matrix_table_end"


def geo(reader: Reader, records: Records, first_line: str) -> Grid | None:
    if not first_line.startswith(("!Series_", "!Sample_", "!series_matrix")):
        return None
    remaining = records.filled()
    above = takewhile(lambda record: not record[1].startswith(_BEGIN), remaining)
    described = [cells_of(row) for _, row in above if row.startswith("!Sample_")]
    number, header_text = next(remaining, (0, ""))
    if not number:
        raise reader.error(_CUT_SHORT)
    header = cells_of(header_text)
    clinical = [(number, CELL.join(row)) for row in _characteristics(described, header[1:])]
    if next(remaining, (0, ""))[1].startswith(_END):
        reader.warn("holds no expression values. Add the series' file of counts beside it.")

    def rows() -> Iterator[Record]:
        yield from clinical
        below = dropwhile(lambda record: record[0] <= number, records.filled())
        for record in below:
            if record[1].startswith(_END):
                reader.notes += (cell for _, row in below for cell in cells_of(row))
                return
            yield record
        raise reader.error(_CUT_SHORT)

    reader.understood["format"] = "GEO series matrix"
    grid = grid_under_header(reader, records, number, header, rows)
    grid = replace(grid, most_rows=grid.most_rows + len(clinical), clinical_count=len(clinical))
    return replace(grid, orientation="genes_in_rows", gene_annotations=1)


def _characteristics(described: list[list[str]], samples: Sequence[str]) -> list[list[str]]:
    """One row for each key. Position means nothing: a sample that lacks a key has the later ones moved up."""
    accessions = next((row[1:] for row in described if row[0] == "!Sample_geo_accession"), samples)
    found: dict[str, dict[str, str]] = {}
    for label, *cells in described:
        if label == "!Sample_title":
            found["sample_name"] = dict(zip(accessions, cells, strict=False))
        elif label.startswith("!Sample_characteristics"):
            channel = "" if label.endswith("ch1") else f" ({label[-3:]})"
            for sample, cell in zip(accessions, cells, strict=False):
                if cell:
                    key, value = cell.split(":", 1) if ":" in cell else ("characteristics", cell)
                    values = found.setdefault(key.strip() + channel, {})
                    values[sample] = "; ".join(filter(None, [values.get(sample), value.strip()]))
    return [[key, *(values.get(sample, "") for sample in samples)] for key, values in found.items()]
