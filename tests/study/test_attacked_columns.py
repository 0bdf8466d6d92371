"""Every column that a release shares with the cohort is attacked, or is named."""

import numpy as np
import pytest

from tests.study.cohorts import cohort, column, fresh, study_of

RNG = np.random.default_rng(0)
AMOUNTS = RNG.lognormal(8, 1.5, 60).round(2)


def european(value, decimals=2):
    return f"{value:,.{decimals}f}".translate(str.maketrans(",.", ".,"))


@pytest.mark.parametrize(
    ("write", "numbers"),
    [
        ("${:,.2f}".format, AMOUNTS),
        ("${:,.0f}".format, AMOUNTS.round()),
        ("£ {:.2f}".format, AMOUNTS),
        ("{:,.2f} USD".format, AMOUNTS),
        (lambda value: f"{european(value)} €", AMOUNTS),
        (lambda value: f"{european(value, 0)}€", AMOUNTS.round()),
        (lambda value: f"R$ {european(value)}", AMOUNTS),
        (lambda value: f"CHF {value:,.2f}".replace(",", "'"), AMOUNTS),
        (lambda value: f"{european(value)} kr".replace(".", "\xa0"), AMOUNTS),
        (lambda value: f"(${-value:,.2f})" if value < 0 else f"${value:,.2f}", (AMOUNTS - 2000).round(2)),
        (lambda value: f"-${-value:,.2f}" if value < 0 else f"${value:,.2f}", (AMOUNTS - 2000).round(2)),
        ("{:.3f} kg".format, (AMOUNTS / 1000).round(3)),
        ("{:,.0f} copies/mL".format, AMOUNTS.round()),
        ("{:.2f}mg/dL".format, AMOUNTS),
        ("{:.2f}°C".format, AMOUNTS),
        (lambda value: f"{value:.0f} day{'s' if value > 1 else ''}", np.arange(1.0, 61)),
    ],
)
def test_amounts_with_a_unit_or_sign_are_numbers(write, numbers):
    study = study_of(cohort().assign(x=list(map(write, numbers))), fresh().assign(x=numbers))
    np.testing.assert_allclose(column(study, study.real, "x"), numbers, rtol=1e-6)
    assert study.releases[0].doubts == ()


def draws(form, rows, seed):
    numbers = np.random.default_rng(seed).normal([130, 80, 40], [18, 11, 9], (rows, 3)).astype(int)
    return [form.format(*row) for row in numbers]


@pytest.mark.parametrize("rows", [30, 150])
@pytest.mark.parametrize(
    "form", ["{}/{}", "{} / {} mmHg", "{} x {} x {} mm", "{}:{}:{}", "{} ({})", "{}.{}±{}"]
)
def test_readings_of_several_numbers_are_attacked_and_name_nobody(form, rows):
    real, holdout, release = (
        fresh(rows, 0, seed).assign(x=draws(form, rows, seed)) for seed in (rows, rows + 1, rows + 2)
    )
    study = study_of(real, release, release.assign(x=RNG.choice(real.x, rows)), holdout=holdout)
    assert "x" in study.clinical_names and study.people.count == rows
    assert [(each.reused, each.doubts) for each in study.releases] == [((), ())] * 2


@pytest.mark.parametrize(
    ("form", "is_identifier"),
    [
        ("AB-{}{}{}", True),
        ("{}-{}-{}12", True),
        ("user{}{}{}@example.org", True),
        ("H{}/{}{}", True),
        ("took {} mg for {} days, then {}", False),
        ("C{};E{};I{}", False),
    ],
)
def test_text_is_an_identifier_only_if_it_looks_like_one_and_is_searched_for_anyway(form, is_identifier):
    texts = draws(form, 60, 0)
    study = study_of(fresh(seed=0).assign(x=texts), fresh().assign(x=texts[::-1]))
    assert ("x" not in study.clinical_names) == is_identifier
    assert study.releases[0].unattacked == (("x",) if is_identifier else ())
    assert study.releases[0].reused[0].kind == "identifiers"


def test_only_the_left_out_columns_that_a_release_holds_are_named():
    named = cohort(seed=1, first_id=5000)
    study = study_of(cohort(), named, named.drop(columns=["patient_id", "age"]), roles={"age": "ignore"})
    assert [each.unattacked for each in study.releases] == [("patient_id", "age"), ()]
