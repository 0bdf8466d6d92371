"""`cohort-audit report`."""

from pathlib import Path
from typing import Annotated

import typer

from privacy_core.cli.options import check_paths, file_option
from privacy_core.cli.terminal import complain


def report(
    result: Annotated[Path, typer.Argument(metavar="RESULT.json", help="A saved result.")],
    out: Annotated[Path, file_option("Where to write: a PDF if the name ends in .pdf, else HTML.")],
    brief: Annotated[
        str | None, typer.Option(metavar="GENERATOR", help="Write the two-page decision brief on this one.")
    ] = None,
    context: Annotated[Path | None, file_option("The brief's form, as JSON.")] = None,
) -> None:
    """Writes the committee's report, or a brief, from a saved result. It needs no patient data."""
    from privacy_core.api import load_assessment

    check_paths([result, context], [out])
    assessment = load_assessment(result)
    assessment.report(out, brief=brief, context=context)
    if assessment.outdated:
        complain(f"Warning: {assessment.outdated}")
