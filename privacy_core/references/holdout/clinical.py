"""Whether the holdout's clinical columns are like the cohort's, and which of its patients to keep if not."""

from dataclasses import dataclass

import numpy as np

from privacy_core.arrays.sorting import ranks
from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.references.holdout.shuffles import differences
from privacy_core.seeds import stream
from privacy_core.study.model import first_samples
from privacy_core.values import Array

# In standard errors. Inference of a column that differs this much could be tipped by it.
_SUSPECT = 2.6
_MOST_LABELS = 20
_LEAST_SHARE = 0.1  # of the cohort, for a stratum to bind the others


@dataclass(frozen=True)
class ClinicalCheck:
    differing: list[int]  # columns, beyond chance among them all
    suspect: list[int]  # those and any that would differ if tested alone


def check_clinical(cohort: Cohort) -> ClinicalCheck:
    features, columns = [], []
    for column, values in enumerate(cohort.targets.clinical):
        strata = _strata(cohort, column)
        labels, counts = np.unique(strata, return_counts=True)
        found = [strata == label for label in labels[np.argsort(-counts, kind="stable")[:_MOST_LABELS]]]
        if not cohort.study.is_category[column]:
            found.append(np.nan_to_num(ranks(values[None])[0], nan=0.5))
        features += found
        columns += [column] * len(found)
    if not features:
        return ClinicalCheck([], [])
    scores = np.array(features, np.float32)
    scores -= scores.mean(axis=1, keepdims=True)
    scores /= np.maximum(scores.std(axis=1, keepdims=True), 1e-6)
    sizes, beyond = differences(cohort, len(scores), scores.__getitem__)
    return ClinicalCheck(
        *(np.unique(np.array(columns)[some]).tolist() for some in (beyond, beyond | (sizes > _SUSPECT)))
    )


def like_the_cohort(cohort: Cohort, columns: list[int]) -> Array:
    """By held-out patient: a random choice of them that has the cohort's shares in each of the columns."""
    people = first_samples(cohort.units)
    kept = np.ones(len(people) - cohort.patients, bool)
    order = stream(cohort.settings.seed, "like the cohort").permutation(len(kept))
    for column in columns:
        strata = _strata(cohort, column)[people]
        real, held_out = (
            np.bincount(side, minlength=strata.max() + 1)
            for side in (strata[: cohort.patients], strata[cohort.patients :][kept])
        )
        binding = real >= min(_LEAST_SHARE * cohort.patients, real.max())
        wanted = np.rint(real * (held_out[binding] / real[binding]).min()).astype(int)
        for stratum, count in enumerate(wanted):
            kept[order[(kept & (strata[cohort.patients :] == stratum))[order]][count:]] = False
    return kept


def _strata(cohort: Cohort, column: int) -> Array:
    """By target: 0 for a gap; else its label, or its quarter among all targets, counted from 1."""
    values = cohort.targets.clinical[column]
    if not cohort.study.is_category[column]:
        values = np.floor(4 * ranks(values[None])[0])
    return np.nan_to_num(values + 1).astype(np.int64)
