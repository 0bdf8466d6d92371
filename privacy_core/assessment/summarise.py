"""Per-patient details → the Assessment, which holds nothing about any one patient."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from platform import python_version

import numpy as np

from privacy_core.assessment.details import Details, GeneratorDetails, ReleaseDetails, category_groups
from privacy_core.assessment.facts import CohortFacts, Generator, LayerFacts
from privacy_core.assessment.result import Assessment
from privacy_core.assessment.steps import Steps
from privacy_core.attacks.outcome import Configuration, Outcome, Outcomes
from privacy_core.attacks.registry import COPY_CHECKS, INFERENCE, SCORED_ATTACKS
from privacy_core.privacy_models.assess import assess_models
from privacy_core.privacy_models.budget import audit_budget, compose_budgets
from privacy_core.privacy_models.results import BudgetAudit
from privacy_core.settings import Settings
from privacy_core.stats.clearance import Evidence
from privacy_core.stats.estimators import present
from privacy_core.stats.family import family_results, pooled
from privacy_core.stats.groups import SMALLEST_GROUP, Members, group_risks, headlines, leakiest_columns
from privacy_core.stats.ranking import differences, ranks
from privacy_core.stats.results import GeneSetRisk, GroupRisk, Result
from privacy_core.stats.score import anchors, privacy_score
from privacy_core.stats.verdict import judge
from privacy_core.study.model import Refusal, Study

OUTLIERS = "outliers"
_LIBRARIES = ("cohort-audit", "anonymeter", "numpy", "scipy", "numba", "pandas", "scikit-learn")


def summarise(study: Study, settings: Settings, details: Details, steps: Steps) -> Assessment:
    names = tuple(dict.fromkeys((*study.generators, *(refusal.generator for refusal in study.refused))))
    patients, warnings = study.people.count, list(details.warnings)
    held_out = study.holdout_people.count if study.holdout_people else 0
    found = {name: details.generator(name) for name in names}
    scores = {name: privacy_score(_scored(found[name]), name, patients, settings) for name in names}
    budgets = {name: _audit(study, settings, name, found[name]) for name in names}
    judgements = {name: judge(_evidence(study, name, found[name], budgets[name]), settings) for name in names}
    places = ranks(judgements, scores)

    def generator(name: str) -> Generator:
        releases, score, results = found[name].releases, scores[name], found[name].results
        together = pooled(results, settings.confidence)
        return Generator(
            name=name,
            **vars(judgements[name]),
            rank=places[name],
            reference_kind=found[name].reference.kind,
            replicates=tuple(each.release.label for each in releases),
            privacy_score=score and score.estimate,
            replicate_scores=score.replicates if score else (),
            unscored_attacks=score.unscored if score else SCORED_ATTACKS,
            results=tuple(results),
            pooled=together,
            stacked=tuple(found[name].stacked),
            remeasured=pooled(found[name].remeasured, settings.confidence),
            gene_sets=_gene_sets(settings, details, releases),
            groups=_saved_groups(study, settings, details, name, together),
            columns=leakiest_columns(together, [leak for each in releases for leak in each.reused]),
            budget=budgets[name],
        )

    generators = tuple(generator(name) for name in names)
    models = None
    with steps.step("Privacy models", warnings):
        if settings.privacy_models:
            models = assess_models(study, settings, holdout_usable=details.holdout_usable)
    models_trained = Counter(each.generator for each in study.releases)
    models_trained.update(refusal.generator for refusal in study.refused)
    # A copy in disguise is a leak, not a mismatch of scales to put right.
    unmasked = [
        each.release
        for each in details.releases
        if any(COPY_CHECKS[name].kind == "disguised_copy" for name, _ in each.copies or {})
    ]
    explained = {doubt for release in unmasked for doubt in release.doubts}
    copy_score, peer_score = anchors(details.as_copy, settings)
    return Assessment(
        settings=settings,
        cohort=CohortFacts(
            patients=patients,
            holdout_patients=held_out,
            genes=len(study.genes),
            clinical=study.clinical_names,
            holdout_usable=details.holdout_usable,
            holdout_objection=details.holdout_remark,
            copy_score=copy_score,
            peer_score=peer_score,
            anonymity=models and models.cohort,
            layers=tuple(
                LayerFacts(name=each.name, kind=each.kind, columns=len(each.places)) for each in study.layers
            ),
        ),
        warnings=(
            *(_left_out(refusal) for refusal in study.refused),
            *(warning for warning in study.warnings if warning not in explained),
            *warnings,
            *(failure for each in details.releases for failure in (*each.failures, *each.warnings)),
        ),
        generators=generators,
        differences=differences(judgements, scores, settings.confidence),
        privacy_models=models,
        total_budget=compose_budgets(settings.budgets, models_trained),
        versions=_versions(),
    )


def risks_by_group(
    study: Study, settings: Settings, details: Details, generator: str, results: Sequence[Result], column: str
) -> tuple[GroupRisk, ...]:
    """Each attack's headline within each group; inference also with the column itself as the secret."""
    outcomes = [each.outcomes for each in details.of(generator)]
    searched = Counter(result.attack for result in results if result.success and not result.further)
    configurations = {headline: searched[headline.attack] for headline in headlines(results)}
    as_secret = Configuration(INFERENCE.name, settings.proportions[-1], secret=column)
    if as_secret not in configurations and any(as_secret in each for each in outcomes):
        configurations[as_secret] = 1
    return group_risks(column, _groups(study, details, column), outcomes, configurations, settings)


