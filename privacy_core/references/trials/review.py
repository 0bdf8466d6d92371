"""Whether trials can speak for the release that is to be shared: it must have come from the same generator."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np

from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.scales import standard_scores
from privacy_core.attacks.matching.neighbours import neighbours
from privacy_core.references.averages import Means, comparable_means, scores_beside
from privacy_core.references.seen import seen_remark
from privacy_core.study.model import TrialReleases
from privacy_core.values import Array

_MOST_COLUMNS = 1_000
_MORE_ROWS = 1.25  # beyond what training on everyone explains
_FEWER_ROWS = 0.5
# A measure differs if it does so by this much, in logs, and by so many of the trials' standard deviations too.
_SPREAD, _CLOSENESS, _DEVIATIONS = 0.1, 0.05, 3


@dataclass(frozen=True, eq=False)
class Traits:
    """What a generator's releases have in common, whoever it was trained on."""

    rows: int
    columns: bytes
    spread: float  # the log of its numbers' spread
    closeness: float  # the log of the distance from those it was trained on to their nearest rows
    members: Array  # by target
    scores: tuple[Array, Array] | None  # its numbers and everyone's, where their means can be compared


def traits(encounter: Encounter, most_rows: int) -> Traits:
    """More rows alone bring some row nearer, so closeness is measured on `most_rows` of them."""
    cohort, pool = encounter.cohort, encounter.pool
    scores = standard_scores(cohort, pool.table, cohort.numbers.order[:_MOST_COLUMNS])
    spread = float(np.log(np.median(scores.std(axis=1)) + 1e-3)) if len(scores) else 0.0
    members = ~encounter.outsiders
    reach = neighbours(pool.at_most(most_rows), cohort.profile, len(cohort.profile.cuts) - 1).reach[members]
    closeness = float(np.log(np.nanmean(reach) + 1e-6)) if np.isfinite(reach).any() else 0.0
    beside = scores_beside(encounter) if comparable_means(encounter) else None
    return Traits(
        len(encounter.file.source_rows), cohort.usable.tobytes(), spread, closeness, members, beside
    )


def objection(
    outgoing: Sequence[Traits], usual: Sequence[Traits], trials: TrialReleases, seed: int
) -> str | None:
    """Why the trials, whose traits are the `usual` ones, cannot clear the files to be shared."""
    doubt = next((doubt for each in trials.releases for doubt in each.doubts), None)
    if len(usual) < len(trials.releases):  # a step failed, which bars a clearance by itself
        return doubt
    how, scores = _difference(outgoing, usual), [each.scores for each in usual if each.scores]
    if not how and len(scores) == len(usual):
        means, rows = Means(scores[0][1], seed), [each[0] for each in scores]
        if means.learned_from_everyone(rows, [each.members for each in usual]):
            return seen_remark(["averages"], "trials", shows_leak=False)
        if any(means.leans_further(each.scores[0], rows) for each in outgoing if each.scores):
            how = "its averages follow the patients' more closely"
    if how:
        return (
            f"The release is unlike those of its trials: {how}. So they cannot clear it. Run the trials again with "
            "the very settings that made the release."
        )
    return doubt


def _difference(outgoing: Sequence[Traits], trials: Sequence[Traits]) -> str | None:
    """How the files to be shared are unlike the trials' releases, if they are."""
    rows, usual = sum(each.rows for each in outgoing), fmean(each.rows for each in trials)
    if not _FEWER_ROWS * usual <= rows <= _MORE_ROWS * usual * len(trials) / (len(trials) - 1):
        together = " in all its files" if len(outgoing) > 1 else ""
        return f"it has {rows:,} rows{together}, and they have about {usual:,.0f} each"
    if len({each.columns for each in (*outgoing, *trials)}) > 1:
        return "they do not all hold the same columns"
    for release in outgoing:
        if _apart(release.spread, [each.spread for each in trials], _SPREAD):
            return "its values have another spread"
        if _apart(release.closeness, [each.closeness for each in trials], _CLOSENESS):
            return "its rows lie at another distance from the patients"
    return None


def _apart(value: float, usual: Sequence[float], least: float) -> bool:
    return abs(value - fmean(usual)) > max(least, _DEVIATIONS * stdev(usual))
