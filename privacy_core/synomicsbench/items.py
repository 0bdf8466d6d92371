"""One configuration's outcome, with the methods and fields that Anonymeter's objects have for it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from privacy_core.attacks.outcome import NotMeasured, Outcome
from privacy_core.errors import InputError
from privacy_core.second_opinion.results import Tallies, Tally
from privacy_core.stats.estimators import present
from privacy_core.synomicsbench.rates import evaluation


def tally(outcome: Outcome | NotMeasured, guesses: int | None = None) -> Tallies | NotMeasured:
    """Singling out's baseline makes all its `guesses`, however few predicates the attack could make."""
    if isinstance(outcome, NotMeasured):
        return outcome
    assert outcome.baseline is not None
    sides = {"success": (outcome.real, outcome.predicates), "baseline": (outcome.baseline, guesses)}
    if not outcome.peer:
        sides["reference"] = outcome.reference, outcome.predicates
    tallies = {}
    for name, (values, tries) in sides.items():
        if not len(values := present(values)):
            return NotMeasured("No patient has the values that this attack needs.")
        tries = tries or len(values)
        tallies[name] = Tally(round(min(float(values.mean()), 1) * tries, 6), tries)
    return tallies


@dataclass(frozen=True)
class Item:
    """If it could not be measured, asking it anything raises InputError with the reason."""

    _tallies: Tallies | NotMeasured

    def results(self, confidence_level: float = 0.95) -> Any:
        """Anonymeter's `EvaluationResults`: the rates, and the counts behind them."""
        return evaluation(self._measured(), confidence_level)

    def risk(self, confidence_level: float = 0.95, baseline: bool = False) -> Any:
        """Anonymeter's `PrivacyRisk`: the success rate, the excess over a control, or the `baseline`'s rate."""
        return self.results(confidence_level).risk(baseline=baseline)

    def _measured(self) -> Tallies:
        if isinstance(self._tallies, NotMeasured):
            raise InputError(f"Not measured. {self._tallies.reason}")
        return self._tallies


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
