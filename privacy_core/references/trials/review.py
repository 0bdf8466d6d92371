"""Whether trials can speak for the release that is to be shared: it must have come from the same generator."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np

from privacy_core.attacks.encounter import Encounter
from privacy_core.attacks.neighbours import neighbours
from privacy_core.attacks.scales import standard_scores
from privacy_core.references.averages import Means, learned_from_everyone
from privacy_core.references.seen import Nearness
from privacy_core.seeds import stream
from privacy_core.study.model import TrialReleases

_MOST_COLUMNS = 1_000
_MORE_ROWS = 1.25  # beyond what training on everyone explains
_FEWER_ROWS = 0.5
# A measure differs if it does so by this much, in logs, and by so many of the trials' standard deviations too.
_SPREAD, _CLOSENESS, _AVERAGES, _DEVIATIONS = 0.1, 0.05, 0.25, 3
_ERRORS = 2.2  # of a χ², which 1 or 2 harmless releases in 100 pass


@dataclass(frozen=True)
class Traits:
    """What a generator's releases have in common, whoever it was trained on."""

    rows: int
    columns: bytes
    spread: float  # the log of its numbers' spread
    closeness: float  # the log of the distance from those it was trained on to their nearest rows
    means: Means | None


def traits(encounter: Encounter, most_rows: int) -> Traits:
    """More rows alone bring some row nearer, so closeness is measured on `most_rows` of them."""
    cohort, pool = encounter.cohort, encounter.pool
    scores = standard_scores(cohort, pool.table, cohort.numbers.order[:_MOST_COLUMNS])
    spread = float(np.log(np.median(scores.std(axis=1)) + 1e-3)) if len(scores) else 0.0
    if pool.table.rows > most_rows:
        pool = pool.some(
            np.sort(stream(cohort.settings.seed, "matched").permutation(pool.table.rows)[:most_rows])
        )
    members = ~encounter.outsiders
    reach = neighbours(pool, cohort.profile, len(cohort.profile.cuts) - 1).reach[members]
    closeness = float(np.log(np.nanmean(reach) + 1e-6)) if np.isfinite(reach).any() else 0.0
    return Traits(
        len(encounter.file.source_rows),
        cohort.usable.tobytes(),
        spread,
        closeness,
        Means.of(encounter),
    )


def objection(outgoing: Sequence[Traits], usual: Sequence[Traits], trials: TrialReleases) -> str | None:
    """Why the trials, whose traits are the `usual` ones, cannot clear the files to be shared."""
    doubt = next((doubt for each in trials.releases for doubt in each.doubts), None)
    if len(usual) == len(trials.releases) and (how := _difference(outgoing, usual)):
        return (
            f"The release is unlike those of its trials: {how}. So they cannot clear it. Run the trials again with "
            "the very settings that made the release."
        )
    means = [each.means for each in usual if each.means]
    if means and learned_from_everyone(means):
        return Nearness(averages=True).remark("trials", shows_leak=False)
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
        gaps = [math.log(each.means.from_members.ratio + 1e-6) for each in trials if each.means]
        if release.means and len(gaps) == len(trials):
            # Five trials say little of how much a ratio varies, so its χ² has a say too.
            least = max(_AVERAGES, _ERRORS * math.sqrt(2 / release.means.from_members.freedom))
            if _apart(math.log(release.means.from_members.ratio + 1e-6), gaps, least) < 0:
                return "its averages follow the patients' more closely"
    return None


def _apart(value: float, usual: Sequence[float], least: float) -> int:
    """−1 or 1 for the side on which it stands apart, else 0."""
    gap = value - fmean(usual)
    return int(np.sign(gap)) if abs(gap) > max(least, _DEVIATIONS * stdev(usual)) else 0
