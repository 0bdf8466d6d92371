"""Which patients the attacks reached. This is confidential."""

from dataclasses import replace

import numpy as np
import pandas as pd

from privacy_core.assessment.details import Details
from privacy_core.assessment.facts import Generator
from privacy_core.attacks.outcome import Configuration, Outcome, Outcomes
from privacy_core.attacks.registry import ATTACKS, COPY_CHECKS
from privacy_core.stats.estimators import present
from privacy_core.stats.groups import headlines
from privacy_core.stats.results import Result, strongest
from privacy_core.stats.verdict import strongest_membership
from privacy_core.study.model import Study, first_samples
from privacy_core.values import Array

# An attack that wins this often on outsiders says nothing of any one patient.
_MOST_LUCK = 0.1


def exposure(study: Study, details: Details, generator: Generator) -> pd.DataFrame:
    """Every patient, most exposed first. "Exposed" marks those whom a finding concerns, beyond chance."""
    releases = details.of(generator.name)
    if not releases:
        return pd.DataFrame(columns=["Patient", "Exposed", "Copied", "Secrets guessed", "Distance ratio"])
    patients, units = study.people.count, study.people.units
    marks, ratio = {"Copied": np.zeros(patients, bool)}, np.full(patients, np.nan)
    for each in releases:
        for (name, _), found in (each.copies or {}).items():
            label = "Copied" if COPY_CHECKS[name].is_copy else COPY_CHECKS[name].title
            marks[label] = marks.get(label, False) | found.patients
        if each.closeness:
            np.fmin.at(ratio, units, each.closeness.ratio)
    exposed, secrets = np.any(list(marks.values()), axis=0), np.full(patients, np.nan)
    results = *generator.results, *generator.stacked
    for headline in headlines(generator.pooled):
        spec = ATTACKS[headline.attack]
        proven = strongest(each for each in results if each.established and each.attack == spec.name)
        outcome = outcome_of(details, generator, proven) if proven else None
        reached = _reached(outcome) if outcome else np.zeros(patients, bool)
        exposed |= reached
        if spec.has_secrets:
            secrets = np.max(
                [_secrets_guessed(each.outcomes, headline, patients) for each in releases], axis=0
            )
        else:
            marks[spec.reached_label] = reached
    names = np.array(study.people.identifiers, dtype=object)[first_samples(units)]
    table = pd.DataFrame(
        {"Patient": names, "Exposed": exposed} | marks | {"Secrets guessed": secrets, "Distance ratio": ratio}
    )
    hits = np.sum(list(marks.values()), axis=0) * ~marks["Copied"]
    return table.iloc[np.lexsort((ratio, -hits, ~exposed, ~marks["Copied"]))]


def outcome_of(details: Details, generator: Generator, result: Result) -> Outcome | None:
    """For one of the generator's `results`, or of its `stacked`."""
    outcome = details.generator(generator.name).outcomes_behind(result).get(result.configuration)
    return outcome if isinstance(outcome, Outcome) else None


def membership_outcome(details: Details, generator: Generator) -> Outcome | None:
    """Of the attacker behind `generator.recognised`."""
    result = strongest_membership([*generator.results, *generator.stacked])
    return outcome_of(details, generator, result) if result and generator.recognised else None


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
