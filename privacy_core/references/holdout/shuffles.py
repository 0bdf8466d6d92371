"""Sets the true split into cohort and holdout against random splits of the same patients."""

from collections.abc import Callable

import numpy as np

from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.parallel import blocks, in_parallel
from privacy_core.seeds import stream
from privacy_core.values import Array

# A test objects when the true split beats all of these: 1 time in 400 by chance.
_SHUFFLES = 399


def contrasts(cohort: Cohort) -> Array:
    """Targets × splits, the true one first. Times standard scores, each gives a difference in standard errors."""

    def shuffle() -> Array:
        samples = np.bincount(cohort.units)
        real, held_out = cohort.patients, len(samples) - cohort.patients
        true = (
            np.repeat([1 / real, -1 / held_out], [real, held_out]) / np.sqrt(1 / real + 1 / held_out)
        ).astype(np.float32)
        shuffled = stream(cohort.settings.seed, "shift").permuted(np.tile(true, (_SHUFFLES, 1)), axis=1)
        return (np.vstack([true, shuffled]) / samples.astype(np.float32)).T[cohort.units]

    return cohort.memo.once("contrasts", shuffle, bulky=True)


def differences(cohort: Cohort, features: int, scores_of: Callable[[slice], Array]) -> tuple[Array, Array]:
    """For each feature, its difference in standard errors, and whether that beats every feature of every shuffle.

    `scores_of` gives some of the features × targets, standardised.
    """
    splits = contrasts(cohort)

    def measure(some: slice) -> tuple[Array, float]:
        sizes = np.abs(scores_of(some) @ splits)
        return sizes[:, 0].copy(), float(sizes[:, 1:].max())

    true, by_chance = zip(*in_parallel(measure, blocks(features, 2048)), strict=True)
    sizes = np.concatenate(true)
    return sizes, sizes > max(by_chance) * (1 + 1e-5)
