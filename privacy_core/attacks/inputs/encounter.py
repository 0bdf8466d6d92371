"""What an attack is given.

An attack is written once, as a function of a `Pool` of rows. `Encounter.compare` plays it against the release
and against the reference.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Literal

import numpy as np

from privacy_core.attacks.inputs.pool import Pool, itself, peers, peers_scaled_like
from privacy_core.attacks.outcome import Outcome
from privacy_core.study.model import Release
from privacy_core.values import Array

MOST_CELLS_KEPT = 50_000_000


class Encounter:
    """One release against one cohort."""

    def __init__(self, pool: Pool, predicates: int | None = None, release: Release | None = None):
        self.release = release  # None where the rows come from no one file
        self.cohort, self.pool, self.settings, self.memo = pool.cohort, pool, pool.cohort.settings, pool.memo
        self.predicates = min(predicates or self.settings.predicates, self.settings.predicates)

    @property
    def file(self) -> Release:
        """The release, for the copy checks."""
        if self.release is None:
            raise ValueError("These rows come from no one file.")
        return self.release

    @cached_property
    def outsiders(self) -> Array:
        """For each target, whether the pool's generator was kept from them."""
        left_out = self.release.left_out if self.release else None
        return self.cohort.units >= self.cohort.patients if left_out is None else left_out[self.cohort.units]

    @cached_property
    def matched(self) -> Pool | None:
        """A release larger than the cohort, cut to its size: more rows alone would make it look closer."""
        cut = self.pool.at_most(self.cohort.real.rows)
        return None if cut is self.pool else cut

    @cached_property
    def scaled_peers(self) -> Pool:
        return peers_scaled_like(self.cohort, self.pool.table)

    def lighten(self) -> None:
        """Between attacks on a very large cohort, gives up time for memory."""
        if self.cohort.targets.rows * len(self.cohort.usable) > MOST_CELLS_KEPT:
            for memo in (self.cohort.memo, itself(self.cohort).memo, self.pool.memo):
                memo.drop_bulky()

    def compare(
        self,
        kind: Literal["wins", "scores"],
        play: Callable[[Pool], Array],
        baseline: Array | None = None,
        favour: Callable[[Array], Array] | None = None,
        *,
        gives_distances: bool = False,
    ) -> Outcome:
        """`play` and `baseline` give a number for each target row. `favour` is for `Outcome.favoured_peers`."""
        by_patient = self.cohort.by_patient
        real, held_out = by_patient(play(self.pool))
        if baseline is not None:
            baseline = np.where(np.isnan(real), np.nan, by_patient(baseline)[0])
        if self.cohort.has_outsiders:
            return Outcome(kind, real, held_out, peer=False, baseline=baseline)
        others = self.scaled_peers if gives_distances else peers(self.cohort, self.pool.table.rows)
        by_peers = by_patient(play(others))[0]
        matched = None if self.matched is None else by_patient(play(self.matched))[0]
        favoured = None if favour is None else favour(by_peers)
        return Outcome(kind, real, by_peers, True, baseline, matched, favoured_peers=favoured)
