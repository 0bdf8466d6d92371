"""A release beside the cohort, by column and by gene. These need the patient data, so no report has them."""

import numpy as np

from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.exhibits import Chart, Spec
from privacy_core.presentation.charts.science import REAL
from privacy_core.usefulness.contrast import Effects
from privacy_core.usefulness.distribution import Distribution

_MOST_DOTS = 1_500


def column_chart(found: Distribution, generator: str, look: style.Look) -> Chart:
    title = f"{found.column}, real and synthetic"
    if found.missing[1] == 1:
        return Chart(title, "", None, [f"{generator} does not hold this column."])
    x: Spec = {"title": found.column, "showgrid": False}
    if found.labels:
        places: list[object] = list(range(len(found.labels)))
        x |= {"tickvals": places, "ticktext": [style.label(label, 18) for label in found.labels]}
    else:
        middles = (found.edges[1:] + found.edges[:-1]) / 2
        places = (middles.astype("datetime64[D]").astype(str) if found.is_date else middles).tolist()
    bars = [
        {
            "type": "bar",
            "name": style.label(name),
            "x": places,
            "y": shares.tolist(),
            "marker": {"color": colour},
            "hovertemplate": "%{y:.1%}<extra></extra>",
        }
        for name, shares, colour in (
            (REAL, found.real, style.GREY),
            (generator, found.synthetic, look.colour),
        )
    ]
    missing = f"Missing: {found.missing[0]:.0%} in the cohort, and {found.missing[1]:.0%} in the release."
    return Chart(
        title,
        "Bars of like height mean that the release keeps this column.",
        style.figure(bars, x, {"title": "Share of rows", "tickformat": ".0%"}, barmode="group", bargap=0.15),
        [missing] if any(found.missing) else [],
    )


def effects_chart(found: Effects, genes: tuple[str, ...], generator: str, look: style.Look) -> Chart:
    shown = np.arange(0, len(genes), -(-len(genes) // _MOST_DOTS))
    reach = float(np.abs(found.real[shown]).max())
    dots = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": found.real[some].round(3).tolist(),
            "y": found.synthetic[some].round(3).tolist(),
            "marker": {"color": colour, "size": 6},
            "hoverinfo": "text",
            "hovertext": [style.hover(genes[at]) for at in some],
        }
        for name, colour, some in (
            ("Other genes", style.faded(style.GREY, 0.5), shown[~found.real_differs[shown]]),
            ("Differ in the cohort", style.faded(look.colour, 0.8), shown[found.real_differs[shown]]),
        )
    ]
    diagonal = style.line([-reach, reach], [-reach, reach], style.GREY, "dash")
    return Chart(
        f"Each gene's difference in {generator}",
        f"Group {' minus group '.join(found.groups)}, in standard deviations. A faithful release keeps to the "
        "dashed line.",
        style.figure([diagonal, *dots], {"title": "In the cohort"}, {"title": "In the release"}),
        [f"{len(shown):,} of the {len(genes):,} genes are drawn."] if len(shown) < len(genes) else [],
    )
