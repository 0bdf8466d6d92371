"""The one reader behind the dashboard, the command line and Python."""

import hashlib
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
from pydantic import ValidationError

from privacy_core.errors import InputError
from privacy_core.memory import reserving_memory
from privacy_core.tables.build import build_table
from privacy_core.tables.combine.archive import archive_table
from privacy_core.tables.combine.join import join_files
from privacy_core.tables.formats import open_grid
from privacy_core.tables.grid import Reader
from privacy_core.tables.limits import MOST_BYTES
from privacy_core.tables.model import LoadedTable, RawFile
from privacy_core.tables.options import ReadOptions
from privacy_core.tables.origin import FilePart, words_frame
from privacy_core.tables.unpack import members_of, open_source, unpack

File = str | os.PathLike[str] | IO[bytes]


def read_table(path_or_paths: File | Sequence[File], **options: Any) -> pd.DataFrame:
    """Reads a table in any supported form.

    Args:
        path_or_paths: A path or a binary file, or a list of them to be stacked or joined by identifier.
        **options: What to overrule in each file: `orientation`, `separator`, `decimal`, `header_row`, `sheet`,
            `identifier`, `missing_markers`, `encoding`.

    Returns:
        A DataFrame with patients in rows. Its `attrs` let `assess` search the files' other sheets and parts.
        Warnings go to the `privacy_core` logger.

    Raises:
        InputError: A file cannot be read, is past a limit, or does not fit the others.
    """
    try:
        chosen = ReadOptions(**options)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"The option {problem['loc'][0]} cannot be used. {problem['msg']}.") from None
    files: Any = path_or_paths if isinstance(path_or_paths, list | tuple) else [path_or_paths]
    table = join_files([read_file(_source(file), chosen) for file in files])
    for warning in table.warnings:
        logging.getLogger("privacy_core").warning(warning)
    return table.frame


def read_file(source: RawFile, options: ReadOptions | None = None) -> LoadedTable:
    """Reads one file in any supported form. Raises `InputError`, whose message holds none of its values."""
    return _read(source, options or ReadOptions(), in_archive=False)


def split_archive(source: RawFile) -> list[RawFile]:
    """The files in a zip of several; any other file alone. Raises `InputError` for a zip past the limits."""
    with explained(source.name):
        with open_source(source) as stream:
            if stream.read(2) != b"PK":
                return [source]
        file = unpack(source)
        return members_of(file) if file.format == "zip" else [source]


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Holds the memory for reading a file, and turns whatever goes wrong into an `InputError`."""
    try:
        with reserving_memory():
            yield
        return
    except InputError:
        raise
    except MemoryError:
        cause = "does not fit in this machine's memory. Keep fewer genes, or use a larger machine"
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        cause = f"cannot be opened: {error.strerror}"
    except Exception as error:
        # Each library fails in its own way on a damaged file, and its message may quote a patient's value.
        cause = f"is damaged or cut short ({type(error).__name__}). Copy or export it again"
    finally:
        pa.default_memory_pool().release_unused()
    raise InputError(f"{name} {cause}.") from None


def _read(source: RawFile, options: ReadOptions, *, in_archive: bool) -> LoadedTable:
    with explained(source.name):
        file = unpack(source)
        with open_source(source) as stream:
            sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
        if file.format != "zip":
            folder = source.content.resolve().parent.name if isinstance(source.content, Path) else ""
            table = build_table(partial(Reader, file.name, options, folder), partial(open_grid, file), sha256)
        elif in_archive:
            raise InputError(f"{file.name} is an archive within an archive. Unpack it, and add the tables.")
        else:
            read = partial(_read, options=options, in_archive=True)
            table = archive_table(file.name, members_of(file), read, sha256)
    if not file.entries:
        return table
    names = FilePart("the names of the archive's files", partial(words_frame, file.entries), is_wording=True)
    return replace(table, origin=replace(table.origin, parts=(*table.origin.parts, names)))


def _source(file: File) -> RawFile:
    if isinstance(file, str | os.PathLike):
        return RawFile(Path(file).name, Path(file).expanduser())
    name = Path(str(getattr(file, "name", "table"))).name
    if not isinstance(file.read(0), bytes):
        raise InputError(f'{name} is open as text. Open it with mode "rb", or give its path.')
    blocks: list[bytes] = []
    while len(blocks) << 20 <= MOST_BYTES and (block := file.read(1 << 20)):
        blocks.append(block)
    return RawFile(name, b"".join(blocks))
