"""Plays the registered attacks and checks on a release: whole, by layer, re-measured and stacked."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations, permutations

import numpy as np

from privacy_core.attacks import linkability
from privacy_core.attacks.completion.attack import holding
from privacy_core.attacks.copies.spacing import column_views
from privacy_core.attacks.inputs.cohort import Cohort, Part, is_sparse, prefix_lengths, remeasured
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.gene_subsets import layer_encounters, with_secret_genes, without_clinical
from privacy_core.attacks.inputs.memo import remembered
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.matching.chance import LEVEL
from privacy_core.attacks.membership import attack as membership
from privacy_core.attacks.outcome import Configuration, Copied, Copies, Outcomes
from privacy_core.attacks.registry import (
    ATTACKS,
    COMPLETION,
    COPY_CHECKS,
    INFERENCE,
    LINKABILITY,
    MEMBERSHIP,
    METHODS,
)

Attacker = Callable[[Encounter], Outcomes]

_SECRET_GENES = 3


def play(encounter: Encounter, attacks: Sequence[str]) -> Outcomes:
    """Those of `attacks` that the settings ask for, on all layers together."""
    outcomes: Outcomes = {}
    for name in attacks:
        if name in encounter.settings.attacks:
            outcomes |= _counted(encounter.cohort, ATTACKS[name].run(encounter))
            encounter.lighten()
    return outcomes


def by_layer(encounter: Encounter, attacker: Attacker) -> Outcomes:
    """On all layers together, and then on each alone."""
    outcomes: Outcomes = {}
    for name in (None, *dict(layer_encounters(encounter))):
        outcomes |= in_layer(encounter, name, attacker)
    return outcomes


def in_layer(encounter: Encounter, name: str | None, attacker: Attacker) -> Outcomes:
    """On the layer of that name; without one, on all together."""
    layer = dict(layer_encounters(encounter))[name] if name else encounter
    outcomes = _counted(layer.cohort, attacker(layer))
    layer.lighten()
    return {replace(key, layer=name): outcome for key, outcome in outcomes.items()}


def _counted(cohort: Cohort, outcomes: Outcomes) -> Outcomes:
    """With the number of genes beside each proportion of them."""
    genes = len(cohort.profile.order) if cohort.study.has_measured_genes else 0

    def counted(key: Configuration) -> Configuration:
        if key.method in METHODS and METHODS[key.method].reads_clinical:
            return key
        if key.known_genes or not (genes and key.proportion and ATTACKS[key.attack].starts_from_genes):
            return key
        return replace(key, known_genes=prefix_lengths(genes, (key.proportion,))[0])

    return {counted(key): outcome for key, outcome in outcomes.items()}


def between_layers(encounter: Encounter) -> Outcomes:
    """Linkability of each pair of layers, and completion of each from each other, at the largest proportion."""
    cohort, parts = encounter.cohort, {}
    for layer in cohort.study.layers:
        held = cohort.profile.held
        if len(order := held[np.isin(held, layer.places)]):
            parts[layer.name] = Part("genes", order, (len(order),), is_sparse(layer))
    share, attacks, outcomes = cohort.settings.proportions[-1], cohort.settings.attacks, Outcomes()
    for one, other in combinations(parts, 2) if LINKABILITY.name in attacks else ():
        linked = linkability.between(encounter, parts[one], parts[other])
        outcomes[Configuration(LINKABILITY.name, share, layer=one, linked_to=other)] = linked
    for one, other in permutations(parts, 2) if COMPLETION.name in attacks else ():
        key, known = Configuration(COMPLETION.name, share), parts[one].order
        completed = holding(encounter, known, share, parts[other].order)[key]
        outcomes[replace(key, layer=one, linked_to=other, known_genes=len(known))] = completed
    return outcomes


def guess_genes(encounter: Encounter) -> Outcomes:
    """Linkability and inference for a table without clinical columns: a few genes of each layer stand in.

    These results carry their layer's name, which keeps them out of the Privacy Score.
    """
    cohort = encounter.cohort
    outcomes: Outcomes = {}
    if cohort.study.clinical or encounter.settings.secrets is not None:
        return outcomes
    for layer in cohort.study.layers:
        secrets = layer.places[np.unique(np.linspace(0, len(layer.places) - 1, _SECRET_GENES).astype(int))]
        known = np.setdiff1d(np.arange(len(cohort.study.genes)), secrets)
        if len(known):
            guessing = with_secret_genes(encounter, secrets, known)
            played = play(guessing, (LINKABILITY.name, INFERENCE.name))
            outcomes |= {replace(key, layer=layer.name): each for key, each in played.items()}
            guessing.cohort.memo.clear()
    return outcomes


def check_copies(encounter: Encounter, name: str) -> Copies:
    """One check, on the whole table and on each layer's own columns."""
    spec = COPY_CHECKS[name]
    layers = layer_encounters(encounter) if spec.in_table and spec.is_copy else ()
    alone = ((layer, _alone(each)) for layer, each in layers)
    views = [(None, encounter), *((layer, each) for layer, each in alone if column_views(each.cohort))]
    checked = ((layer, spec.check(view, LEVEL / len(views))) for layer, view in views)
    return {(name, layer): found for layer, found in checked if isinstance(found, Copied)}


@remembered()
def _alone(layer: Encounter) -> Encounter:
    return Encounter(Pool(without_clinical(layer.cohort), layer.pool.table), release=layer.release)


def on_stack(encounter: Encounter) -> Outcomes:
    """What gains from more rows: completion, and some membership methods."""
    stacking = {name: spec for name, spec in METHODS.items() if spec.gains_from_stacking}
    traces = encounter.cohort.has_outsiders and MEMBERSHIP.name in encounter.settings.attacks
    return (membership.attack(stacking, encounter) if traces else {}) | play(encounter, [COMPLETION.name])


def remeasuring(method: str, encounter: Encounter) -> Outcomes:
    """One membership method, for an attacker with a noisy copy of each profile."""
    noisy = Encounter(Pool(remeasured(encounter.cohort), encounter.pool.table))
    return membership.attack({method: METHODS[method]}, noisy)
