"""What a generator's files hold, and the habits of the generator that show in them. No value is kept."""

from collections.abc import Sequence

import numpy as np

from privacy_core.study.model import Release, Study, ValueKind
from privacy_core.usefulness.features import CANDIDATE_GENES, held_columns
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
    masks = zip(*(held_columns(each.table) for each in releases), strict=True)
    clinical, genes = (np.any(each, axis=0) for each in masks)
    held = np.flatnonzero(genes)
    checked = held[:: max(-(-len(held) // CANDIDATE_GENES), 1)]
    habits: dict[str, dict[str, None]] = {"resampled": {}, "clipped": {}}
    for release in releases:
        real, table = release.real, release.table
        columns = [
            *(
                (study.clinical_names[at], real.clinical[at], table.clinical[at])
                for at in np.flatnonzero(~study.is_category)
            ),
            *((study.genes[at], real.genes[at], table.genes[at]) for at in checked),
        ]
        for name, theirs, ours in columns:
            if habit := _habit(theirs[~np.isnan(theirs)], ours[~np.isnan(ours)]):
                habits[habit][name] = None
    return ReleaseFacts(
        rows=tuple(len(each.source_rows) for each in releases),
        clinical=tuple(study.clinical_names[at] for at in np.flatnonzero(clinical)),
        layers=tuple(
            LayerFacts(name=layer.name, kind=layer.kind, columns=count)
            for layer in study.layers
            if (count := int(genes[layer.places].sum()))
        ),
        resampled=tuple(habits["resampled"]),
        clipped=tuple(habits["clipped"]),
    )


def _habit(real: Array, synthetic: Array) -> str | None:
    values, counts = np.unique(real, return_counts=True)
    if not len(synthetic) or len(values) < max(_DISTINCT * len(real), _PILE):
        return None
    if len(used := np.unique(synthetic)) >= _PILE and np.isin(used, values).mean() >= _RESAMPLED:
        return "resampled"
    # An extreme that several patients share is a natural limit, such as zero.
    ends = [
        end
        for end, reached in ((0, synthetic.min()), (-1, synthetic.max()))
        if reached == values[end] and counts[end] == 1
    ]
    return "clipped" if any((synthetic == values[end]).sum() >= _PILE for end in ends) else None
