"""Searches runs of neighbouring columns, and the steward's gene sets, for a few columns that were copied.

A quick screen picks the likeliest runs, and each is then tested in full. Neither step asks who is in the cohort and
who is held out.
"""

from dataclasses import dataclass

import numpy as np

from privacy_core.arrays import windows
from privacy_core.attacks.inputs.cohort import Cohort, gene_set_places
from privacy_core.attacks.inputs.memo import remembered
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.inputs.scales import standard_scores
from privacy_core.attacks.matching.chance import MOST_TESTED_ROWS, Pairs, close_pairs
from privacy_core.attacks.matching.neighbours import profiled_people
from privacy_core.parallel import concatenated, in_parallel
from privacy_core.study.model import Table
from privacy_core.values import Array

LEAST_SCANNED_COLUMNS = 12
_FEWEST_PROBES, _MOST_PROBES, _PROBED_CELLS = 64, 256, 2**19
_RUNS_TESTED = 2  # of each width
_MOST_COLUMNS = 64  # of a gene set; a larger one is tested in pieces
_COLUMNS_FOR_REPEATS, _MOST_REPEATED = 128, 0.08


@dataclass(frozen=True, eq=False)
class Scan:
    columns: Array  # of the profile's block: those where rows come nearest to people
    pairs: Pairs
    searched: int  # runs and sets


def scanned_columns(cohort: Cohort) -> Array:
    """The numbers that the attacker holds, in the table's order."""
    return np.sort(cohort.numbers.held)


@remembered()
def scan(pool: Pool) -> Scan:
    """The run or gene set in which the pool's rows match people most clearly."""
    cohort = pool.cohort
    columns = scanned_columns(cohort)
    spans, evidence = _screen(pool, columns)
    widths = np.ceil(np.log2(spans[:, 1] - spans[:, 0]))
    likeliest = [
        columns[slice(*spans[span])]
        for width in np.unique(widths)
        for span in np.flatnonzero(widths == width)[np.argsort(evidence[widths == width])[:_RUNS_TESTED]]
    ]
    pieces = []
    for places in gene_set_places(cohort.study, cohort.settings).values():
        if len(held := np.intersect1d(places, columns)) > 1:
            pieces += np.array_split(held, -(-len(held) // _MOST_COLUMNS))
    tried = [*pieces, *likeliest]
    tested = in_parallel(lambda some: match(pool, some, MOST_TESTED_ROWS), tried)
    best = np.argmin([pairs.p_value for pairs in tested])
    return Scan(tried[best], tested[best], len(spans) + len(pieces))


def _screen(pool: Pool, columns: Array) -> list[Array]:
    """Every run; and in standard errors, how much higher the release's ratios are than the people's own."""
    cohort = pool.cohort
    people, rng = profiled_people(cohort), cohort.stream("probes")
    probes = int(np.clip(_PROBED_CELLS // len(columns), _FEWEST_PROBES, _MOST_PROBES)) // 32 * 32
    own, theirs = rng.permutation(len(people))[:probes], rng.permutation(pool.table.rows)[:probes]
    released = standard_scores(cohort, pool.table, columns, theirs)

    def measure(held: slice) -> tuple[Array, Array]:
        rows = standard_scores(cohort, cohort.targets, columns[held], people)
        spans = windows.runs(len(rows))

        def summary(probed: Array, barred: Array) -> Array:
            logs = windows.log_ratios(probed, rows, spans, barred)
            return np.array([logs.mean(axis=1), logs.var(axis=1) / len(barred)])

        usual = cohort.memo.once(("own ratios", held.start), lambda: summary(rows[:, own], own))
        found = summary(released[held], np.full(len(theirs), -1))
        return spans + held.start, (found[0] - usual[0]) / np.sqrt(found[1] + usual[1] + 1e-4)

    return concatenated(in_parallel(measure, windows.tiles(len(columns))))


def match(pool: Pool, columns: Array, most_rows: int | None = None) -> Pairs:
    """In those columns alone. Its people are places among `profiled_people`."""
    cohort = pool.cohort
    people = _own_values(cohort, cohort.targets, columns)[:, profiled_people(cohort)]
    rows = _own_values(cohort, pool.table, columns)
    return close_pairs(people, rows, cohort.stream("scan"), most_rows)


def _own_values(cohort: Cohort, table: Table, columns: Array) -> Array:
    """Standard scores, with a gap for a value that fills much of its row.

    In log-CPM that is the value of every zero, which any two libraries of one depth share.
    """
    matrix, scores = cohort.profile.of(table), standard_scores(cohort, table, columns)
    others = matrix[cohort.numbers.order[:_COLUMNS_FOR_REPEATS]]
    for place, column in enumerate(columns):
        repeats = np.count_nonzero(others == matrix[column], axis=0)
        scores[place, repeats > 2 + _MOST_REPEATED * len(others)] = 0
    return scores
