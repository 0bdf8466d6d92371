"""Rates and risks from counts, in Anonymeter's terms (Giomi et al., PoPETs 2023), with or without it.

A rate is the centre of Wilson's interval, and its error half the interval's width. Against a control, the risk
is (attack − control) / (1 − control), with the errors propagated to first order.
"""

import math
from statistics import NormalDist
from typing import Any, NamedTuple

from privacy_core.second_opinion.installed import why_absent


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
    """Stands in for Anonymeter's class of this name."""

    def __init__(
        self, trials: tuple[int, ...], real: float, baseline: float, control: float | None, confidence: float
    ):
        self.n_attacks_ori, self.n_attacks_baseline, self.n_attacks_control = trials
        self.n_success, self.n_baseline, self.n_control = real, baseline, control
        self.attack_rate = _rate(real, trials[0], confidence)
        self.baseline_rate = _rate(baseline, trials[1], confidence)
        self.control_rate = None if control is None else _rate(control, trials[2], confidence)

    def risk(self, baseline: bool = False) -> PrivacyRisk:
        attack, control = self.attack_rate, self.control_rate
        if baseline or control is None:
            return (self.baseline_rate if baseline else attack).to_risk()
        room = 1 - control.value
        error = math.hypot(attack.error, control.error * (1 - attack.value) / room) / room
        return SuccessRate((attack.value - control.value) / room, error).to_risk()


def evaluation(
    trials: tuple[int, ...], real: float, baseline: float, control: float | None, confidence: float
) -> Any:
    """Anonymeter's own `EvaluationResults` where it is installed, and else the stand-in.

    `trials` are those of the real attack, the baseline and the control, and the next three are their wins.
    """
    if why_absent():
        return EvaluationResults(trials, real, baseline, control, confidence)
    from anonymeter.stats import confidence as theirs

    return theirs.EvaluationResults(trials, real, baseline, control, confidence)


def _rate(wins: float, trials: int, confidence: float) -> SuccessRate:
    share, weight = wins / trials, NormalDist().inv_cdf((1 + confidence) / 2) ** 2 / trials
    error = math.sqrt(weight * (share * (1 - share) + weight / 4))
    return SuccessRate((share + weight / 2) / (1 + weight), error / (1 + weight))
