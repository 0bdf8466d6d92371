"""Kaplan-Meier curves and a Cox model's concordance, by statsmodels.

What is saved shows no single patient: a curve is read at round times only, never falls by fewer than
`FEWEST` deaths or other events, and ends while that many are still followed.
"""

import math
import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from privacy_core.errors import InputError
from privacy_core.settings import Settings
from privacy_core.study.model import ClinicalColumn, Release, Study, Table, first_samples
from privacy_core.tables.cells import as_number
from privacy_core.usefulness import features
from privacy_core.usefulness.features import FEWEST, mean_of, standardised, traits_of
from privacy_core.values import Array, Frozen

_COMPONENTS = 5  # of the genes
_PENALTY = 10.0
# The first that a label fits says whether it is the event.
_READINGS = (
    (r"unknown|not (known|reported|recorded|available)", math.nan),
    (r"^(\d )?(dead|died|deceased)", 1),
    (r"0|no|n|non|not|none|false|alive|living|censored|lost|free|diseasefree|ned", 0),
    (r"1|yes|y|true|dead|died|death|deceased|event|(relaps|recurr|progress)\w*", 1),
)


class SurvivalCurve(Frozen):
    times: tuple[float, ...]
    shares: tuple[float, ...]  # without the event so far, to two decimals


class Survival(Frozen):
    """Concordance is Harrell's: the share of comparable pairs of real patients put in the right order."""

    not_measured: str | None = None
    event: str | None = None  # the label taken for the event, where it is one common label
    real: SurvivalCurve | None = None
    synthetic: tuple[SurvivalCurve, ...] = ()  # one a replicate
    real_concordance: float | None = None  # of a model trained on the cohort
    concordance: float | None = None  # of a model trained on the release
    tested_on: Literal["holdout", "cohort"] | None = None
    gap: float | None = None  # the widest between the two curves, while a quarter of the cohort is followed


def measure_survival(study: Study, release: Release, settings: Settings) -> Survival | None:
    """None unless the settings name both a time and an event."""
    if settings.survival_time is None or settings.survival_event is None:
        return None
    try:
        outcome = _Outcome(study, settings.survival_time, settings.survival_event)
    except InputError as error:
        return Survival(not_measured=str(error))
    patients = first_samples(study.people.units)
    real = outcome.of(study.real.clinical[:, patients])
    if real[1].sum() < FEWEST:
        return Survival(not_measured=f"Fewer than {FEWEST} patients have both a time and the event.")
    grid = _round_times(real[0])
    synthetic = outcome.of(release.table.clinical[:, release.source_rows])
    by_real, by_release = _concordances(study, release, outcome, settings.seed)
    early = grid[grid <= np.quantile(real[0], 0.75)]
    gaps = np.abs(_kaplan_meier(early, real) - _kaplan_meier(early, synthetic))
    return Survival(
        event=outcome.label,
        real=_curve(grid, real, real),
        # A release may copy patients, and repeat them, so its curve is thinned by its distinct rows.
        synthetic=(_curve(grid, synthetic, outcome.of(release.table.clinical)),),
        real_concordance=by_real,
        concordance=by_release,
        gap=round(float(gaps.max(initial=0)), 2),
        tested_on="holdout" if release.holdout else "cohort",
    )


def mean_survival(replicates: Sequence[Survival]) -> Survival | None:
    """Every replicate's curve, and their mean concordance."""
    measured = [each for each in replicates if not each.not_measured]
    if not measured:
        return next(iter(replicates), None)
    means = {name: mean_of(getattr(each, name) for each in measured) for name in ("concordance", "gap")}
    curves = tuple(curve for each in measured for curve in each.synthetic)
    return measured[0].model_copy(update=means | {"synthetic": curves})


class _Outcome:
    """Reads times and events from a table's clinical block. Raises InputError if the columns cannot give them."""

    def __init__(self, study: Study, time: str, event: str) -> None:
        self.places = features.places_of(study, time, event)
        times, events = (study.clinical[place] for place in self.places)
        self._times = np.array([as_number(label) for label in times.labels]) if times.labels else None
        if time == event or times.kind == "date" or (self._times is not None and np.isnan(self._times).all()):
            raise InputError(
                f"{time} is not a length of follow-up. Choose a column of days, months or years."
            )
        cohort = study.real.clinical[self.places[1]]
        self._codes, counts = np.unique(cohort[~np.isnan(cohort)], return_counts=True)
        labels = [events.labels[int(code)] if events.labels else f"{code:g}" for code in self._codes]
        self._meanings = _meanings(events, labels)
        happened = np.flatnonzero(self._meanings == 1)
        self.label = labels[happened[0]] if len(happened) == 1 and counts[happened[0]] >= FEWEST else None

    def with_gaps(self, clinical: Array) -> tuple[Array, Array]:
        """Times, and 1 or 0 for the event; NaN where either is unknown."""
        times, codes = clinical[self.places]
        if self._times is not None:
            times = np.append(self._times, np.nan)[np.nan_to_num(times, nan=-1).astype(np.intp)]
        events = np.select([codes == code for code in self._codes], list(self._meanings), np.nan)
        return np.where((times >= 0) & ~np.isnan(events), times, np.nan), events

    def of(self, clinical: Array) -> tuple[Array, Array]:
        times, events = self.with_gaps(clinical)
        return times[~np.isnan(times)], events[~np.isnan(times)]


