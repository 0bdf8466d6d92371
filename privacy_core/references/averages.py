"""Whether a release's means and correlations lie nearer to some people's than a sample of strangers' could."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.stats import chi2

from privacy_core.attacks.cohort import Cohort, moments
from privacy_core.attacks.encounter import Encounter
from privacy_core.attacks.scales import keeps_plain_means, standard_scores
from privacy_core.seeds import stream
from privacy_core.values import Array

LEVEL = 0.01  # of calling averages too near
_FEWEST_COLUMNS, _MOST_COLUMNS, _MOST_ROWS = 10, 1_000, 400
_MOST_PATTERNS, _MOST_CORRELATED = 20, 200
_SAME_MEANS = 0.3  # a median squared offset, in standard errors; unprocessed columns of one mean give 0.45


@dataclass(frozen=True)
class Gap:
    """The squared difference between two samples' averages. For strangers it is near to a χ² (Satterthwaite, 1946)."""

    distance: float
    expected: float
    freedom: float

    @property
    def ratio(self) -> float:
        return self.distance / max(self.expected, 1e-30)

    @property
    def p_value(self) -> float:
        return float(chi2.cdf(self.freedom * self.ratio, self.freedom)) if self.expected > 0 else 1.0


def nearer_to_everyone(encounter: Encounter) -> float:
    """The p-value of the release's averages lying so near to those of members and outsiders together."""
    cohort = encounter.cohort
    if len(cohort.numbers.order) < _FEWEST_COLUMNS:
        return 1.0
    rows, everyone = _scores(encounter)
    members, p_values = ~encounter.outsiders, [1.0]
    some = slice(min(_MOST_CORRELATED, everyone.shape[1] // 4))
    tests = [_correlations(rows[some], everyone[some], members)]
    if not _is_standardised(cohort):
        tests.append(_means(rows, everyone, members, cohort.settings.seed))
    # A generator that saw the members alone lies nearer still to their own averages.
    p_values += [2 * gap.p_value for gap, from_members in tests if gap.distance < from_members]
    return min(p_values)


@dataclass(frozen=True, eq=False)
class Means:
    """A release's numbers beside those of everyone, some of whom are its members. Columns × rows."""

    rows: Array
    everyone: Array
    members: Array
    seed: int

    @classmethod
    def of(cls, encounter: Encounter) -> "Means | None":
        """None where there are too few numbers, or all tables have the same means."""
        cohort = encounter.cohort
        if len(cohort.numbers.order) < _FEWEST_COLUMNS or _is_standardised(cohort):
            return None
        return cls(*_scores(encounter), ~encounter.outsiders, cohort.settings.seed)

    @cached_property
    def from_members(self) -> Gap:
        return _means(self.rows, self.everyone[:, self.members], self.members[self.members], self.seed)[0]


def learned_from_everyone(trials: Sequence[Means]) -> bool:
    """Whether trials' means are together those of everyone, without leaning to each one's own members."""
    gaps = [_means(each.rows, each.everyone, each.members, each.seed) for each in trials]
    if sum(from_members - gap.distance for gap, from_members in gaps) <= 0:
        return False
    first = trials[0]
    together = _means(np.hstack([each.rows for each in trials]), first.everyone, first.members, first.seed)[0]
    return together.p_value <= LEVEL


def _scores(encounter: Encounter) -> tuple[Array, Array]:
    cohort, table = encounter.cohort, encounter.pool.table
    columns, logs = cohort.numbers.order[:_MOST_COLUMNS], not keeps_plain_means(cohort, table)
    return standard_scores(cohort, table, columns, logs=logs), standard_scores(
        cohort, cohort.targets, columns, logs=logs
    )


def _means(rows: Array, everyone: Array, members: Array, seed: int) -> tuple[Gap, float]:
    """The gap from everyone, and the distance from the members."""
    rng = stream(seed, "averages")
    means = np.array([side.mean(axis=1, dtype=float) for side in (rows, everyone, everyone[:, members])])
    others, people = (
        side[:, rng.permutation(side.shape[1])[:_MOST_ROWS]] - mean[:, None]
        for side, mean in zip((rows, everyone), means, strict=False)
    )
    # A whitening fits those from whom it is taken too well, so other people tell how much variance it leaves.
    fitted, people = np.split(people, [3 * people.shape[1] // 4], axis=1)
    whitened = _whitening(fitted)
    others, people, gaps = map(whitened, (others, people, (means[0] - means[1:]).T))
    from_everyone, from_members = np.square(gaps).sum(axis=0)
    products = people.T @ people
    variance = float(products.diagonal().mean())
    scatter = np.square(products[np.triu_indices(len(products), 1)]).mean() + 1e-30
    # Rows that vary more than people do may still have been given the exact means of some strangers.
    of_rows = min(float(np.square(others).sum(axis=0).mean()), variance)
    expected = of_rows / rows.shape[1] + variance / everyone.shape[1]
    # The variance is itself an estimate, from these few people.
    freedom = variance**2 / scatter / (1 + 1 / len(products))
    return Gap(from_everyone, expected, float(freedom)), from_members


def _correlations(rows: Array, everyone: Array, members: Array) -> tuple[Gap, float]:
    """The same for each pair of columns, turned so that among everyone they are uncorrelated.

    Strangers' correlations then scatter more than is allowed for here, so the test errs towards trust.
    """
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
        used, scale = scale, scale / np.maximum(noise.std(axis=1, keepdims=True), 0.1)
    damping = 1 - np.minimum(np.median(sizes) / (sizes + 1e-12), 1)
    return lambda values: values * used - (axes * damping) @ (axes.T @ (values * used))


def _is_standardised(cohort: Cohort) -> bool:
    """Whether the columns were given one mean, which any table that was treated alike has too."""
    means, deviations = (each[cohort.numbers.order[:_MOST_COLUMNS]] for each in moments(cohort))
    varying = deviations > 0
    offsets = (means - np.median(means))[varying] / deviations[varying]
    return not varying.any() or bool(np.median(np.square(offsets)) * cohort.targets.rows < _SAME_MEANS)
