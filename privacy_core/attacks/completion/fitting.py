"""Fits hidden genes and clinical columns on known genes, in a release or among peers, and predicts them.

The attacker sees no hidden value. They choose the scale by what predicts the release's own rows best, and for each
person the ridge under which that person's known genes are likeliest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from privacy_core.arrays.moments import column_moments
from privacy_core.arrays.ridge import Fit, Ridge
from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.attacks.inputs.memo import remembered
from privacy_core.attacks.inputs.pool import Pool, take_rows
from privacy_core.attacks.inputs.scales import ScaledGenes, ScaleName, scale_names, standard_values
from privacy_core.parallel import between
from privacy_core.seeds import stream
from privacy_core.study.model import Table, first_samples
from privacy_core.values import Array

# Of the ridge. The usual one stands unless another is clearly likelier: a few known genes cannot tell them apart.
_USUAL, _WEAKER, _STRONGER = 0.1, (0.01, 1e-6), (0.7, 5.0)
_CLEARLY_LIKELIER = 4  # in −2 log likelihood
_PREDICTABLE = 0.7  # a share recovered from which even a mild ridge may hold peers back
_ALL = 0.99  # past this share the rest is rounding, of which an excess would make much
_MOST_LABELS = 50
_SAMPLED_GENES, _SAMPLED_ROWS = 150, 300  # for choosing the scale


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
    problem = _Problem(_in_release(pool), known, hidden)
    # An outsider's best strength need not be anyone's likeliest, so for them all the strong ones are tried.
    strong = (_USUAL, *_STRONGER) if outsiders.any() else (_USUAL, _STRONGER[0])
    fits = {strength: problem.fit(strength) for strength in strong}
    for steps in (_STRONGER, _WEAKER):
        for before, strength in pairwise((_USUAL, *steps)):
            # The likelihood has one peak, so a further step is taken only while somebody's is still rising.
            if strength not in fits and before in np.array(list(fits))[_likeliest(list(fits.values()))]:
                fits[strength] = problem.fit(strength)
    likeliest, predicted = _likeliest(list(fits.values()), _CLEARLY_LIKELIER), fits[_USUAL].predicted.copy()
    for place, fit in enumerate(fits.values()):
        np.copyto(predicted, fit.predicted, where=likeliest == place)
    chosen = best = problem.guess([predicted])
    if outsiders.any():
        best = problem.guess([fits[strength].predicted for strength in strong], outsiders)
    return Guesses(chosen, best, problem.blind())


def _likeliest(fits: list[Fit], margin: float = 0) -> Array:
    """For each target, the place of a fit. The first has the `margin` in its favour."""
    return np.argmin([fits[0].surprise - margin, *(fit.surprise for fit in fits[1:])], axis=0)


def from_peers(cohort: Cohort, known: Array, hidden: Array) -> Guesses:
    """Each patient's first sample, from the other patients' first samples."""
    problem, firsts = _Problem(_among_peers(cohort), known, hidden), first_samples(cohort.units)

    def by_row(values: Array) -> Array:
        spread = np.full((*values.shape[:-1], cohort.real.rows), np.nan)
        spread[..., firsts] = values
        return spread

    guess = problem.left_out((_USUAL, *_STRONGER) if len(hidden) else [_USUAL])
    if np.nansum(guess.recovered) > _PREDICTABLE * len(firsts):
        guess = problem.left_out((_USUAL, *_STRONGER, *_WEAKER))
    best, blind = (Guess(*map(by_row, vars(each).values())) for each in (guess, problem.blind()))
    return Guesses(best, best, blind)


class _Fitter:
    """What all fits in one table share: its clinical columns, where a label is an indicator, and the last ridge."""

    def __init__(self, cohort: Cohort, scale: ScaleName, table: Table, people: Table):
        self.cohort, self.table, self.people = cohort, table, people
        self.scaled = partial(ScaledGenes, scale, cohort, table)
        self._labels: list[Array | None] = []
        blocks = [np.empty((0, table.rows))]
        for values, is_category in zip(table.clinical, cohort.study.is_category, strict=True):
            labels = _commonest(values) if is_category else None
            numbers = values[None] if labels is None else values == labels[:, None]
            blocks.append(np.where(np.isnan(values), np.nan, numbers))
            self._labels.append(labels)
        self._parts = between(np.cumsum([len(block) for block in blocks[1:]]).tolist())
        self.clinical, self._means = _centred(np.vstack(blocks))
        self._last: tuple[Array, Ridge] | None = None

    def ridge(self, known: Array) -> Ridge:
        """Where these genes include the last ones, as from one proportion to the next, only the rest are added."""
        last, self._last = self._last, None
        last = last if last and np.isin(last[0], known).all() else None
        scaled = self.scaled(np.setdiff1d(known, last[0]) if last else known)
        rows = scaled.scores(self.table)
        held = rows if self.people is self.table else scaled.scores(self.people)
        centre = rows.mean(axis=1, keepdims=True, dtype=float)
        for side in [rows] if held is rows else [rows, held]:
            side -= centre
        if last:
            last[1].add(rows, held)
        ridge = last[1] if last else Ridge(rows, held)
        self._last = (known, ridge) if ridge.by_rows else None
        return ridge

    def clinical_values(self, predicted: Array) -> Array:
        """From centred predictions of `clinical`."""
        predicted, values = predicted + self._means, np.empty((len(self._parts), predicted.shape[1]))
        for place, (part, labels) in enumerate(zip(self._parts, self._labels, strict=True)):
            values[place] = (
                predicted[part.start] if labels is None else labels[predicted[part].argmax(axis=0)]
            )
        return values


class _Problem:
    """To guess the hidden genes and the clinical columns of a fitter's people from their known genes."""

    def __init__(self, fitter: _Fitter, known: Array, hidden: Array):
        self._fitter, self._hidden = fitter, fitter.scaled(hidden)
        genes, self._means = _centred(self._hidden.scores(fitter.table).astype(np.float64))
        self._answers = np.vstack([genes, fitter.clinical])
        self.fit = fitter.ridge(known).of(self._answers)
        self._truth = standard_values(fitter.cohort, fitter.people.genes[hidden], hidden).astype(np.float32)
        self._gaps, self._average = np.isnan(self._truth), self._hidden.standard(self._means)
        # From the population's average or the table's, whichever is nearer. So the release's means alone recover
        # nothing: they show who took part, and no more.
        distance = np.minimum(self._error(0.0), self._error(self._average))
        self._distance = np.where(distance > 0, distance, np.nan)

    def guess(self, predictions: list[Array], judges: Array | slice = slice(None)) -> Guess:
        """By the centred prediction that recovers most of those people. Clinical wins are too noisy to choose by."""
        count = len(self._truth)
        tried = [self._hidden.standard(each[:count] + self._means) for each in predictions]
        recovered = [self._recovered(genes) for genes in tried]
        best = np.argmax([np.nansum(each[judges]) for each in recovered])
        return Guess(tried[best], self._fitter.clinical_values(predictions[best][count:]), recovered[best])

    def left_out(self, strengths: Sequence[float]) -> Guess:
        """Where the people are the table's own rows: the best guess at each from the others."""
        return self.guess([self.fit(strength).left_out(self._answers) for strength in strengths])

    def blind(self) -> Guess:
        once = self._average, self._fitter.clinical_values(np.zeros((len(self._fitter.clinical), 1)))
        genes, clinical = (np.broadcast_to(each, (len(each), len(self._distance))) for each in once)
        return Guess(genes, clinical, self._recovered(genes))

    def _recovered(self, genes: Array) -> Array:
        shares = np.maximum(1 - self._error(genes) / self._distance, 0)
        return np.where(shares > _ALL, 1, shares)

    def _error(self, genes: Array | float) -> Array:
        errors = self._truth - genes
        errors[self._gaps] = 0
        return np.einsum("gp,gp->p", errors, errors)


