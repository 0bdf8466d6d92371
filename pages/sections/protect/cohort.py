"""The cohort as `protect` reads it: from the uploaded bytes, with none of the audit's guesses."""

from collections.abc import Callable
from typing import Any, TypeVar

import pandas as pd

from pages.server import spending
from pages.server.workspace import Workspace
from privacy_core.errors import InputError
from privacy_core.protect.files import CohortFile, columns_of, open_files
from privacy_core.protect.ledger import columns_known
from privacy_core.protect.records import Cohort, read_cohort, read_first_columns
from privacy_core.tables.unpack import unpack

_Value = TypeVar("_Value")


def cohort_files(space: Workspace) -> list[CohortFile]:
    """Raises InputError if a header cannot be read."""
    uploads = [upload for each in space.of("cohort") for upload in each.uploads]

    def opened() -> list[CohortFile]:
        for upload in uploads:
            # A binary file that failed the reader's guards could end the server.
            if upload.problem and unpack(upload.source).format != "text":
                raise InputError(upload.problem)
        return open_files([each.source for each in uploads], {each.name: each.options for each in uploads})

    return _remembered(space, "protect files", None, opened)


def header(space: Workspace) -> list[str]:
    return _remembered(space, "protect header", None, lambda: columns_of(cohort_files(space)))


def unstated_matrices(space: Workspace) -> list[str]:
    """The files in whose header the audit finds its patients, though nobody has said so."""
    uploads = [upload for each in space.of("cohort") for upload in each.uploads]
    return [
        upload.name
        for upload, file in zip(uploads, cohort_files(space), strict=True)
        if upload.parsed
        and not file.is_turned
        and upload.parsed.frame.iloc[:, 0].isin(file.columns).mean() > 0.5
    ]


def ledger_table(space: Workspace) -> pd.DataFrame:
    """The columns by which the ledger knows the cohort. Raises InputError if the ledger cannot be used."""
    known = columns_known(spending.ledger(space).entries())
    return _remembered(space, "protect table", known, lambda: read_first_columns(cohort_files(space), known))


def within_domain(space: Workspace, domain: dict[str, Any], patient: str | None) -> Cohort:
    """Raises InputError if the domain is unfit, or names what the header lacks."""
    known, missing = columns_known(spending.ledger(space).entries()), space.settings.missing_markers
    return _remembered(
        space,
        "protect records",
        (domain, patient, missing, known),
        lambda: read_cohort(cohort_files(space), domain, patient, missing, known),
    )


def _remembered(space: Workspace, name: str, key: object, compute: Callable[[], _Value]) -> _Value:
    files = [(upload.source, upload.options) for each in space.of("cohort") for upload in each.uploads]
    return space.remember(name, (files, key), compute)
