"""Finds the files that a path, a shell-style pattern or a folder stands for."""

import glob
import os
import re
from pathlib import Path

from privacy_core.errors import InputError

# What systems, office programs and `protect` leave beside tables.
NO_TABLE = re.compile(r"^\.|^~\$|^(thumbs\.db|desktop\.ini)$|\.certificate\.json$", re.IGNORECASE)


def replicate_files(given: str | Path) -> list[Path]:
    """The file of that name, or else those in the folder or matching the pattern, with 2 before 10.

    Raises InputError if there are none.
    """
    path = Path(os.path.expanduser(given))  # noqa: PTH111 - Path's own can raise
    if path.is_dir():
        found, fault = list(path.iterdir()), f"The folder {given} holds no files."
    elif not path.exists() and glob.has_magic(str(path)):
        found = [Path(each) for each in glob.glob(str(path), recursive=True)]  # noqa: PTH207 - may be absolute
        fault = f"No file matches {given}. Check the pattern and its folder."
    else:
        return [readable(path)]
    files = [each for each in found if each.is_file() and not NO_TABLE.search(each.name)]
    if not files:
        raise InputError(fault)
    return [readable(each) for each in sorted(files, key=_numbers_in_order)]


def readable(path: Path) -> Path:
    """`path`, or InputError if it is no file that can be read."""
    if not path.exists() or path.is_dir() or not os.access(path, os.R_OK):
        raise InputError(f"{path} is not a file that can be read. Check its name and folder.")
    return path


def _numbers_in_order(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))
