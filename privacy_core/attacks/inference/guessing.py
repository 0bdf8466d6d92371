"""Which secrets inference guesses, and what counts as a right guess."""

import numpy as np

from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.matching.neighbours import nothing_known
from privacy_core.attacks.outcome import NotMeasured
from privacy_core.settings import Kind, Settings
from privacy_core.values import Array


def secrets(cohort: Cohort) -> dict[str, int]:
    """Each secret's position among the clinical columns."""
    chosen = cohort.settings.secrets
    return {
        name: column
        for column, name in enumerate(cohort.study.clinical_names)
        if name not in cohort.known_names and (chosen is None or name in chosen)
    }


def obstacle_to(cohort: Cohort, column: int) -> NotMeasured | None:
    if reason := nothing_known(cohort):
        return NotMeasured(reason)
    if not cohort.usable[column]:
        return NotMeasured("The cohort or the release has no values in this column.")
    return None


def tolerance(kind: Kind, real: Array, settings: Settings) -> tuple[float, float]:
    """How far a right guess may be off: by this share of itself, plus this much. `real` is the cohort's column."""
    if kind == "date":
        return 0, settings.date_tolerance * (np.nanmax(real) - np.nanmin(real))
    return settings.number_tolerance if kind == "number" else 0, 0


def is_right(cohort: Cohort, column: int, guess: Array, truth: Array) -> Array:
    """A missing guess is wrong."""
    share, margin = tolerance(
        cohort.study.clinical[column].kind, cohort.real.clinical[column], cohort.settings
    )
    return np.abs(guess - truth) <= (share * np.abs(guess) if share else margin)


def right_guesses(pool: Pool, column: int) -> tuple[Array, Array, Array]:
    """The rank of each row's value; and for each target, the ranks from `low` to under `high` that are right."""

    def find() -> tuple[Array, Array, Array]:
        guesses, ranks = np.unique(pool.table.clinical[column], return_inverse=True)
        truths, of_target = np.unique(pool.cohort.targets.clinical[column], return_inverse=True)
        # The right guesses lie together around the truth, so bisect outwards from it on each side.
        middle, ends = np.searchsorted(guesses, truths), []
        for side, first in ((-1, middle - 1), (1, middle)):
            right = np.zeros_like(middle)
            for bit in reversed(range(len(guesses).bit_length())):
                place = first + side * (right + (1 << bit) - 1)
                is_guess = (place >= 0) & (place < len(guesses))
                right += (is_guess & is_right(pool.cohort, column, guesses[place * is_guess], truths)) << bit
            ends.append((middle + side * right)[of_target])
        return ranks, ends[0], ends[1]

    return pool.clinical_memo.once(("right guesses", column), find)


def random_guess(pool: Pool, column: int) -> Array:
    """Each target's exact chance that a random row holds their secret."""
    ranks, low, high = right_guesses(pool, column)
    under = np.concatenate([[0], np.cumsum(np.bincount(ranks))])
    return (under[high] - under[low]) / pool.table.rows
