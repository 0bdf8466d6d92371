"""GCT 1.2 and 1.3."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from privacy_core.tables.grid import Grid, Reader
from privacy_core.tables.limits import check_shape
from privacy_core.tables.rows import BLANK, CELL, Record, Records, cells_of, grid_under_header

_MARKERS = {"#1.2": (), "#1.3": ("na", "-666")}


def gct(reader: Reader, records: Records, first_line: str) -> Grid | None:
    if first_line not in _MARKERS:
        return None
    top = list(islice(records.filled(), 3))
    sizes = top[1][1].replace(CELL, " ").split() if len(top) == 3 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() for size in sizes):
        raise reader.error("starts as a GCT file but lacks the line of dimensions or the header.")
    genes, samples, annotations, clinical = map(int, sizes if len(sizes) == 4 else [*sizes, "1", "0"])
    check_shape(reader.name, samples, genes)
    number, header = top[2][0], cells_of(top[2][1].rstrip(BLANK))

    def rows() -> Iterator[Record]:
        count = 0
        for record in islice(records.filled(), 3, None):
            count += 1
            yield record
        if (count, len(header)) != (genes + clinical, 1 + annotations + samples):
            raise reader.error(
                f"announces {genes:,} genes × {samples:,} samples but holds {count - clinical:,} × "
                f"{len(header) - 1 - annotations:,}. It may be cut short; if it was edited, mend its second line."
            )

    reader.understood["format"] = "GCT"
    grid = grid_under_header(reader, records, number, header, rows, _MARKERS[first_line])
    return replace(
        grid, orientation="genes_in_rows", gene_annotations=1 + annotations, clinical_count=clinical
    )
