"""Any table without a layout of its own: its header, told from the titles, units and notes around it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, chain, islice

from privacy_core.errors import counted
from privacy_core.names.genes import is_gene_header
from privacy_core.tables.cells.notation import COMMA_NUMBER, NUMBER
from privacy_core.tables.grid import Grid, Reader
from privacy_core.tables.layouts.totals import is_statistic
from privacy_core.tables.missing import MISSING_MARKERS
from privacy_core.tables.rows import CELL, Record, Records, cells_of, grid_under_header, head_rows

_MOST_NOTES = 20
_MOST_HEADER_ROWS = 3
_CBIOPORTAL_COMMENT_ROWS = 4
_FEATURE_COUNTS = ["Geneid", "Chr", "Start", "End", "Strand", "Length"]
_NOTE = re.compile(r"^[#*(`]|\S \S+ \S|\S: \S")


def plain(reader: Reader, records: Records) -> Grid:
    """The header is where the user says, or where the rows first fill out."""
    stated = reader.options.header_row
    start = (stated or 1) - _MOST_HEADER_ROWS + 1
    head = head_rows(reader.name, (record for record in records.filled() if record[0] >= start))
    numbers, rows = [number for number, _ in head], [cells for _, cells in head]
    if stated and stated not in numbers:
        raise reader.error(f"has nothing in row {stated:,}. Choose another header row.")
    top, place = _header_rows(numbers, rows, stated)
    number = numbers[place]
    # TCGA follows the header with a row of other names and a row of CDE_ID codes.
    first = place + (3 if len(rows) > place + 2 and rows[place + 2][0].startswith("CDE_ID:") else 1)
    header = _aligned(_merged_header(rows[top : place + 1]), rows[first:])
    if len(header) < 2:
        raise reader.error("is not a table: it has one column. If it has more, set the separator.")
    if not stated and _is_data(header, rows[first:]):
        raise reader.error(
            f"seems to have no header: row {number:,} holds values. Add a row of column names or, if those "
            "are the names, set the header row."
        )
    header[0] = header[0].lstrip("# ")
    if not stated and (titles := sum(not cells[0].startswith("#") for cells in rows[:top])):
        reader.warn_left_out(f"{counted(titles, 'row')} above the header, in row {number:,}")
    if _is_units(rows[first:]):
        reader.warn_left_out(f"row {numbers[first]:,}, which seems to hold units or descriptions")
        first += 1
    reader.notes += chain(*rows[place + 1 : first])
    last = numbers[first - 1]
    header_text = next(row for at, row in records.filled() if at == number)

    def table_rows() -> Iterator[Record]:
        # The header comes again where files were pasted end to end.
        table = (r for r in records.filled() if r[0] > last and r[1] != header_text)
        return _without_closing_notes(reader, table, len(header))

    grid = grid_under_header(reader, records, number, header, table_rows)
    if header[:6] == _FEATURE_COUNTS:
        reader.understood["format"] = "featureCounts"
        return replace(grid, orientation="genes_in_rows", gene_annotations=6, clinical_count=0)
    is_clinical = place >= _CBIOPORTAL_COMMENT_ROWS and "PATIENT_ID" in header
    if is_clinical or header[0] in ("Hugo_Symbol", "Entrez_Gene_Id"):
        reader.understood["format"] = "cBioPortal"
    return grid


def _header_rows(numbers: list[int], rows: list[list[str]], stated: int | None) -> tuple[int, int]:
    """The places of the header's first and last row."""
    top = place = numbers.index(stated) if stated else _header_place(rows)
    if (
        not stated
        and rows[place + 2 :]
        and _continues_header(rows[place], rows[place + 1], rows[place + 2 :])
    ):
        place += 1
    while top and numbers[top] - 1 == numbers[top - 1] > numbers[place] - _MOST_HEADER_ROWS:
        upper = rows[top - 1]
        is_first_row = top == place and all(upper) and _continues_header(upper, rows[top], rows[top + 1 :])
        if not (is_first_row or _heads_header(upper, _merged_header(rows[top : place + 1]))):
            break
        top -= 1
    return top, place


def _without_closing_notes(reader: Reader, rows: Iterator[Record], width: int) -> Iterator[Record]:
    """Leaves out short lines of prose or totals after the table. Within it they pass on, and are refused."""
    notes: list[Record] = []
    for record in rows:
        label = record[1][:200].partition(CELL)[0]
        is_note = _NOTE.search(label) or is_statistic(label)
        if is_note and record[1].count(CELL) < (width - 1) / 2 and len(notes) < _MOST_NOTES:
            notes.append(record)
        else:
            yield from notes
            notes.clear()
            yield record
    if notes:
        reader.warn_left_out(f"{counted(len(notes), 'line')} of notes at the end")
        reader.notes += (cell for _, row in notes for cell in cells_of(row))


