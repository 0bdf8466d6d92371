"""Keeps patients out of an Assessment: file names, column names and settings can quote them."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import cast

from pydantic import BaseModel

from privacy_core.assessment.result import Assessment
from privacy_core.names.identifiers import masked
from privacy_core.study.model import Study
from privacy_core.tables.missing import MISSING_MARKERS

# A steward picks words for "missing" from the table's own cells, where one may be a remark about a patient.
_HARMLESS_MARKERS = {
    *(marker.casefold() for marker in MISSING_MARKERS),
    *("unknown", "unk", "missing", "none", "not done", "not known", "not available", "not applicable"),
    *("not reported", "not recorded", "nd", "n.d.", "n.a.", "nk", "?", "-", "-1", "-9", "-99", "-999", "999"),
    *("-9999", "9999"),
}
# A shorter identifier, such as 7, turns up in file names by chance.
_SHORTEST_TELLING = 3
_SPACES_IN_A_SENTENCE = 3
_WITHHELD = (
    "Some words that were set to mean “missing” are left out of this record, as they may quote a patient. "
    "The settings exported from the dashboard hold them all."
)


def redacted(assessment: Assessment, study: Study) -> Assessment:
    """The assessment without the file names, missing markers and words that could point to a patient."""
    identifiers = {
        name for people in (study.people, study.holdout_people) if people for name in people.identifiers
    }
    aliases = dict(study.aliases) | {
        file.name: f"{file.role} file {place}"
        for place, file in enumerate(assessment.inputs, start=1)
        if _names_a_patient(file.name, identifiers) or masked(file.name, study.private_codes) != file.name
    }
    named = re.compile("|".join(map(re.escape, sorted(aliases, key=len, reverse=True))) or "(?!)")

    @cache
    def cleaned(text: str) -> str:
        text = named.sub(lambda found: aliases[found[0]], text)
        # A sentence may list a release's columns or sheets, which can be named after patients.
        return masked(text, study.private_codes) if text.count(" ") >= _SPACES_IN_A_SENTENCE else text

    settings = assessment.settings
    markers = [
        settings.missing_markers,
        *(options.missing_markers or () for options in settings.reading.values()),
    ]
    reading = {
        name: options.model_copy(
            update={"missing_markers": options.missing_markers and _harmless(options.missing_markers)}
        )
        for name, options in settings.reading.items()
    }
    warnings = [
        *map(cleaned, assessment.warnings),
        *(_WITHHELD for each in markers if each != _harmless(each)),
    ]
    settings = settings.model_copy(
        update={"missing_markers": _harmless(settings.missing_markers), "reading": reading}
    )
    assessment = assessment.model_copy(
        update={"warnings": tuple(dict.fromkeys(warnings)), "settings": settings}
    )
    return cast(Assessment, _reworded(assessment, cleaned)) if aliases or study.private_codes else assessment


def _reworded(value: object, reword: Callable[[str], str]) -> object:
    """The value with every text in it reworded, however deep."""
    if isinstance(value, str):
        return reword(value)
    if isinstance(value, tuple):
        return tuple(_reworded(item, reword) for item in value)
    if isinstance(value, dict):
        return {_reworded(key, reword): _reworded(item, reword) for key, item in value.items()}
    if isinstance(value, BaseModel):
        fields = {name: _reworded(item, reword) for name, item in value}
        changed = {name: item for name, item in fields.items() if item != getattr(value, name)}
        return value.model_copy(update=changed) if changed else value
    return value


def _names_a_patient(file_name: str, identifiers: set[str]) -> bool:
    return file_name.partition(".")[0] in identifiers or any(
        len(identifier) >= _SHORTEST_TELLING and identifier in file_name for identifier in identifiers
    )


def _harmless(markers: Iterable[str]) -> tuple[str, ...]:
    return tuple(marker for marker in markers if marker.strip().casefold() in _HARMLESS_MARKERS)
