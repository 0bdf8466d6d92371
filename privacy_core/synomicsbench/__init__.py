"""SynOmicsBench's privacy functions, under their own names and arguments, computed by our attacks.

`ori` is the cohort, `syns` the releases by name, and `control` a holdout. Columns are given by name or position.
Each function raises InputError for tables or arguments that cannot be used.
"""

import pickle
from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike, fspath
from typing import Any

import pandas as pd

from privacy_core.assessment.loading import labelled
from privacy_core.assessment.measure import bare_outcomes
from privacy_core.assessment.steps import logger
from privacy_core.attacks.file_search.search import FileSearch
from privacy_core.attacks.outcome import Configuration, NotMeasured, Outcomes
from privacy_core.attacks.registry import INFERENCE, LINKABILITY, MULTIVARIATE, UNIVARIATE
from privacy_core.errors import InputError, name_list
from privacy_core.files import write_atomically
from privacy_core.settings import Settings
from privacy_core.study.build import build_study
from privacy_core.study.model import Study
from privacy_core.study.sheet import apply_missing_indicators
from privacy_core.synomicsbench.items import InferenceItem, Item, LinkabilityItem, SinglingOutItem, counts_of
from privacy_core.synomicsbench.queries import successful_queries

__all__ = [
    "eval_inference_genes_clinical",
    "eval_linkability_genes_clinical",
    "eval_singling_out_multivariate",
    "eval_singling_out_univariate",
    "post_masking",
]

_Columns = Sequence[str | int]
_Releases = Mapping[str, pd.DataFrame]


def eval_singling_out_univariate(
    ori: pd.DataFrame,
    syns: _Releases,
    n_attacks: int = 10_000,
    max_attempts: int = 1_000_000,
    proportions: Sequence[float] = (0.25, 0.5, 0.75, 1.0),
    seed: int = 42,
    control: pd.DataFrame | None = None,
) -> dict[str, list[SinglingOutItem]]:
    """For each release, an item a proportion of the columns."""
    fields = {"predicates": n_attacks, "max_attempts": max_attempts, "proportions": proportions, "seed": seed}
    shares = [Configuration(UNIVARIATE.name, share) for share in proportions]
    return _single_out(ori, syns, control, fields, shares)


def eval_singling_out_multivariate(
    ori: pd.DataFrame,
    syns: _Releases,
    n_cols_list: Sequence[int] = (2, 3, 5, 7, 10, 20, 50),
    n_attacks: int = 10_000,
    max_attempts: int = 1_000_000,
    seed: int = 42,
    control: pd.DataFrame | None = None,
) -> dict[str, list[SinglingOutItem]]:
    """For each release, an item a width."""
    fields = {"predicates": n_attacks, "max_attempts": max_attempts, "widths": n_cols_list, "seed": seed}
    widths = [Configuration(MULTIVARIATE.name, width=width) for width in n_cols_list]
    return _single_out(ori, syns, control, fields, widths)


def eval_linkability_genes_clinical(
    ori: pd.DataFrame,
    syns: _Releases,
    clinical_cols: _Columns,
    transcriptomic_cols: _Columns | None = None,
    n_neighbors: int = 1,
    proportions: Sequence[float] = (0.25, 0.5, 0.75, 1.0),
    seed: int = 42,
    control: pd.DataFrame | None = None,
) -> dict[str, list[LinkabilityItem]]:
    """For each release, an item a proportion of the genes."""
    clinical = _names(ori, clinical_cols)
    fields = {"neighbours": n_neighbors, "proportions": proportions, "seed": seed}
    study, settings = _study(ori, syns, control, fields, clinical, transcriptomic_cols)
    found = _run(LINKABILITY.name, study, settings)

    def item(name: str, share: float) -> LinkabilityItem:
        each = Configuration(LINKABILITY.name, share)
        return LinkabilityItem(counts_of(found[name][each]), partial(_relinked, study, settings, name, each))

    return {name: [item(str(name), share) for share in proportions] for name in syns}


