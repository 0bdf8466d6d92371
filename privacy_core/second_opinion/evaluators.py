"""Calls Anonymeter 1.1.0's evaluators, unmodified, and returns their counts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from privacy_core.second_opinion.internals import Draws, contained


@dataclass(frozen=True)
class Count:
    wins: int
    trials: int


@dataclass(frozen=True)
class Counts:
    success: Count
    baseline: Count | None = None
    reference: Count | None = None
    matched_success: Count | None = None  # on as many patients as the reference has


def singling_out(
    real: pd.DataFrame,
    release: pd.DataFrame,
    holdout: pd.DataFrame | None,
    *,
    width: int | None,
    predicates: int,
    max_attempts: int,
    seed: int,
    beat: Callable[[], None],
) -> Counts:
    """Univariate where `width` is None. `beat` is called every moment or so, and may raise to cancel.

    Anonymeter's correction for a holdout of another size invents risk, so the reference comes from a second
    run with the larger of the two tables cut to the size of the smaller.
    """
    from anonymeter.evaluators import SinglingOutEvaluator

    def apart(people: pd.DataFrame) -> pd.DataFrame:
        # No predicate names this column. It stops patients with equal values from being merged.
        return people.assign(row=range(len(people)))

    def run(cohort: pd.DataFrame, control: pd.DataFrame | None) -> Counts:
        with contained(seed) as shortfall:
            evaluator = SinglingOutEvaluator(
                apart(cohort),
                release,
                control=None if control is None else apart(control),
                n_attacks=predicates,
                n_cols=width or 1,
                max_attempts=max_attempts,
                seed=Draws(seed, beat),
            )
            found = evaluator.evaluate("univariate" if width is None else "multivariate").results()
        made = predicates if shortfall.made is None else shortfall.made
        reference = None if control is None else Count(found.n_control, made)
        return Counts(Count(found.n_success, made), Count(found.n_baseline, predicates), reference)

    if holdout is None or len(holdout) == len(real):
        return run(real, holdout)
    rows, random = min(len(real), len(holdout)), np.random.default_rng(seed)
    whole = run(real, None)
    matched = run(real.sample(rows, random_state=random), holdout.sample(rows, random_state=random))
    return Counts(whole.success, whole.baseline, matched.reference, matched.success)


def linkability(
    real: pd.DataFrame,
    release: pd.DataFrame,
    holdout: pd.DataFrame | None,
    *,
    halves: tuple[list[str], list[str]],
    neighbours: int,
    seed: int,
) -> Counts:
    """The holdout has a run of its own, as Anonymeter attacks equally many of both.

    Its baseline is left out: that alone is drawn in a way that no seed reaches.
    """
    from anonymeter.evaluators import LinkabilityEvaluator

    def run(people: pd.DataFrame) -> Count:
        with contained(seed):
            evaluator = LinkabilityEvaluator(
                people, release, halves, n_attacks=len(people), n_neighbors=min(neighbours, len(release))
            )
            return Count(evaluator.evaluate(n_jobs=1).results().n_success, len(people))

    return Counts(run(real), reference=None if holdout is None else run(holdout))


def inference(
    real: pd.DataFrame,
    release: pd.DataFrame,
    holdout: pd.DataFrame | None,
    *,
    known: Sequence[str],
    secret: str,
    regression: bool,
    seed: int,
) -> Counts:
    from anonymeter.evaluators import InferenceEvaluator

    everyone = max(len(real), 0 if holdout is None else len(holdout))
    with contained(seed):
        evaluator = InferenceEvaluator(real, release, list(known), secret, regression, everyone, holdout)
        found = evaluator.evaluate(n_jobs=1).results()
    return Counts(
        Count(int(found.n_success), found.n_attacks_ori),
        Count(int(found.n_baseline), found.n_attacks_baseline),
        None if holdout is None else Count(int(found.n_control), found.n_attacks_control),
    )
