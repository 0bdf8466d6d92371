"""One configuration's outcome, with the methods and fields that Anonymeter's objects have for it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from privacy_core.attacks.outcome import NotMeasured, Outcome
from privacy_core.errors import InputError
from privacy_core.second_opinion.rates import evaluation
from privacy_core.stats.estimators import present


@dataclass(frozen=True)
class Tally:
    """Trials of the attack, its baseline and the control; and the wins of each."""

    trials: tuple[int, ...]
    real: float
    baseline: float
    control: float | None


def tally(outcome: Outcome | NotMeasured, guesses: int | None = None) -> Tally | NotMeasured:
    """Singling out's baseline makes all its `guesses`, however few predicates the attack could make."""
    if isinstance(outcome, NotMeasured):
        return outcome
    assert outcome.baseline is not None
    groups = [present(values) for values in (outcome.real, outcome.baseline, outcome.reference)]
    if not len(groups[0]) or not (outcome.peer or len(groups[2])):
        return NotMeasured("No patient has the values that this attack needs.")
    counted = outcome.predicates, guesses, outcome.predicates
    trials = tuple(count or len(group) for count, group in zip(counted, groups, strict=True))
    real, baseline, control = (
        round(min(float(group.mean()), 1) * count, 6) if len(group) else 0
        for group, count in zip(groups, trials, strict=True)
    )
    return Tally(trials, real, baseline, None if outcome.peer else control)


@dataclass(frozen=True)
class Item:
    """If it could not be measured, asking it anything raises InputError with the reason."""

    _tally: Tally | NotMeasured

    def results(self, confidence_level: float = 0.95) -> Any:
        """Anonymeter's `EvaluationResults`: the rates, and the counts behind them."""
        return evaluation(**vars(self._measured()), confidence=confidence_level)

    def risk(self, confidence_level: float = 0.95, baseline: bool = False) -> Any:
        """Anonymeter's `PrivacyRisk`: the success rate, the excess over a control, or the `baseline`'s rate."""
        return self.results(confidence_level).risk(baseline=baseline)

    def _measured(self) -> Tally:
        if isinstance(self._tally, NotMeasured):
            raise InputError(f"Not measured. {self._tally.reason}")
        return self._tally


@dataclass(frozen=True)
class SinglingOutItem(Item):
    _queries: Callable[[bool], list[Any]] = field(repr=False, compare=False)

    def queries(self, baseline: bool = False) -> list[Any]:
        """The predicates that singled a patient out, as polars expressions. They describe real patients."""
        self._measured()
        return self._queries(baseline)


@dataclass(frozen=True)
class LinkabilityItem(Item):
    _with_neighbours: Callable[[int], Item] = field(repr=False, compare=False)

    def results(self, confidence_level: float = 0.95, n_neighbors: int | None = None) -> Any:
        """With `n_neighbors`, the attack is run again for that many."""
        return Item.results(
            self if n_neighbors is None else self._with_neighbours(n_neighbors), confidence_level
        )

    def risk(
        self, confidence_level: float = 0.95, baseline: bool = False, n_neighbors: int | None = None
    ) -> Any:
        return self.results(confidence_level, n_neighbors).risk(baseline=baseline)


class InferenceItem(Item):
    """Also stands for its own `results()`, with their `attack_rate`, `baseline_rate`, `n_success` and the rest."""

    def risk(self, confidence_level: float = 0.95, baseline: bool = False) -> Any:
        """`risk(True)` asks for the baseline, as it does of `EvaluationResults`."""
        if isinstance(confidence_level, bool):
            return super().risk(baseline=confidence_level or baseline)
        return super().risk(confidence_level, baseline)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.results(), name)
