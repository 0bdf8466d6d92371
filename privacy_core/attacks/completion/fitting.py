"""Fits hidden genes and clinical columns on known genes, in a release or among peers, and predicts them.

The attacker sees no hidden value. They choose the scale by what predicts the release's own rows best, and for each
person the ridge under which that person's known genes are likeliest.
"""

from dataclasses import dataclass

import numpy as np

from privacy_core.attacks.cohort import Cohort
from privacy_core.attacks.completion.gene_scales import GeneScale, gene_scales
from privacy_core.attacks.kernels.ridge import Fit, ridge_fits
from privacy_core.attacks.pool import Pool, take_rows
from privacy_core.attacks.scales import standard_values
from privacy_core.seeds import stream
from privacy_core.study.model import Table, first_samples
from privacy_core.values import Array

# The first stands unless another is clearly likelier: a few known genes cannot tell them apart.
_STRENGTHS = (0.1, 0.7, 5.0, 0.01, 1e-6)
_CLEARLY_LIKELIER = 4  # in −2 log likelihood
_FOR_STRANGERS = _STRENGTHS[:3]
_MOST_LABELS = 50
_TRIAL_GENES, _TRIAL_ROWS = 300, 500  # for choosing the scale


@dataclass(frozen=True, eq=False)
class Guess:
    """One attempt at every target. NaN where a target was not attempted."""

    genes: Array  # the hidden genes × targets, in their own units
    clinical: Array  # clinical columns × targets


@dataclass(frozen=True, eq=False)
class Guesses:
    chosen: Guess  # by the attacker, who cannot check it
    by_strength: list[Guess]
    blind: Guess  # the rows' means and commonest labels


def from_release(pool: Pool, known: Array, hidden: Array) -> Guesses:
    """`known` and `hidden` are places among the genes."""
    problem = _Problem(_best_scale(pool), hidden)
    fits = problem.fits(known, pool.cohort.targets, _STRENGTHS)
    surprise = np.array([fit.surprise for fit in fits])
    surprise[0] -= _CLEARLY_LIKELIER
    chosen = np.choose(surprise.argmin(axis=0), [fit.predicted for fit in fits])
    by_strength = [problem.guess(fit.predicted) for fit in fits[: len(_FOR_STRANGERS)]]
    return Guesses(problem.guess(chosen), by_strength, problem.guess(np.zeros_like(chosen)))


def from_peers(cohort: Cohort, known: Array, hidden: Array) -> Guesses:
    """Each patient's first sample, from the other patients' first samples."""
    firsts = first_samples(cohort.units)
    table = cohort.real if len(firsts) == cohort.real.rows else take_rows(cohort.real, firsts)
    problem = _Problem(gene_scales(cohort, table)[0], hidden)

    def guess(predicted: Array) -> Guess:
        by_target = np.full((len(predicted), cohort.real.rows), np.nan)
        by_target[:, firsts] = predicted
        return problem.guess(by_target)

    guesses = [guess(each) for each in problem.left_out(known, _FOR_STRANGERS)]
    return Guesses(guesses[0], guesses, guess(-problem.answers / max(table.rows - 1, 1)))


def share_recovered(cohort: Cohort, hidden: Array, guess: Array, truth: Array, blind: Array) -> Array:
    """For each person: the share of their hidden genes' squared distance from the average that the guess removes.

    The average is the population's or the `blind` guess, whichever is nearer, so that the release's means alone
    recover nothing: they show who took part, and no more.
    """
    guess, truth, blind = (standard_values(cohort, each, hidden) for each in (guess, truth, blind))
    error, *distances = (np.nansum(np.square(truth - each), axis=0) for each in (guess, blind, 0))
    distance = np.minimum(*distances)
    measured = (distance > 0) & ~np.isnan(guess).all(axis=0)
    return np.where(measured, np.clip(1 - error / np.maximum(distance, 1e-30), 0, 1), np.nan)


class _Problem:
    """The hidden genes and the clinical columns of a scale's table, as numbers to fit. A label is an indicator."""

    def __init__(self, scale: GeneScale, hidden: Array):
        self._scale, self._hidden, study = scale, hidden, scale.cohort.study
        blocks = [scale.scores(scale.fitted, hidden).astype(np.float64)]
        self._labels: list[Array | None] = []
        for values, is_category in zip(scale.fitted.clinical, study.is_category, strict=True):
            labels = _commonest(values) if is_category else None
            blocks.append(
                values[None]
                if labels is None
                else np.where(np.isnan(values), np.nan, values == labels[:, None])
            )
            self._labels.append(labels)
        answers = np.vstack(blocks)
        self._ends = np.cumsum([len(block) for block in blocks])[:-1]
        self._means = np.nansum(answers, axis=1) / np.maximum((~np.isnan(answers)).sum(axis=1), 1)
        self.answers = np.nan_to_num(answers - self._means[:, None])

    def fits(self, known: Array, targets: Table | None, strengths: tuple[float, ...]) -> list[Fit]:
        """Without `targets`, for the table's own rows."""
        rows = self._scale.scores(self._scale.fitted, known)
        centre = rows.mean(axis=1, keepdims=True, dtype=float)
        rows -= centre
        if targets is None:
            return ridge_fits(rows, self.answers, rows, strengths)
        held = self._scale.scores(targets, known)
        held -= centre
        return ridge_fits(rows, self.answers, held, strengths)

    def left_out(self, known: Array, strengths: tuple[float, ...]) -> list[Array]:
        return [fit.left_out(self.answers) for fit in self.fits(known, None, strengths)]

    def guess(self, predicted: Array) -> Guess:
        genes, *columns = np.split(predicted + self._means[:, None], self._ends)
        clinical = np.empty((len(columns), predicted.shape[1]))
        for place, (values, labels) in enumerate(zip(columns, self._labels, strict=True)):
            guessed = values[0] if labels is None else labels[values.argmax(axis=0)]
            clinical[place] = np.where(np.isnan(values[0]), np.nan, guessed)
        return Guess(self._scale.values(genes, self._hidden), clinical)


def _commonest(codes: Array) -> Array:
    labels, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    return labels[np.argsort(-counts, kind="stable")[:_MOST_LABELS]] if len(labels) else np.array([np.nan])


def _best_scale(pool: Pool) -> GeneScale:
    """The one on which some of the release's genes best give others, each row predicted from the rest."""

    def choose() -> GeneScale:
        cohort, order = pool.cohort, pool.cohort.profile.order
        known, hidden = np.array_split(order[: 2 * _TRIAL_GENES], 2)
        rows = stream(cohort.settings.seed, "scale").permutation(pool.table.rows)[:_TRIAL_ROWS]
        sample = pool.table if len(rows) == pool.table.rows else take_rows(pool.table, rows)

        def recovered(scale: GeneScale) -> float:
            problem, truth = _Problem(scale, hidden), sample.genes[hidden]
            blind = problem.guess(np.zeros_like(problem.answers)).genes
            return max(
                float(np.nansum(share_recovered(cohort, hidden, problem.guess(each).genes, truth, blind)))
                for each in problem.left_out(known, (0.7, 0.1, 0.001))
            )

        best = int(np.argmax([recovered(each) for each in gene_scales(cohort, sample)])) if len(hidden) else 0
        return gene_scales(cohort, pool.table)[best]

    return pool.memo.once("gene scale", choose)
