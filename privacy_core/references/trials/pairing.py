"""One outcome from all the trials': each patient as a member of most, and as the outsider of one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import rankdata

from privacy_core.attacks.outcome import NotMeasured, Outcome, Outcomes, Paired
from privacy_core.values import Array


def paired(by_trial: Sequence[Outcomes], parts: Array) -> Outcomes:
    """`parts` gives each patient's part, which is the place of the trial that left them out."""
    outcomes: Outcomes = {}
    for key in dict.fromkeys(key for each in by_trial for key in each):
        found = [each.get(key, NotMeasured("Not every trial could be attacked so.")) for each in by_trial]
        lacking = next((each for each in found if isinstance(each, NotMeasured)), None)
        outcomes[key] = lacking or _paired([each for each in found if isinstance(each, Outcome)], parts)
    return outcomes


def _paired(trials: list[Outcome], parts: Array) -> Outcome:
    first, patients = trials[0], np.arange(len(parts))
    values = np.column_stack([each.real for each in trials])
    # An attack may have a fairer attempt at outsiders than the one that suits members.
    outside = np.column_stack([each.reference if len(each.reference) else each.real for each in trials])
    is_member = parts[:, None] != np.arange(len(trials))
    comparable = values
    if first.kind == "scores":  # each release has a scale of its own
        scores = np.ma.masked_invalid(values.astype(np.float32))
        comparable = ((scores - scores.mean(axis=0)) / (scores.std(axis=0) + 1e-30)).filled(np.nan)
        ranks = rankdata(scores.filled(np.nan), axis=0, nan_policy="omit")
        values = outside = (ranks - 0.5) / np.maximum(scores.count(axis=0), 1)
    elif (
        first.kind == "credits"
    ):  # their mean over the members alone is to be the share of predicates that won
        values, outside = values * is_member.mean(axis=0), outside * is_member.mean(axis=0)
    as_member = (values * is_member).sum(axis=1) / (len(trials) - 1)
    baselines = [each.baseline for each in trials if each.baseline is not None]
    return replace(
        first,
        # A mean of scores would be an attacker who holds several releases.
        real=values[patients, (parts + 1) % len(trials)] if first.kind == "scores" else as_member,
        reference=outside[patients, parts],
        baseline=np.mean(baselines, axis=0) if baselines else None,
        predicates=min((each.predicates for each in trials if each.predicates), default=None),
        paired=Paired(comparable, parts, as_member),
    )
