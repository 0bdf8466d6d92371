"""Plays singling out against the cohort, and against a holdout or the cohort's own halves."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from privacy_core.attacks import explanations
from privacy_core.attacks.inputs.cohort import Cohort, prefix_lengths
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.memo import remembered
from privacy_core.attacks.inputs.pool import Pool, itself, smoothing
from privacy_core.attacks.inputs.ranked_columns import on_the_cohorts_ranks, ranked_columns
from privacy_core.attacks.outcome import Configuration, NotMeasured, Outcome, Outcomes
from privacy_core.attacks.singling_out.predicates import Predicates, Source, cells_of
from privacy_core.attacks.spec import AttackSpec
from privacy_core.parallel import in_parallel
from privacy_core.values import Array

_Piece = TypeVar("_Piece")
_Value = TypeVar("_Value")

_MOST_FOOLED_BY_RANKS = 2  # columns in a predicate
_NONE_MADE = "No description of this kind fits exactly one synthetic row, so the attacker has nothing to try."

singling_out_spec = partial(
    AttackSpec,
    holds="nothing but the release",
    leak_kind="attributes",
    size="of 100 descriptions taken from the release, {count} fit one real patient",
    advice=explanations.FIT_INSTEAD,
    criterion="Singling out",
    success_label="Descriptions that fit one patient",
)


def single_out(encounter: Encounter, configurations: Sequence[Configuration]) -> Outcomes:
    cohort = encounter.cohort
    shared = int(cohort.usable.sum())
    outcomes: Outcomes = {
        each: NotMeasured(f"The tables share only {shared} columns.") for each in configurations
    }
    possible = [each for each in configurations if (each.width or 1) <= shared]
    outcomes |= _against_the_cohort(encounter, possible)
    if cohort.has_outsiders:
        return outcomes
    made = {each: outcome for each, outcome in outcomes.items() if isinstance(outcome, Outcome)}
    for (each, outcome), matched, peers in zip(made.items(), *_in_halves(encounter, list(made)), strict=True):
        allowance = smoothing(encounter.pool) if each.width else 0.0
        outcomes[each] = replace(
            outcome, reference=peers, peer=True, matched=matched, visible=0.5, allowance=allowance
        )
    return outcomes


def attempts(
    encounter: Encounter, configuration: Configuration, *, baseline: bool
) -> tuple[Predicates, Array]:
    """The predicates of the attack or its baseline, and for each the cohort's row that it singles out, or −1."""
    cohort, source = encounter.cohort, _source(encounter.pool, [configuration])
    tried = (_guess if baseline else _make)(source, encounter, configuration)
    return tried, tried.tried(_cells(cohort), cohort.units, cohort.real.rows, cohort.patients)[0]


def _against_the_cohort(encounter: Encounter, configurations: list[Configuration]) -> Outcomes:
    cohort = encounter.cohort
    source = _source(encounter.pool, configurations)
    cells = _cells(encounter.cohort)

    def rates(predicates: Predicates) -> tuple[Array, Array]:
        credits = predicates.credits(cells, cohort.units, cohort.real.rows, cohort.patients)
        return cohort.by_patient(credits * cohort.patients / len(predicates), summed=True)

    def played(configuration: Configuration) -> Outcome | NotMeasured:
        predicates = _make(source, encounter, configuration)
        if not len(predicates):
            return NotMeasured(_NONE_MADE)
        baseline = rates(_guess(source, encounter, configuration))[0]
        return Outcome("credits", *rates(predicates), False, baseline, predicates=len(predicates))

    return dict(zip(configurations, _each(played, configurations), strict=True))


