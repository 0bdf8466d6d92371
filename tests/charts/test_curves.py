"""The risk curves, on the page and as `privacy_core.plot` offers them."""

import numpy as np
import pytest
from plotly.graph_objects import Figure

from privacy_core import InputError, plot
from privacy_core.assessment.facts import LayerFacts
from privacy_core.attacks.registry import ATTACKS, METHODS
from privacy_core.presentation.charts import breakdowns, curves, style, usefulness
from privacy_core.presentation.charts.exhibits import View
from privacy_core.presentation.report.markup import part
from privacy_core.presentation.wording import words
from privacy_core.stats.results import Result
from privacy_core.values import Estimate
from tests.charts.names import COPY, FRESH


def line(chart, name):
    (found,) = (trace for trace in chart.figure["data"] if trace.get("name") == style.escaped(name))
    return found


def around(value, half=0.03):
    return Estimate(value=value, low=value - half, high=value + half)


def planted(assessment, **curves_by_name):
    """Generators with only these results, each given as the fields of a Result at two proportions."""

    def generator(name, lines):
        results = tuple(Result(proportion=share, **fields) for fields in lines for share in (0.5, 1.0))
        verdict = "leak" if any(each.established for each in results) else "no_leak_found"
        return assessment.generators[1].model_copy(
            update={"name": name, "pooled": results, "verdict": verdict}
        )

    generators = tuple(generator(name, lines) for name, lines in curves_by_name.items())
    return assessment.model_copy(update={"generators": generators})


def result(attack, success, reference, **more):
    excess = around(max(success - reference, 0.03))
    return {
        "attack": attack,
        "success": around(success),
        "reference": around(reference),
        "excess": excess,
    } | more


@pytest.mark.parametrize("measure", ["success", "excess"])
def test_a_line_and_its_whiskers_are_the_pooled_estimates(assessment, measure):
    drawn = line(curves.risk_chart(View(assessment, measure), "inference", curves.PLAIN, "sex"), FRESH)
    pooled = assessment.generator(FRESH).pooled
    results = [
        each for each in pooled if (each.attack, each.secret, each.method) == ("inference", "sex", None)
    ]
    estimates = [getattr(each, measure) for each in sorted(results, key=lambda each: each.known_genes)]
    assert (drawn["x"], drawn["y"]) == ([1, 3, 10, 30, 60], [each.value for each in estimates])
    assert drawn["error_y"]["array"] == [each.high - each.value for each in estimates]
    assert drawn["error_y"]["arrayminus"] == [each.value - each.low for each in estimates]


def test_genes_stand_on_a_logarithmic_axis_with_the_published_proportions_marked(assessment):
    chart = curves.risk_chart(View(assessment), "linkability")
    layout = chart.figure["layout"]
    assert layout["xaxis"]["type"] == "log"
    ticks = dict(zip(layout["xaxis"]["tickvals"], layout["xaxis"]["ticktext"], strict=True))
    assert (ticks[3], ticks[30]) == ("3<br>5%", "<b>30</b><br><b>50%</b>")
    assert [each["x0"] for each in layout["shapes"] if each["type"] == "line"] == [30, 60]
    assert line(chart, COPY)["marker"]["size"] == [7, 7, 7, 11, 11]


def test_completion_opens_on_the_genes_and_keeps_its_secrets_apart(assessment):
    def drawn(secret):
        return line(curves.risk_chart(View(assessment), "completion", secret=secret), COPY)["y"]

    def measured(secret):
        results = [each for each in assessment.generator(COPY).pooled if each.attack == "completion"]
        results = [each for each in results if each.secret == secret and each.success]
        return [each.success.value for each in sorted(results, key=lambda each: each.known_genes)]

    assert drawn(None) == measured(None) != drawn("sex") == measured("sex")


def test_figures_from_peers_are_lower_limits_and_never_a_line_at_chance(assessment):
    field = planted(
        assessment,
        found=[result("membership", 0.7, 0.5, method="span", established=True) | {"excess": around(0.63)}],
        unseen=[result("membership", 0.48, 0.5, method="span")],
    )
    by_peers = tuple(each.model_copy(update={"reference_kind": "peer"}) for each in field.generators)
    view = View(field.model_copy(update={"generators": by_peers}))
    chart = curves.risk_chart(view, "membership")
    assert line(chart, "found")["y"] == pytest.approx([0.8, 0.8])
    assert line(chart, "unseen: not shown")["y"] == [None]
    assert chart.title.endswith("lower limits")
    assert breakdowns.by_attack(view).figure["data"][2]["text"] == ["<b>≥ 0.80 ●</b>", "?"]
    assert "Success: Unknown" in breakdowns.by_attack(view).figure["data"][2]["hovertext"][1]


