"""`cohort-audit verify`."""

import hashlib
from pathlib import Path
from typing import Annotated

import typer

from privacy_core.cli.options import NOT_ASSESSED, check_paths
from privacy_core.cli.terminal import say


def verify(
    result: Annotated[Path, typer.Argument(metavar="RESULT.json", help="A saved result.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file that is about to go out.")],
    approved: Annotated[
        bool,
        typer.Option("--approved", help="Exit with 3 unless the result records an approval of this file."),
    ] = False,
) -> None:
    """Tells whether a file is the approved one, with its conditions. Exits with 3 if it was not assessed."""
    from privacy_core.api import load_assessment
    from privacy_core.presentation.report.verification import verification

    check_paths([result, file], [])
    assessment = load_assessment(result)
    with file.open("rb") as content:
        found = verification(assessment, file.name, hashlib.file_digest(content, "sha256").hexdigest())
    for line in found.lines:
        say(line)
    if not (found.is_approved if approved else found.is_assessed):
        raise typer.Exit(NOT_ASSESSED)
