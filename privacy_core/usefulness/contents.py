"""What a generator's files hold, and the habits of the generator that show in them. No value is kept."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from privacy_core.study.model import Release, Study, ValueKind
from privacy_core.usefulness.features import CANDIDATE_GENES
from privacy_core.values import Array, Frozen

# In a column with more repeats than this, other patients would share the cohort's values too.
_DISTINCT = 0.8
_RESAMPLED = 0.9  # the share of a release's values that are the cohort's; chance gives under half
_PILE = 3  # rows on one extreme


class LayerFacts(Frozen):
    name: str
    kind: ValueKind
    columns: int


class ReleaseFacts(Frozen):
    """Habits are looked for in every clinical number and in up to `CANDIDATE_GENES` genes."""

    rows: tuple[int, ...]  # a replicate
    clinical: tuple[str, ...]  # the cohort's columns that any replicate holds
    layers: tuple[LayerFacts, ...]
    resampled: tuple[str, ...]  # columns whose values are nearly all the cohort's own
    clipped: tuple[str, ...]  # columns in which rows pile up on the cohort's lowest or highest value


def describe_files(study: Study, releases: Sequence[Release]) -> ReleaseFacts:
    is_held = np.any([each.table.held_columns() for each in releases], axis=0)
    clinical, genes = np.split(is_held, [len(study.clinical)])
    held = np.flatnonzero(genes)
    checked = held[:: max(-(-len(held) // CANDIDATE_GENES), 1)]
    numbers = np.flatnonzero(~study.is_category)
    names = [*(study.clinical_names[at] for at in numbers), *(study.genes[at] for at in checked)]
    habits: list[tuple[str, str | None]] = []
    for release in releases:
        sides = ([*table.clinical[numbers], *table.genes[checked]] for table in (release.real, release.table))
        habits += zip(names, map(_habit, *sides), strict=True)
    return ReleaseFacts(
        rows=tuple(len(each.source_rows) for each in releases),
        clinical=tuple(compress(study.clinical_names, clinical)),
        layers=tuple(
            LayerFacts(name=layer.name, kind=layer.kind, columns=count)
            for layer in study.layers
            if (count := int(genes[layer.places].sum()))
        ),
        resampled=tuple(dict.fromkeys(name for name, habit in habits if habit == "resampled")),
        clipped=tuple(dict.fromkeys(name for name, habit in habits if habit == "clipped")),
    )


def _habit(real: Array, synthetic: Array) -> str | None:
    real, synthetic = real[~np.isnan(real)], synthetic[~np.isnan(synthetic)]
    values, counts = np.unique(real, return_counts=True)
    if not len(synthetic) or len(values) < max(_DISTINCT * len(real), _PILE):
        return None
    if len(used := np.unique(synthetic)) >= _PILE and np.isin(used, values).mean() >= _RESAMPLED:
        return "resampled"
    # An extreme that several patients share is a natural limit, such as zero.
    ends = values[[0, -1]]
    is_limit = (ends == [synthetic.min(), synthetic.max()]) & (counts[[0, -1]] == 1)
    return "clipped" if any((synthetic == end).sum() >= _PILE for end in ends[is_limit]) else None
