"""How useful each release is, set against how much it leaks."""

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.exhibits import Chart
from privacy_core.presentation.wording import verdicts, words
from privacy_core.presentation.wording.choice import recommended
from privacy_core.presentation.wording.summary import label, summary_of
from privacy_core.usefulness.fidelity import Fidelity

_MEASURES = {
    "distributions": "Each column's values",
    "correlation": "Gene–gene correlation",
    "association": "Gene–clinical association",
    "prediction": "Predicting the outcome",
}
_BAND = 0.6  # the share of a verdict's band over which sizes from 0 to 100% are spread


def trade_off(assessment: Assessment) -> Chart:
    """A point for each generator whose usefulness is known, in the band of its verdict and kind of leak."""
    tiers, looks, best = verdicts.tiers(assessment), style.looks(assessment), recommended(assessment)[:1]
    traces, rings, gaps = [], [], []
    for band, each in ((band, each) for band, tier in enumerate(tiers) for each in tier.generators):
        if not each.fidelity or each.fidelity.overall is None:
            gaps.append((each.name, "Usefulness was switched off or failed."))
            continue
        place = [each.fidelity.overall], [band + _BAND * (_size(each) - 0.5)]
        point = style.points(each.name, *place, looks[each.name].marker(15), _hover(each, each.fidelity))
        if columns := each.fidelity.panel_columns:  # a few are easily kept well, so its place says less
            remark = f"on its {columns:,} of {words.all_columns(assessment):,} columns"
            point |= {"mode": "markers+text", "text": [remark], "textposition": "top left"}
        traces.append(point)
        if each in best:
            ring = {"symbol": "circle-open", "size": 30, "color": style.GREY, "line": {"width": 2}}
            rings.append(style.points("Best choice", *place, ring))
    firsts = [tier.generators[0] for tier in tiers]
    bands = [
        style.tint(style.tone(first), 0.1, xref="paper", x0=0, x1=1, y0=band - 0.48, y1=band + 0.48)
        for band, first in enumerate(firsts)
    ]
    x = {"title": "Likeness to the cohort, on average (1 is as good)", "range": [-0.04, 1.05], "dtick": 0.25}
    y = style.row_axis([label(first) for first in firsts]) | {"range": [-0.5, len(firsts) - 0.5]}
    figure = style.beside_legend(style.figure([*traces[::-1], *rings], x, y, shapes=bands), 300)
    return Chart(
        "Leak against usefulness",
        "The best place is the bottom right, and within a band a higher point is a larger leak. An average can "
        "hide that a release is unfit for your purpose.",
        figure if traces else None,
        words.gap_notes(gaps),
    )


def _size(generator: Generator) -> float:
    """What orders a band: the figure of its kind of leak, or what a clearance could have missed; else a half."""
    figure = summary_of(generator).worst
    if figure and figure.is_found:
        return figure.share
    limit = generator.upper_bound if generator.verdict == "no_leak_found" else None
    return 0.5 if limit is None else limit


def _hover(generator: Generator, fidelity: Fidelity) -> str:
    measures = {title: getattr(fidelity, field).value for field, title in _MEASURES.items()}
    measures["Mean"] = fidelity.overall
    risks = (f"{each.title}: {each}" for each in summary_of(generator).figures)
    kept = (f"{title}: {value:.2f}" for title, value in measures.items() if value is not None)
    return style.hover(generator.name, label(generator), *risks, *kept)
