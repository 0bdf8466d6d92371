"""Everything a steward can choose about an assessment, each described once."""

# pydantic copies a default for each instance.
# ruff: noqa: RUF012

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, ConfigDict, Field, PositiveFloat, ValidationError

from privacy_core.errors import InputError, name_list
from privacy_core.names.attacks import ATTACK_NAMES, METHOD_NAMES
from privacy_core.tables.options import ReadOptions
from privacy_core.values import Frozen

Role = Literal["clinical", "transcriptomic", "identifier", "ignore"]
Kind = Literal["number", "category", "date"]
Audience = Literal["internal", "partner", "public"]
# Where the dashboard asks for a setting: a page, a tab of Advanced settings, or only in the settings file.
Place = Literal["Data", "Columns", "Attacks", "Verdict", "Differential privacy", "file"]
TABS = ("Attacks", "Verdict", "Differential privacy")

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
_Proportions = Annotated[tuple[_Proportion, ...], Field(min_length=1), AfterValidator(_ascending)]
_Width = Annotated[int, Field(ge=1, le=200)]
_Widths = Annotated[tuple[_Width, ...], Field(min_length=1), AfterValidator(_ascending)]
_Leeway = Annotated[float, Field(ge=0, le=1)]
_Model = Literal["linear", "random_forest"]
_Opinion = Literal["off", "slice", "full"]
_DateOrder = Literal["day_first", "month_first"]


class Budget(Frozen):
    """The differential privacy that a generator's maker declares for one trained model."""

    epsilon: float = Field(gt=0)
    delta: float = Field(default=0.0, ge=0, lt=1)
    unit: Literal["patient", "sample"] = "patient"
    # Replicates drawn from one trained model cost nothing more; separately trained ones add up.
    one_model: bool = False


@dataclass(frozen=True)
class About:
    """What the dashboard, the report and the manual know of a setting. Its docstring is its explanation."""

    label: str
    place: Place = "file"
    options: Mapping[Any, str] = field(default_factory=dict)  # each choice, with its wording
    offered: tuple[float, ...] = ()  # the numbers that its control offers
    unset: str = "None"  # what it means when left empty
    is_share: bool = False  # shown in per cent
    names_columns: bool = False  # clinical ones
    shapes_study: bool = False


_share = partial(About, is_share=True)
_columns = partial(About, names_columns=True, shapes_study=True)
_correction = partial(About, shapes_study=True)

_WIDTHS = (2, 3, 5, 7, 10, 20, 50)
_EVERY_COLUMN = "Every clinical column"
_SUGGESTED = "As suggested"
_MODELS = {None: "None", "linear": "A linear model", "random_forest": "A random forest"}
_OPINIONS = {"slice": "On a slice of the columns", "full": "On every column", "off": "No"}
_AUDIENCES = {"internal": "Colleagues in-house", "partner": "Partners under contract", "public": "The public"}
_DATE_ORDERS = {None: "Work it out", "day_first": "Day first: 3 April", "month_first": "Month first: 4 March"}


