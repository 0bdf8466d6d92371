"""Runs every privacy model on a study."""

import numpy as np

from privacy_core.privacy_models.anonymity import banded, measure_anonymity, positions, recorded, what_if
from privacy_core.privacy_models.disclosure import measure_disclosures
from privacy_core.privacy_models.results import Disclosure, PrivacyModels, ReleaseModels
from privacy_core.privacy_models.scoreboard import cohort_scoreboard, measure_sparsity, release_scoreboard
from privacy_core.settings import Settings
from privacy_core.study.model import Release, Study

NONE_MARKED = "No column is marked as a quasi-identifier."
NONE_RELEASED = "The release has no values in any quasi-identifier."


def assess_models(study: Study, settings: Settings, *, holdout_usable: bool) -> PrivacyModels:
    holdout_usable = holdout_usable and study.holdout is not None
    choices = settings.bands, settings.audience, settings.recursive_c
    cohort = what_if(study, study.quasi_identifiers, study.sensitive, *choices)
    return PrivacyModels(
        cohort=cohort,
        not_measured=None if cohort else NONE_MARKED,
        reference_kind="holdout" if holdout_usable else "peer",
        releases=tuple(_release_models(study, each, settings, holdout_usable) for each in study.releases),
        sparsity=measure_sparsity(study, settings),
        scoreboard=cohort_scoreboard(study, settings),
    )


def _release_models(
    study: Study, release: Release, settings: Settings, holdout_usable: bool
) -> ReleaseModels:
    keys = recorded(release.table.clinical, positions(study, study.quasi_identifiers))
    anonymity = None
    disclosures: tuple[Disclosure, ...] = ()
    if keys:
        disclosures = measure_disclosures(study, release, settings, holdout_usable=holdout_usable)
        anonymity = measure_anonymity(
            study,
            banded(study, release.table.clinical[:, release.source_rows], settings.bands),
            np.arange(len(release.source_rows)),
            [study.clinical[index].name for index in keys],
            study.sensitive,
            settings.audience,
            settings.recursive_c,
        )
    return ReleaseModels(
        generator=release.generator,
        replicate=release.replicate,
        label=release.label,
        anonymity=anonymity,
        not_measured=None if keys else NONE_RELEASED if study.quasi_identifiers else NONE_MARKED,
        disclosures=disclosures,
        scoreboard=release_scoreboard(study, release, settings, holdout_usable=holdout_usable),
    )
