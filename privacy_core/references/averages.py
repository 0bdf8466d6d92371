"""Whether a release's means and correlations lie nearer to some people's than a sample of strangers' could."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import chi2

from privacy_core.attacks.inputs.cohort import Cohort, moments
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.memo import remembered
from privacy_core.attacks.inputs.scales import keeps_plain_means, standard_scores
from privacy_core.seeds import stream
from privacy_core.values import Array

LEVEL = 0.01  # of calling averages too near
_FEWEST_COLUMNS, _MOST_COLUMNS, _MOST_ROWS = 10, 1_000, 400
_MOST_PATTERNS, _MOST_CORRELATED = 20, 200
_CLEARLY_FURTHER = 3  # standard errors
_LEAST_OWN_VARIANCE = 0.02
_MOST_KURTOSIS = 8  # that of a mutation which one in ten has
_SAME_MEANS = 0.3  # a median squared offset, in standard errors; unprocessed columns of one mean give 0.45


@dataclass(frozen=True)
class Gap:
    """The squared difference between two samples' averages. For strangers it is near to a χ² (Satterthwaite, 1946)."""

    distance: float
    expected: float
    freedom: float

    @property
    def p_value(self) -> float:
        if self.expected <= 0:
            return 1.0
        return float(chi2.cdf(self.freedom * self.distance / self.expected, self.freedom))


