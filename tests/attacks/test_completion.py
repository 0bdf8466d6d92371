"""Completion against naive fits, planted leaks and harmless releases."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, norm

from privacy_core import Settings, examine
from privacy_core.arrays.ridge import Ridge
from tests.attacks.stage import SMALL, judged, result

GENES = 240
ONLY = {"attacks": ("completion",), "gene_counts": False}


def people(count, seed):
    rng, loadings = np.random.default_rng(seed), np.random.default_rng(99).normal(0, 0.4, (4, GENES))
    genes = 6 + rng.normal(size=(count, 4)) @ loadings + rng.normal(size=(count, GENES))
    return pd.DataFrame(genes.round(4)).add_prefix("G").assign(relapse=rng.integers(2, size=count))


def gaussian(table, rows, seed=0):
    """With the table's own covariance."""
    centred, rng = (table - table.mean()).to_numpy(), np.random.default_rng(seed)
    drawn = pd.DataFrame(
        rng.normal(size=(rows, len(table))) @ centred / np.sqrt(len(table)), columns=table.columns
    )
    drawn += table.mean()
    return drawn.round(4).assign(relapse=(drawn.relapse > 0.5).astype(int))


def on_scale(table, change):
    return table.assign(**change(table.filter(like="G")).round(4))


REAL, HOLDOUT, OTHERS = people(50, 0), people(40, 1), people(50, 2)
RELEASE = gaussian(REAL, 300)


def recovered(generator, **configuration):
    return result(generator, "completion", **{"secret": None} | configuration)


@pytest.mark.parametrize("columns", [6, 13, 30])
def test_the_fit_its_likelihood_and_its_leaving_out_equal_the_naive_ones(columns):
    rng = np.random.default_rng(0)
    known, hidden, targets = (
        rng.normal(size=(columns, 15)),
        rng.normal(size=(3, 15)),
        rng.normal(size=(columns, 4)),
    )
    known, hidden = (each - each.mean(axis=1, keepdims=True) for each in (known, hidden))
    ridges = [strength * np.square(known).sum() / columns for strength in (0.1, 2)]

    def predict(x, y, at, ridge):
        x_mean, y_mean = x.mean(axis=1, keepdims=True), y.mean(axis=1, keepdims=True)
        system = (x - x_mean) @ (x - x_mean).T + ridge * np.eye(columns)
        return y_mean + (y - y_mean) @ (x - x_mean).T @ np.linalg.solve(system, at - x_mean)

    def deviance(target, ridge):
        covariance = known @ known.T + ridge * np.eye(columns)
        best_scale = target @ np.linalg.solve(covariance, target) / columns
        return -2 * multivariate_normal(cov=best_scale * covariance).logpdf(target)

    weak, strong = map(Ridge(known, targets).of(hidden), (0.1, 2))
    assert weak.predicted == pytest.approx(predict(known, hidden, targets, ridges[0]))
    assert weak.surprise - strong.surprise == pytest.approx(
        [deviance(each, ridges[0]) - deviance(each, ridges[1]) for each in targets.T]
    )
    without = [
        predict(np.delete(known, row, 1), np.delete(hidden, row, 1), known[:, [row]], ridges[0])
        for row in range(15)
    ]
    assert Ridge(known, known).of(hidden)(0.1).left_out(hidden) == pytest.approx(np.hstack(without))
    if columns > 20:
        grown = Ridge(known[:20], targets[:20])
        grown.add(known[20:], targets[20:])
        assert grown.of(hidden)(0.1).predicted == pytest.approx(weak.predicted)
        assert grown.of(hidden)(0.1).surprise == pytest.approx(weak.surprise)


@pytest.mark.parametrize("holdout", [HOLDOUT, None])
def test_a_release_with_the_cohorts_covariance_gives_the_whole_record(holdout):
    generator = judged(REAL, RELEASE, holdout, **ONLY)
    genes, relapse = recovered(generator), recovered(generator, secret="relapse")
    assert (generator.leak_kind, genes.known_genes) == ("attributes", 180)
    assert genes.success.value > 0.99 and relapse.success.value > 0.9
    # Outsiders get the population's share, which a fit that suits members would lose.
    assert 0.1 < genes.reference.value < 0.4 and relapse.reference.value < 0.7
    risk = generator.risks.attributes
    assert risk.established and risk.form == ("lower_limit" if holdout is None else "estimate")


