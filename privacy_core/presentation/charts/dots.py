"""A row for each estimate: a marker, its interval, and what it is held against."""

from collections.abc import Sequence
from dataclasses import dataclass

from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.exhibits import Spec
from privacy_core.presentation.wording import words
from privacy_core.values import Estimate


@dataclass(frozen=True)
class Row:
    label: str
    look: style.Look
    estimate: Estimate | None
    details: Sequence[str] = ()  # shown on hovering
    remark: str = ""  # right of the plot


def figure(rows: Sequence[Row], x: Spec) -> Spec:
    traces: list[Spec] = []
    for look in dict.fromkeys(row.look for row in rows):
        drawn = [
            (y, row, row.estimate)
            for y, row in enumerate(rows)
            if row.look == look and row.estimate is not None
        ]
        estimates = [estimate for _, _, estimate in drawn]
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "x": [estimate.value for estimate in estimates],
                "y": [y for y, _, _ in drawn],
                "marker": look.marker(11),
                "error_x": style.whiskers(estimates, look.colour) | {"thickness": 3},
                "hoverinfo": "text",
                "hovertext": [style.hover(row.label, *row.details) for _, row, _ in drawn],
                "showlegend": False,
            }
        )
    gaps = [
        {"x": 0, "xref": "paper", "xanchor": "left", "xshift": 8, "y": y, "showarrow": False, "opacity": 0.7}
        | {"text": f"<i>{words.NOT_MEASURED}</i>"}
        for y, row in enumerate(rows)
        if row.estimate is None
    ]
    remarks = [
        {
            "x": 1,
            "xref": "paper",
            "xanchor": "left",
            "y": y,
            "showarrow": False,
            "text": style.escaped(row.remark),
        }
        for y, row in enumerate(rows)
        if row.remark
    ]
    margin = {"l": 8, "t": 12, "b": 8, "r": 16 + 6 * max(len(row.remark) for row in rows)}
    labels = style.row_axis([style.label(row.label, 34) for row in rows])
    return style.figure(traces, x, labels, 80 + 28 * len(rows), annotations=gaps + remarks, margin=margin)