class Settings(Frozen):
    """The choices of an assessment, given as keywords. The defaults are the full protocol.

    docs/settings.md is made from these fields. A value that is not allowed raises an InputError that says what
    is; it is also pydantic's ValidationError.
    """

    model_config = ConfigDict(use_attribute_docstrings=True)

    seed: Annotated[int, About("Seed", "Verdict")] = Field(default=42, ge=0)
    """The same files, settings and seed always give the same results."""
    confidence: Annotated[float, _share("Confidence level")] = Field(default=0.95, ge=0.5, le=0.999)
    """How sure the range around each figure is."""
    leak_tolerance: Annotated[
        float, _share("Excess that is tolerated", "Verdict", offered=(0, 0.01, 0.02, 0.05, 0.1))
    ] = Field(default=0.05, ge=0, lt=1)
    """An attack counts as a leak only if it does this much better on the cohort than on other people."""

    attacks: Annotated[_Attacks, About("Attacks", "Attacks")] = ATTACK_NAMES
    """A leak can be ruled out only if all are run."""
    proportions: Annotated[
        _Proportions,
        _share("Shares of columns that the attacker uses", "Attacks", offered=(0.1, 0.25, 0.5, 0.75, 1)),
    ] = (0.25, 0.5, 0.75, 1.0)
    """The attacks are tried with each share, and together these make the Privacy Score."""
    widths: Annotated[_Widths, About("Columns in one description", "Attacks", offered=_WIDTHS)] = _WIDTHS
    """Singling out by several columns is tried with each of these counts."""
    gene_counts: Annotated[bool, About("Also tried with 1, 3, 10… genes")] = True
    """Shows how few genes an attacker needs."""
    predicates: Annotated[int, About("Descriptions tried")] = Field(default=10_000, ge=1, le=1_000_000)
    """How many guesses the attacker makes at singling someone out, for each share or width."""
    max_attempts: Annotated[int, About("Most attempts to make them")] = Field(default=10**6, ge=1, le=10**8)
    """The search for descriptions that fit exactly one synthetic row gives up after this many."""
    neighbours: Annotated[int, About("Neighbours that count as a link")] = Field(default=1, ge=1, le=1_000)
    """A link counts if a patient's clinical record and genes share one of this many closest synthetic rows."""
    secrets: Annotated[_Names | None, _columns("Secrets to guess", "Attacks", unset=_EVERY_COLUMN)] = None
    """The clinical columns that the attacker tries to work out."""
    known_columns: Annotated[_Names, _columns("Known columns", "Columns", unset="The quasi-identifiers")] = ()
    """In a table without genes, the attacker starts from these columns and tries to learn the others."""
    number_tolerance: Annotated[_Leeway, _share("Tolerance for a guessed number")] = 0.05
    """A guessed number is right if it is off by no more than this share of itself."""
    date_tolerance: Annotated[_Leeway, _share("Tolerance for a guessed date")] = 0.05
    """A guessed date is right within this share of the time that the cohort spans."""
    inference_model: Annotated[_Model | None, About("Learned model for inference", "Attacks", _MODELS)] = None
    """A second attacker learns from the whole release, instead of copying from its closest row."""
    membership_methods: Annotated[_Methods, About("Membership methods")] = METHOD_NAMES
    """The signs that a patient was in the cohort. Each catches another kind of generator."""
    remeasure_noise: Annotated[float, _share("Noise of a re-measurement")] = Field(default=0.25, ge=0, le=10)
    """A membership leak is tried again with genes measured anew, with noise of this share of each gene's
    spread. Zero skips that. It does not affect the verdict."""
    anonymeter: Annotated[_Opinion, About("Second opinion from Anonymeter", "Verdict", _OPINIONS)] = "off"
    """An independent tool repeats the classic attacks. On every column that can take hours."""

    fidelity: Annotated[bool, About("Usefulness measured")] = True
    """Measures how closely each release keeps the cohort's patterns."""
    outcome: Annotated[str | None, _columns("Outcome to predict", "Columns")] = None
    """Tests whether a model trained on a release predicts this as well as one trained on real patients."""
    survival_time: Annotated[str | None, _columns("Follow-up time", "Columns")] = None
    """The time of the survival curves, in days, months or years."""
    survival_event: Annotated[str | None, _columns("Event", "Columns")] = None
    """Whether follow-up ended in the event, such as 1 and 0, or dead and alive."""
    contrast: Annotated[str | None, _columns("Groups whose genes are compared", unset="The outcome's")] = None
    """The category between whose groups a release should show the same genes to differ."""
    gene_sets: Annotated[dict[str, _Names], About("Gene sets", "Attacks")] = {}
    """For each name, a list of genes. Shows the risk from an attacker who holds only those."""
    subgroups: Annotated[_Names, _columns("Subgroups", "Verdict")] = ()
    """Shows the risk apart for each group in these columns, since rare groups are often worse off."""

    privacy_models: Annotated[bool, About("Privacy models computed")] = True
    """Computes k-anonymity, l-diversity, t-closeness, sparsity and the scoreboard attack."""
    quasi_identifiers: Annotated[
        _Names | None, _columns("Quasi-identifiers", "Columns", unset=_SUGGESTED)
    ] = None
    """Facts that an outsider such as a neighbour or a register could know, like age and sex."""
    sensitive: Annotated[_Names | None, _columns("Sensitive columns", "Columns", unset=_SUGGESTED)] = None
    """Facts that a patient would mind being revealed, such as a diagnosis or a relapse."""
    audience: Annotated[Audience, About("Audience", "Verdict", _AUDIENCES)] = "partner"
    """Sets the customary group size (k) that the privacy models hold the cohort against."""
    bands: Annotated[dict[str, PositiveFloat], _columns("Widths of bands")] = {}
    """For each column, the width of bands whose values count as equal (days for a date). 10 gives decades."""
    recursive_c: Annotated[PositiveFloat, About("c of recursive diversity")] = 3.0
    """A group's commonest secret must be under this many times as frequent as its rarer ones together."""
    wrong_facts: Annotated[float, _share("Scoreboard: wrong facts")] = Field(default=0.1, ge=0, lt=1)
    """The scoreboard attacker's knowledge is mistaken this often."""
    scoreboard_similarity: Annotated[float, _share("Scoreboard: similarity")] = Field(
        default=0.95, gt=0, lt=1
    )
    """The scoreboard attacker wins if the row that they pick is more like the patient than this (θ)."""
    budgets: Annotated[
        dict[str, Budget], About("Declared differential privacy", "Differential privacy", shapes_study=True)
    ] = {}
    """For each generator, the budget that its maker declares."""

    roles: Annotated[dict[str, Role], _correction("Column roles set by hand", "Columns")] = {}
    """For each column, its role."""
    layers: Annotated[dict[str, _Names], _correction("Layers set by hand", "Columns", unset=_SUGGESTED)] = {}
    """For each layer, its columns or shell-style patterns for them."""
    kinds: Annotated[dict[str, Kind], _correction("Column kinds set by hand", "Columns")] = {}
    """For each clinical column, its kind."""
    missing_markers: Annotated[_Names, _correction("More words that mean missing", "Columns")] = ()
    """Blanks, NA and their like already do. These count as missing in every table too."""
    date_order: Annotated[_DateOrder | None, _correction("Date order", "Columns", _DATE_ORDERS)] = None
    """How to read a date such as 03/04/2020 where the column does not settle it."""
    column_matches: Annotated[dict[str, str | None], _correction("Columns matched by hand", "Columns")] = {}
    """For each column of a release or the holdout, the cohort's column that it stands for, or null for none."""
    reading: Annotated[dict[str, ReadOptions], About("Reading options set by hand", "Data")] = {}
    """For each file name, how that file is read."""

    if not TYPE_CHECKING:  # which knows the fields as keywords

        def __init__(self, /, **fields: Any) -> None:
            try:
                super().__init__(**fields)
            except ValidationError as error:
                raise SettingsError.from_exception_data(error.title, error.errors()) from None


