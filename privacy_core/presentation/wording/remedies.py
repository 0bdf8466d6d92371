"""What whoever runs a leaking generator should change, as far as the evidence tells."""

from collections.abc import Iterator

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.errors import name_list

_MOST_CHANGES = 4
_BY_FINDING = {
    "identifiers": "Remove the real identifiers and records, and save the synthetic table alone in a new file.",
    "copied": "Stop it repeating or blending real rows: draw each row from a model fitted to all patients.",
    "disguised_copy": "Do not mask real rows with noise, scaling or new names: draw new rows from a fitted model.",
    "row_order": "Do not make one row from each patient. Shuffling them afterwards is not enough.",
    "refuted_epsilon": "Count every step that reads the cohort in ε, such as scaling and the choice of genes.",
}
_NEAR_ROWS = {"nearest", "peak", "linkability", "inference", "singling_out_multivariate"}
_LAST_RESORT = "Train with differential privacy, or make a protected release: nothing else bounds a leak."


def changes_for_maker(assessment: Assessment, generator: Generator) -> list[str]:
    """At most five sentences, the most pressing first. Empty unless the verdict is a leak."""
    if generator.verdict != "leak":
        return []
    changes = list(dict.fromkeys(_changes(assessment, generator)))[:_MOST_CHANGES]
    only_the_file = all(finding.kind == "identifiers" for finding in generator.findings)
    return changes if only_the_file else [*changes, _LAST_RESORT]


def _changes(assessment: Assessment, generator: Generator) -> Iterator[str]:
    for finding in generator.findings:
        if finding.columns and finding.leak_kind == "records":
            yield f"Generate or leave out {name_list(finding.columns)}: real values were passed through."
        elif finding.kind in _BY_FINDING:
            yield _BY_FINDING[finding.kind]
    contents = generator.contents
    repeats_rows = any(each.kind == "copied" and not each.columns for each in generator.findings)
    if contents and contents.resampled:
        yield (
            f"Stop resampling the patients' own values in {name_list(contents.resampled)}. Draw from a smooth "
            "distribution instead (in synthpop, switch on smoothing)."
        )
    if contents and contents.clipped:
        yield (
            f"Stop clipping to the cohort's lowest and highest values, each a real patient's, in "
            f"{name_list(contents.clipped)} (in SDV, enforce_min_max_values=False)."
        )
    if not repeats_rows and any((each.method or each.attack) in _NEAR_ROWS for each in generator.findings):
        yield "Keep rows further from single patients: blend no neighbours, and train less or a smaller model."
    patients = assessment.cohort.patients
    if contents and max(contents.rows) > patients:
        yield (
            f"Release no more rows than there are patients: {patients:,}, not {max(contents.rows):,}. Further rows "
            "show the cohort more exactly."
        )
    if generator.only_together:
        yield f"Share one file only: its {len(generator.replicates)} files leak together."
