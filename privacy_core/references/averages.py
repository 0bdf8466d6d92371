"""Whether a release's means and correlations lie nearer to some people's than a sample of strangers' could."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import chi2

from privacy_core.attacks.cohort import Cohort, moments
from privacy_core.attacks.encounter import Encounter
from privacy_core.attacks.scales import keeps_plain_means, standard_scores
from privacy_core.seeds import stream
from privacy_core.values import Array

_FEWEST_COLUMNS, _MOST_COLUMNS, _MOST_ROWS = 10, 1_000, 1_000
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
        tests.append(_means(cohort, rows, everyone, members))
    # A generator that saw the members alone lies nearer still to their own averages.
    p_values += [2 * gap.p_value for gap, from_members in tests if gap.distance < from_members]
    return min(p_values)


def means_gap(encounter: Encounter, people: Array) -> Gap | None:
    """From the means of those targets. None where there are too few numbers, or all tables have the same means."""
    if len(encounter.cohort.numbers.order) < _FEWEST_COLUMNS or _is_standardised(encounter.cohort):
        return None
    rows, everyone = _scores(encounter)
    return _means(encounter.cohort, rows, everyone[:, people], people[people])[0]


def _scores(encounter: Encounter) -> tuple[Array, Array]:
    cohort, table = encounter.cohort, encounter.pool.table
    columns, logs = cohort.numbers.order[:_MOST_COLUMNS], not keeps_plain_means(cohort, table)
    return standard_scores(cohort, table, columns, logs=logs), standard_scores(
        cohort, cohort.targets, columns, logs=logs
    )


def _means(cohort: Cohort, rows: Array, everyone: Array, members: Array) -> tuple[Gap, float]:
    """The gap from everyone, and the distance from the members. The largest patterns would drown the rest."""
    rng = stream(cohort.settings.seed, "averages")
    means = [side.mean(axis=1, dtype=float) for side in (rows, everyone, everyone[:, members])]
    others, people = (
        side[:, rng.permutation(side.shape[1])[:_MOST_ROWS]] - mean[:, None]
        for side, mean in zip((rows, everyone), means, strict=False)
    )
    # Patterns fit those from whom they are taken too well, so other people tell how much they leave.
    fitted, people = np.split(people, [3 * people.shape[1] // 4], axis=1)
    patterns = _largest_patterns(fitted, min(_MOST_PATTERNS, min(fitted.shape) // 6), rng)
    others, people, *gaps = (
        each - patterns @ (patterns.T @ each)
        for each in (others, people, *(means[0] - mean for mean in means[1:]))
    )
    from_everyone, from_members = (float(each @ each) for each in gaps)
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


def _largest_patterns(people: Array, count: int, rng: np.random.Generator) -> Array:
    """Orthonormal columns near the first principal components, by a few steps of power iteration."""
    patterns = rng.normal(size=(len(people), count))
    for _ in range(4 if count else 0):
        patterns = np.linalg.qr(people @ (people.T @ patterns))[0]
    return patterns


def _is_standardised(cohort: Cohort) -> bool:
    """Whether the columns were given one mean, which any table that was treated alike has too."""
    means, deviations = (each[cohort.numbers.order[:_MOST_COLUMNS]] for each in moments(cohort))
    varying = deviations > 0
    offsets = (means - np.median(means))[varying] / deviations[varying]
    return not varying.any() or bool(np.median(np.square(offsets)) * cohort.targets.rows < _SAME_MEANS)
