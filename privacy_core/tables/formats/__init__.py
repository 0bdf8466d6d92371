"""A file a format. Each brings a file's content to a Grid."""

from privacy_core.tables.formats.arrow import read_arrow
from privacy_core.tables.formats.h5ad import read_h5ad
from privacy_core.tables.formats.stats import READERS, read_stats
from privacy_core.tables.formats.text import read_text
from privacy_core.tables.formats.workbook import WORKBOOKS, read_workbook
from privacy_core.tables.grid import Grid, Reader
from privacy_core.tables.unpack import Unpacked

_FORMATS = {
    "text": read_text,
    **dict.fromkeys(WORKBOOKS, read_workbook),
    **dict.fromkeys(("Parquet", "Feather"), read_arrow),
    "h5ad": read_h5ad,
    **dict.fromkeys(READERS, read_stats),
}


def open_grid(file: Unpacked, reader: Reader) -> Grid:
    """The file's table as it is stored: not yet turned, widened or typed."""
    reader.understood["format"] = file.format
    return _FORMATS[file.format](file, reader)
