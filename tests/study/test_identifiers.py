import numpy as np
import pandas as pd
import pytest

from benchmarks.identifier_alarms import POPULATIONS, trial
from privacy_core.settings import Settings
from privacy_core.study.preview import CohortPreview
from tests.study.cohorts import fresh, patients_found, study_of, warned

ROWS, HELD_OUT = 120, 50


def table(seed, **columns):
    rows = len(next(iter(columns.values())))
    return pd.concat([pd.DataFrame(columns), fresh(rows, genes=0, seed=seed)], axis=1)


def numbers(count, digits, seed=0):
    low = 10 ** (digits - 1)
    return low + np.random.default_rng(seed).choice(9 * low, count, replace=False)


def found(real, *releases, **options):
    return [patients_found(release) for release in study_of(real, *releases, **options).releases]


@pytest.mark.parametrize("role", [None, "clinical", "ignore", "transcriptomic"])
@pytest.mark.parametrize(("name", "digits"), [("hospital_number", 7), ("Fallnummer", 5), ("x", 10)])
def test_all_digit_identifiers_are_found_whatever_their_name_or_role(name, digits, role):
    own, invented = np.split(numbers(2 * ROWS, digits), 2)
    reused, harmless = table(1, **{name: own[::-1]}), table(2, **{name: invented})
    renamed = harmless.assign(reference=own)
    roles = {name: role} if role else {}
    assert found(table(0, **{name: own}), reused, renamed, harmless, roles=roles) == [ROWS, ROWS, 0]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("0171 {}", "+0171-{}"), ("MRN-{}", "mrn{}"), ("MRN{}", "{}"), ("{}", "seen as {} in May")],
)
def test_identifiers_are_found_in_another_spelling(ours, theirs):
    own = numbers(ROWS, 7)
    real = table(0, key=[ours.format(number) for number in own])
    assert found(real, table(1, note=[theirs.format(number) for number in own])) == [ROWS]


def test_a_find_says_where_and_whose():
    own, invented = np.split(numbers(2 * ROWS, 9), 2)
    study = study_of(table(0, phone=own), table(1, contact=np.r_[invented[2:], own[[5, 7]]]))
    (reuse,) = study.releases[0].reused
    assert (reuse.kind, reuse.where, reuse.columns) == ("identifiers", "the column “contact”", ("phone",))
    assert np.flatnonzero(reuse.patients).tolist() == [5, 7]


@pytest.mark.parametrize("role", [None, "clinical"])
@pytest.mark.parametrize(
    "invented", [[f"sdv-id-{row}" for row in range(ROWS)], range(ROWS), ["REDACTED"] * ROWS, [0] * ROWS]
)
def test_placeholders_raise_no_doubt(invented, role):
    real = table(0, visitkey=np.r_[0, numbers(ROWS - 1, 9)])
    roles = {"visitkey": role} if role else {}
    for release in study_of(
        real, table(1, visitkey=invented), table(2, own_id=invented), roles=roles
    ).releases:
        assert (release.doubts, release.reused) == ((), ())


def test_codes_that_count_up_are_invented():
    codes = np.array([f"P{number:03}" for number in range(1, 201)])
    kept = np.sort(np.random.default_rng(0).choice(200, ROWS, replace=False))
    assert found(table(0, id=codes[kept]), table(1, id=codes[:ROWS]), table(2, id=codes[kept])) == [0, ROWS]
    assert found(table(0, id=codes[:ROWS]), table(1, id=codes), table(2, id=codes[:100])) == [0, 0]


@pytest.mark.parametrize(
    ("name", "draw"),
    [
        ("marker2", lambda rng: rng.lognormal(1, 1, ROWS).round(6)),
        ("total_reads", lambda rng: rng.integers(2 * 10**7, 9 * 10**7, ROWS)),
        ("Thrombozyten", lambda rng: rng.normal(250_000, 50_000, ROWS).round()),
        ("Kosten", lambda rng: rng.lognormal(12, 0.8, ROWS).round()),
    ],
)
def test_resampled_measurements_are_no_identifiers(name, draw):
    rng = np.random.default_rng(0)
    real = table(0, **{name: draw(rng)})
    study = study_of(real, table(1, **{name: rng.choice(real[name], ROWS)}))
    assert name in study.clinical_names
    assert study.releases[0].reused == ()


def births(rng, rows):
    return (np.datetime64("1940-01-01") + rng.integers(0, 14_000, rows)).astype(str)


@pytest.mark.parametrize("population", POPULATIONS)
def test_other_people_are_seldom_taken_for_patients(population):
    alarms, copies = np.sum([trial(population, seed) for seed in range(5)], axis=0)
    assert alarms <= 1
    assert copies == 5


