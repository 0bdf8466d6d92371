"""`cohort-audit report`."""

from pathlib import Path
from typing import Annotated

import typer

from privacy_core.cli.options import check_paths, file_option
from privacy_core.cli.terminal import complain, reporting
from privacy_core.files import write_atomically


def report(
    result: Annotated[Path, typer.Argument(metavar="RESULT.json", help="A saved result.")],
    out: Annotated[Path, file_option("Where to write: a PDF if the name ends in .pdf, else HTML.")],
    brief: Annotated[
        str | None, typer.Option(metavar="GENERATOR", help="Write the two-page decision brief on this one.")
    ] = None,
    annex: Annotated[
        str | None, typer.Option(metavar="GENERATOR", help="Write the annex to its brief.")
    ] = None,
    context: Annotated[Path | None, file_option("The brief's form, as JSON.")] = None,
) -> None:
    """Writes the report, a brief or its annex from a saved result. It needs no patient data."""
    from privacy_core.api import load_assessment
    from privacy_core.assessment.storage import with_form
    from privacy_core.presentation.report import document_for
    from privacy_core.presentation.report.form import overdue

    check_paths([result, context], [out])
    assessment = with_form(load_assessment(result), context)
    with reporting():
        write_atomically(out, document_for(out, assessment, brief, annex))
    for doubt in filter(None, (assessment.outdated, overdue(assessment.context))):
        complain(f"Warning: {doubt}")
