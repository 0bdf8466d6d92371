"""What the second opinion says. Nothing here is about any one patient."""

from typing import Literal

from privacy_core.stats.results import Result
from privacy_core.values import Frozen


class Comparison(Frozen):
    """One configuration of one attack, by Anonymeter and by us, on the same rows and columns."""

    anonymeter: Result
    ours: Result | None
    agree: bool | None  # successes within sampling error; None where either was not measured
    explanation: str = ""  # of a difference


class GeneratorOpinion(Frozen):
    name: str
    release_rows: int
    comparisons: tuple[Comparison, ...]


class SecondOpinion(Frozen):
    """What was run, on the first replicate of each generator. It does not enter the verdict."""

    mode: Literal["slice", "full"]
    version: str  # Anonymeter's
    patients: int
    holdout_patients: int
    genes: int
    clinical: tuple[str, ...]
    predicates: int
    generators: tuple[GeneratorOpinion, ...]
    declined: str | None = None  # why nothing was run