@pytest.mark.parametrize("names", [("date_of_birth", "zipcode"), ("Syntymäaika", "Postinumero")])
@pytest.mark.parametrize("ignored", [False, True])
def test_birth_date_place_and_sex_identify_together(names, ignored):
    def draw(rows, seed):
        rng = np.random.default_rng(seed)
        places = [f"N{code}" for code in rng.integers(40, size=rows)]
        return table(seed, **dict(zip(names, (births(rng, rows), places), strict=True)))

    real, holdout, harmless = draw(ROWS, 0), draw(HELD_OUT, 1), draw(ROWS, 2)
    some = harmless.copy()
    some.loc[:19, [*names, "sex"]] = real.loc[:19, [*names, "sex"]]
    some[names[0]] = pd.to_datetime(some[names[0]]).dt.strftime("%d %b %Y")
    roles = dict.fromkeys(names, "ignore") if ignored else {}
    leaking, other = study_of(real, some, harmless, holdout=holdout, roles=roles).releases
    assert leaking.reused[0].patients[:20].all()
    assert patients_found(leaking) <= 22
    assert names[0] in leaking.reused[0].columns
    assert other.reused == ()


@pytest.mark.parametrize("role", [None, "ignore"])
@pytest.mark.parametrize("numbered", ["cohort", "release"])
def test_a_birth_date_identifies_as_a_day_number_too(numbered, role):
    def draw(seed):
        rng = np.random.default_rng(seed)
        return {"dob": births(rng, ROWS), "zipcode": rng.integers(10_000, 10_040, ROWS)}

    def as_day_numbers(frame):
        return frame.assign(dob=(pd.to_datetime(frame.dob) - pd.Timestamp("1899-12-30")).dt.days)

    real, *releases = table(0, **draw(0)), table(1, **draw(0)), table(1, **draw(1))
    if numbered == "cohort":
        real = as_day_numbers(real)
    else:
        releases = map(as_day_numbers, releases)
    assert found(real, *releases, roles={"dob": role} if role else {}) == [ROWS, 0]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("unused", np.nan),
        ("lab", np.where(np.arange(ROWS) < 20, np.nan, 3.5)),
        ("besuch", 20190101 + np.arange(ROWS) % 28),
        ("visit_date", 43_000 + np.arange(ROWS) % 28),
    ],
)
@pytest.mark.parametrize("digits", [5, 7])
def test_many_empty_columns_or_dates_hide_no_hospital_number(name, values, digits):
    own, invented = np.split(numbers(2 * ROWS, digits), 2)
    others = {f"{name}_{at}": values for at in range(9)}
    real, *releases = (
        table(seed, Fallnummer=each, **others) for seed, each in enumerate((own, own[::-1], invented))
    )
    assert found(real, *releases) == [ROWS, 0]


def visits(name, codes):
    rows = table(0, **{name: codes}).loc[np.repeat(range(len(codes)), 2)].reset_index(drop=True)
    return rows.assign(row_id=[f"R{row}x" for row in range(len(rows))])


@pytest.mark.parametrize(
    ("name", "form"),
    [("cases.case_id", "{:x}-4a"), ("study_id", "{}"), ("codigo", "S-{}"), ("Aufnahme", "{}")],
)
def test_patients_are_told_from_rows(name, form):
    real = visits(name, [form.format(number) for number in numbers(40, 7)])
    study = study_of(real, fresh(genes=0))
    assert study.people.units.tolist() == np.repeat(range(40), 2).tolist()


def test_a_redcap_export_begins_with_its_patients():
    real = visits("part", np.arange(1, 41)).assign(redcap_event_name=["baseline_arm_1", "month_6_arm_1"] * 40)
    real.loc[1::2, ["sex", "age", "diagnosed", "marker"]] = np.nan
    assert CohortPreview(real, Settings()).patients == 40


def test_codes_that_many_patients_share_name_nobody():
    rng = np.random.default_rng(0)
    site, disease = rng.integers(30, size=(2, ROWS))
    real = table(0, site_id=site, region=site // 4, icd=[f"C{code + 10}.9" for code in disease])
    real = real.assign(organ=disease // 3, chapter=disease // 10, solid=disease % 2)
    study = study_of(real, real)
    assert (study.people.count, study.clinical_names) == (ROWS, tuple(real))


def test_an_identifier_that_only_its_values_show_is_called_a_guess():
    real = table(0, ref=numbers(ROWS, 8))
    assert warned(study_of(real, fresh(ROWS, genes=0)), "ref is a guess")
    assert "ref" in study_of(real, real, clinical=list(real)).clinical_names


def test_a_hospital_number_in_capitals_is_no_gene_among_coded_answers():
    own, invented = np.split(numbers(2 * ROWS, 7), 2)

    def draw(seed, chart):
        answers = np.random.default_rng(seed).integers(1, 6, (40, ROWS))
        return table(seed, CHARTNO=chart, **{f"Q{at}": each for at, each in enumerate(answers)})

    assert found(draw(0, own), draw(1, own[::-1]), draw(2, invented)) == [ROWS, 0]


@pytest.mark.parametrize("listed", [None, ["sex", "age"]])
@pytest.mark.parametrize(("name", "count"), [("cost", 9), ("Kosten", 9), ("Kosten", 20)])
def test_many_costs_hide_no_hospital_number(name, count, listed):
    own, invented = np.split(numbers(2 * ROWS, 7), 2)
    rng = np.random.default_rng(0)
    costs = {f"{name}_{at}": rng.lognormal(13, 0.8, ROWS).round() for at in range(count)}
    resampled = {each: rng.choice(values, ROWS) for each, values in costs.items()}
    releases = table(1, x=own[::-1], **resampled), table(2, x=invented, **resampled)
    assert found(table(0, x=own, **costs), *releases, clinical=listed) == [ROWS, 0]
