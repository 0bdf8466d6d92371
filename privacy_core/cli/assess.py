"""`cohort-audit assess`: from files to verdicts."""

from collections.abc import Collection
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from privacy_core.assessment.naming import replicate_files
from privacy_core.assessment.sources import run_sources
from privacy_core.assessment.storage import (
    read_earlier,
    read_form,
    settings_from_json,
    with_form,
)
from privacy_core.assessment.trial_runs import in_folder
from privacy_core.cli.options import (
    INCONCLUSIVE,
    LEAK_FOUND,
    CohortFiles,
    SettingsFile,
    check_paths,
    file_option,
    flag,
    option,
    split_names,
)
from privacy_core.cli.progress import reporting
from privacy_core.cli.summary import print_summary
from privacy_core.errors import InputError
from privacy_core.files import write_together
from privacy_core.presentation.report import document_for, exposed_csv
from privacy_core.settings import Settings


class AnonymeterChoice(StrEnum):
    off = "off"
    slice = "slice"
    full = "full"


def assess(
    real: CohortFiles,
    synthetic: Annotated[
        list[str],
        option(
            "NAME=FILE",
            "A release. A repeated NAME, a pattern or a folder gives replicates; NAME=FILE+FILE joins a "
            "release kept in several files.",
        ),
    ],
    holdout: Annotated[list[Path] | None, file_option("Like patients whom no generator saw.")] = None,
    trials: Annotated[
        list[str] | None,
        option("NAME=FOLDER", "A generator's trial runs, which serve in place of a holdout."),
    ] = None,
    clinical: Annotated[
        str | None, option("A,B", "The clinical columns; other numeric ones are then genes.")
    ] = None,
    layer: Annotated[
        list[str] | None, option("NAME=PATTERN", "The columns of one layer, such as 'mutations=MUT_*'.")
    ] = None,
    ignore: Annotated[str | None, option("A,B", "Columns to leave out.")] = None,
    known: Annotated[
        str | None, option("A,B", "For a table without genes: the columns the attacker knows.")
    ] = None,
    quasi_identifiers: Annotated[str | None, option("A,B", "Columns that an outsider could know.")] = None,
    sensitive: Annotated[
        str | None, option("A,B", "Columns to protect, for l-diversity and t-closeness.")
    ] = None,
    attacks: Annotated[str | None, option("A,B", "Only these attacks.")] = None,
    anonymeter: Annotated[
        AnonymeterChoice | None,
        typer.Option(help="Anonymeter's second opinion. [default: slice with --report]"),
    ] = None,
    seed: Annotated[int | None, option("N", "The same seed gives the same result.")] = None,
    settings_file: SettingsFile = None,
    earlier: Annotated[
        list[Path] | None, file_option("The result of an earlier attempt on this cohort. May be repeated.")
    ] = None,
    vouch: Annotated[
        list[str] | None,
        option("NAME=PERSON", "Who vouches for the certificates of a generator that ran elsewhere."),
    ] = None,
    context: Annotated[Path | None, file_option("The brief's form as JSON, to keep in the result.")] = None,
    out: Annotated[Path | None, file_option("Save the result as JSON.")] = None,
    report: Annotated[
        Path | None, file_option("Save the committee's report: a PDF if the name ends in .pdf, else HTML.")
    ] = None,
    exposed: Annotated[
        Path | None, file_option("Save the confidential list of exposed patients as CSV.")
    ] = None,
    fail_on_leak: Annotated[bool, flag("--fail-on-leak", "Exit with 3 if any generator leaks.")] = False,
    fail_unless_clear: Annotated[
        bool, flag("--fail-unless-clear", "Exit with 3 if any leaks, else 4 if any is inconclusive.")
    ] = False,
) -> None:
    patients = [*real, *(holdout or [])]
    releases = [release for argument in synthetic for release in _releases(argument, patients)]
    sources = [*patients, *(path for _, paths in releases for path in paths), settings_file, context]
    # An earlier result may be replaced: the new one carries its history.
    check_paths(sources, [out, report, exposed])
    check_paths(earlier or [], [report, exposed])
    form = read_form(context or {})
    flags: dict[str, object] = {
        "layers": _layers(layer) if layer else None,
        "known_columns": split_names(known),
        "quasi_identifiers": split_names(quasi_identifiers),
        "sensitive": split_names(sensitive),
        "attacks": split_names(attacks),
        "anonymeter": anonymeter and anonymeter.value,
        "seed": seed,
    }
    # Flags overrule the file, and the file the defaults.
    saved = (
        settings_from_json(settings_file.read_bytes()).model_dump(exclude_unset=True) if settings_file else {}
    )
    flags["roles"] = saved.get("roles", {}) | dict.fromkeys(split_names(ignore) or [], "ignore")
    given = {name: value for name, value in flags.items() if value is not None}
    settings = Settings(**{"anonymeter": "slice" if report else "off"} | saved | given)
    names = [name for name, _ in releases]
    folders = _by_generator(trials, names, "--trials takes NAME=FOLDER")
    with reporting() as progress:
        run = run_sources(
            real,
            releases,
            holdout or None,
            clinical=split_names(clinical),
            settings=settings,
            earlier=read_earlier(earlier or []),
            vouched=_by_generator(vouch, names, "--vouch takes NAME=PERSON"),
            trials={name: in_folder(folder) for name, folder in folders.items()},
            progress=progress,
            every_release=fail_on_leak,  # a gate must not pass what it could not look at
        )
    assessment = with_form(run.assessment, form)
    contents: dict[Path, str | bytes] = {}
    if out:
        contents[out] = assessment.model_dump_json()
    if report:
        contents[report] = document_for(report, assessment)
    if exposed:
        contents[exposed] = exposed_csv({name: run.exposed_patients(name) for name in run.study.generators})
    write_together(contents, private={exposed})
    print_summary(assessment)
    verdicts = {generator.verdict for generator in assessment.generators}
    if "leak" in verdicts and (fail_on_leak or fail_unless_clear):
        raise typer.Exit(LEAK_FOUND)
    if "inconclusive" in verdicts and fail_unless_clear:
        raise typer.Exit(INCONCLUSIVE)


