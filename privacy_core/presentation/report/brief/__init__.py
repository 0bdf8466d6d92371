"""The two-page brief on one generator's files, which a committee signs."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.errors import counted
from privacy_core.presentation.charts import budgets
from privacy_core.presentation.report import attempts, criteria, form
from privacy_core.presentation.report.brief.evidence import by_criterion, not_tested
from privacy_core.presentation.report.brief.picture import picture_of
from privacy_core.presentation.report.markup import asset, templates
from privacy_core.presentation.report.paper import typeset
from privacy_core.presentation.report.settings import changed_settings
from privacy_core.presentation.wording import words
from privacy_core.presentation.wording.recommendation import recommend
from privacy_core.presentation.wording.summary import summary_of

_MOST_FILES = 6
_MOST_RUNS = 3
# In characters. With these cuts the longest brief fits its two pages in type that can still be read.
_NAME, _ANSWER, _PARAGRAPH = 110, 300, 520
_USES = {
    "distributions": "Describing one column at a time",
    "correlation": "Studying how genes vary together",
    "association": "Relating genes to clinical facts",
    "prediction": "Training a model of the outcome",
}
_FRAMEWORKS = (
    "Singling out, linkability and inference are the three criteria of the Article 29 Working Party's Opinion "
    "05/2014; the attacks test one reading of each. Of the Five Safes, this brief bears on the data; people, "
    "projects, settings and outputs are for the committee to weigh. It is not a HIPAA expert determination "
    "(45 CFR 164.514(b)(1)), in which a qualified person finds the risk of identification very small and "
    "documents why, though that person may draw on it. It claims compliance with none of these."
)


def brief_pdf(assessment: Assessment, name: str) -> bytes:
    """Two pages on the generator called `name`. Raises InputError if there is none."""
    return typeset("brief.typ", brief_content(assessment, name))


def brief_html(assessment: Assessment, name: str) -> str:
    """The same as one HTML file."""
    return templates.get_template("brief.html").render(
        brief_content(assessment, name), stylesheet=asset("parts.css") + asset("report.css")
    )


def brief_content(assessment: Assessment, name: str) -> dict[str, Any]:
    """All that the brief says, as plain text and SVG."""
    generator = assessment.generator(name)
    summary, picture = summary_of(generator), picture_of(generator)
    evidence, decision = by_criterion(assessment, generator), form.decision_on(assessment, name)
    is_in_figures = generator.leak_kind not in (None, "records") and generator.findings[0].kind == "excess"
    runs = attempts.in_short(assessment)[-_MOST_RUNS:] if assessment.attempts.earlier else []
    return {
        "title": _cut(assessment.title, 150) or "May this synthetic file be shared?",
        "byline": form.byline(assessment, _cut(assessment.author, _NAME)),
        "simulated": "Simulated data: no real patients" if assessment.simulated else "",
        "footer": "Cohort Audit: decision brief. The full report is its annex."
        + (" Simulated data." if assessment.simulated else ""),
        "generator": _cut(name, _NAME),
        "scope": _scope(assessment),
        "files": list(_files(assessment, generator)),
        "context": [(label, _cut(answer, _ANSWER)) for label, answer in form.answers(assessment.context)],
        "verdict": {
            "tone": generator.verdict,
            "headline": summary.label,
            "meaning": summary.meaning,
            "summary": summary.caution if is_in_figures else _cut(generator.summary, _PARAGRAPH),
            "outdated": assessment.outdated,
        },
        "proof": budgets.proof(assessment, generator),
        "risks": [asdict(each) | {"title": each.title} for each in summary.figures],
        "genes": summary.genes_sentence,
        "picture": picture and asdict(picture),
        "qualifiers": _cut(" ".join(f"{phrase}." for phrase in summary.evidence), _ANSWER),
        "uses": _uses(generator),
        "uses_note": _uses_note(generator),
        "recommendation": asdict(recommend(assessment, generator)),
        "evidence": [
            asdict(each) | {"evidence": _cut(each.evidence, _ANSWER), "figures": _cut(each.figures, _ANSWER)}
            for each in evidence
        ],
        "evidence_note": " ".join(_notes(assessment, [each.outcome for each in evidence])),
        "not_tested": [_cut(each, _ANSWER) for each in not_tested(assessment, generator)],
        "attempts": attempts.tally(assessment),
        "runs": [(when, _cut(what, 200)) for when, what in runs],
        "frameworks": _FRAMEWORKS,
        "decision": asdict(decision)
        | {"conditions": _cut(decision.conditions, _PARAGRAPH), "name": _cut(decision.name, _NAME)},
    }


def _cut(text: str, longest: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= longest else f"{line[: longest - 1]}…"


def _scope(assessment: Assessment) -> str:
    cohort = assessment.cohort
    omics = f" and {cohort.genes:,} omics" if cohort.genes else ""
    people = f"{counted(cohort.patients, 'patient')} and {cohort.holdout_patients:,} held out"
    return f"{people}; {len(cohort.clinical):,} clinical{omics} columns"


def _files(assessment: Assessment, generator: Generator) -> Iterator[tuple[str, str]]:
    """Names with their SHA-256, or a remark with none."""
    files = [file for release in assessment.release_files(generator.name) for file in release]
    for file in files[:_MOST_FILES]:
        yield _cut(file.name, _NAME), file.sha256
    if len(files) > _MOST_FILES:
        yield f"The full report lists {counted(len(files) - _MOST_FILES, 'more file')}.", ""
    if not generator.replicates:
        yield "No file of this generator could be assessed.", ""
    elif not all(assessment.release_files(generator.name)):
        yield (
            "Given as a table in Python and not as a file, so there is no SHA-256 to check a file against.",
            "",
        )


def _uses(generator: Generator) -> list[tuple[str, float | None, str]]:
    """What researchers would use it for, how much of that is kept, and that figure in words."""
    if not generator.fidelity:
        return []
    kept = [(title, getattr(generator.fidelity, field).value) for field, title in _USES.items()]
    if (contrast := generator.fidelity.contrast) and contrast.recovered is not None:
        kept.append(("Finding the genes that differ between groups", contrast.recovered))
    uses = [
        (title, value, words.NOT_MEASURED if value is None else words.decimal(value)) for title, value in kept
    ]
    if survival := generator.fidelity.survival:
        ours, real = survival.concordance, survival.real_concordance
        if ours is not None and real is not None:  # no bar, since this scale starts at a coin toss
            uses.append(
                (
                    "Predicting who survives longer",
                    None,
                    f"{ours:.0%} right; the cohort {real:.0%}",
                )
            )
    return uses


def _uses_note(generator: Generator) -> str:
    if not generator.fidelity:
        return "Usefulness was not measured."
    panel = generator.fidelity.panel_columns
    only = (
        f"The file holds only {counted(panel, 'column')} of the cohort's, and is measured on those. "
        if panel
        else ""
    )
    return f"{only}On a bar, 0 is nothing kept and 1 is all. Any finding still needs confirming on real patients."


def _notes(assessment: Assessment, outcomes: list[str]) -> Iterator[str]:
    yield from criteria.meanings(assessment, outcomes)
    if changed := changed_settings(assessment.settings):
        yield _cut(f"Changed settings ({len(changed)}): {'. '.join(changed)}.", _ANSWER)
    if assessment.warnings:
        yield f"The full report has {counted(len(assessment.warnings), 'warning')} on this run."
