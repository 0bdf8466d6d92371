"""Whether a generator seems to have seen the holdout. Then nobody is an outsider, and no attack shows an excess."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import chi2

from privacy_core.attacks.cohort import Cohort, moments
from privacy_core.attacks.context import Encounter
from privacy_core.attacks.membership.trial import obstacle_to, scores
from privacy_core.attacks.narrowing import layer_encounters
from privacy_core.attacks.pool import peers
from privacy_core.attacks.registry import METHODS
from privacy_core.attacks.scales import keeps_plain_means, standard_scores
from privacy_core.seeds import stream
from privacy_core.stats.estimators import against_peers
from privacy_core.stats.power import SIGNIFICANCE
from privacy_core.values import Array

SEEN = "The generator seems to have seen the holdout"
_WAY_OUT = (
    "The holdout was set aside for it, so a leak can show but it cannot be cleared. Cut the holdout first, and "
    "train again on the rest."
)
_LEVEL_OF_AVERAGES = 0.002
_FEWEST_COLUMNS, _MOST_COLUMNS, _MOST_ROWS = 10, 1_000, 1_000
_MOST_PATTERNS, _MOST_CORRELATED = 20, 200
_SAME_MEANS = 0.3  # a median squared offset, in standard errors; unprocessed columns of one mean give 0.45


@dataclass(frozen=True)
class Nearness:
    """In which ways a release lies nearer to real patients than strangers could."""

    cohort: bool = False  # by the tests that decide against peers
    held_out: bool = False  # by the same tests
    averages: bool = False  # the means or correlations of cohort and holdout together

    def __or__(self, other: "Nearness") -> "Nearness":
        return Nearness(
            self.cohort or other.cohort, self.held_out or other.held_out, self.averages or other.averages
        )

    def remark(self, *, holdout_shows_leak: bool) -> str | None:
        """Why the holdout cannot be trusted for this generator, if so."""
        if self.held_out or (self.cohort and not holdout_shows_leak):
            why = (
                "its rows lie nearer to the held-out patients than strangers' could, as they do to the cohort"
            )
        elif self.averages and not holdout_shows_leak:
            why = "its averages lie nearer to those of cohort and holdout together than strangers' could"
        else:
            return None
        return f"{SEEN}: {why}. {_WAY_OUT}"


def nearness(encounter: Encounter) -> Nearness:
    """Over all layers together and each alone. The encounter must have a holdout."""
    views = [encounter, *(layer for _, layer in layer_encounters(encounter))]
    tests = [p_values for view in views for p_values in _against_peers(view)]
    least = np.min(tests, axis=0) * len(tests) if tests else (1.0, 1.0)
    averages = min(map(_nearer_averages, views)) * len(views)
    return Nearness(
        bool(least[0] <= SIGNIFICANCE), bool(least[1] <= SIGNIFICANCE), averages <= _LEVEL_OF_AVERAGES
    )


def _against_peers(encounter: Encounter) -> list[tuple[float, float]]:
    """For each test that decides against peers, its p-value for the cohort and for the holdout."""
    cohort, found = encounter.cohort, []
    pools = encounter.matched or encounter.pool, peers(cohort, encounter.pool.table.rows)
    for method in (METHODS[name] for name in cohort.settings.membership_methods):
        for level, numbers in enumerate(cohort.numbers.cuts):
            if (
                method.favour
                and numbers >= method.least_against_peers
                and not obstacle_to(cohort, method, level)
            ):
                (real, held_out), (of_real, of_held_out) = (
                    cohort.by_patient(scores(method, level, pool)) for pool in pools
                )
                found.append(
                    (
                        against_peers(real, method.favour(of_real)),
                        against_peers(held_out, method.favour(of_held_out)),
                    )
                )
    return found


def _nearer_averages(encounter: Encounter) -> float:
    """The p-value of the release's means, or its correlations, lying so near to everyone's if it were strangers."""
    cohort, table = encounter.cohort, encounter.pool.table
    columns = cohort.numbers.order[:_MOST_COLUMNS]
    if len(columns) < _FEWEST_COLUMNS:
        return 1.0
    logs, rng = not keeps_plain_means(cohort, table), stream(cohort.settings.seed, "averages")
    everyone, rows = (standard_scores(cohort, each, columns, logs=logs) for each in (cohort.targets, table))
    of_means = 1.0 if _is_standardised(cohort, columns) else _means(rows, everyone, cohort.real.rows, rng)
    some = slice(min(_MOST_CORRELATED, everyone.shape[1] // 4))
    return 2 * min(of_means, _correlations(rows[some], everyone[some], cohort.real.rows))


def _p_value(from_everyone: float, from_cohort: float, expected: float, freedom: float) -> float:
    """Of a squared difference that is near to a χ² with that mean (Satterthwaite, 1946)."""
    # A generator that saw the cohort alone lies nearer still to the cohort's own averages.
    if from_cohort <= from_everyone or not expected > 0:
        return 1.0
    return float(chi2.cdf(freedom * from_everyone / expected, freedom))


def _means(rows: Array, everyone: Array, real: int, rng: np.random.Generator) -> float:
    """Two samples' means differ by their summed sampling variance. The largest patterns would drown the rest."""
    means = [side.mean(axis=1, dtype=float) for side in (rows, everyone, everyone[:, :real])]
    others, people = (
        side[:, rng.permutation(side.shape[1])[:_MOST_ROWS]] - mean[:, None]
        for side, mean in zip((rows, everyone), means, strict=False)
    )
    patterns = _largest_patterns(people, min(_MOST_PATTERNS, min(people.shape) // 8), rng)

    def rest(values: Array) -> Array:
        return values - patterns @ (patterns.T @ values)

    from_everyone, from_cohort = (np.square(rest(means[0] - mean)).sum() for mean in means[1:])
    # Each column of `spread` adds its square to the variance of the difference of means.
    spread = np.hstack(
        [
            rest(some) / np.sqrt(some.shape[1] * whole.shape[1])
            for some, whole in ((others, rows), (people, everyone))
        ]
    )
    lengths = np.square(spread).sum(axis=0)
    scatter = np.square(spread @ spread.T).sum() - np.square(lengths).sum()
    return _p_value(from_everyone, from_cohort, lengths.sum(), lengths.sum() ** 2 / max(scatter, 1e-30))


def _correlations(rows: Array, everyone: Array, real: int) -> float:
    """The same for each pair of columns, turned so that among everyone they are uncorrelated.

    Strangers' correlations then scatter more than is allowed for here, so the test errs towards trust.
    """
    variances, axes = np.linalg.eigh(np.cov(everyone))
    whitening = (axes / np.sqrt(np.maximum(variances, 1e-3))) @ axes.T
    sides = [whitening @ side for side in (rows, everyone, everyone[:, :real])]
    sides = [
        (side - side.mean(axis=1)[:, None]) / np.maximum(side.std(axis=1), 1e-9)[:, None] for side in sides
    ]
    pairs = np.triu_indices(len(rows), 1)
    of_rows, *of_people = ((side @ side.T)[pairs] / side.shape[1] for side in sides)
    expected = sum((side**2 @ side.T**2)[pairs].sum() / side.shape[1] ** 2 for side in sides[:2])
    from_everyone, from_cohort = (np.square(of_rows - each).sum() for each in of_people)
    # Pairs share their rows, so they count for no more than there are rows.
    return _p_value(from_everyone, from_cohort, expected, min(len(of_rows), rows.shape[1], everyone.shape[1]))


def _largest_patterns(people: Array, count: int, rng: np.random.Generator) -> Array:
    """Orthonormal columns near the first principal components, by a few steps of power iteration."""
    patterns = rng.normal(size=(len(people), count))
    for _ in range(4 if count else 0):
        patterns = np.linalg.qr(people @ (people.T @ patterns))[0]
    return patterns


def _is_standardised(cohort: Cohort, columns: Array) -> bool:
    """Whether the columns were given one mean, which any table that was treated alike has too."""
    means, deviations = (each[columns] for each in moments(cohort))
    varying = deviations > 0
    offsets = (means - np.median(means))[varying] / deviations[varying]
    return not varying.any() or bool(np.median(np.square(offsets)) * cohort.targets.rows < _SAME_MEANS)
