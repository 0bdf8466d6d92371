"""Whether a file that is about to go out is one that was assessed."""

from dataclasses import dataclass

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.report.glance import verdict_of


@dataclass(frozen=True)
class Verification:
    generators: list[Generator]  # those whose release the file is; none if it was not assessed
    lines: list[str]


def verification(assessment: Assessment, name: str, sha256: str) -> Verification:
    """What `assessment` says of the file called `name` with this hash."""
    generators, lines = [], []
    for generator in assessment.generators:
        releases = assessment.release_files(generator.name)
        if files := next((each for each in releases if sha256 in (file.sha256 for file in each)), None):
            generators.append(generator)
            part = f"one of the {len(files)} files of " if len(files) > 1 else ""
            lines += [
                f"{name} is, byte for byte, {part}a release that was assessed.",
                f"{generator.name}: {verdict_of(generator)}. {generator.summary}",
            ]
    roles: set[str] = {file.role for file in assessment.inputs if file.sha256 == sha256}
    if real := sorted(roles - {"release"}):
        lines.append(f"{name} is a file of the {real[0]}: it holds real patients. Do not send it.")
    elif not generators:
        lines.append(f"{name} was not assessed. {_why_not(assessment, roles)}")
    return Verification(generators, lines + [assessment.outdated] * bool(generators and assessment.outdated))


def _why_not(assessment: Assessment, roles: set[str]) -> str:
    if roles:
        return "It was given as a release but could not be used, so no verdict applies to it."
    if not any(file.role == "release" for file in assessment.inputs):
        return "This result was made from DataFrames, so it knows no file. Give `assess` the file's path."
    return (
        "It differs from every release in this result, so no verdict applies to it. Saving a table again is "
        "enough to change it: assess the file as it will go out."
    )
