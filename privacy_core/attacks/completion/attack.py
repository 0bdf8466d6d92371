"""Plays completion at each proportion, for a gene set and between layers, and judges it against the reference."""

from dataclasses import replace

import numpy as np

from privacy_core.attacks import explanations
from privacy_core.attacks.completion.fitting import Guess, Guesses, from_peers, from_release
from privacy_core.attacks.inference.guessing import is_right, obstacle_to, secrets
from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.matching.neighbours import nothing_known, profiled
from privacy_core.attacks.outcome import Configuration, NotMeasured, Outcome, Outcomes
from privacy_core.attacks.spec import AttackSpec
from privacy_core.values import Array

MOST_HIDDEN = 300  # a random sample of the other genes, which settles a share to about 0.01
# A harmless generator may smooth better than peers do, but not by half of their error, nor by a tenth of the whole.
_OF_THE_ERROR, _OF_THE_WHOLE = 0.5, 0.1
_LEAST_AGAINST_PEERS = 20  # known genes and hidden ones; with fewer, that margin does not hold
_NO_GENES = "The table has no genes to start from."


def attack(encounter: Encounter) -> Outcomes:
    cohort, proportions = encounter.cohort, encounter.settings.proportions
    if reason := nothing_known(cohort) if cohort.study.genes else _NO_GENES:
        return {Configuration(SPEC.name): NotMeasured(reason)}
    outcomes: Outcomes = {}
    for share, cut in zip(proportions, cohort.profile.cuts, strict=True):
        for key, outcome in holding(encounter, cohort.profile.order[:cut], share).items():
            # One test for each clinical column is enough to decide, and more would blunt all the others.
            if key.secret and share < proportions[-1] and isinstance(outcome, Outcome):
                outcome = replace(outcome, secondary=True)
            outcomes[key] = outcome
    return outcomes or {Configuration(SPEC.name): NotMeasured("The attacker holds every column already.")}


def hidden_among(candidates: Array, known: Array) -> Array:
    """`candidates` are genes in the cohort's seeded order."""
    return candidates[~np.isin(candidates, known)][-MOST_HIDDEN:]


def holding(encounter: Encounter, known: Array, share: float, candidates: Array | None = None) -> Outcomes:
    """From the genes at the places `known`: the other genes, or those among `candidates`, and each secret."""
    cohort = encounter.cohort
    hidden = hidden_among(cohort.profile.order if candidates is None else candidates, known)
    columns: dict[str | None, int | None] = {None: None} if len(hidden) else {}
    columns.update(secrets(cohort).items())
    guesses = from_release(encounter.pool, known, hidden, encounter.outsiders)

    def references(tried: Guesses) -> dict[str | None, Array]:
        """The best that the fit does for people whom it never saw, and not what a fit for members does."""
        attempts = dict.fromkeys((tried.chosen, tried.for_outsiders, tried.blind))
        left_out = encounter.file.left_out if cohort.in_trials else None
        return {
            name: max(
                (_by_patient(cohort, guess, column)[cohort.has_holdout] for guess in attempts),
                key=lambda values: np.nansum(values if left_out is None else values[left_out]),
            )
            for name, column in columns.items()
        }

    if cohort.has_outsiders:
        reference = references(guesses)
    else:
        key = "completion", known.tobytes(), hidden.tobytes()
        reference = cohort.memo.once(key, lambda: references(from_peers(cohort, known, hidden)))

    def outcome(secret: str | None, column: int | None) -> Outcome | NotMeasured:
        real, blind = (_by_patient(cohort, guess, column)[0] for guess in (guesses.chosen, guesses.blind))
        found = Outcome(
            "shares" if column is None else "wins", real, reference[secret], not cohort.has_outsiders, blind
        )
        if column is not None:
            return obstacle_to(cohort, column) or found
        if found.peer and min(len(known), len(hidden)) >= _LEAST_AGAINST_PEERS:
            margin = np.maximum(_OF_THE_ERROR * (1 - found.reference), _OF_THE_WHOLE)
            return replace(found, favoured_peers=found.reference + margin)
        return found

    return {
        Configuration(SPEC.name, share, secret=name): outcome(name, column)
        for name, column in columns.items()
    }


def _by_patient(cohort: Cohort, guess: Guess, column: int | None) -> tuple[Array, Array]:
    """Wins at a clinical column; without one, the share of the hidden genes recovered."""
    values = guess.recovered
    if column is not None:
        truth, guessed = cohort.targets.clinical[column], guess.clinical[column]
        right = is_right(cohort, column, guessed, truth) if cohort.usable[column] else np.nan
        values = np.where(np.isnan(truth + guessed), np.nan, right)
    return cohort.by_patient(np.where(profiled(cohort, cohort.profile), values, np.nan))


SPEC = AttackSpec(
    name="completion",
    title="Completion",
    sentence="The attacker holds some of a patient's genes, learns from the release how the rest go with those, "
    "and fills in the patient's other genes and clinical facts.",
    holds="some of a patient's genes",
    leak_kind="attributes",
    finding="An attacker who holds some of a patient's genes can work out {secret}",
    size="of 100 patients whose value could not otherwise be guessed, {count} are given away",
    cause=explanations.SPANNED,
    advice=explanations.ONLY_PROTECTION,
    run=attack,
    criterion="Inference",
    success_label="Share recovered",
    reached_label="Profile completed",
    grows_with="profile",
    scored=False,
    reads_clinical=False,
    needs_genes=True,
)
