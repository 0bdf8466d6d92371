"""Writes docs/settings.md from the fields of `Settings` and the attacks' specs: python -m tests.settings_page"""

import json
from pathlib import Path
from typing import Annotated, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from privacy_core.assessment.storage import FORMAT_VERSION
from privacy_core.presentation.report.settings import SPECS
from privacy_core.second_opinion.opinion import MOST_CELLS
from privacy_core.settings import ABOUT, QUICK, TABS, Settings, bounds_in_words, explanation

PAGE = Path(__file__).resolve().parents[1] / "docs" / "settings.md"
EXAMPLE = {"format_version": FORMAT_VERSION, "seed": 7, "proportions": [0.125, 1], "neighbours": 3}

_TEXT = """\
# Settings

<!-- Made by `python -m tests.settings_page` from privacy_core/settings.py. Edit those, not this page. -->

Most assessments need only the defaults. This settings file changes three of them:

```json
{example}
```

Load it under **Save or load settings and roles** on the Attacks page, or give it as `--settings FILE`. Python takes
the same fields, as in `Settings(seed=7)`. Shares are fractions, so 0.05 is 5%. Every field is public.

The dashboard's **Quick** choice sets {quick}.
The dashboard starts with `anonymeter` at `slice`, and so does the command when it writes a report.
Its `full` protocol declines tables of over {most_cells:,} cells.

{fields}

## Attacks

{attacks}

## Membership methods

{membership_methods}
"""
_HEADINGS = {
    "Under Advanced settings": TABS,
    "On the Data and Columns pages": ("Data", "Columns"),
    "In the settings file": ("file",),
}


def _table(header, rows):
    lines = [" | ".join(row) for row in (header, ["---"] * len(header), *rows)]
    return "\n".join(f"| {line} |" for line in lines)


def _code(value):
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _allowed(kind):
    """The bounds, words and keys that a type names, however deeply."""
    if isinstance(kind, FieldInfo):
        return [*filter(None, [bounds_in_words(kind.metadata)]), *_allowed(kind.annotation)]
    if get_origin(kind) is Literal:
        return [" or ".join(map(_code, get_args(kind)))]
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        keys = {name: ", ".join(_allowed(field)) for name, field in kind.model_fields.items()}
        return [", ".join(f"`{name}` ({rule})" if rule else f"`{name}`" for name, rule in keys.items())]
    if get_origin(kind) is Annotated:
        return _allowed(FieldInfo.from_annotation(kind))
    return [rule for part in get_args(kind) for rule in _allowed(part)]


def _row(name):
    field, about = Settings.model_fields[name], ABOUT[name]
    default = about.unset if field.default in (None, (), {}) else _code(field.default)
    allowed = "; ".join(_allowed(field))
    if name in SPECS:
        default, allowed = "All", f"[See below](#{name.replace('_', '-')})"
    return [f"`{name}`", f"**{about.label}.** {explanation(name)}", default, allowed]


def settings_page():
    header = ["Field", "Meaning", "Default", "Allowed"]
    fields = [
        f"## {heading}\n\n" + _table(header, [_row(name) for name in ABOUT if ABOUT[name].place in places])
        for heading, places in _HEADINGS.items()
    ]
    specs = {
        field: _table(
            ["Name", "Title", "What the attacker does"],
            [[f"`{name}`", spec.title, spec.sentence] for name, spec in each.items()],
        )
        for field, each in SPECS.items()
    }
    quick = ", ".join(f"`{name}` to {_code(value)}" for name, value in QUICK.items())
    return _TEXT.format(
        example=json.dumps(EXAMPLE), quick=quick, most_cells=MOST_CELLS, fields="\n\n".join(fields), **specs
    )


if __name__ == "__main__":
    PAGE.write_text(settings_page(), encoding="utf-8")
