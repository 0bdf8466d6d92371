"""Each rule of the verdict alone, on made-up results."""

from dataclasses import replace

import numpy as np
import pytest

from privacy_core import Settings
from privacy_core.attacks.outcome import Configuration, Copied, Outcome
from privacy_core.attacks.registry import ATTACKS, METHODS
from privacy_core.attacks.spec import LEAK_KINDS
from privacy_core.stats.auc import recognised
from privacy_core.stats.clearance import Evidence
from privacy_core.stats.estimators import deciding_p_value, estimate
from privacy_core.stats.family import corrected, family_results
from privacy_core.stats.ranking import ranks
from privacy_core.stats.results import Result
from privacy_core.stats.risks import corrected_size, unproven_size
from privacy_core.stats.verdict import judge
from privacy_core.values import Estimate

SETTINGS = Settings()
NEAREST, LINK = Configuration("membership", 1.0, method="nearest"), Configuration("linkability", 1.0)


def around(value, reach=0.1):
    return Estimate(value=value, low=max(value - reach, 0), high=value + reach)


def scores(lead, held_out=100, **fields):
    """Even spreads, the members' higher by `lead`."""
    return Outcome("scores", np.linspace(0, 1, 200) + lead, np.linspace(0, 1, held_out), False, **fields)


def wins(share):
    return Outcome("wins", 1.0 * (np.arange(200) < 200 * share), np.zeros(100), False)


def evidence(trials=None, **fields):
    quiet = {Configuration(name, 1.0): wins(0) for name, spec in ATTACKS.items() if not spec.is_auc} | {
        NEAREST: scores(0)
    }
    results = family_results([quiet | (trials or {})], SETTINGS)
    return Evidence(**{"results": results, "copies": [{}], "patients": 200, "outsiders": 100} | fields)


def copies(count, check="close_row"):
    return [{(check, None): Copied(np.arange(200) < count, rows=np.arange(200))}]


def test_quiet_results_are_cleared():
    assert judge(evidence(), SETTINGS).verdict == "no_leak_found"


@pytest.mark.parametrize(
    ("found", "settings", "said"),
    [
        (evidence(doubts=["It lacks columns."]), SETTINGS, "It lacks columns."),
        (evidence(failures=["A step failed."]), SETTINGS, "A step failed."),
        (evidence(outsiders=0), SETTINGS, "no usable holdout"),
        (evidence(objection="It differs in sex."), SETTINGS, "It differs in sex."),
        (evidence({NEAREST: scores(-0.4)}), SETTINGS, "saw the holdout"),
        (evidence({LINK: replace(wins(0), real=np.full(200, np.nan))}), SETTINGS, "linkability"),
        (evidence(), Settings(membership_methods=list(METHODS)[:5]), "tracing by the mean"),
        (evidence(), Settings(proportions=[0.5]), "100%"),
        (evidence(), Settings(leak_tolerance=0.6), "tolerance"),
        (evidence({NEAREST: scores(0.15, held_out=12)}, outsiders=12), SETTINGS, "could be"),
    ],
)
def test_each_obstacle_bars_a_clearance_and_is_named(found, settings, said):
    judgement = judge(found, settings)
    assert judgement.verdict == "inconclusive"
    assert said in judgement.summary


def test_a_lower_confidence_does_not_buy_a_pass():
    bounds = {estimate(NEAREST, scores(0.1, 20), confidence).upper_bound for confidence in (0.5, 0.95)}
    assert len(bounds) == 1


@pytest.mark.parametrize(
    ("p_values", "excess", "established"),
    [
        ([0.04], 0.06, True),
        ([0.04], 0.04, False),
        ([0.06], 0.5, False),
        ([0.04, 0.9], 0.5, False),
        ([None], 0.5, False),
    ],
)
def test_a_leak_must_pass_holms_correction_and_the_tolerance(p_values, excess, established):
    results = [Result(attack="linkability", excess=around(excess))] * len(p_values)
    assert corrected(results, p_values, 0.05)[0].established is established


