"""Decides which attacks the holdout serves, and adjusts their references for how it differs."""

from dataclasses import replace

import numpy as np

from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.attacks.inputs.gene_subsets import derived_layers_of, layers_of
from privacy_core.attacks.inputs.pool import peers
from privacy_core.attacks.matching.neighbours import neighbours
from privacy_core.errors import name_list
from privacy_core.references.holdout.clinical import check_clinical, like_the_cohort
from privacy_core.references.holdout.profiles import TOO_FAR, check_profiles, lead
from privacy_core.references.reference import Reference
from privacy_core.values import Array

FEWEST_HELD_OUT = 10

_SET_ASIDE = "It was set aside, so a leak can show but no release can be cleared."
_WAY_OUT = "Split a holdout off the cohort at random, and train the generators again on the rest."


def review_holdout(cohort: Cohort) -> Reference:
    if cohort.units.max() + 1 - cohort.patients < FEWEST_HELD_OUT:
        few = f"The holdout has fewer than {FEWEST_HELD_OUT} patients, too few to compare with."
        return Reference(remark=f"{few} {_SET_ASIDE} Hold out more patients, and train again.", spoils=True)
    names, clinical = cohort.study.clinical_names, check_clinical(cohort)
    differing = name_list(names[column] for column in clinical.differing)
    head_starts: dict[tuple[str | None, str | None], float] = {}
    derived, unserved = derived_layers_of(cohort), []
    for layer, part in [(None, cohort), *layers_of(cohort).items(), *derived.items()]:
        profiles = check_profiles(part)
        if profiles.unlike and layer in derived:
            unserved.append(str(layer))
        elif profiles.unlike:
            where = f" in the layer “{layer}”" if layer else ""
            also = f" It differs in {differing}." if differing else ""
            remark = (
                f"The holdout is unlike the cohort{where}: {profiles.unlike}{also} {_SET_ASIDE} {_WAY_OUT}"
            )
            return Reference(remark=remark, spoils=True)
        head_starts |= {(layer, method): start for method, start in profiles.head_starts.items()}

    by_secret: dict[str | None, Array] = {}
    for column in clinical.suspect:
        alike = like_the_cohort(cohort, [column])
        if alike.sum() >= FEWEST_HELD_OUT or column in clinical.differing:
            by_secret[names[column]] = alike & (alike.sum() >= FEWEST_HELD_OUT)
    kept = like_the_cohort(cohort, clinical.differing)
    review = Reference(
        "holdout", head_starts=head_starts, kept_by_secret=by_secret, has_genes=bool(cohort.study.genes)
    )
    if unserved:
        differs = f"The holdout differs from the cohort in its {name_list(unserved)}"
        remark = f"{differs}, so only copies are looked for there."
        review = replace(review, remark=remark, unserved=tuple(unserved))
    how = f"The holdout differs from the cohort in {differing or 'how its clinical values go together'}."
    if kept.sum() < FEWEST_HELD_OUT or _records_lie_apart(cohort, kept):
        if not cohort.study.genes:
            return Reference(remark=f"{how} That would fake a leak. {_SET_ASIDE} {_WAY_OUT}", spoils=True)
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
