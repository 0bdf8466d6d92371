"""How much one table may hold. Each limit is checked before the memory it guards is taken."""

from privacy_core.errors import InputError, counted
from privacy_core.memory import require_memory

MOST_BYTES = 4 * 10**9
MOST_PATIENTS = 50_000
MOST_COLUMNS = 250_000
# A long table or a list of mutations, before it is made wide.
MOST_LIST_ROWS = 10**7
MOST_LIST_COLUMNS = 200
MOST_CELLS = 10**9
MOST_TEXT_CELLS = 25 * 10**6
# An archive bomb packs to about a thousandth, and is stopped long before MOST_BYTES.
MOST_PACKING = 200
_ALWAYS_UNPACKED_BYTES = 2 * 10**8
MOST_LINE_BYTES = 32 * 10**6
# A workbook is held whole in memory, at many times the size of its numbers.
MOST_WORKBOOK_BYTES = 10**9
MOST_WORKBOOK_CELLS = 25 * 10**6
NUMBER_BYTES = 8
TEXT_CELL_BYTES = 24  # a reference and its copies; equal texts are stored once


def check_bytes(name: str, size: int, *, unpacked: bool, most: int | None = None) -> None:
    most = most or MOST_BYTES
    if size > most:
        raise InputError(
            f"{name} {'unpacks to' if unpacked else 'is'} more than {most / 1e9:g} GB, the limit for one "
            "such file. Keep fewer genes, or split the patients over several files."
        )


def check_unpacked(name: str, size: int, packed: int) -> None:
    check_bytes(name, size, unpacked=True)
    if size > max(MOST_PACKING * packed, _ALWAYS_UNPACKED_BYTES):
        raise InputError(
            f"{name} unpacks to more than {MOST_PACKING} times its size, the limit for a packed file. If "
            "it really is a table, save it as plain CSV and add that."
        )


def check_shape(name: str, patients: int, columns: int) -> None:
    for count, most, noun in (
        (patients, MOST_PATIENTS, "patients"),
        (columns, MOST_COLUMNS, "columns"),
        (patients * columns, MOST_CELLS, "values"),
    ):
        if count > most:
            raise InputError(
                f"{name} holds {counted(patients, 'patient')} × {counted(columns, 'column')}, past the "
                f"limit of {most:,} {noun}. Use a smaller table or, if patients and genes are swapped, set the "
                "orientation."
            )


def check_width(name: str, columns: int) -> None:
    """For a row that is too long whichever way round the table is."""
    if columns > MOST_COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns, past the limit of {MOST_COLUMNS:,}. Keep fewer genes, such as "
            "those that vary most."
        )


def check_memory(name: str, needed_bytes: float) -> None:
    require_memory(
        needed_bytes, f"Reading {name}", "Keep fewer genes or patients, or use a machine with more memory."
    )


def check_table_memory(name: str, cells: int, held_bytes: int = 0) -> None:
    """Room for a table, beside `held_bytes` of its file, and for the copy in which its columns are checked."""
    check_memory(name, held_bytes + 2 * NUMBER_BYTES * cells)


def check_typed_table(name: str, rows: int, columns: int) -> None:
    """For a table that a library holds whole, and whose orientation is not yet known."""
    if rows > MOST_LIST_ROWS or columns > MOST_LIST_COLUMNS:
        check_shape(name, min(rows, columns), max(rows, columns))
    check_table_memory(name, rows * columns, NUMBER_BYTES * rows * columns)


def check_text_cells(name: str, count: int) -> None:
    if count > MOST_TEXT_CELLS:
        raise InputError(
            f"{name} has more than {MOST_TEXT_CELLS:,} values in columns that hold text, which is past the "
            "limit. If they should be numbers, set the decimal mark or the missing markers."
        )
