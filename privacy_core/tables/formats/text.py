"""Delimited text as records: one string a row, whatever the encoding, separator and quoting."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

import chardet

from privacy_core.errors import InputError
from privacy_core.tables import limits
from privacy_core.tables.grid import Grid, Reader
from privacy_core.tables.layouts import find_table
from privacy_core.tables.rows import CELL, Record, Records
from privacy_core.tables.unpack import BLOCK_BYTES, Unpacked

# A table has too few words to tell code pages apart (µg passes for Cyrillic), so the others are set.
_ENCODINGS = {
    **dict.fromkeys(("ascii", "utf-8", "utf-8-sig"), "utf_8"),
    **{"utf-16": "utf_16", "utf-16-le": "utf_16_le", "utf-16-be": "utf_16_be", "cp1252": "cp1252"},
}
SEPARATORS = "\t;|,"
# Excel takes the separator from such a first line.
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[\r\n]+')


def read_text(file: Unpacked, reader: Reader) -> Grid:
    return find_table(reader, text_records(file, reader))


def text_records(file: Unpacked, reader: Reader) -> Records:
    filled_lines, size = _survey(file)
    encoding = reader.options.encoding or _encoding(file, size)

    def lines() -> Iterator[str]:
        with file.open() as stream:
            try:
                for line in io.TextIOWrapper(stream, encoding):
                    # Fixed-width exports pad with NUL, and files pasted end to end keep their BOMs.
                    yield (line.replace("\0", "") if "\0" in line else line).lstrip("\ufeff")
            except UnicodeError:
                raise reader.error(
                    f"is cut short or is not all {encoding} text. Save it again as CSV UTF-8."
                ) from None

    separator = reader.options.separator or _separator(_head(lines()))
    if not reader.options.encoding and not encoding.startswith("utf"):
        reader.warn(
            f"is not Unicode text and was read as {encoding}. If accented letters look wrong, set the "
            "encoding (cp1250, cp1251, cp932 and so on) or save it as CSV UTF-8."
        )
    reader.understood |= {"separator": separator, "encoding": encoding}
    return Records(lambda: _records(file.name, lines(), separator), filled_lines)


def _survey(file: Unpacked) -> tuple[int, int]:
    """Counts the lines that hold something, and the bytes, in constant memory."""
    size = lines = filled = 0
    with file.open() as stream:
        while block := stream.read(BLOCK_BYTES):
            block += stream.readline(limits.MOST_LINE_BYTES)
            limits.check_unpacked(file.name, size := size + len(block), file.stored_bytes)
            rows = block.splitlines()
            lines += len(rows)
            filled += sum(1 for row in rows if row.lstrip(b" \t,;\0"))
            if max(map(len, rows)) > limits.MOST_LINE_BYTES:
                raise InputError(
                    f"{file.name} is not a table: it has a line past the limit of "
                    f"{limits.MOST_LINE_BYTES / 1e6:g} MB."
                )
            if lines > limits.MOST_LIST_ROWS:
                raise InputError(
                    f"{file.name} has too many rows: the limits are {limits.MOST_PATIENTS:,} patients, "
                    f"{limits.MOST_COLUMNS:,} genes, and {limits.MOST_LIST_ROWS:,} rows of a long table. "
                    "Use a smaller table."
                )
    return filled, size


def _encoding(file: Unpacked, size: int) -> str:
    limits.check_memory(file.name, size)
    with file.open() as stream:
        content = stream.read(size)
    found = chardet.detect(content, max_bytes=size, include_encodings=_ENCODINGS, compat_names=False)
    if found["encoding"] is None:
        raise InputError(
            f"{file.name} is not text, nor a table in a format that can be read. "
            "Save it as CSV UTF-8, or set its encoding."
        )
    return _ENCODINGS[found["encoding"]]


def _head(lines: Iterator[str]) -> list[str]:
    head: list[str] = []
    size = 0
    for line in islice(filter(str.strip, lines), 100):
        head.append(line)
        size += len(line)
        if size > BLOCK_BYTES and len(head) >= 8:
            break
    return head


def _separator(head: list[str]) -> str:
    """The separator that cuts the most lines into the same number of cells.

    No library serves. csv.Sniffer misses it in GCT and featureCounts files. CleverCSV takes 2 to 10 s on the
    first rows of 40,934 columns, where this takes 0.03 s, and misses it in narrow tables with a title or a note.
    """
    if head and (stated := SEPARATOR_LINE.fullmatch(head[0])):
        return stated[1]
    if head and head[0].startswith("!Series_"):
        return "\t"
    text = re.sub(r'"[^"]*"', "q", "".join(line for line in head if not line.startswith("#")))
    lines = text.splitlines()
    scores = {}
    for separator in SEPARATORS:
        widths = Counter(line.count(separator) for line in lines)
        if found := [(count, width) for width, count in widths.items() if width]:
            scores[separator] = max(found)
    only_decimal_commas = not re.search(r",(?:(?!\d)|(?<!\d,))", text)
    if only_decimal_commas and (len(scores) > 1 or all(" " in line for line in lines)):
        scores.pop(",", None)
    best = max(scores, key=scores.__getitem__, default=None)
    if best and scores[best][0] * 2 >= len(lines):
        return best
    return " " if all(" " in line.strip() for line in lines[len(lines) // 2 :]) else best or ","


def _records(name: str, lines: Iterator[str], separator: str) -> Iterator[Record]:
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if number == 1 and SEPARATOR_LINE.fullmatch(line):
            continue
        if separator == " ":
            line = line.strip() + "\n"
        if '"' not in line:
            yield number, _split(line.rstrip("\n"), separator)
            continue
        if separator in " \t":
            # R's write.table escapes a quotation mark with a backslash.
            line = line.replace('\\"', '""')
        # Quotes seldom reach past the clinical columns, and only that part needs the slow parser.
        open_ended = line.count('"') % 2 == 1
        cut = -1 if open_ended else line.find(separator, line.rfind('"'))
        quoted = chain([line], (more for _, more in numbered)) if cut < 0 else iter([line[:cut]])
        try:
            cells = next(csv.reader(quoted, delimiter=separator, skipinitialspace=True, strict=open_ended))
        except csv.Error:
            raise InputError(
                f"{name} has a quotation mark in row {number:,} that is never closed, or is cut short there. "
                "Mend that row, or export the table again."
            ) from None
        if cut >= 0:
            cells.append(_split(line[cut + 1 :].rstrip("\n"), separator))
        yield number, CELL.join(cells)


def _split(line: str, separator: str) -> str:
    return CELL.join(line.split()) if separator == " " else line.replace(separator, CELL)