def _groups(study: Study, details: Details, column: str) -> dict[str, Members]:
    if column in study.clinical_names:
        return category_groups(study, column, details.holdout_usable)
    return details.outliers


def _saved_groups(
    study: Study, settings: Settings, details: Details, generator: str, results: Sequence[Result]
) -> tuple[GroupRisk, ...]:
    """A label that few patients have is itself a patient's value, so small groups are saved without theirs."""
    saved: list[GroupRisk] = []
    for column in dict.fromkeys((OUTLIERS, *settings.subgroups)):
        groups = _groups(study, details, column)
        for risk in risks_by_group(study, settings, details, generator, results, column):
            if groups[risk.group][0].sum() < SMALLEST_GROUP and groups is not details.outliers:
                risk = risk.model_copy(update={"group": "Smaller groups"})
            saved.append(risk)
    return tuple(dict.fromkeys(saved))


def _held_out(study: Study, found: GeneratorDetails) -> int:
    return study.holdout_people.count if study.holdout_people and found.reference.kind == "holdout" else 0


def _evidence(study: Study, name: str, found: GeneratorDetails, budget: BudgetAudit | None) -> Evidence:
    releases = found.releases
    return Evidence(
        results=found.results,
        stacked=found.stacked,
        remeasured=found.remeasured,
        has_genes=bool(study.genes),
        outsiders_were_seen=found.reference.was_seen,
        objection=found.reference.remark if found.reference.spoils else None,
        copies=[each.copies for each in releases if each.copies is not None],
        patients=study.people.count,
        outsiders=study.people.count if found.reference.kind == "trials" else _held_out(study, found),
        in_trials=found.reference.kind == "trials",
        refuted_budget=budget.summary if budget and budget.refuted else None,
        unattacked=list(dict.fromkeys(name for each in releases for name in each.release.unattacked)),
        doubts=[doubt for each in releases for doubt in each.release.doubts],
        failures=[
            *(_left_out(refusal) for refusal in study.refused if refusal.generator == name),
            *(failure for each in releases for failure in each.failures),
        ],
    )


def _left_out(refusal: Refusal) -> str:
    return f"{refusal.label} was not assessed. {refusal.message}"


def _audit(study: Study, settings: Settings, name: str, found: GeneratorDetails) -> BudgetAudit | None:
    if name not in settings.budgets:
        return None
    outcomes = [each.outcomes for each in found.releases]
    scores = [
        (present(outcome.real), present(outcome.reference))
        # Replicates of separately trained models may together spend more than one budget.
        for replicate in ((*outcomes, found.stack) if settings.budgets[name].one_model else outcomes)
        for configuration, outcome in replicate.items()
        if isinstance(outcome, Outcome) and outcome.kind == "scores" and not (outcome.peer or outcome.paired)
        if configuration.proportion == settings.proportions[-1]
    ]
    return audit_budget(
        settings.budgets[name],
        scores,
        patients=study.people.count,
        replicates=len(outcomes),
        holdout_patients=_held_out(study, found),
        confidence=settings.confidence,
        most_samples=int(np.bincount(study.people.units).max()),
    )


def _scored(found: GeneratorDetails) -> list[Outcomes]:
    """For each replicate, on all layers together."""
    replicates = [each.scored or each.outcomes for each in found.releases]
    return [{key: outcome for key, outcome in each.items() if key.layer is None} for each in replicates]


def _gene_sets(
    settings: Settings, details: Details, releases: Sequence[ReleaseDetails]
) -> tuple[GeneSetRisk, ...]:
    risks = []
    for name, genes in settings.gene_sets.items():
        results = family_results([each.gene_sets.get(name, {}) for each in releases], settings)
        sizes = {"genes_listed": len(genes), "genes_found": details.genes_found[name]}
        risks.append(GeneSetRisk(name=name, **sizes, results=pooled(results, settings.confidence)))
    return tuple(risks)


@cache
def _versions() -> dict[str, str]:
    versions = {"python": python_version()}
    for library in _LIBRARIES:
        try:
            versions[library] = version(library)
        except PackageNotFoundError:  # run from a checkout that was never installed
            versions[library] = "not installed"
    return versions
