"""GCT 1.2 and 1.3."""

from collections.abc import Iterator
from itertools import islice

from privacy_core.errors import InputError
from privacy_core.tables.limits import check_shape
from privacy_core.tables.rows import BLANK, CELL, Layout, Record, Records, cells_of

_MARKERS = {"#1.2": (), "#1.3": ("na", "-666")}


def gct(name: str, records: Records, first_line: str) -> Layout | None:
    if first_line not in _MARKERS:
        return None
    top = list(islice(records.filled(), 3))
    sizes = top[1][1].replace(CELL, " ").split() if len(top) == 3 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() for size in sizes):
        raise InputError(f"{name} starts as a GCT file but lacks the line of dimensions or the header.")
    genes, samples, annotations, clinical = map(int, sizes if len(sizes) == 4 else [*sizes, "1", "0"])
    check_shape(name, samples, genes)
    number, header = top[2][0], cells_of(top[2][1].rstrip(BLANK))

    def rows() -> Iterator[Record]:
        count = 0
        for record in islice(records.filled(), 3, None):
            count += 1
            yield record
        if (count, len(header)) != (genes + clinical, 1 + annotations + samples):
            raise InputError(
                f"{name} announces {genes:,} genes × {samples:,} samples but holds {count - clinical:,} × "
                f"{len(header) - 1 - annotations:,}. It may be cut short; if it was edited, mend its "
                "second line."
            )

    return Layout(number, header, rows, "GCT", 1 + annotations, clinical, markers=_MARKERS[first_line])
