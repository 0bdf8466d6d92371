"""An assessment in a few lines, for a notebook or a terminal."""

from privacy_core.assessment.result import Assessment
from privacy_core.errors import counted
from privacy_core.presentation.report.markup import templates
from privacy_core.presentation.wording import summary, words

_MOST_GENERATORS = 8


def as_text(assessment: Assessment) -> str:
    cohort, generators = assessment.cohort, assessment.generators
    sizes = [
        counted(cohort.patients, "patient"),
        f"{cohort.holdout_patients:,} held out",
        counted(cohort.genes, "gene"),
    ]
    lines = [f"Assessment of {', '.join(sizes)}; {counted(len(assessment.warnings), 'warning')}"]
    for generator in generators[:_MOST_GENERATORS]:
        figures = "; ".join(f"{each.kind} {each}".lower() for each in summary.summary_of(generator).figures)
        lines.append(f"  {words.shortened(generator.name, 60)}: {summary.verdict_of(generator)}; {figures}")
    if len(generators) > _MOST_GENERATORS:
        lines.append(f"  and {len(generators) - _MOST_GENERATORS:,} more: see summary()")
    return "\n".join(filter(None, [*lines, assessment.outdated]))


def as_html(assessment: Assessment) -> str:
    return templates.get_template("notebook.html").render(assessment=assessment)
