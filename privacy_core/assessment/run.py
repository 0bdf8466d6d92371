"""From a Study to a finished Run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from privacy_core.assessment.cost import require_room
from privacy_core.assessment.details import Details, GeneratorDetails
from privacy_core.assessment.history import first_attempt
from privacy_core.assessment.measure import bare_outcomes, measure, steps_needed
from privacy_core.assessment.patients import beside_nearest, completed, exposure
from privacy_core.assessment.redaction import redacted
from privacy_core.assessment.result import Assessment, InputFile
from privacy_core.assessment.steps import Progress, Steps, no_progress
from privacy_core.assessment.summarise import OUTLIERS, risks_by_group, summarise
from privacy_core.attacks.inference.learned import estimators_for
from privacy_core.attacks.registry import SCORED_ATTACKS
from privacy_core.errors import InputError, name_list
from privacy_core.memory import reserving_memory
from privacy_core.second_opinion.opinion import second_opinion
from privacy_core.settings import Settings
from privacy_core.stats.family import family_results
from privacy_core.stats.results import GroupRisk, Result
from privacy_core.stats.verdict import strongest_membership
from privacy_core.study.build import build_study
from privacy_core.study.model import Study
from privacy_core.usefulness.contents import describe_files
from privacy_core.usefulness.fidelity import Projection, mean_fidelity, measure_fidelity, project
from privacy_core.values import Array

# They change no attack, so `Run.with_usefulness` can follow them.
USEFULNESS_SETTINGS = ("outcome", "survival_time", "survival_event", "contrast")


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """An assessment with what it knows about single patients, which is confidential and never saved."""

    assessment: Assessment
    study: Study
    details: Details

    def with_usefulness(self, settings: Settings) -> "Run":
        """This run, with usefulness measured for the outcome and survival columns of `settings`.

        No attack runs again, so it is no new attempt. Raises InputError if one is not a clinical column.
        """
        chosen = {name: getattr(settings, name) for name in USEFULNESS_SETTINGS}
        if unknown := [name for name in chosen.values() if name and name not in self.study.clinical_names]:
            raise InputError(f"The cohort had no clinical column {name_list(unknown)} when the attacks ran.")
        settings = self.assessment.settings.model_copy(update=chosen)
        if settings == self.assessment.settings:
            return self
        changed = self.assessment.model_copy(update={"settings": settings})
        with threadpool_limits(1, user_api="blas"):
            measured = _with_usefulness(changed, self.study, self.details, Steps(no_progress, 1))
        return replace(self, assessment=redacted(measured, self.study))

    def exposed_patients(self, generator: str) -> pd.DataFrame:
        """Every patient, most exposed first. The index is what `beside_nearest` takes."""
        return exposure(self._found(generator), self.assessment.generator(generator).pooled)

    def beside_nearest(self, generator: str, patient: int) -> pd.DataFrame:
        """One patient's values beside those of the synthetic row that matches them, and of an unrelated patient."""
        return beside_nearest(self._found(generator), patient)

    def completed(self, generator: str, patient: int) -> pd.DataFrame | None:
        """One patient's true values beside those recovered from some of their genes, and the same for an outsider.

        None where completion did not run, as in a table without genes.
        """
        return completed(self._found(generator), patient)

    def risk_by_group(self, generator: str, column: str = OUTLIERS) -> tuple[GroupRisk, ...]:
        """Within each value of a clinical category; by default, outliers against the rest."""
        categories = [each.name for each in self.study.clinical if each.kind == "category"]
        if column not in (OUTLIERS, *categories):
            raise InputError(f"{column} is not one of the clinical categories: {name_list(categories)}.")
        results = self.assessment.generator(generator).pooled
        return risks_by_group(self.details, self._found(generator), results, column)

    def projection(self, generator: str) -> Projection | None:
        """Real patients and the first replicate's rows on the cohort's two main components."""
        releases = self._found(generator).releases
        return project(self.study, releases[0].release, self.assessment.settings.seed) if releases else None

    def membership_scores(self, generator: str) -> tuple[Array, Array] | None:
        """The real and the held-out patients' scores by the strongest membership attacker; None without a leak."""
        found = self._found(generator)
        best = strongest_membership(found.results)
        outcome = found.outcome_behind(best) if best and best.recognised else None
        return (outcome.real, outcome.reference) if outcome else None

    def _found(self, generator: str) -> GeneratorDetails:
        """By its place, since a name that quotes a patient is not in the assessment."""
        place = self.assessment.generators.index(self.assessment.generator(generator))
        return [*self.details.generators.values()][place]


