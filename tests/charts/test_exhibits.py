"""What the charts and tables say."""

import pytest

from privacy_core.assessment.record import Context, Decision
from privacy_core.presentation.charts import breakdowns, curves, models, usefulness
from privacy_core.presentation.charts.exhibits import View
from privacy_core.presentation.wording import choice, verdicts, words
from privacy_core.presentation.wording.summary import summary_of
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
    cells = squares(breakdowns.by_attack(View(with_generators(assessment, copy, partial))))
    assert cells[1, 1] == ("n/m", None)
    assert cells[0, 1][1] is not None


def test_a_heat_map_colours_the_leak_and_not_the_success(assessment):
    row = curves.secrets(assessment).index("sex")
    cells = squares(breakdowns.by_secret(View(assessment)))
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
    cells = squares(breakdowns.pairwise(assessment))
    assert cells[0, 1][0].replace("better", "worse") == cells[1, 0][0] != cells[0, 1][0]
    tied = tuple(each.model_copy(update={"better": None}) for each in assessment.differences)
    cells = squares(breakdowns.pairwise(assessment.model_copy(update={"differences": tied})))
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
    assert said in squares(breakdowns.pairwise(pair))[0, 1][0]


def test_a_kind_that_is_a_lower_limit_is_not_called_the_better(assessment):
    copy, fresh = assessment.generators
    untested = fresh.model_copy(update={"verdict": "leak", "leak_kind": "membership", "risks": Risks()})
    cells = squares(breakdowns.pairwise(with_generators(assessment, copy, untested)))
    assert cells[0, 1][0] == cells[1, 0][0] == "cannot tell"


def test_two_leaks_of_one_kind_do_not_differ_in_kind(assessment):
    found = Risk(value=0.5, low=0.4, high=0.6, established=True, form="estimate")
    risks = Risks(records=found, attributes=found, membership=found), Risks(membership=found)
    pair = (
        each.model_copy(update={"verdict": "leak", "leak_kind": "membership", "risks": its, "rank": rank})
        for rank, (each, its) in enumerate(zip(assessment.generators, risks, strict=True))
    )
    assert "in kind" not in str(squares(breakdowns.pairwise(with_generators(assessment, *pair))))


def test_only_what_may_be_shared_under_the_stated_access_is_recommended(assessment):
    copy, fresh = assessment.generators
    small = Risk(value=0.05, low=0, high=0.1, established=False, form="upper_limit")
    large = Risk(value=0.5, low=0.4, high=0.6, established=True, form="estimate")
    sound = Risks(records=small, attributes=small, membership=small)
    panel = fresh.fidelity.model_copy(update={"panel_columns": 62, "overall": 0.3})
    clear = fresh.model_copy(
        update={"verdict": "no_leak_found", "risks": sound, "fidelity": panel, "budget": None}
    )
    leaks = {
        "name": "traced",
        "leak_kind": "membership",
        "risks": sound.model_copy(update={"membership": large}),
    }
    traced = copy.model_copy(update=leaks)

    def names(*generators, **context):
        field = with_generators(assessment, *generators).model_copy(update={"context": Context(**context)})
        allowed = [each.name for each in choice.recommended(field)]
        rings = [each for each in usefulness.trade_off(field).figure["data"] if each["name"] == "Best choice"]
        assert [each["x"] for each in rings] == [
            [field.generator(name).fidelity.overall] for name in allowed[:1]
        ]
        assert choice.advice(field)[0].startswith(allowed[0] if allowed else "None of these")
        return allowed

    assert names(copy, traced) == names(copy, traced, access="controlled") == []
    assert names(copy, traced, clear) == [FRESH]
    assert names(copy, traced, clear, access="controlled", participation_sensitive=False) == [FRESH, "traced"]
    field = with_generators(assessment, copy, clear)
    assert choice.why_not(field, copy, clear).endswith("Do not share this file.")
    assert choice.why_not(field, clear, copy) == "The results allow this one."  # however useful the copy is
    assert choice.recommended(field.with_decision(Decision(generator=FRESH, ruling="not_approved"))) == []


def test_an_unread_file_is_no_generator(runs):
    assessment = runs("bare").assessment
    assert [each.name for each in verdicts.unassessed(assessment)] == [COPY]
    assert verdicts.headline(assessment)[1] == f"{FRESH} could not be cleared"
    assert "trial runs on the Data page" in verdicts.tiers(assessment)[0].advice
    assert "from 1 generator," in verdicts.scope(assessment)


def test_the_headline_counts_the_generators_that_leak(assessment):
    copy, fresh = assessment.generators
    assert verdicts.headline(assessment) == ("leak", "1 of 2 generators gives patients away")
    both = with_generators(assessment, copy, fresh.model_copy(update={"verdict": "leak"}))
    assert verdicts.headline(both)[1] == "Every generator gives patients away"


def test_a_join_shows_the_excess_over_luck(assessment):
    copy, *fresh = models.joins(assessment, assessment.privacy_models, SECRET).figure["data"]
    assert copy["x"][0] - copy["error_x"]["arrayminus"][0] > 0.3
    assert max(each["x"][0] for each in fresh) < 0.2


def test_a_refuted_budget_taints_the_total(assessment):
    assert [row[-1][0] for row in models.declared_budgets(assessment).rows] == [
        words.REFUTED,
        "The maker's claim",
    ]
    total = models.total_budget(assessment)
    assert total.rows[0][1] == "2.50"
    assert total.notes[0] == f"The total rests on claims that were refuted: {COPY}."


def test_a_group_that_is_too_small_says_so(runs):
    run = runs("full")
    outliers, rest = (each for each in run.risk_by_group(COPY) if each.result.attack == "linkability")
    small = outliers.result.model_copy(
        update={"excess": None, "not_measured": "Too small: fewer than 10 patients."}
    )
    chart = breakdowns.by_group(
        run.assessment, COPY, "outliers", [outliers.model_copy(update={"result": small}), rest]
    )
    assert "Not measured for Outliers. Too small: fewer than 10 patients." in chart.notes
    assert list(squares(chart)) == [(0, 0)]
    assert words.percent(rest.result.excess.value) in squares(chart)[0, 0][0]


@pytest.mark.parametrize(
    ("form", "low", "high", "shown"),
    [
        ("upper_limit", 0, 0.204, "None found (at most 21%)"),
        ("upper_limit", 0, 0.07, "None found (at most 7%)"),
        ("lower_limit", 0.196, 1, "At least 19%"),
        ("lower_limit", 0.29, 1, "At least 29%"),
        ("lower_limit", 0.008, 1, "Found (size unknown)"),
        ("estimate", 0.196, 0.304, "20% (19–31%)"),
    ],
)
def test_limits_are_rounded_outwards(assessment, form, low, high, shown):
    risk = Risk(value=low, low=low, high=high, form=form, established=form != "upper_limit")
    generator = assessment.generators[0].model_copy(update={"risks": Risks(records=risk)})
    assert str(summary_of(generator).figures[0]) == shown


def test_an_interval_without_width_is_left_out():
    assert words.with_interval(Estimate(value=0, low=0, high=0)) == "0%"


def test_numbers_hide_small_cells_and_never_round_to_none_or_all():
    assert [words.count(people) for people in (0, 1, 4, 5)] == ["0", "under 5", "under 5", "5"]
    assert [words.percent(share) for share in (0, 0.001, 0.999, 1)] == ["0%", "<1%", ">99%", "100%"]
