"""The one result that the dashboard, the report, the command line and the JSON all show."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import AwareDatetime, Field, model_validator

from privacy_core.anonymeter_run.results import SecondOpinion
from privacy_core.assessment.attempts import Attempts
from privacy_core.assessment.facts import CohortFacts, Generator
from privacy_core.assessment.migration import migrated_result
from privacy_core.assessment.record import Context, Decision
from privacy_core.errors import InputError, name_list
from privacy_core.files import write_atomically
from privacy_core.models.results import PrivacyModels, TotalBudget
from privacy_core.protect.certificate import Ledger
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
    decision: Decision | None = None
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

    def summary(self) -> pd.DataFrame:
        """Returns a DataFrame with a row a generator, in the order given: its verdict and headline figures."""
        return pd.DataFrame(
            {"generator": each.name, "verdict": each.verdict, "leak_kind": each.leak_kind, "rank": each.rank}
            | _in_words(each)
            | {key: cell for kind, risk in each.risks for key, cell in _columns(kind, risk).items()}
            | {"genes_needed": each.genes_needed}
            | _columns("worst_leak", each.worst_leak)
            | {
                "upper_bound": each.upper_bound,
                "privacy_score": each.privacy_score.value if each.privacy_score else None,
                "usefulness": each.fidelity.overall if each.fidelity else None,
                "replicates": len(each.replicates),
                "summary": each.summary,
                "advice": each.advice,
            }
            for each in self.generators
        ).astype(dict.fromkeys(("upper_bound", "privacy_score", "usefulness"), float))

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

    def report(
        self,
        path: str | Path,
        *,
        brief: str | None = None,
        context: Mapping[str, Any] | str | Path | None = None,
    ) -> None:
        """Writes the committee's report, or the two-page brief on one generator.

        Args:
            path: Where to write. A name that ends in .pdf gives a PDF, and any other HTML.
            brief: A generator's name, for its brief in place of the full report.
            context: The brief's form, as a dict or a JSON file. It overrules the answers saved in the result.

        Raises:
            InputError: If there is no such generator, or the form cannot be used.
            OSError: If a file cannot be read or written. An existing report is then left as it was.
        """
        from privacy_core.assessment.storage import with_form
        from privacy_core.report import document_for

        write_atomically(path, document_for(Path(path), with_form(self, context), brief))

    def __repr__(self) -> str:
        from privacy_core.report.glance import as_text

        return as_text(self)

    __str__ = __repr__

    def _repr_html_(self) -> str:
        from privacy_core.report.glance import as_html

        return as_html(self)


def _in_words(generator: Generator) -> dict[str, object]:
    from privacy_core.figures.summary import summary_of

    summary = summary_of(generator)
    return {"label": summary.label} | {f"{each.kind}_in_words": each.sentence for each in summary.figures}


def _columns(name: str, estimate: Estimate | None) -> dict[str, object]:
    ends = (estimate.value, estimate.low, estimate.high) if estimate else (float("nan"),) * 3
    return dict(zip((name, f"{name}_low", f"{name}_high"), ends, strict=True))


def _flat(result: Result) -> dict[str, object]:
    row: dict[str, object] = {}
    for field, value in result:
        if field in ("success", "baseline", "reference", "excess", "matched_success", "at_the_top"):
            row |= _columns(field, value)
        elif field not in ("roc", "replicate_range", "recognised"):
            row[field] = value
    return row
