"""The command that repeats a run."""

import shlex

from privacy_core.assessment.result import Assessment


def repeating_command(assessment: Assessment) -> str:
    """For a POSIX shell, in the folder that holds the files."""
    lines = ["cohort-audit assess --settings settings.json --out result.json"]
    flags = {"cohort": "--real", "holdout": "--holdout"}
    lines += [
        f"{flags[file.role]} {shlex.quote(file.name)}" for file in assessment.inputs if file.role in flags
    ]
    for generator in assessment.generators:
        files = [file.name for file in assessment.inputs if file.generator == generator.name]
        # A release kept in several files is named after them all. A refused one has no name but its file's.
        joined = [name.split(" + ") for name in generator.replicates if name not in files]
        releases = dict.fromkeys(
            next(("+".join(each) for each in joined if file in each), file) for file in files
        )
        lines += ["--synthetic " + shlex.quote(f"{generator.name}={release}") for release in releases]
    clinical = ",".join(map(_as_csv_cell, assessment.cohort.clinical))
    return " \\\n  ".join([*lines, f"--clinical {shlex.quote(clinical)}"])


def _as_csv_cell(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if set(name) & set(',"\n') else name
