"""The one result that the dashboard, the report, the command line and the JSON all show."""

from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd
from pydantic import AwareDatetime, Field, model_validator

from privacy_core.assessment.attempts import Attempts
from privacy_core.assessment.facts import CohortFacts, Generator
from privacy_core.assessment.migration import migrated_result
from privacy_core.assessment.record import Context, Decision
from privacy_core.errors import InputError, name_list
from privacy_core.files import write_atomically
from privacy_core.privacy_models.results import PrivacyModels, TotalBudget
from privacy_core.protect.certificate import Ledger
from privacy_core.second_opinion.results import SecondOpinion
from privacy_core.settings import Settings
from privacy_core.stats.results import Difference, Result
from privacy_core.values import Estimate, Frozen

_NEWER_ATTACKS = {
    1: ("1.0", "the newer attacks, such as tracing and completion, which find"),
    2: ("1.1", "the completion attack and other checks, which find"),
}


FileRole = Literal["cohort", "holdout", "release", "trial"]


class InputFile(Frozen):
    role: FileRole
    name: str
    sha256: str
    generator: str | None = None  # of a release that is to be shared
    trial_of: str | None = None  # the generator of a trial's release


class Assessment(Frozen):
    """Holds nothing about any one patient. Generators stand in the order they were given."""

    format_version: Literal[3] = 3
    migrated_from: Literal[1, 2] | None = (
        None  # the format of the version that ran the attacks, if an earlier one
    )
    created_at: AwareDatetime | None = Field(default_factory=lambda: datetime.now().astimezone())
    title: str = ""
    author: str = ""
    notes: str = ""
    context: Context = Context()
    decision: Decision | None = None  # the last that was recorded on this result
    earlier_decisions: tuple[Decision, ...] = ()  # on any file of these patients, oldest first
    settings: Settings
    cohort: CohortFacts
    warnings: tuple[str, ...]
    generators: tuple[Generator, ...]
    differences: tuple[Difference, ...] = ()
    privacy_models: PrivacyModels | None = None
    total_budget: TotalBudget | None = None
    ledger: Ledger | None = None
    second_opinion: SecondOpinion | None = None
    inputs: tuple[InputFile, ...] = ()
    versions: dict[str, str]
    simulated: bool = False
    attempts: Attempts = Attempts()

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, saved: Any) -> Any:
        if not isinstance(saved, dict) or saved.get("format_version") not in (1, 2):
            return saved
        try:
            return migrated_result(saved)
        except (KeyError, TypeError, AttributeError):
            raise ValueError("its cohort, inputs or generators are not as they were saved") from None

    def __eq__(self, other: object) -> bool:
        """The date apart, so that two runs with one seed are equal."""
        undated = {"created_at": None}
        return isinstance(other, Assessment) and vars(self) | undated == vars(other) | undated

    @property
    def outdated(self) -> str:
        """A sentence that says so if the result predates today's attacks; else empty."""
        if self.migrated_from is None:
            return ""
        version, newer = _NEWER_ATTACKS[self.migrated_from]
        return (
            f"This result was saved by Cohort Audit {version} and predates {newer} leaks that {version} missed or "
            "took for milder ones. Run the attacks again before relying on it."
        )

    def generator(self, name: str) -> Generator:
        """The generator called `name`. Raises InputError if there is none."""
        for generator in self.generators:
            if generator.name == name:
                return generator
        names = name_list(each.name for each in self.generators)
        raise InputError(f"There is no generator called {name}, only {names}.")

    def release_files(self, name: str) -> list[tuple[InputFile, ...]]:
        """The files of each assessed replicate of a generator: none for a DataFrame, several if joined."""
        left = [file for file in self.inputs if file.generator == name]
        labels = self.generator(name).replicates
        if len(left) == len(labels) and not any(" + " in label for label in labels):
            return [(file,) for file in left]  # also where a file's name was withheld

        def take(label: str) -> tuple[InputFile, ...]:
            names = [file.name for file in left]
            if label in names:
                return (left.pop(names.index(label)),)
            return tuple(file for part in label.split(" + ") for file in take(part)) if " + " in label else ()

        return [take(label) for label in labels]

    def hashes_of(self, name: str) -> tuple[str, ...]:
        """What a decision on that generator is tied to: its files, or the values of tables that came in none."""
        files = [file.sha256 for release in self.release_files(name) for file in release]
        return tuple(sorted(files or self.attempts.contents.releases.get(name, ())))

    @property
    def decisions(self) -> tuple[Decision, ...]:
        """All of them, oldest first, each with its files."""
        last = self.decision
        if last and not last.files and any(each.name == last.generator for each in self.generators):
            last = last.model_copy(update={"files": self.hashes_of(last.generator)})
        return (*self.earlier_decisions, last) if last else self.earlier_decisions

    def decision_on(self, hashes: Collection[str]) -> Decision | None:
        """The latest that covers all of these files, under whatever name."""
        return next(
            (each for each in self.decisions[::-1] if hashes and set(hashes) <= set(each.files)), None
        )

    def with_decision(self, decision: Decision) -> Self:
        """It takes the place of any earlier one on its generator's files."""
        decision = decision.model_copy(update={"files": self.hashes_of(decision.generator)})
        others = tuple(each for each in self.decisions if each.files != decision.files)
        return self.model_copy(update={"decision": decision, "earlier_decisions": others})

    def to_frame(self) -> pd.DataFrame:
        """Returns a DataFrame with a row a result. An estimate takes three columns, such as `excess_low`."""
        return pd.DataFrame(
            {
                "generator": generator.name,
                "verdict": generator.verdict,
                "reference_kind": generator.reference_kind,
            }
            | _flat(result)
            for generator in self.generators
            for result in generator.results
        )

    def save(self, path: str | Path) -> None:
        """Writes the result to `path` as JSON, whole or not at all. Raises OSError if that fails."""
        write_atomically(path, self.model_dump_json())


def estimate_columns(name: str, estimate: Estimate | None) -> dict[str, object]:
    ends = (estimate.value, estimate.low, estimate.high) if estimate else (float("nan"),) * 3
    return dict(zip((name, f"{name}_low", f"{name}_high"), ends, strict=True))


def _flat(result: Result) -> dict[str, object]:
    row: dict[str, object] = {}
    for field, value in result:
        if field in ("success", "baseline", "reference", "excess", "matched_success", "at_the_top"):
            row |= estimate_columns(field, value)
        elif field not in ("roc", "replicate_range", "recognised"):
            row[field] = value
    return row