def test_a_gain_under_the_tolerance_is_not_called_chance():
    slight = Outcome("wins", 1.0 * (np.arange(2_000) < 60), np.zeros(2_000), False)
    judgement = judge(evidence({LINK: slight}), SETTINGS)
    assert judgement.verdict == "no_leak_found"
    assert "beyond chance" in judgement.summary


def test_a_few_patients_at_the_top_are_a_leak_though_the_auc_is_a_half():
    real = np.concatenate([np.linspace(-0.02, 0.98, 960), np.full(40, 9.0)])
    few = Outcome("scores", real, np.linspace(0, 1, 1_000), False)
    assert judge(evidence({NEAREST: few}), SETTINGS).verdict == "no_leak_found"
    judgement = judge(evidence({NEAREST: replace(few, counts_top=True)}), SETTINGS)
    assert (judgement.verdict, judgement.worst_leak.value) == ("leak", pytest.approx(0.04, abs=0.01))


def test_the_holdouts_own_lead_is_taken_off_an_attacks():
    assert judge(evidence({NEAREST: scores(0.15)}), SETTINGS).verdict == "leak"
    assert judge(evidence({NEAREST: scores(0.15, head_start=2.5)}), SETTINGS).verdict != "leak"


@pytest.mark.parametrize(("coincidences", "decides"), [(9, False), (40, True)])
def test_against_peers_a_handful_of_coincidences_decides_nothing(coincidences, decides):
    none = np.zeros(120)
    outcome = Outcome("scores", 1.0 * (np.arange(120) < coincidences), none, True, favoured_peers=none)
    assert (deciding_p_value(outcome, estimate(NEAREST, outcome, 0.95)) < 0.005) is decides
    assert deciding_p_value(replace(outcome, favoured_peers=None), estimate(NEAREST, outcome, 0.95)) is None


LEAKS = {
    "records": evidence({NEAREST: scores(2), LINK: wins(0.5)}, copies=copies(2)),
    "attributes": evidence({NEAREST: scores(2), LINK: wins(0.3)}),
    "membership": evidence({NEAREST: scores(2)}),
}


@pytest.mark.parametrize(("kind", "size"), [("records", 0.01), ("attributes", 0.3), ("membership", 1)])
def test_the_worst_kind_gives_the_headline_and_the_advice(kind, size):
    judgement = judge(LEAKS[kind], SETTINGS)
    assert (judgement.verdict, judgement.leak_kind) == ("leak", kind)
    assert judgement.worst_leak.value == pytest.approx(size)
    assert judgement.findings[0].advice.startswith(LEAK_KINDS[kind].advice)


def test_generators_rank_by_verdict_and_then_by_kind_before_size():
    found = LEAKS | {"doubtful": evidence(doubts=["?"]), "quiet": evidence()}
    places = ranks({name: judge(each, SETTINGS) for name, each in found.items()}, dict.fromkeys(found))
    assert sorted(places, key=places.get) == ["quiet", "doubtful", "membership", "attributes", "records"]


@pytest.mark.parametrize(
    ("found", "kind"),
    [
        (evidence(copies=copies(1, "identifiers")), "records"),
        (evidence(refuted_budget="ε is 3."), "membership"),
    ],
)
def test_one_identifier_or_a_refuted_budget_is_a_leak(found, kind):
    assert judge(found, SETTINGS).leak_kind == kind


def test_people_are_counted_at_a_rate_of_false_alarms_and_not_from_the_auc():
    judgement = judge(evidence({NEAREST: scores(0.3)}), SETTINGS)
    assert judgement.worst_leak.value == pytest.approx(0.51, abs=0.01)
    # Any threshold within the overlap names 30 more of 100 patients than of 100 outsiders.
    share, alarms = judgement.recognised.share.value, judgement.recognised.false_positive_rate
    assert share - alarms == pytest.approx(0.3, abs=0.05)
    assert (
        f"about {round(100 * share)} " in judgement.summary
        and f"about {round(100 * alarms)} wrongly" in judgement.summary
    )


def test_the_threshold_shows_a_leak_that_one_extreme_outsider_would_hide_and_flatters_none():
    rng = np.random.default_rng(0)
    found = recognised(rng.normal(1.4, 1, 600), np.append(rng.normal(size=200), 9), 0.95)
    assert found.share.value - found.false_positive_rate == pytest.approx(0.52, abs=0.08)
    by_chance = [recognised(rng.normal(size=60), rng.normal(size=30), 0.95) for _ in range(100)]
    assert abs(np.mean([each.share.value - each.false_positive_rate for each in by_chance])) < 0.04


