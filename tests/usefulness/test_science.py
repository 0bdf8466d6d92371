import numpy as np
import pandas as pd
import pytest
from plotly.graph_objects import Figure
from scipy.stats import false_discovery_control, ttest_ind

from privacy_core import assess
from privacy_core.presentation.charts import style, usefulness
from privacy_core.settings import QUICK, Settings
from privacy_core.study.build import build_study
from privacy_core.usefulness.contrast import gene_effects
from privacy_core.usefulness.distribution import distribution
from privacy_core.usefulness.fidelity import measure_fidelity
from privacy_core.usefulness.survival import harrell

CLINICAL = ["months", "status", "group"]
SETTINGS = Settings(survival_time="months", survival_event="status", contrast="group", **QUICK)


def patients(size, seed):
    random = np.random.default_rng(seed)
    group, risk = random.random(size) < 0.4, random.normal(size=size)
    genes = random.normal(size=(size, 30))
    genes[:, :8] += 1.5 * group[:, None]
    genes[:, 8:16] += 2 * risk[:, None]
    death, leaving = random.exponential(40 * np.exp(-risk)), random.uniform(0, 120, size)
    clinical = {
        "months": np.minimum(death, leaving).round(2),
        "status": np.where(death < leaving, "Dead", "Alive"),
        "group": np.where(group, "B", "A"),
    }
    return pd.DataFrame(clinical).join(pd.DataFrame(genes.round(3)).add_prefix("G"))


REAL, HOLDOUT, OTHERS = patients(300, 0), patients(150, 1), patients(300, 2)


def study_of(release, real=REAL, holdout=HOLDOUT, settings=SETTINGS):
    clinical = list(real.columns[:3])
    return build_study(real, [("g", "g", release)], holdout=holdout, clinical=clinical, settings=settings)


def measured(release, real=REAL, holdout=HOLDOUT, settings=SETTINGS):
    study = study_of(release, real, holdout, settings)
    return measure_fidelity(study, study.releases[0], settings)


def test_the_curve_is_the_product_limit_at_round_times_that_hide_everyone():
    curve, dead = measured(OTHERS).survival.real, REAL.months[REAL.status == "Dead"]
    assert len(curve.times) > 4
    for time, share in zip(curve.times, curve.shares, strict=True):
        steps = [1 - (dead == at).sum() / (REAL.months >= at).sum() for at in dead[dead <= time].unique()]
        assert share == pytest.approx(np.prod(steps), abs=0.0051)
        assert time % 5 == 0
        assert (REAL.months > time).sum() >= 10
    assert np.histogram(dead, curve.times)[0].min() >= 10


def test_a_release_that_repeats_a_few_patients_has_no_curve():
    assert measured(pd.concat([REAL.head(12)] * 30)).survival.synthetic[0].times == ()


@pytest.mark.parametrize("holdout", [HOLDOUT, None])
def test_a_model_carries_over_only_from_a_release_that_keeps_the_risk(holdout):
    faithful = measured(OTHERS, holdout=holdout).survival
    assert faithful.real_concordance > 0.68
    assert faithful.concordance == pytest.approx(faithful.real_concordance, abs=0.04)
    reversed_risk = OTHERS.assign(**{f"G{at}": -OTHERS[f"G{at}"] for at in range(8, 16)})
    assert measured(reversed_risk, holdout=holdout).survival.concordance < 0.35


def test_concordance_counts_only_comparable_pairs():
    # (1, 2), (1, 3) and (1, 4) are right, (3, 4) is tied, and the censored second patient leads no pair.
    assert harrell(np.array([1, 2, 3, 4]), np.array([1, 0, 1, 1]), np.array([9, 0, 5, 5])) == 3.5 / 4


@pytest.mark.parametrize(
    ("event", "none"),
    [
        (1, 0),
        (2, 1),
        ("yes", "no"),
        ("1:DECEASED", "0:LIVING"),
        ("Relapse", "No relapse"),
        ("Died, no disease", "NED"),
        ("Dead", "Lost to follow-up"),
    ],
)
def test_the_event_is_recognised_in_its_usual_spellings(event, none):
    real = REAL.assign(status=REAL.status.map({"Dead": event, "Alive": none}))
    assert measured(real.head(50), real, None).survival.real == measured(OTHERS).survival.real


def test_an_unclear_event_is_not_guessed():
    lettered = REAL.assign(status=REAL.status.map({"Dead": "X", "Alive": "Z"}))
    assert "not clear which value" in measured(lettered, lettered, None).survival.not_measured
    censored = REAL.assign(status=(REAL.status == "Alive").astype(int)).rename(columns={"status": "CNSR"})
    settings = SETTINGS.model_copy(update={"survival_event": "CNSR"})
    assert "either censoring" in measured(censored, censored, None, settings).survival.not_measured


def test_the_differing_genes_are_those_of_welchs_test():
    study, genes = study_of(OTHERS), REAL.iloc[:, 3:]
    p_values = ttest_ind(genes[REAL.group == "A"], genes[REAL.group == "B"], equal_var=False).pvalue
    effects = gene_effects(study, study.releases[0], "group", 0)
    assert effects.real_differs.tolist() == (false_discovery_control(p_values) <= 0.05).tolist()
    assert effects.groups == ("A", "B")
    assert effects.real[:8] == pytest.approx(-1.5, abs=0.35)


def test_genes_that_differ_the_wrong_way_round_are_not_found_again():
    faithful = measured(OTHERS).contrast
    assert (faithful.recovered > 0.75, faithful.agreement > 0.9) == (True, True)
    swapped = measured(OTHERS.assign(group=OTHERS.group.map({"A": "B", "B": "A"}))).contrast
    assert (swapped.recovered, swapped.unfounded, swapped.agreement < -0.9) == (0, 1, True)


def test_a_rare_label_is_never_saved():
    real = REAL.assign(group=["Rare"] * 9 + ["Common"] * 291)
    assert "Rare" not in measured(real, real, None).model_dump_json()


def test_a_panel_is_measured_on_its_own_columns():
    panel = measured(REAL[["months", "status", "G8", "G9", "G10"]])
    assert (panel.overall, panel.panel_columns) == (pytest.approx(1), 5)
    assert panel.survival.concordance == panel.survival.real_concordance
    assert panel.contrast.not_measured == "The release does not hold group."
    assert measured(REAL).panel_columns is None


@pytest.mark.parametrize("column", ["months", "group", "G3"])
def test_a_column_is_shown_in_shares_of_all_rows(column):
    study = study_of(OTHERS.assign(**{column: OTHERS[column].mask(OTHERS.index < 30)}))
    found = distribution(study, study.releases[0], column)
    assert (found.real.sum(), found.synthetic.sum(), *found.missing) == pytest.approx((1, 0.9, 0, 0.1))
    Figure(usefulness.column_chart(found, "g", style.Look(style.TEAL, "circle")).figure)


def test_the_survival_chart_covers_every_generator_and_replicate():
    settings = SETTINGS.model_copy(update={"attacks": ("singling_out_univariate",), "privacy_models": False})
    releases = {
        "two": [OTHERS, patients(300, 3)],
        "no times": OTHERS.drop(columns="months")[["group", "G0", "G1", "G2"]],
    }
    curves = usefulness.survival(assess(REAL, releases, clinical=CLINICAL, settings=settings))
    assert [trace.name for trace in Figure(curves.figure).data] == ["Real cohort", "two", "two"]
    assert "does not hold months or status" in curves.notes[0]
