"""What the measures of usefulness share: seeded samples, columns as numbers, and the test of a model.

For speed: `MOST_ROWS` rows a table, `PANEL_GENES` genes for the distributions, and for the rest the
`PANEL_GENES` most variable of `CANDIDATE_GENES`. Releases of the same columns get the same genes.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from itertools import compress
from statistics import fmean

import numpy as np

from privacy_core.arrays import moments
from privacy_core.errors import InputError
from privacy_core.seeds import stream
from privacy_core.study.model import Release, Study, Table, first_samples, layers_among
from privacy_core.values import Array

MOST_ROWS = 1_000
CANDIDATE_GENES = 1_000
PANEL_GENES = 200
MOST_LABELS = 10  # of a category, the commonest first
FOLDS = 5
FEWEST = 10  # patients behind any group, label or step of a curve that is saved


def places_of(study: Study, *names: str) -> list[int]:
    """Where these clinical columns stand. Raises InputError if the study was cut to a panel without them."""
    if lacking := [name for name in names if name not in study.clinical_names]:
        raise InputError(f"The release does not hold {' or '.join(lacking)}.")
    return list(map(study.clinical_names.index, names))


def as_panel(study: Study, release: Release, *, declared: bool = False) -> tuple[Study, Release]:
    """Both cut to the release's columns, if it has under half of the cohort's or is `declared` to be a choice."""
    held = release.table.held_columns()
    if held.all() or not (declared or held.mean() < 0.5):
        return study, release
    clinical, genes = np.split(held, [len(study.clinical)])

    def cut(table: Table) -> Table:
        return Table(table.clinical[clinical], table.genes[genes])

    narrow = replace(
        study,
        clinical=tuple(compress(study.clinical, clinical)),
        genes=tuple(compress(study.genes, genes)),
        layers=layers_among(study.layers, np.flatnonzero(genes)),
        real=cut(study.real),
        holdout=study.holdout and cut(study.holdout),
        releases=(),
    )
    holdout = release.holdout and cut(release.holdout)
    return narrow, replace(release, table=cut(release.table), real=cut(release.real), holdout=holdout)


def choose_genes(study: Study, seed: int) -> tuple[Array, Array]:
    """A random sample, and the most variable panel. Genes that are constant in the cohort are in neither."""
    candidates = stream(seed, "fidelity genes").permutation(len(study.genes))[:CANDIDATE_GENES]
    rows = sampled(np.arange(study.real.rows), seed)
    spread = moments.column_moments(study.real.genes[np.ix_(candidates, rows)])[1]
    candidates, spread = candidates[spread > 0], spread[spread > 0]
    return candidates[:PANEL_GENES], candidates[np.argsort(-spread, kind="stable")[:PANEL_GENES]]


def sampled(rows: Array, seed: int) -> Array:
    """Up to MOST_ROWS of these rows, in their order."""
    return rows[np.sort(stream(seed, "fidelity rows").permutation(len(rows))[:MOST_ROWS])]


def part_of(table: Table, genes: Array, rows: Array) -> Table:
    return Table(table.clinical[:, rows], table.genes[np.ix_(genes, rows)])


def standardised(columns: Array, by: Array | None = None) -> Array:
    """By their own means and standard deviations, or by those of `by`. Gaps, and constant columns, become 0."""
    values = np.array(columns, np.float64, order="C")  # the one form for which the kernel is compiled
    means, deviations = moments.column_moments(values if by is None else by)
    return moments.standardised(values, np.arange(len(values)), means, deviations)


def commonest_first(values: Array) -> Array:
    """The distinct values."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    return distinct[np.argsort(-counts, kind="stable")]


def indicators(study: Study, clinical: Array, index: int) -> Array:
    """A clinical column as numbers: itself, or a 0/1 row for each of the cohort's commonest labels."""
    values = clinical[index]
    if study.clinical[index].kind != "category":
        return values[None]
    commonest = commonest_first(study.real.clinical[index])[:MOST_LABELS]
    return np.where(np.isnan(values), np.nan, values == commonest[:, None])


def traits_of(study: Study, clinical: Array, without: Collection[int] = ()) -> Array:
    """The clinical columns as numbers, but for those at the places `without`."""
    rows = [indicators(study, clinical, index) for index in range(len(clinical)) if index not in without]
    return np.vstack([clinical[:0], *rows])


def mean_of(values: Iterable[float | None]) -> float | None:
    """The mean of those that are known."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def train_and_test(
    study: Study,
    release: Release,
    seed: int,
    has_answer: Callable[[Array], Array],
    predict: Callable[[Table, Table], Array],
) -> tuple[Table, Array, Array]:
    """Real patients to test on, and what a model predicts of them when trained on the cohort and on the release.

    They are the holdout's, or else the cohort's own, whose model is then cross-validated. A patient counts once.
    `has_answer` masks the usable rows of a clinical block, and `predict` takes a training and a test table.
    """
    genes = choose_genes(study, seed)[1]

    def sample(table: Table, rows: Array) -> Table:
        return part_of(table, genes, sampled(rows[has_answer(table.clinical[:, rows])], seed))

    real = sample(release.real, first_samples(study.people.units))
    synthetic = sample(release.table, release.source_rows)
    if release.holdout and study.holdout_people:
        test = sample(release.holdout, first_samples(study.holdout_people.units))
        return test, predict(real, test), predict(synthetic, test)
    by_release = predict(synthetic, real)
    by_real, folds = np.zeros(by_release.shape), stream(seed, "folds").permutation(real.rows) % FOLDS
    for out in (folds == fold for fold in range(FOLDS)):
        train, test = (Table(real.clinical[:, rows], real.genes[:, rows]) for rows in (~out, out))
        by_real[..., out] = predict(train, test)
    return real, by_real, by_release


def concordance(orders: Iterable[Array], predictions: Iterable[Array]) -> float | None:
    """The share of pairs that are predicted in the right order; for 0/1 answers, the AUC. A tie counts half.

    Each order is a square mask of who should score above whom. SciPy's `somersd` knows no censoring.
    """
    signs = [np.sign(each[:, None] - each)[order] for order, each in zip(orders, predictions, strict=True)]
    pairs = sum(map(len, signs))
    return float(sum(each.sum() for each in signs) / pairs + 1) / 2 if pairs else None
