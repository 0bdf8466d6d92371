"""The attempts on a cohort: what changed from each run to the next."""

from collections.abc import Iterator, Sequence

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.history import attempts_in, picking_caution
from privacy_core.assessment.record import Attempt, TriedGenerator
from privacy_core.assessment.result import Assessment
from privacy_core.errors import counted, name_list
from privacy_core.presentation.charts.exhibits import Cell, Listing
from privacy_core.presentation.report.settings import changed_settings
from privacy_core.presentation.wording.budgets import spent
from privacy_core.presentation.wording.summary import verdict_in_words
from privacy_core.presentation.wording.words import long_date


def tally(assessment: Assessment, generator: Generator | None = None) -> str:
    """How often the holdout has been used and how much budget was spent, as far as is known."""
    attempts, runs = assessment.attempts, len(assessment.attempts.earlier) + 1
    said = f"This is run {runs} on this cohort." if runs > 1 else "No earlier run on this cohort is recorded."
    if count := attempts.on_this_holdout:
        tried = f"{count:,} different releases have" if count > 1 else "1 release has"
        said += " " + (picking_caution(assessment, generator) or f"{tried} been tried against its holdout.")
    return f"{said} {spent(assessment)}".strip()


def history(assessment: Assessment) -> Listing:
    """A row a run, oldest first."""
    runs = attempts_in(assessment)
    rows: list[list[Cell]] = []
    for place, run in enumerate(runs):
        when = f"{long_date(run.created_at)}, {run.created_at:%H:%M}" if run.created_at else "Undated"
        if place:
            changed = " ".join(_changes(runs[place - 1], run)) or "Nothing."
        else:
            releases = sum(len(each.releases) for each in run.generators)
            changed = f"The first known run, with {counted(releases, 'release')}."
        found = (f"{each.name}: {verdict_in_words(each.verdict, each.leak_kind)}" for each in run.generators)
        rows.append([(f"Run {place + 1}", when), changed, "; ".join(found)])
    return Listing("", "", ["Attempt", "What changed", "Verdicts"], rows)


def dropped(assessment: Assessment) -> list[TriedGenerator]:
    """The generators of earlier runs whose files no later run has, the latest first."""
    own, *earlier = attempts_in(assessment)[::-1]
    gone: list[TriedGenerator] = []
    for tried in (each for run in earlier for each in run.generators):
        if _has_other_files(tried, [*own.generators, *gone]):
            gone.append(tried)
    return gone


def _has_other_files(generator: TriedGenerator, others: Sequence[TriedGenerator]) -> bool:
    known = [release for each in others for release in each.releases]
    return not all(any(map(release.matches, known)) for release in generator.releases)


def _changes(before: Attempt, run: Attempt) -> Iterator[str]:
    if not run.cohort.matches(before.cohort):
        yield "The cohort's table changed."
    if run.holdout and not run.holdout.matches(before.holdout):
        yield "Another holdout." if before.holdout else "A holdout was added."
    elif before.holdout and not run.holdout:
        yield "The holdout was taken away."
    for heading, one, other in (("New files", run, before), ("Files taken away", before, run)):
        if differing := [each.name for each in one.generators if _has_other_files(each, other.generators)]:
            yield f"{heading}: {name_list(differing)}."
    yield from (f"{change}." for change in changed_settings(run.settings, before.settings))
