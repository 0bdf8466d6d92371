"""What a release is fit for, and what its maker should change."""

import numpy as np
import pandas as pd
import pytest

from privacy_core import InputError, Settings, examine
from privacy_core.presentation.wording.purposes import purposes
from privacy_core.presentation.wording.remedies import changes_for_maker
from tests.usefulness.test_science import CLINICAL, HOLDOUT, OTHERS, REAL, SETTINGS, patients

GENES = list(REAL.columns[3:])
RNG = np.random.default_rng(0)
RELEASES = {
    "faithful": OTHERS,
    "resampled": pd.DataFrame({name: RNG.choice(REAL[name], 900) for name in REAL}),
    "inventing": OTHERS.assign(**{gene: OTHERS[gene] + 0.8 * (OTHERS.group == "B") for gene in GENES[16:]}),
    "all survive": OTHERS.assign(status="Alive"),
    "panel": OTHERS[["months", "status", "G8", "G9"]],
    "clipped": patients(300, 3).assign(
        G20=lambda table: (2 * table.G20).clip(REAL.G20.min(), REAL.G20.max())
    ),
}


@pytest.fixture(scope="module")
def run():
    settings = Settings(attacks=["singling_out_univariate"], predicates=50, privacy_models=False)
    return examine(REAL, RELEASES, holdout=HOLDOUT, clinical=CLINICAL, settings=settings)


@pytest.fixture(scope="module")
def measured(run):
    return run.with_usefulness(SETTINGS).assessment


def rated(assessment, name):
    return purposes(assessment, assessment.generator(name))


@pytest.mark.parametrize(
    ("name", "ratings"),
    [
        ("faithful", ["fit", "fit", "fit", "fit"]),
        ("resampled", ["fit", "fit", "unfit", "unfit"]),
        ("inventing", ["fit", "unfit", "unfit", "fit"]),
        ("all survive", ["fit", "unfit", "fit", "unfit"]),
        ("panel", ["partly", "partly", None, "fit"]),
    ],
)
def test_each_purpose_goes_by_its_worst_evidence(measured, name, ratings):
    assert [each.rating for each in rated(measured, name)] == ratings, rated(measured, name)


def test_false_findings_are_counted_though_the_true_ones_are_found(measured):
    contrast = measured.generator("inventing").fidelity.contrast
    assert contrast.recovered > 0.75
    assert f"14 of its {contrast.found} findings cannot be found" in rated(measured, "inventing")[2].reason


def test_genes_are_compared_before_any_column_is_chosen_and_no_label_is_saved(run):
    contrast = run.assessment.generator("resampled").fidelity.contrast
    assert contrast.column in CLINICAL and contrast.groups is None
    assert [each.rating for each in rated(run.assessment, "resampled")[2:]] == ["unfit", None]


def test_other_columns_change_usefulness_alone(run, measured):
    def rest(assessment):
        return assessment.model_dump(exclude={"settings": True, "generators": {"__all__": {"fidelity"}}})

    assert rest(measured) == rest(run.assessment)
    assert measured.settings.survival_time == "months"
    assert run.with_usefulness(Settings(seed=1)) is run
    with pytest.raises(InputError, match="no clinical column G1"):
        run.with_usefulness(Settings(outcome="G1"))


def test_the_maker_is_told_the_columns_and_the_rows(measured):
    def changes(name):
        as_leak = measured.generator(name).model_copy(update={"verdict": "leak"})
        return " ".join(changes_for_maker(measured, as_leak))

    assert "resampling the patients' own values in months, G0" in changes("resampled")
    assert "300, not 900" in changes("resampled")
    assert "a real patient's, in G20 (" in changes("clipped")
    assert "Stop" not in changes("faithful")
    assert changes_for_maker(measured, measured.generator("faithful")) == []
