"""How one file is read: what a user can overrule, and what was understood."""

import io
from typing import Literal

from pydantic import Field, field_validator

from privacy_core.values import Frozen


class ReadOptions(Frozen):
    """Each field left at None is worked out from the file.

    An `identifier` of "" says that there is none. `missing_markers` replace the usual ones.
    """

    orientation: Literal["patients_in_rows", "genes_in_rows"] | None = None
    separator: str | None = Field(default=None, pattern=r'^[^"\r\n]$')
    decimal: Literal[".", ","] | None = None
    header_row: int | None = Field(default=None, ge=1)
    sheet: str | None = None
    identifier: str | None = None
    missing_markers: tuple[str, ...] | None = None
    encoding: str | None = None

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, encoding: str | None) -> str | None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
        except LookupError:
            raise ValueError("no text encoding has that name") from None
        return encoding


class Reading(ReadOptions):
    """What was understood of a file. A field is None where the format has no such thing."""

    format: str = ""
    sheets: tuple[str, ...] = ()
