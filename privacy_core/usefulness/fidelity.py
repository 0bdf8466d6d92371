"""How useful a release is: its columns, their correlations, and what a model learns from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

import numpy as np

from privacy_core.arrays.moments import column_moments
from privacy_core.settings import Settings
from privacy_core.study.model import Release, Study, Table
from privacy_core.usefulness import features
from privacy_core.usefulness.contrast import Contrast, mean_contrast, measure_contrast
from privacy_core.usefulness.features import FEWEST, indicators, mean_of, part_of, standardised, traits_of
from privacy_core.usefulness.survival import Survival, mean_survival, measure_survival
from privacy_core.values import Array, Frozen

LEAST_SKILL = 0.55  # under it the real model is no yardstick


class Measure(Frozen):
    """From 0 (useless) to 1 (as good as the cohort itself), or the reason why there is no value."""

    value: float | None = None
    not_measured: str | None = None


class Prediction(Frozen):
    """The skill of one model trained on the release and on the cohort, tested on the same real patients."""

    outcome: str
    metric: Literal["AUC", "concordance"]  # for a category; for a number or date. 0.5 is chance
    tested_on: Literal["holdout", "cohort"]
    synthetic: float
    real: float


class Fidelity(Frozen):
    distributions: Measure
    correlation: Measure  # gene–gene
    association: Measure  # gene–clinical
    prediction: Measure  # train on synthetic, test on real
    skill: Prediction | None = None  # the figures behind `prediction`
    overall: float | None  # the mean of those measured
    panel_columns: int | None = None  # where the release is a panel: how many columns it was measured on
    # None of these counts towards `overall`.
    distorted: tuple[str, ...] | None = None  # clinical columns beyond `tolerated_gap`, the furthest first
    distorted_genes: float | None = None  # the share of genes beyond it
    survival: Survival | None = None
    contrast: Contrast | None = None


@dataclass(frozen=True, eq=False)
class Projection:
    """Rows on the cohort's first two principal components. It is about patients, so it is never saved."""

    real: Array  # rows × 2
    synthetic: Array  # rows × 2
    explained: tuple[float, float]  # shares of the cohort's variance


def tolerated_gap(patients: int) -> float:
    """How far a share may lie from the cohort's: 10 points, or as far as that of as many other patients might."""
    return max(0.1, 1.36 * math.sqrt(2 / patients))  # Kolmogorov and Smirnov's limit at 5%


def measure_fidelity(study: Study, release: Release, settings: Settings) -> Fidelity:
    """A release that is a panel is measured on its own columns; any other scores 0 for those that it lacks."""
    whole, seed = study, settings.seed
    study, release = features.as_panel(study, release, declared=release.generator in settings.budgets)
    real_rows = features.sampled(np.arange(study.real.rows), seed)
    release_rows = features.sampled(release.source_rows, seed)
    sampled, variable = (
        (part_of(release.real, genes, real_rows), part_of(release.table, genes, release_rows))
        for genes in features.choose_genes(study, seed)
    )
    distances, clinical_gaps, gene_gaps = _distances(study, *sampled)
    blocks = [1 - block.mean() for block in (distances, gene_gaps) if len(block)]  # the two weigh alike
    genes = [standardised(table.genes) for table in variable]
    traits = [standardised(traits_of(study, table.clinical)) for table in variable]
    pairs = np.triu_indices(len(genes[0]), 1)
    prediction, skill = _prediction(study, release, settings)
    measures = {
        "distributions": _measure(fmean(blocks))
        if blocks
        else _unmeasured("No column of the cohort varies."),
        "correlation": _agreement([_correlations(each, each)[pairs] for each in genes], "two genes"),
        "association": _agreement(list(map(_correlations, genes, traits)), "a gene and a clinical column"),
        "prediction": prediction,
    }
    limit = tolerated_gap(study.people.count)
    distorted = [at for at in np.argsort(-clinical_gaps) if clinical_gaps[at] > limit]
    return Fidelity(
        **measures,
        skill=skill,
        overall=mean_of(each.value for each in measures.values()),
        panel_columns=None if study is whole else len(study.clinical) + len(study.genes),
        distorted=tuple(study.clinical_names[at] for at in distorted),
        distorted_genes=float(np.mean(gene_gaps > limit)) if len(gene_gaps) else None,
        survival=measure_survival(study, release, settings),
        contrast=measure_contrast(study, release, settings),
    )


def mean_fidelity(replicates: Sequence[Fidelity]) -> Fidelity:
    """Each measure's mean over the replicates that have it, and the distorted columns of the worst."""
    measures = {}
    for name in ("distributions", "correlation", "association", "prediction"):
        value = mean_of(getattr(each, name).value for each in replicates)
        measures[name] = getattr(replicates[0], name) if value is None else Measure(value=value)
    skill = None
    if skills := [each.skill for each in replicates if each.skill]:
        means = {side: fmean(getattr(each, side) for each in skills) for side in ("synthetic", "real")}
        skill = skills[0].model_copy(update=means)
    return Fidelity(
        **measures,
        skill=skill,
        overall=mean_of(each.value for each in measures.values()),
        panel_columns=min((each.panel_columns for each in replicates if each.panel_columns), default=None),
        distorted=max((each.distorted or () for each in replicates), key=len),
        distorted_genes=mean_of(each.distorted_genes for each in replicates),
        survival=mean_survival([each.survival for each in replicates if each.survival]),
        contrast=mean_contrast([each.contrast for each in replicates if each.contrast]),
    )


