"""The cohort as `protect` reads it: from the uploaded bytes, with none of the audit's guesses."""

from typing import Any

import pandas as pd

from pages.server import spending
from pages.server.workspace import Workspace
from privacy_core.errors import InputError
from privacy_core.protect.files import CohortFile, columns_of, open_files
from privacy_core.protect.ledger import columns_known
from privacy_core.protect.records import Cohort, read_cohort, read_first_columns
from privacy_core.tables.unpack import unpack


def cohort_files(space: Workspace) -> list[CohortFile]:
    """Raises InputError if a header cannot be read."""
    uploads = space.uploads("cohort")

    def opened() -> list[CohortFile]:
        for upload in uploads:
            # A binary file that failed the reader's guards could end the server.
            if upload.problem and unpack(upload.source).format != "text":
                raise InputError(upload.problem)
        return open_files([each.source for each in uploads], {each.name: each.options for each in uploads})

    return space.remember("protect files", uploads, opened)


def header(space: Workspace) -> list[str]:
    return space.remember("protect header", space.uploads("cohort"), lambda: columns_of(cohort_files(space)))


def unstated_matrices(space: Workspace) -> list[str]:
    """The files in whose header the audit finds its patients, though nobody has said so."""
    return [
        upload.name
        for upload, file in zip(space.uploads("cohort"), cohort_files(space), strict=True)
        if upload.parsed
        and not file.is_turned
        and upload.parsed.frame.iloc[:, 0].isin(file.columns).mean() > 0.5
    ]


def ledger_table(space: Workspace) -> pd.DataFrame:
    """The columns by which the ledger knows the cohort. Raises InputError if the ledger cannot be used."""
    known = columns_known(spending.ledger(space).entries())
    key = space.uploads("cohort"), known
    return space.remember("protect table", key, lambda: read_first_columns(cohort_files(space), known))


def within_domain(space: Workspace, domain: dict[str, Any], patient: str | None) -> Cohort:
    """Raises InputError if the domain is unfit, or names what the header lacks."""
    known, missing = columns_known(spending.ledger(space).entries()), space.settings.missing_markers
    files, key = cohort_files(space), (space.uploads("cohort"), domain, patient, missing, known)
    return space.remember("protect records", key, lambda: read_cohort(files, domain, patient, missing, known))
