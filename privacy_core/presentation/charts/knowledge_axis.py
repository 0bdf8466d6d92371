"""The risk chart's horizontal axis: how much the attacker knows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.exhibits import Spec
from privacy_core.presentation.wording import words
from privacy_core.presentation.wording.summary import PANEL_GENES
from privacy_core.stats.results import Result

_GAP = 0.45  # Plotly's, between the generators fanned out at one position and those at the next
_LABEL_ROOM = 0.065  # of a logarithmic axis
_AIR = 0.03


@dataclass(frozen=True)
class KnowledgeAxis:
    places: dict[float, float]  # the x of each `position`, from left to right
    ends: list[float]
    spec: Spec
    layout: Spec  # what else the figure needs for it
    genes: float  # at 100%

    @property
    def xs(self) -> list[float]:
        return list(self.places.values())

    def x(self, result: Result) -> float:
        return self.places[position(result, self.genes)]

    def along(self, results: Sequence[Result]) -> list[Result | None]:
        found = {position(result, self.genes): result for result in results}
        return [found.get(each) for each in self.places]


def position(result: Result, genes: float = 1) -> float:
    """A result that counts no genes, such as one on dates, stands at its share of `genes`."""
    return result.width or result.known_genes or genes * (result.proportion or 1)


def knowledge_axis(assessment: Assessment, lines: Sequence[Sequence[Result]]) -> KnowledgeAxis:
    """Logarithmic where the attacker's genes are counted."""
    every = [result for line in lines for result in line]
    widest = max(lines, key=lambda line: max(result.known_genes or 0 for result in line))
    last = max(widest, key=position)
    genes = last.known_genes / (last.proportion or 1) if last.known_genes else 1
    positions = sorted({position(result, genes) for result in every})
    if last.known_genes and len(positions) > 1:
        return _genes_axis(assessment, positions, widest, genes)
    # Widths grow by leaps, so they stand evenly instead.
    by_width = any(result.width for result in every)
    xs: list[float] = list(range(len(positions))) if by_width else positions
    margin = 0.3 * (xs[-1] - xs[0]) / (len(xs) - 1) if len(xs) > 1 else 0.5
    ends = [xs[0] - margin, xs[-1] + margin]
    labels = {position(each, genes): str(each.width or words.knowledge(each)) for each in every}
    spec = {
        "title": words.knowledge_name(assessment, every[0].attack),
        "tickvals": xs,
        "ticktext": [labels[each] for each in positions],
        "range": ends,
        "showgrid": False,
    }
    return KnowledgeAxis(
        dict(zip(positions, xs, strict=True)), ends, spec, {"scattermode": "group", "scattergap": _GAP}, genes
    )


def _genes_axis(
    assessment: Assessment, counts: list[float], widest: Sequence[Result], genes: float
) -> KnowledgeAxis:
    """Its labels are those of the `widest` line, since a panel or a layer has fewer genes."""
    span = math.log10(counts[-1] / counts[0])
    ends = [counts[0] / 10 ** (_AIR * span), counts[-1] * 10 ** (_AIR * span)]
    labelled: list[Result] = []
    for result in sorted(widest, key=lambda each: (each.further, -position(each))):
        if all(abs(math.log10(position(result) / position(each))) >= _LABEL_ROOM * span for each in labelled):
            labelled.append(result)
    labelled.sort(key=position)
    spec = {
        "title": f"{words.known(assessment).capitalize()} that the attacker knows: number and share",
        "type": "log",
        "tickvals": [position(result) for result in labelled],
        "ticktext": [_tick(result) for result in labelled],
        "tickangle": 0,
        "range": [math.log10(end) for end in ends],
        "showgrid": False,
    }
    upright = {"yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    dotted = {"color": style.faded(style.GREY, 0.7), "width": 1, "dash": "dot"}
    shapes = [
        upright | {"type": "line", "x0": position(result), "x1": position(result), "line": dotted}
        for result in widest
        if not result.further
    ]
    layout: Spec = {"shapes": shapes}
    fewest, most = PANEL_GENES
    if counts[0] <= fewest and most <= counts[-1]:
        shapes.append(style.tint(style.TEAL, 0.09, x0=fewest, x1=most, **upright))
        over = {"x": math.log10(fewest * most) / 2, "yref": "paper", "y": 1, "yanchor": "bottom"}
        layout["annotations"] = [over | {"text": "Clinical panels", "showarrow": False, "font": {"size": 11}}]
        layout["margin"] = {"l": 8, "r": 16, "t": 20, "b": 8}
    return KnowledgeAxis({count: count for count in counts}, ends, spec, layout, genes)


def _tick(result: Result) -> str:
    lines = f"{result.known_genes:,}", words.proportion(result.proportion or 1)
    return "<br>".join(line if result.further else f"<b>{line}</b>" for line in lines)