def _meanings(column: ClinicalColumn, labels: list[str]) -> Array:
    """For each label 1 (the event), 0 (none) or NaN. Of two numbers the greater is the event, as in R."""
    numbers = np.array([as_number(label) for label in labels])
    if len(labels) == 2 and not np.isnan(numbers).any():
        if re.search("cens|cnsr", column.name, re.IGNORECASE):
            raise InputError(
                f"{column.name} may code either censoring or the event as 1. Rename it, with 1 for the event."
            )
        return (numbers == numbers.max()).astype(np.float64)
    meanings = np.array([_meaning(label) for label in labels])
    if not {0, 1} <= set(meanings) or (~np.isnan(numbers)).sum() > 2:
        raise InputError(
            f"It is not clear which value of {column.name} is the event. Code it as 1 and 0, yes and no, "
            "or dead and alive."
        )
    return meanings


def _meaning(label: str) -> float:
    words = re.sub(r"[\W_]+", " ", label.casefold())
    return next((meaning for shape, meaning in _READINGS if re.search(rf"\b({shape})\b", words)), math.nan)


def _round_times(times: Array) -> Array:
    """Up to about twenty. Their step depends on a quartile, and so on no one patient's time."""
    typical = max(float(np.quantile(times, 0.75)), 1e-9) / 8
    unit = 10.0 ** math.floor(math.log10(typical))
    return next(step for step in (1, 2, 5, 10) if step * unit >= typical) * np.arange(1, 21) * unit


def _kaplan_meier(at: Array, rows: tuple[Array, Array]) -> Array:
    """The share without the event at those times."""
    from statsmodels.duration.survfunc import SurvfuncRight

    if not rows[1].any():
        return np.ones(len(at))
    with np.errstate(all="ignore"):  # of its standard errors, where a curve reaches 0
        estimate = SurvfuncRight(*rows)
    return np.append(1, estimate.surv_prob)[np.searchsorted(estimate.surv_times, at, side="right")]


def _curve(grid: Array, rows: tuple[Array, Array], people: tuple[Array, Array]) -> SurvivalCurve:
    shown, counted = [], 0
    for time in grid:
        events = int(people[1][people[0] <= time].sum())
        if events - counted >= FEWEST and (people[0] > time).sum() >= FEWEST:
            shown.append(float(f"{time:.3g}"))
            counted = events
    if not shown:
        return SurvivalCurve(times=(), shares=())
    shares = _kaplan_meier(np.array(shown), rows).round(2).tolist()
    return SurvivalCurve(times=(0, *shown), shares=(1, *shares))


def _concordances(
    study: Study, release: Release, outcome: _Outcome, seed: int
) -> tuple[float | None, float | None]:
    """Of the cohort's model and the release's."""

    def risks(train: Table, test: Table) -> Array:
        """By the other clinical columns and the genes' main components, both as scaled in `train`."""
        genes = standardised(train.genes)
        axes = np.linalg.eigh(genes @ genes.T)[1][:, -_COMPONENTS:]

        def described(table: Table) -> Array:
            components = axes.T @ standardised(table.genes, by=train.genes)
            return np.vstack([components, traits_of(study, table.clinical, outcome.places)])

        known = described(train)
        return _cox(standardised(known), *outcome.of(train.clinical)) @ standardised(
            described(test), by=known
        )

    test, by_real, by_release = features.train_and_test(
        study, release, seed, lambda clinical: ~np.isnan(outcome.with_gaps(clinical)[0]), risks
    )
    times, events = outcome.of(test.clinical)
    if events.sum() < FEWEST or len(test.genes) + len(study.clinical) <= len(outcome.places):
        return None, None
    return harrell(times, events, by_real), harrell(times, events, by_release)


def _cox(columns: Array, times: Array, events: Array) -> Array:
    """Newton's steps on statsmodels' partial likelihood, with a ridge that keeps any table solvable."""
    from statsmodels.duration.hazard_regression import PHReg

    weights, ridge = np.zeros(len(columns)), _PENALTY * np.eye(len(columns))
    if events.sum() < 2 or not columns.any():
        return weights
    model = PHReg(times, columns.T, events, hasconst=False)
    for _ in range(10):
        step = np.linalg.solve(ridge - model.hessian(weights), model.score(weights) - ridge @ weights)
        weights += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 0.01:
            break
    return weights


def harrell(times: Array, events: Array, risks: Array) -> float | None:
    """Among pairs in which one has the event first, the share in which that one has the higher risk."""
    first = (events[:, None] == 1) & ((times[:, None] < times) | ((times[:, None] == times) & (events == 0)))
    share = features.concordance([first], [risks])
    return share and round(share, 3)
