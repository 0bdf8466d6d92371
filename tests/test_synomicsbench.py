import pickle

import numpy as np
import pandas as pd
import pytest

from privacy_core import InputError
from privacy_core import synomicsbench as bench
from privacy_core.second_opinion import internals
from privacy_core.second_opinion.opinion import second_opinion
from privacy_core.synomicsbench import rates
from privacy_core.synomicsbench.items import Item
from tests.privacy_models.studies import CLINICAL, patients, study_of

REAL, FRESH, CONTROL = (patients(60, seed, genes=20) for seed in range(3))
RELEASES = {"copy": REAL, "half": pd.concat([REAL[:30], FRESH[30:]]), "fresh": FRESH}


def test_singling_out_gives_an_item_a_configuration_in_the_order_asked():
    univariate = bench.eval_singling_out_univariate(REAL, RELEASES, n_attacks=200, proportions=(1.0, 0.5))
    multivariate = bench.eval_singling_out_multivariate(REAL, RELEASES, n_cols_list=(5, 2, 99), n_attacks=200)
    whole = Item(((200, 200, 200), 200, 0, None)).risk()
    assert [item.risk() for item in (*univariate["copy"], *multivariate["copy"][:2])] == [whole] * 4
    assert univariate["half"][0].risk().value == pytest.approx(0.5, abs=0.1)
    assert univariate["fresh"][0].risk(baseline=True).value < 0.1
    assert univariate["fresh"][0].risk().value < 0.1
    with pytest.raises(InputError, match="share only 25 columns"):
        multivariate["copy"][2].risk()


def test_linkability_takes_names_or_positions_and_gives_the_excess_with_a_control():
    by_name = bench.eval_linkability_genes_clinical(REAL, RELEASES, CLINICAL)
    by_place = bench.eval_linkability_genes_clinical(REAL, RELEASES, range(5), range(5, 25))
    assert [item.risk() for item in by_name["half"]] == [item.risk() for item in by_place["half"]]
    assert by_name["copy"][3].risk(0.9) == Item(((60, 60, 60), 60, 1, None)).risk(0.9)
    wide = {"clinical_cols": CLINICAL, "n_neighbors": 15, "proportions": (1.0,)}
    assert bench.eval_linkability_genes_clinical(REAL, RELEASES, **wide)["fresh"][0].risk().value > 0.9
    again = bench.eval_linkability_genes_clinical(REAL, RELEASES, **wide)["fresh"][0].risk(n_neighbors=1)
    assert again == by_name["fresh"][3].risk()
    counts = bench.eval_linkability_genes_clinical(REAL, RELEASES, CLINICAL, control=CONTROL)["half"][
        3
    ].results()
    assert counts.n_success >= 30 > 5 > counts.n_control


def test_inference_needs_an_exact_match_and_reports_an_empty_secret():
    release = REAL.assign(weight=REAL.weight + 0.01, town=np.nan)
    found = dict(bench.eval_inference_genes_clinical(REAL, {"g": release}, CLINICAL)["g"])
    assert list(found) == CLINICAL
    assert (found["age"].results().n_success, found["weight"].results().n_success) == (60, 0)
    assert "no values" in found["town"]["error"]


def test_an_inference_item_stands_for_its_results_and_is_saved(tmp_path):
    found = bench.eval_inference_genes_clinical(REAL, RELEASES, CLINICAL, None, tmp_path / "fifth.pkl")
    assert pickle.loads((tmp_path / "fifth.pkl").read_bytes()) == found
    item = dict(found["half"])["town"]
    assert item.risk(True) == item.risk(baseline=True) == item.baseline_rate.to_risk() != item.risk(False)
    assert item.risk() == item.risk(0.95) == item.attack_rate.to_risk() != item.risk(0.8)
    assert (item.control_rate, item.n_attacks_ori) == (None, 60)

    bench.eval_inference_genes_clinical(
        REAL, RELEASES, CLINICAL, None, CONTROL, save_path=str(tmp_path / "named")
    )
    item = dict(pickle.loads((tmp_path / "named").read_bytes())["half"])["town"]
    assert 0 < item.control_rate.value < item.attack_rate.value


@pytest.mark.parametrize("baseline", [False, True])
def test_each_query_singles_out_one_row_of_the_table_as_it_was_given(baseline):
    polars = pytest.importorskip("polars")
    real = REAL.iloc[:, :8].assign(
        town=REAL.town.replace({"Ayr": "Crohn's", "Bath": None}),
        seen=pd.date_range("2001-01-01", periods=60, freq="17D"),
        weight=REAL.weight.mask(REAL.index % 7 == 0),
    )
    real = real.rename(columns={"age": "*"})
    releases = {"rounded": real[:40].round({"G0": 1, "G1": 1, "G2": 1})}
    items = [
        *bench.eval_singling_out_univariate(real, releases, n_attacks=300, proportions=(1.0,))["rounded"],
        *bench.eval_singling_out_multivariate(real, releases, n_cols_list=(3,), n_attacks=300)["rounded"],
    ]
    table = polars.from_pandas(real)
    for item in pickle.loads(pickle.dumps(items)):
        queries = item.queries(baseline)
        assert len(queries) == (item.results().n_baseline if baseline else item.results().n_success) > 5
        assert {table.filter(query).height for query in queries} == {1}


@pytest.mark.parametrize("control", [None, 3.5, 19])
def test_rates_are_the_same_without_anonymeter(control):
    theirs = pytest.importorskip("anonymeter.stats.confidence")
    counts = (60, 50, 20 if control else 60), 41.5, 7, control
    expected, ours = Item(counts).results(0.9), rates.EvaluationResults(*counts, 0.9)
    assert isinstance(expected, theirs.EvaluationResults)
    assert vars(ours) == {name: pytest.approx(value) for name, value in vars(expected).items()}
    for baseline in (False, True):
        np.testing.assert_allclose(*(np.hstack(each.risk(baseline)) for each in (ours, expected)), atol=1e-12)


def test_without_anonymeter_risks_are_given_and_the_second_opinion_says_why_it_is_absent(monkeypatch):
    monkeypatch.setattr(internals, "find_spec", lambda name: None)
    item = bench.eval_linkability_genes_clinical(REAL, RELEASES, CLINICAL)["copy"][3]
    assert item.risk() == (pytest.approx(0.96991, abs=1e-5), pytest.approx((0.93983, 1), abs=1e-5))
    opinion = second_opinion(*study_of(REAL, REAL, anonymeter="slice"), None, None)
    assert "No verdict depends on it" in opinion.declined and not opinion.generators


def test_unknown_columns_and_unusable_releases_are_refused():
    with pytest.raises(InputError, match="height, 99"):
        bench.eval_linkability_genes_clinical(REAL, RELEASES, ["height", 99])
    with pytest.raises(InputError, match="bad"):
        bench.eval_linkability_genes_clinical(
            REAL, {"fresh": FRESH, "bad": pd.DataFrame({"x": range(9)})}, CLINICAL
        )


def test_post_masking_matches_whole_names():
    data = pd.DataFrame({"OS": [1.0, 2], "OS_CNSR": [0, 1], "OSM": [3.0, 4], "missingindicator_OS": [1, 0]})
    expected = pd.DataFrame({"OS": [np.nan, 2], "OS_CNSR": [0, 1], "OSM": [3.0, 4]})
    pd.testing.assert_frame_equal(bench.post_masking(data), expected)
