"""The Python interface: DataFrames or files in, an Assessment out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import pandas as pd

from privacy_core.assessment import result
from privacy_core.assessment.facts import Generator
from privacy_core.assessment.loading import (
    Patients,
    Synthetic,
    patient_source,
    release_sources,
    trial_source,
)
from privacy_core.assessment.run import Run
from privacy_core.assessment.sources import run_sources
from privacy_core.assessment.steps import Progress, as_progress
from privacy_core.assessment.storage import Earlier, read_earlier, read_result, with_form
from privacy_core.assessment.trial_runs import TrialRuns
from privacy_core.files import write_atomically
from privacy_core.presentation.report import document_for
from privacy_core.presentation.report.notebook import as_html, as_text
from privacy_core.presentation.wording.summary import summary_of
from privacy_core.settings import Settings

_P = ParamSpec("_P")
_R = TypeVar("_R")


class Assessment(result.Assessment):
    """A result that can also show itself, and write its report. It holds nothing about any one patient."""

    @classmethod
    def of(cls, plain: result.Assessment) -> "Assessment":
        return cls.model_construct(**dict(plain))

    def summary(self) -> pd.DataFrame:
        """Returns a DataFrame with a row a generator, in the order given: its verdict and headline figures."""
        return pd.DataFrame(
            {"generator": each.name, "verdict": each.verdict, "leak_kind": each.leak_kind, "rank": each.rank}
            | _in_words(each)
            | {
                key: cell
                for kind, risk in each.risks
                for key, cell in result.estimate_columns(kind, risk).items()
            }
            | {"genes_needed": each.genes_needed}
            | result.estimate_columns("worst_leak", each.worst_leak)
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

    def report(
        self,
        path: str | Path,
        *,
        brief: str | None = None,
        annex: str | None = None,
        context: Mapping[str, Any] | str | Path | None = None,
    ) -> None:
        """Writes the committee's report, or the two-page brief on one generator.

        Args:
            path: Where to write. A name that ends in .pdf gives a PDF, and any other HTML.
            brief: A generator's name, for its brief in place of the full report.
            annex: A generator's name, for the annex to its brief.
            context: The brief's form, as a dict or a JSON file. It overrules the answers saved in the result.

        Raises:
            InputError: If there is no such generator, or the form cannot be used.
            OSError: If a file cannot be read or written. An existing report is then left as it was.
        """
        write_atomically(path, document_for(Path(path), with_form(self, context), brief, annex))

    def __repr__(self) -> str:
        return as_text(self)

    __str__ = __repr__

    def _repr_html_(self) -> str:
        return as_html(self)


def _in_words(generator: Generator) -> dict[str, object]:
    summary = summary_of(generator)
    return {"label": summary.label} | {f"{each.kind}_in_words": each.sentence for each in summary.figures}


def examine(
    real: Patients,
    synthetic: Synthetic,
    *,
    holdout: Patients | None = None,
    trials: Mapping[str, TrialRuns | str | Path] | None = None,
    clinical: Sequence[str] | None = None,
    settings: Settings | None = None,
    inference_model: Any = None,
    earlier: Earlier | Sequence[Earlier] = (),
    vouched: Mapping[str, str] | None = None,
    progress: bool | Progress = False,
) -> Run:
    """Like `assess`, with the same arguments and errors, but keeps what was found about single patients.

    Returns:
        A Run: its `assessment`, and methods that name patients. What those return is confidential.
    """
    run = run_sources(
        patient_source("cohort", real),
        release_sources(synthetic),
        None if holdout is None else patient_source("holdout", holdout),
        clinical=clinical,
        settings=settings or Settings(),
        earlier=read_earlier(earlier),
        trials={str(name): trial_source(name, each) for name, each in (trials or {}).items()},
        vouched=vouched,
        progress=as_progress(progress),
        inference_model=inference_model,
    )
    return replace(run, assessment=Assessment.of(run.assessment))


def _with_arguments_of(model: Callable[_P, Run]) -> Callable[[Callable[..., _R]], Callable[_P, _R]]:
    """Shows `model`'s arguments as the decorated function's, to type checkers and to `help`."""

    def decorate(function: Callable[..., _R]) -> Callable[_P, _R]:
        returns = signature(function).return_annotation
        vars(function)["__signature__"] = signature(model).replace(return_annotation=returns)
        return function

    return decorate


@_with_arguments_of(examine)
def assess(*arguments: Any, **named: Any) -> Assessment:
    """Attacks each generator's releases and gives the verdicts.

    Args:
        real: The cohort that the generators learned from: a DataFrame, a path, or the paths of its parts.
        synthetic: Each generator's name, with its release or a list of replicates. Each is a DataFrame, a path
            or what `protect` returns. A shell-style pattern or a folder stands for all of its files.
        holdout: Like patients whom no generator saw, given as `real` is. A clearance takes these or trials.
        trials: A generator's name, with what `run_trials` returned for it or the folder of its trials.
        clinical: The clinical columns; other numeric ones are then genes. Without it, roles are suggested.
        settings: How to attack. The default is the full protocol.
        inference_model: A scikit-learn classifier or regressor, or a list of one of each, to try beside the
            nearest neighbour.
        earlier: Results of earlier attempts on this cohort, or their paths.
        vouched: By generator, the name of the person who vouches for the certificates beside its files.
            A protected release that was made elsewhere is otherwise its maker's claim.
        progress: True prints each step to standard error. A function is called with the share done and the step.

    Returns:
        The Assessment, which holds nothing about any one patient.

    Raises:
        InputError: If the tables cannot be assessed. One bad release among good ones is a warning instead, and
            keeps its generator from being cleared.
    """
    return Assessment.of(examine(*arguments, **named).assessment)


def load_assessment(path: str | Path) -> Assessment:
    """Reopens a saved result, from this release or an earlier one.

    Args:
        path: A file that `Assessment.save`, the command or the dashboard wrote.

    Returns:
        The Assessment.

    Raises:
        InputError: If the file is damaged, is not a result, or comes from a newer release.
        OSError: If it cannot be read.
    """
    return Assessment.of(read_result(path))
