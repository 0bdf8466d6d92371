"""What the commands share: exit codes, kinds of option, and the check of their files."""

import csv
import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from privacy_core.assessment.naming import readable
from privacy_core.errors import InputError

BAD_INPUT = 2
LEAK_FOUND = NOT_ASSESSED = 3
INCONCLUSIVE = 4


def option(placeholder: str, meaning: str) -> Any:
    return typer.Option(metavar=placeholder, help=meaning)


def file_option(meaning: str, *names: str) -> Any:
    return typer.Option(*names, metavar="FILE", help=meaning)


def flag(name: str, meaning: str) -> Any:
    return typer.Option(name, help=meaning)


CohortFiles = Annotated[list[Path], file_option("The cohort. Repeat it for a cohort kept in several files.")]
SettingsFile = Annotated[Path | None, file_option("Settings exported by the dashboard.", "--settings")]
SavedResult = Annotated[Path, typer.Argument(metavar="RESULT.json", help="A saved result.")]


def split_names(names: str | None) -> list[str] | None:
    """A name that holds a comma goes in double quotes."""
    if names is None:
        return None
    rows = csv.reader(io.StringIO(names), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]


def check_paths(sources: Iterable[Path | None], targets: Iterable[Path | None]) -> None:
    """Raises InputError before any work, so that a long run is not lost to a typing slip."""
    taken = {readable(path).resolve() for path in sources if path}
    for path in filter(None, targets):
        is_allowed = os.access(path if path.exists() else path.parent, os.W_OK)
        if path.is_dir() or not path.parent.is_dir() or not is_allowed:
            raise InputError(
                f"{path} cannot be written. Name a file in a folder that exists and is writable."
            )
        if path.resolve() in taken:
            raise InputError(
                f"{path} is already an input or another output of this run. Choose another name."
            )
        taken.add(path.resolve())
