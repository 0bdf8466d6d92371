"""Runs every privacy model on a study."""

from dataclasses import replace

from privacy_core.privacy_models.anonymity import measure_anonymity
from privacy_core.privacy_models.disclosure import measure_disclosures
from privacy_core.privacy_models.results import PrivacyModels, ReleaseModels
from privacy_core.privacy_models.scoreboard import cohort_scoreboard, measure_sparsity, release_scoreboard
from privacy_core.settings import Settings
from privacy_core.study.model import Release, Study

_NONE_MARKED = "No column is marked as a quasi-identifier."
_NONE_RELEASED = "The release has no values in any quasi-identifier."


def assess_models(study: Study, settings: Settings, *, holdout_usable: bool) -> PrivacyModels:
    if not holdout_usable:
        study = replace(study, holdout=None, holdout_people=None)
    choices = (
        study.quasi_identifiers,
        study.sensitive,
        settings.bands,
        settings.audience,
        settings.recursive_c,
    )
    cohort = measure_anonymity(study, *choices)

    def of_release(release: Release) -> ReleaseModels:
        anonymity = measure_anonymity(study, *choices, release)
        return ReleaseModels(
            generator=release.generator,
            replicate=release.replicate,
            label=release.label,
            anonymity=anonymity,
            not_measured=None if anonymity else _NONE_RELEASED if cohort else _NONE_MARKED,
            disclosures=measure_disclosures(study, release, settings) if anonymity else (),
            scoreboard=release_scoreboard(study, release, settings),
        )

    return PrivacyModels(
        cohort=cohort,
        not_measured=None if cohort else _NONE_MARKED,
        reference_kind="holdout" if study.holdout else "peer",
        releases=tuple(map(of_release, study.releases)),
        sparsity=measure_sparsity(study, settings),
        scoreboard=cohort_scoreboard(study, settings),
    )