def test_each_kind_has_an_estimate_a_limit_or_a_reason():
    traced = judge(evidence({NEAREST: scores(0.3)}), SETTINGS).risks
    assert [risk.form for _, risk in traced] == ["upper_limit", "upper_limit", "estimate"]
    assert (traced.records.high, traced.membership.value) == pytest.approx((0.019, 0.51), abs=0.01)
    alone = judge(evidence(outsiders=0), SETTINGS)
    assert alone.risks.records and set(alone.unmeasured_risks) == {"attributes", "membership"}
    assert set(judge(evidence(doubts=["It lacks columns."]), SETTINGS).unmeasured_risks) == set(LEAK_KINDS)


def test_whoever_is_copied_has_lost_the_milder_kinds_too():
    risks = judge(evidence(copies=copies(40)), SETTINGS).risks
    assert [(risk.value, risk.form) for _, risk in risks] == [(0.2, "estimate"), *[(0.2, "lower_limit")] * 2]


def test_a_fact_that_anyone_can_guess_is_limited_by_the_patients_it_could_reach():
    sex = Outcome("wins", 1.0 * (np.arange(200) < 196), 1.0 * (np.arange(100) < 98), False)
    high = judge(
        evidence({Configuration("inference", 1.0, secret="sex"): sex}), SETTINGS
    ).risks.attributes.high
    assert 0.05 < high < 0.15


def test_columns_that_no_attack_read_are_named():
    assert "only searched for real values: notes" in judge(evidence(unattacked=["notes"]), SETTINGS).summary


def test_the_largest_of_many_is_corrected_for_its_luck():
    assert corrected_size(around(0.9), 100, 0.95).value == 0.9
    barely = around(0.18)
    assert barely.low <= corrected_size(barely, 100, 0.95).value < 0.15
    rng = np.random.default_rng(0)
    draws = [
        [Result(attack="membership", excess=around(max(each, 0))) for each in rng.normal(0, 0.051, 40)]
        for _ in range(50)
    ]
    assert np.mean([unproven_size(results, 0.95).value for results in draws]) < 0.02
    assert unproven_size([Result(attack="membership", excess=around(0.6), p_value=0.9)], 0.95).value == 0


@pytest.mark.parametrize("confidence", [0.8, 0.99])
def test_memberships_upper_limit_is_the_bound_that_clears_at_any_confidence(confidence):
    found = evidence()
    wide = [
        each.model_copy(update={"excess": Estimate(value=0, low=0, high=confidence)})
        for each in found.results
    ]
    judgement = judge(evidence(results=wide), SETTINGS.model_copy(update={"confidence": confidence}))
    assert judgement.risks.membership.high == judgement.upper_bound == found.upper_bound


def replicate(first, count, check="close_row", by_chance=0.0):
    patients = np.isin(np.arange(200), range(first, first + count))
    return {(check, None): Copied(patients, rows=np.arange(200), by_chance=by_chance)}


@pytest.mark.parametrize(
    ("replicates", "in_files", "copied"),
    [
        ([replicate(0, 20), {}, replicate(20, 20), replicate(30, 20)], 50, 50),
        ([replicate(0, 20), replicate(20, 20, "rescaled")], 40, 40),
        ([replicate(0, 20), replicate(20, 20, "identifiers")], 40, 20),
        ([replicate(0, 20, by_chance=2), replicate(20, 20, by_chance=2)], 36, 36),
        ([replicate(0, 20, by_chance=2)] * 10, 18, 18),
    ],
    ids=["other patients", "another check", "named in one", "less chance", "never fewer than in one"],
)
def test_the_records_figure_counts_everyone_in_any_replicate_once(replicates, in_files, copied):
    judgement = judge(evidence(copies=replicates), SETTINGS)
    assert (200 * judgement.risks.records.value, 200 * judgement.copied.value) == pytest.approx(
        (in_files, copied)
    )