ABOUT: dict[str, About] = {
    name: next(each for each in info.metadata if isinstance(each, About))
    for name, info in Settings.model_fields.items()
}
STUDY_SETTINGS = tuple(name for name, about in ABOUT.items() if about.shapes_study)
QUICK = {"predicates": 1_000, "max_attempts": 100_000, "proportions": (0.5, 1.0), "widths": (3, 10, 50)}


def explanation(name: str) -> str:
    return " ".join((Settings.model_fields[name].description or "").split())


def named_columns(settings: Settings) -> dict[str, tuple[str, ...]]:
    """The clinical columns that each setting names, by the setting's name."""
    values = {name: getattr(settings, name) for name, about in ABOUT.items() if about.names_columns}
    return {
        name: (value,) if isinstance(value, str) else tuple(value or ()) for name, value in values.items()
    }


def without_columns(settings: Settings, gone: Collection[str]) -> dict[str, Any]:
    """The changes that take these columns out of every setting that names clinical columns."""
    changes: dict[str, Any] = {}
    for name, columns in named_columns(settings).items():
        value, kept = getattr(settings, name), tuple(each for each in columns if each not in gone)
        if kept == columns:
            continue
        if isinstance(value, dict):
            changes[name] = {column: value[column] for column in kept}
        elif isinstance(value, str) or (name == "secrets" and not kept):
            changes[name] = None  # an empty list of secrets would leave inference nothing to guess
        else:
            changes[name] = kept
    return changes


class SettingsError(InputError, ValidationError):
    def __str__(self) -> str:
        faults = (f"{'.'.join(map(str, fault['loc']))} ({_reason(fault)})" for fault in self.errors())
        return f"These settings cannot be used: {name_list(faults)}."


_BOUNDS = {"ge": "at least", "gt": "over", "le": "at most", "lt": "under"}


def bounds_in_words(rules: Collection[object]) -> str:
    """As in "at least 0 and under 1", from a field's metadata. Empty if there are no bounds."""
    return " and ".join(
        f"{words} {getattr(rule, sign):,}"
        for rule in rules
        for sign, words in _BOUNDS.items()
        if hasattr(rule, sign)
    )


def _reason(fault: Any) -> str:
    if fault["loc"][0] not in ABOUT:
        return "there is no such setting"
    bounds = bounds_in_words(Settings.model_fields[fault["loc"][0]].metadata)
    if bounds and fault["type"].startswith(("greater", "less")):
        return f"it must be {bounds}"
    return fault["msg"].removeprefix("Value error, ")