def _in_halves(encounter: Encounter, configurations: list[Configuration]) -> tuple[list[Array], list[Array]]:
    """The peer reference: as many synthetic rows as half the cohort attack both halves, and each half the other.

    A leaked predicate wins only in the half that holds its patient, so half of a leak stays visible.
    """
    cohort, pool = encounter.cohort, encounter.pool
    place = cohort.stream("halves").permutation(cohort.patients)[cohort.units]
    halves = np.split(np.argsort(place, kind="stable"), [np.count_nonzero(place < cohort.patients // 2)])
    shuffled = cohort.stream("halved release").permutation(pool.table.rows)
    drawn = shuffled[: cohort.real.rows // 2]

    def made_from(holder: Pool, rows: Array, purpose: str) -> list[Predicates]:
        encounter.lighten()
        source = _source(holder, configurations, rows)
        return _each(lambda configuration: _make(source, encounter, configuration, purpose), configurations)

    def rates(*against_each_half: list[Predicates]) -> list[Array]:
        cells = cohort.memo.once(
            "halves", lambda: [cells_of(cohort.real, half) for half in halves], bulky=True
        )

        def rate(predicates: Sequence[Predicates]) -> Array:
            by_row = np.full(cohort.real.rows, np.nan)
            for rows, half, tried in zip(halves, cells, predicates, strict=True):
                if len(tried):
                    units = cohort.units[rows]
                    patients = np.count_nonzero(np.bincount(units))
                    by_row[rows] = tried.credits(half, units, len(rows), patients) * patients / len(tried)
            return cohort.by_patient(by_row, summed=True)[0]

        return _each(rate, list(zip(*against_each_half, strict=True)))

    def by_peers() -> list[Array]:
        return rates(*(made_from(itself(cohort), other[: len(drawn)], "peers") for other in halves[::-1]))

    key = tuple(configurations), len(drawn), encounter.predicates
    return rates(*[made_from(pool, drawn, "halved")] * 2), cohort.memo.once(key, by_peers)


def _each(work: Callable[[_Piece], _Value], pieces: Sequence[_Piece]) -> list[_Value]:
    """The last configurations take longest, so they start first."""
    return in_parallel(work, pieces[::-1])[::-1]


@remembered(bulky=True)
def _cells(cohort: Cohort) -> Array:
    return cells_of(on_the_cohorts_ranks(cohort))


def _source(pool: Pool, configurations: list[Configuration], rows: Array | None = None) -> Source:
    """It is over twice the table's size, so it is kept only from the univariate attack for the multivariate."""
    cohort, key = pool.cohort, ("source", None if rows is None else rows.tobytes())

    def make() -> Source:
        cells = (
            _cells(cohort) if pool.table is cohort.targets and rows is None else cells_of(pool.table, rows)
        )
        return Source(cells, np.pad(cohort.study.is_category, (0, len(cohort.study.genes))))

    source = pool.memo.once(key, make, bulky=True)
    if any(each.width for each in configurations):
        pool.memo.forget(key)
    return source


def _columns(cohort: Cohort, configuration: Configuration) -> Array:
    order = cohort.memo.once("all columns", lambda: cohort.shuffled("all columns", cohort.usable))
    return order[: prefix_lengths(len(order), (configuration.proportion or 1.0,))[0]]


def _stream(encounter: Encounter, purpose: str, configuration: Configuration) -> np.random.Generator:
    return encounter.cohort.stream(purpose, str(configuration))


def _make(
    source: Source, encounter: Encounter, configuration: Configuration, purpose: str = "release"
) -> Predicates:
    settings, columns = encounter.settings, _columns(encounter.cohort, configuration)
    rng = _stream(encounter, purpose, configuration)
    width = configuration.width or 1
    # The highest rank fits exactly one patient in any table, which no holdout can show.
    if encounter.cohort.has_holdout and width <= _MOST_FOOLED_BY_RANKS:
        columns = columns[~ranked_columns(encounter.cohort)[columns]]
    if configuration.width is None or len(columns) < width:
        return source.univariate(columns if width == 1 else columns[:0], encounter.predicates, rng)
    most = max(settings.max_attempts * encounter.predicates // settings.predicates, 1)
    return source.multivariate(columns, configuration.width, encounter.predicates, most, rng)


def _guess(source: Source, encounter: Encounter, configuration: Configuration) -> Predicates:
    columns, rng = _columns(encounter.cohort, configuration), _stream(encounter, "guesses", configuration)
    return source.guesses(columns, configuration.width or 1, encounter.predicates, rng)
