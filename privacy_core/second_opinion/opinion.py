"""Sets Anonymeter's results beside ours, and explains where they differ."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.metadata import version
from statistics import NormalDist

import numpy as np

from privacy_core.arrays.distance import Gower, spreads
from privacy_core.attacks.inputs.cohort import cohort_without_holdout
from privacy_core.attacks.registry import LINKABILITY, SCORED_ATTACKS
from privacy_core.second_opinion.internals import why_absent
from privacy_core.second_opinion.protocol import TOLERANCE, Progress, run_protocol
from privacy_core.second_opinion.results import Comparison, GeneratorOpinion, SecondOpinion
from privacy_core.second_opinion.slicing import first_replicates, slice_settings, slice_study
from privacy_core.settings import Settings
from privacy_core.stats.results import Result
from privacy_core.study.model import Release, Study
from privacy_core.values import Estimate

# Its univariate attack builds a polars expression for every cell of the release, at some 35 kB each.
MOST_CELLS = 120_000
_PAIRS_CHECKED = 4_000_000  # of a patient and a row, for ties

_UNEXPLAINED = "Nothing that we check for accounts for this."
# Anonymeter has no peer reference, and a slice's choice of rows would bias ours.
_WITHOUT_PEERS = {"established": False} | dict.fromkeys(
    ("reference", "excess", "matched_success", "reference_patients", "p_value", "adjusted_p_value")
)
OurAttacks = Callable[[Study, Settings], Mapping[str, Sequence[Result]]]


def second_opinion(study: Study, settings: Settings, ours: OurAttacks, progress: Progress) -> SecondOpinion:
    """On the whole tables if `settings.anonymeter` is "full", else on a slice. `ours` gets the same study."""
    full = settings.anonymeter == "full"
    attacks = tuple(attack for attack in settings.attacks if attack in SCORED_ATTACKS)
    study = first_replicates(study) if full else slice_study(study, settings.seed)
    settings = settings if full else slice_settings(study, settings)
    declined = _too_large(study) if full else None
    if not attacks:
        declined = "None of the four attacks that Anonymeter has was chosen."
    declined = why_absent() or declined
    generators = []
    if not declined:
        settings = settings.model_copy(update={"attacks": attacks, "inference_model": None})
        progress(0, "Anonymeter: our attacks on the same data")
        our_results = ours(study, settings)
        generators = [
            _opinion(study, each, settings, our_results.get(each.generator, ()), progress)
            for each in study.releases
        ]
    return SecondOpinion(
        mode="full" if full else "slice",
        version="not installed" if why_absent() else version("anonymeter"),
        patients=study.people.count,
        holdout_patients=study.holdout_people.count if study.holdout_people else 0,
        genes=len(study.genes),
        clinical=study.clinical_names,
        predicates=settings.predicates,
        generators=tuple(generators),
        declined=declined,
    )


def _too_large(study: Study) -> str | None:
    tables = [study.real, study.holdout, *(release.table for release in study.releases)]
    rows, columns = max(table.rows for table in tables if table), len(study.clinical) + len(study.genes)
    if rows * columns <= MOST_CELLS:
        return None
    return (
        f"The largest table has {rows:,} rows and {columns:,} columns. Past {MOST_CELLS:,} cells Anonymeter "
        "needs more memory and time than a desktop computer can spare. Run it on a slice instead."
    )


def _opinion(
    study: Study, release: Release, settings: Settings, ours: Sequence[Result], progress: Progress
) -> GeneratorOpinion:
    found = {
        each.configuration: each.model_copy(update={} if study.holdout else _WITHOUT_PEERS) for each in ours
    }
    comparisons = tuple(
        _compare(theirs, found.get(theirs.configuration), study, release, settings)
        for theirs in run_protocol(study, release, settings, progress)
    )
    return GeneratorOpinion(name=release.generator, release_rows=release.table.rows, comparisons=comparisons)


def _compare(
    theirs: Result, ours: Result | None, study: Study, release: Release, settings: Settings
) -> Comparison:
    if not (ours and ours.success and theirs.success):
        reason = theirs.not_measured or (ours and ours.not_measured) or "Cohort Audit did not run this."
        return Comparison(anonymeter=theirs, ours=ours, agree=None, explanation=reason)
    if math.isclose(ours.success.value, theirs.success.value, abs_tol=1e-9):
        return Comparison(anonymeter=theirs, ours=ours, agree=True)
    causes = " ".join(_causes(theirs, ours, study, release, settings))
    agree = _agree(ours.success, theirs.success, settings.confidence)
    return Comparison(anonymeter=theirs, ours=ours, agree=agree, explanation=causes or _UNEXPLAINED)


def _agree(first: Estimate, second: Estimate, confidence: float) -> bool:
    """Whether Newcombe's (1998) interval for the difference holds 0, at a tenth of the usual error.

    A generator has ten comparisons or more, and at the usual level chance alone would often fail one.
    """
    error, quantile = (1 - confidence) / 2, NormalDist().inv_cdf
    lower, higher = sorted((first, second), key=lambda estimate: estimate.value)
    reach = math.hypot(lower.high - lower.value, higher.value - higher.low)
    return higher.value - lower.value <= reach * quantile(error / 10) / quantile(error)


def _causes(
    theirs: Result, ours: Result, study: Study, release: Release, settings: Settings
) -> Iterator[str]:
    """The known causes of a difference that are present in these tables."""
    if study.people.count < study.real.rows:
        yield "Some patients have several samples: Anonymeter counts rows, and we count patients."
    if theirs.predicates is not None:
        yield "Each tool draws its own random predicates."
        if min(theirs.predicates, ours.predicates or theirs.predicates) < settings.predicates:
            own = f" and we {ours.predicates:,}" if ours.predicates else ""
            yield f"Of the {settings.predicates:,} asked for, Anonymeter could make {theirs.predicates:,}{own}."
        return

    gaps, ties = _gaps_and_ties(theirs, study, release, settings)
    if gaps:
        yield "Some numbers are missing: we skip them, and Anonymeter is given the column's median."
    if ties:
        yield (
            "Some patients are equally near several synthetic rows: Anonymeter takes the first, and we count "
            "the chance that a random one succeeds."
        )
    if release.holdout or (theirs.patients or 0) < release.real.rows:
        yield (
            "Anonymeter scales each column by its range over the release and the patients attacked, and we "
            "over everyone, which can change the nearest row."
        )
    kind = next((each.kind for each in study.clinical if each.name == theirs.secret), None)
    if kind == "number" and (tolerance := settings.number_tolerance) not in (0, TOLERANCE):
        yield f"Anonymeter accepts a guess within {TOLERANCE:.0%}, and we within {tolerance * 100:g}%."
    if kind == "date" and settings.date_tolerance:
        yield "Anonymeter has no rule for dates: it is given one that is within 3% of our tolerance."


def _gaps_and_ties(result: Result, study: Study, release: Release, settings: Settings) -> tuple[bool, bool]:
    """Whether the columns that this attack measures distance on have missing numbers, and tied neighbours."""
    cohort = cohort_without_holdout(study, settings, release)
    known = cohort.known
    halves = [(known, known.cuts[settings.proportions.index(result.proportion)])]
    if result.attack == LINKABILITY.name:
        halves.append((cohort.rest, len(cohort.rest.order)))
    places = settings.neighbours if result.attack == LINKABILITY.name else 1
    gaps = ties = False
    for part, cut in halves:
        real, pool = part.of(release.real), part.of(release.table)
        kinds = study.is_category if part.block == "clinical" else None
        columns = part.order[:cut]
        numbers = columns if kinds is None else columns[~kinds[columns]]
        gaps |= bool(np.isnan(real[numbers]).any() or np.isnan(pool[numbers]).any())
        checked = real[:, : _PAIRS_CHECKED // pool.shape[1] + 1]
        distances = Gower(spreads(real, pool), columns, kinds)(checked, pool, [cut])[0]
        last_in_and_next = np.sort(distances, axis=1)[:, places - 1 : places + 1]
        ties |= bool(np.any(np.diff(last_in_and_next, axis=1) == 0))
    return gaps, ties
