"""The verdicts as `cohort-audit assess` prints them."""

import sys
from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.history import picking_caution
from privacy_core.assessment.result import Assessment
from privacy_core.cli.terminal import printable, write
from privacy_core.presentation.report.settings import changed_settings
from privacy_core.presentation.wording import budgets, verdicts, words
from privacy_core.presentation.wording.purposes import purposes
from privacy_core.presentation.wording.remedies import changes_for_maker
from privacy_core.presentation.wording.summary import UNITS, summary_of, verdict_in_words, verdict_of

_COLOURS = {"leak": "bold red", "inconclusive": "yellow", "no_leak_found": "green"}
_FORMS = {"estimate": "bold red", "lower_limit": "bold magenta", "not_measured": "italic dim"}


def print_summary(assessment: Assessment) -> None:
    console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 120)
    with console.capture() as summary:
        for generator in (*verdicts.ranked(assessment), *verdicts.unassessed(assessment)):
            line = f"{generator.name}: {verdict_in_words(generator.verdict)}. {generator.summary}"
            console.print(printable(line), style=_COLOURS[generator.verdict], soft_wrap=True)
            for detail in _details(assessment, generator):
                console.print(f"  {printable(detail)}", soft_wrap=True)
        console.print(_table(assessment))
        for note in filter(None, _notes(assessment)):
            console.print(printable(note), soft_wrap=True)
    write(sys.stdout, summary.get())


def _details(assessment: Assessment, generator: Generator) -> Iterator[str]:
    summary = summary_of(generator)
    if generator.replicates:
        yield from (f"{heading}: {sentence}" for heading, sentence in summary.sentences)
    if generator.leak_kind:
        worst = generator.findings[0]
        yield f"{summary.label}. {summary.meaning}"
        yield f"Evidence: {'. '.join(summary.evidence)}."
        yield f"Likely cause: {worst.cause}"
        yield f"What to do: {generator.advice or worst.advice}"
        yield from (f"For its maker: {change}" for change in changes_for_maker(assessment, generator))
    if rated := [each for each in purposes(assessment, generator) if each.rating]:
        yield f"Usefulness: {'; '.join(f'{each.rating} for {each.title.lower()}' for each in rated)}."
    yield from (
        f"{label}: {text}" for label, text in budgets.statements(assessment, generator.budget).items()
    )


def _table(assessment: Assessment) -> Table:
    headings = ("Generator", "Verdict", *map(str.capitalize, UNITS), "Genes needed", "Privacy Score")
    table = Table(*headings, box=box.SIMPLE_HEAD)
    table.columns[0].overflow = "fold"
    for generator in verdicts.ranked(assessment):
        summary, score = summary_of(generator), generator.privacy_score
        partial = " (some attacks only)" if generator.unscored_attacks else ""
        table.add_row(
            printable(generator.name),
            verdict_of(generator),
            *(
                Text(f"{each.text}\n{each.remark}".strip(), _FORMS.get(each.form, ""))
                for each in summary.figures
            ),
            summary.genes,
            f"{words.decimal(score.value)}\n{words.interval(score, words.decimal)}{partial}"
            if score
            else words.NOT_MEASURED,
        )
    return table


def _notes(assessment: Assessment) -> Iterator[str]:
    yield f"{verdicts.headline(assessment)[1]}."
    yield verdicts.scope(assessment)
    yield from verdicts.references(assessment)
    yield verdicts.score_anchors(assessment)
    if changed := changed_settings(assessment.settings):
        yield f"Settings that differ from their defaults: {'. '.join(changed)}."
    yield picking_caution(assessment)
    yield budgets.spent(assessment)
    yield "The attacker is assumed to hold the release and a person's exact values."
    yield "Attacks that fail prove nothing about stronger ones."