def eval_inference_genes_clinical(
    ori: pd.DataFrame,
    syns: _Releases,
    clinical_cols: _Columns,
    transcriptomic_cols: _Columns | None = None,
    control: pd.DataFrame | str | PathLike[str] | None = None,
    save_path: str | PathLike[str] | None = None,
) -> dict[str, list[tuple[str, InferenceItem | dict[str, str]]]]:
    """For each release, each clinical column as the secret, with an item or an error. A guess must match exactly.

    The result, which holds only counts, is pickled to `save_path`. That may also stand fifth, as in SynOmicsBench.
    """
    if isinstance(control, str | PathLike):
        control, save_path = None, control
    clinical = _names(ori, clinical_cols)
    fields = {"proportions": (1.0,), "number_tolerance": 0, "date_tolerance": 0}
    found = _run(INFERENCE.name, *_study(ori, syns, control, fields, clinical, transcriptomic_cols))

    def item(outcomes: Outcomes, secret: str) -> InferenceItem | dict[str, str]:
        configuration = Configuration(INFERENCE.name, 1.0, secret=secret)
        counts = counts_of(outcomes.get(configuration, NotMeasured("It is an identifier.")))
        return {"error": counts.reason} if isinstance(counts, NotMeasured) else InferenceItem(counts)

    results = {name: [(secret, item(found[str(name)], secret)) for secret in clinical] for name in syns}
    if save_path is not None:
        write_atomically(fspath(save_path), pickle.dumps(results))
    return results


def post_masking(data: pd.DataFrame) -> pd.DataFrame:
    """Blanks column X where `missingindicator_X` is 1, and drops the indicators."""
    return apply_missing_indicators(data)


def _names(ori: pd.DataFrame, columns: _Columns) -> list[str]:
    count = ori.shape[1]
    unknown = [c for c in columns if c not in ori.columns and (isinstance(c, str) or not -count <= c < count)]
    if unknown:
        raise InputError(f"ori has no such columns: {name_list(unknown)}.")
    return [str(column if column in ori.columns else ori.columns[column]) for column in columns]


def _study(
    ori: pd.DataFrame,
    syns: _Releases,
    control: pd.DataFrame | None,
    fields: dict[str, Any],
    clinical: list[str] | None = None,
    gene_cols: _Columns | None = None,
) -> tuple[Study, Settings]:
    """`fields` are of the settings. Where the genes are named too, all other columns are ignored."""
    roles = {}
    if clinical is not None and gene_cols is not None:
        genes = _names(ori, gene_cols)
        if both := sorted(set(clinical) & set(genes)):
            raise InputError(
                f"These columns are given as both clinical and transcriptomic: {name_list(both)}."
            )
        others = set(map(str, ori.columns)).difference(clinical)
        roles = dict.fromkeys(others, "ignore") | dict.fromkeys(genes, "transcriptomic")
    settings = Settings(**fields | {"roles": roles})
    study = build_study(
        ori, labelled(syns), holdout=control, clinical=clinical, settings=settings, searcher=FileSearch
    )
    if study.refused:
        raise InputError(study.refused[0].message)
    for warning in study.warnings:
        logger.warning("%s", warning)
    return study, settings


def _run(attack: str, study: Study, settings: Settings) -> dict[str, Outcomes]:
    return {name: outcomes[0] for name, outcomes in bare_outcomes(study, settings, [attack]).items()}


def _single_out(
    ori: pd.DataFrame,
    syns: _Releases,
    control: pd.DataFrame | None,
    fields: dict[str, Any],
    configurations: list[Configuration],
) -> dict[str, list[SinglingOutItem]]:
    study, settings = _study(ori, syns, control, fields)
    found, real = _run(configurations[0].attack, study, settings), post_masking(ori)
    releases = {release.generator: release for release in reversed(study.releases)}

    def item(name: str, each: Configuration) -> SinglingOutItem:
        queries = partial(successful_queries, real, study, releases[name], settings, each)
        return SinglingOutItem(counts_of(found[name][each], settings.predicates), queries)

    return {name: [item(str(name), each) for each in configurations] for name in syns}


def _relinked(
    study: Study, settings: Settings, name: str, configuration: Configuration, neighbours: int
) -> Item:
    settings = Settings(**{**dict(settings), "neighbours": neighbours})
    return Item(counts_of(_run(LINKABILITY.name, study, settings)[name][configuration]))
