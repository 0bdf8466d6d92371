"""Sets a document's HTML as a PDF, with Typst. It needs no browser, and writes nothing to disk."""

import re
from functools import cache

import typst

from privacy_core.assessment.steps import logger
from privacy_core.errors import name_list
from privacy_core.presentation.report.markup import asset

STAND_IN = "[see the HTML copy]"


def as_pdf(html: str) -> bytes:
    """Typst is given the body as data, so nothing that a user wrote is read as its markup.

    Text that no font here can print gives way to `STAND_IN`, with a warning.
    """
    body = html[html.index("<main") : html.index("</body>")]
    if missing := _unprintable(body):
        logger.warning("%s", font_warning(body))
        signs = f"[{re.escape(missing)}]"
        body = re.sub(f"{signs}+(?: {signs}+)*", STAND_IN, body)
    return typst.compile(asset("paper.typ").encode(), sys_inputs={"body": body}, font_paths=_fonts())


def font_warning(html: str) -> str:
    """What to tell the steward if the PDF cannot print all of this text; else nothing."""
    if not (missing := _unprintable(html)):
        return ""
    return (
        f"This machine has no font for {name_list(missing)}, so the PDF has “{STAND_IN}” in their place. "
        "Print the HTML on a computer that has one, or install one here, such as Noto, and restart."
    )


def _unprintable(text: str) -> str:
    return "".join(sign for sign in dict.fromkeys(text) if not sign.isascii() and not _has_glyph(sign))


@cache
def _has_glyph(sign: str) -> bool:
    """Typst draws an empty box without a word, except in PDF/A, which forbids one."""
    try:
        source, inputs = b"#sys.inputs.sign", {"sign": sign}
        typst.compile(source, sys_inputs=inputs, font_paths=_fonts(), pdf_standards="a-2b", timestamp=0)
    except typst.TypstError:
        return False
    return True


@cache
def _fonts() -> typst.Fonts:
    """Typst's own and the system's, which bring the other scripts."""
    return typst.Fonts()
