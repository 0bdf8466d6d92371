"""The two-page brief on one generator's files, which a committee signs, and what its annex shares with it."""

from collections.abc import Iterator
from typing import Any

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.errors import counted
from privacy_core.presentation.report import attempts, evidence, form
from privacy_core.presentation.report.markup import document
from privacy_core.presentation.report.settings import changed_settings
from privacy_core.presentation.wording import recommendation, verdicts, words
from privacy_core.presentation.wording.choice import why_not
from privacy_core.presentation.wording.purposes import purposes
from privacy_core.presentation.wording.remedies import changes_for_maker
from privacy_core.presentation.wording.summary import summary_of, verdict_in_words
from privacy_core.protect.certificate import NOT_COVERED

STALE = "The files or settings have changed since this run. Run the attacks again before deciding."


def brief_html(assessment: Assessment, name: str, *, is_stale: bool = False) -> str:
    """The brief on the generator called `name`. Raises InputError if there is none."""
    return document("brief.html", **content(assessment, assessment.generator(name), is_stale))


def content(assessment: Assessment, generator: Generator, is_stale: bool) -> dict[str, Any]:
    """What both documents say of the release."""
    return {
        "assessment": assessment,
        "generator": generator,
        "attempts": attempts,
        "evidence": evidence,
        "form": form,
        "alerts": list(filter(None, [STALE if is_stale else "", assessment.outdated])),
        "files": [file for release in assessment.release_files(generator.name) for file in release],
        "holds": _holds(generator),
        "tested_against": _tested_against(assessment, generator),
        "said": summary_of(generator),
        "crowds": _crowds(generator),
        "advice": recommendation.recommend(assessment, generator),
        "is_proven": recommendation.rests_on_proof(assessment, generator),
        "on_trials": recommendation.ON_TRIALS if generator.reference_kind == "trials" else "",
        "not_covered": NOT_COVERED,
        "purposes": purposes(assessment, generator),
        "changes": changes_for_maker(assessment, generator),
        "others": list(_others(assessment, generator)),
        "changed_settings": changed_settings(assessment.settings),
        "decision": assessment.decision_on(assessment.hashes_of(generator.name)),
        "offered": recommendation.offered_conditions(assessment, generator),
    }


def _holds(generator: Generator) -> str:
    contents = generator.contents
    if contents is None:
        return "Not recorded in this result."
    sizes = " to ".join(f"{rows:,}" for rows in sorted({min(contents.rows), max(contents.rows)}))
    rows = f"{sizes} rows" + (f" in each of {len(contents.rows)} replicates" if contents.rows[1:] else "")
    layers = [f"{layer.name} ({counted(layer.columns, 'column')})" for layer in contents.layers]
    clinical = counted(len(contents.clinical), "clinical column")
    named = f"{clinical}: {', '.join(contents.clinical)}" if contents.clinical else clinical
    return f"{'; '.join([rows, *layers, named])}."


def _tested_against(assessment: Assessment, generator: Generator) -> str:
    cohort, patients = assessment.cohort, verdicts.patients(assessment)
    return {
        "holdout": f"{patients}, and {cohort.holdout_patients:,} more who were held out.",
        "trials": f"{patients}, each of whom was left out of one trial run.",
        "peer": f"{patients}, with no usable holdout or trial runs.",
    }[generator.reference_kind]


def _crowds(generator: Generator) -> list[tuple[float, str]]:
    """The shares of people to draw as dots. An excess is no count, so there may be nothing to draw."""
    records, found = summary_of(generator).figures[0], generator.recognised
    if records.is_found and records.share:
        return [(records.share, f"of the patients are in {words.the_files(generator)}")]
    if found is None or generator.leak_kind in (None, "records"):
        return []
    return [
        (found.share.value, "of the patients are picked out"),
        (found.false_positive_rate, "of other people, wrongly"),
    ]


def _others(assessment: Assessment, chosen: Generator) -> Iterator[tuple[str, str]]:
    """Every other release that was tried on this cohort, with why it is not the one put forward."""
    for each in (*verdicts.ranked(assessment), *verdicts.unassessed(assessment)):
        if each.name != chosen.name:
            decision = assessment.decision_on(assessment.hashes_of(each.name))
            ruled = f" The committee: {words.RULINGS[decision.ruling].lower()}." if decision else ""
            yield each.name, why_not(assessment, each, chosen) + ruled
    for tried in attempts.dropped(assessment):
        yield tried.name, f"In an earlier run: {verdict_in_words(tried.verdict, tried.leak_kind)}."
