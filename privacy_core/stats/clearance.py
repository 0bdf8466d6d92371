"""All that is known of one generator over its replicates, and what keeps it from being cleared."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from privacy_core.attacks.outcome import Copies
from privacy_core.attacks.registry import ATTACKS, MEMBERSHIP, METHODS
from privacy_core.attacks.spec import LEAK_KINDS, LeakKind
from privacy_core.errors import name_list
from privacy_core.settings import Settings
from privacy_core.stats.power import CLEARING_EXCESS, detectable_excess, smallest_split
from privacy_core.stats.results import Result
from privacy_core.values import rounded_up

_NO_OUTSIDERS = "there is no usable holdout, or trial runs, to compare with."
_TRY_TRIALS = "Trial runs can settle it, and take no patient out of the release."
_REVERSED = 4  # standard errors: 1 in 1,000 by chance among 40 tests


@dataclass(frozen=True)
class Evidence:
    results: Sequence[Result]  # of each replicate, and of their stack
    copies: Sequence[Copies]  # a replicate
    patients: int
    outsiders: int  # held-out patients, or all in trial runs; 0 against peers
    name: str = ""
    has_genes: bool = True
    objection: str | None = None  # why the holdout or trial runs that were given do not serve every attack
    outsiders_were_seen: bool = False
    in_trials: bool = False  # the outsiders are then the patients themselves
    refuted_budget: str | None = None
    doubts: Sequence[str] = ()
    unattacked: Sequence[str] = ()  # columns of the cohort that a release holds and no attack reads
    failures: Sequence[str] = ()

    @property
    def tested(self) -> list[Result]:
        """The results that may decide the verdict."""
        return [each for each in self.results if each.adjusted_p_value is not None and not each.further]

    @property
    def membership(self) -> list[Result]:
        return [result for result in self.tested if ATTACKS[result.attack].is_auc]

    @property
    def may_understate(self) -> bool:
        """An excess is only a lower limit: there are no true outsiders, or the trials are not of this release."""
        return not self.outsiders or self.outsiders_were_seen or (self.in_trials and bool(self.objection))

    @property
    def may_hide_a_leak(self) -> bool:
        """It holds a reason for suspicion, which another reference's quiet results must not overrule."""
        reversed_auc = any(map(_is_reversed, self.membership))
        return self.outsiders_were_seen or bool(self.failures) or reversed_auc

    @property
    def upper_bound(self) -> float | None:
        """The largest membership excess that any of the attackers may have."""
        return max(
            (each.upper_bound for each in self.membership if each.upper_bound is not None), default=None
        )


def blind_spot(evidence: Evidence) -> tuple[str, str] | None:
    """What keeps even the copy checks from ruling anything out: the reason, and what would settle it."""
    if evidence.failures:
        return "part of the assessment failed.", evidence.failures[0]
    if evidence.doubts:
        return "the attacks may have missed something.", evidence.doubts[0]
    return None


def obstacle_to_limits(
    evidence: Evidence, settings: Settings, kinds: Collection[LeakKind]
) -> tuple[str, str] | None:
    """What keeps the attacks from putting an upper limit on those kinds of leak, and what would settle it."""
    if found := blind_spot(evidence):
        return found
    if evidence.objection:
        fault = "not every attack had a fair comparison." if evidence.outsiders else _NO_OUTSIDERS
        return fault, evidence.objection
    if not evidence.outsiders:
        return _NO_OUTSIDERS, _holdout_advice(evidence)
    if any(map(_is_reversed, evidence.membership)):
        return (
            "it resembles the held-out patients more than the cohort's, beyond chance.",
            "Either the generator saw the holdout, or rows near the cohort's patients were dropped, which also "
            "shows who took part. Train on the cohort alone, and drop no rows.",
        )
    whole = [result for result in evidence.results if result.layer is None and result.replicate is not None]
    ran = {(result.attack, result.replicate) for result in evidence.results if result.success}
    possible = [spec for spec in ATTACKS.values() if evidence.has_genes or not spec.needs_genes]
    needed = [spec.name for spec in possible if spec.leak_kind in kinds]
    replicates = {result.replicate for result in whole} or {0}
    if missing := [name for name in needed if any((name, replicate) not in ran for replicate in replicates)]:
        reasons = (result.not_measured for result in whole if result.attack in missing)
        titles = name_list(ATTACKS[name].title.lower() for name in missing)
        remedy = next(filter(None, reasons), "Run all the attacks to settle it.")
        return f"not every attack was measured ({titles}).", remedy
    left_out = [
        spec.title.lower() for name, spec in METHODS.items() if name not in settings.membership_methods
    ]
    if left_out and MEMBERSHIP.leak_kind in kinds:
        return (
            f"the membership attack was cut down, and left out these methods: {name_list(left_out)}.",
            "Run all its methods to settle it.",
        )
    if settings.proportions[-1] < 1:
        return "the attacks were cut down.", "Run them on up to 100% of the columns to settle it."
    return None


def obstacle_to_clearing(evidence: Evidence, settings: Settings) -> tuple[str, str] | None:
    """What bars a clearance: the reason, to follow a colon, and a sentence on what would settle it."""
    if found := obstacle_to_limits(evidence, settings, LEAK_KINDS):
        return found
    if settings.leak_tolerance > CLEARING_EXCESS:
        return "the tolerance lets large leaks pass.", f"Lower it to {CLEARING_EXCESS} or less."
    bound = evidence.upper_bound
    if bound is None or bound > CLEARING_EXCESS:
        return (
            f"there are too few patients to rule out a large leak. The membership excess could be "
            f"{rounded_up(bound or 1):.0%}, and clearing takes {CLEARING_EXCESS:.0%} or less.",
            _holdout_advice(evidence),
        )
    return None


def _is_reversed(result: Result) -> bool:
    real, held_out = result.patients or 1, result.reference_patients or 1
    error = math.sqrt((real + held_out + 1) / (12 * real * held_out))
    return result.success is not None and result.success.value < 0.5 - _REVERSED * error


def _holdout_advice(evidence: Evidence) -> str:
    """How to get enough outsiders. Patients are counted as they will be after the split."""
    patients, held_out = evidence.patients, evidence.outsiders
    if evidence.in_trials:
        return "Only a larger cohort, or a protected release, would settle it."
    if detectable_excess(patients, held_out) <= CLEARING_EXCESS:
        return "A larger holdout, or trial runs, would show whether that is a leak or chance."
    if needed := smallest_split(patients + held_out):
        return f"{_TRY_TRIALS} Or keep at least {needed} of the patients out of training, at random, and train again."
    return f"No split of so few is enough. {_TRY_TRIALS}"
