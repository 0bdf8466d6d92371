"""Which generator to choose: how useful each is, set against how much it leaks."""

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.errors import name_list
from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.exhibits import Cell, Chart, Listing, Spec
from privacy_core.presentation.wording import verdicts, words
from privacy_core.presentation.wording.summary import label, summary_of
from privacy_core.presentation.wording.verdicts import ranked

_MEASURES = {
    "distributions": "Each column's values",
    "correlation": "Gene–gene correlation",
    "association": "Gene–clinical association",
    "prediction": "Predicting the outcome",
}
_NO_FIDELITY = "Usefulness was switched off or failed."
_AS_A_COPY = 0.99
_BAND = 0.6  # the share of a verdict's band over which sizes from 0 to 100% are spread


def _points(assessment: Assessment) -> dict[str, tuple[float, float]]:
    """Usefulness and height, where usefulness is known. Each verdict and kind of leak has a band, the best at 0."""
    points = {}
    for band, tier in enumerate(verdicts.tiers(assessment)):
        for each in tier.generators:
            if each.fidelity and each.fidelity.overall is not None:
                size = _size(each)
                points[each.name] = (
                    each.fidelity.overall,
                    band + (0 if size is None else _BAND * (size - 0.5)),
                )
    return points


def _size(generator: Generator) -> float | None:
    """What orders a band: the figure of its kind of leak, or what a clearance could have missed."""
    if figure := summary_of(generator).worst:
        return figure.share if figure.is_found else None
    return generator.upper_bound if generator.verdict == "no_leak_found" else None


def _has_traded(generator: Generator) -> bool:
    """Whatever leaks records, or as much as a copy, has traded nothing; a panel's usefulness is not comparable."""
    gives_all = generator.leak_kind == "records" or (_size(generator) or 0) >= _AS_A_COPY
    return not gives_all and not (generator.fidelity and generator.fidelity.panel_columns)


def best_trade_offs(assessment: Assessment) -> list[str]:
    """The Pareto front: those that no other beats on both leak and usefulness."""
    points = {name: at for name, at in _points(assessment).items() if _has_traded(assessment.generator(name))}
    return [
        name
        for name, (useful, leak) in points.items()
        if not any(x >= useful and y <= leak and (x, y) != (useful, leak) for x, y in points.values())
    ]


def _point(assessment: Assessment, name: str, useful: float, height: float) -> Spec:
    generator = assessment.generator(name)
    summary = summary_of(generator)
    return {
        "type": "scatter",
        "mode": "markers",
        "name": style.label(name),
        "x": [useful],
        "y": [height],
        "marker": style.looks(assessment)[name].marker(15),
        "hoverinfo": "text",
        "hovertext": style.hover(
            name,
            summary.label,
            *(f"{each.title}: {each}" for each in summary.figures),
            f"Usefulness: {words.decimal(useful)} {words.panel(assessment, generator)}",
        ),
    }


def trade_off(assessment: Assessment) -> Chart:
    """A point for each generator whose usefulness is known, in the band of its verdict and kind of leak."""
    points, firsts = _points(assessment), [tier.generators[0] for tier in verdicts.tiers(assessment)]
    best = best_trade_offs(assessment) if len(points) > 1 else []
    traces = [_point(assessment, name, *point) for name, point in reversed(points.items())]
    notes = []
    if best:
        ring = {"symbol": "circle-open", "size": 30, "color": style.GREY, "line": {"width": 2}}
        xs, ys = zip(*(points[name] for name in best), strict=True)
        traces.append(style.key("Best trade-off", marker=ring) | {"x": xs, "y": ys, "hoverinfo": "skip"})
        notes.append(
            f"Best trade-off: {name_list(best)}. No other beats a ringed one on both counts. A panel, or a "
            "release that leaks records or gives every patient away, is never ringed."
        )
    if uncleared := [name for name in best if assessment.generator(name).verdict != "no_leak_found"]:
        notes[0] += f" A ring is not a pass: {name_list(uncleared)} could not be cleared."
    notes += [
        f"{name} is a panel: its usefulness is measured {panel}."
        for name in points
        if (panel := words.panel(assessment, assessment.generator(name)))
    ]
    notes += words.gap_notes(
        (each.name, _NO_FIDELITY) for each in ranked(assessment) if each.name not in points
    )
    bands = [
        {
            "type": "rect",
            "xref": "paper",
            "x0": 0,
            "x1": 1,
            "y0": band - 0.48,
            "y1": band + 0.48,
            "layer": "below",
        }
        | {"fillcolor": style.faded(style.tone(first), 0.1), "line": {"width": 0}}
        for band, first in enumerate(firsts)
    ]
    x = {"title": "Usefulness (1 is as good as the cohort)", "range": [-0.04, 1.05], "dtick": 0.25}
    y = style.row_axis([label(first) for first in firsts]) | {"range": [-0.5, len(firsts) - 0.5]}
    return Chart(
        "Leak against usefulness",
        "Pure noise leaks nothing and is no use to anyone. The best place is the bottom right. Within a band, "
        "a higher point is a larger leak.",
        style.beside_legend(style.figure(traces, x, y, shapes=bands), 340) if points else None,
        notes,
    )


def fidelity(assessment: Assessment) -> Listing:
    measured = [(each.name, each.fidelity) for each in ranked(assessment) if each.fidelity]
    notes = words.gap_notes((each.name, _NO_FIDELITY) for each in ranked(assessment) if not each.fidelity)
    fields = []
    for field, heading in _MEASURES.items():
        measures = [getattr(each, field) for _, each in measured]
        notes += [
            f"{heading}: not measured. {reason}"
            for reason in dict.fromkeys(measure.not_measured for measure in measures)
            if reason
        ]
        if any(measure.value is not None for measure in measures):
            fields.append(field)
    if skill := next((each.skill for _, each in measured if each.skill), None):
        notes.append(
            f"A model of “{skill.outcome}” is trained on each release and tested on the {skill.tested_on}. "
            f"Trained on real patients, its {skill.metric} is {words.decimal(skill.real)}; 0.5 is a coin toss."
        )
    rows: list[list[Cell]] = []
    for name, each in measured:
        values = [each.overall, *(getattr(each, field).value for field in fields)]
        overall, *parts = (words.NOT_MEASURED if x is None else words.decimal(x) for x in values)
        rows.append([name, (overall, words.panel(assessment, assessment.generator(name))), *parts])
    return Listing(
        "What each release keeps",
        "From 0 (nothing kept) to 1 (as good as the cohort itself). Usefulness is the mean of the measures "
        "beside it.",
        ["Generator", "Usefulness", *(_MEASURES[field] for field in fields)],
        rows,
        notes,
    )
