"""Encounters with only some of the genes: a layer, a gene set, or a derived layer that stands in for them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from privacy_core.attacks.inputs.cohort import Cohort, usable_columns
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.memo import remembered
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.settings import Settings
from privacy_core.study.derived import DerivedLayer, derive_layers
from privacy_core.study.model import ClinicalColumn, Study, Table, layers_among
from privacy_core.values import Array

# Singling out and completion would only repeat, on the clinical columns, what they found on the whole table.
_ON_DERIVED_LAYERS = ("linkability", "inference", "membership")


def narrowed(cohort: Cohort, places: Array, settings: Settings | None = None) -> Cohort:
    """With the genes at the ascending `places`."""
    clinical, genes = np.split(cohort.usable, [len(cohort.study.clinical)])
    study, usable = _with_genes(cohort.study, places), np.append(clinical, genes[places])
    change = partial(_narrowed, places=places)
    return _changed(cohort, change, study=study, usable=usable, settings=settings or cohort.settings)


def _changed(cohort: Cohort, change: Callable[[Table], Table], **fields: Any) -> Cohort:
    """With `change` made to each of its tables, and with other `fields`."""
    real = change(cohort.real)
    return replace(
        cohort, real=real, targets=change(cohort.targets) if cohort.has_holdout else real, **fields
    )


def layers_of(cohort: Cohort) -> dict[str, Cohort]:
    """Each layer alone, beside the clinical columns. A study's only layer is the study itself, so it has none."""
    layers = cohort.study.layers if len(cohort.study.layers) > 1 else ()
    return {each.name: cohort.memo.once(each, partial(narrowed, cohort, each.places)) for each in layers}


def derived_layers_of(cohort: Cohort) -> dict[str, Cohort]:
    """As `layers_of`, for what the table implies, such as the pattern of its gaps."""
    return {each.layer.name: _derived_cohort(cohort, each) for each in _derived_layers(cohort)}


def layer_encounters(encounter: Encounter) -> Iterator[tuple[str, Encounter]]:
    """The encounter within each of `layers_of`, and then in each derived layer that the release shows."""
    cohorts = layers_of(encounter.cohort)
    for layer in encounter.cohort.study.layers if cohorts else ():
        narrow = partial(within, encounter, cohorts[layer.name], layer.places)
        yield layer.name, encounter.pool.memo.once(layer, narrow)
    for derived in _derived_layers(encounter.cohort):
        if found := _derived_encounter(encounter, derived):
            yield derived.layer.name, found


@remembered()
def _derived_layers(cohort: Cohort) -> list[DerivedLayer]:
    return derive_layers(cohort.study, cohort.targets, cohort.units, cohort.usable)


@remembered()
def _derived_cohort(cohort: Cohort, derived: DerivedLayer) -> Cohort:
    study = replace(cohort.study, genes=derived.features, layers=(derived.layer,))
    attacks = tuple(name for name in cohort.settings.attacks if name in _ON_DERIVED_LAYERS)
    choices = {"attacks": attacks, "proportions": cohort.settings.proportions[-1:]}
    changed = _changed(
        cohort, derived.table, study=study, settings=cohort.settings.model_copy(update=choices)
    )
    usable = usable_columns(changed.real, changed.real)
    usable[: len(study.clinical)] = cohort.usable[: len(study.clinical)]
    return replace(changed, usable=usable)


@remembered()
def _derived_encounter(encounter: Encounter, derived: DerivedLayer) -> Encounter | None:
    cohort, table = _derived_cohort(encounter.cohort, derived), derived.table(encounter.pool.table)
    usable, clinical = cohort.usable.copy(), len(cohort.study.clinical)
    usable[clinical:] &= derived.shown(cohort.real, table)
    if not usable[clinical:].any():
        return None
    if not np.array_equal(usable, cohort.usable):
        cohort = cohort.memo.once(usable.tobytes(), partial(replace, cohort, usable=usable))
    return _facing(encounter, cohort, table)


@remembered()
def without_clinical(cohort: Cohort) -> Cohort:
    usable = cohort.usable & (np.arange(len(cohort.usable)) >= len(cohort.study.clinical))
    return replace(cohort, usable=usable)


def within(encounter: Encounter, cohort: Cohort, places: Array) -> Encounter:
    """The encounter's rows against a cohort that was narrowed to `places`."""
    return _facing(encounter, cohort, _narrowed(encounter.pool.table, places))


def _facing(encounter: Encounter, cohort: Cohort, table: Table) -> Encounter:
    return Encounter(
        Pool(cohort, table), release=encounter.release and replace(encounter.release, table=table)
    )


def _with_genes(study: Study, places: Array) -> Study:
    genes = tuple(study.genes[place] for place in places)
    return replace(study, genes=genes, layers=layers_among(study.layers, places))


def _narrowed(table: Table, places: Array) -> Table:
    adjacent = places[-1] - places[0] + 1 == len(places)  # a view then saves a copy
    return Table(table.clinical, table.genes[slice(places[0], places[-1] + 1) if adjacent else places])


def with_secret_genes(encounter: Encounter, secrets: Array, known: Array) -> Encounter:
    """A few genes stand in for the clinical columns that the table lacks. Both are ascending places."""
    cohort, study = encounter.cohort, encounter.cohort.study

    def split(table: Table) -> Table:
        return Table(table.genes[secrets].astype(np.float64), table.genes[known])

    clinical = tuple(ClinicalColumn(study.genes[place], "number") for place in secrets)
    study = replace(_with_genes(study, known), clinical=clinical)
    usable = np.concatenate([cohort.usable[secrets], cohort.usable[known]])
    return Encounter(Pool(_changed(cohort, split, study=study, usable=usable), split(encounter.pool.table)))
