"""The Python interface: DataFrames or files in, an Assessment out."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from privacy_core.assessment.loading import Loader, RealSource, ReleaseSource
from privacy_core.assessment.replicates import readable, replicate_files
from privacy_core.assessment.result import Assessment
from privacy_core.assessment.run import Run
from privacy_core.assessment.sources import run_sources
from privacy_core.assessment.steps import Progress, no_progress, once_a_step
from privacy_core.assessment.storage import assessment_from_json
from privacy_core.assessment.trial_runs import TrialRuns, in_folder
from privacy_core.errors import InputError
from privacy_core.protect import Protected
from privacy_core.settings import Settings

Patients: TypeAlias = pd.DataFrame | str | Path | Sequence[str | Path]
Replicate: TypeAlias = pd.DataFrame | str | Path | Protected
Releases: TypeAlias = Mapping[str, Replicate | Sequence[Replicate]]
Earlier: TypeAlias = Assessment | str | Path


def assess(
    real: Patients,
    synthetic: Releases,
    *,
    holdout: Patients | None = None,
    trials: Mapping[str, TrialRuns | str | Path] | None = None,
    clinical: Sequence[str] | None = None,
    settings: Settings | None = None,
    inference_model: Any = None,
    earlier: Earlier | Sequence[Earlier] = (),
    vouched: Mapping[str, str] | None = None,
    progress: bool | Progress = False,
) -> Assessment:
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
    return examine(
        real,
        synthetic,
        holdout=holdout,
        trials=trials,
        clinical=clinical,
        settings=settings,
        inference_model=inference_model,
        earlier=earlier,
        vouched=vouched,
        progress=progress,
    ).assessment


def examine(
    real: Patients,
    synthetic: Releases,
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
    if progress is True:
        progress = once_a_step(lambda line: print(line, file=sys.stderr))
    return run_sources(
        patient_source("cohort", real),
        _releases(synthetic),
        None if holdout is None else patient_source("holdout", holdout),
        clinical=clinical,
        settings=settings or Settings(),
        earlier=read_earlier(earlier),
        trials={str(name): _trial_runs(name, each) for name, each in (trials or {}).items()},
        vouched=vouched,
        progress=progress or no_progress,
        inference_model=inference_model,
    )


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
    content = Path(path).read_bytes()
    try:
        return assessment_from_json(content)
    except InputError as error:
        raise InputError(f"{Path(path).name}: {error}") from None


def read_earlier(earlier: Earlier | Sequence[Earlier]) -> dict[str, Assessment]:
    """Each result under its path, or under its place if it has none."""
    results = {}
    for place, each in enumerate([earlier] if isinstance(earlier, Earlier) else earlier, start=1):
        if isinstance(each, Assessment):
            results[f"Earlier result {place}"] = each
        else:
            results[str(each)] = load_assessment(readable(Path(each)))
    return results


def labelled(synthetic: Releases) -> Iterator[tuple[str, str, pd.DataFrame | InputError]]:
    """Each release as `build_study` takes it."""
    return Loader(Settings()).releases(_releases(synthetic))


def _releases(synthetic: Releases) -> list[tuple[str, ReleaseSource]]:
    if not isinstance(synthetic, Mapping):
        raise InputError('Give the releases by their generators\' names, as in {"CTGAN": table}.')
    releases: list[tuple[str, ReleaseSource]] = []
    for name, given in synthetic.items():
        for each in (
            given if isinstance(given, Sequence) and given and not isinstance(given, str) else [given]
        ):
            if isinstance(each, pd.DataFrame | Protected):
                releases.append((str(name), each))
            elif isinstance(each, str | Path):
                releases += [(str(name), [file]) for file in replicate_files(each)]
            else:
                raise InputError(f"The release of {name} must be a DataFrame or a path, or a list of them.")
    return releases


def _trial_runs(name: str, given: object) -> TrialRuns:
    if isinstance(given, str | Path):
        return in_folder(given)
    if not isinstance(given, TrialRuns):
        raise InputError(f"The trials of {name} must be what `run_trials` returned, or their folder.")
    return given


def patient_source(role: str, given: object) -> RealSource:
    if isinstance(given, pd.DataFrame):
        return given
    paths = [given] if isinstance(given, str | Path) else given
    if (
        not isinstance(paths, Sequence)
        or not paths
        or not all(isinstance(each, str | Path) for each in paths)
    ):
        raise InputError(f"The {role} must be a DataFrame, a path, or a list of paths.")
    return [readable(Path(each).expanduser()) for each in paths]
