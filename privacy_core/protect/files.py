"""A cohort's files as cells of text. The header and the options decide how, and never a patient's cell.

The audit's reader guesses dialects, layouts and types from the cells. Here each such guess would be a query
without noise, by which one patient changes the records of all.
"""

import codecs
import csv
import io
import re
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

import pandas as pd
from pyarrow import feather, parquet
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from privacy_core.errors import InputError, name_list
from privacy_core.names.columns import is_unnamed
from privacy_core.names.id_columns import ROW_NAME_COLUMN, SAMPLE_COLUMN, names_patient, names_sample
from privacy_core.protect.patients import cell_text
from privacy_core.tables import RawFile, ReadOptions, limits
from privacy_core.tables.formats.stats import READERS
from privacy_core.tables.formats.text import SEPARATOR_LINE, SEPARATORS
from privacy_core.tables.formats.typed import import_extra
from privacy_core.tables.formats.workbook import WORKBOOKS
from privacy_core.tables.read import explained
from privacy_core.tables.unpack import Unpacked, unpack

Row = Sequence[object]
_COMMENT = re.compile(rf"#[^{SEPARATORS}]")  # "#,age" is a header
_COMMA_NUMBER = re.compile(r"[+-]?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?([eE][+-]?\d+)?")


@dataclass(frozen=True, eq=False)
class CohortFile:
    """One file, of which only the names of the columns have been read."""

    name: str
    columns: tuple[str, ...]
    options: ReadOptions
    _rows: Callable[[], Iterator[Row]]  # from the header on
    _decimal: str  # empty where each number shows its own mark

    @property
    def is_turned(self) -> bool:
        """Genes stand in rows, and the header holds the patients."""
        return self.options.orientation == "genes_in_rows"

    def read(self, wanted: Collection[str], labels: Collection[str]) -> tuple[pd.DataFrame, int]:
        """The `wanted` columns as text, and how many rows were left out for overrunning the header.

        Numbers get a decimal point, but for the columns in `labels`.
        """
        places = {name: self.columns.index(name) for name in dict.fromkeys(self.columns) if name in wanted}
        with explained(self.name):
            if self.is_turned:
                cells, overlong = _turned(self._rows(), places.values()), 0
            else:
                cells, overlong = _upright(self._rows(), places.values())
            table = pd.DataFrame(cells, columns=list(places), dtype=object)
        if self._decimal != ".":
            for name in table.columns.difference(list(labels)):
                table[name] = table[name].map(self._with_point)
        return table, overlong

    def _with_point(self, cell: str) -> str:
        is_comma_number = (self._decimal == "," or "," in cell) and _COMMA_NUMBER.fullmatch(cell)
        return cell.replace(".", "").replace(",", ".") if is_comma_number else cell


def open_files(files: Sequence[RawFile], reading: Mapping[str, ReadOptions]) -> list[CohortFile]:
    """Reads the headers, with the options given by file name. Raises InputError for an unreadable file."""
    return [_open(file, reading.get(file.name, ReadOptions())) for file in files]


def columns_of(files: Sequence[CohortFile]) -> list[str]:
    return list(dict.fromkeys(name for file in files for name in file.columns if name))


def _open(source: RawFile, options: ReadOptions) -> CohortFile:
    with explained(source.name):
        file = unpack(source)
        separator = _separator(file, options) if file.format == "text" else ""

        def rows() -> Iterator[Row]:
            return _split(_lines(file, options), separator) if separator else _typed_rows(file, options)

        if options.orientation == "genes_in_rows":
            if any(names_patient(cell) or names_sample(cell) for cell in next(rows(), ())[1:]):
                raise InputError(
                    f"{file.name} has a column of patients, so it is a list and no matrix with genes in rows. "
                    "Save it with a row for each patient and a column for each gene of the domain."
                )
            names = [SAMPLE_COLUMN, *(cell_text(row[0]) if row else "" for row in islice(rows(), 1, None))]
        else:
            names = [cell_text(cell) for cell in next(rows(), ())]
    if not names:
        raise InputError(f"{file.name} is empty. Export the table again.")
    if is_unnamed(names[0]):
        names[0] = ROW_NAME_COLUMN
    decimal = (options.decimal or ("" if separator == ";" else ".")) if separator else "."
    return CohortFile(file.name, tuple(names), options, rows, decimal)


def _upright(rows: Iterator[Row], places: Collection[int]) -> tuple[list[list[str]], int]:
    width, cells, overlong = len(next(rows)), [], 0
    for row in rows:
        if any(map(cell_text, row[width:])):
            overlong += 1
        elif any(map(cell_text, row)):
            cells.append([cell_text(row[place]) if place < len(row) else "" for place in places])
    return cells, overlong


