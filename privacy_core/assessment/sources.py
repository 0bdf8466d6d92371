"""The one way from tables to a finished Run, for the command, Python and the dashboard."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from privacy_core.assessment.certified import Certifier, Credentials, Hashes
from privacy_core.assessment.history import same_patients, with_earlier
from privacy_core.assessment.loading import Loaded, RealSource, Releases, ReleaseSource, Uploaded, load
from privacy_core.assessment.result import Assessment
from privacy_core.assessment.run import Run, run_study
from privacy_core.assessment.steps import Progress, logger
from privacy_core.assessment.trial_runs import TrialRuns
from privacy_core.errors import InputError, name_list
from privacy_core.names.id_columns import may_identify
from privacy_core.protect import Protected
from privacy_core.protect.certificate import Certificate, certificate_path, read_certificate
from privacy_core.protect.fingerprint import COLUMNS_SEEN
from privacy_core.protect.ledger import LedgerFile, columns_known, readable_entries
from privacy_core.settings import Settings
from privacy_core.tables import LoadedTable
from privacy_core.tables.limits import MOST_BYTES


def run_sources(
    real: RealSource,
    releases: Releases,
    holdout: RealSource | None,
    *,
    clinical: Sequence[str] | None,
    settings: Settings,
    earlier: Mapping[str, Assessment],
    progress: Progress,
    vouched: Mapping[str, str] | None = None,
    trials: Mapping[str, TrialRuns] | None = None,
    inference_model: Any = None,
    every_release: bool = False,
) -> Run:
    """Loads and runs, with the user's ledger, and with the `earlier` results by their names.

    With `every_release`, one that cannot be assessed raises InputError and is not merely a warning.
    """
    progress(0, "Reading the tables")
    hashes = release_hashes(releases)
    credentials = _credentials(releases, hashes, vouched or {})
    settings = credentials.declared(settings, hashes)
    loaded = load(real, releases, holdout, settings, clinical, trials)
    if every_release and loaded.study.refused:
        raise InputError(loaded.study.refused[0].message)
    loaded = replace(loaded, cohort=_identifying_part(loaded.cohort, credentials))
    run = run_loaded(loaded, settings, credentials, hashes, [*earlier.values()], progress, inference_model)
    strangers = [
        f"{Path(name).name} is left out of the attempts: it shares neither this cohort nor this holdout."
        for name, each in earlier.items()
        if not same_patients(run.assessment, each)
    ]
    warnings = (*run.assessment.warnings, *strangers)
    for warning in warnings:
        logger.warning("%s", warning)
    return replace(run, assessment=run.assessment.model_copy(update={"warnings": warnings}))


def run_loaded(
    loaded: Loaded,
    settings: Settings,
    credentials: Credentials,
    hashes: Hashes,
    earlier: Sequence[Assessment],
    progress: Progress,
    inference_model: Any = None,
    simulated: bool = False,
) -> Run:
    """Attacks, then adds the proofs, the cohort's total, and those of `earlier` that are of its patients."""
    certifier = Certifier(credentials, hashes, loaded.study, loaded.cohort)
    run = run_study(
        loaded.study,
        certifier.declared(settings),
        progress=progress,
        inputs=loaded.inputs,
        warnings=loaded.warnings,
        simulated=simulated,
        inference_model=inference_model,
    )
    spent = [each.ledger for each in earlier if each.ledger and same_patients(run.assessment, each)]
    # The proofs come first, as the history words a protected release differently.
    assessment = certifier.certified(run.assessment, spent)
    assessment = with_earlier(assessment, earlier).model_copy(update={"ledger": assessment.ledger})
    return replace(run, assessment=assessment)


def release_hashes(releases: Releases) -> Hashes:
    hashes: dict[str, list[str | None]] = {}
    for name, source in releases:
        hashes.setdefault(name, []).extend(_hashes(source))
    return hashes


def _hashes(source: ReleaseSource) -> list[str | None]:
    if isinstance(source, list):
        return [_file_hash(path) for path in source]
    if isinstance(source, Protected):
        return [hashlib.sha256(source.csv).hexdigest()]
    if isinstance(source, Uploaded) and isinstance(source.table, LoadedTable):
        return [file.sha256 for file in source.table.files]
    return [None]


def _file_hash(path: Path) -> str | None:
    """None for a file that is not read here, whose reader will then say why."""
    try:
        if path.stat().st_size > MOST_BYTES:
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def _credentials(releases: Releases, hashes: Hashes, vouched: Mapping[str, str]) -> Credentials:
    """The user's ledger, with the certificates that come with the releases or lie beside their files."""
    made = [source for _, source in releases if isinstance(source, Protected)]
    beside = [
        _certificate_beside(path) for _, source in releases if isinstance(source, list) for path in source
    ]
    certificates = filter(None, [*beside, *(each.certificate for each in made)])
    others = tuple(entry for each in made for entry in readable_entries(each.entered_in))
    credentials = Credentials(LedgerFile(), {each.sha256: each for each in certificates}, vouched, others)
    if uncertified := vouched.keys() - credentials.terms(hashes).keys():
        raise InputError(
            f"There is nothing to vouch for in {name_list(sorted(uncertified))}. Name a generator whose every file "
            "has its certificate beside it."
        )
    return credentials


def _certificate_beside(release: Path) -> Certificate | None:
    path = certificate_path(release)
    if not path.is_file():
        return None
    certificate = read_certificate(path.name, path.read_bytes())
    if _file_hash(release) != certificate.sha256:
        raise InputError(
            f"{release.name} is not the file that {path.name} describes: it was changed or saved again. "
            "Use the file as it was written, or move the certificate away to assess it without a proof."
        )
    return certificate


def _identifying_part(cohort: pd.DataFrame, credentials: Credentials) -> pd.DataFrame:
    """The columns that the ledger needs, so that the rest can be freed before the attacks."""
    named = {
        *columns_known(credentials.entries()),
        *(each.patient_column for each in credentials.certificates.values()),
    }
    names = enumerate(map(str, cohort.columns))
    return cohort.iloc[
        :, [at for at, name in names if at < COLUMNS_SEEN or name in named or may_identify(name)]
    ]
