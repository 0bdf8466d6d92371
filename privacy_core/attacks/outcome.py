"""What an attack answers: one number for each real patient and each reference patient."""

from dataclasses import dataclass, field
from typing import Literal

from privacy_core.values import Array


@dataclass(frozen=True)
class Configuration:
    attack: str
    proportion: float | None = None
    width: int | None = None
    secret: str | None = None
    method: str | None = None
    layer: str | None = field(default=None, repr=False)  # the repr seeds singling out
    linked_to: str | None = field(default=None, repr=False)
    known_genes: int | None = field(default=None, repr=False, compare=False)
    further: bool = field(default=False, repr=False)  # at 1, 3, 10… genes, not at one of the proportions


@dataclass(frozen=True, eq=False)
class Paired:
    """What trial runs add to an outcome. Its reference is then each patient as an outsider."""

    by_trial: Array  # patients × trials, on one scale
    parts: Array  # a patient: the trial that left them out
    as_member: Array  # a patient: the mean over the other trials


@dataclass(frozen=True, eq=False)
class Outcome:
    """NaN marks a patient who is left out.

    Wins and shares lie between 0 and 1. Credits are scaled so that their mean is the share of predicates that won.
    A higher score means "was in the cohort".
    """

    kind: Literal["wins", "shares", "credits", "scores"]
    real: Array
    reference: Array  # held-out patients; or the real ones again, attacked through their peers
    peer: bool
    baseline: Array | None = None
    # The real patients again, attacked with no more rows than the peers have.
    matched: Array | None = None
    # The share of a leak that is left in `matched`.
    visible: float = 1.0
    # Peers given every advantage that a leak-free generator could have. Without it, peers decide nothing.
    favoured_peers: Array | None = None
    # The excess over peers that the release's smoothness alone could explain.
    allowance: float = 0.0
    predicates: int | None = None
    # A few patients do not move an AUC, so members are also counted among the top scores.
    counts_top: bool = False
    # In standard errors, how much better the attack does on the cohort than on the holdout without any release.
    head_start: float = 0.0
    # It is tested only where its attack has shown a leak already, and so costs the verdict no power.
    secondary: bool = False
    paired: Paired | None = None

    @property
    def compared(self) -> Array:
        """The real patients' outcomes that can be held against the reference."""
        return self.real if self.matched is None else self.matched


@dataclass(frozen=True, eq=False)
class Copied:
    """What a copy check found. `patients` is all false where nothing is beyond chance."""

    patients: Array  # bool, a patient of the cohort
    what: str = "values"  # fills the spec's `happened`
    by_chance: float = 0.0  # how many of them a harmless generator would have matched
    rows: Array | None = None  # a real row: the release's row that matches it; −1 for none
    columns: tuple[str, ...] = ()  # where only some columns give them away


@dataclass(frozen=True)
class NotMeasured:
    reason: str


# The fields of an outcome that hold a number for each patient.
PER_PATIENT = ("real", "reference", "baseline", "matched", "favoured_peers")
Outcomes = dict[Configuration, Outcome | NotMeasured]
# By the check's name and the layer, which is None for the whole table. One that could not run is absent.
Copies = dict[tuple[str, str | None], Copied]