def project(study: Study, release: Release, seed: int) -> Projection:
    """On the standardised genes; on the clinical columns too where under two genes vary."""
    study, release = features.as_panel(study, release)
    panel = features.choose_genes(study, seed)[1]
    without = range(len(study.clinical)) if len(panel) > 1 else ()
    real, synthetic = (
        np.vstack([table.genes[panel], traits_of(study, table.clinical, without)])
        for table in (study.real, release.table)
    )
    real, synthetic = standardised(real), standardised(synthetic, by=real)
    variances, axes = np.linalg.eigh(real @ real.T)
    kept = min(len(axes), 2)
    plane, explained = np.zeros((len(axes), 2)), np.zeros(2)
    plane[:, :kept] = axes[:, ::-1][:, :kept]
    explained[:kept] = np.maximum(variances[::-1][:kept], 0) / (variances.sum() or 1)
    return Projection(real.T @ plane, synthetic.T @ plane, (float(explained[0]), float(explained[1])))


def _distances(study: Study, real: Table, synthetic: Table) -> tuple[Array, Array, Array]:
    """The clinical columns' distances and widest gaps in any share, and the genes' distances.

    For numbers both are Kolmogorov-Smirnov's distance. For a category the distance is the total variation.
    """
    category = study.is_category
    distances = np.zeros(len(category))
    distances[~category] = _kolmogorov_smirnov(real.clinical[~category], synthetic.clinical[~category])
    gaps = distances.copy()
    for index in np.flatnonzero(category):
        labels = len(study.clinical[index].labels)
        first, second = (
            np.bincount(np.nan_to_num(table.clinical[index], nan=labels).astype(int), minlength=labels + 1)
            / table.rows
            for table in (real, synthetic)
        )
        distances[index], gaps[index] = np.abs(first - second).sum() / 2, np.abs(first - second).max()
    return distances, gaps, _kolmogorov_smirnov(real.genes, synthetic.genes)


def _kolmogorov_smirnov(real: Array, synthetic: Array) -> Array:
    """A missing value counts as one above all others, so a column that the release lacks is at distance 1."""
    # SciPy's `ks_2samp` also works out each column's p-value, which takes far longer.
    pooled = np.nan_to_num(np.hstack([real, synthetic]), nan=np.inf)
    order, (ours, theirs) = pooled.argsort(axis=1), (real.shape[1], synthetic.shape[1])
    lead = np.where(order < ours, theirs, -ours).cumsum(axis=1)[:, :-1]
    ordered = np.take_along_axis(pooled, order, axis=1)
    return np.abs(lead).max(axis=1, where=ordered[:, 1:] > ordered[:, :-1], initial=0) / (ours * theirs)


def _correlations(first: Array, second: Array) -> Array:
    lengths = np.outer(np.linalg.norm(first, axis=1), np.linalg.norm(second, axis=1))
    return first @ second.T / np.where(lengths > 0, lengths, 1)


def _agreement(correlations: Sequence[Array], needs: str) -> Measure:
    """1 − Σ(r − s)² / Σ(r² + s²) over Pearson correlations: 1 where all are kept, about 0 where none is."""
    real, synthetic = correlations
    if not real.any():
        return _unmeasured(f"It needs {needs} that vary in the cohort.")
    return _measure(1 - np.sum((real - synthetic) ** 2) / np.sum(real**2 + synthetic**2))


def _measure(value: float) -> Measure:
    return Measure(value=round(float(np.clip(value, 0, 1)), 10))


def _unmeasured(reason: str) -> Measure:
    return Measure(not_measured=reason)


def _prediction(study: Study, release: Release, settings: Settings) -> tuple[Measure, Prediction | None]:
    """The share of the real model's skill above chance that the release's model reaches."""
    from sklearn.linear_model import Ridge

    outcome = settings.outcome
    if outcome is None:
        return _unmeasured("No outcome was chosen."), None
    if outcome not in study.clinical_names:
        return _unmeasured(f"The release does not hold {outcome}."), None
    index = study.clinical_names.index(outcome)

    def predict(train: Table, test: Table) -> Array:
        """Ridge regression on standardised features, with a penalty of 1 a feature."""
        known, asked = (
            np.vstack([each.genes, traits_of(study, each.clinical, [index])]) for each in (train, test)
        )
        answers = indicators(study, train.clinical, index)
        if not (known.size and asked.size):
            return np.zeros((len(answers), test.rows))
        # With no intercept, which would differ between folds and so spoil the order.
        centred = answers - column_moments(answers)[0][:, None]
        model = Ridge(len(known), fit_intercept=False).fit(standardised(known).T, centred.T)
        return model.predict(standardised(asked, by=known).T).reshape(test.rows, -1).T

    test, *predicted = features.train_and_test(
        study, release, settings.seed, lambda clinical: ~np.isnan(clinical[index]), predict
    )
    orders = [truth[:, None] > truth for truth in indicators(study, test.clinical, index)]
    real, synthetic = (features.concordance(orders, each) for each in predicted)
    answered = min(test.rows, (~np.isnan(study.real.clinical[index])).sum())
    if real is None or synthetic is None or answered < FEWEST:
        return _unmeasured(f"Too few real patients differ in {outcome} to train and test a model."), None
    skill = Prediction(
        outcome=outcome,
        metric="AUC" if study.is_category[index] else "concordance",
        tested_on="holdout" if release.holdout else "cohort",
        synthetic=synthetic,
        real=real,
    )
    if real < LEAST_SKILL:
        return _unmeasured(f"Even a model trained on the cohort cannot predict {outcome}."), skill
    return _measure((synthetic - 0.5) / (real - 0.5)), skill
