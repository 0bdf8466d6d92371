"""`cohort-audit verify`: the check of a file that is about to go out."""

import hashlib
from pathlib import Path
from typing import Annotated

import typer

from privacy_core.api import load_assessment
from privacy_core.cli.options import NOT_ASSESSED, SavedResult, check_paths, flag
from privacy_core.cli.terminal import say
from privacy_core.presentation.report.verification import verification


def verify(
    result: SavedResult,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file that is about to go out.")],
    approved: Annotated[
        bool, flag("--approved", "Exit with 3 unless the result records an approval of this file.")
    ] = False,
) -> None:
    check_paths([result, file], [])
    assessment = load_assessment(result)
    with file.open("rb") as content:
        found = verification(assessment, file.name, hashlib.file_digest(content, "sha256").hexdigest())
    for line in found.lines:
        say(line)
    if not (found.is_approved if approved else found.is_assessed):
        raise typer.Exit(NOT_ASSESSED)
