"""PDF without a browser. Typst sets the pages from data, so nothing that a user wrote is read as markup."""

import json
from functools import cache
from typing import Any

from privacy_core.presentation.report.markup import asset


def typeset(template: str, data: Any) -> bytes:
    """The PDF that a Typst template makes of `data`. It touches neither the disk nor the network."""
    import typst

    source = asset("paper.typ") + asset(template)
    # Half of a surrogate pair, as in a file name that is not UTF-8, would be refused.
    inputs = {"data": json.dumps(data, ensure_ascii=False).encode(errors="replace").decode()}
    return typst.compile(source.encode(), sys_inputs=inputs, font_paths=_fonts(), format="pdf")


@cache
def _fonts() -> Any:
    """Typst's own and the system's, which bring the other scripts."""
    import typst

    return typst.Fonts()
