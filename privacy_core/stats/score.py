"""The Privacy Score of SynOmicsBench: 1 minus the mean of four attacks' average max(success, baseline)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from privacy_core.attacks.outcome import Outcome, Outcomes
from privacy_core.attacks.registry import ATTACKS, SCORED_ATTACKS
from privacy_core.seeds import stream
from privacy_core.settings import Settings
from privacy_core.stats.intervals import bounded
from privacy_core.values import Array, Estimate

_DRAWS = 500


@dataclass(frozen=True, eq=False)
class Score:
    estimate: Estimate
    replicates: tuple[float, ...]
    unscored: tuple[str, ...]
    # Every generator's draws resample the same patients, so two of them subtract to a paired difference.
    draws: Array


def privacy_score(
    replicates: Sequence[Outcomes], generator: str, patients: int, settings: Settings
) -> Score | None:
    """The score, with a bootstrap over patients and replicates. None where none of the four attacks was measured."""
    scored = [_scored(outcomes, settings) for outcomes in replicates]
    unscored = tuple(attack for attack in SCORED_ATTACKS if not all(attack in each for each in scored))
    scored = [each for each in scored if each]
    if not scored:
        return None
    resampled = stream(settings.seed, "bootstrap").multinomial(
        patients, np.full(patients, 1 / patients), _DRAWS
    )
    weights = np.vstack([np.ones(patients), resampled])
    scores = np.array([_score(each, weights) for each in scored])
    picked = stream(settings.seed, "replicates", generator).integers(len(scored), size=(len(scored), _DRAWS))
    draws = np.take_along_axis(scores[:, 1:], picked, axis=0).mean(axis=0)
    estimate = bounded(float(scores[:, 0].mean()), *central_range(draws, settings.confidence))
    return Score(estimate, tuple(scores[:, 0].tolist()), unscored, draws)


def anchors(copy: Outcomes, settings: Settings) -> tuple[float | None, float | None]:
    """The scores of an outright copy and of other real patients, from the attacks on the cohort itself."""
    scored = _scored(copy, settings)
    if not scored:
        return None, None
    as_others: dict[str, list[Outcome]] = {}
    for attack, outcomes in scored.items():
        for each in outcomes:
            if not np.isnan(each.reference).all():
                as_others.setdefault(attack, []).append(replace(each, real=each.reference))
    return float(_score(scored, None)[0]), float(_score(as_others, None)[0]) if as_others else None


def central_range(draws: Array, confidence: float) -> tuple[float, float]:
    low, high = np.quantile(draws, [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)


def _scored(outcomes: Outcomes, settings: Settings) -> dict[str, list[Outcome]]:
    scored: dict[str, list[Outcome]] = {}
    for configuration, outcome in outcomes.items():
        attack, is_last = configuration.attack, configuration.proportion == settings.proportions[-1]
        counts = attack in SCORED_ATTACKS and not configuration.further
        if ATTACKS[attack].has_secrets:
            counts = counts and is_last and configuration.method is None
        if counts and isinstance(outcome, Outcome) and not np.isnan(outcome.real).all():
            scored.setdefault(attack, []).append(outcome)
    return scored


def _score(scored: dict[str, list[Outcome]], weights: Array | None) -> Array:
    """A score for each row of patients' weights."""

    def rate(values: Array) -> Array:
        mean = np.nanmean(values)
        if weights is None:
            return np.array([mean])
        counted = weights @ ~np.isnan(values)
        return np.where(counted > 0, weights @ np.nan_to_num(values) / np.maximum(counted, 1), mean)

    def risk(outcome: Outcome) -> Array:
        return np.maximum(rate(outcome.real), 0 if outcome.baseline is None else rate(outcome.baseline))

    return 1 - np.mean(
        [np.mean([risk(each) for each in outcomes], axis=0) for outcomes in scored.values()], axis=0
    )
