"""Whether the genes that differ between two groups of the cohort also differ in a release.

Only counts and shares are saved. A gene's difference of means would help to trace a patient.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from privacy_core.arrays.moments import column_moments
from privacy_core.errors import InputError
from privacy_core.settings import Settings
from privacy_core.study.model import Release, Study, Table, first_samples
from privacy_core.usefulness import features
from privacy_core.usefulness.features import FEWEST, indicators, mean_of, sampled, standardised
from privacy_core.values import Array, Frozen

FALSE_DISCOVERIES = 0.05


class Contrast(Frozen):
    """A gene differs by Welch's test, at a false discovery rate of 5%. Shares are means over the replicates."""

    not_measured: str | None = None
    column: str | None = None
    groups: tuple[str, str] | None = None  # only where the settings name the column
    genes: int = 0  # compared
    differing: int = 0  # in the cohort
    found: int | None = None  # differing in the release
    recovered: float | None = None  # the share of those that differ in the release too, the same way round
    unfounded: float | None = None  # the share of the release's differing genes that are not among those
    agreement: float | None = None  # the correlation of all genes' differences


@dataclass(frozen=True, eq=False)
class Effects:
    """For each gene, the first group's mean less the second's, in the cohort's standard deviations."""

    groups: tuple[str, str]
    real: Array
    synthetic: Array
    real_differs: Array
    synthetic_differs: Array


def measure_contrast(study: Study, release: Release, settings: Settings) -> Contrast | None:
    """Between the groups of the column that the settings name, or else of the one that the genes follow most."""
    named = settings.contrast or settings.outcome or settings.survival_event
    column = named or _clearest_column(study, settings.seed)
    if column is None:
        return None
    try:
        found = gene_effects(study, release, column, settings.seed)
    except InputError as error:
        return Contrast(not_measured=str(error))
    both = found.real_differs & found.synthetic_differs & (found.real * found.synthetic > 0)
    varies = len(found.real) > 2 and found.real.std() > 0 and found.synthetic.std() > 0
    return Contrast(
        column=column,
        groups=found.groups if named else None,
        genes=len(found.real),
        differing=int(found.real_differs.sum()),
        found=int(found.synthetic_differs.sum()),
        recovered=_mean(both[found.real_differs].tolist()),
        unfounded=_mean((~both)[found.synthetic_differs].tolist()),
        agreement=round(float(np.corrcoef(found.real, found.synthetic)[0, 1]), 3) if varies else None,
    )


def mean_contrast(replicates: Sequence[Contrast]) -> Contrast | None:
    measured = [each for each in replicates if not each.not_measured]
    if not measured:
        return next(iter(replicates), None)
    means = {name: _mean([getattr(each, name) for each in measured]) for name in ("recovered", "agreement")}
    # Over all findings, so that a replicate that finds little does not excuse one that invents much.
    counts = [each.found or 0 for each in measured]
    false = sum(count * (each.unfounded or 0) for count, each in zip(counts, measured, strict=True))
    unfounded = round(false / sum(counts), 3) if sum(counts) else None
    found = math.ceil(sum(counts) / len(counts))
    return measured[0].model_copy(update=means | {"found": found, "unfounded": unfounded})


def _mean(values: Sequence[float | None]) -> float | None:
    mean = mean_of(values)
    return mean and round(mean, 3)


def _clearest_column(study: Study, seed: int) -> str | None:
    """Of the clinical columns that give two groups, the one most correlated with the variable genes."""
    patients = sampled(first_samples(study.people.units), seed)
    real = features.part_of(study.real, features.choose_genes(study, seed)[1], patients)
    genes = standardised(real.genes)
    strengths = {
        name: np.square(standardised(indicators(study, real.clinical, place)[:2]) @ genes.T).sum(axis=1).max()
        for place, name in enumerate(study.clinical_names)
        if len(genes) and min(mask.sum() for mask in _two_groups(study, place, real.clinical)[1]) >= FEWEST
    }
    return max(strengths, key=strengths.__getitem__, default=None)


def _two_groups(study: Study, place: int, clinical: Array) -> tuple[tuple[str, str], tuple[Array, Array]]:
    """The names and masks of the cohort's two commonest labels, or of a number's upper and lower half."""
    cohort = study.real.clinical[place, first_samples(study.people.units)]
    codes, labels, values = features.commonest_first(cohort), study.clinical[place].labels, clinical[place]
    if len(codes) < 2:
        return ("", ""), (np.zeros(len(values), bool), np.zeros(len(values), bool))
    if not labels:
        return ("upper half", "lower half"), (values > np.nanmedian(cohort), values <= np.nanmedian(cohort))
    return (labels[int(codes[0])], labels[int(codes[1])]), (values == codes[0], values == codes[1])


def gene_effects(study: Study, release: Release, column: str, seed: int) -> Effects:
    """Between the column's two groups. Raises InputError if there are no such groups, or no genes."""
    (place,) = features.places_of(study, column)
    if not study.genes:
        raise InputError("The release holds no genes.")

    def groups_in(table: Table, rows: Array) -> list[Array]:
        return [sampled(rows[mask], seed) for mask in _two_groups(study, place, table.clinical[:, rows])[1]]

    real_groups = groups_in(release.real, first_samples(study.people.units))
    if min(map(len, real_groups)) < FEWEST:
        raise InputError(f"{column} does not give two groups of at least {FEWEST} patients.")
    real, spread, real_differs = _welch(release.real, real_groups)
    synthetic, _, synthetic_differs = _welch(release.table, groups_in(release.table, release.source_rows))
    scale = np.where(spread > 0, spread, np.inf)
    names = _two_groups(study, place, study.real.clinical)[0]
    return Effects(names, real / scale, synthetic / scale, real_differs, synthetic_differs)


def _welch(table: Table, groups: list[Array]) -> tuple[Array, Array, Array]:
    """Each gene's difference of means, its spread within the groups, and whether it differs."""
    from scipy.stats import false_discovery_control, ttest_ind_from_stats

    parts = (table.genes.take(rows, axis=1) for rows in groups)
    described = [(*column_moments(each), (~np.isnan(each)).sum(axis=1)) for each in parts]
    means, spreads, counts = np.swapaxes(described, 0, 1)  # each is groups × genes
    testable = (counts > 1).all(axis=0) & (spreads.sum(axis=0) > 0)
    with np.errstate(all="ignore"):  # in genes that are not testable
        first, second = zip(means, spreads * np.sqrt(counts / (counts - 1)), counts, strict=True)
        p_values = np.where(testable, ttest_ind_from_stats(*first, *second, equal_var=False).pvalue, 1)
    differs = false_discovery_control(p_values) <= FALSE_DISCOVERIES
    return (means[0] - means[1]) * testable, np.sqrt((spreads**2).mean(axis=0)), differs
