"""Inference by a scikit-learn model that the attacker trains on the release."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from privacy_core.attacks.inference.guessing import is_right, obstacle_to, random_guess, secrets
from privacy_core.attacks.inference.nearest_row import SPEC
from privacy_core.attacks.inputs.cohort import Cohort
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.inputs.scales import standard_scores
from privacy_core.attacks.outcome import Configuration, NotMeasured, Outcomes
from privacy_core.attacks.spec import Spec
from privacy_core.errors import InputError
from privacy_core.parallel import beat
from privacy_core.study.model import Table
from privacy_core.values import Array

_PEER_FOLDS = 5
_MOST_LABELS = 50

LEARNED = Spec(
    name="learned",
    title="A learned model",
    sentence="The attacker knows part of a patient's record, and wins by guessing another clinical fact from a "
    "model trained on the release.",
    holds=SPEC.holds,
    leak_kind=SPEC.leak_kind,
    finding=SPEC.finding,
    cause=SPEC.cause,
    advice=SPEC.advice,
)


def estimators_for(choice: Any, seed: int) -> list[Any]:
    """The estimators meant by a name from the settings, an estimator, or a list of estimators."""
    from sklearn.base import is_classifier, is_regressor
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
    from sklearn.linear_model import Ridge, RidgeClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    if choice == "linear":
        return [make_pipeline(StandardScaler(), model) for model in (RidgeClassifier(), Ridge())]
    if choice == "random_forest":
        forests = (RandomForestClassifier, RandomForestRegressor)
        return [forest(50, max_features="sqrt", random_state=seed % 2**32) for forest in forests]
    given = list(choice) if isinstance(choice, list | tuple) else [choice]
    if not all(
        hasattr(model, "get_params") and (is_classifier(model) or is_regressor(model)) for model in given
    ):
        raise InputError("inference_model must be a scikit-learn classifier or regressor, or a list of both.")
    return given


def attack(encounter: Encounter, estimators: Sequence[Any]) -> Outcomes:
    """At the largest proportion. A classifier guesses categories, a regressor numbers and dates."""
    from sklearn.base import is_classifier

    cohort = encounter.cohort
    outcomes: Outcomes = {}
    for name, column in secrets(cohort).items():
        configuration = Configuration(SPEC.name, cohort.settings.proportions[-1], None, name, LEARNED.name)
        category = cohort.study.clinical[column].kind == "category"
        fitting = [model for model in estimators if is_classifier(model) == category]
        if obstacle := obstacle_to(cohort, column):
            outcomes[configuration] = obstacle
        elif not fitting:
            outcomes[configuration] = NotMeasured(
                f"No {'classifier' if category else 'regressor'} was given."
            )
        else:
            baseline = random_guess(encounter.pool, column)
            outcomes[configuration] = encounter.compare("wins", partial(_play, fitting[0], column), baseline)
    return outcomes


def _play(estimator: Any, column: int, pool: Pool) -> Array:
    return pool.memo.once(("learned", column), lambda: _guess(estimator, column, pool))


def _guess(estimator: Any, column: int, pool: Pool) -> Array:
    from sklearn.base import clone

    cohort = pool.cohort
    truth, answers = cohort.targets.clinical[column], pool.table.clinical[column]
    questions = cohort.memo.once("features", lambda: _features(cohort, cohort.targets))
    examples = pool.memo.once("features", lambda: _features(cohort, pool.table))
    guesses = np.full(len(truth), np.nan)
    for fold in range(1 if pool.units is None else _PEER_FOLDS):
        beat()
        taught, asked = ~np.isnan(answers), np.ones(len(truth), bool)
        if pool.units is not None:
            taught &= pool.units % _PEER_FOLDS != fold
            asked = cohort.units % _PEER_FOLDS == fold
        if len(np.unique(answers[taught])) > 1:
            with warnings.catch_warnings(action="ignore"):
                model = _seeded(clone(estimator), cohort.settings.seed).fit(examples[taught], answers[taught])
                guesses[asked] = model.predict(questions[asked])
        elif taught.any():
            guesses[asked] = answers[taught][0]
    return np.where(np.isnan(truth), np.nan, is_right(cohort, column, guesses, truth))


def _seeded(model: Any, seed: int) -> Any:
    unset = [
        key for key, value in model.get_params().items() if key.endswith("random_state") and value is None
    ]
    return model.set_params(**dict.fromkeys(unset, seed % 2**32))


def _features(cohort: Cohort, table: Table) -> Array:
    """Rows × standardised known columns, with a category as an indicator for each of its labels."""
    part = cohort.known
    columns, matrix = part.held, part.of(table)
    category = cohort.study.is_category[columns] if part.block == "clinical" else np.zeros(len(columns), bool)
    features = [standard_scores(cohort, table, columns[~category], logs=False)]
    for column in columns[category]:
        labels = min(len(cohort.study.clinical[column].labels), _MOST_LABELS)
        features.append(matrix[column] == np.arange(labels)[:, None])
    return np.vstack(features).T.astype(np.float32)
