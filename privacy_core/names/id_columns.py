"""Which columns identify a patient or a sample, going by their names."""

import re
from collections.abc import Collection, Iterable

from privacy_core.names.columns import letters

# The names given to a matrix's header once it is turned, and to labels under a blank header.
SAMPLE_COLUMN = "sample_id"
ROW_NAME_COLUMN = "row_name"

_SUFFIX = "(id|identifier|barcode|code|no|nr|num|number|name|uuid|accession)"
_PATIENT = re.compile(
    rf"(bcr|tcga|unique|cases)?(patient|pat|subject|subj|participant|case|donor|person|individual){_SUFFIX}"
    r"|patient|subject|participant|(cases?)?submitterid|u?subjid|ptid|mrn"
)
_SAMPLE = re.compile(
    rf"(bcr|tumou?r|samples)?(sample|specimen|aliquot){_SUFFIX}|(bcr)?sample|samples?submitterid|geoaccession"
)
_EITHER = re.compile(r"id|identifier|barcode|uuid|pseudonym|recordid|studyno|rownames?")
_ANY = re.compile("|".join(pattern.pattern for pattern in (_PATIENT, _SAMPLE, _EITHER)))
_OTHER_IDENTIFIERS = re.compile("study(id|number)|screening(id|no)|trialno|(hospital|nhs)number|pid")


def looks_like_identifier(name: object) -> bool:
    """Whether a column's name says that it identifies a patient or a sample. The genes ID1 to ID4 do not."""
    return bool(_ANY.fullmatch(letters(name)))


def names_patient(name: object) -> bool:
    return bool(_PATIENT.fullmatch(letters(name)))


def names_sample(name: object) -> bool:
    return bool(_SAMPLE.fullmatch(letters(name)))


def may_identify(name: str) -> bool:
    """Whether a protected release must leave this column out, going by its name alone."""
    # A column called just "sample" often holds "tumour" and "normal".
    is_usual = looks_like_identifier(name) and letters(name) != "sample"
    return is_usual or bool(_OTHER_IDENTIFIERS.fullmatch(letters(name)))


def patients_first(names: Iterable[str], stated: Collection[str | None] = ()) -> list[str]:
    """Identifying columns, the likeliest to tell patients apart first. The user has `stated` that some do."""
    return sorted(
        names, key=lambda n: (not names_patient(n), n not in stated, n == ROW_NAME_COLUMN, names_sample(n))
    )
