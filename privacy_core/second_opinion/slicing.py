"""A part of a study that is small enough for Anonymeter to take a second or two a generator."""

from dataclasses import replace

import numpy as np

from privacy_core.arrays.distance import gower, spreads
from privacy_core.arrays.grouping import equal_rows
from privacy_core.seeds import stream
from privacy_core.settings import Settings
from privacy_core.study.model import People, Release, Study, Table, first_samples, layers_among
from privacy_core.values import Array

_MOST_ROWS = 100
_MOST_GENES = 20
_MOST_CLINICAL = 6
_GENES_TO_CHOOSE_ROWS = 200


def first_replicates(study: Study) -> Study:
    firsts = [next(each for each in study.releases if each.generator == name) for name in study.generators]
    return replace(study, releases=tuple(firsts))


def slice_study(study: Study, seed: int) -> Study:
    """Seeded patients, a row each, and genes; the first replicate of each generator.

    The clinical columns are sensitive ones, up to half, and then those with the most distinct values, on
    which rows tie least.
    """
    shuffled = stream(seed, "slice genes").permutation(len(study.genes))
    genes = np.sort(shuffled[:_MOST_GENES])
    variety = np.array([len(np.unique(column)) for column in study.real.clinical], dtype=np.int64)
    # Without genes the attacker starts from the quasi-identifiers, so the slice needs those as well.
    known = () if study.genes else study.quasi_identifiers[:_MOST_CLINICAL]
    wanted = [study.clinical_names.index(name) for name in (*known, *study.sensitive[: _MOST_CLINICAL // 2])]
    ranked = dict.fromkeys([*wanted, *np.argsort(-variety, kind="stable")])
    clinical = np.array(sorted(list(ranked)[: _MOST_CLINICAL + len(known)]), dtype=np.int64)
    names = tuple(study.clinical_names[index] for index in clinical)

    def cut(table: Table, rows: Array) -> Table:
        return Table(table.clinical[np.ix_(clinical, rows)], table.genes[np.ix_(genes, rows)])

    def patients(people: People) -> tuple[Array, People]:
        rows = np.sort(stream(seed, "slice patients").permutation(first_samples(people.units))[:_MOST_ROWS])
        return rows, People(np.arange(len(rows)), tuple(people.identifiers[row] for row in rows))

    real_rows, people = patients(study.people)
    held_rows, holdout_people = (
        patients(study.holdout_people) if study.holdout_people else (real_rows[:0], None)
    )

    def cut_release(release: Release) -> Release:
        rows = _nearest_rows(study, release, real_rows, held_rows, shuffled[:_GENES_TO_CHOOSE_ROWS])
        table = cut(release.table, rows)
        # Rows that differed only in the columns left out are now equal.
        equal = equal_rows(table.clinical, table.genes)
        return replace(
            release,
            table=cut(release.table, rows[equal.firsts]),
            source_rows=equal.of,
            real=cut(release.real, real_rows),
            holdout=release.holdout and cut(release.holdout, held_rows),
        )

    return replace(
        study,
        clinical=tuple(study.clinical[index] for index in clinical),
        genes=tuple(study.genes[index] for index in genes),
        layers=layers_among(study.layers, genes),
        real=cut(study.real, real_rows),
        people=people,
        holdout=study.holdout and cut(study.holdout, held_rows),
        holdout_people=holdout_people,
        releases=tuple(cut_release(release) for release in first_replicates(study).releases),
        quasi_identifiers=_kept(study.quasi_identifiers, names),
        sensitive=_kept(study.sensitive, names),
    )


def slice_settings(sliced: Study, settings: Settings) -> Settings:
    """A short protocol: fewer predicates, two widths, and all of the slice's genes."""
    columns = len(sliced.clinical) + len(sliced.genes)
    return settings.model_copy(
        update={
            "proportions": (1.0,),
            "widths": tuple(sorted({min(width, columns) for width in (3, 7)})),
            "predicates": min(settings.predicates, 200),
            "max_attempts": min(settings.max_attempts, 500),
            "secrets": _kept(settings.secrets or (), sliced.clinical_names) or None,
            "known_columns": _kept(settings.known_columns, sliced.clinical_names),
        }
    )


def _kept(names: tuple[str, ...], among: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in names if name in among)


def _nearest_rows(study: Study, release: Release, real_rows: Array, held_rows: Array, genes: Array) -> Array:
    """The release's rows closest to the slice's people: a random choice would drop most copies of them.

    Cohort and holdout choose alike, or the choice itself would look like a leak.
    """
    if release.table.rows <= _MOST_ROWS:
        return np.arange(release.table.rows)

    def block(table: Table) -> Array:
        return table.genes[genes] if len(genes) else table.clinical

    sides = ((release.real, real_rows), (release.holdout, held_rows))
    people, pool = np.hstack([block(table)[:, rows] for table, rows in sides if table]), block(release.table)
    kinds = None if len(genes) else study.is_category
    distances = gower(people, pool, spreads(people, pool), kinds)
    is_spare = np.ones(release.table.rows, dtype=bool)
    is_spare[distances.argmin(axis=1)] = False
    return np.sort(np.lexsort((distances.min(axis=0), is_spare))[:_MOST_ROWS])
