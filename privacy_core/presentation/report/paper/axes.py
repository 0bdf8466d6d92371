"""One axis of a Plotly figure: its range, its ticks, and where a value falls on the page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from privacy_core.presentation.charts.exhibits import Spec


@dataclass
class Axis:
    spec: Spec
    values: Sequence[float]  # all that is drawn along it
    start: float = 0  # on the page
    end: float = 1

    def __post_init__(self) -> None:
        scaled = [self._scaled(value) for value in (*self.values, *self.spec.get("tickvals", ()))] or [0, 1]
        low, high = min(scaled), max(scaled)
        room = 0.06 * (high - low or 1)
        from_zero = self.spec.get("rangemode") == "tozero" and low >= 0
        ends: Sequence[float] = self.spec.get("range") or (0 if from_zero else low - room, high + room)
        self.low, self.high = ends

    @property
    def title(self) -> str:
        return str(self.spec.get("title", {}).get("text", ""))

    def at(self, value: float) -> float:
        return self.at_scaled(self._scaled(value))

    def at_scaled(self, scaled: float) -> float:
        """On a logarithmic axis, Plotly places ranges and annotations by their logarithms."""
        return self.at_share((scaled - self.low) / (self.high - self.low or 1))

    def at_share(self, share: float) -> float:
        return self.start + share * (self.end - self.start)

    def ticks(self) -> list[tuple[float, str]]:
        if self.spec.get("visible") is False or self.spec.get("showticklabels") is False:
            return []
        values = self.spec.get("tickvals") or self._round_values()
        form = self.spec.get("tickformat", ",g").replace("~", "").replace("d", ".0f")
        texts = self.spec.get("ticktext") or [format(value + 0, form) for value in values]
        low, high = sorted((self.low, self.high))
        return [tick for tick in zip(values, texts, strict=True) if low <= self._scaled(tick[0]) <= high]

    def _round_values(self) -> list[float]:
        low, high = sorted((self.low, self.high))
        if self.spec.get("type") == "log":
            return [10.0**power for power in range(math.ceil(low), math.floor(high) + 1)]
        rough = (high - low or 1) / 7
        unit = 10 ** math.floor(math.log10(rough))
        step = self.spec.get("dtick") or next(unit * each for each in (1, 2, 5, 10) if unit * each >= rough)
        return [
            round(step * place, 12) for place in range(math.ceil(low / step), math.floor(high / step) + 1)
        ]

    def _scaled(self, value: float) -> float:
        return math.log10(max(value, 1e-12)) if self.spec.get("type") == "log" else value