def nearer_to_everyone(encounter: Encounter) -> float:
    """The p-value of the release's averages lying so near to those of members and outsiders together."""
    cohort = encounter.cohort
    if len(_columns(cohort)) < _FEWEST_COLUMNS:
        return 1.0
    rows, everyone = scores_beside(encounter)
    members = ~encounter.outsiders
    some = slice(min(_MOST_CORRELATED, everyone.shape[1] // 4))
    tests = [_correlations(rows[some], everyone[some], members)]
    if comparable_means(encounter):
        means = Means(everyone, cohort.settings.seed)
        tests.append((means.gap(rows), means.from_members(rows, members)))
    # A generator that saw the members alone lies nearer still to their own averages.
    return min([1.0, *(2 * gap.p_value for gap, from_members in tests if gap.distance < from_members)])


class Means:
    """Compares releases' means with everyone's, whitened. Tables are as `scores_beside` gives them."""

    def __init__(self, everyone: Array, seed: int):
        self._everyone, self._rng = everyone, stream(seed, "averages")
        self._centre = everyone.mean(axis=1, keepdims=True, dtype=float)
        # A whitening fits those from whom it is taken too well, so other people tell how much variance it leaves.
        people = self._some(everyone)
        fitted, people = np.split(people, [3 * people.shape[1] // 4], axis=1)
        self._whitened = _whitening(fitted)
        people = self._whitened(people)
        products = people.T @ people
        self._variance = float(products.diagonal().mean())
        scatter = np.square(products[np.triu_indices(len(products), 1)]).mean() + 1e-30
        # The variance is itself an estimate, from these few people.
        self._freedom = float(self._variance**2 / scatter / (1 + 1 / len(products)))

    def _some(self, rows: Array) -> Array:
        return rows[:, self._rng.permutation(rows.shape[1])[:_MOST_ROWS]] - rows.mean(axis=1, keepdims=True)

    def _offset(self, rows: Array) -> Array:
        return self._whitened(rows.mean(axis=1, keepdims=True, dtype=float) - self._centre)[:, 0]

    def gap(self, rows: Array) -> Gap:
        # Rows that vary more than people do may still have been given the exact means of some strangers.
        of_rows = min(float(np.square(self._whitened(self._some(rows))).sum(axis=0).mean()), self._variance)
        expected = of_rows / rows.shape[1] + self._variance / self._everyone.shape[1]
        return Gap(float(np.square(self._offset(rows)).sum()), expected, self._freedom)

    def from_members(self, rows: Array, members: Array) -> float:
        return float(np.square(self._offset(rows) - self._offset(self._everyone[:, members])).sum())

    def learned_from_everyone(self, trials: Sequence[Array], members: Sequence[Array]) -> bool:
        """Whether trials' means are together those of everyone, without leaning to each one's own members."""
        leaning = sum(np.square(self._offset(rows)).sum() for rows in trials) - sum(
            map(self.from_members, trials, members)
        )
        return bool(leaning < 0) and self.gap(np.hstack(trials)).p_value <= LEVEL

    def leans_further(self, release: Array, trials: Sequence[Array]) -> bool:
        """Whether the release lies further than its trials do along the way from their means to everyone's."""
        offsets = np.array([self._offset(rows) for rows in trials])
        middle, count = offsets.mean(axis=0), len(offsets)
        # Each trial is measured along the way from the others, as its own noise is part of the whole's.
        usual = np.mean([each @ (each - count * middle) / (count - 1) for each in offsets])
        scatter = offsets.var(axis=0, ddof=1).sum() * max(trials[0].shape[1] / release.shape[1], 1)
        error = np.sqrt(scatter * (1 + 2 / count) * (middle @ middle) / self._freedom)
        return bool(-self._offset(release) @ middle - usual > _CLEARLY_FURTHER * error)


def comparable_means(encounter: Encounter) -> bool:
    """Whether means can be tested: there are enough numbers, and they were not standardised."""
    return len(_columns(encounter.cohort)) >= _FEWEST_COLUMNS and not _is_standardised(encounter.cohort)


@remembered()
def _columns(cohort: Cohort) -> Array:
    """Some numbers whose averages vary as a χ² supposes. Those of rare mutations, for one, do not."""
    columns = cohort.numbers.order[:_MOST_COLUMNS]
    kurtosis = np.square(np.square(standard_scores(cohort, cohort.targets, columns))).mean(axis=1)
    return columns[(kurtosis > 0) & (kurtosis < _MOST_KURTOSIS)]


def scores_beside(encounter: Encounter) -> tuple[Array, Array]:
    """The release's numbers and everyone's, on the scale that the generator seems to have used."""
    cohort, table = encounter.cohort, encounter.pool.table
    columns, logs = _columns(cohort), not keeps_plain_means(cohort, table)
    rows, everyone = (standard_scores(cohort, each, columns, logs=logs) for each in (table, cohort.targets))
    return rows, everyone


def _correlations(rows: Array, everyone: Array, members: Array) -> tuple[Gap, float]:
    """The same for each pair of columns, turned so that among everyone they are uncorrelated.

    Strangers' correlations then scatter more than is allowed for here, so the test errs towards trust.
    """
    # A column that others determine, as within a segment of copy number, is correlated alike in any table.
    own = np.diagonal(np.linalg.qr(everyone.T, mode="r")) ** 2 > _LEAST_OWN_VARIANCE * everyone.shape[1]
    if own.sum() < _FEWEST_COLUMNS:
        return Gap(0, 0, 1), 0
    rows, everyone = rows[own], everyone[own]
    variances, axes = np.linalg.eigh(np.cov(everyone))
    whitening = (axes / np.sqrt(np.maximum(variances, 1e-3))) @ axes.T
    sides = [whitening @ side for side in (rows, everyone, everyone[:, members])]
    sides = [
        (side - side.mean(axis=1)[:, None]) / np.maximum(side.std(axis=1), 1e-9)[:, None] for side in sides
    ]
    pairs = np.triu_indices(len(rows), 1)
    of_rows, *of_people = ((side @ side.T)[pairs] / side.shape[1] for side in sides)
    expected = sum((side**2 @ side.T**2)[pairs].sum() / side.shape[1] ** 2 for side in sides[:2])
    from_everyone, from_members = (np.square(of_rows - each).sum() for each in of_people)
    # Pairs share their rows, so they count for no more than there are rows.
    freedom = min(len(of_rows), rows.shape[1], everyone.shape[1])
    return Gap(from_everyone, expected, freedom), from_members


def _whitening(people: Array) -> Callable[[Array], Array]:
    """Evens out the columns' own noise and damps their largest patterns, which would drown the rest."""
    scale = np.ones((len(people), 1))
    for _ in range(2):
        axes, sizes, _ = np.linalg.svd(people * scale, full_matrices=False)
        count = min(_MOST_PATTERNS, len(sizes) // 6)
        noise = people * scale - axes[:, :count] @ (axes[:, :count].T @ (people * scale))
        used, scale = scale, scale / np.maximum(noise.std(axis=1, keepdims=True), 0.3)
    damping = 1 - np.minimum(np.median(sizes) / (sizes + 1e-12), 1)
    return lambda values: values * used - (axes * damping) @ (axes.T @ (values * used))


def _is_standardised(cohort: Cohort) -> bool:
    """Whether the columns were given one mean, which any table that was treated alike has too."""
    means, deviations = (each[_columns(cohort)] for each in moments(cohort))
    varying = deviations > 0
    offsets = (means - np.median(means))[varying] / deviations[varying]
    return not varying.any() or bool(np.median(np.square(offsets)) * cohort.targets.rows < _SAME_MEANS)
