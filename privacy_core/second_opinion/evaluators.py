"""Calls Anonymeter 1.1.0's evaluators, unmodified, and returns their counts."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from privacy_core.second_opinion.internals import Draws, contained
from privacy_core.second_opinion.results import Tallies, Tally
from privacy_core.settings import Settings

Frames = Sequence[pd.DataFrame]  # the cohort, the release, and any holdout


def singling_out(frames: Frames, width: int | None, settings: Settings, beat: Callable[[], None]) -> Tallies:
    """Univariate where `width` is None. `beat` is called every moment or so, and may raise to cancel.

    Anonymeter's correction for a holdout of another size invents risk, so the reference comes from a second
    run with the larger of the two tables cut to the size of the smaller.
    """
    from anonymeter.evaluators import SinglingOutEvaluator

    real, release, *holdout = frames

    def apart(people: pd.DataFrame) -> pd.DataFrame:
        # No predicate names this column. It stops patients with equal values from being merged.
        return people.assign(row=range(len(people)))

    def run(cohort: pd.DataFrame, control: pd.DataFrame | None = None) -> Tallies:
        with contained(settings.seed) as shortfall:
            evaluator = SinglingOutEvaluator(
                apart(cohort),
                release,
                control=None if control is None else apart(control),
                n_attacks=settings.predicates,
                n_cols=width or 1,
                max_attempts=settings.max_attempts,
                seed=Draws(settings.seed, beat),
            )
            found = evaluator.evaluate("univariate" if width is None else "multivariate").results()
        made = settings.predicates if shortfall.made is None else shortfall.made
        tallies = {
            "success": Tally(found.n_success, made),
            "baseline": Tally(found.n_baseline, settings.predicates),
        }
        return tallies if control is None else tallies | {"reference": Tally(found.n_control, made)}

    if not holdout or len(holdout[0]) == len(real):
        return run(real, *holdout)
    rows, random = min(len(real), len(holdout[0])), np.random.default_rng(settings.seed)
    whole, matched = run(real), run(*(each.sample(rows, random_state=random) for each in (real, *holdout)))
    return whole | {"reference": matched["reference"], "matched_success": matched["success"]}


def linkability(frames: Frames, halves: tuple[list[str], list[str]], settings: Settings) -> Tallies:
    """The holdout has a run of its own, as Anonymeter attacks equally many of both.

    Its baseline is left out: that alone is drawn in a way that no seed reaches.
    """
    from anonymeter.evaluators import LinkabilityEvaluator

    (real, release, *holdout), tallies = frames, Tallies()
    for name, people in zip(("success", "reference"), (real, *holdout), strict=False):
        with contained(settings.seed):
            neighbours = min(settings.neighbours, len(release))
            evaluator = LinkabilityEvaluator(
                people, release, halves, n_attacks=len(people), n_neighbors=neighbours
            )
            tallies[name] = Tally(evaluator.evaluate(n_jobs=1).results().n_success, len(people))
    return tallies


def inference(frames: Frames, known: list[str], regression: bool, settings: Settings) -> Tallies:
    """Of the column "secret". Patients who lack it are left out."""
    from anonymeter.evaluators import InferenceEvaluator

    real, *holdout = (people.dropna(subset="secret") for people in (frames[0], *frames[2:]))
    control, everyone = holdout[0] if holdout and len(holdout[0]) else None, max(map(len, (real, *holdout)))
    with contained(settings.seed):
        evaluator = InferenceEvaluator(real, frames[1], known, "secret", regression, everyone, control)
        found = evaluator.evaluate(n_jobs=1).results()
    tallies = {
        "success": Tally(int(found.n_success), found.n_attacks_ori),
        "baseline": Tally(int(found.n_baseline), found.n_attacks_baseline),
    }
    if control is not None:
        tallies["reference"] = Tally(int(found.n_control), found.n_attacks_control)
    return tallies
