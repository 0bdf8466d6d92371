"""Tells a file's format by its first bytes, and opens it through gzip or zip without touching the disk."""

import gzip
import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from privacy_core.errors import InputError
from privacy_core.tables.limits import MOST_PATIENTS, check_bytes, check_memory, check_unpacked
from privacy_core.tables.model import RawFile

BLOCK_BYTES = 1 << 20
Opener = Callable[[], AbstractContextManager[Any]]

_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "xls": rb"\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1[\x00-\x08\x15-\x1f]",
    "Feather": rb"ARROW1\0",
    "h5ad": rb"\x89HDF",
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01\0",
    "SAS": rb"\0{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
}
_RUNS_CODE = ", which can run code when it is opened and so is never read"
_REFUSED = {
    f"a pickle{_RUNS_CODE}": rb"\x80[\x02-\x05]|\(dp\d+\n|\(lp\d+\n|c(copy_reg|pandas\.|numpy\.)[\w.]*\n",
    f"an R data file{_RUNS_CODE}": rb"RD[XA][23]\n|X\n\0\0\0",
    "an archive of a kind other than gzip or zip": rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\(\xb5/\xfd"
    rb"|.{257}ustar[\0 ]",
    "a Feather file of version 1, which Arrow has deprecated and cannot read safely": rb"FEA1\0",
    "a Matrix Market file, a sparse matrix without the names of its genes and samples": rb"(?i:%%?MatrixMarket)",
    "a PDF": rb"%PDF-",
    "a web page or XML": rb"(?i:(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table))",
    "JSON": rb'\s*(\[\s*)?\{\s*"',
    "a Git LFS pointer to a file that was not fetched": rb"version https://git-lfs",
}


@dataclass(frozen=True)
class Unpacked:
    """A file's content, which can be opened any number of times."""

    name: str
    format: str
    open: Opener
    stored_bytes: int
    entries: tuple[str, ...] = field(default=(), repr=False)  # the paths in the zip that it is, or came in


def open_source(source: RawFile) -> io.BytesIO | io.BufferedReader:
    return io.BytesIO(source.content) if isinstance(source.content, bytes) else source.content.open("rb")


def unpack(source: RawFile) -> Unpacked:
    """The file's content. Its format is "zip" only for an archive of several files."""
    name = source.name
    with open_source(source) as stream:
        check_bytes(name, stored := stream.seek(0, io.SEEK_END), unpacked=False)
    outer = _identify(name, lambda: open_source(source), stored)
    if outer.format not in ("gzip", "zip"):
        return outer
    if outer.format == "zip":
        with outer.open() as stream:
            members = _members(outer, opened := zipfile.ZipFile(stream))
        outer = replace(outer, entries=tuple(opened.namelist()))
        if len(members) > 1:
            return outer

    @contextmanager
    def open_inner() -> Iterator[Any]:
        with (
            outer.open() as packed,
            gzip.open(packed)
            if outer.format == "gzip"
            else zipfile.ZipFile(packed).open(members[0]) as inner,
        ):
            yield inner

    inner = replace(_identify(name, open_inner, stored), entries=outer.entries)
    if inner.format in ("gzip", "zip"):
        raise InputError(f"{name} holds another archive. Unpack it, and add the table inside.")
    if inner.format == "text":
        return inner
    with open_inner() as stream:
        size = 0
        while block := stream.read(BLOCK_BYTES):
            check_unpacked(name, size := size + len(block), stored)
    check_memory(name, size)

    def in_memory() -> io.BytesIO:
        # The other formats are read out of order, which a packed stream does badly.
        with open_inner() as stream:
            return io.BytesIO(stream.read())

    return replace(inner, open=in_memory)


def members_of(archive: Unpacked) -> list[RawFile]:
    """A zip's files under their own names, with their folders where two have the same."""
    with archive.open() as stream:
        opened = zipfile.ZipFile(stream)
        members = _members(archive, opened)
        size = sum(member.file_size for member in members)
        check_unpacked(archive.name, size, archive.stored_bytes)
        check_memory(archive.name, size)
        contents = [opened.read(member) for member in members]
    # A gzip file ends with its unpacked size.
    size += sum(int.from_bytes(content[-4:], "little") for content in contents if content[:2] == b"\x1f\x8b")
    check_unpacked(archive.name, size, archive.stored_bytes)
    paths = [PurePosixPath(member.filename) for member in members]
    counts = Counter(path.name for path in paths)
    names = [path.name if counts[path.name] == 1 else str(path) for path in paths]
    return list(map(RawFile, names, contents))


def _identify(name: str, opener: Opener, stored_bytes: int) -> Unpacked:
    with opener() as stream:
        start = stream.read(512)
        if not start:
            raise InputError(f"{name} is empty. Export the table again.")
        for what, signature in _REFUSED.items():
            if re.match(signature, start, re.DOTALL):
                raise InputError(f"{name} is {what}. Save the table as CSV or Parquet.")
        found = next((kind for kind, mark in _SIGNATURES.items() if re.match(mark, start)), "text")
        if found == "zip" and not isinstance(stream, gzip.GzipFile):
            members = set(zipfile.ZipFile(stream).namelist())
            if members & {"xl/workbook.xml", "xl/workbook.bin"}:
                found = "xlsx"
            elif {"mimetype", "content.xml"} <= members:
                found = "ods"
    return Unpacked(name, found, opener, stored_bytes)


def _members(archive: Unpacked, opened: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    name, files = archive.name, [member for member in opened.infolist() if not member.is_dir()]
    if len(files) > MOST_PATIENTS:
        raise InputError(f"{name} holds {len(files):,} files, past the limit of {MOST_PATIENTS:,}.")
    if any(member.flag_bits & 1 for member in files):
        raise InputError(f"{name} is protected by a password. Unpack it, and add the table inside.")
    members = [member for member in files if not _is_litter(opened, member)]
    if not members:
        raise InputError(f"{name} is empty. Export the table again.")
    check_bytes(name, sum(member.file_size for member in members), unpacked=True)
    return members


def _is_litter(opened: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    """What macOS and Windows leave in a folder. A table under such a name is still a table."""
    if not PurePosixPath(member.filename).name.startswith((".", "Thumbs.db")):
        return False
    with opened.open(member) as stream:
        start = stream.read(4)
    return start[:1] in (b"", b"\0") or (member.filename.endswith("Thumbs.db") and start[:1] == b"\xd0")
