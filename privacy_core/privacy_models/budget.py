"""Differential privacy: reads a declared budget, tests it against the membership attack, and adds budgets."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np
from scipy.optimize import brentq
from scipy.special import betainc, betaincinv, expit

from privacy_core.errors import counted, name_list
from privacy_core.privacy_models.results import BudgetAudit, Proof, Spent, Strength, TotalBudget
from privacy_core.protect.certificate import ledger_of
from privacy_core.settings import Budget
from privacy_core.values import Array, rounded_down

EXTRA_DELTA = 1e-6  # what advanced and tight composition pay for a smaller ε
LARGEST_COMPOSED = 100.0  # a total ε past which refining means nothing, and e^ε soon overflows


def strength(epsilon: float) -> Strength:
    if epsilon <= 3:
        return "strong" if epsilon <= 1 else "moderate"
    return "weak" if epsilon < 10 else "next to none"


def group_budget(epsilon: float, delta: float, rows: int) -> tuple[float, float]:
    """What (ε, δ) for each row promises a patient who has so many."""
    return rows * epsilon, delta * sum(
        math.exp(min(step * epsilon, LARGEST_COMPOSED)) for step in range(rows)
    )


def audit_budget(
    budget: Budget,
    scores: Sequence[tuple[Array, Array]],
    *,
    patients: int,
    replicates: int,
    holdout_patients: int,
    confidence: float,
    most_samples: int = 1,
) -> BudgetAudit:
    """Sets a declared budget against pairs of members' and held-out scores, higher meaning "member".

    `most_samples` is the most rows that one patient has: a budget per sample allows them that many times ε.
    """
    group = most_samples if budget.unit == "sample" else 1
    allowed, delta = group_budget(budget.epsilon, budget.delta, group)
    pairs = [(members, held_out) for members, held_out in scores if len(members) and len(held_out)]
    bound = largest = not_measured = None
    if pairs:
        bound, largest = epsilon_bounds(pairs, delta, 1 - confidence)
    else:
        not_measured = "Testing a declared ε needs the membership attack and a holdout like the cohort."
    refuted = bound is not None and bound > allowed
    if refuted:
        tested = f"The membership attacks refute that: ε is at least {rounded_down(bound or 0):.2f}."
    elif largest is None:
        tested = "That was not tested."
    elif largest > allowed:
        tested = "The membership attacks do not refute that, and cannot confirm it."
    else:
        tested = (
            f"That could not be tested: with {counted(holdout_patients, 'held-out patient')} even a perfect "
            f"attack shows only that ε is at least {rounded_down(largest):.2f}."
        )
    return BudgetAudit(
        declared=budget,
        strength=strength(budget.epsilon),
        remarks=_remarks(budget, patients, replicates, group),
        lower_bound=bound,
        largest_bound=largest,
        refuted=refuted,
        summary=f"Its maker claims ε = {budget.epsilon:g}. {tested}",
        not_measured=not_measured,
    )


def certify(audit: BudgetAudit, proof: Proof) -> BudgetAudit:
    """The audit of a generator whose every file has a proof for each patient."""
    epsilon, total = audit.declared.epsilon, ledger_of(proof.terms)
    proves = (
        "Its certificates prove, for all its files together," if proof.terms[1:] else "Its certificate proves"
    )
    proven = (
        f"{proves} ε = {total.epsilon:g} and δ = {total.delta:g} for each patient, if its columns, ranges and scaling "
        "were chosen without looking at these patients. "
        f"{promise(total.epsilon, total.delta)}"
    )
    if audit.lower_bound is None:
        tested = f"ε = {epsilon:g} was not tested: that needs the membership attacks and a holdout like the cohort."
    elif (audit.largest_bound or 0) > epsilon:
        tested = f"In the test, the membership attacks do not contradict ε = {epsilon:g}."
    else:
        tested = f"In the test, the holdout is too small for any attack to contradict ε = {epsilon:g}."
    return audit.model_copy(update={"proof": proof, "proven": proven, "summary": tested})


def promise(epsilon: float, delta: float) -> str:
    """What (ε, δ) means to a layperson, from TPR ≤ e^ε · FPR + δ."""
    for outsiders in (100, 1_000):
        members = math.ceil(math.exp(min(epsilon, LARGEST_COMPOSED)) + delta * outsiders)
        if members <= outsiders / 2:
            return (
                f"Any test of who took part that wrongly picks 1 in {outsiders:,} outsiders can pick at most "
                f"{members} in {outsiders:,} patients."
            )
    return "So large a budget promises little."


def _remarks(budget: Budget, patients: int, replicates: int, group: int) -> tuple[str, ...]:
    remarks = []
    if budget.delta * patients > 0.1:
        remarks.append(
            f"δ = {budget.delta:g} is not far below 1/{patients:,}, one over the number of patients. "
            f"It would allow publishing {budget.delta * patients:.3g} records outright, on average."
        )
    if budget.unit == "sample":
        remarks.append(
            "The budget protects a sample, not a patient: several samples get that many times ε"
            + (f", here up to {group * budget.epsilon:g}." if group > 1 else ".")
        )
    if replicates > 1 and not budget.one_model:
        remarks.append(
            f"Its {replicates} replicates count as separately trained models, so releasing them all spends "
            f"up to ε = {replicates * budget.epsilon:g}."
        )
    return tuple(remarks)


def epsilon_bounds(pairs: Sequence[tuple[Array, Array]], delta: float, error: float) -> tuple[float, float]:
    """A lower bound on ε that is too high with chance `error` at most, and what a perfect attack would show.

    The guarantee binds both guesses: "member" for a high score, and "not a member" for a low one. Each is
    tried at thresholds that let 0, 1, 2, 4, 8… of the other group pass, and all tries share `error`.
    """
    most_hits: dict[tuple[int, int, int], int] = {}
    tries = 0
    # Attacks that order the patients alike are one try, however often they are listed.
    for members, held_out in {_order(*pair): pair for pair in pairs}.values():
        members, held_out = (np.where(np.isnan(side), -np.inf, side) for side in (members, held_out))
        for positives, negatives in ((members, held_out), (-held_out, -members)):
            passing = [0, *(2**power for power in range((len(negatives) - 1).bit_length() - 1))]
            thresholds = np.sort(negatives)[::-1][passing]
            hits = len(positives) - np.searchsorted(np.sort(positives), thresholds, side="right")
            tries += len(passing)
            for passed, hit in zip(passing, hits.tolist(), strict=True):
                key = len(positives), len(negatives), passed
                most_hits[key] = max(most_hits.get(key, 0), hit)
    return (
        max(_rejected_epsilon(hits, *key, delta, error / tries) for key, hits in most_hits.items()),
        max(_rejected_epsilon(key[0], *key, delta, error / tries) for key in most_hits if key[2] == 0),
    )


def _order(members: Array, held_out: Array) -> tuple[int, bytes]:
    return len(members), np.unique(np.concatenate([members, held_out]), return_inverse=True)[1].tobytes()


def _rejected_epsilon(
    hits: int, positives: int, negatives: int, passed: int, delta: float, error: float
) -> float:
    """The largest ε under which so many hits have a chance of `error` at most.

    The false-positive rate F at an order statistic of the negatives has a beta distribution (ties only lower
    it), and the hits are then at most binomial with rate e^ε · F + δ. So their chance is P(T ≤ e^ε · F + δ)
    for T ~ Beta(hits, positives − hits + 1), which is summed over slices of T and rounded up.
    """

    if not hits:
        return 0.0
    cuts = np.concatenate([[0], expit(np.linspace(-25, 8, 1_000)), [1]])
    lowest = betaincinv(hits, positives - hits + 1, cuts[:-1])

    def surplus(epsilon: float) -> float:
        needed = np.clip((lowest - delta) * math.exp(-epsilon), 0, 1)
        return float(np.diff(cuts) @ betainc(negatives - passed, passed + 1, 1 - needed)) - error

    return 0.0 if surplus(0) >= 0 else float(brentq(surplus, 0, LARGEST_COMPOSED, xtol=1e-6))


def compose_budgets(budgets: Mapping[str, Budget], replicates: Mapping[str, int]) -> TotalBudget | None:
    """The total over the generators in `replicates`. None with fewer than two declared models."""
    declared = {name: budgets[name] for name in replicates if name in budgets}
    models = [
        budget
        for name, budget in declared.items()
        for _ in range(1 if budget.one_model else replicates[name])
    ]
    if len(models) < 2:
        return None
    basic = Spent(
        epsilon=math.fsum(model.epsilon for model in models),
        delta=min(math.fsum(model.delta for model in models), 1),
    )
    advanced = tight = None
    if basic.epsilon <= LARGEST_COMPOSED and (delta := basic.delta + EXTRA_DELTA) < 1:
        advanced = Spent(epsilon=_advanced([model.epsilon for model in models]), delta=delta)
        tight = Spent(epsilon=min(_tight(models, basic.epsilon, delta), basic.epsilon), delta=delta)
    remarks = []
    if undeclared := [name for name in replicates if name not in budgets]:
        remarks.append(
            f"No budget is declared for {name_list(undeclared)}. Releasing one of these voids the total."
        )
    if by_sample := [name for name, budget in declared.items() if budget.unit == "sample"]:
        remarks.append(f"The total protects a sample, not a patient, as declared for {name_list(by_sample)}.")
    return TotalBudget(
        generators=tuple(declared),
        models=len(models),
        basic=basic,
        advanced=advanced,
        tight=tight,
        strength=strength(min(spent.epsilon for spent in (basic, advanced, tight) if spent)),
        remarks=tuple(remarks),
    )


def _advanced(epsilons: Sequence[float]) -> float:
    """Dwork, Rothblum and Vadhan (2010), for unequal budgets. It beats the sum only for many small ones."""
    spread = math.sqrt(2 * math.log(1 / EXTRA_DELTA) * sum(epsilon**2 for epsilon in epsilons))
    return spread + sum(epsilon * math.expm1(epsilon) for epsilon in epsilons)


def _tight(models: Sequence[Budget], total: float, delta: float) -> float:
    """Composes each model's worst-case privacy loss distribution, with losses rounded up."""
    from dp_accounting.pld import common, privacy_loss_distribution

    losses = (
        privacy_loss_distribution.from_privacy_parameters(
            common.DifferentialPrivacyParameters(model.epsilon, model.delta), total / 100_000
        )
        for model in models
    )
    return float(reduce(lambda first, second: first.compose(second), losses).get_epsilon_for_delta(delta))
