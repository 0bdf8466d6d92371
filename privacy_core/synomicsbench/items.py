"""One configuration's outcome, with the methods and fields that Anonymeter's objects have for it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from privacy_core.attacks.outcome import NotMeasured, Outcome
from privacy_core.errors import InputError
from privacy_core.second_opinion.internals import why_absent
from privacy_core.stats.estimators import present
from privacy_core.synomicsbench import rates

# As `EvaluationResults` takes them: all the tries, and then the wins of the attack, its baseline and any control.
Counts = tuple[tuple[int, ...], float, float, float | None]


def counts_of(outcome: Outcome | NotMeasured, guesses: int | None = None) -> Counts | NotMeasured:
    """Singling out's baseline makes all its `guesses`, however few predicates the attack could make."""
    if isinstance(outcome, NotMeasured):
        return outcome
    assert outcome.baseline is not None
    control, tries, wins = outcome.real if outcome.peer else outcome.reference, [], []
    for side, made in (
        (outcome.real, outcome.predicates),
        (outcome.baseline, guesses),
        (control, outcome.predicates),
    ):
        if not len(values := present(side)):
            return NotMeasured("No patient has the values that this attack needs.")
        tries.append(made or len(values))
        wins.append(round(min(float(values.mean()), 1) * tries[-1], 6))
    return tuple(tries), wins[0], wins[1], None if outcome.peer else wins[2]


@dataclass(frozen=True)
class Item:
    """If it could not be measured, asking it anything raises InputError with the reason."""

    _counts: Counts | NotMeasured

    def results(self, confidence_level: float = 0.95) -> Any:
        """Anonymeter's `EvaluationResults`, or without it a stand-in: the rates, and the counts behind them."""
        home = rates if why_absent() else import_module("anonymeter.stats.confidence")
        return home.EvaluationResults(*self._measured(), confidence_level)

    def risk(self, confidence_level: float = 0.95, baseline: bool = False) -> Any:
        """Anonymeter's `PrivacyRisk`: the success rate, the excess over a control, or the `baseline`'s rate."""
        return self.results(confidence_level).risk(baseline=baseline)

    def _measured(self) -> Counts:
        if isinstance(self._counts, NotMeasured):
            raise InputError(f"Not measured. {self._counts.reason}")
        return self._counts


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
        item = self if n_neighbors is None else self._with_neighbours(n_neighbors)
        return Item.results(item, confidence_level)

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
