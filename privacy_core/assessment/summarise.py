"""Turns the details into the Assessment, which holds nothing about any one patient."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from itertools import compress
from platform import python_version

import numpy as np

from privacy_core.assessment.details import Details, GeneratorDetails, left_out
from privacy_core.assessment.facts import CohortFacts, Generator, LayerFacts
from privacy_core.assessment.result import Assessment
from privacy_core.assessment.steps import Steps
from privacy_core.attacks.inputs.cohort import gene_set_places
from privacy_core.attacks.outcome import Configuration, Outcomes
from privacy_core.attacks.registry import COPY_CHECKS, INFERENCE, SCORED_ATTACKS
from privacy_core.privacy_models.assess import assess_models
from privacy_core.privacy_models.budget import compose_budgets
from privacy_core.settings import Settings
from privacy_core.stats.estimators import present
from privacy_core.stats.family import family_results, pooled
from privacy_core.stats.groups import SMALLEST_GROUP, Members, group_risks, headlines, leakiest_columns
from privacy_core.stats.ranking import differences, ranks
from privacy_core.stats.results import GeneSetRisk, GroupRisk, Judgement, Result
from privacy_core.stats.score import Score, anchors, privacy_score
from privacy_core.stats.verdict import judge
from privacy_core.study.model import Study, first_samples

OUTLIERS = "outliers"
_LIBRARIES = ("cohort-audit", "anonymeter", "numpy", "scipy", "numba", "pandas", "scikit-learn")


def summarise(study: Study, settings: Settings, details: Details, steps: Steps) -> Assessment:
    generators, warnings = details.generators, list(details.warnings)
    scores = {
        name: privacy_score(_scored(each), name, study.people.count, settings)
        for name, each in generators.items()
    }
    judgements = {name: judge(each.evidence, settings) for name, each in generators.items()}
    places = ranks(judgements, scores)
    models = None
    with steps.step("Privacy models", warnings):
        if settings.privacy_models:
            models = assess_models(study, settings, holdout_usable=details.holdout.usable)
    models_trained = Counter(each.generator for each in study.releases)
    models_trained.update(refusal.generator for refusal in study.refused)
    releases = [release for each in generators.values() for release in each.releases]
    # A copy in disguise is a leak, not a mismatch of scales to put right.
    unmasked = (
        each for each in releases for name, _ in each.copies if COPY_CHECKS[name].kind == "disguised_copy"
    )
    explained = {doubt for each in unmasked for doubt in each.release.doubts}
    copy_score, peer_score = anchors(details.as_copy, settings)
    return Assessment(
        settings=settings,
        cohort=CohortFacts(
            patients=study.people.count,
            holdout_patients=study.holdout_people.count if study.holdout_people else 0,
            genes=len(study.genes),
            clinical=study.clinical_names,
            holdout_usable=details.holdout.usable,
            holdout_objection=details.holdout.remark,
            copy_score=copy_score,
            peer_score=peer_score,
            anonymity=models and models.cohort,
            layers=tuple(
                LayerFacts(name=each.name, kind=each.kind, columns=len(each.places)) for each in study.layers
            ),
        ),
        warnings=(
            *map(left_out, study.refused),
            *(warning for warning in study.warnings if warning not in explained),
            *warnings,
            *(failure for each in releases for failure in (*each.failures, *each.warnings)),
        ),
        generators=tuple(
            _generator(details, judgements[name], scores[name], places[name]) for name in generators
        ),
        differences=differences(judgements, scores, settings.confidence),
        privacy_models=models,
        total_budget=compose_budgets(settings.budgets, models_trained),
        versions=_versions(),
    )


def _generator(details: Details, judgement: Judgement, score: Score | None, rank: int) -> Generator:
    found = details.generators[judgement.name]
    results, confidence = (
        [each for each in found.results if each.replicate is not None],
        found.settings.confidence,
    )
    together = pooled(results, confidence)
    retested = [each.established for each in found.remeasured if each.adjusted_p_value is not None]
    return Generator(
        **dict(judgement),
        rank=rank,
        reference_kind=found.reference.kind,
        replicates=tuple(each.release.label for each in found.releases),
        privacy_score=score and score.estimate,
        replicate_scores=score.replicates if score else (),
        unscored_attacks=score.unscored if score else SCORED_ATTACKS,
        results=tuple(results),
        pooled=together,
        stacked=tuple(each for each in found.results if each.replicate is None),
        remeasured=pooled(found.remeasured, confidence),
        survives_remeasuring=any(retested) if retested else None,
        gene_sets=tuple(_gene_sets(found)),
        groups=tuple(dict.fromkeys(_saved_groups(details, found, together))),
        columns=leakiest_columns(together, [leak for each in found.releases for leak in each.reused]),
        budget=found.budget,
    )


def risks_by_group(
    details: Details, found: GeneratorDetails, results: Sequence[Result], column: str
) -> tuple[GroupRisk, ...]:
    """Each attack's headline within each group; inference also with the column itself as the secret."""
    outcomes, groups = [each.outcomes for each in found.releases], _categories(found.study, column)
    searched = Counter(result.attack for result in results if result.success and not result.further)
    configurations = {headline: searched[headline.attack] for headline in headlines(results)}
    as_secret = Configuration(INFERENCE.name, found.settings.proportions[-1], secret=column)
    if groups and any(as_secret in each for each in outcomes):
        configurations.setdefault(as_secret, 1)
    return group_risks(column, groups or details.outliers, outcomes, configurations, found.settings)


