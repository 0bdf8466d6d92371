"""The one result that the dashboard, the report, the command line and the JSON all show."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd
from pydantic import AwareDatetime, Field, model_validator

from privacy_core.assessment.facts import CohortFacts, Generator
from privacy_core.assessment.migration import migrated_result
from privacy_core.assessment.record import Attempts, Context, Decision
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
UNDATED = datetime.min.replace(tzinfo=UTC)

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
    decision: Decision | None = None  # the latest ruling on one of this result's releases
    earlier_decisions: tuple[Decision, ...] = ()  # the others, on any file of these patients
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
        if self.migrated_from and len(left) == len(labels) and not any(" + " in label for label in labels):
            return [(file,) for file in left]  # a name may be withheld there, and stand in the label

        def take(label: str) -> tuple[InputFile, ...]:
            names = [file.name for file in left]
            if label in names:
                return (left.pop(names.index(label)),)
            return tuple(file for part in label.split(" + ") for file in take(part)) if " + " in label else ()

        return [take(label) for label in labels]

    def hashes_of(self, name: str) -> tuple[str, ...]:
        """What a decision on that generator is tied to: its files, or the values of tables that came in none."""
        contents = self.attempts.contents.releases.get(name, ())
        hashes = [file.sha256 for release in self.release_files(name) for file in release]
        hashes += [each for each, files in zip(contents, self.release_files(name), strict=False) if not files]
        return tuple(sorted(hashes or (file.sha256 for file in self.inputs if file.generator == name)))

    @property
    def decisions(self) -> tuple[Decision, ...]:
        """All of them, oldest first, each with its files and its time."""
        last = self.decision
        if last and not last.files and any(each.name == last.generator for each in self.generators):
            # Version 1.1 saved neither.
            known = {"files": self.hashes_of(last.generator), "recorded_at": self.created_at}
            last = last.model_copy(update=known)
        return _by_age(filter(None, (*self.earlier_decisions, last)))

    def decision_on(self, hashes: Collection[str]) -> Decision | None:
        """The ruling on these files, under whatever name: a refusal of any one, or an approval of them all."""
        latest = {file: each for each in self.decisions for file in each.files}
        found = [latest.get(file) for file in hashes]
        if refusals := [each for each in found if each and each.ruling and not each.is_approval]:
            return _by_age(refusals)[-1]
        return found[0] if len(set(found)) == 1 and found[0] and found[0].ruling else None

    def with_decision(self, decision: Decision) -> Self:
        """Ties it to its generator's files, in place of any earlier one on them."""
        # A coarse clock, or another machine's, must not put it before what it replaces.
        after = [each.recorded_at + timedelta(microseconds=1) for each in self.decisions if each.recorded_at]
        now = max([datetime.now().astimezone(), *after])
        tied = {"files": self.hashes_of(decision.generator), "recorded_at": now}
        return self.with_decisions([*self.decisions, decision.model_copy(update=tied)])

    def with_decisions(self, decisions: Iterable[Decision]) -> Self:
        """Keeps the latest of these on each set of files, and no others."""
        kept = _by_age({each.files: each for each in _by_age(decisions)}.values())
        ours = {file for each in self.generators for file in self.hashes_of(each.name)}
        last = next((each for each in kept[::-1] if each.ruling and ours.issuperset(each.files)), None)
        others = tuple(each for each in kept if each is not last)
        return self.model_copy(update={"decision": last, "earlier_decisions": others})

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


def _by_age(decisions: Iterable[Decision]) -> tuple[Decision, ...]:
    return tuple(sorted(decisions, key=lambda each: each.recorded_at or UNDATED))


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
