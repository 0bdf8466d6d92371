"""Whether a holdout can serve as the reference. One that is unlike the cohort would fake a leak, or hide one."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from privacy_core.arrays.sorting import ranks
from privacy_core.arrays.whitening import own_projections, projections
from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.attacks.inputs.gene_subsets import derived_layers_of, layers_of
from privacy_core.attacks.inputs.memo import remembered
from privacy_core.attacks.inputs.pool import peers
from privacy_core.attacks.matching.neighbours import neighbours
from privacy_core.attacks.membership.attack import obstacle_to, scores
from privacy_core.attacks.membership.tracing import whitened
from privacy_core.attacks.registry import METHODS
from privacy_core.errors import name_list
from privacy_core.parallel import blocks, in_parallel
from privacy_core.references.reference import Reference
from privacy_core.seeds import stream
from privacy_core.stats.auc import mann_whitney
from privacy_core.stats.estimators import present
from privacy_core.study.model import first_samples
from privacy_core.values import Array

_FEWEST_HELD_OUT = 10

_SET_ASIDE = "It was set aside, so a leak can show but no release can be cleared."
_WAY_OUT = "Split a holdout off the cohort at random, and train the generators again on the rest."
# In standard errors. Two patients who are each other's nearest count twice, which widens these a little.
_TOO_FAR, _TOO_CLOSE = 3.6, -3.9
# In standard errors. Inference of a column that differs this much could be tipped by it.
_SUSPECT = 2.6
_MOST_LABELS = 20
_LEAST_SHARE = 0.1  # of the cohort, for a stratum to bind the others
# A test objects when the true split beats all of these: 1 time in 400 by chance.
_SHUFFLES = 399


def review_holdout(cohort: Cohort) -> Reference:
    """Decides which attacks the holdout serves, and how their references allow for its differences."""
    if cohort.units.max() + 1 - cohort.patients < _FEWEST_HELD_OUT:
        few = f"The holdout has fewer than {_FEWEST_HELD_OUT} patients, too few to compare with."
        return _set_aside(few, "Hold out more patients, and train again.")
    names, (different, suspect) = cohort.study.clinical_names, _check_clinical(cohort)
    differing = name_list(names[column] for column in different)
    head_starts: dict[tuple[str | None, str | None], float] = {}
    derived, unserved = derived_layers_of(cohort), []
    for layer, part in [(None, cohort), *layers_of(cohort).items(), *derived.items()]:
        unlike, starts = _check_profiles(part)
        if unlike and layer in derived:
            unserved.append(str(layer))
        elif unlike:
            where = f" in the layer “{layer}”" if layer else ""
            also = f" It differs in {differing}." if differing else ""
            return _set_aside(f"The holdout is unlike the cohort{where}: {unlike}{also}")
        head_starts |= {(layer, method): start for method, start in starts.items()}

    by_secret: dict[str | None, Array] = {}
    for column in suspect:
        alike = _like_the_cohort(cohort, [column])
        if alike.sum() >= _FEWEST_HELD_OUT or column in different:
            by_secret[names[column]] = alike & (alike.sum() >= _FEWEST_HELD_OUT)
    kept = _like_the_cohort(cohort, different)
    review = Reference(
        "holdout", head_starts=head_starts, kept_by_secret=by_secret, has_genes=bool(cohort.study.genes)
    )
    if unserved:
        differs = f"The holdout differs from the cohort in its {name_list(unserved)}"
        remark = f"{differs}, so only copies are looked for there."
        review = replace(review, remark=remark, unserved=tuple(unserved))
    how = f"The holdout differs from the cohort in {differing or 'how its clinical values go together'}."
    if kept.sum() < _FEWEST_HELD_OUT or _records_lie_apart(cohort, kept):
        if not cohort.study.genes:
            return _set_aside(f"{how} That would fake a leak.")
        remark = f"{how} Attacks that read those columns lack a fair reference, so nothing can be cleared. {_WAY_OUT}"
        return replace(review, remark=remark, spoils=True, kept=np.zeros_like(kept))
    if not differing:
        return review
    remark = (
        f"{how} Attacks that read those columns are compared with a part of it that has the cohort's shares."
    )
    return replace(review, remark=remark, kept=kept)


def _set_aside(why: str, way_out: str = _WAY_OUT) -> Reference:
    return Reference(remark=f"{why} {_SET_ASIDE} {way_out}", spoils=True)


def _records_lie_apart(cohort: Cohort, kept: Array) -> bool:
    if not cohort.study.genes or not len(cohort.rest.order):
        return False
    return _lead(cohort, -neighbours(peers(cohort, cohort.real.rows), cohort.rest, 0).reach, kept) > _TOO_FAR


def _lead(cohort: Cohort, by_row: Array, kept: Array | slice = slice(None)) -> float:
    """In standard errors, how much higher the real patients score than the `kept` held-out ones."""
    real, held_out = cohort.by_patient(by_row)
    real, held_out = present(real), present(held_out[kept])
    if not len(real) or not len(held_out):
        return 0.0
    higher, lower = mann_whitney(real, held_out), mann_whitney(held_out, real)
    return float(np.clip(max(-ndtri(higher), 0) - max(-ndtri(lower), 0), -10, 10))


def _check_profiles(cohort: Cohort) -> tuple[str | None, dict[str, float]]:
    """How the holdout's profiles differ, if beyond chance; and each membership method's head start.

    Each method that can is played with the other real patients as the release. Any lead is then the holdout's.
    The others learn from the targets' own pattern, so they start from the lead that a shift of it would give.
    """
    others, level = peers(cohort, cohort.real.rows), len(cohort.profile.cuts) - 1
    leads = {
        name: _lead(cohort, scores(method, level, others))
        for name, method in METHODS.items()
        if not method.needs_holdout and not obstacle_to(cohort, method, level)
    }
    shift, is_shifted, columns = _shift(cohort) if cohort.numbers.cuts[-1] else (0.0, False, [])
    unlike = None
    if is_shifted or columns:
        most = f", most clearly {name_list(columns)}" if columns else ""
        unlike = f"its values are shifted{most}, as with another study or batch. That would fake a leak."
    elif max(leads.values(), default=0) > _TOO_FAR:
        unlike = (
            "its patients are farther from the cohort than the cohort's are from each other, as with another "
            "study or batch. That would fake a leak."
        )
    elif min(leads.values(), default=0) < _TOO_CLOSE:
        unlike = (
            "its patients are closer to the cohort than the cohort's are to each other, as with repeat samples or "
            "other processing. That would hide a leak."
        )
    general = max([shift, *(found for name, found in leads.items() if METHODS[name].gives_distances)])
    return unlike, {name: max(leads.get(name, general), 0.0) for name in METHODS}


def _shift(cohort: Cohort) -> tuple[float, bool, list[str]]:
    """Hotelling's T² along tracing's own directions, in which thousands of small shifts add up; and gene by gene.

    Returns the first in standard errors, whether it beats every shuffle, and the genes that differ on their own.
    """
    targets, splits = whitened(cohort, logs=True), _contrasts(cohort)
    level = targets.levels[-1]
    if level.dual:  # the same, with no product over the genes
        along = own_projections(targets.scores, level, np.arange(len(splits))) @ splits
    else:
        (along,) = projections(targets.scores, [level], targets.scores @ splits)
    statistics = (splits * (along - level.own[:, None] * splits)).sum(axis=0)
    true, shuffled = statistics[0], statistics[1:]
    spread = max(shuffled.std(), 1e-6)
    columns = []
    if cohort.study.genes:
        sizes, beyond = _differences(cohort, targets.scores)
        columns = [
            cohort.study.genes[cohort.numbers.order[place]] for place in np.argsort(-sizes)[: beyond.sum()]
        ]
    return float((true - shuffled.mean()) / spread), bool(true > shuffled.max() + 1e-3 * spread), columns


def _check_clinical(cohort: Cohort) -> tuple[list[int], list[int]]:
    """The columns that differ beyond chance among them all; and those with any that would differ if tested alone."""
    features, columns = [], []
    for column, values in enumerate(cohort.targets.clinical):
        strata = _strata(cohort, column)
        labels, counts = np.unique(strata, return_counts=True)
        found = [strata == label for label in labels[np.argsort(-counts, kind="stable")[:_MOST_LABELS]]]
        if not cohort.study.is_category[column]:
            found.append(np.nan_to_num(ranks(values[None])[0], nan=0.5))
        features += found
        columns += [column] * len(found)
    if not features:
        return [], []
    scores = np.array(features, np.float32)
    scores -= scores.mean(axis=1, keepdims=True)
    scores /= np.maximum(scores.std(axis=1, keepdims=True), 1e-6)
    sizes, beyond = _differences(cohort, scores)
    places = np.array(columns)
    return np.unique(places[beyond]).tolist(), np.unique(places[beyond | (sizes > _SUSPECT)]).tolist()


def _like_the_cohort(cohort: Cohort, columns: list[int]) -> Array:
    """By held-out patient: a random choice of them that has the cohort's shares in each of the columns."""
    people = first_samples(cohort.units)
    kept = np.ones(len(people) - cohort.patients, bool)
    order = stream(cohort.settings.seed, "like the cohort").permutation(len(kept))
    for column in columns:
        strata = _strata(cohort, column)[people]
        real, held_out = (
            np.bincount(side, minlength=strata.max() + 1)
            for side in (strata[: cohort.patients], strata[cohort.patients :][kept])
        )
        binding = real >= min(_LEAST_SHARE * cohort.patients, real.max())
        wanted = np.rint(real * (held_out[binding] / real[binding]).min()).astype(int)
        for stratum, count in enumerate(wanted):
            kept[order[(kept & (strata[cohort.patients :] == stratum))[order]][count:]] = False
    return kept


