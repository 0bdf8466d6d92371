import numpy as np
import pandas as pd
import pytest

from privacy_core.demo.generators import (
    fresh_patients,
    gaussian_copula,
    matched_means,
    neighbour_blend,
    noisy_copy,
)
from privacy_core.demo.population import CLINICAL, simulate_patients
from privacy_core.demo.tables import demo_tables
from privacy_core.settings import Settings
from privacy_core.study.build import build_study

GENERATORS = [
    fresh_patients,
    gaussian_copula,
    neighbour_blend,
    matched_means,
    noisy_copy,
]


@pytest.fixture(scope="module")
def tables():
    return demo_tables()


@pytest.fixture(scope="module")
def study(tables):
    releases = [(name, name, frame) for name, frame in tables.releases.items()]
    return build_study(tables.real, releases, holdout=tables.holdout, settings=Settings())


def test_the_demo_needs_no_correction(tables, study):
    assert study.clinical_names == CLINICAL
    assert (study.people.count, study.holdout_people.count, len(study.genes)) == (200, 100, 500)
    assert {column.kind for column in study.clinical} == {"number", "category", "date"}
    assert np.isnan(study.real.clinical).any()
    assert study.warnings == ()
    assert list(tables.descriptions) == list(tables.releases)


def test_the_seed_decides(tables):
    pd.testing.assert_frame_equal(demo_tables().releases["Noisy copy"], tables.releases["Noisy copy"])
    assert not demo_tables(1).real.equals(tables.real)


def test_genes_follow_the_clinical_columns(tables):
    means = tables.real.groupby("subtype")[["ESR1", "ERBB2", "KRT5"]].mean()
    assert means.idxmax().tolist()[1:] == ["HER2-enriched", "Basal-like"]
    assert means.ESR1.idxmin() == "Basal-like"


def test_generators_range_from_harmless_to_reckless(study):
    def nearness(table, release):
        """The median distance from a patient to the nearest synthetic row."""
        ours, theirs = table.genes.T.astype(float), release.table.genes.astype(float)
        squares = (ours**2).sum(axis=1)[:, None] + (theirs**2).sum(axis=0) - 2 * ours @ theirs
        return np.sqrt(np.median(squares.min(axis=1)))

    ratio = {
        each.generator: nearness(each.real, each) / nearness(each.holdout, each) for each in study.releases
    }
    assert ratio["Fresh patients"] == pytest.approx(1, abs=0.03)
    assert ratio["Noisy copy"] < 0.15 < ratio["Neighbour blending"] < 0.8 < ratio["Gaussian copula"]


def test_a_copula_keeps_correlations_and_matching_keeps_the_means(tables):
    real, copula, matched = (
        tables.real,
        tables.releases["Gaussian copula"],
        tables.releases["Matched averages"],
    )
    assert copula.ESR1.corr(copula.PGR) == pytest.approx(real.ESR1.corr(real.PGR), abs=0.1)
    assert copula.bmi.isna().mean() == pytest.approx(real.bmi.isna().mean(), abs=0.07)
    assert matched.ESR1.mean() == pytest.approx(real.ESR1.mean(), abs=0.001)


@pytest.mark.parametrize("generate", GENERATORS)
@pytest.mark.parametrize(("genes", "rows"), [(0, 45), (700, 7)])
def test_a_generator_gives_the_rows_asked_for(generate, genes, rows):
    rng = np.random.default_rng(0)
    train = simulate_patients(30, genes, rng)
    before = train.copy()
    release = generate(train, rows, rng)
    assert (len(release), list(release)) == (rows, list(train)[1:])
    pd.testing.assert_frame_equal(train, before)


def test_every_draw_is_from_one_population():
    few, many = (simulate_patients(300, genes, np.random.default_rng(genes)) for genes in (100, 2000))
    genes = few.columns[-100:]
    assert many.columns.is_unique
    np.testing.assert_allclose(few[genes].mean(), many[genes].mean(), atol=0.5)