def run_study(
    study: Study,
    settings: Settings,
    *,
    progress: Progress = no_progress,
    inputs: Sequence[InputFile] = (),
    warnings: Sequence[str] = (),
    simulated: bool = False,
    inference_model: Any = None,
) -> Run:
    """Attacks every release and gives the verdicts. `progress` is called often, and may raise Cancelled."""
    model = settings.inference_model if inference_model is None else inference_model
    estimators = [] if model is None else estimators_for(model, settings.seed)
    steps = Steps(progress, steps_needed(study, settings) + len(study.releases) + 1)
    # Our own threads use the cores. BLAS threads would fight them, and sum in an order that depends on their number.
    with reserving_memory(), threadpool_limits(1, user_api="blas"):
        require_room(study, settings)
        details = measure(study, settings, steps, estimators)
        assessment = _with_usefulness(summarise(study, settings, details, steps), study, details, steps)
    described = {
        "inputs": tuple(inputs),
        "warnings": (*warnings, *assessment.warnings),
        "simulated": simulated,
    }
    run = Run(redacted(first_attempt(assessment.model_copy(update=described), study), study), study, details)
    return run if settings.anonymeter == "off" else add_second_opinion(run, settings.anonymeter, progress)


def _with_usefulness(assessment: Assessment, study: Study, details: Details, steps: Steps) -> Assessment:
    """Adds what each generator's files hold, and what they are good for."""
    warnings, generators = list(assessment.warnings), []
    for generator, attacked in zip(assessment.generators, details.generators.values(), strict=True):
        releases, measured = [each.release for each in attacked.releases], []
        for release in releases:
            with steps.step(f"{release.label}: usefulness", warnings):
                if assessment.settings.fidelity:
                    measured.append(measure_fidelity(study, release, assessment.settings))
        found = {
            "fidelity": mean_fidelity(measured) if measured else None,
            "contents": generator.contents or (describe_files(study, releases) if releases else None),
        }
        generators.append(generator.model_copy(update=found))
    return assessment.model_copy(update={"generators": tuple(generators), "warnings": tuple(warnings)})


def add_second_opinion(run: Run, mode: Literal["slice", "full"], progress: Progress = no_progress) -> Run:
    settings = run.assessment.settings.model_copy(update={"anonymeter": mode})
    study = run.study if run.details.holdout.usable else _without_holdout(run.study)
    opinion, warnings = None, list(run.assessment.warnings)
    with Steps(progress, 1).step("Anonymeter's second opinion", warnings):
        opinion = second_opinion(study, settings, _classic_results, progress)
    update = {"settings": settings, "second_opinion": opinion, "warnings": tuple(warnings)}
    return replace(run, assessment=run.assessment.model_copy(update=update))


def _classic_results(study: Study, settings: Settings) -> dict[str, list[Result]]:
    outcomes = bare_outcomes(study, settings, SCORED_ATTACKS)
    return {name: family_results(replicates, settings) for name, replicates in outcomes.items()}


def _without_holdout(study: Study) -> Study:
    releases = tuple(replace(release, holdout=None) for release in study.releases)
    return replace(study, holdout=None, holdout_people=None, releases=releases)


def warm_up() -> None:
    """Assesses a tiny table. The few kernels that only large tables need compile during the first such run."""
    rng = np.random.default_rng(0)
    settings = Settings(predicates=10, max_attempts=100, proportions=(1.0,), widths=(2,))
    real, release = (pd.DataFrame(rng.normal(size=(20, 64))).add_prefix("c") for _ in range(2))
    study = build_study(real, [("", "warm-up", release)], clinical=list(real.columns[:4]), settings=settings)
    run_study(study, settings)
