"""Whether a generator seems to have seen its outsiders. Then no attack shows an excess, whatever it leaks."""

from dataclasses import dataclass

import numpy as np

from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.gene_subsets import layer_encounters
from privacy_core.attacks.inputs.pool import peers
from privacy_core.attacks.membership.attack import obstacle_to, scores
from privacy_core.attacks.registry import METHODS
from privacy_core.references.averages import LEVEL, nearer_to_everyone
from privacy_core.stats.estimators import against_peers
from privacy_core.stats.power import SIGNIFICANCE
from privacy_core.stats.results import ReferenceKind

_SEEN = {
    "holdout": "The generator seems to have seen the holdout: {}. The holdout was set aside for it, so a leak can "
    "show but it cannot be cleared. Cut the holdout first, and train again on the rest.",
    "trials": "The generator seems to have seen every patient in its trials, or to have made this release in another "
    "way: {}. So a leak can show, but the trials cannot clear it. Train each trial afresh on "
    "its own table alone, with the very settings that made the release.",
}


@dataclass(frozen=True)
class Nearness:
    """In which ways a release lies nearer to real patients than strangers could."""

    cohort: bool = False  # by the tests that decide against peers
    held_out: bool = False  # by the same tests
    averages: bool = False  # the means or correlations of cohort and holdout together

    def __or__(self, other: "Nearness") -> "Nearness":
        return Nearness(
            self.cohort or other.cohort, self.held_out or other.held_out, self.averages or other.averages
        )

    def remark(self, kind: ReferenceKind, *, shows_leak: bool) -> str | None:
        """Why a holdout or trials cannot be trusted for this generator, if so. They may have shown a leak."""
        if self.held_out:
            why = (
                "its rows lie nearer to the held-out patients than strangers' could, as they do to the cohort"
            )
        elif self.cohort and not shows_leak:
            why = "its rows lie nearer to the patients than strangers' could, and yet no nearer than to the outsiders"
        elif self.averages and not shows_leak:
            why = "its averages lie nearer to those of members and outsiders together than strangers' could"
        else:
            return None
        return _SEEN[kind].format(why)


def nearness(encounter: Encounter) -> Nearness:
    """Over all layers together and each alone. A trial's release is judged by its averages only."""
    views = [encounter, *(layer for _, layer in layer_encounters(encounter))]
    is_trial = encounter.file.left_out is not None
    tests = [] if is_trial else [p_values for view in views for p_values in _against_peers(view)]
    least = np.min(tests, axis=0) * len(tests) if tests else (1.0, 1.0)
    averages = min(map(nearer_to_everyone, views)) * len(views) if encounter.outsiders.any() else 1.0
    return Nearness(bool(least[0] <= SIGNIFICANCE), bool(least[1] <= SIGNIFICANCE), averages <= LEVEL)


def _against_peers(encounter: Encounter) -> list[tuple[float, float]]:
    """For each test that decides against peers, its p-value for the cohort and for the holdout."""
    cohort, found = encounter.cohort, []
    pools = encounter.matched or encounter.pool, peers(cohort, encounter.pool.table.rows)
    for method in (METHODS[name] for name in cohort.settings.membership_methods):
        for level, numbers in enumerate(cohort.numbers.cuts):
            if (
                method.favour
                and numbers >= method.least_against_peers
                and not obstacle_to(cohort, method, level)
            ):
                (real, held_out), (of_real, of_held_out) = (
                    cohort.by_patient(scores(method, level, pool)) for pool in pools
                )
                found.append(
                    (
                        against_peers(real, method.favour(of_real)),
                        against_peers(held_out, method.favour(of_held_out)),
                    )
                )
    return found
