"""Clinical records, or sets of mutations, that stand in the release exactly or nearly, by record linkage.

Two things can be beyond chance: a few matches that are very rare, or many more matches than peers give.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from privacy_core.arrays.grouping import first_of_each
from privacy_core.attacks import explanations
from privacy_core.attacks.copies.spacing import (
    above_floor,
    as_many_as_peers,
    column_views,
    has_few_genes,
    least_by_patient,
    own_rows,
    varied_genes,
)
from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.matching.chance import (
    FAINTEST_COPY,
    NOBODY,
    Excess,
    excess,
    nearer_than_peers,
    sign_test,
    tail_law,
)
from privacy_core.attacks.matching.linkage import Linkage
from privacy_core.attacks.outcome import Copied, NotMeasured
from privacy_core.attacks.spec import CopySpec
from privacy_core.study.model import Table
from privacy_core.values import Array

_LEAST_COLUMNS, _MOST_CALLS = 2, 256
_FILLED = 0.05  # the p-value from which a column has fewer gaps in the release
_PASSING = 0.1  # over t. Markov's bound of 1 is met only if every copy has the same score
_WORD_FOR_WORD = 0.01  # of the distance to the nearest peer
_BESIDE_THE_RAREST = np.log(10)  # the weight that a record's other values must have, to be matched nearly
_TRUST = 20  # in the slope of 1 that the log of a likelihood ratio has


@dataclass(frozen=True, eq=False)
class _Matches:
    """Each real row's best match."""

    score: Array
    row: Array
    exact_distance: Array
    distance: Array

    @classmethod
    def of(
        cls, linkage: Linkage, barred: Array | None = None, gaps_agree: Array | bool = False
    ) -> "_Matches":
        score, row = linkage.best(barred)
        return cls(score, row, *linkage.distances(row, gaps_agree))


def check(encounter: Encounter, level: float) -> Copied | NotMeasured:
    found = linked_records(encounter, encounter.cohort.real, encounter.pool.table, level)
    return found or NotMeasured(f"There are fewer than {_LEAST_COLUMNS} columns to link records by.")


def linked_records(
    encounter: Encounter, real: Table, table: Table, level: float, ranked: bool = False
) -> Copied | None:
    """With the cohort's and the release's rows on any one scale. None where there is nothing to link by."""
    views = [view for view in _views(encounter.cohort, real, table) if len(view[1]) >= _LEAST_COLUMNS]
    found = (
        _search(encounter, Linkage.between(people, rows, is_category), what, level / len(views), ranked)
        for what, people, rows, is_category in views
    )
    return max(found, key=lambda each: each.patients.sum() - each.by_chance, default=None)


def _views(cohort: Cohort, real: Table, table: Table) -> Iterator[tuple[str, Array, Array, Array]]:
    """What the columns are called; the real rows and the release's in them; and which are categories."""
    study, clinical = cohort.study, cohort.usable_clinical
    genes = np.flatnonzero(cohort.usable[len(study.clinical) :])
    yield "clinical values", real.clinical[clinical], table.clinical[clinical], study.is_category[clinical]
    if len(genes) and cohort.profile.sparse:
        genes = genes[np.argsort(-np.nanstd(real.genes[genes], axis=1), kind="stable")[:_MOST_CALLS]]
        yield "calls", np.rint(real.genes[genes]), np.rint(table.genes[genes]), np.ones(len(genes), bool)
    elif has_few_genes(cohort):
        genes = np.sort(varied_genes(cohort))
        scaled = above_floor if column_views(cohort)[0].from_floor else np.asarray
        people, rows = (
            np.vstack([each.clinical[clinical], scaled(each.genes[genes])]) for each in (real, table)
        )
        yield "values", people, rows, np.pad(study.is_category[clinical], (0, len(genes)))


