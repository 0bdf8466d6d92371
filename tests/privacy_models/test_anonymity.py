import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from privacy_core.errors import InputError
from privacy_core.privacy_models.anonymity import measure_anonymity
from privacy_core.privacy_models.assess import assess_models
from tests.privacy_models.studies import patients, study_of

# The salary table of Li, Li and Venkatasubramanian (2007), with each patient twice.
SALARIES = pd.DataFrame(
    {
        "area": np.repeat(["north", "east", "south"], 3),
        "salary": [3, 4, 5, 6, 11, 8, 7, 9, 10],
        "illness": [
            "ulcer",
            "gastritis",
            "cancer",
            "gastritis",
            "flu",
            "cough",
            "cough",
            "pneumonia",
            "cancer",
        ],
    }
).loc[lambda table: table.index.repeat(2)]


def with_genes(table):
    return table.reset_index(drop=True).assign(G0=np.linspace(0.1, 9.3, len(table)))


def anonymity(table, keys, secrets=(), bands=None, audience="internal", **choices):
    return measure_anonymity(study_of(with_genes(table), **choices)[0], keys, secrets, bands or {}, audience)


def test_the_published_salary_table():
    result = anonymity(SALARIES, ["area"], ["salary", "illness"], kinds={"salary": "number"})
    assert (result.k, result.classes, result.unique_patients, result.share_to_suppress) == (6, 3, 0, 0)
    salary, illness = result.sensitive["salary"], result.sensitive["illness"]
    assert (salary.l_distinct, salary.l_entropy, salary.l_recursive, salary.t) == (3, 3, 3, 0.375)
    assert illness.t == pytest.approx(4 / 9)


def test_a_hand_worked_table_with_gaps():
    table = pd.DataFrame(
        {
            "town": ["Ayr"] * 8 + ["Bath"] * 3 + [None] * 2 + ["Cork"],
            "relapse": ["yes"] * 6 + ["no"] * 2 + ["no", "no", None] + [None] * 2 + ["yes"],
        }
    )
    result = anonymity(table, ["town"], ["relapse"])
    assert (result.k, result.classes, result.unique_patients) == (1, 4, 1)
    assert [(size.classes, size.patients) for size in result.class_sizes[:5]] == [
        (1, 1),
        (1, 2),
        (1, 3),
        (1, 8),
        (0, 0),
    ]
    assert result.share_to_suppress == 6 / 14
    relapse = result.sensitive["relapse"]
    assert (relapse.l_distinct, relapse.homogeneous_classes, relapse.homogeneous_patients) == (1, 2, 3)
    assert relapse.t == pytest.approx(7 / 11)


@pytest.mark.parametrize("seed", range(6))
def test_random_tables_match_the_definitions(seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "town": random.choice(["Ayr", "Bath", "Cork"], 90),
            "sex": random.choice(["F", "M"], 90),
            "dose": random.geometric(0.35, 90) + 0.5,
        }
    )
    table["drug"] = "drug " + table.dose.astype(str)
    result = anonymity(table, ["town", "sex"], ["dose", "drug"], kinds={"dose": "number"})
    values, overall = sorted(set(table.dose)), Counter(table.dose)
    groups = [Counter(group.dose) for _, group in table.groupby(["town", "sex"])]
    shares = np.array([[group[value] / group.total() for value in values] for group in groups])
    gaps = shares - [overall[value] / 90 for value in values]
    ranked = [sorted(group.values(), reverse=True) for group in groups]
    dose = result.sensitive["dose"]
    assert result.k == min(group.total() for group in groups)
    assert dose.l_distinct == min(map(len, groups))
    assert dose.l_entropy == pytest.approx(np.prod(shares**-shares, axis=1).min())
    assert dose.l_recursive == max(n for n in range(1, 30) if all(r[0] < 3 * sum(r[n - 1 :]) for r in ranked))
    assert dose.t == pytest.approx(np.abs(gaps.cumsum(axis=1)).sum(axis=1).max() / (len(values) - 1))
    assert result.sensitive["drug"].t == pytest.approx(np.abs(gaps).sum(axis=1).max() / 2)


def test_bands_widen_numbers_and_dates():
    table = pd.DataFrame(
        {"dose": [0.2, 0.25, 0.3, 0.35] * 3, "seen": pd.date_range("1970-01-01", periods=12).astype(str)}
    )
    kinds = {"dose": "number", "seen": "date"}
    assert anonymity(table, ["dose"], kinds=kinds).k == 3
    assert anonymity(table, ["dose"], bands={"dose": 0.1}, kinds=kinds).k == 6
    widened = anonymity(table, ["seen"], bands={"seen": 10}, kinds=kinds)
    assert (widened.k, widened.share_to_suppress) == (2, 2 / 12)
    assert (
        anonymity(table, ["seen"], bands={"seen": 10}, audience="public", kinds=kinds).share_to_suppress == 1
    )


def test_samples_of_one_patient_do_not_hide_each_other():
    table = pd.DataFrame(
        {"patient_id": [f"P{row // 3}" for row in range(36)], "town": ["Ayr"] * 3 + ["Bath"] * 33}
    )
    result = anonymity(table, ["town"])
    assert (result.k, result.patients, result.unique_patients) == (1, 12, 1)


def test_empty_and_contradictory_selections():
    assert anonymity(SALARIES, []) is None
    assert anonymity(SALARIES, ["area"]).sensitive == {}
    assert "quasi-identifier" in anonymity(SALARIES, ["area"], ["area"]).sensitive_not_measured["area"]
    with pytest.raises(InputError, match="postcode"):
        anonymity(SALARIES, ["postcode"])
    with pytest.raises(InputError, match="area holds categories"):
        anonymity(SALARIES, ["area"], bands={"area": 2})
    with pytest.raises(InputError, match="above 0"):
        anonymity(SALARIES, ["area"], bands={"salary": 0}, kinds={"salary": "number"})

    models = assess_models(*study_of(patients(30, 0), quasi_identifiers=()), holdout_usable=False)
    assert (models.cohort, models.releases[0].anonymity, models.releases[0].disclosures) == (None, None, ())
    assert "quasi-identifier" in models.not_measured


def test_a_release_keeps_its_repeated_rows_and_may_lack_columns():
    real = patients(30, 0)
    releases = pd.concat([real] * 3), real.assign(age=np.nan, relapse=None)
    chosen = {"quasi_identifiers": ("age", "sex"), "sensitive": ("relapse",)}
    models = assess_models(*study_of(real, *releases, **chosen), holdout_usable=False)
    tripled, lacking = models.releases
    assert (models.cohort.k, tripled.anonymity.k) == (1, 3)
    assert lacking.anonymity.quasi_identifiers == ("sex",)
    assert "relapse" in lacking.anonymity.sensitive_not_measured
    assert lacking.disclosures[0].not_measured

    text = json.dumps(models.model_dump(mode="json"), allow_nan=False)
    assert {"l_distinct", "l_entropy", "t"} <= set(json.loads(text)["cohort"]["sensitive"]["relapse"])
    assert "yes" not in text
