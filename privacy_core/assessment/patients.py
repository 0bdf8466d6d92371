"""Which patients the attacks reached, and one patient's values beside what gave them away. This is confidential."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from privacy_core.arrays.moments import column_moments
from privacy_core.assessment.cohorts import Cohorts
from privacy_core.assessment.details import GeneratorDetails
from privacy_core.attacks.completion.attack import hidden_among
from privacy_core.attacks.completion.fitting import Guess, from_peers, from_release
from privacy_core.attacks.inputs.gene_subsets import layer_encounters
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.inputs.scales import own_units
from privacy_core.attacks.outcome import Configuration, Copied, Outcome, Outcomes
from privacy_core.attacks.registry import ATTACKS, COMPLETION, COPY_CHECKS
from privacy_core.parallel import concatenated
from privacy_core.stats.estimators import present
from privacy_core.stats.groups import headlines
from privacy_core.stats.results import Result, strongest
from privacy_core.study.model import ClinicalColumn, Release, Study, Table, first_samples
from privacy_core.values import Array

# An attack that wins this often on outsiders says nothing of any one patient.
_MOST_LUCK = 0.1
_BESIDE = ("Column", "Patient", "Nearest synthetic row", "Unrelated patient", "Gave away")
_GENES_SHOWN = 30
_NEAR = 0.3  # of a column's spread
_MOSTLY = 0.7  # of the clinical columns
_CORRELATED = 0.4
_COMPLETED = ("Column", "True", "Recovered", "Outsider: true", "Outsider: recovered")


def exposure(found: GeneratorDetails, pooled: Sequence[Result]) -> pd.DataFrame:
    """Every patient, most exposed first. "Exposed" marks those whom a finding concerns, beyond chance."""
    study, releases = found.study, found.releases
    if not releases:
        return pd.DataFrame(columns=["Patient", "Exposed", "Copied", "Secrets guessed", "Distance ratio"])
    patients, units = study.people.count, study.people.units
    marks, ratio = {"Copied": np.zeros(patients, bool)}, np.full(patients, np.nan)
    for each in releases:
        for (name, _), copied in each.copies.items():
            label = "Copied" if COPY_CHECKS[name].is_copy else COPY_CHECKS[name].title
            marks[label] = marks.get(label, False) | copied.patients
        if each.closeness:
            np.fmin.at(ratio, units, each.closeness.ratio)
    exposed, secrets = np.any(list(marks.values()), axis=0), np.full(patients, np.nan)
    for headline in headlines(pooled):
        spec = ATTACKS[headline.attack]
        proven = strongest(each for each in found.results if each.established and each.attack == spec.name)
        reached = _reached(found.outcome_behind(proven)) if proven else np.zeros(patients, bool)
        exposed |= reached
        if spec.has_secrets:
            secrets = np.max([_secrets_guessed(each.outcomes, headline, patients) for each in releases], 0)
        else:
            marks[spec.reached_label] = reached
    names = np.array(study.people.identifiers, dtype=object)[first_samples(units)]
    table = pd.DataFrame(
        {"Patient": names, "Exposed": exposed} | marks | {"Secrets guessed": secrets, "Distance ratio": ratio}
    )
    hits = np.sum(list(marks.values()), axis=0) * ~marks["Copied"]
    return table.iloc[np.lexsort((ratio, -hits, ~exposed, ~marks["Copied"]))]


def _reached(outcome: Outcome) -> Array:
    """A win that outsiders seldom have; or a credit or score beyond that of everyone in the reference."""
    reference = present(outcome.reference)
    if outcome.kind == "wins":
        return (outcome.real >= 0.5) & (reference.mean() <= _MOST_LUCK)
    return outcome.real.astype(np.float32) > np.float32(reference.max())


def _secrets_guessed(outcomes: Outcomes, headline: Configuration, patients: int) -> Array:
    wins = [
        outcome.real >= 0.5
        for configuration, outcome in outcomes.items()
        if isinstance(outcome, Outcome)
        and configuration.secret
        and replace(configuration, secret=headline.secret) == headline
    ]
    return sum(wins, np.zeros(patients, int))


def beside_nearest(found: GeneratorDetails, patient: int) -> pd.DataFrame:
    """The clinical columns and some genes, as text. Those that gave a copied patient away stand first."""
    study, match = found.study, next(_matches(found, patient), None)
    if match is None:
        return pd.DataFrame(columns=_BESIDE)
    release, row, nearest, copied = match
    names, clinical = np.array([*study.clinical_names, *study.genes], object), len(study.clinical)
    means, spreads = concatenated(map(column_moments, (release.real.clinical, release.real.genes)))
    ours, theirs = (
        (_values(*side) - means) / np.where(spreads > 0, spreads, 1)
        for side in ((release.real, row), (release.table, nearest))
    )
    gave_away = _giveaways(study, ours, theirs, names, copied) if copied else np.zeros(len(names), bool)
    telling = (
        np.nan_to_num(ours * theirs - np.abs(ours - theirs), nan=-np.inf) if copied else np.zeros(len(names))
    )
    genes = clinical + np.lexsort((-telling[clinical:], ~gave_away[clinical:]))[:_GENES_SHOWN]
    shown = np.concatenate([np.arange(clinical), genes])
    shown = shown[np.argsort(~gave_away[shown], kind="stable")]
    other = _closest_other(
        study, release.real, row, shown[gave_away[shown]] if gave_away.any() else shown, spreads
    )

    def as_text(table: Table, place: int) -> list[str]:
        values = _values(table, place)
        return [
            _cell_text(study.clinical[column] if column < clinical else None, values[column])
            for column in shown
        ]

    cells = as_text(release.real, row), as_text(release.table, nearest), as_text(release.real, other)
    return pd.DataFrame(dict(zip(_BESIDE, (names[shown], *cells, gave_away[shown]), strict=True)))


def _matches(found: GeneratorDetails, patient: int) -> Iterator[tuple[Release, int, int, Copied | None]]:
    """A release, a row of the patient and a synthetic row: first any that a copy check paired, then the closest."""
    rows, releases = np.flatnonzero(found.study.people.units == patient), found.releases
    for each in releases:
        for copied, row in product(each.copies.values(), rows):
            if copied.rows is not None and copied.patients[patient] and copied.rows[row] >= 0:
                yield each.release, row, copied.rows[row], copied
    closest = [(each.release, each.closeness, row) for each in releases if each.closeness for row in rows]
    closest.sort(key=lambda each: np.nan_to_num(each[1].ratio[each[2]], nan=np.inf))
    yield from ((release, row, closeness.nearest_row[row], None) for release, closeness, row in closest)


def _values(table: Table, row: int) -> Array:
    return np.concatenate([table.clinical[:, row], table.genes[:, row]])


def _giveaways(study: Study, ours: Array, theirs: Array, names: Array, copied: Copied) -> Array:
    """The columns that the check names; else the agreeing ones of each block that agrees as a whole."""
    if copied.columns:
        return np.isin(names, copied.columns)
    clinical, marked = len(study.clinical), np.zeros(len(names), bool)
    agree = np.abs(ours - theirs)[:clinical] <= np.where(study.is_category, 0, _NEAR)
    marked[:clinical] = agree & (
        agree.sum() >= _MOSTLY * np.count_nonzero(~np.isnan((ours + theirs)[:clinical]))
    )
    for layer in study.layers:
        one, other = (np.nan_to_num(side[clinical + layer.places]) for side in (ours, theirs))
        if one @ other > _CORRELATED * np.linalg.norm(one) * np.linalg.norm(other):
            marked[clinical + layer.places] = one * other > 0
    return marked


def _closest_other(study: Study, real: Table, row: int, columns: Array, spreads: Array) -> int:
    clinical, distances = len(study.clinical), np.zeros(real.rows)
    for column in columns:
        values = real.clinical[column] if column < clinical else real.genes[column - clinical]
        gaps = np.abs(values - values[row]) / (spreads[column] or 1)
        distances += np.nan_to_num(
            gaps > 0 if column < clinical and study.is_category[column] else gaps, nan=1
        )
    distances[study.people.units == study.people.units[row]] = np.inf
    return int(distances.argmin())


def _cell_text(column: ClinicalColumn | None, value: float) -> str:
    if np.isnan(value):
        return ""
    if column is None or column.kind == "number":
        return f"{value:.6g}"
    return column.labels[int(value)] if column.kind == "category" else str(np.datetime64(int(value), "D"))


def completed(found: GeneratorDetails, patient: int) -> pd.DataFrame | None:
    """What the strongest attacker who still lacks some genes recovers. None where there was none."""
    best = strongest(
        each
        for each in found.results
        if each.attack == COMPLETION.name and each.success and each.known_genes
        if not (each.secret or each.linked_to or each.further)
    )
    if best is None:
        return None
    with (
        closing(Cohorts(found.study, found.settings)) as cohorts,
        cohorts.meeting(found.releases_behind(best), found.reference) as encounter,
    ):
        pool = (dict(layer_encounters(encounter))[best.layer] if best.layer else encounter).pool
        return _side_by_side(pool, pool.cohort.profile.order[: best.known_genes], patient)


def _side_by_side(pool: Pool, known: Array, patient: int) -> pd.DataFrame:
    cohort, study = pool.cohort, pool.cohort.study
    hidden, row = hidden_among(cohort.profile.order, known), first_samples(cohort.units)[patient]
    ours = from_release(pool, known, hidden, cohort.units >= cohort.patients)
    # The middle one of the holdout; without any, the same patient as if the generator had never seen them.
    if cohort.has_holdout:
        theirs, shares = ours.for_outsiders, ours.for_outsiders.recovered[cohort.real.rows :]
        outsider = cohort.real.rows + np.argsort(shares)[np.isfinite(shares).sum() // 2]
    else:
        theirs, outsider = from_peers(cohort, known, hidden).for_outsiders, row
    clinical, genes = cohort.usable_clinical, hidden[:_GENES_SHOWN]

    def true_and_recovered(guess: Guess, target: int) -> tuple[list[str], list[str]]:
        true, recovered = [], []
        for place in clinical:
            column, guessed = study.clinical[place], guess.clinical[place, target]
            true.append(_cell_text(column, cohort.targets.clinical[place, target]))
            recovered.append(_cell_text(column, _rounded(guessed) if column.kind == "number" else guessed))
        values = own_units(cohort, guess.genes[: len(genes), [target]], genes)[:, 0]
        true += [_cell_text(None, _rounded(value)) for value in cohort.targets.genes[genes, target]]
        return true, recovered + [_cell_text(None, _rounded(value)) for value in values]

    names = [study.clinical[place].name for place in clinical] + [study.genes[gene] for gene in genes]
    cells = names, *true_and_recovered(ours.chosen, row), *true_and_recovered(theirs, outsider)
    frame = pd.DataFrame(dict(zip(_COMPLETED, cells, strict=True)))
    frame.attrs = {
        "known_genes": len(known),
        "share": float(ours.chosen.recovered[row]),
        "outsider_share": float(theirs.recovered[outsider]),
        "outsider_is_peer": not cohort.has_holdout,
    }
    return frame


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")
