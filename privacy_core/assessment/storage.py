"""Reads the documents that come beside the tables: saved results, settings, the brief's form and gene sets."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from pydantic import BaseModel, ValidationError

from privacy_core.assessment.migration import migrated_settings, version_of_attacks
from privacy_core.assessment.naming import readable
from privacy_core.assessment.record import Context
from privacy_core.assessment.result import Assessment
from privacy_core.errors import InputError, name_list
from privacy_core.settings import Settings

FORMAT_VERSION = 3
_WORDING = ("title", "author", "notes")

Earlier: TypeAlias = Assessment | str | Path
_Model = TypeVar("_Model", bound=BaseModel)


class _Form(Context):
    title: str = ""
    author: str = ""
    notes: str = ""


def assessment_from_json(content: bytes | str) -> Assessment:
    document = _document(content, "saved assessment")
    if "generators" not in document:
        raise InputError("This is not a saved assessment: it holds no results. Choose a result.json.")
    return _validated(Assessment, {"format_version": 1} | document, "The saved assessment is damaged")


def read_result(path: str | Path) -> Assessment:
    content = Path(path).read_bytes()
    try:
        return assessment_from_json(content)
    except InputError as error:
        raise InputError(f"{Path(path).name}: {error}") from None


def read_earlier(earlier: Earlier | Sequence[Earlier]) -> dict[str, Assessment]:
    """Each result under its path, or under its place if it has none."""
    results = {}
    for place, each in enumerate([earlier] if isinstance(earlier, Earlier) else earlier, start=1):
        if isinstance(each, Assessment):
            results[f"Earlier result {place}"] = each
        else:
            results[str(each)] = read_result(readable(Path(each)))
    return results


def settings_to_json(settings: Settings) -> str:
    return json.dumps({"format_version": FORMAT_VERSION} | settings.model_dump(mode="json"), indent=1)


def settings_from_json(content: bytes | str) -> Settings:
    """Fields left out keep their defaults. A saved assessment gives the settings it was made with."""
    document = _document(content, "settings file")
    version = document.pop("format_version", FORMAT_VERSION)
    fields: Any = document
    if "generators" in document:
        fields = document.get("settings")
        version = version_of_attacks(document | {"format_version": version})
    if not isinstance(fields, dict):
        raise InputError("This saved assessment is damaged: it holds no settings.")
    return Settings(**migrated_settings(fields, version))


def with_form(assessment: Assessment, form: Mapping[str, Any] | str | Path | None) -> Assessment:
    """`assessment` with the answers in `form`, a dict or a JSON file, in place of those it had."""
    if form is None:
        return assessment
    answers = read_form(form)
    wording = {name: answers.pop(name) for name in _WORDING if name in answers}
    return assessment.model_copy(update=wording | {"context": assessment.context.model_copy(update=answers)})


def read_form(form: Mapping[str, Any] | str | Path) -> dict[str, Any]:
    """The answers that are given, checked. Raises InputError."""
    name, answers = "The context", form
    if isinstance(form, str | Path):
        name = Path(form).name
        try:
            answers = json.loads(Path(form).read_bytes())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name} is not JSON: {error}.") from None
    fields = f"The form's fields are {', '.join(_Form.model_fields)}."
    if not isinstance(answers, Mapping):
        raise InputError(f"{name} must be an object of fields and answers. {fields}")
    if unknown := [key for key in answers if key not in _Form.model_fields]:
        raise InputError(f"{name} has fields that the form lacks: {name_list(unknown)}. {fields}")
    return _validated(_Form, dict(answers), f"{name} cannot be used").model_dump(exclude_unset=True)


def read_gene_sets(text: str, name: str) -> dict[str, tuple[str, ...]]:
    """A GMT file's sets (name, description and genes, with tabs between), or else one pasted panel called `name`."""
    lines = [
        [cell.strip() for cell in line.split("\t")]
        for line in text.lstrip("\ufeff").splitlines()
        if line.strip()
    ]
    if name.lower().endswith(".gmt") or (len(lines) > 1 and all(len(line) > 2 for line in lines)):
        listed = {line[0]: line[2:] for line in lines}
    else:
        listed = {name: re.split(r"[\s,;\"'\ufeff]+", text)}
    sets = {title: tuple(dict.fromkeys(filter(None, genes))) for title, genes in listed.items() if any(genes)}
    if not sets:
        raise InputError(
            f"{name} lists no genes. Paste gene names, or give a GMT file with tabs between its cells."
        )
    return sets


def _document(content: bytes | str, kind: str) -> dict[str, Any]:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        raise InputError(f"This {kind} is damaged or is not JSON. Save it again from Cohort Audit.") from None
    if not isinstance(document, dict):
        raise InputError(f"This is not a {kind} of Cohort Audit.")
    version = document.get("format_version", FORMAT_VERSION)
    if type(version) is not int or version < 1:
        raise InputError(f"This {kind} is damaged: its format_version is not a version number.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"This {kind} was saved by a newer Cohort Audit (format {version}; this one reads {FORMAT_VERSION}). "
            "Update Cohort Audit to open it."
        )
    return document


def _validated(model: type[_Model], fields: Any, complaint: str) -> _Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))} ({fault['msg']})".lstrip() for fault in error.errors())
        raise InputError(f"{complaint}: {name_list(faults)}.") from None
