"""What the charts and tables say."""

import pytest

from privacy_core.presentation.charts import budgets, comparison, curves, exposure, grids, models
from privacy_core.presentation.charts.view import View
from privacy_core.presentation.wording import verdicts, words
from privacy_core.stats.results import Risk, Risks
from privacy_core.values import Estimate
from tests.charts.names import COPY, FRESH, SECRET


def squares(chart):
    """Each cell's text and shade, by row and column."""
    _, shades, texts = chart.figure["data"]
    return {
        (y, x): (text, shades["z"][y][x])
        for x, y, text in zip(texts["x"], texts["y"], texts["text"], strict=True)
    }


def with_generators(assessment, *generators):
    return assessment.model_copy(update={"generators": generators})


def test_what_was_not_measured_is_never_a_zero(assessment):
    copy, fresh = assessment.generators
    partial = fresh.model_copy(
        update={"pooled": tuple(each for each in fresh.pooled if each.attack == "singling_out_univariate")}
    )
    cells = squares(grids.by_attack(View(with_generators(assessment, copy, partial))))
    assert cells[1, 1] == ("n/m", None)
    assert cells[0, 1][1] is not None


def test_a_heat_map_colours_the_leak_and_not_the_success(assessment):
    row = curves.secrets(assessment).index("sex")
    cells = squares(grids.by_secret(View(assessment)))
    (copy_text, copy_shade), (fresh_text, fresh_shade) = cells[row, 0], cells[row, 1]
    assert copy_text == "<b>100% ●</b>"
    assert int(fresh_text.strip("(%)")) > 30
    assert fresh_shade == 0 < 0.7 < copy_shade


def test_a_pair_reads_the_same_from_either_side(assessment):
    copy, fresh = assessment.generators
    assessment = with_generators(
        assessment,
        copy,
        fresh.model_copy(update={"verdict": "leak", "leak_kind": "records", "risks": copy.risks}),
    )
    cells = squares(grids.pairwise(assessment, "worst_leak"))
    assert cells[0, 1][0].replace("better", "worse") == cells[1, 0][0] != cells[0, 1][0]
    tied = tuple(each.model_copy(update={"better": None}) for each in assessment.differences)
    cells = squares(grids.pairwise(assessment.model_copy(update={"differences": tied}), "worst_leak"))
    assert cells[0, 1][0] == cells[1, 0][0] == "too close<br>to call"


@pytest.mark.parametrize(
    ("verdict", "kind", "said"),
    [
        ("no_leak_found", None, "in kind"),
        ("leak", "membership", "in kind"),
        ("inconclusive", None, "cannot tell"),
    ],
)
def test_sizes_are_not_compared_across_verdicts_and_kinds(assessment, verdict, kind, said):
    copy, fresh = assessment.generators
    pair = with_generators(assessment, copy, fresh.model_copy(update={"verdict": verdict, "leak_kind": kind}))
    assert said in squares(grids.pairwise(pair, "worst_leak"))[0, 1][0]


def test_a_kind_that_is_a_lower_limit_is_not_called_the_better(assessment):
    copy, fresh = assessment.generators
    untested = fresh.model_copy(update={"verdict": "leak", "leak_kind": "membership", "risks": Risks()})
    cells = squares(grids.pairwise(with_generators(assessment, copy, untested), "worst_leak"))
    assert cells[0, 1][0] == cells[1, 0][0] == "cannot tell"


def test_the_best_trade_offs_are_unbeaten_and_copy_nobody(assessment):
    fresh = assessment.generators[1]

    def at(name, useful, leak, kind="membership"):
        size = Risk(value=leak, low=leak / 2, high=1, established=True, form="estimate")
        return fresh.model_copy(
            update={
                "name": name,
                "fidelity": fresh.fidelity.model_copy(update={"overall": useful}),
                "risks": Risks(**dict.fromkeys(("records", "attributes", "membership"), size)),
                "verdict": "leak",
                "leak_kind": kind,
                "rank": 1 + ["membership", "attributes", "records"].index(kind),
            }
        )

    field = [at("noise", 0.1, 0.1), at("good", 0.8, 0.3), at("beaten", 0.7, 0.4), at("gives all", 0.9, 1)]
    field.append(at("copies a few", 1, 0.02, "records"))
    field.append(at("small but of a worse kind", 0.75, 0.05, "attributes"))
    assessment = with_generators(assessment, *field)
    assert comparison.best_trade_offs(assessment) == ["noise", "good"]
    heights = {each["name"]: each["y"][0] for each in comparison.trade_off(assessment).figure["data"]}
    assert heights["copies a few"] > heights["gives all"] > heights["good"]


def test_an_unread_file_is_no_generator(runs):
    assessment = runs("bare").assessment
    assert [each.name for each in verdicts.unassessed(assessment)] == [COPY]
    assert verdicts.headline(assessment)[1] == f"{FRESH} could not be cleared"
    assert "from 1 generator," in verdicts.scope(assessment)


def test_where_every_generator_leaks_the_banner_names_the_worst(assessment):
    copy, fresh = assessment.generators
    assert verdicts.headline(assessment)[1] == "1 of 2 generators gives patients away"
    _, title, detail = verdicts.headline(
        with_generators(assessment, copy, fresh.model_copy(update={"verdict": "leak"}))
    )
    assert title == "Every generator gives patients away"
    assert detail.startswith(f"Worst found: {COPY}. Anyone who opens the file")


def test_a_join_shows_the_excess_over_luck(assessment):
    copy, fresh = models.joins(assessment, SECRET).figure["data"]
    assert copy["x"][0] - copy["error_x"]["arrayminus"][0] > 0.3
    assert max(fresh["x"]) < 0.2


def test_a_refuted_budget_taints_the_total(assessment):
    assert [row[-1][0] for row in budgets.claims(assessment).rows] == [words.REFUTED, "The maker's claim"]
    total = budgets.total(assessment)
    assert total.rows[0][1] == "2.50"
    assert total.notes[0] == f"The total rests on claims that were refuted: {COPY}."


def test_a_group_that_is_too_small_says_so(runs):
    run = runs("full")
    outliers, rest = (each for each in run.risk_by_group(COPY) if each.result.attack == "linkability")
    small = outliers.result.model_copy(
        update={"excess": None, "not_measured": "Too small: fewer than 10 patients."}
    )
    chart = exposure.by_group(
        run.assessment, COPY, "outliers", [outliers.model_copy(update={"result": small}), rest]
    )
    assert "Not measured for Outliers. Too small: fewer than 10 patients." in chart.notes
    assert list(squares(chart)) == [(0, 0)]
    assert words.percent(rest.result.excess.value) in squares(chart)[0, 0][0]


def test_an_interval_without_width_is_left_out():
    assert words.with_interval(Estimate(value=0, low=0, high=0)) == "0%"


def test_numbers_hide_small_cells_and_never_round_to_none_or_all():
    assert [words.count(people) for people in (0, 1, 4, 5)] == ["0", "under 5", "under 5", "5"]
    assert [words.percent(share) for share in (0, 0.001, 0.999, 1)] == ["0%", "<1%", ">99%", "100%"]
