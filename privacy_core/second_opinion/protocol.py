"""Our protocol on Anonymeter's evaluators, with the tables put in a form that avoids its known faults.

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
from privacy_core.second_opinion import evaluators
from privacy_core.second_opinion.results import Tallies
from privacy_core.settings import Settings
from privacy_core.stats.intervals import excess_of_wins, wilson
from privacy_core.stats.results import Result
from privacy_core.study.model import Release, Study, Table
from privacy_core.values import Array

Progress = Callable[[float, str], None]
TOLERANCE = 0.05  # Anonymeter's, fixed: a share of the guess


class _NotMeasured(Exception):
    pass


def run_protocol(
    study: Study, settings: Settings, progress: Progress = lambda share, step: None
) -> dict[str, list[Result]]:
    """Every configuration of the four attacks on every release, by generator, whatever the tables' size."""
    results: dict[str, list[Result]] = {name: [] for name in study.generators}
    for done, release in enumerate(study.releases):
        run = _Run(study, release, settings)
        steps = [step for step in run.steps() if step[0].attack in settings.attacks]
        for step, (blank, evaluate) in enumerate(steps):
            share = (done + step / len(steps)) / len(study.releases)
            run.beat = partial(progress, share, f"Anonymeter: {release.generator}")
            run.beat()
            results[release.generator].append(_result(blank, evaluate, settings.confidence))
    return results


def _result(blank: Result, evaluate: Callable[[], Tallies], confidence: float) -> Result:
    try:
        tallies = evaluate()
    except _NotMeasured as reason:
        return blank.model_copy(update={"not_measured": str(reason)})
    except Cancelled:
        raise
    except Exception as error:
        # The error's own text may quote a patient's value.
        return blank.model_copy(update={"not_measured": f"Anonymeter failed with {type(error).__name__}."})
    success, baseline, reference = tallies["success"], tallies.get("baseline"), tallies.get("reference")
    if not success.tries:
        return blank.model_copy(update={"not_measured": "No predicate singles out a row of the release."})
    found: dict[str, object] = {name: wilson(*tally, confidence) for name, tally in tallies.items()}
    if reference and reference.wins < reference.tries:
        found["excess"] = excess_of_wins(*tallies.get("matched_success", success), *reference, confidence)
    if baseline:
        found["beats_baseline"] = success.wins * baseline.tries > baseline.wins * success.tries
    if blank.attack in (UNIVARIATE.name, MULTIVARIATE.name):
        found["predicates"] = success.tries
    else:
        found |= {"patients": success.tries, "reference_patients": reference and reference.tries}
    return blank.model_copy(update=found)


class _Run:
    """One release, on the columns that our attacks use. They go by position, never by the user's names."""

    beat: Callable[[], None]

    def __init__(self, study: Study, release: Release, settings: Settings) -> None:
        self.study, self.release, self.settings = study, release, settings
        self.tables = [table for table in (release.real, release.table, release.holdout) if table]
        cohort = cohort_without_holdout(study, settings, release)
        self.usable, self.rest, self.secrets = cohort.usable, cohort.rest.order, secrets(cohort)
        self.columns = cohort.shuffled("all columns", cohort.usable)
        cuts = prefix_lengths(len(self.columns), settings.proportions)
        self.some_columns = [self.columns[:cut] for cut in cuts]
        first = len(study.clinical) if cohort.known.block == "genes" else 0
        self.known = [first + cohort.known.order[:cut] for cut in cohort.known.cuts]

    def steps(self) -> Iterator[tuple[Result, Callable[[], Tallies]]]:
        shares, blank = self.settings.proportions, partial(Result, replicate=self.release.replicate)
        for share, columns in zip(shares, self.some_columns, strict=True):
            univariate = blank(attack=UNIVARIATE.name, proportion=share)
            yield univariate, partial(self.singling_out, columns, None)
        for width in self.settings.widths:
            multivariate = blank(attack=MULTIVARIATE.name, width=width)
            yield multivariate, partial(self.singling_out, self.columns, width)
        for share, known in zip(shares, self.known, strict=True):
            yield blank(attack=LINKABILITY.name, proportion=share), partial(self.linkability, known)
        for name, secret in self.secrets.items():
            for share, known in zip(shares, self.known, strict=True):
                inference = blank(attack=INFERENCE.name, proportion=share, secret=name)
                yield inference, partial(self.inference, known, secret)

    def singling_out(self, columns: Array, width: int | None) -> Tallies:
        if len(columns) < (width or 1):
            raise _NotMeasured("The tables share too few columns.")
        return evaluators.singling_out(self.frames(columns, fill_gaps=False), width, self.settings, self.beat)

    def linkability(self, known: Array) -> Tallies:
        if not (len(known) and len(self.rest)):
            raise _NotMeasured("The tables do not have two halves to link.")
        frames = self.frames(np.append(self.rest, known), fill_gaps=True)
        return evaluators.linkability(frames, (_names(self.rest), _names(known)), self.settings)

    def inference(self, known: Array, secret: int) -> Tallies:
        if not len(known):
            raise _NotMeasured("The attacker knows no column.")
        if not self.usable[secret]:
            raise _NotMeasured("The cohort or the release has no values in this column.")
        (secrets, regression), frames = self.recoded(secret), self.frames(known, fill_gaps=True)
        frames = [frame.assign(secret=values) for frame, values in zip(frames, secrets, strict=True)]
        return evaluators.inference(frames, _names(known), regression, self.settings)

    def recoded(self, index: int) -> tuple[list[Array], bool]:
        """A secret in each table, recoded so that Anonymeter's |guess − secret| / guess ≤ 5% is our rule."""
        values, kind = [table.clinical[index] for table in self.tables], self.study.clinical[index].kind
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
        """Floats and plain labels, among which a missing category is one.

        One gap voids Anonymeter's distance, so `fill_gaps` puts the release's median in it.
        """
        cells: list[dict[str, Array]] = [{} for _ in self.tables]
        for column, name in zip(columns, _names(columns), strict=True):
            values = [self.values(table, column) for table in self.tables]
            if column < len(self.study.clinical) and self.study.clinical[column].kind == "category":
                values = [
                    np.nan_to_num(each, nan=-1).astype(int).astype(str).astype(object) for each in values
                ]
            elif fill_gaps:
                median = float(np.nanmedian(values[1]))
                values = [np.nan_to_num(each, nan=median) for each in values]
            for table, each in zip(cells, values, strict=True):
                table[name] = each
        return list(map(pd.DataFrame, cells))

    def values(self, table: Table, column: int) -> Array:
        clinical = len(self.study.clinical)
        return (
            table.clinical[column] if column < clinical else table.genes[column - clinical].astype(np.float64)
        )


def _names(columns: Array) -> list[str]:
    return [f"c{column}" for column in columns]