def _categories(study: Study, column: str) -> dict[str, Members]:
    """The patients with each label, by their first sample. Empty if there is no such category."""
    if column not in compress(study.clinical_names, study.is_category):
        return {}
    place = study.clinical_names.index(column)
    real, held_out = (
        table.clinical[place, first_samples(people.units)] if table and people else np.empty(0)
        for table, people in ((study.real, study.people), (study.holdout, study.holdout_people))
    )
    labels = study.clinical[place].labels
    groups = {labels[int(code)]: (real == code, held_out == code) for code in np.unique(present(real))}
    return groups | ({"(not recorded)": (np.isnan(real), np.isnan(held_out))} if np.isnan(real).any() else {})


def _saved_groups(
    details: Details, found: GeneratorDetails, results: Sequence[Result]
) -> Iterator[GroupRisk]:
    """A label that few patients have is itself a patient's value, so small groups are saved without theirs."""
    for column in dict.fromkeys((OUTLIERS, *found.settings.subgroups)):
        groups = _categories(found.study, column)
        for risk in risks_by_group(details, found, results, column):
            is_small = groups and groups[risk.group][0].sum() < SMALLEST_GROUP
            yield risk.model_copy(update={"group": "Smaller groups"}) if is_small else risk


def _scored(found: GeneratorDetails) -> list[Outcomes]:
    """The outcomes for the Privacy Score: each replicate's, on all layers together."""
    replicates = [each.scored or each.outcomes for each in found.releases]
    return [{key: outcome for key, outcome in each.items() if key.layer is None} for each in replicates]


def _gene_sets(found: GeneratorDetails) -> Iterator[GeneSetRisk]:
    settings = found.settings
    for name, places in gene_set_places(found.study, settings).items():
        results = family_results([each.gene_sets.get(name, {}) for each in found.releases], settings)
        sizes = {"genes_listed": len(settings.gene_sets[name]), "genes_found": len(places)}
        yield GeneSetRisk(name=name, **sizes, results=pooled(results, settings.confidence))


@cache
def _versions() -> dict[str, str]:
    versions = {"python": python_version()}
    for library in _LIBRARIES:
        try:
            versions[library] = version(library)
        except PackageNotFoundError:  # run from a checkout that was never installed
            versions[library] = "not installed"
    return versions
