"""An encounter in which a few genes stand in for the clinical columns that the table lacks."""

from dataclasses import replace

import numpy as np

from privacy_core.attacks.encounter import Encounter
from privacy_core.attacks.pool import Pool
from privacy_core.study.model import ClinicalColumn, Table, layers_among
from privacy_core.values import Array


def with_secret_genes(encounter: Encounter, secrets: Array, known: Array) -> Encounter:
    """Both are ascending places among the genes."""
    cohort, study = encounter.cohort, encounter.cohort.study

    def split(table: Table) -> Table:
        return Table(table.genes[secrets].astype(np.float64), table.genes[known])

    study = replace(
        study,
        clinical=tuple(ClinicalColumn(study.genes[place], "number") for place in secrets),
        genes=tuple(study.genes[place] for place in known),
        layers=layers_among(study.layers, known),
    )
    usable = np.concatenate([cohort.usable[secrets], cohort.usable[known]])
    cohort = replace(
        cohort, study=study, real=split(cohort.real), targets=split(cohort.targets), usable=usable
    )
    return Encounter(Pool(cohort, split(encounter.pool.table)))