def test_only_a_lower_limit_is_explained_as_one(assessment):
    by_peers = tuple(each.model_copy(update={"reference_kind": "peer"}) for each in assessment.generators)
    view = View(assessment.model_copy(update={"generators": by_peers}))
    assert "dashes are lower limits" in curves.risk_chart(view, "membership").caption
    assert "lower limit" not in curves.risk_chart(view, "linkability").caption  # its dashes are references


def test_a_generator_whose_holdout_was_set_aside_is_the_only_lower_limit(assessment):
    copy, fresh = assessment.generators
    mixed = assessment.model_copy(
        update={"generators": (copy, fresh.model_copy(update={"reference_kind": "peer"}))}
    )
    chart = curves.risk_chart(View(mixed), "membership")
    assert line(chart, COPY) == line(curves.risk_chart(View(assessment), "membership"), COPY)
    assert style.escaped(f"{words.shortened(FRESH, 26)}: not shown") in [
        trace.get("name") for trace in chart.figure["data"]
    ]


def test_a_line_that_counts_no_genes_stands_at_its_share_of_the_axis(assessment):
    dates = planted(
        assessment, a=[result("membership", 0.9, 0.5, layer="dates", established=True)]
    ).generators
    chart = curves.risk_chart(
        View(assessment.model_copy(update={"generators": assessment.generators + dates}))
    )
    assert (chart.figure["layout"]["xaxis"]["type"], line(chart, "a")["x"]) == ("log", [30, 60])
    assert "For a the attack uses no genes, so read the axis in per cent." in chart.notes


def test_a_method_that_counts_no_genes_adds_no_point_to_a_line_that_does(assessment):
    copy = assessment.generator(COPY)
    clinical = Result(proportion=1, **result("membership", 0.75, 0.5, method="peak", established=True))
    more = assessment.model_copy(
        update={"generators": (copy.model_copy(update={"pooled": (*copy.pooled, clinical)}),)}
    )
    drawn = line(curves.risk_chart(View(more), "membership"), COPY)
    assert drawn["x"] == [1, 3, 10, 30, 60]
    assert 0.75 not in drawn["y"]


def test_each_point_of_a_leak_is_under_the_method_that_does_best_there(assessment):
    def at(share, method, auc):
        return Result(
            proportion=share, **result("membership", auc, 0.5, method=method, established=auc > 0.6)
        )

    pooled = at(0.5, "span", 0.52), at(1, "span", 0.95), at(0.5, "nearest", 0.7), at(1, "nearest", 0.75)
    generator = assessment.generator(COPY).model_copy(update={"pooled": pooled})
    chart = curves.risk_chart(View(assessment.model_copy(update={"generators": (generator,)})), "membership")
    assert line(chart, COPY)["y"] == [0.7, 0.95]


def test_every_registered_attack_and_method_has_a_chart_in_its_own_words(assessment):
    for attack, spec in ATTACKS.items():
        chart = curves.risk_chart(View(assessment), attack)
        assert chart.title.startswith(spec.title)
        assert chart.figure["layout"]["yaxis"]["title"]["text"] == spec.success_label
    for method, spec in METHODS.items():
        assert curves.risk_chart(View(assessment), "membership", method).caption.startswith(spec.sentence)


def test_the_axis_fits_the_curves(assessment):
    close = planted(assessment, a=[result("linkability", 0.42, 0.4)], b=[result("linkability", 0.55, 0.4)])
    low, high = curves.risk_chart(View(close), "linkability").figure["layout"]["yaxis"]["range"]
    assert 0.3 < low < 0.37 < 0.58 < high < 0.65


def test_references_that_agree_are_one_band_and_one_that_differs_is_its_own_line(assessment):
    references = {"a": 0.30, "b": 0.32, "c": 0.31, "odd": 0.7}
    field = planted(assessment, **{name: [result("linkability", 0.8, at)] for name, at in references.items()})
    traces = curves.risk_chart(View(field), "linkability").figure["data"]
    (band,) = (trace for trace in traces if trace.get("fill"))
    assert {round(y, 2) for y in band["y"] if y} == {0.28, 0.34}
    (dashed,) = (each for each in traces if each["line"].get("dash") == "dash" and each["y"] != [None])
    assert (dashed["y"], dashed["line"]["color"]) == ([0.7, 0.7], style.looks(field)["odd"].colour)


def test_an_aucs_reference_is_the_range_of_chance(assessment):
    chart = curves.risk_chart(View(assessment), "membership")
    (band,) = (trace for trace in chart.figure["data"] if trace.get("fill"))
    rng = np.random.default_rng(0)
    aucs = [(rng.random((60, 1)) > rng.random(60)).mean() for _ in range(4_000)]
    drawn = sorted({y for y in band["y"] if y})
    assert drawn == pytest.approx(np.quantile(aucs, [0.025, 0.975]), abs=0.01)


