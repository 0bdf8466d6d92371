"""Our protocol on Anonymeter 1.1.0's unmodified evaluators, with the tables in a form that avoids its faults.

The counts are Anonymeter's. They are reported as ours are: as plain shares, with score intervals.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from privacy_core.attacks.inference.guessing import secrets
from privacy_core.attacks.inputs.cohort import cohort_without_holdout, prefix_lengths
from privacy_core.attacks.registry import INFERENCE, LINKABILITY, MULTIVARIATE, UNIVARIATE
from privacy_core.errors import Cancelled
from privacy_core.second_opinion.internals import Draws, contained
from privacy_core.settings import Settings
from privacy_core.stats.intervals import excess_of_wins, wilson
from privacy_core.stats.results import Result
from privacy_core.study.model import Release, Study
from privacy_core.values import Array

Progress = Callable[[float, str], None]
TOLERANCE = 0.05  # Anonymeter's, fixed: a share of the guess

# Wins and tries, by the field of `Result` that they give: "success", and any of "baseline", "reference" and
# "matched_success".
_Counts = dict[str, tuple[int, int]]
_Attack = Callable[[], _Counts | str]  # or why nothing was measured


def run_protocol(study: Study, release: Release, settings: Settings, progress: Progress) -> Iterator[Result]:
    """Every configuration of the four attacks, whatever the tables' size. `progress` may raise to cancel."""
    run = _Run(study, release, settings)
    steps = [(blank, attack) for blank, attack in run.steps() if blank.attack in settings.attacks]
    for step, (blank, attack) in enumerate(steps):
        share = (study.releases.index(release) + step / len(steps)) / len(study.releases)
        run.beat = partial(progress, share, f"Anonymeter: {release.generator}")
        run.beat()
        try:
            counts = attack()
        except Cancelled:
            raise
        except Exception as error:
            counts = f"Anonymeter failed with {type(error).__name__}."  # its text may quote a patient's value
        yield blank.model_copy(update=_fields(blank.attack, counts, settings.confidence))


def _fields(attack: str, counts: _Counts | str, confidence: float) -> dict[str, object]:
    """Those of a `Result`."""
    if isinstance(counts, str):
        return {"not_measured": counts}
    (wins, tries), baseline, reference = counts["success"], counts.get("baseline"), counts.get("reference")
    if not tries:
        return {"not_measured": "No predicate singles out a row of the release."}
    found: dict[str, object] = {name: wilson(*each, confidence) for name, each in counts.items()}
    if reference and reference[0] < reference[1]:
        found["excess"] = excess_of_wins(
            *counts.get("matched_success", (wins, tries)), *reference, confidence
        )
    if baseline:
        found["beats_baseline"] = wins * baseline[1] > baseline[0] * tries
    if attack in (UNIVARIATE.name, MULTIVARIATE.name):
        return found | {"predicates": tries}
    return found | {"patients": tries, "reference_patients": reference and reference[1]}


