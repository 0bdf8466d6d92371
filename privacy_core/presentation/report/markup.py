"""The HTML of the dashboard and of the documents. Jinja escapes every name that goes into it."""

import re
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from privacy_core.presentation.charts import style
from privacy_core.presentation.wording import budgets, summary, verdicts, words

# Control characters, and half of a surrogate pair, as in a file name that is not UTF-8.
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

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
templates.filters["cut"] = lambda text, longest: text if len(text) <= longest else f"{text[: longest - 1]}…"


def part(macro: str, *arguments: Any) -> str:
    """One macro of parts.html."""
    return str(getattr(templates.get_template("parts.html").module, macro)(*arguments))


def asset(name: str) -> str:
    return (files("privacy_core.presentation.report") / "templates" / name).read_text(encoding="utf-8")


def document(template: str, **content: Any) -> str:
    """The brief or the annex. Its body is also well-formed XML, from which the PDF is set."""
    return _NOT_IN_XML.sub(" ", templates.get_template(template).render(content, style=asset("paper.css")))
