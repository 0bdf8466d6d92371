"""How large a membership leak must be before a cohort and holdout of given sizes would show it."""

import math

from scipy.special import ndtri

SIGNIFICANCE = 0.05
POWER = 0.8
# A release is cleared only if every membership excess is shown to be at most this: an AUC of 0.75.
CLEARING_EXCESS = 0.5
OPEN_EXCESS = 0.2  # the most of membership and of attributes that tests may leave possible in an open release
CLEARING_CONFIDENCE = 0.95  # of that bound, whatever the settings choose for intervals


def detectable_excess(patients: int, holdout_patients: int, tests: int = 100) -> float:
    """The smallest 2·AUC − 1 that Mann-Whitney finds with 80% power as one of `tests` tests (Noether, 1987).

    About four in five harmless releases have an upper bound under the same figure.
    """
    if not patients or not holdout_patients:
        return 1.0
    spread = math.sqrt((patients + holdout_patients + 1) / (3 * patients * holdout_patients))
    return min(float(ndtri(1 - SIGNIFICANCE / max(tests, 1)) + ndtri(POWER)) * spread, 1.0)


def smallest_split(patients: int) -> int | None:
    """The fewest of so many patients to hold out, for the rest to be cleared. None where no split is enough."""
    sizes = range(1, patients // 2 + 1)
    return next((held for held in sizes if detectable_excess(patients - held, held) <= CLEARING_EXCESS), None)
