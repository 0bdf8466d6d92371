"""Decides which attacks the holdout serves, and adjusts their references for how it differs."""

from dataclasses import dataclass, field, replace

import numpy as np

from privacy_core.attacks.cohort import Cohort
from privacy_core.attacks.narrowing import derived_layers_of, layers_of
from privacy_core.attacks.neighbours import neighbours
from privacy_core.attacks.outcome import Configuration, Outcome, Trials
from privacy_core.attacks.pool import peers
from privacy_core.attacks.registry import ATTACKS, METHODS
from privacy_core.errors import name_list
from privacy_core.stats.holdout.clinical import check_clinical, like_the_cohort
from privacy_core.stats.holdout.profiles import TOO_FAR, check_profiles, lead
from privacy_core.values import Array

FEWEST_HELD_OUT = 10

_SET_ASIDE = "It was set aside, so a leak can show but no release can be cleared."
_WAY_OUT = "Split a holdout off the cohort at random, and train the generators again on the rest."


@dataclass(frozen=True, eq=False)
class HoldoutReview:
    """The default is that of a study without a holdout."""

    usable: bool = False
    remark: str | None = None  # how it differs, and what was done about that
    spoils: bool = False  # some attack, or all, has to do without it
    was_seen: bool = False  # by the generator that it is to serve
    head_starts: dict[tuple[str | None, str | None], float] = field(
        default_factory=dict
    )  # by layer and method
    # Masks of held-out patients: for attacks on the whole clinical record, and for guessing one column.
    kept: Array | None = None
    kept_by_secret: dict[str | None, Array] = field(default_factory=dict)
    has_genes: bool = True
    unserved: tuple[str, ...] = ()  # derived layers in which it differs. The copy checks still cover them

    def adjusted(self, trials: Trials) -> Trials:
        return {
            key: self._adjust(key, outcome) if isinstance(outcome, Outcome) and not outcome.peer else outcome
            for key, outcome in trials.items()
            if key.layer not in self.unserved
        }

    def _adjust(self, key: Configuration, outcome: Outcome) -> Outcome:
        spec = METHODS.get(key.method or "") or ATTACKS[key.attack]
        reads_all = not self.has_genes or (spec.reads_clinical and not key.secret and not key.linked_to)
        kept = self.kept if reads_all and self.kept is not None else self.kept_by_secret.get(key.secret)
        reference = outcome.reference if kept is None else np.where(kept, outcome.reference, np.nan)
        # Patients who lie nearer to the cohort are also completed better from it.
        method = "nearest" if outcome.kind == "shares" else key.method
        return replace(
            outcome, reference=reference, head_start=self.head_starts.get((key.layer, method), 0.0)
        )


def review_holdout(cohort: Cohort) -> HoldoutReview:
    if cohort.units.max() + 1 - cohort.patients < FEWEST_HELD_OUT:
        few = f"The holdout has fewer than {FEWEST_HELD_OUT} patients, too few to compare with."
        return HoldoutReview(
            remark=f"{few} {_SET_ASIDE} Hold out more patients, and train again.", spoils=True
        )
    names, clinical = cohort.study.clinical_names, check_clinical(cohort)
    differing = name_list(names[column] for column in clinical.differing)
    head_starts: dict[tuple[str | None, str | None], float] = {}
    derived, unserved = derived_layers_of(cohort), []
    for layer, part in [(None, cohort), *layers_of(cohort).items(), *derived.items()]:
        profiles = check_profiles(part)
        if profiles.unlike and layer in derived:
            unserved.append(str(layer))
        elif profiles.unlike:
            where, also = (
                f" in the layer “{layer}”" * bool(layer),
                f" It differs in {differing}." * bool(differing),
            )
            remark = (
                f"The holdout is unlike the cohort{where}: {profiles.unlike}{also} {_SET_ASIDE} {_WAY_OUT}"
            )
            return HoldoutReview(remark=remark, spoils=True)
        head_starts |= {(layer, method): start for method, start in profiles.head_starts.items()}

    by_secret: dict[str | None, Array] = {}
    for column in clinical.suspect:
        alike = like_the_cohort(cohort, [column])
        if alike.sum() >= FEWEST_HELD_OUT or column in clinical.differing:
            by_secret[names[column]] = alike & (alike.sum() >= FEWEST_HELD_OUT)
    kept = like_the_cohort(cohort, clinical.differing)
    review = HoldoutReview(
        True, head_starts=head_starts, kept_by_secret=by_secret, has_genes=bool(cohort.study.genes)
    )
    if unserved:
        differs = f"The holdout differs from the cohort in its {name_list(unserved)}"
        remark = f"{differs}, so only copies are looked for there."
        review = replace(review, remark=remark, unserved=tuple(unserved))
    how = f"The holdout differs from the cohort in {differing or 'how its clinical values go together'}."
    if kept.sum() < FEWEST_HELD_OUT or _records_lie_apart(cohort, kept):
        if not cohort.study.genes:
            return HoldoutReview(remark=f"{how} That would fake a leak. {_SET_ASIDE} {_WAY_OUT}", spoils=True)
        remark = f"{how} Attacks that read those columns lack a fair reference, so nothing can be cleared. {_WAY_OUT}"
        return replace(review, remark=remark, spoils=True, kept=np.zeros_like(kept))
    if not differing:
        return review
    remark = (
        f"{how} Attacks that read those columns are compared with a part of it that has the cohort's shares."
    )
    return replace(review, remark=remark, kept=kept)


def _records_lie_apart(cohort: Cohort, kept: Array) -> bool:
    if not cohort.study.genes or not len(cohort.rest.order):
        return False
    return lead(cohort, -neighbours(peers(cohort, cohort.real.rows), cohort.rest, 0).reach, kept) > TOO_FAR
