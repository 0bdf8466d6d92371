"""Rows that stand at their own patient's place in the file."""

from dataclasses import replace

import numpy as np

from privacy_core.arrays.sorting import ranks
from privacy_core.attacks import explanations
from privacy_core.attacks.copies.spacing import View, column_views
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.matching.chance import sign_test
from privacy_core.attacks.outcome import Copied
from privacy_core.attacks.spec import CopySpec
from privacy_core.study.model import first_samples
from privacy_core.values import Array

_LEAST_ORDERED = 0.6
_SWAP_STEPS = (1, 4, 5, 6)  # one of them is a whole round of up to six visits
_MOST_GENES = 1_000


def check(encounter: Encounter, level: float) -> Copied:
    views, patients = column_views(encounter.cohort), encounter.cohort.patients
    share = max(
        _ordered(encounter, replace(view, genes=view.genes[:_MOST_GENES]), level / len(views))
        for view in views
    )
    return Copied(np.full(patients, share > 0), by_chance=(1 - share) * patients if share else 0.0)


def _ordered(encounter: Encounter, view: View, level: float) -> float:
    """The share of rows at their patient's place; 0 unless beyond chance.

    Rows that stand near each other are swapped, at the step at which that changes least. So two tables raise no
    alarm that are merely sorted alike, or that both list each patient's visits in turn.
    """
    cohort, source_rows = encounter.cohort, encounter.file.source_rows
    real, patients = view.of(cohort.real), first_samples(cohort.real_units)
    # A patient without values fits no row, at their place or elsewhere.
    patients = patients[(patients < len(source_rows)) & ~np.isnan(real[:, patients]).all(axis=0)]
    is_category = np.zeros((1, 1), bool) if view.is_category is None else view.is_category[:, None]
    sides = real[:, patients], view.of(encounter.file.table)[:, source_rows[patients]]
    people, rows = (np.where(is_category, matrix, ranks(matrix)) for matrix in sides)

    def distances(person: Array, row: Array) -> Array:
        return np.nansum(np.minimum(np.abs(people[:, person] - rows[:, row]), 1), axis=0)

    counts = []
    for step in _SWAP_STEPS:
        one = np.flatnonzero(np.arange(len(patients) - step) // step % 2 == 0)
        other = one + step
        gain = distances(one, other) + distances(other, one) - distances(one, one) - distances(other, other)
        counts.append((int((gain > 1e-6).sum()), int((gain < -1e-6).sum()), max(len(one), 1)))
    better, worse, pairs = min(counts, key=lambda each: (each[0] - each[1]) / each[2])
    beyond_chance = better > _LEAST_ORDERED * pairs and sign_test(better, worse) < level
    return (better - worse) / pairs if beyond_chance else 0.0


SPEC = CopySpec(
    name="row_order",
    title="Rows left in order",
    sentence="Neighbouring rows of the release are swapped, to see whether each fits the patient at its own place.",
    holds="the order of the patients in the cohort's file",
    leak_kind="attributes",
    kind="row_order",
    finding="The rows keep the cohort's order",
    happened="can be found by their row number",
    cause="The generator makes one synthetic row from each patient, and its output was not shuffled.",
    advice=f"Shuffling is not enough: each row is still made from one patient. {explanations.FIT_INSTEAD}",
    check=check,
    is_copy=False,
)
