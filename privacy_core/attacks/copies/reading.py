"""What the study found of real patients as it read a release's file."""

from typing import Literal

import numpy as np

from privacy_core.attacks.encounter import Encounter
from privacy_core.attacks.outcome import Copied
from privacy_core.errors import name_list


def found_on_reading(encounter: Encounter, kind: Literal["identifiers", "records"]) -> Copied:
    found = [reuse for reuse in encounter.file.reused if reuse.kind == kind]
    if not found:
        return Copied.nobody(encounter.cohort)
    places = name_list(dict.fromkeys(reuse.where for reuse in found))
    columns = tuple(dict.fromkeys(column for reuse in found for column in reuse.columns))
    return Copied(np.any([reuse.patients for reuse in found], axis=0), places, columns=columns)
