"""SPSS, Stata and SAS."""

from privacy_core.tables import limits
from privacy_core.tables.cells import as_text, tidy
from privacy_core.tables.formats.memory_probe import try_opening
from privacy_core.tables.formats.typed import from_pandas, import_extra, typed_grid
from privacy_core.tables.grid import Grid, Reader
from privacy_core.tables.unpack import Unpacked

READERS = {"SPSS": "read_sav", "Stata": "read_dta", "SAS": "read_sas7bdat", "SAS transport": "read_xport"}
_SHARED_TEXTS = b"<strls>GSO"


def read_stats(file: Unpacked, reader: Reader) -> Grid:
    read = getattr(import_extra(file.name, "pyreadstat", "stats"), READERS[file.format])
    with file.open() as stream:
        _, meta = read(stream, metadataonly=True)
        limits.check_typed_table(file.name, meta.number_rows or 0, meta.number_columns)
        stream.seek(0)
        content = stream.read()
        if _SHARED_TEXTS in content or content.startswith(b"$FL3"):
            opening = f"import pyreadstat; pyreadstat.{READERS[file.format]}(stream)"
            try_opening(file.name, content, opening, "Shorten its long texts, or save it as CSV.")
        stream.seek(0)
        frame, meta = read(stream)
    columns, unused = [], []
    for name, column in frame.items():
        if coded := meta.variable_value_labels.get(name):
            # The labels (Male, Female) are what an export of the same table holds, not their codes.
            reader.value_labels[name] = labels = {as_text(code): tidy(str(coded[code])) for code in coded}
            codes = column.astype(object).map(as_text)
            column = codes.map(labels).fillna(codes)
            unused += sorted(set(labels.values()).difference(column))
        columns.append(from_pandas(column))
    reader.keep_words("the file's notes and unused value labels", [*meta.notes, *unused])
    reader.keep_words("the labels of the file and its variables", [meta.file_label, *meta.column_labels])
    return typed_grid(file, reader, frame.columns, columns)
