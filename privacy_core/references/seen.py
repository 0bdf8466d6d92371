"""Whether a generator seems to have seen its outsiders. Then no attack shows an excess, whatever it leaks."""

from collections.abc import Collection, Iterator
from itertools import product
from typing import Literal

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
# In which ways a release lies nearer to real patients than strangers could, the plainest sign first.
Nearness = Literal["held_out", "cohort", "averages"]
_WHY: dict[Nearness, str] = {
    "held_out": "its rows lie nearer to the held-out patients than strangers' could, as they do to the cohort",
    "cohort": "its rows lie nearer to the patients than strangers' could, and yet no nearer than to the outsiders",
    "averages": "its averages lie nearer to those of members and outsiders together than strangers' could",
}


def seen_remark(signs: Collection[Nearness], kind: ReferenceKind, *, shows_leak: bool) -> str | None:
    """Why a holdout or trials cannot be trusted for this generator, if so."""
    # A leak explains a release's being near the cohort, but not its being near the holdout.
    unexplained = (sign for sign in _WHY if sign in signs and (sign == "held_out" or not shows_leak))
    return next((_SEEN[kind].format(_WHY[sign]) for sign in unexplained), None)


def nearness(encounter: Encounter) -> set[Nearness]:
    """Tests all layers together and each alone. A trial's release is judged by its averages only."""
    views = [encounter, *(layer for _, layer in layer_encounters(encounter))]
    signs: set[Nearness] = set()
    is_trial = encounter.file.left_out is not None
    tests = [] if is_trial else [test for view in views for test in _against_peers(view)]
    signs.update(sign for test in tests for sign in test if test[sign] * len(tests) <= SIGNIFICANCE)
    if encounter.outsiders.any() and min(map(nearer_to_everyone, views)) * len(views) <= LEVEL:
        signs.add("averages")
    return signs


def _against_peers(encounter: Encounter) -> Iterator[dict[Nearness, float]]:
    """For each test that decides against peers, its p-value for the cohort and for the holdout."""
    cohort = encounter.cohort
    pools = encounter.matched or encounter.pool, peers(cohort, encounter.pool.table.rows)
    methods = (METHODS[name] for name in cohort.settings.membership_methods)
    for method, (level, numbers) in product(methods, enumerate(cohort.numbers.cuts)):
        if method.favour and numbers >= method.least_against_peers and not obstacle_to(cohort, method, level):
            (real, held_out), by_peers = (cohort.by_patient(scores(method, level, pool)) for pool in pools)
            yield {
                "cohort": against_peers(real, method.favour(by_peers[0])),
                "held_out": against_peers(held_out, method.favour(by_peers[1])),
            }