def test_the_chart_leads_with_the_attack_and_method_that_found_the_leak(assessment):
    quiet = result("membership", 0.6, 0.5, method="nearest")
    linked = planted(assessment, a=[quiet, result("linkability", 0.4, 0.1, established=True)], b=[quiet])
    assert curves.leading_attack(linked) == "linkability"
    assert (
        curves.leading_attack(planted(assessment, a=[quiet, result("linkability", 0.4, 0.1)])) == "membership"
    )
    spanned = planted(assessment, a=[quiet, result("membership", 0.58, 0.5, method="span", established=True)])
    assert line(curves.risk_chart(View(spanned)), "a")["y"] == [0.58, 0.58]


def test_a_flat_line_is_not_left_to_pass_for_no_leak(assessment):
    leaky = [
        result("membership", 0.5, 0.5, method="nearest"),
        result("linkability", 0.9, 0.1, established=True),
    ]
    view = View(planted(assessment, a=leaky))
    assert (
        "This chart does not show the leak that was found in a."
        in curves.risk_chart(view, "membership").notes
    )
    assert "does not show" not in str(curves.risk_chart(view, "linkability").notes)


def test_a_leak_of_all_replicates_together_is_drawn_from_their_stack(assessment):
    field = planted(assessment, a=[result("membership", 0.55, 0.5, method="span")])
    stack = Result(proportion=1.0, **result("membership", 0.8, 0.5, method="span", established=True))
    generator = field.generators[0].model_copy(update={"stacked": (stack,)})
    assert line(curves.risk_chart(View(field.model_copy(update={"generators": (generator,)}))), "a")["y"] == [
        0.8
    ]


def test_curves_are_drawn_by_layer_and_lead_with_the_one_that_leaks(assessment):
    by_layer = {None: 0.52, "expression": 0.5, "mutations": 0.99}
    lines = [
        result("membership", auc, 0.5, method="nearest", layer=layer, established=auc > 0.9)
        for layer, auc in by_layer.items()
    ]
    layers = tuple(LayerFacts(name=name, kind="continuous", columns=30) for name in by_layer if name)
    field = planted(assessment, a=lines)
    field = field.model_copy(update={"cohort": field.cohort.model_copy(update={"layers": layers})})
    for layer, auc in {None: 0.99, "": 0.52, "expression": 0.5}.items():
        assert next(plot.risk_curves(field, layer=layer).select_traces({"name": "a"})).y == (auc, auc)
    assert "mutations for a" in curves.risk_chart(View(field)).notes[0]


def test_a_generator_keeps_its_colour_everywhere(assessment):
    colour = style.looks(assessment)[COPY].colour
    charts = [curves.risk_chart(View(assessment)), usefulness.trade_off(assessment)]
    assert [line(chart, COPY)["marker"]["color"] for chart in charts] == [colour, colour]
    assert colour in part("name", assessment, assessment.generator(COPY))
    assert colour != style.looks(assessment)[FRESH].colour


def test_the_full_second_opinion_joins_the_same_chart(runs):
    pytest.importorskip("anonymeter")
    assessment = runs("no genes").assessment
    pairs = assessment.second_opinion.generators[0].comparisons
    (theirs,) = (each.anonymeter for each in pairs if each.anonymeter.attack == "singling_out_univariate")
    traces = curves.risk_chart(View(assessment), theirs.attack).figure["data"]
    assert next(each["y"] for each in traces if each.get("name") == "Anonymeter") == [theirs.success.value]


def test_an_attack_that_was_not_run_has_a_reason_and_no_line(runs):
    chart = curves.risk_chart(View(runs("bare").assessment), "membership")
    assert chart.figure is None
    assert words.NOT_RUN in chart.notes[0]


@pytest.mark.parametrize("kind", ["full", "bare"])
@pytest.mark.parametrize("name", plot.__all__)
def test_each_plot_is_a_titled_figure_with_the_dashboards_notes(runs, name, kind):
    figure = getattr(plot, name)(runs(kind).assessment)
    assert isinstance(figure, Figure)
    assert figure.layout.title.text
    assert figure.data or words.NOT_MEASURED in figure.layout.annotations[-1].text
    assert "<a " not in figure.to_json()


@pytest.mark.parametrize("wrong", ["attack", "method", "secret", "layer", "measure"])
def test_a_plot_refuses_an_unknown_name(assessment, wrong):
    with pytest.raises(InputError, match=f"no {wrong} 'typo'"):
        plot.risk_curves(assessment, **{wrong: "typo"})
