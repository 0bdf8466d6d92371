"""The attacks that start from genes, for an attacker who holds a chosen few: a gene set, or 1, 3, 10, 30…"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, takewhile
from typing import Any

import numpy as np

from privacy_core.attacks.completion.attack import MOST_HIDDEN, holding
from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.gene_subsets import narrowed, within
from privacy_core.attacks.outcome import PER_PATIENT, Configuration, NotMeasured, Outcome, Outcomes
from privacy_core.attacks.registry import ATTACKS, COMPLETION, METHODS
from privacy_core.values import Array

_DRAWS, _MOST_REDRAWN = 4, 30
_AS_GOOD = 0.1  # a count this near to a proportion's would repeat it
_FROM_GENES = [name for name, spec in ATTACKS.items() if spec.starts_from_genes]


def on_gene_set(encounter: Encounter, places: Array) -> Outcomes:
    """Holding all of the set, whose ascending `places` these are, and no others."""
    if not len(places):
        return dict.fromkeys(
            map(Configuration, _FROM_GENES), NotMeasured("None of these genes is in the cohort.")
        )
    cohort = _holding_only(encounter.cohort, places, encounter.settings.membership_methods)
    try:
        return _play(encounter, cohort, places)
    finally:
        cohort.memo.clear()


def further_counts(cohort: Cohort) -> list[int]:
    """1, 3, 10, 30, 100… up to the most genes that the settings let the attacker hold."""
    cuts = cohort.profile.cuts
    counts = takewhile(
        lambda genes: genes < cuts[-1], (step * 10**power for power in count() for step in (1, 3))
    )
    return [genes for genes in counts if all(abs(genes - cut) > _AS_GOOD * cut for cut in cuts)]


def at_further_counts(encounter: Encounter) -> Outcomes:
    """What can be measured at each of `further_counts`. A small count is the average of several draws of genes."""
    cohort, outcomes = encounter.cohort, Outcomes()
    if not (cohort.settings.gene_counts and cohort.study.has_measured_genes):
        return outcomes
    order = cohort.profile.order
    methods = tuple(name for name in cohort.settings.membership_methods if METHODS[name].every_proportion)

    def on_draw(genes: int, draw: int) -> Outcomes:
        places = np.sort(order.take(range(draw * genes, (draw + 1) * genes), mode="wrap"))
        few = cohort.memo.once(
            ("draw", genes, draw), lambda: _holding_only(cohort, places, methods), bulky=True
        )
        # Draws that are averaged share out the hidden genes too.
        return _play(
            encounter, few, places, order[-MOST_HIDDEN:][draw::_DRAWS] if genes <= _MOST_REDRAWN else None
        )

    for genes in further_counts(cohort):
        draws = [on_draw(genes, draw) for draw in range(_DRAWS if genes <= _MOST_REDRAWN else 1)]
        for key in draws[0]:
            if measured := [outcome for each in draws if isinstance(outcome := each.get(key), Outcome)]:
                further = replace(key, proportion=genes / len(order), known_genes=genes, further=True)
                outcomes[further] = replace(_averaged(measured), secondary=True)
    return outcomes


def _holding_only(cohort: Cohort, places: Array, methods: tuple[str, ...]) -> Cohort:
    choices = {"proportions": (1.0,), "gene_sets": {}, "membership_methods": methods}
    return narrowed(cohort, places, cohort.settings.model_copy(update=choices))


def _play(encounter: Encounter, few: Cohort, places: Array, candidates: Array | None = None) -> Outcomes:
    """`few` is the cohort narrowed to `places`. Completion alone needs the other genes too."""
    narrow, known, outcomes = within(encounter, few, places), places[few.profile.order], Outcomes()
    for name in _FROM_GENES:
        if name in encounter.settings.attacks:
            is_completion = name == COMPLETION.name and len(known)
            outcomes |= (
                holding(encounter, known, 1.0, candidates) if is_completion else ATTACKS[name].run(narrow)
            )
    narrow.pool.memo.clear()
    return {replace(key, known_genes=len(known)): outcome for key, outcome in outcomes.items()}


def _averaged(draws: Sequence[Outcome]) -> Outcome:
    """Each patient's mean over the draws.

    Scores are dealt out instead, a draw to each patient, as their mean would be an attacker who holds all the draws.
    """

    def middle(draw: Outcome) -> float:
        both = np.concatenate([draw.real, draw.reference])
        return float(np.median(both[np.isfinite(both)])) if np.isfinite(both).any() else 0

    def over_draws(field: str) -> Any:
        if any(getattr(each, field) is None for each in draws):
            return None
        values = np.array([getattr(each, field) for each in draws])
        if draws[0].kind == "scores":
            patients = np.arange(values.shape[1])
            return (values - [[middle(each)] for each in draws])[patients % len(draws), patients]
        counted = (~np.isnan(values)).sum(axis=0)
        return np.where(counted > 0, np.nansum(values, axis=0) / np.maximum(counted, 1), np.nan)

    return replace(draws[0], **{field: over_draws(field) for field in PER_PATIENT}) if draws[1:] else draws[0]