class _Run:
    """One release, on the columns that our attacks use. They go by position, never by the user's names."""

    beat: Callable[[], None]  # called every moment or so

    def __init__(self, study: Study, release: Release, settings: Settings) -> None:
        self.study, self.release, self.settings = study, release, settings
        self.cohort = cohort_without_holdout(study, settings, release)
        tables = (release.real, release.table, release.holdout)
        self.tables = [np.vstack([each.clinical, each.genes]) for each in tables if each]

    def steps(self) -> Iterator[tuple[Result, _Attack]]:
        """Each configuration's empty result, with the attack that fills it."""
        cohort, shares = self.cohort, self.settings.proportions
        blank = partial(Result, replicate=self.release.replicate)
        columns = cohort.shuffled("all columns", cohort.usable)
        first = len(self.study.clinical) if cohort.known.block == "genes" else 0
        known = [first + cohort.known.order[:cut] for cut in cohort.known.cuts]
        for share, cut in zip(shares, prefix_lengths(len(columns), shares), strict=True):
            yield blank(attack=UNIVARIATE.name, proportion=share), partial(self.singling_out, columns[:cut])
        for width in self.settings.widths:
            yield blank(attack=MULTIVARIATE.name, width=width), partial(self.singling_out, columns, width)
        for share, held in zip(shares, known, strict=True):
            yield blank(attack=LINKABILITY.name, proportion=share), partial(self.linkability, held)
        for name, secret in secrets(cohort).items():
            for share, held in zip(shares, known, strict=True):
                inference = blank(attack=INFERENCE.name, proportion=share, secret=name)
                yield inference, partial(self.inference, held, secret)

    def singling_out(self, columns: Array, width: int | None = None) -> _Counts | str:
        """Univariate where `width` is None.

        Anonymeter's correction for a holdout of another size invents risk, so the reference comes from a second
        run with the larger of the two tables cut to the size of the smaller.
        """
        from anonymeter.evaluators import SinglingOutEvaluator

        if len(columns) < (width or 1):
            return "The tables share too few columns."
        (real, release, *holdout), settings = self.frames(columns, fill_gaps=False), self.settings

        def run(*people: pd.DataFrame) -> _Counts:
            # No predicate names this column. It stops patients with equal values from being merged.
            cohort, *control = (each.assign(row=range(len(each))) for each in people)
            with contained(settings.seed) as shortfall:
                evaluator = SinglingOutEvaluator(
                    cohort,
                    release,
                    control=control[0] if control else None,
                    n_attacks=settings.predicates,
                    n_cols=width or 1,
                    max_attempts=settings.max_attempts,
                    seed=Draws(settings.seed, self.beat),
                )
                found = evaluator.evaluate("univariate" if width is None else "multivariate").results()
            made = settings.predicates if shortfall.made is None else shortfall.made
            counts = {"success": (found.n_success, made), "baseline": (found.n_baseline, settings.predicates)}
            return counts | {"reference": (found.n_control, made)} if control else counts

        if not holdout or len(holdout[0]) == len(real):
            return run(real, *holdout)
        rows, random = min(len(real), len(holdout[0])), np.random.default_rng(settings.seed)
        matched = run(*(each.sample(rows, random_state=random) for each in (real, *holdout)))
        return run(real) | {"reference": matched["reference"], "matched_success": matched["success"]}

    def linkability(self, known: Array) -> _Counts | str:
        """The holdout has a run of its own, as Anonymeter attacks equally many of both.

        Its baseline is left out: that alone is drawn in a way that no seed reaches.
        """
        from anonymeter.evaluators import LinkabilityEvaluator

        rest, counts = self.cohort.rest.order, {}
        if not (len(known) and len(rest)):
            return "The tables do not have two halves to link."
        real, release, *holdout = self.frames(np.append(rest, known), fill_gaps=True)
        halves, neighbours = (_names(rest), _names(known)), min(self.settings.neighbours, len(release))
        for name, people in zip(("success", "reference"), (real, *holdout), strict=False):
            with contained(self.settings.seed):
                evaluator = LinkabilityEvaluator(people, release, halves, len(people), neighbours)
                counts[name] = evaluator.evaluate(n_jobs=1).results().n_success, len(people)
        return counts

    def inference(self, known: Array, secret: int) -> _Counts | str:
        """Patients who lack the secret are left out."""
        from anonymeter.evaluators import InferenceEvaluator

        if not len(known):
            return "The attacker knows no column."
        if not self.cohort.usable[secret]:
            return "The cohort or the release has no values in this column."
        (values, regression), frames = self.recoded(secret), self.frames(known, fill_gaps=True)
        frames = [frame.assign(secret=each) for frame, each in zip(frames, values, strict=True)]
        real, *holdout = (people.dropna(subset="secret") for people in (frames[0], *frames[2:]))
        control = holdout[0] if holdout and len(holdout[0]) else None
        everyone, names = max(map(len, (real, *holdout))), _names(known)
        with contained(self.settings.seed):
            evaluator = InferenceEvaluator(real, frames[1], names, "secret", regression, everyone, control)
            found = evaluator.evaluate(n_jobs=1).results()
        counts = {
            "success": (int(found.n_success), found.n_attacks_ori),
            "baseline": (int(found.n_baseline), found.n_attacks_baseline),
        }
        if control is not None:
            counts["reference"] = int(found.n_control), found.n_attacks_control
        return counts

    def recoded(self, secret: int) -> tuple[list[Array], bool]:
        """A secret in each table, recoded so that Anonymeter's |guess − secret| / guess ≤ 5% is our rule."""
        values, kind = [table[secret] for table in self.tables], self.study.clinical[secret].kind
        if kind == "number" and self.settings.number_tolerance:
            # A negative guess would always pass. Negatives go far above the positives, ratios intact.
            return [np.where(each < 0, each * -(2.0**200), each) for each in values], True
        days = self.settings.date_tolerance * (np.nanmax(values[0]) - np.nanmin(values[0]))
        if kind == "date" and days:
            # On an exponential scale, a fixed number of days is a fixed ratio.
            first = np.nanmin(np.concatenate(values))
            return [np.exp(np.minimum(TOLERANCE * (each - first) / days, 700)) for each in values], True
        return values, False

    def frames(self, columns: Array, *, fill_gaps: bool) -> list[pd.DataFrame]:
        """The cohort, the release and any holdout, as floats and plain labels. A missing category is a label.

        One gap voids Anonymeter's distance, so `fill_gaps` puts the release's median in it.
        """
        frames = [pd.DataFrame(table[columns].T, columns=_names(columns)) for table in self.tables]
        labelled = _names(np.intersect1d(columns, np.flatnonzero(self.study.is_category)))
        gaps = (frames[1].median().to_dict() if fill_gaps else {}) | dict.fromkeys(labelled, -1)
        frames = [frame.fillna(gaps) for frame in frames]
        return [
            frame.assign(**{name: frame[name].map("{:.0f}".format) for name in labelled}) for frame in frames
        ]


def _names(columns: Array) -> list[str]:
    return [f"c{column}" for column in columns]
