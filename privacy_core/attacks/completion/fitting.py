"""Fits hidden genes and clinical columns on known genes, in a release or among peers, and predicts them.

The attacker sees no hidden value. They choose the scale by what predicts the release's own rows best, and for each
person the ridge under which that person's known genes are likeliest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from privacy_core.arrays.ridge import Fit, Ridge
from privacy_core.attacks.cohort import Cohort
from privacy_core.attacks.completion.gene_scales import ScaledGenes, ScaleName, scale_names
from privacy_core.attacks.pool import Pool, take_rows
from privacy_core.attacks.scales import standard_values
from privacy_core.seeds import stream
from privacy_core.study.model import Table, first_samples
from privacy_core.values import Array

# Of the ridge. The usual one stands unless another is clearly likelier: a few known genes cannot tell them apart.
_USUAL, _WEAKER, _STRONGER = 0.1, (0.01, 1e-6), (0.7, 5.0)
_CLEARLY_LIKELIER = 4  # in −2 log likelihood
_MOST_LABELS = 50
_TRIAL_GENES, _TRIAL_ROWS = 150, 300  # for choosing the scale


@dataclass(frozen=True, eq=False)
class Guess:
    """One attempt at every person. NaN where one was not attempted."""

    genes: Array  # hidden genes × people, on the standard scale
    clinical: Array  # clinical columns × people
    recovered: Array  # the share of each person's squared distance from the average that `genes` removes


@dataclass(frozen=True, eq=False)
class Guesses:
    chosen: Guess  # by the attacker, who cannot check it
    for_outsiders: Guess  # at the strength that recovers most of those whom the fit never saw
    blind: Guess  # the rows' means and commonest labels


def from_release(pool: Pool, known: Array, hidden: Array, outsiders: Array) -> Guesses:
    """`known` and `hidden` are places among the genes, and `outsiders` marks targets."""
    cohort = pool.cohort
    problem = _Problem(ScaledGenes(_best_scale(pool), cohort, pool.table, hidden), cohort.targets)
    ridge = problem.ridge(known)
    # An outsider's best strength need not be anyone's likeliest, so for them all the strong ones are tried.
    strong = (_USUAL, *_STRONGER) if outsiders.any() else (_USUAL, _STRONGER[0])
    fits = {strength: ridge.fit(strength) for strength in strong}
    for steps in (_STRONGER, _WEAKER):
        for before, strength in pairwise((_USUAL, *steps)):
            # The likelihood has one peak, so a further step is taken only while somebody's is still rising.
            if strength not in fits and before in np.array(list(fits))[_likeliest(list(fits.values()))]:
                fits[strength] = ridge.fit(strength)
    likeliest, predicted = _likeliest(list(fits.values()), _CLEARLY_LIKELIER), fits[_USUAL].predicted.copy()
    for place, fit in enumerate(fits.values()):
        np.copyto(predicted, fit.predicted, where=likeliest == place)
    chosen = best = problem.guess(predicted)
    if outsiders.any():
        best = _best([problem.guess(fits[strength].predicted) for strength in strong], outsiders)
    return Guesses(chosen, best, problem.blind)


def _likeliest(fits: list[Fit], margin: float = 0) -> Array:
    """For each target, the place of a fit. The first has the `margin` in its favour."""
    return np.argmin([fits[0].surprise - margin, *(fit.surprise for fit in fits[1:])], axis=0)


def from_peers(cohort: Cohort, known: Array, hidden: Array) -> Guesses:
    """Each patient's first sample, from the other patients' first samples."""
    firsts = first_samples(cohort.units)
    table = cohort.real if len(firsts) == cohort.real.rows else take_rows(cohort.real, firsts)
    problem = _Problem(ScaledGenes("standard", cohort, table, hidden), table)

    def by_row(guess: Guess) -> Guess:
        spread = []
        for values in (guess.genes, guess.clinical, guess.recovered):
            spread.append(np.full((*values.shape[:-1], cohort.real.rows), np.nan))
            spread[-1][..., firsts] = values
        return Guess(*spread)

    best = by_row(problem.left_out(known, (_USUAL, *_STRONGER) if len(hidden) else [_USUAL]))
    return Guesses(best, best, by_row(problem.blind))


def _best(guesses: list[Guess], outsiders: Array | slice = slice(None)) -> Guess:
    """Wins at clinical columns are too noisy to choose by, so the genes choose for them too."""
    return max(guesses, key=lambda guess: np.nansum(guess.recovered[outsiders]))


class _Problem:
    """To fit a table's hidden genes and clinical columns, and guess those of `people`. A label is an indicator."""

    def __init__(self, hidden: ScaledGenes, people: Table):
        self._hidden, self._people, table = hidden, people, hidden.fitted
        blocks = [hidden.scores(table)]
        self._labels: list[Array | None] = []
        for values, is_category in zip(table.clinical, hidden.cohort.study.is_category, strict=True):
            labels = _commonest(values) if is_category else None
            numbers = values[None] if labels is None else values == labels[:, None]
            blocks.append(np.where(np.isnan(values), np.nan, numbers))
            self._labels.append(labels)
        answers = np.vstack(blocks)
        self._ends = np.cumsum([len(block) for block in blocks])
        self._means = (np.nansum(answers, axis=1) / np.maximum((~np.isnan(answers)).sum(axis=1), 1))[:, None]
        self._answers = np.where(np.isnan(answers), 0, answers - self._means)
        self._truth = standard_values(hidden.cohort, people.genes[hidden.genes], hidden.genes).astype(
            np.float32
        )
        self._gaps = np.isnan(self._truth)

    def ridge(self, known: Array) -> Ridge:
        table = self._hidden.fitted
        scaled = ScaledGenes(self._hidden.name, self._hidden.cohort, table, known)
        rows = scaled.scores(table)
        held = rows if self._people is table else scaled.scores(self._people)
        centre = rows.mean(axis=1, keepdims=True, dtype=float)
        for side in [rows] if held is rows else [rows, held]:
            side -= centre
        return Ridge(rows, self._answers, held)

    def left_out(self, known: Array, strengths: Sequence[float]) -> Guess:
        """Where the people are the table's own rows: the best guess at each from the others."""
        fits = map(self.ridge(known).fit, strengths)
        return _best([self.guess(fit.left_out(self._answers)) for fit in fits])

    @cached_property
    def blind(self) -> Guess:
        return self.guess(np.zeros((len(self._answers), self._people.rows), np.float32))

    def guess(self, predicted: Array) -> Guess:
        """From a fit's centred predictions."""
        genes, *columns, _ = np.split(predicted + self._means, self._ends)
        clinical = np.empty((len(columns), self._people.rows))
        for place, (values, labels) in enumerate(zip(columns, self._labels, strict=True)):
            clinical[place] = values[0] if labels is None else labels[values.argmax(axis=0)]
        genes = self._hidden.standard(genes)
        return Guess(genes, clinical, np.clip(1 - self._error(genes) / self._distance, 0, 1))

    def _error(self, genes: Array | float) -> Array:
        errors = self._truth - genes
        errors[self._gaps] = 0
        return np.einsum("gp,gp->p", errors, errors)

    @cached_property
    def _distance(self) -> Array:
        """From the population's average or the table's, whichever is nearer.

        So the release's means alone recover nothing: they show who took part, and no more.
        """
        distance = np.minimum(
            self._error(0.0), self._error(self._hidden.standard(self._means[: self._ends[0]]))
        )
        return np.where(distance > 0, distance, np.nan)


def _commonest(codes: Array) -> Array:
    labels, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    return labels[np.argsort(-counts, kind="stable")[:_MOST_LABELS]] if len(labels) else np.array([np.nan])


def _best_scale(pool: Pool) -> ScaleName:
    """The one on which some of the release's genes best give others, each row predicted from the rest."""

    def choose() -> ScaleName:
        cohort = pool.cohort
        known, hidden = np.array_split(cohort.profile.order[: 2 * _TRIAL_GENES], 2)
        rows = stream(cohort.settings.seed, "scale").permutation(pool.table.rows)[:_TRIAL_ROWS]
        sample = pool.table if len(rows) == pool.table.rows else take_rows(pool.table, rows)

        def recovered(name: ScaleName) -> float:
            problem = _Problem(ScaledGenes(name, cohort, sample, hidden), sample)
            return float(np.nansum(problem.left_out(known, (0.7, 0.1, 0.001)).recovered))

        return max(scale_names(cohort), key=recovered)

    return pool.memo.once("gene scale", choose)