def _header_place(rows: list[list[str]]) -> int:
    """The first row that is about as full as those below it, and is no comment or row of group names."""
    filled = [len(row) - row.count("") for row in rows]
    usual = sorted(filled)[len(filled) * 3 // 4]
    for place, (row, after) in enumerate(zip(rows, [*rows[1:], []], strict=True)):
        lacks_corner = filled[place] == usual - 1 and (row[0] == "" or len(row) == len(rows[-1]) - 1)
        is_full = filled[place] >= 0.75 * usual or lacks_corner
        names_groups = len(set(row)) * 2 <= len(row) and _are_names(after)
        if is_full and not (names_groups or _is_comment(rows, place)):
            return place - 1 if place and _is_gappy_header(rows[place - 1], row) else place
    return 0


def _is_gappy_header(row: list[str], after: list[str]) -> bool:
    """Names with some left blank, directly over a row that holds numbers."""
    names = [cell for cell in row if cell]
    fits = len(row) == len(after) <= 2 * len(names) and not row[0].startswith("#")
    return fits and _are_names(names) and any(map(_is_number, after))


def _is_comment(rows: list[list[str]], place: int) -> bool:
    """A lone '#' row as wide as the table is its header, unless a row of names follows."""
    if not rows[place][0].startswith("#") or place + 1 == len(rows):
        return False
    as_wide = [row for row in rows[: place + 2] if row[0].startswith("#") and len(row) == len(rows[-1])]
    return len(as_wide) > 1 or len(rows[place]) != len(rows[-1]) or _are_names(rows[place + 1])


def _is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell) or COMMA_NUMBER.fullmatch(cell))


def _are_names(row: list[str]) -> bool:
    return bool(row) and len(set(row)) == len(row) and not any(map(_is_number, row))


def _continues_header(upper: list[str], lower: list[str], below: list[list[str]]) -> bool:
    """Whether `lower`, under the row taken for the header, is the header's second row."""
    if len(upper) != len(lower) or not below or any(map(_is_number, lower)):
        return False
    named = [place for place, cell in enumerate(lower) if cell and cell not in MISSING_MARKERS]
    if any(row[place : place + 1] == [lower[place]] for row in below[:20] for place in named[:200]):
        return False
    if not any(_is_number(cell) for row in below[:20] for cell in row[:200]):
        return False
    # Methylation and RSEM tables name each sample above, and what was measured below.
    if is_gene_header(lower[0]):
        return True
    has_gaps = any(not upper[place] for place in named)
    spans = any(over and under in ("", over) for over, under in zip(upper, lower, strict=True))
    return has_gaps and spans


def _merged_header(rows: list[list[str]]) -> list[str]:
    """One name a column from a header's rows, as cells that were merged leave them.

    A column takes its lowest name. Where columns share that, the name of their group goes before it.
    """
    names = rows[-1]
    for upper in reversed(rows[:-1]):
        if len(set(names[1:])) == 1 and all(upper[1:]):
            names = [names[0] or upper[0], *upper[1:]]
            continue
        groups = list(accumulate(upper, _filled_from_left))
        counts = Counter(names)
        names = [
            f"{group} {name}".strip() if name and counts[name] > 1 and name != group else name or over
            for name, over, group in zip(names, upper, groups, strict=True)
        ]
    return names


def _heads_header(upper: list[str], header: list[str]) -> bool:
    """Whether the row over a header names columns that it leaves blank, or tells its repeats apart."""
    if len(upper) != len(header) or len(upper) - upper.count("") < 2 or upper[0].startswith("#"):
        return False
    return len(set(_merged_header([upper, header])) - {""}) > len(set(header) - {""})


def _aligned(header: list[str], below: list[list[str]]) -> list[str]:
    """The header made as wide as the rows, where the difference has one explanation."""
    if not below:
        return header
    width = Counter(map(len, below)).most_common(1)[0][0]
    if width == len(header) + 1 and all(len(row) >= width for row in below[:-1]):
        # R's write.table gives the row names no header cell.
        return ["", *header] if any(row[-1] for row in below) else header
    return header[:width] if not any(header[width:]) else header


def _is_data(header: list[str], below: list[list[str]]) -> bool:
    """Whether the names are rather a patient's values, which must not pass into messages and reports."""
    stems = {re.sub(r"\d+", "0", row[0]) for row in [header, *below[:2]]}
    if len(stems) == 1 and below and re.search(r"\D\d", header[0]) and all(map(_is_number, header[1:])):
        return True
    # Otherwise whole numbers prove nothing: samples are often numbered.
    named = [(place, cell) for place, cell in enumerate(header[:200]) if cell and not cell.isdigit()]
    values = sum(
        _is_number(cell) or any(row[place : place + 1] == [cell] for row in below if row != header)
        for place, cell in named
    )
    return values >= 2 and values * 2 >= len(named)


def _is_units(rows: list[list[str]]) -> bool:
    """A first row with no identifier and no number, which has words over most of the numeric columns."""
    if len(rows) < 3 or any(map(_is_number, rows[0])):
        return False
    columns = list(islice(zip(*rows[:20], strict=False), 200))
    if any(column[0] and column[0] in column[1:] for column in columns):
        return False
    numeric = [column for column in columns if sum(map(_is_number, column)) * 2 > len(column)]
    words = sum(column[0] not in MISSING_MARKERS for column in numeric)
    unlabelled = rows[0][0][:1] in "([" or columns[0] in numeric
    return unlabelled and words * 2 > len(numeric) > 0


def _filled_from_left(left: str, cell: str) -> str:
    return cell or left
