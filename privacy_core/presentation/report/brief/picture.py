"""The brief's picture: the people whom a leak reaches, as dots in a hundred."""

from dataclasses import dataclass

from privacy_core.assessment.facts import Generator
from privacy_core.presentation.charts import style
from privacy_core.presentation.report.paper import svg
from privacy_core.presentation.wording import words
from privacy_core.presentation.wording.summary import summary_of

_UNMARKED = "#dde1e5"


@dataclass(frozen=True)
class Panel:
    svg: str
    figure: str
    label: str


@dataclass(frozen=True)
class Picture:
    title: str
    panels: list[Panel]
    caption: str


def picture_of(generator: Generator) -> Picture | None:
    """It draws the counts in the summary's sentences. An excess is no count, so there may be nothing to draw."""
    records, found = summary_of(generator).figures[0], generator.recognised
    if records.is_found:
        return Picture(
            "Who is in the file",
            [Panel(_crowd(records.share, style.ALARM), records.text, "of the patients")],
            "Each dot is 1 in 100 of the cohort, and no particular patient.",
        )
    if found is None or generator.leak_kind == "records":
        return None
    crowds = (
        (found.share.value, style.ALARM, "of the patients"),
        (found.false_positive_rate, style.GREY, "of other people, wrongly"),
    )
    return Picture(
        "Who is picked out",
        [Panel(_crowd(share, colour), words.percent(share), label) for share, colour, label in crowds],
        "The strongest attacker holds each person's profile, and names those who seem to have taken part.",
    )


def _crowd(share: float, colour: str) -> str:
    marked = max(round(100 * share), share > 0)  # some patients never show as none

    def dot(place: int) -> str:
        fill = colour if place < marked else _UNMARKED
        return svg.element("circle", cx=5 + place % 10 * 10, cy=5 + place // 10 * 10, r=3.9, fill=fill)

    return svg.picture(100, 100, map(dot, range(100)))
