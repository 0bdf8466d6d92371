"""Sparsity and the scoreboard attack (Narayanan and Shmatikov, 2008), for dense tables.

Similarity is 1 minus the Gower distance. For speed, both look up a seeded sample of `MOST_TARGETS` patients,
each by their first row, and compare a seeded sample of `MOST_GENES` genes. Every row is searched.
"""

from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from privacy_core.arrays.distance import gower, spreads
from privacy_core.privacy_models.anonymity import recorded
from privacy_core.privacy_models.results import Block, Scoreboard, Scoring, Sparsity
from privacy_core.seeds import stream
from privacy_core.settings import Settings
from privacy_core.stats.intervals import wilson
from privacy_core.study.model import Release, Study, first_samples
from privacy_core.values import Array, Estimate

MOST_TARGETS = 200
FEWEST_TARGETS = 20
MOST_PAIRS = 4_000_000  # of a target and a row: fewer targets are taken in a very long table
MOST_GENES = 200
FACTS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16)
SIMILARITIES = tuple(step / 100 for step in range(101))
DEFAULT_BAND = 0.1  # of a column's range
_ROUNDING = 1e-6


@dataclass(frozen=True)
class _Search:
    """People who are looked up in a pool of rows. Matrices are columns × rows."""

    people: Array
    units: Array
    pool: Array
    spreads: Array
    is_category: Array
    bands: Array  # in the columns' own units; NaN where none is set
    pool_units: Array | None = None  # where given, nobody may find their own rows

    def targets(self, seed: int) -> Array:
        count = np.clip(MOST_PAIRS // self.pool.shape[1], FEWEST_TARGETS, MOST_TARGETS)
        return stream(seed, "scoreboard targets").permutation(first_samples(self.units))[:count]

    def similarity(self, targets: Array) -> Array:
        kinds = self.is_category if self.pool.dtype == np.float64 else None
        return 1 - gower(self.people[:, targets], self.pool, self.spreads, kinds)


def measure_sparsity(study: Study, settings: Settings) -> tuple[Sparsity, ...]:
    curves = []
    for block, search in _cohort_searches(study, settings).items():
        targets = search.targets(settings.seed)
        own = search.units[targets, None] == search.units
        nearest = np.where(own, 0, search.similarity(targets)).max(axis=1)
        shares = np.mean(nearest[:, None] > np.array(SIMILARITIES) + _ROUNDING, axis=0)
        sizes = {"columns": len(search.pool), "targets": len(targets)}
        curves.append(Sparsity(block=block, **sizes, similarities=SIMILARITIES, shares=shares.tolist()))
    return tuple(curves)


def cohort_scoreboard(study: Study, settings: Settings) -> tuple[Scoreboard, ...]:
    """The attack on the cohort with only its names removed."""
    searches = _cohort_searches(study, settings)
    return tuple(board for block, search in searches.items() for board in _boards(block, settings, search))


def release_scoreboard(study: Study, release: Release, settings: Settings) -> tuple[Scoreboard, ...]:
    """The attack on the clinical columns that a release has, beside the same for people it never saw."""
    columns = recorded(release.table.clinical, recorded(release.real.clinical, range(len(study.clinical))))
    if not columns:
        return ()
    real, pool = release.real.clinical[columns], release.table.clinical[columns]
    holdout = release.holdout.clinical[columns] if release.holdout and study.holdout_people else None
    search = _Search(
        people=real,
        units=study.people.units,
        pool=pool,
        spreads=spreads(real, pool) if holdout is None else spreads(real, pool, holdout),
        is_category=study.is_category[columns],
        bands=_bands(study, settings)[columns],
    )
    matched = None
    if holdout is not None and study.holdout_people:
        reference = replace(search, people=holdout, units=study.holdout_people.units)
    else:
        random = stream(settings.seed, "scoreboard peers")
        peers = random.permutation(release.real.rows)[: release.table.rows + 1]
        reference = replace(search, pool=real[:, peers], pool_units=search.units[peers])
        if release.table.rows > len(peers):
            rows = random.permutation(release.table.rows)[: len(peers)]
            matched = replace(search, pool=pool[:, rows])
    return _boards("clinical", settings, success=search, reference=reference, matched_success=matched)


def _bands(study: Study, settings: Settings) -> Array:
    return np.array([settings.bands.get(name, np.nan) for name in study.clinical_names])


def _cohort_searches(study: Study, settings: Settings) -> dict[Block, _Search]:
    genes = study.real.genes[stream(settings.seed, "sparsity").permutation(len(study.genes))[:MOST_GENES]]
    blocks: dict[Block, tuple[Array, Array, Array]] = {
        "clinical": (study.real.clinical, study.is_category, _bands(study, settings)),
        "genes": (genes, np.zeros(len(genes), dtype=bool), np.full(len(genes), np.nan)),
    }
    searches = {}
    for block, (matrix, is_category, bands) in blocks.items():
        if kept := recorded(matrix, range(len(matrix))):
            rows = matrix[kept]
            searches[block] = _Search(
                rows, study.people.units, rows, spreads(rows), is_category[kept], bands[kept]
            )
    return searches


def _fact_counts(search: _Search) -> tuple[int, ...]:
    return tuple(sorted({min(count, len(search.pool)) for count in FACTS}))


def _boards(
    block: Block, settings: Settings, success: _Search, **beside: _Search | None
) -> tuple[Scoreboard, ...]:
    """One a scoring. Each search gives the curve that `Scoreboard` has under its name."""
    curves = {name: _attack(each, settings) for name, each in {"success": success, **beside}.items() if each}
    return tuple(
        Scoreboard(
            block=block,
            scoring=scoring,
            wrong_facts=settings.wrong_facts,
            similarity=settings.scoreboard_similarity,
            targets=len(success.targets(settings.seed)),
            facts=_fact_counts(success),
            **{name: each[scoring] for name, each in curves.items()},
        )
        for scoring in get_args(Scoring)
    )


def _attack(search: _Search, settings: Settings) -> dict[Scoring, tuple[Estimate, ...]]:
    """Tells the attacker a target's recorded facts one at a time. Tied picks count by their expectation."""
    targets, random = search.targets(settings.seed), stream(settings.seed, "scoreboard facts")
    told = _facts(search, targets, settings.wrong_facts, random)
    weights = (1 / np.log1p(_support(search, told))).astype(np.float32)
    order = np.argsort(random.random(told.shape) + np.isnan(told), axis=0)
    is_close = search.similarity(targets) > settings.scoreboard_similarity

    # Category codes differ by 1 or more, so one capped difference serves for every kind of column.
    scale = np.where(search.is_category | ~(search.spreads > 0), 1, search.spreads)[:, None]
    origin = np.fmin.reduce(search.people, axis=1, initial=np.inf, keepdims=True)
    pool, told = (((values - origin) / scale).astype(np.float32) for values in (search.pool, told))

    # Scores are kept as distances: the best row has the lowest.
    start = np.zeros(is_close.shape, np.float32)
    if search.pool_units is not None:
        start[search.units[targets, None] == search.pool_units] = np.inf
    scores: dict[Scoring, Array] = {scoring: start.copy() for scoring in get_args(Scoring)}
    curves: dict[Scoring, tuple[Estimate, ...]] = dict.fromkeys(scores, ())
    counts, each = _fact_counts(search), np.arange(len(targets))
    for known, columns in enumerate(order[: counts[-1]], start=1):
        distance = np.fmin(np.abs(pool[columns] - told[columns, each, None]), 1)
        distance[np.isnan(told[columns, each])] = 0
        np.maximum(scores["minimum"], distance, out=scores["minimum"])
        scores["weighted"] += distance * weights[columns, each, None]
        if known in counts:
            for scoring, score in scores.items():
                picks = score <= score.min(axis=1, keepdims=True) + _ROUNDING
                wins = float(np.sum((picks & is_close).sum(axis=1) / picks.sum(axis=1)))
                curves[scoring] += (wilson(wins, len(targets), settings.confidence),)
    return curves


def _facts(search: _Search, targets: Array, wrong_facts: float, random: np.random.Generator) -> Array:
    """The targets' values, each swapped with chance `wrong_facts` for a differing value of someone else.

    The draws do not depend on that chance, so raising it only adds wrong facts.
    """
    told = search.people[:, targets].copy()
    is_wrong = (random.random(told.shape) < wrong_facts) & ~np.isnan(told)
    draws = random.random(told.shape)
    for index, column in enumerate(search.people):
        values = np.sort(column[~np.isnan(column)])
        truth = told[index, is_wrong[index]]
        first = np.searchsorted(values, truth)
        equal = np.searchsorted(values, truth, side="right") - first
        other = (draws[index, is_wrong[index]] * (len(values) - equal)).astype(np.int64)
        # A constant column has no other value to offer.
        told[index, is_wrong[index]] = values[np.minimum(other + equal * (other >= first), len(values) - 1)]
    return told


def _support(search: _Search, told: Array) -> Array:
    """How many rows have each fact's category, or lie in a band around its number; 1 or more."""
    widths = np.where(np.isnan(search.bands), DEFAULT_BAND * search.spreads, search.bands)
    reach = np.where(search.is_category, 0, widths / 2)
    counts = [
        np.searchsorted(values, facts + within, side="right") - np.searchsorted(values, facts - within)
        for values, facts, within in zip(np.sort(search.pool, axis=1), told, reach, strict=True)
    ]
    return np.maximum(counts, 1)