def _releases(argument: str, patients: list[Path]) -> list[tuple[str, list[Path]]]:
    """The generator's name and the files of each replicate that one `--synthetic` gives."""
    # Names such as "eps=1" and paths may both hold "=" or "+", so take the first reading that finds files.
    cuts = [(argument[:place], argument[place + 1 :]) for place, sign in enumerate(argument) if sign == "="]
    readings = [
        (name.strip(), parts)
        for name, files in cuts
        for parts in ([files], files.split("+"))
        if name.strip() and all(parts)
    ]
    faults = []
    for name, parts in readings:
        try:
            found = [replicate_files(part) for part in parts]
        except InputError as fault:
            faults.append(fault)
            continue
        if len({len(files) for files in found}) > 1:
            raise InputError(
                f"The parts of {argument} stand for different numbers of files, so they do not pair."
            )
        _refuse_patients_among(found, patients, argument)
        return [(name, list(files)) for files in zip(*found, strict=True)]
    if faults:  # of FILE+FILE, the one that is missing
        raise faults[min(1, len(faults) - 1)]
    raise InputError(f"--synthetic takes NAME=FILE, as in CTGAN=ctgan.csv, not {argument}.")


def _refuse_patients_among(found: list[list[Path]], patients: list[Path], argument: str) -> None:
    real = {path.resolve() for path in patients}
    for file in (file for files in found if len(files) > 1 for file in files):
        if file.resolve() in real:
            raise InputError(
                f"{argument} takes in {file}, which holds real patients. Narrow the pattern, or keep the "
                "releases in a folder of their own."
            )


def _layers(arguments: list[str]) -> dict[str, list[str]]:
    layers: dict[str, list[str]] = {}
    for argument in arguments:
        name, _, pattern = (part.strip() for part in argument.partition("="))
        if not name or not pattern:
            raise InputError(f"--layer takes NAME=PATTERN, as in 'mutations=MUT_*', not {argument}.")
        layers.setdefault(name, []).append(pattern)
    return layers


def _by_generator(arguments: list[str] | None, names: Collection[str], usage: str) -> dict[str, str]:
    """Reads NAME=VALUE. Names may hold "=", so each argument is read against the generators' names."""
    values = {}
    for argument in arguments or []:
        known = (name for name in names if argument.startswith(f"{name}="))
        name = max(known, key=len, default=argument.partition("=")[0])
        value = argument[len(name) + 1 :].strip()
        if name in values or not (name and value):
            raise InputError(f"{usage}, once for a NAME that --synthetic gives, not {argument}.")
        values[name.strip()] = value
    return values
