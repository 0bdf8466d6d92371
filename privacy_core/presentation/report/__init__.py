"""What leaves the machine: the brief, the committee's report and the spreadsheets."""

from privacy_core.presentation.report.brief import brief_pdf
from privacy_core.presentation.report.document import document_for, render_report, report_pdf
from privacy_core.presentation.report.exports import exposed_csv, results_csv

__all__ = ["brief_pdf", "document_for", "exposed_csv", "render_report", "report_pdf", "results_csv"]
