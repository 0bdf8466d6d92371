"""The dashboard's main charts as Plotly figures. None shows a single patient.

Each carries its title, and under it the notes that the dashboard prints with the chart. Where nothing was
measured, the figure holds the reason and no traces.
"""

import textwrap
from collections.abc import Collection

from plotly.graph_objects import Figure

from privacy_core.assessment.result import Assessment
from privacy_core.errors import InputError
from privacy_core.presentation.charts import breakdowns, curves, style, usefulness
from privacy_core.presentation.charts.exhibits import Chart, Measure, View
from privacy_core.presentation.wording import words

__all__ = ["attack_heat_map", "risk_curves", "trade_off"]

_NOTE_WIDTH = 120  # characters
_NOTE_HEIGHT = 16  # pixels


def risk_curves(
    assessment: Assessment,
    attack: str | None = None,
    *,
    method: str | None = None,
    secret: str | None = None,
    layer: str | None = None,
    measure: Measure = "success",
) -> Figure:
    """Risk against what the attacker knows, on a logarithmic axis where that is genes: a line a generator.

    Args:
        assessment: What `assess` returned, or a reopened result.
        attack: One of `assessment.settings.attacks`. By default, the one that found the most leaks.
        method: One of that attack's methods. By default, the strongest against each generator.
        secret: The column guessed. By default, for inference the one with the best evidence of a leak, and for
            completion the other genes.
        layer: A layer's name, or "" for all together. By default, where each generator leaks most.
        measure: "success", drawn over the reference; or "excess", the part of it that is a leak.

    Returns:
        The figure. Each generator's trace has its name. With neither a usable holdout nor trial runs, an AUC or
        an excess is drawn as a lower limit, and not at all where that limit is chance.

    Raises:
        InputError: If the assessment has no such attack, method, secret or layer, or `measure` is neither.
    """
    _check("attack", attack, assessment.settings.attacks)
    attack = attack or curves.leading_attack(assessment)
    _check("method", method, curves.methods(assessment, attack))
    _check("secret", secret, curves.secrets(assessment, attack))
    if [layer] == [each.name for each in assessment.cohort.layers]:  # the only one needs no choosing
        layer = None
    _check("layer", layer, curves.layers(assessment, attack))
    return _figure(curves.risk_chart(_view(assessment, measure), attack, method, secret, layer))


def attack_heat_map(assessment: Assessment, *, measure: Measure = "success") -> Figure:
    """Every attack and method, at its strongest setting, against every generator.

    Args:
        assessment: What `assess` returned, or a reopened result.
        measure: What the cells print, "success" or "excess". Their colour always follows the leak.

    Returns:
        The figure.

    Raises:
        InputError: If `measure` is neither.
    """
    return _figure(breakdowns.by_attack(_view(assessment, measure)))


def trade_off(assessment: Assessment) -> Figure:
    """The size of each generator's leak against the usefulness of its release.

    Args:
        assessment: What `assess` returned, or a reopened result.

    Returns:
        The figure. Each generator's trace has its name. A ring marks the best release that may be shared under
        the access that the result's form states, if there is one.
    """
    return _figure(usefulness.trade_off(assessment))


def _view(assessment: Assessment, measure: Measure) -> View:
    _check("measure", measure, words.MEASURES)
    return View(assessment, measure)


def _check(what: str, given: str | None, known: Collection[str]) -> None:
    if given is not None and given not in known:
        choices = f"Choose from {', '.join(map(repr, known))}." if known else "Leave it out."
        raise InputError(f"This chart has no {what} {given!r}. {choices}")


def _figure(chart: Chart) -> Figure:
    figure = Figure(chart.figure or style.figure([], {"visible": False}, {"visible": False}, 60))
    notes = [style.escaped(line) for note in chart.notes for line in textwrap.wrap(note, _NOTE_WIDTH)]
    below = 60 + _NOTE_HEIGHT * len(notes)
    under = {"xref": "paper", "x": 0, "xanchor": "left", "yref": "paper", "y": 0, "yanchor": "top"}
    text = "<br>".join(notes)
    figure.add_annotation(under, yshift=-55, text=text, align="left", showarrow=False, font={"size": 11})
    title = {"text": style.escaped(chart.title), "x": 0.01, "y": 1, "yanchor": "top", "pad": {"t": 14}}
    return figure.update_layout(
        title=title | {"automargin": True}, margin={"t": 50, "b": below}, height=figure.layout.height + below
    )
