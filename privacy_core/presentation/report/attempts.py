"""The attempts on a cohort: what changed from each run to the next."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

from privacy_core.assessment.attempts import Attempt
from privacy_core.assessment.history import attempts_in, picking_caution
from privacy_core.assessment.result import Assessment
from privacy_core.errors import counted, name_list
from privacy_core.presentation.charts.budgets import spent
from privacy_core.presentation.charts.exhibits import Cell, Listing
from privacy_core.presentation.report.glance import verdict_in_words
from privacy_core.presentation.report.settings import changed_settings


def long_date(day: date | None) -> str:
    """Such as "3 May 2027"."""
    return f"{day.day} {day:%B %Y}" if day else ""


def tally(assessment: Assessment) -> str:
    """How often the holdout has been used and how much budget was spent, as far as is known."""
    attempts, runs = assessment.attempts, len(assessment.attempts.earlier) + 1
    said = f"This is run {runs} on this cohort." if runs > 1 else "No earlier run on this cohort is recorded."
    if count := attempts.on_this_holdout:
        tried = f"{count:,} different releases have" if count > 1 else "1 release has"
        said += " " + (picking_caution(assessment) or f"{tried} been tried against its holdout.")
    return f"{said} {spent(assessment)}".strip()


def history(assessment: Assessment) -> Listing:
    """A row a run, oldest first."""
    runs = attempts_in(assessment)
    rows: list[list[Cell]] = [
        [
            (
                f"Run {place + 1}",
                f"{long_date(run.created_at)}, {run.created_at:%H:%M}" if run.created_at else "Undated",
            ),
            " ".join(_changes(runs[place - 1], run)) or "Nothing." if place else _beginning(run),
            "; ".join(
                f"{each.name}: {verdict_in_words(each.verdict, each.leak_kind)}" for each in run.generators
            ),
        ]
        for place, run in enumerate(runs)
    ]
    return Listing("", "", ["Attempt", "What changed", "Verdicts"], rows)


def in_short(assessment: Assessment) -> list[tuple[str, str]]:
    """For each run, when it was; and its verdicts counted, then what changed."""
    runs, lines = attempts_in(assessment), []
    for place, run in enumerate(runs):
        verdicts = Counter(verdict_in_words(each.verdict) for each in run.generators)
        found = ", ".join(f"{verdict} in {count}" for verdict, count in verdicts.items())
        changes = _changes(runs[place - 1], run) if place else ()
        said = f"{counted(len(run.generators), 'generator')}: {found}."
        lines.append(
            (f"Run {place + 1}, {long_date(run.created_at) or 'undated'}", " ".join([said, *changes]))
        )
    return lines


def _beginning(run: Attempt) -> str:
    return (
        f"The first known run, with {counted(sum(len(each.releases) for each in run.generators), 'release')}."
    )


def _changes(before: Attempt, run: Attempt) -> Iterator[str]:
    if not run.cohort.matches(before.cohort):
        yield "The cohort's table changed."
    if run.holdout and not run.holdout.matches(before.holdout):
        yield "Another holdout." if before.holdout else "A holdout was added."
    elif before.holdout and not run.holdout:
        yield "The holdout was taken away."
    for heading, one, other in (("New files", run, before), ("Files taken away", before, run)):
        known = [release for each in other.generators for release in each.releases]
        differing = [
            generator.name
            for generator in one.generators
            if not all(any(map(release.matches, known)) for release in generator.releases)
        ]
        if differing:
            yield f"{heading}: {name_list(differing)}."
    yield from (f"{change}." for change in changed_settings(run.settings, before.settings))
