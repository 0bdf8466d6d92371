import numpy as np
import pytest

from privacy_core.study.encoding.precision import (
    FINEST,
    Precision,
    find_precision,
    precision_sample,
    round_to,
)
from tests.study.cohorts import cohort, column, fresh, share_equal, study_of, through_csv, unnamed


def written(form):
    return np.vectorize(lambda value: float(form % value))


def as_float32(values):
    return values.astype(np.float32).astype(np.float64)


TRIPS = {
    "4 decimals": written("%.4f"),
    "6 decimals": written("%.6f"),
    "8 decimals": written("%.8f"),
    "3 digits": written("%.3g"),
    "6 digits": written("%.6g"),
    "7 digits": written("%.7g"),
    "R": written("%.15g"),
    "float32 in full": as_float32,
    "float32 through R": lambda values: written("%.15g")(as_float32(values)),
    "float32 at its shortest": lambda values: values.astype(np.float32).astype(str).astype(np.float64),
    "2 decimals as float32": lambda values: as_float32(values.round(2)),
    "integers": np.rint,
}
SCALES = {
    "log": lambda normal: 8 + 2 * normal,
    "near float32's sixth decimal": lambda normal: 11 + normal,
    "centred": lambda normal: 3 * normal,
    "sparse TPM": lambda normal: np.exp(4 + 2 * normal) * (normal > 0.3),
}


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("trip", TRIPS)
def test_a_copy_stays_a_copy_whichever_table_made_the_trip(trip, scale):
    exact = fresh(rows=100, genes=20)
    numbers = exact.columns[4:]
    exact[numbers] = SCALES[scale](np.random.default_rng(3).standard_normal((100, len(numbers))))
    travelled = exact.copy()
    travelled[numbers] = TRIPS[trip](exact[numbers].to_numpy())
    for real, copy in ((exact, travelled), (travelled, exact)):
        study = study_of(real, copy, clinical=exact.columns[:5], kinds={"marker": "number"})
        (release,) = study.releases
        assert share_equal(release.table.genes, release.real.genes) > 0.995
        assert (
            share_equal(column(study, release.table, "marker"), column(study, release.real, "marker")) > 0.97
        )
        # Equality must not come from rounding more than the trip did.
        assert len(np.unique(release.real.genes)) > 0.99 * len(np.unique(travelled[numbers[1:]]))


def precision_of(values):
    return find_precision(precision_sample(np.asarray(values, dtype=float)))


def test_imputed_values_and_zeros_do_not_decide():
    values = np.random.default_rng(0).normal(8, 2, 5000)
    assert precision_of(np.where(np.arange(5000) % 100 < 1, values, values.round(2))) == Precision(decimals=2)
    assert precision_of(np.where(np.arange(5000) % 50 == 0, values, 0)) == FINEST


def test_a_tenth_of_cells_imputed_one_by_one_does_not_decide():
    values = np.random.default_rng(0).normal(8, 1, (200, 100))
    imputed = np.random.default_rng(1).random(values.shape) < 0.1
    assert precision_of(np.where(imputed, values, values.round(2))) == Precision(decimals=2)


@pytest.mark.parametrize("values", [[0.5, 1, 2, 3, 4, 5], [10, 200, 50], [0.001], [1e-8, 2.5e-3, 0.04, 0.5]])
def test_a_column_of_few_values_keeps_them(values):
    values = np.array([values], dtype=float)
    np.testing.assert_array_equal(round_to(values, precision_of(values)), values.astype(np.float32))


@pytest.mark.parametrize("collapsed", [[3.0], [2.0, 3.0]])
def test_a_collapsed_column_does_not_coarsen_the_cohort(collapsed):
    study = study_of(cohort(), fresh().assign(marker=np.resize(collapsed, 60)))
    assert study.releases[0].real is study.real


def test_a_short_range_rounded_to_few_integers_is_still_rounding():
    real = fresh().assign(marker=np.linspace(0.6, 3.4, 60))
    (release,) = study_of(real, real.round({"marker": 0})).releases
    np.testing.assert_array_equal(release.table.clinical, release.real.clinical)


def test_the_holdout_is_rounded_as_the_cohort_is():
    holdout = cohort(30, seed=2, first_id=100)
    study = study_of(cohort(), fresh().round(2), holdout=holdout)
    expected = holdout.iloc[:, 6:].to_numpy().T
    np.testing.assert_array_equal(study.releases[0].holdout.genes, expected.round(2).astype(np.float32))
    np.testing.assert_array_equal(study.holdout.genes, expected.astype(np.float32))


def test_releases_of_one_precision_share_the_real_tables():
    releases = [fresh(), fresh().round(2), fresh(seed=5).round(2), fresh().round(2).round({"marker": 1})]
    study = study_of(cohort(), *releases, holdout=cohort(30, seed=2, first_id=100))
    exact, coarse, alike, coarser_marker = study.releases
    assert exact.real is study.real
    assert exact.holdout is study.holdout
    assert coarse.real is alike.real
    assert coarse.holdout is alike.holdout
    assert coarse.real.genes is not study.real.genes
    assert coarser_marker.real is not coarse.real
    assert coarser_marker.real.genes is coarse.real.genes
    assert coarser_marker.holdout.genes is coarse.holdout.genes


def test_a_limit_that_changes_nothing_shares_the_cohort():
    real = cohort().round(2)
    study = study_of(real, through_csv(fresh(), float_format="%.6g"))
    assert study.releases[0].real is study.real


def test_rows_are_distinct_after_rounding():
    real = cohort().round(2)
    rows = [0, 1, 0, *range(2, 60), 1]
    release = unnamed(real).iloc[rows].copy()
    release.iloc[:, 5:] += np.random.default_rng(0).uniform(-1e-3, 1e-3, (len(rows), 60))
    (release,) = study_of(real, release).releases
    assert release.source_rows.tolist() == rows
    np.testing.assert_array_equal(release.table.genes, release.real.genes)


def test_rows_that_differ_in_one_gene_of_many_are_distinct():
    real = fresh(rows=12, genes=900)
    release = real.iloc[[0, 0, 0]].copy()
    release.iloc[1, 6] = np.nan
    assert study_of(real, release).releases[0].source_rows.tolist() == [0, 1, 0]


@pytest.mark.parametrize("disguise", [lambda genes: genes / 1000, lambda genes: np.log2(genes + 1)])
def test_a_copy_on_another_scale_keeps_its_ranks(disguise):
    real = fresh()
    real.iloc[:, 5:] = np.rint(2 ** real.iloc[:, 5:])
    copy = real.copy()
    copy.iloc[:, 5:] = disguise(real.iloc[:, 5:])
    (release,) = study_of(real, copy).releases
    assert "another scale" in release.doubts[0]
    np.testing.assert_array_equal(
        *(table.genes.argsort(kind="stable") for table in (release.table, release.real))
    )
