"""The HTML that the dashboard and the report share. Jinja escapes every name that goes into it."""

from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from privacy_core.presentation.charts import budgets, style
from privacy_core.presentation.wording import summary, verdicts, words

templates = Environment(
    loader=PackageLoader("privacy_core.presentation.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.globals.update(
    words=words,
    budgets=budgets,
    verdicts=verdicts,
    summary=summary,
    summary_of=summary.summary_of,
    looks=style.looks,
)


def part(macro: str, *arguments: Any) -> str:
    """One macro of parts.html."""
    return str(getattr(templates.get_template("parts.html").module, macro)(*arguments))


def asset(name: str) -> str:
    return (files("privacy_core.presentation.report") / "templates" / name).read_text(encoding="utf-8")
