"""Files as stewards keep them, read into DataFrames with patients in rows."""

from privacy_core.tables.combine.join import join_files
from privacy_core.tables.combine.stack import are_stacked
from privacy_core.tables.model import LoadedTable, RawFile
from privacy_core.tables.options import ReadOptions
from privacy_core.tables.read import read_file, read_table, split_archive
from privacy_core.tables.written import written_rows

__all__ = [
    "LoadedTable",
    "RawFile",
    "ReadOptions",
    "are_stacked",
    "join_files",
    "read_file",
    "read_table",
    "split_archive",
    "written_rows",
]