def _strata(cohort: Cohort, column: int) -> Array:
    """By target: 0 for a gap; else its label, or its quarter among all targets, counted from 1."""
    values = cohort.targets.clinical[column]
    if not cohort.study.is_category[column]:
        values = np.floor(4 * ranks(values[None])[0])
    return np.nan_to_num(values + 1).astype(np.int64)


@remembered(bulky=True)
def _contrasts(cohort: Cohort) -> Array:
    """The true split and random ones, as targets × splits. Times standard scores, each gives a z-score."""
    samples = np.bincount(cohort.units)
    real, held_out = cohort.patients, len(samples) - cohort.patients
    true = np.repeat([1 / real, -1 / held_out], [real, held_out]) / np.sqrt(1 / real + 1 / held_out)
    shuffled = stream(cohort.settings.seed, "shift").permuted(np.tile(true, (_SHUFFLES, 1)), axis=1)
    return (np.vstack([true, shuffled], dtype=np.float32) / samples.astype(np.float32)).T[cohort.units]


def _differences(cohort: Cohort, features: Array) -> tuple[Array, Array]:
    """For each standardised feature, its difference in standard errors, and whether that beats all shuffled ones."""
    splits = _contrasts(cohort)

    def measure(some: slice) -> tuple[Array, float]:
        sizes = np.abs(features[some] @ splits)
        return sizes[:, 0].copy(), float(sizes[:, 1:].max())

    true, by_chance = zip(*in_parallel(measure, blocks(len(features), 2048)), strict=True)
    sizes = np.concatenate(true)
    return sizes, sizes > max(by_chance) * (1 + 1e-5)
