"""A synthetic row that lies far closer to one patient than chance allows."""

from dataclasses import dataclass, replace

import numpy as np

from privacy_core.arrays.sorting import ranks
from privacy_core.attacks import explanations
from privacy_core.attacks.copies.spacing import (
    COPY_RATIO,
    View,
    as_many_as_peers,
    column_views,
    least_by_patient,
    own_rows,
    spacing_in,
    targets_in,
)
from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.memo import remembered
from privacy_core.attacks.matching.chance import (
    FAINTEST_COPY,
    Excess,
    excess,
    nearer_than_peers,
    ratio_law,
)
from privacy_core.attacks.outcome import Copied
from privacy_core.attacks.spec import CopySpec
from privacy_core.study.model import Release
from privacy_core.values import Array

# A bland row, all zeros say, is close to everyone. A copy is closer to its patient than to anyone else.
_OWNER_RATIO = 0.75
_FEWEST_FAINT = 3
# Calls come in blocks that strangers share, so a close row or two proves nothing there.
_FEWEST_SPARSE = 5


@dataclass(frozen=True, eq=False)
class Closeness:
    """How close the release comes to each patient, in one view of the columns."""

    columns: str  # "genes", "clinical values" or "values"
    tests: list[Excess]  # of patients; none where rows match by chance
    nearest_row: Array  # by real row
    ratio: Array  # by real row: the distance to that row over the distance to the nearest other patient


@remembered()
def closeness_by_view(encounter: Encounter, ranked: bool) -> list[Closeness]:
    """For each set of columns, widest first. Ranks undo rescaling."""
    cohort = encounter.cohort
    # Record linkage tests the coarse ones. The widest still shows each patient their nearest row.
    views = [view for place, view in enumerate(column_views(cohort)) if view.fine or not (place or ranked)]
    return [_measure(cohort, encounter.file, view, ranked) for view in views]


def close_rows(encounter: Encounter, level: float, ranked: bool = False) -> Copied:
    """The patients to whom a row comes closer than chance allows, alone or by their number."""
    cohort, views = encounter.cohort, closeness_by_view(encounter, ranked)
    tests = [(view, test) for view in views for test in view.tests]
    found = [(view, test) for view, test in tests if test.p_value < level / len(tests)]
    if not found:
        return cohort.nobody_copied()
    view, most = max(found, key=lambda each: len(each[1].places) - each[1].by_chance)
    targets = np.flatnonzero(np.isin(cohort.real_units, most.places))
    return cohort.copied(targets, view.nearest_row[targets], what=view.columns, by_chance=most.by_chance)


def _measure(cohort: Cohort, release: Release, view: View, ranked: bool) -> Closeness:
    spacing, real = spacing_in(cohort, view, ranked), targets_in(cohort, view, ranked)[:, : cohort.real.rows]
    rows = ranks(view.of(release.table)) if ranked else view.of(release.table)
    nearest, nearest_row = view.search(real, rows, spacing.spreads).kth()
    found = Closeness(view.name, [], nearest_row, nearest / spacing.apart[: len(nearest)])
    if not view.fine:
        return found

    drawn, to_drawn = as_many_as_peers(cohort, release), nearest.copy()
    if len(again := np.flatnonzero(~np.isin(nearest_row, drawn))):
        to_drawn[again] = view.search(real[:, again], rows[:, drawn], spacing.spreads).kth()[0]
    to_drawn, to_peers = least_by_patient(cohort, to_drawn), least_by_patient(cohort, spacing.nearest)
    many = nearer_than_peers(to_drawn, to_peers, COPY_RATIO)
    if not spacing.dimensions:
        return replace(found, tests=[many])

    ratios = nearest / spacing.yardstick[: len(nearest)]
    ratios[ratios >= FAINTEST_COPY] = np.nan
    if len(near := np.flatnonzero(~np.isnan(ratios))):
        own = own_rows(cohort)[near]
        others = view.search(rows[:, nearest_row[near]], real, spacing.spreads, 1 + own.shape[1])
        ratios[near[nearest[near] > _OWNER_RATIO * others.kth(1, own)[0]]] = np.nan
    ratios, own_ratios = least_by_patient(cohort, ratios), spacing.own_ratios
    law = ratio_law(spacing.dimensions, len(own_ratios))
    tries = max(rows.shape[1], cohort.patients) / len(own_ratios)
    fewest = _FEWEST_SPARSE if cohort.profile.sparse else 1
    # A clear copy stands even if the cohort holds a pair as close, such as one sample measured twice. Ranks squeeze
    # the tails, where two strangers of one rare kind then look alike.
    clear = np.where(ratios < COPY_RATIO / (2 if ranked else 1), ratios, np.nan)
    few = excess(-clear, own_ratios[:0], law, tries, fewest)
    several = excess(-ratios, -own_ratios, law, tries, max(fewest, _FEWEST_FAINT))
    return replace(found, tests=[few, several, many])


SPEC = CopySpec(
    name="close_row",
    title="Copied rows",
    sentence="Each patient is checked for a synthetic row that lies far closer to them than any other patient does.",
    kind="copied",
    finding="Real patients were copied",
    happened="have their {what} in the release, or nearly so",
    cause="The generator repeats training rows, or moves them only slightly.",
    advice=explanations.FIT_INSTEAD,
    check=close_rows,
)