def _search(encounter: Encounter, linkage: Linkage, what: str, level: float, ranked: bool) -> Copied:
    cohort, units, rows = encounter.cohort, encounter.cohort.real_units, linkage.rows.shape[1]
    # Where the release has its gaps filled, peers get the benefit of theirs: any full row would be nearer.
    our_gaps, their_gaps = (np.isnan(each).sum(axis=1) for each in (linkage.people, linkage.rows))
    filled = sign_test(our_gaps, their_gaps, len(units) / rows) < _FILLED
    drawn = linkage.rows.take(as_many_as_peers(cohort, encounter.file), axis=1)

    def matches(by: Linkage) -> tuple[_Matches, _Matches]:
        """With as many of the release's rows as there are peers, and with the peers."""
        to_peers = _Matches.of(replace(by, rows=by.people), own_rows(cohort), filled)
        return _Matches.of(replace(by, rows=drawn)), to_peers

    to_drawn, to_peers = matches(linkage)
    to_release = _Matches.of(linkage) if drawn.shape[1] < rows else to_drawn
    # Ranks squeeze the tails, where two strangers of one rare kind then look alike.
    rare = NOBODY if ranked else _rare_matches(cohort, to_release, to_peers, rows, level / 3)

    def too_many(near: Array, far: Array, ratio: float = FAINTEST_COPY) -> Excess:
        near = least_by_patient(cohort, near)
        near[units[rare.places]] = np.nan  # the others must be too many without these
        return nearer_than_peers(near, least_by_patient(cohort, far), ratio).at_level(level / 3)

    # One near value is no record: a smooth release fills the gaps that peers leave along any single column.
    rarity = linkage.close_weights[..., 0]
    thin = np.where(rarity.sum(axis=1) - rarity.max(axis=1) < _BESIDE_THE_RAREST, np.nan, 0)
    close = too_many(to_drawn.distance + thin, to_peers.distance + thin)
    # In a rounded column, the best peer may share that value and little else, while a smooth release has no such
    # rows to distract it. So the finding must stand when rows are also chosen by closeness alone.
    by_closeness = replace(linkage, weights=np.ascontiguousarray(linkage.close_weights))
    if close is not NOBODY:
        near, far = matches(by_closeness)
        close = NOBODY if too_many(near.distance + thin, far.distance + thin) is NOBODY else close
    exact = too_many(to_drawn.exact_distance, to_peers.exact_distance, _WORD_FOR_WORD)
    many = max(close, exact, key=lambda test: len(test.places))
    found = np.union1d(rare.places, np.flatnonzero(np.isin(units, many.places)))
    return cohort.copied(found, to_release.row[found], what=what, by_chance=rare.by_chance + many.by_chance)


def _rare_matches(
    cohort: Cohort, to_release: _Matches, to_peers: _Matches, rows: int, level: float
) -> Excess:
    """Its places are real rows."""
    units, score = cohort.real_units, to_release.score
    matched = np.flatnonzero(to_release.distance < FAINTEST_COPY * to_peers.distance)
    matched = matched[np.argsort(-score[matched], kind="stable")]
    for counted_once in (units, to_release.row):
        matched = matched[first_of_each(counted_once[matched])]
    pairs = cohort.patients * len(units)
    # A record that is entered twice is no pair of strangers, if it is so rare that it would count as a copy.
    twice = (to_peers.distance == 0) & (to_peers.score > np.log(pairs / level))
    unrelated = -least_by_patient(cohort, -np.where(twice, 0, to_peers.score))
    tail = tail_law(unrelated, least_slope=1, trust=_TRUST)

    def law(scores: Array) -> Array:
        # Peers cannot show what the reuse of single values adds, but a likelihood ratio passes t at a known rate.
        return np.maximum(tail(scores), _PASSING * pairs * np.exp(-np.maximum(scores, 0)))

    found = excess(score[matched], unrelated, law, rows / cohort.patients).at_level(level)
    return replace(found, places=matched[found.places])


SPEC = CopySpec(
    name="records",
    title="Copied records",
    sentence="Each patient's clinical record is looked up in the release. A value that agrees counts for as much "
    "as it is rare, and a match is judged by how well unrelated records match.",
    kind="copied",
    finding="Real records were copied",
    happened="have their {what} in the release, or nearly so",
    cause="The generator repeats training rows, or the clinical columns were passed through it.",
    advice=explanations.FIT_INSTEAD,
    check=check,
)
