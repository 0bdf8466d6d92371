"""Which patients the attacks reached. This is confidential."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from privacy_core.assessment.details import GeneratorDetails
from privacy_core.attacks.outcome import Configuration, Outcome, Outcomes
from privacy_core.attacks.registry import ATTACKS, COPY_CHECKS
from privacy_core.stats.estimators import present
from privacy_core.stats.groups import headlines
from privacy_core.stats.results import Result, strongest
from privacy_core.study.model import first_samples
from privacy_core.values import Array

# An attack that wins this often on outsiders says nothing of any one patient.
_MOST_LUCK = 0.1


def exposure(found: GeneratorDetails, pooled: Sequence[Result]) -> pd.DataFrame:
    """Every patient, most exposed first. "Exposed" marks those whom a finding concerns, beyond chance."""
    study, releases = found.study, found.releases
    if not releases:
        return pd.DataFrame(columns=["Patient", "Exposed", "Copied", "Secrets guessed", "Distance ratio"])
    patients, units = study.people.count, study.people.units
    marks, ratio = {"Copied": np.zeros(patients, bool)}, np.full(patients, np.nan)
    for each in releases:
        for (name, _), copied in each.copies.items():
            label = "Copied" if COPY_CHECKS[name].is_copy else COPY_CHECKS[name].title
            marks[label] = marks.get(label, False) | copied.patients
        if each.closeness:
            np.fmin.at(ratio, units, each.closeness.ratio)
    exposed, secrets = np.any(list(marks.values()), axis=0), np.full(patients, np.nan)
    for headline in headlines(pooled):
        spec = ATTACKS[headline.attack]
        proven = strongest(each for each in found.results if each.established and each.attack == spec.name)
        reached = _reached(found.outcome_behind(proven)) if proven else np.zeros(patients, bool)
        exposed |= reached
        if spec.has_secrets:
            secrets = np.max([_secrets_guessed(each.outcomes, headline, patients) for each in releases], 0)
        else:
            marks[spec.reached_label] = reached
    names = np.array(study.people.identifiers, dtype=object)[first_samples(units)]
    table = pd.DataFrame(
        {"Patient": names, "Exposed": exposed} | marks | {"Secrets guessed": secrets, "Distance ratio": ratio}
    )
    hits = np.sum(list(marks.values()), axis=0) * ~marks["Copied"]
    return table.iloc[np.lexsort((ratio, -hits, ~exposed, ~marks["Copied"]))]


def _reached(outcome: Outcome) -> Array:
    """A win that outsiders seldom have; or a credit or score beyond that of everyone in the reference."""
    reference = present(outcome.reference)
    if outcome.kind == "wins":
        return (outcome.real >= 0.5) & (reference.mean() <= _MOST_LUCK)
    return outcome.real.astype(np.float32) > np.float32(reference.max())


def _secrets_guessed(outcomes: Outcomes, headline: Configuration, patients: int) -> Array:
    wins = [
        outcome.real >= 0.5
        for configuration, outcome in outcomes.items()
        if isinstance(outcome, Outcome)
        and configuration.secret
        and replace(configuration, secret=headline.secret) == headline
    ]
    return sum(wins, np.zeros(patients, int))
