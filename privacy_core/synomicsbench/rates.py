"""Stand-ins for Anonymeter's rates and risks (Giomi et al., PoPETs 2023), where it is not installed.

A rate is the centre of Wilson's interval, and its error half the interval's width. Against a control, the risk
is (attack − control) / (1 − control), with the errors propagated to first order.
"""

import math
from typing import NamedTuple

from privacy_core.stats.intervals import wilson


class PrivacyRisk(NamedTuple):
    value: float
    ci: tuple[float, float]


class SuccessRate(NamedTuple):
    value: float
    error: float

    def to_risk(self) -> PrivacyRisk:
        """The rate and its interval, kept within 0 and 1."""
        value, low, high = (min(max(self.value + side * self.error, 0.0), 1.0) for side in (0, -1, 1))
        return PrivacyRisk(value, (low, high))


class EvaluationResults:
    def __init__(
        self, tries: tuple[int, ...], real: float, baseline: float, control: float | None, confidence: float
    ):
        self.n_attacks_ori, self.n_attacks_baseline, self.n_attacks_control = tries
        self.n_success, self.n_baseline, self.n_control = real, baseline, control
        self.attack_rate = _rate(real, tries[0], confidence)
        self.baseline_rate = _rate(baseline, tries[1], confidence)
        self.control_rate = None if control is None else _rate(control, tries[2], confidence)

    def risk(self, baseline: bool = False) -> PrivacyRisk:
        attack, control = self.attack_rate, self.control_rate
        if baseline or control is None:
            return (self.baseline_rate if baseline else attack).to_risk()
        room = 1 - control.value
        error = math.hypot(attack.error, control.error * (1 - attack.value) / room) / room
        return SuccessRate((attack.value - control.value) / room, error).to_risk()


def _rate(wins: float, tries: int, confidence: float) -> SuccessRate:
    interval = wilson(wins, tries, confidence)
    return SuccessRate((interval.low + interval.high) / 2, (interval.high - interval.low) / 2)
