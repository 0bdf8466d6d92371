"""Charts with a row for each excess and its interval: what joins and single columns give away."""

from collections.abc import Sequence
from dataclasses import dataclass

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.exhibits import Chart, Spec
from privacy_core.presentation.charts.models import release_name
from privacy_core.presentation.wording import words
from privacy_core.privacy_models.results import PrivacyModels
from privacy_core.values import Estimate


@dataclass(frozen=True)
class _Row:
    label: str
    look: style.Look
    excess: Estimate
    remark: str = ""  # right of the plot


def columns(assessment: Assessment, generator: Generator) -> list[Chart]:
    """A chart for each way in which single columns were found to give patients away."""
    look = style.looks(assessment)[generator.name]
    return [
        Chart(
            f"Columns that give away most: {words.in_sentence(words.way_name(way))}",
            "How much more often each gives away the cohort's patients than other people.",
            _figure(
                [_Row(each.column, look, each.excess) for each in generator.columns if each.through == way],
                f"Excess risk{words.approximate(generator)}",
            ),
        )
        for way in dict.fromkeys(each.through for each in generator.columns)
    ]


def joins(assessment: Assessment, models: PrivacyModels, secret: str) -> Chart:
    looks, rows, gaps = style.looks(assessment), [], []
    for release in models.releases:
        name = release_name(models, release)
        join = next((each for each in release.disclosures if each.secret == secret), None)
        if join and join.success and join.reference and join.excess:
            ours, theirs = (
                words.percent(each.value) for each in (join.matched_success or join.success, join.reference)
            )
            rows.append(_Row(name, looks[release.generator], join.excess, f"{ours} against {theirs}"))
        else:
            gaps.append((name, (join.not_measured if join else release.not_measured) or words.NO_REFERENCE))
    others = (
        "held-out patients" if models.reference_kind == "holdout" else "what other real patients give away"
    )
    key = (
        f"On the right: the share of patients given away, against {others}. Among many rows, one interval can "
        "miss 0% by chance. Joins do not enter the verdict."
    )
    return Chart(
        f"What a join gives away: “{secret}”",
        "An outsider looks up a patient who is unique in the cohort, finds matching rows in the release, and "
        "reads off the right secret. Luck does that for other people too, so only the excess is a leak.",
        _figure(rows, "Excess risk") if rows else None,
        [key, *words.gap_notes(gaps)] if rows else words.gap_notes(gaps),
    )


def _figure(rows: Sequence[_Row], title: str) -> Spec:
    traces = [
        style.points(
            None,
            [row.excess.value],
            [y],
            row.look.marker(11),
            style.hover(row.label, f"Excess: {words.with_interval(row.excess)}"),
            error_x=style.whiskers([row.excess], row.look.colour) | {"thickness": 3},
        )
        for y, row in enumerate(rows)
    ]
    beside = {"x": 1, "xref": "paper", "xanchor": "left", "showarrow": False}
    remarks = [
        beside | {"y": y, "text": style.escaped(row.remark)} for y, row in enumerate(rows) if row.remark
    ]
    margin = {"l": 8, "t": 12, "b": 8, "r": 16 + 7 * max(len(row.remark) for row in rows)}
    x, y = style.SHARE_AXIS | {"title": title}, style.row_axis([style.label(row.label, 34) for row in rows])
    return style.figure(traces, x, y, 80 + 28 * len(rows), annotations=remarks, margin=margin)
