"""The committee's full report: one HTML file that asks the network for nothing, or a PDF."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path

from privacy_core.assessment.result import Assessment
from privacy_core.assessment.storage import settings_to_json
from privacy_core.attacks.registry import ATTACKS, COPY_CHECKS, METHODS
from privacy_core.attacks.spec import LEAK_KINDS
from privacy_core.presentation.charts.curves import how_to_read
from privacy_core.presentation.charts.view import View
from privacy_core.presentation.report import attempts, form
from privacy_core.presentation.report.brief import brief_html, brief_pdf
from privacy_core.presentation.report.chapters import chapters
from privacy_core.presentation.report.command import repeating_command
from privacy_core.presentation.report.criteria import overview
from privacy_core.presentation.report.markup import asset, templates
from privacy_core.presentation.report.paper import typeset
from privacy_core.presentation.report.paper.outline import outline
from privacy_core.presentation.report.settings import changed_settings, settings_rows
from privacy_core.stats.groups import SMALLEST_GROUP

DEFAULT_TITLE = "Privacy assessment of synthetic patient data"


def document_for(path: Path, assessment: Assessment, brief: str | None = None) -> str | bytes:
    """The full report, or the brief on the generator called `brief`: a PDF if `path` is named so, else HTML."""
    is_pdf = path.suffix.lower() == ".pdf"
    if brief is None:
        return report_pdf(assessment) if is_pdf else render_report(assessment)
    return brief_pdf(assessment, brief) if is_pdf else brief_html(assessment, brief)


def render_report(assessment: Assessment) -> str:
    """The report as HTML."""
    return _markup(assessment, *_script())


def report_pdf(assessment: Assessment) -> bytes:
    """The same report as a PDF."""
    footer = "Cohort Audit: report for the ethics committee." + (
        " Simulated data." if assessment.simulated else ""
    )
    content = outline(_markup(assessment, "", ""))
    return typeset("report.typ", {"title": _title(assessment), "footer": footer, "outline": content})


def _title(assessment: Assessment) -> str:
    return assessment.title.strip() or DEFAULT_TITLE


def _markup(assessment: Assessment, script: str, script_digest: str) -> str:
    return templates.get_template("report.html").render(
        assessment=assessment,
        title=_title(assessment),
        author=assessment.author.strip(),
        notes=assessment.notes.strip(),
        form=form,
        attempts=attempts,
        chapters=chapters(assessment),
        how_to_read=how_to_read(View(assessment)),
        smallest_group=SMALLEST_GROUP,
        overview=overview(assessment),
        kinds=LEAK_KINDS,
        specs={
            "Attacks": ATTACKS,
            "Ways to tell members from others": METHODS,
            "Checks for copies": COPY_CHECKS,
        },
        command=repeating_command(assessment),
        settings_rows=settings_rows(assessment.settings),
        changed_settings=changed_settings(assessment.settings),
        settings_file=base64.b64encode(settings_to_json(assessment.settings).encode()).decode(),
        stylesheet=asset("parts.css") + asset("report.css"),
        script=script,
        script_digest=script_digest,
    )


@cache
def _script() -> tuple[str, str]:
    """Plotly and our call to it, with the digest by which the browser knows to run this and nothing else."""
    plotly = (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
    script = f"{plotly}\n{asset('report.js')}"
    return script, base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