@pytest.mark.parametrize("holdout", [HOLDOUT, None])
@pytest.mark.parametrize("seed", range(3))
def test_the_same_generator_trained_on_others_is_quiet(holdout, seed):
    assert judged(REAL, gaussian(people(50, 10 + seed), 300), holdout, **ONLY).verdict != "leak"


@pytest.mark.parametrize(
    ("change", "least"),
    [(lambda genes: 2.0**genes, 0.99), (lambda genes: norm.cdf((genes - 6) * 1.5) + 0 * genes, 0.9)],
    ids=["logs", "normal scores"],
)
def test_it_finds_the_scale_that_the_generator_used(change, least):
    real, release, holdout = (on_scale(each, change) for each in (REAL, RELEASE, HOLDOUT))
    assert recovered(judged(real, release, holdout, **ONLY)).success.value > least


def test_it_finds_a_generator_that_fitted_skewed_values_as_they_are():
    real, holdout = (on_scale(each, lambda genes: 50 * 1.3**genes) for each in (REAL, HOLDOUT))
    assert recovered(judged(real, gaussian(real, 300), holdout, **ONLY)).success.value > 0.99


def test_the_means_alone_recover_nothing_even_of_few_patients():
    real, rng = REAL[:20], np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(200, GENES))).add_prefix("G")
    release = (noise - noise.mean() + real.filter(like="G").mean()).assign(relapse=rng.integers(2, size=200))
    assert recovered(judged(real, release.round(4), HOLDOUT, **ONLY)).excess.value < 0.02


def test_replicates_give_more_together_than_each_alone():
    generator = judged(REAL, [gaussian(REAL, 20, seed) for seed in range(4)], HOLDOUT, **ONLY)
    together = max(each.success.value for each in generator.stacked if not each.secret)
    assert together > 0.99 > 0.8 > recovered(generator).success.value


def test_one_layer_gives_another():
    layers = {"first": tuple(REAL.columns[:120]), "second": tuple(REAL.columns[120:GENES])}
    generator = judged(REAL, RELEASE, HOLDOUT, layers=layers, **ONLY)
    assert recovered(generator, layer="second", linked_to="first").success.value > 0.99


def test_a_table_without_genes_is_cleared_without_it():
    real, fresh, holdout = (people(150, seed).iloc[:, -8:].add_prefix("c") for seed in range(3))
    generator = judged(real, fresh, holdout, known_columns=tuple(real.columns[:3]))
    assert generator.verdict == "no_leak_found" and "no genes" in recovered(generator).not_measured


def test_one_patient_is_shown_beside_an_outsider():
    run = examine(
        REAL, {"g": RELEASE}, holdout=HOLDOUT, clinical=["relapse"], settings=Settings(**SMALL | ONLY)
    )
    shown = run.completed("g", 7).set_index("Column")
    genes = shown.drop("relapse").astype(float)
    assert genes["True"].tolist() == pytest.approx(REAL.loc[7, genes.index].tolist(), rel=0.01)
    assert genes["Recovered"].tolist() == pytest.approx(genes["True"].tolist(), abs=0.05)
    assert (genes["Outsider: recovered"] - genes["Outsider: true"]).abs().mean() > 0.5
    assert shown.attrs["share"] > 0.99 > 0.6 > shown.attrs["outsider_share"]


@pytest.mark.parametrize("with_holdout", [True, False])
def test_genes_that_go_together_in_everyone_are_no_leak(with_holdout):
    def segments(seed):
        levels = np.random.default_rng(seed).integers(-2, 3, (120, 10)).repeat(8, axis=1)
        return pd.DataFrame(levels).add_prefix("G").assign(relapse=np.arange(120) % 2)

    generator = judged(segments(0), segments(1), segments(2) if with_holdout else None, **ONLY)
    assert recovered(generator).reference.value == 1
    assert generator.verdict != "leak" and not generator.caution
