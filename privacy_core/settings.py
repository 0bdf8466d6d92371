"""Everything a steward can choose about an assessment."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, Field, ValidationError

from privacy_core.errors import InputError, name_list
from privacy_core.names.attacks import ATTACK_NAMES, METHOD_NAMES
from privacy_core.tables.options import ReadOptions
from privacy_core.values import Frozen

Role = Literal["clinical", "transcriptomic", "identifier", "ignore"]
Kind = Literal["number", "category", "date"]
Audience = Literal["internal", "partner", "public"]

_Item = TypeVar("_Item", str, int, float)


def _once_each(items: tuple[_Item, ...]) -> tuple[_Item, ...]:
    return tuple(dict.fromkeys(items))


def _ascending(items: tuple[_Item, ...]) -> tuple[_Item, ...]:
    return tuple(sorted(set(items)))


def _chosen_from(allowed: tuple[str, ...], names: tuple[str, ...]) -> tuple[str, ...]:
    if unknown := [name for name in names if name not in allowed]:
        raise ValueError(f"{name_list(unknown)} is not one of {', '.join(allowed)}")
    return _once_each(names)


_Attacks = Annotated[
    tuple[str, ...], Field(min_length=1), AfterValidator(partial(_chosen_from, ATTACK_NAMES))
]
_Methods = Annotated[
    tuple[str, ...], Field(min_length=1), AfterValidator(partial(_chosen_from, METHOD_NAMES))
]
_Names = Annotated[tuple[str, ...], AfterValidator(_once_each)]
_Proportion = Annotated[float, Field(gt=0, le=1)]
_Width = Annotated[int, Field(ge=1, le=200)]


class Budget(Frozen):
    """The differential privacy that a generator's maker declares for one trained model."""

    epsilon: float = Field(gt=0)
    delta: float = Field(default=0.0, ge=0, lt=1)
    unit: Literal["patient", "sample"] = "patient"
    # Replicates drawn from one trained model cost nothing more; separately trained ones add up.
    one_model: bool = False


class Settings(Frozen):
    """The choices of an assessment, given as keywords. The defaults are the full protocol.

    docs/interface.md explains every field. A value that is not allowed raises an InputError that says what is; it
    is also pydantic's ValidationError.
    """

    seed: int = Field(default=42, ge=0)
    confidence: float = Field(default=0.95, ge=0.5, le=0.999)
    leak_tolerance: float = Field(default=0.05, ge=0, lt=1)

    attacks: _Attacks = ATTACK_NAMES
    proportions: Annotated[tuple[_Proportion, ...], Field(min_length=1), AfterValidator(_ascending)] = (
        0.25,
        0.5,
        0.75,
        1.0,
    )
    widths: Annotated[tuple[_Width, ...], Field(min_length=1), AfterValidator(_ascending)] = (
        2,
        3,
        5,
        7,
        10,
        20,
        50,
    )
    gene_counts: bool = True
    predicates: int = Field(default=10_000, ge=1, le=1_000_000)
    max_attempts: int = Field(default=1_000_000, ge=1, le=100_000_000)
    neighbours: int = Field(default=1, ge=1, le=1_000)
    secrets: _Names | None = None
    known_columns: _Names = ()
    number_tolerance: float = Field(default=0.05, ge=0, le=1)
    date_tolerance: float = Field(default=0.05, ge=0, le=1)
    inference_model: Literal["linear", "random_forest"] | None = None
    membership_methods: _Methods = METHOD_NAMES
    remeasure_noise: float = Field(default=0.25, ge=0, le=10)
    anonymeter: Literal["off", "slice", "full"] = "off"

    fidelity: bool = True
    outcome: str | None = None
    survival_time: str | None = None
    survival_event: str | None = None
    contrast: str | None = None
    gene_sets: dict[str, _Names] = Field(default_factory=dict)
    subgroups: _Names = ()

    privacy_models: bool = True
    quasi_identifiers: _Names | None = None
    sensitive: _Names | None = None
    audience: Audience = "partner"
    bands: dict[str, Annotated[float, Field(gt=0)]] = Field(default_factory=dict)
    recursive_c: float = Field(default=3.0, gt=0)
    wrong_facts: float = Field(default=0.1, ge=0, lt=1)
    scoreboard_similarity: float = Field(default=0.95, gt=0, lt=1)
    budgets: dict[str, Budget] = Field(default_factory=dict)

    # Corrections to what is suggested: by column name, and for `reading` by file name.
    roles: dict[str, Role] = Field(default_factory=dict)
    layers: dict[str, _Names] = Field(default_factory=dict)  # name → column names or shell-style patterns
    kinds: dict[str, Kind] = Field(default_factory=dict)
    missing_markers: _Names = ()
    date_order: Literal["day_first", "month_first"] | None = None
    column_matches: dict[str, str | None] = Field(default_factory=dict)
    reading: dict[str, ReadOptions] = Field(default_factory=dict)

    if not TYPE_CHECKING:  # which knows the fields as keywords

        def __init__(self, /, **fields: Any) -> None:
            try:
                super().__init__(**fields)
            except ValidationError as error:
                raise SettingsError.from_exception_data(error.title, error.errors()) from None


class SettingsError(InputError, ValidationError):
    def __str__(self) -> str:
        faults = (f"{'.'.join(map(str, fault['loc']))} ({_allowed(fault)})" for fault in self.errors())
        return f"These settings cannot be used: {name_list(faults)}."


_BOUNDS = {"ge": "at least", "gt": "over", "le": "at most", "lt": "under"}


def _allowed(fault: Any) -> str:
    field = Settings.model_fields.get(fault["loc"][0])
    if field is None:
        return "there is no such setting"
    bounds = [
        f"{words} {getattr(rule, sign):,}"
        for rule in field.metadata
        for sign, words in _BOUNDS.items()
        if hasattr(rule, sign)
    ]
    if bounds and fault["type"].startswith(("greater", "less")):
        return f"it must be {' and '.join(bounds)}"
    return fault["msg"].removeprefix("Value error, ")


QUICK = {"predicates": 1_000, "max_attempts": 100_000, "proportions": (0.5, 1.0), "widths": (3, 10, 50)}
