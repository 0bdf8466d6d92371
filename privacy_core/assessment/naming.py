"""Files by their names: those that a pattern or a folder stands for, and the generator that each is from."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path

from privacy_core.errors import InputError

# What systems, office programs and `protect` leave beside tables.
NO_TABLE = re.compile(r"^\.|^~\$|^(thumbs\.db|desktop\.ini)$|\.certificate\.json$", re.IGNORECASE)
_EXTENSIONS = re.compile(r"(\.[a-z][a-z0-9]{1,7})?(\.gz|\.zip)?$", re.IGNORECASE)
# "ctgan_0", "ctgan seed 3"; not "noise_0.5" or "eps_1", whose numbers name another generator.
_REPLICATE = re.compile(r"[ _-]+(?:(?:seed|rep|replicate|run)[ _-]*)?\d+$", re.IGNORECASE)
# What a browser, or the dashboard, adds to the second file of one name.
_COPY = re.compile(r"[ _-]*\(\d+\)(?=\.|$)")
_PARAMETER = re.compile(r"(?:^|[ _-])(?:eps|epsilon|k|noise|sigma|epochs)[ _-]\d+$", re.IGNORECASE)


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


def distinct_name(path: Path, others: Iterable[Path]) -> str:
    """The file's name, after as many of its folders as tell it from the others."""
    parts, depth = path.absolute().parts, 1
    rivals = {each.absolute().parts for each in others} - {parts}
    while any(each[-depth:] == parts[-depth:] for each in rivals):
        depth += 1
    return Path(*parts[-depth:]).as_posix()


def _numbers_in_order(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))


def split_ending(file_name: str) -> tuple[str, str]:
    """("noise_0.5", ".csv.gz") for noise_0.5.csv.gz."""
    stem = _EXTENSIONS.sub("", file_name, count=1)
    return stem, file_name[len(stem) :]


def without_copy_number(file_name: str) -> str:
    """real.csv for "real (2).csv"."""
    return _COPY.sub("", file_name)


def generator_name(file_name: str) -> str:
    """`ctgan_0.csv`, `ctgan_1.csv` and `ctgan_1 (2).csv` are all "ctgan"."""
    stem = split_ending(without_copy_number(file_name))[0]
    return (stem if _PARAMETER.search(stem) else _REPLICATE.sub("", stem)) or stem or file_name
