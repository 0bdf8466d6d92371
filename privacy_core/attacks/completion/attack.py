"""Plays completion at each proportion, for a gene set and between layers, and judges it against the reference."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from privacy_core.attacks import explanations
from privacy_core.attacks.cohort import Cohort
from privacy_core.attacks.completion.fitting import Guess, Guesses, from_peers, from_release, share_recovered
from privacy_core.attacks.context import Encounter
from privacy_core.attacks.inference.guessing import is_right, obstacle_to, secrets
from privacy_core.attacks.neighbours import nothing_known, profiled
from privacy_core.attacks.outcome import Configuration, NotMeasured, Outcome, Trials
from privacy_core.attacks.spec import AttackSpec
from privacy_core.values import Array

_MOST_HIDDEN = 300  # a random sample of the other genes, which settles a share to about 0.01
# A harmless generator may smooth better than peers do, but not so as to leave only this share of their error.
_PEERS_ERROR_LEFT = 0.5
_LEAST_AGAINST_PEERS = 20  # known genes and hidden ones; with fewer, that margin does not hold
_NO_GENES = "The table has no genes to start from."


def attack(encounter: Encounter) -> Trials:
    cohort, proportions = encounter.cohort, encounter.settings.proportions
    if any(layer.derived for layer in cohort.study.layers):
        return {}
    if reason := nothing_known(cohort) if cohort.study.genes else _NO_GENES:
        return {Configuration(SPEC.name): NotMeasured(reason)}
    trials: Trials = {}
    for share, cut in zip(proportions, cohort.profile.cuts, strict=True):
        for key, outcome in holding(encounter, cohort.profile.order[:cut], share).items():
            # One test for each clinical column is enough to decide, and more would blunt all the others.
            if key.secret and share < proportions[-1] and isinstance(outcome, Outcome):
                outcome = replace(outcome, secondary=True)
            trials[key] = outcome
    return trials or {Configuration(SPEC.name): NotMeasured("The attacker holds every column already.")}


def hidden_among(candidates: Array, known: Array) -> Array:
    """`candidates` are genes in the cohort's seeded order."""
    return candidates[~np.isin(candidates, known)][-_MOST_HIDDEN:]


def holding(encounter: Encounter, known: Array, share: float, candidates: Array | None = None) -> Trials:
    """From the genes at the places `known`: the other genes, or those among `candidates`, and each secret."""
    cohort = encounter.cohort
    hidden = hidden_among(cohort.profile.order if candidates is None else candidates, known)
    guesses = from_release(encounter.pool, known, hidden)
    scorers: dict[str | None, Callable[[Guesses, Guess], Array]] = {}
    if len(hidden):
        scorers[None] = partial(_shares, cohort, hidden)
    columns = secrets(cohort)
    scorers |= {name: partial(_wins, cohort, column) for name, column in columns.items()}

    def by_patient(secret: str | None, every: Guesses, guess: Guess) -> tuple[Array, Array]:
        return cohort.by_patient(
            np.where(profiled(cohort, cohort.profile), scorers[secret](every, guess), np.nan)
        )

    def references(outsiders: Guesses) -> dict[str | None, Array]:
        """The best that these guesses do for people whom the fit never saw."""

        def scored(secret: str | None, guess: Guess) -> Array:
            return by_patient(secret, outsiders, guess)[cohort.has_holdout]

        # Wins are too noisy to choose among all strengths by, so the genes choose one for them.
        fitted = outsiders.by_strength
        best = max(fitted, key=lambda guess: np.nansum(scored(None, guess))) if len(hidden) else fitted[1]
        attempts = (outsiders.chosen, best, outsiders.blind)
        return {name: max((scored(name, guess) for guess in attempts), key=np.nansum) for name in scorers}

    if cohort.has_holdout:
        reference = references(guesses)
    else:
        key = "completion", known.tobytes(), hidden.tobytes()
        reference = cohort.memo.once(key, lambda: references(from_peers(cohort, known, hidden)))

    def outcome(secret: str | None) -> Outcome | NotMeasured:
        real, blind = (by_patient(secret, guesses, guess)[0] for guess in (guesses.chosen, guesses.blind))
        found = Outcome(
            "wins" if secret else "shares", real, reference[secret], not cohort.has_holdout, blind
        )
        if secret:
            return obstacle_to(cohort, columns[secret]) or found
        if found.peer and min(len(known), len(hidden)) >= _LEAST_AGAINST_PEERS:
            return replace(found, favoured_peers=1 - _PEERS_ERROR_LEFT * (1 - found.reference))
        return found

    return {Configuration(SPEC.name, share, secret=secret): outcome(secret) for secret in scorers}


def _shares(cohort: Cohort, hidden: Array, every: Guesses, guess: Guess) -> Array:
    return share_recovered(cohort, hidden, guess.genes, cohort.targets.genes[hidden], every.blind.genes)


def _wins(cohort: Cohort, column: int, _: Guesses, guess: Guess) -> Array:
    truth, guessed = cohort.targets.clinical[column], guess.clinical[column]
    if not cohort.usable[column]:
        return np.full(len(truth), np.nan)
    return np.where(np.isnan(truth + guessed), np.nan, is_right(cohort, column, guessed, truth))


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
    decides_against_peers=True,
    run=attack,
    criterion="Inference",
    success_label="Share recovered",
    reached_label="Profile completed",
    grows_with="profile",
    scored=False,
    reads_clinical=False,
    needs_genes=True,
)
