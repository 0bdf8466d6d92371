"""One sheet of an xlsx, xls or ods workbook as records. The other sheets and the attachments are other parts."""

import re
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import IO

import pandas as pd
import python_calamine as calamine
from python_calamine import CalamineSheet, CalamineWorkbook

from privacy_core.errors import InputError, name_list
from privacy_core.tables import limits
from privacy_core.tables.build import build_table
from privacy_core.tables.cells import as_text, tidy
from privacy_core.tables.cells.notation import guess_notation
from privacy_core.tables.formats.memory_probe import try_opening
from privacy_core.tables.grid import HEAD_ROWS, Grid, Reader
from privacy_core.tables.layouts import find_table
from privacy_core.tables.options import ReadOptions
from privacy_core.tables.origin import FilePart, words_frame
from privacy_core.tables.rows import CELL, Record, Records
from privacy_core.tables.unpack import Unpacked

WORKBOOKS = ("xlsx", "xls", "ods")
_OPEN_ALL_SHEETS = """
from python_calamine import CalamineWorkbook
book = CalamineWorkbook.from_filelike(stream)
sheets = []
for name in book.sheet_names:
    with contextlib.suppress(Exception):
        sheets.append(book.get_sheet_by_name(name, load_merged_cells={merged}))
"""
# Members of the workbook's archive that keep a copy of the cells that they were made from, or show them.
_UNSEARCHED = {
    "a pivot table's own copy of its data": r"xl/(pivotCache|model)/",
    "the values kept from a linked workbook": r"xl/externalLinks/",
    "a chart": r"xl/charts/",
    "an embedded object": r"xl/embeddings/|Object \d+",
    "a picture": r"xl/media/|Pictures/.",
}
_COMMENTS = re.compile(r"xl/(comments|threadedComments/|drawings/drawing)[\w/]*\.xml")
_ODS_COMMENT = re.compile(rb"<office:annotation[ >].*?</office:annotation>", re.DOTALL)


def read_workbook(file: Unpacked, reader: Reader) -> Grid:
    with file.open() as stream:
        attachments = [] if file.format == "xls" else _attachments(file, stream)
        stream.seek(0)
        way_out = "Delete stray cells far from the table and long texts in many cells, or save it as CSV."
        try_opening(file.name, stream.read(), _OPEN_ALL_SHEETS.format(merged=_tells_merged(file)), way_out)
    book, chosen = _open(file), reader.options.sheet
    listed = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in listed)
    if chosen is not None and chosen not in names:
        raise reader.error(f"has no sheet {chosen}. Choose from: {name_list(names)}.")
    visible = [sheet.name for sheet in listed if sheet.visible == calamine.SheetVisibleEnum.Visible]
    candidates = (_sheet(file, book, name) for name in ([chosen] if chosen else visible or names))
    # The largest, as notes or a code book often come first.
    sheet = max(candidates, key=lambda sheet: sheet.height * sheet.width)
    if not sheet.height:
        raise reader.error("is empty. Export the table again, or choose another sheet.")
    reader.understood |= {"sheet": sheet.name, "sheets": names}
    if len(visible) > 1 and chosen is None:
        reader.warn(
            f"has {len(visible)} sheets, and only the largest, {sheet.name}, was read. "
            "Choose the sheet if that is the wrong one."
        )
    for name in names:
        if name != sheet.name:
            where = f"the {'sheet' if name in visible else 'hidden sheet'} “{name}”"
            reader.parts.append(FilePart(where, partial(_other_sheet, file, name)))
    reader.parts += attachments
    reader.keep_words("the names of the sheets", book.sheet_names)
    return find_table(reader, _records(file, sheet, reader))


def _open(file: Unpacked) -> CalamineWorkbook:
    with file.open() as stream:
        try:
            return CalamineWorkbook.from_filelike(stream)
        except calamine.PasswordError:
            raise InputError(f"{file.name} is protected by a password. Save a copy without one.") from None


def _tells_merged(file: Unpacked) -> bool:
    """Whether calamine can say which cells are merged. Asked about an ods file, it raises."""
    return file.format != "ods"


def _sheet(file: Unpacked, book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=_tells_merged(file))
        if sheet.height * sheet.width <= limits.MOST_WORKBOOK_CELLS:
            return sheet
    except calamine.CalamineError as error:
        if "limit" not in str(error):  # calamine's own, which is higher
            raise
    raise InputError(
        f"{file.name} has a sheet that spans more than {limits.MOST_WORKBOOK_CELLS:,} cells, the limit for a "
        "workbook. Delete any stray cells far from the table, or save it as CSV."
    )


def _records(file: Unpacked, sheet: CalamineSheet, reader: Reader) -> Records:
    # Only numbers that were stored as text can have a decimal comma.
    typed = [[tidy(c) for c in row if isinstance(c, str)] for row in islice(_rows(file, sheet), HEAD_ROWS)]
    notation, doubts = guess_notation(file.name, typed, None, reader.options.decimal)
    reader.warnings += doubts

    def text(value: object) -> str:
        if isinstance(value, float):
            return repr(value).removesuffix(".0").replace(".", notation.decimal)
        return as_text(value)

    def every() -> Iterator[Record]:
        for number, row in enumerate(_rows(file, sheet), 1):
            yield number, CELL.join(map(text, row))

    return Records(every, sheet.height, notation)


def _rows(file: Unpacked, sheet: CalamineSheet) -> Iterator[list[object]]:
    """A cell that is merged over several rows stands in each of them."""
    if not sheet.start:
        return
    merged_down: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if _tells_merged(file) else ():
        if bottom > top and 0 <= left - sheet.start[1] < sheet.width:
            merged_down.setdefault(top, []).append((left - sheet.start[1], bottom))
    reaching: dict[int, tuple[int, object]] = {}
    for number, cells in enumerate(sheet.iter_rows()):
        row: list[object] = list(cells)
        reaching = {place: each for place, each in reaching.items() if each[0] >= number}
        for place, (_, value) in reaching.items():
            row[place] = value if row[place] == "" else row[place]
        reaching |= {place: (bottom, row[place]) for place, bottom in merged_down.get(number, ())}
        yield row


def _other_sheet(file: Unpacked, name: str) -> pd.DataFrame:
    """As a table if it is one, or else as it stands."""
    new_reader = partial(Reader, file.name, ReadOptions())
    records = _records(file, _sheet(file, _open(file), name), new_reader())
    try:
        return build_table(new_reader, partial(find_table, records=records)).frame
    except InputError:
        return records.as_frame()


def _attachments(file: Unpacked, stream: IO[bytes]) -> list[FilePart]:
    archive = zipfile.ZipFile(stream)
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.check_bytes(file.name, unpacked, unpacked=True, most=limits.MOST_WORKBOOK_BYTES)
    limits.check_unpacked(file.name, unpacked, file.stored_bytes)
    members = archive.namelist()
    parts = [
        FilePart(what) for what, start in _UNSEARCHED.items() if any(re.match(start, m) for m in members)
    ]
    if file.format == "ods" or any(map(_COMMENTS.fullmatch, members)):
        parts.append(FilePart("the workbook's comments and text boxes", partial(_comments, file)))
    return parts


def _comments(file: Unpacked) -> pd.DataFrame:
    with file.open() as stream:
        archive = zipfile.ZipFile(stream)
        if file.format == "ods":
            marked_up = _ODS_COMMENT.findall(archive.read("content.xml"))
        else:
            marked_up = [archive.read(name) for name in archive.namelist() if _COMMENTS.fullmatch(name)]
    return words_frame(text for each in marked_up for text in re.split(r"<[^>]*>", each.decode()))
