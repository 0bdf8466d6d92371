"""Sets the stage for one attack, and reads results back."""

from privacy_core import Settings, assess
from privacy_core.attacks.inputs.cohort import cohort_of, usable_columns
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.pool import Pool
from tests.privacy_models.studies import study_of

SMALL = {
    "predicates": 300,
    "max_attempts": 3_000,
    "widths": (2, 5),
    "gene_counts": False,
    "fidelity": False,
    "privacy_models": False,
}


def encounter_of(real, release, holdout=None, **choices):
    study, settings = study_of(real, release, holdout=holdout, **(SMALL | choices))
    (release,) = study.releases
    cohort = cohort_of(
        study, settings, release.real, release.holdout, usable_columns(release.real, release.table)
    )
    return Encounter(Pool(cohort, release.table), release=release)


def clinical_of(real):
    return [name for name in real if not name.startswith("G") and name != "patient_id"]


def judged(real, release, holdout=None, **choices):
    """One generator's part of the assessment. Columns whose names start with G are genes."""
    settings = Settings(**(SMALL | choices))
    return assess(
        real, {"g": release}, holdout=holdout, clinical=clinical_of(real), settings=settings
    ).generators[0]


def result(generator, attack, **configuration):
    """The last that fits, which is the one with the most columns."""
    return [
        each
        for each in generator.pooled
        if each.attack == attack
        and all(getattr(each, name) == value for name, value in configuration.items())
    ][-1]
