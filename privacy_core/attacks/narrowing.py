"""An encounter with only some of the genes: one layer, or one gene set."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from privacy_core.attacks.cohort import Cohort
from privacy_core.attacks.context import Encounter
from privacy_core.attacks.pool import Pool
from privacy_core.settings import Settings
from privacy_core.study.model import Table, layers_among
from privacy_core.values import Array


def narrowed(cohort: Cohort, places: Array, settings: Settings | None = None) -> Cohort:
    """With the genes at the ascending `places`."""
    study, clinical = cohort.study, len(cohort.study.clinical)
    real = _narrowed(cohort.real, places)
    return replace(
        cohort,
        study=replace(
            study,
            genes=tuple(study.genes[place] for place in places),
            layers=layers_among(study.layers, places),
        ),
        settings=settings or cohort.settings,
        real=real,
        targets=_narrowed(cohort.targets, places) if cohort.has_holdout else real,
        usable=np.concatenate([cohort.usable[:clinical], cohort.usable[clinical:][places]]),
    )


def layers_of(cohort: Cohort) -> dict[str, Cohort]:
    """Each layer alone, beside the clinical columns. A study's only layer is the study itself, so it has none."""
    layers = cohort.study.layers if len(cohort.study.layers) > 1 else ()
    return {each.name: cohort.memo.once(each, partial(narrowed, cohort, each.places)) for each in layers}


def layer_encounters(encounter: Encounter) -> Iterator[tuple[str, Encounter]]:
    """The encounter within each of `layers_of`."""
    cohorts = layers_of(encounter.cohort)
    for layer in encounter.cohort.study.layers if cohorts else ():
        narrow = partial(within, encounter, cohorts[layer.name], layer.places)
        yield layer.name, encounter.pool.memo.once(layer, narrow)


def without_clinical(cohort: Cohort) -> Cohort:
    usable = cohort.usable & (np.arange(len(cohort.usable)) >= len(cohort.study.clinical))
    return cohort.memo.once("without clinical", lambda: replace(cohort, usable=usable))


def within(encounter: Encounter, cohort: Cohort, places: Array) -> Encounter:
    """The encounter's rows against a cohort that was narrowed to `places`."""
    table = _narrowed(encounter.pool.table, places)
    return Encounter(
        Pool(cohort, table), release=encounter.release and replace(encounter.release, table=table)
    )


def _narrowed(table: Table, places: Array) -> Table:
    adjacent = places[-1] - places[0] + 1 == len(places)  # a view then saves a copy
    return Table(table.clinical, table.genes[slice(places[0], places[-1] + 1) if adjacent else places])
