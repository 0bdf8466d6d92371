"""One patient's true values beside those that completion recovers, and the same for an outsider. Confidential."""

from contextlib import closing

import numpy as np
import pandas as pd

from privacy_core.assessment.beside import cell_text
from privacy_core.assessment.details import Details
from privacy_core.assessment.facts import Generator
from privacy_core.assessment.measure import Cohorts
from privacy_core.attacks.cohort import side_by_side
from privacy_core.attacks.completion.attack import hidden_among
from privacy_core.attacks.completion.fitting import Guess, Guesses, from_peers, from_release, share_recovered
from privacy_core.attacks.context import Encounter
from privacy_core.attacks.narrowing import layer_encounters
from privacy_core.attacks.pool import Pool
from privacy_core.attacks.registry import COMPLETION
from privacy_core.settings import Settings
from privacy_core.stats.results import strength
from privacy_core.study.model import Study, first_samples
from privacy_core.values import Array

_GENES_SHOWN = 30
_HEADINGS = ("Column", "True", "Recovered", "Outsider: true", "Outsider: recovered")


def completed(
    study: Study, settings: Settings, details: Details, generator: Generator, patient: int
) -> pd.DataFrame | None:
    """By the strongest attacker who still lacks some genes. None where there was none."""
    tried = [
        each
        for each in (*generator.results, *generator.stacked)
        if each.attack == COMPLETION.name and each.success and each.known_genes
        if not (each.secret or each.linked_to or each.further)
    ]
    if not tried:
        return None
    best = max(tried, key=strength)
    releases = [each.release for each in details.of(generator.name)]
    release = releases[best.replicate or 0]
    table = side_by_side([each.table for each in releases]) if best.replicate is None else release.table
    with closing(Cohorts(study, settings)) as cohorts:
        holdout = release.holdout if details.holdout_usable else None
        encounter = Encounter(Pool(cohorts.against(release.real, holdout, table), table))
        pool = (dict(layer_encounters(encounter))[best.layer] if best.layer else encounter).pool
        return _side_by_side(pool, pool.cohort.profile.order[: best.known_genes], patient)


def _side_by_side(pool: Pool, known: Array, patient: int) -> pd.DataFrame:
    cohort, study = pool.cohort, pool.cohort.study
    hidden, row = hidden_among(cohort.profile.order, known), first_samples(cohort.units)[patient]
    ours = from_release(pool, known, hidden)

    def shares(every: Guesses, guess: Guess) -> Array:
        return share_recovered(cohort, hidden, guess.genes, cohort.targets.genes[hidden], every.blind.genes)

    theirs = ours if cohort.has_holdout else from_peers(cohort, known, hidden)
    outside = slice(cohort.real.rows if cohort.has_holdout else 0, None)
    for_outsiders = max(theirs.by_strength, key=lambda guess: np.nansum(shares(theirs, guess)[outside]))
    outsiders = shares(theirs, for_outsiders)
    # The middle one of the holdout; without any, the same patient as if the generator had never seen them.
    middle = np.argsort(outsiders[outside])[np.isfinite(outsiders[outside]).sum() // 2]
    outsider = cohort.real.rows + middle if cohort.has_holdout else row

    truth = Guess(cohort.targets.genes[hidden], cohort.targets.clinical)
    clinical = np.flatnonzero(cohort.usable[: len(study.clinical)])

    def as_text(guess: Guess, target: int) -> list[str]:
        facts = [
            cell_text(study.clinical[place], float(f"{guess.clinical[place, target]:.5g}"))
            for place in clinical
        ]
        return facts + [
            cell_text(None, float(f"{value:.3g}")) for value in guess.genes[:_GENES_SHOWN, target]
        ]

    names = [study.clinical[place].name for place in clinical] + [
        study.genes[gene] for gene in hidden[:_GENES_SHOWN]
    ]
    cells = (
        as_text(truth, row),
        as_text(ours.chosen, row),
        as_text(truth, outsider),
        as_text(for_outsiders, outsider),
    )
    frame = pd.DataFrame(dict(zip(_HEADINGS, (names, *cells), strict=True)))
    frame.attrs = {
        "known_genes": len(known),
        "share": float(shares(ours, ours.chosen)[row]),
        "outsider_share": float(outsiders[outsider]),
        "outsider_is_peer": not cohort.has_holdout,
    }
    return frame
