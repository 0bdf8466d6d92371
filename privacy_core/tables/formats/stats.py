"""SPSS, Stata and SAS."""

from dataclasses import replace

from privacy_core.tables import limits
from privacy_core.tables.cells import as_text, tidy
from privacy_core.tables.formats.memory_probe import try_opening
from privacy_core.tables.formats.typed import from_pandas, import_extra, typed_grid
from privacy_core.tables.grid import Grid
from privacy_core.tables.options import ReadOptions
from privacy_core.tables.origin import words_part
from privacy_core.tables.unpack import Unpacked

READERS = {"SPSS": "read_sav", "Stata": "read_dta", "SAS": "read_sas7bdat", "SAS transport": "read_xport"}
_SHARED_TEXTS = b"<strls>GSO"


def read_stats(file: Unpacked, options: ReadOptions) -> Grid:
    read = getattr(import_extra(file.name, "pyreadstat", "stats"), READERS[file.format])
    with file.open() as stream:
        _, meta = read(stream, metadataonly=True)
        rows = meta.number_rows or 0
        limits.check_either_way(file.name, rows, meta.number_columns)
        limits.check_table_memory(file.name, cells := rows * meta.number_columns, limits.NUMBER_BYTES * cells)
        stream.seek(0)
        content = stream.read()
        if _SHARED_TEXTS in content or content.startswith(b"$FL3"):
            opening = f"import pyreadstat; pyreadstat.{READERS[file.format]}(stream)"
            try_opening(file.name, content, opening, "Shorten its long texts, or save it as CSV.")
        stream.seek(0)
        frame, meta = read(stream)
    labels = {
        name: {as_text(code): tidy(str(label)) for code, label in coded.items()}
        for name, coded in meta.variable_value_labels.items()
        if name in frame
    }
    columns, unused = [], []
    for name, column in frame.items():
        if name in labels:
            # The labels (Male, Female) are what an export of the same table holds, not their codes.
            codes = column.astype(object).map(as_text)
            column = codes.map(labels[name]).fillna(codes)
            unused += sorted(set(labels[name].values()).difference(column))
        columns.append(from_pandas(column))
    notes = words_part("the file's notes and unused value labels", [*meta.notes, *unused])
    return replace(typed_grid(file, frame.columns, columns, options), value_labels=labels, parts=notes)