def _centred(values: Array) -> tuple[Array, Array]:
    """Columns less their means, with 0 for a gap; and those means."""
    means = column_moments(values)[0][:, None]
    return np.where(np.isnan(values), 0, values - means), means


def _commonest(codes: Array) -> Array:
    labels, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    return labels[np.argsort(-counts, kind="stable")[:_MOST_LABELS]] if len(labels) else np.array([np.nan])


@remembered(bulky=True)
def _in_release(pool: Pool) -> _Fitter:
    """On the scale on which some of the release's genes best give others, each row predicted from the rest."""
    cohort = pool.cohort
    known, hidden = np.array_split(cohort.profile.order[: 2 * _SAMPLED_GENES], 2)
    rows = stream(cohort.settings.seed, "scale").permutation(pool.table.rows)[:_SAMPLED_ROWS]
    sample = pool.table if len(rows) == pool.table.rows else take_rows(pool.table, rows)

    def recovered(scale: ScaleName) -> float:
        problem = _Problem(_Fitter(cohort, scale, sample, sample), known, hidden)
        return float(np.nansum(problem.left_out((0.7, 0.1, 0.001)).recovered))

    return _Fitter(cohort, max(scale_names(cohort), key=recovered), pool.table, cohort.targets)


@remembered(bulky=True)
def _among_peers(cohort: Cohort) -> _Fitter:
    firsts = first_samples(cohort.units)
    table = cohort.real if len(firsts) == cohort.real.rows else take_rows(cohort.real, firsts)
    return _Fitter(cohort, "standard", table, table)
