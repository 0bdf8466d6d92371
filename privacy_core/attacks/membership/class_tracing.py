"""The mean of the release's rows in a member's own clinical category leans towards them.

Which categories count is decided without asking who is a member: those whose differences the release repeats.
"""

import numpy as np

from privacy_core.attacks import explanations
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.membership.tracing import classes, traces, tracing_spec, whitened_for
from privacy_core.values import Array

_CLEARLY_REPEATED = 4  # standard errors
_NO_CLASSES = "No clinical category has two labels that enough patients share."


def score(pool: Pool, level: int) -> Array:
    cohort, trace, labels = pool.cohort, traces(pool)[level], classes(pool.cohort)
    ours, theirs = labels.members(cohort.targets.clinical), labels.members(pool.table.clinical)
    rows = theirs.sum(axis=0)
    ours *= rows > 0
    means = trace.class_sums / np.maximum(rows, 1)

    lean = _standardised(means - whitened_for(pool).class_means[level], ours)
    noise = np.sqrt(np.maximum(trace.variance[:, None], 1e-12) / np.maximum(rows, 1))
    repeated = (ours * (means - trace.mean[:, None]) / noise).sum(axis=0)
    columns = np.unique(labels.columns)
    evidence = np.array([repeated[labels.columns == each].sum() for each in columns]) / np.sqrt(len(ours))
    chosen = columns[evidence >= min(_CLEARLY_REPEATED, evidence.max())]
    return lean[:, np.isin(labels.columns, chosen)].sum(axis=1)


def _standardised(values: Array, members: Array) -> Array:
    """Targets × classes, within each class; 0 outside it."""
    counts = np.maximum(members.sum(axis=0), 1)
    centred = (values - (values * members).sum(axis=0) / counts) * members
    return centred / np.sqrt(np.maximum(np.square(centred).sum(axis=0) / counts, 1e-20))


SPEC = tracing_spec(
    name="class_tracing",
    title="Tracing within groups",
    sentence="The attacker, who knows the population well, asks whether the release's averages for people like "
    "this person, such as those with their diagnosis, lean towards them.",
    cause=explanations.AVERAGED,
    advice=explanations.ONLY_PROTECTION,
    score=score,
    obstacle=lambda cohort: None if len(classes(cohort).codes) else _NO_CLASSES,
)
