"""What the Python interface and the command are given, as the run takes it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from privacy_core.assessment.loading import Loader, RealSource, ReleaseSource
from privacy_core.assessment.replicates import readable, replicate_files
from privacy_core.assessment.result import Assessment
from privacy_core.assessment.storage import assessment_from_json
from privacy_core.assessment.trial_runs import TrialRuns, in_folder
from privacy_core.errors import InputError
from privacy_core.protect import Protected
from privacy_core.settings import Settings

Patients: TypeAlias = pd.DataFrame | str | Path | Sequence[str | Path]
Replicate: TypeAlias = pd.DataFrame | str | Path | Protected
Releases: TypeAlias = Mapping[str, Replicate | Sequence[Replicate]]
Earlier: TypeAlias = Assessment | str | Path


def read_result(path: str | Path) -> Assessment:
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
            results[str(each)] = read_result(readable(Path(each)))
    return results


def labelled(synthetic: Releases) -> Iterator[tuple[str, str, pd.DataFrame | InputError]]:
    """Each release as `build_study` takes it."""
    return Loader(Settings()).releases(release_sources(synthetic))


def release_sources(synthetic: Releases) -> list[tuple[str, ReleaseSource]]:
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


def trial_source(name: str, given: object) -> TrialRuns:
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
