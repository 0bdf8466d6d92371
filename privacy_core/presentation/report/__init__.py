"""What leaves the machine: the brief, its annex and the spreadsheets."""

from pathlib import Path

from privacy_core.assessment.result import Assessment
from privacy_core.errors import InputError
from privacy_core.presentation.report.annex import render_report
from privacy_core.presentation.report.brief import brief_html
from privacy_core.presentation.report.exports import exposed_csv, results_csv
from privacy_core.presentation.report.pdf import as_pdf

__all__ = ["as_pdf", "brief_html", "document_for", "exposed_csv", "render_report", "results_csv"]


def document_for(
    path: Path, assessment: Assessment, brief: str | None = None, annex: str | None = None
) -> str | bytes:
    """The brief or the annex on a generator, or else the report on all: a PDF if `path` is named so, or HTML."""
    if brief is not None and annex is not None:
        raise InputError("The brief and its annex are two files. Ask for one at a time.")
    html = render_report(assessment, annex) if brief is None else brief_html(assessment, brief)
    return as_pdf(html) if path.suffix.lower() == ".pdf" else html
