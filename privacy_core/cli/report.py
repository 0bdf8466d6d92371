"""`cohort-audit report`: a document from a saved result."""

from pathlib import Path
from typing import Annotated

from privacy_core.api import load_assessment
from privacy_core.assessment.storage import with_form
from privacy_core.cli.options import SavedResult, check_paths, file_option, option
from privacy_core.cli.progress import reporting
from privacy_core.cli.terminal import complain
from privacy_core.files import write_atomically
from privacy_core.presentation.report import document_for
from privacy_core.presentation.report.form import overdue


def report(
    result: SavedResult,
    out: Annotated[Path, file_option("Where to write: a PDF if the name ends in .pdf, else HTML.")],
    brief: Annotated[
        str | None, option("GENERATOR", "Write the two-page decision brief on this one.")
    ] = None,
    annex: Annotated[str | None, option("GENERATOR", "Write the annex to its brief.")] = None,
    context: Annotated[Path | None, file_option("The brief's form, as JSON.")] = None,
) -> None:
    check_paths([result, context], [out])
    assessment = with_form(load_assessment(result), context)
    with reporting():
        write_atomically(out, document_for(out, assessment, brief, annex))
    for doubt in filter(None, (assessment.outdated, overdue(assessment.context))):
        complain(f"Warning: {doubt}")