def _turned(rows: Iterator[Row], places: Collection[int]) -> list[list[str]]:
    header, first = next(rows), next(rows, ())
    if len(first) == len(header) + 1:  # R leaves out the corner above the row names
        header = ["", *header]
    wanted = set(places)
    kept = [row[1 : len(header)] for place, row in enumerate(chain([header, first], rows)) if place in wanted]
    return [[*map(cell_text, patient)] for patient in zip_longest(*kept, fillvalue="")]


def _all_lines(file: Unpacked, options: ReadOptions) -> Iterator[str]:
    with file.open() as stream:
        is_wide = stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    with file.open() as stream:
        encoding = options.encoding or ("utf-16" if is_wide else "utf-8-sig")
        text, size = io.TextIOWrapper(stream, encoding, errors="replace", newline=""), 0
        while line := text.readline(limits.MOST_LINE_BYTES):
            limits.check_unpacked(file.name, size := size + len(line), file.stored_bytes)
            if len(line) == limits.MOST_LINE_BYTES:
                raise InputError(f"{file.name} has a line past the limit of {len(line) / 1e6:g} MB.")
            yield line


def _lines(file: Unpacked, options: ReadOptions) -> Iterator[str]:
    """From the header on."""
    lines = _all_lines(file, options)
    if options.header_row:
        return islice(lines, options.header_row - 1, None)
    for line in lines:
        if line.strip() and not _COMMENT.match(line) and not SEPARATOR_LINE.fullmatch(line):
            return chain([line], lines)
    return lines


def _separator(file: Unpacked, options: ReadOptions) -> str:
    if options.separator:
        return options.separator
    if stated := SEPARATOR_LINE.fullmatch(next(_all_lines(file, options), "")):
        return stated[1]
    header = re.sub(r'"[^"]*"', "", next(_lines(file, options), ""))
    if options.orientation == "genes_in_rows":  # past its corner, such a header is the patients'
        return next((sign for sign in header if sign in SEPARATORS), ",")
    return max(SEPARATORS, key=header.count) if set(header) & set(SEPARATORS) else ","


def _split(lines: Iterator[str], separator: str) -> Iterator[Row]:
    """A quoted cell may run over several lines. One that is never closed spoils only its own row."""
    waiting, borrowed = deque[str](), list[str]()

    def following() -> Iterator[str]:
        while line := (waiting.popleft() if waiting else next(lines, "")):
            borrowed.append(line)
            yield line

    for line in following():
        borrowed.clear()
        if '"' not in line:
            yield line.rstrip("\r\n").split(separator)
            continue
        try:
            quoted = chain([line], following())
            yield next(csv.reader(quoted, delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            waiting.extendleft(reversed(borrowed))
            yield line.rstrip("\r\n").replace('"', "").split(separator)


def _typed_rows(file: Unpacked, options: ReadOptions) -> Iterator[Row]:
    with file.open() as stream:
        if file.format in WORKBOOKS:
            return _sheet_rows(file.name, CalamineWorkbook.from_filelike(stream), options)
        if file.format in ("Parquet", "Feather"):
            table = (parquet if file.format == "Parquet" else feather).read_table(stream)
            # As Python's own dates, one past the year 9999 would raise.
            frame = table.to_pandas(ignore_metadata=True, integer_object_nulls=True, date_as_object=False)
            frame = frame.rename(columns={"__index_level_0__": ROW_NAME_COLUMN})
        elif file.format in READERS:
            read = getattr(import_extra(file.name, "pyreadstat", "stats"), READERS[file.format])
            frame, meta = read(stream)
            for name, labels in meta.variable_value_labels.items():
                frame[name] = frame[name].map(labels).fillna(frame[name])
        else:
            raise InputError(
                f"{file.name} ({file.format}) cannot be read by its header alone, as the proof requires. "
                "Give its table as a CSV or Parquet file, with a row for each patient."
            )
    return chain([list(frame.columns)], frame.itertuples(index=False, name=None))


def _sheet_rows(name: str, book: CalamineWorkbook, options: ReadOptions) -> Iterator[Row]:
    """Of the first sheet, since which is the largest depends on the patients."""
    visible = (each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible)
    sheet = options.sheet or next(visible, book.sheet_names[0])
    if sheet not in book.sheet_names:
        raise InputError(f"{name} has no sheet {sheet}. Choose from: {name_list(book.sheet_names)}.")
    rows = book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False)
    return (row for row in rows[(options.header_row or 1) - 1 :] if any(map(cell_text, row)))
