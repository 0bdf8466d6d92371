"""One patient's true values beside those that completion recovers, and the same for an outsider. Confidential."""

from contextlib import closing

import numpy as np
import pandas as pd

from privacy_core.assessment.cohorts import Cohorts
from privacy_core.assessment.details import Details
from privacy_core.assessment.facts import Generator
from privacy_core.assessment.nearest_row_view import cell_text
from privacy_core.attacks.completion.attack import hidden_among
from privacy_core.attacks.completion.fitting import Guess, from_peers, from_release
from privacy_core.attacks.inputs.gene_subsets import layer_encounters
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.inputs.scales import own_units
from privacy_core.attacks.registry import COMPLETION
from privacy_core.settings import Settings
from privacy_core.stats.results import strongest
from privacy_core.study.model import Study, first_samples
from privacy_core.values import Array

_GENES_SHOWN = 30
_HEADINGS = ("Column", "True", "Recovered", "Outsider: true", "Outsider: recovered")


def completed(
    study: Study, settings: Settings, details: Details, generator: Generator, patient: int
) -> pd.DataFrame | None:
    """By the strongest attacker who still lacks some genes. None where there was none."""
    best = strongest(
        each
        for each in (*generator.results, *generator.stacked)
        if each.attack == COMPLETION.name and each.success and each.known_genes
        if not (each.secret or each.linked_to or each.further)
    )
    if best is None:
        return None
    found = details.generator(generator.name)
    with (
        closing(Cohorts(study, settings)) as cohorts,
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
            true.append(cell_text(column, cohort.targets.clinical[place, target]))
            recovered.append(cell_text(column, _rounded(guessed) if column.kind == "number" else guessed))
        values = own_units(cohort, guess.genes[: len(genes), [target]], genes)[:, 0]
        true += [cell_text(None, _rounded(value)) for value in cohort.targets.genes[genes, target]]
        return true, recovered + [cell_text(None, _rounded(value)) for value in values]

    names = [study.clinical[place].name for place in clinical] + [study.genes[gene] for gene in genes]
    cells = names, *true_and_recovered(ours.chosen, row), *true_and_recovered(theirs, outsider)
    frame = pd.DataFrame(dict(zip(_HEADINGS, cells, strict=True)))
    frame.attrs = {
        "known_genes": len(known),
        "share": float(ours.chosen.recovered[row]),
        "outsider_share": float(theirs.recovered[outsider]),
        "outsider_is_peer": not cohort.has_holdout,
    }
    return frame


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")
