"""Each piece of advice, tried on a generator with that fault, does what it says."""

import numpy as np
import pandas as pd
import pytest

from privacy_core import protect
from privacy_core.attacks import explanations
from privacy_core.attacks.registry import ATTACKS, COPY_CHECKS, METHODS
from tests.attacks.stage import judged
from tests.protect.noise import seeded_noise
from tests.stats.generators import GENES, fitted, noise, people, with_genes

REAL, HOLDOUT, FRESH = people(120, 0), people(80, 1), people(120, 2)
NOISY = with_genes(REAL, REAL[GENES] + 0.2 * noise(0, 120))
RESAMPLED = with_genes(FRESH, REAL[GENES].apply(np.random.default_rng(0).permutation))


def verdict_on(release, real=REAL, holdout=HOLDOUT):
    return judged(real, release, holdout, remeasure_noise=0, proportions=(1,))


def test_every_piece_of_advice_is_one_that_is_tried_here():
    tried = (
        explanations.FIT_INSTEAD,
        explanations.ONLY_PROTECTION,
        explanations.SYNTHESISE_ALL,
        "then assess again.",
        "then assess that.",
    )
    assert all(
        spec.advice.endswith(tried) for spec in (*ATTACKS.values(), *METHODS.values(), *COPY_CHECKS.values())
    )


@pytest.mark.parametrize(("release", "kind"), [(NOISY, "records"), (RESAMPLED, "attributes")])
def test_generators_that_copy_rows_or_values_are_told_to_fit_or_protect(release, kind):
    generator = verdict_on(release)
    assert generator.leak_kind == kind
    assert generator.advice.endswith(explanations.FIT_INSTEAD)


def test_a_fitted_distribution_stops_the_copying_and_still_shows_who_took_part():
    generator = verdict_on(fitted(REAL, 120, 3))
    assert generator.leak_kind == "membership"
    assert generator.advice.endswith(explanations.ONLY_PROTECTION)


def test_a_protected_release_stops_both():
    pytest.importorskip("opendp")
    domain = {"age": {"range": [18, 100]}, "sex": {"categories": ["F", "M"]}} | {
        gene: {"range": [0, 14]} for gene in GENES[:20]
    }
    real, holdout = REAL[list(domain)], HOLDOUT[list(domain)]
    with seeded_noise():
        release = protect(real, domain, 1).table
    assert verdict_on(release, real, holdout).verdict != "leak"


def test_leaving_out_copied_columns_removes_the_leak():
    release = FRESH.assign(**REAL[GENES[:6]])[::-1]
    named = list(verdict_on(release).findings[0].columns)
    assert named == GENES[:6]
    assert verdict_on(release.drop(columns=named)).verdict != "leak"


def test_removing_identifiers_or_hidden_records_removes_the_leak():
    names = [f"MRN{number}" for number in np.random.default_rng(0).choice(10**7, 120, replace=False)]
    real = REAL.assign(patient_id=names)
    for extra in (pd.DataFrame({"patient_id": names}), REAL[GENES].add_prefix("source of ")):
        assert verdict_on(FRESH.join(extra), real).leak_kind == "records"
    assert verdict_on(FRESH, real).verdict == "no_leak_found"


@pytest.mark.parametrize(
    "touched_up",
    [RESAMPLED.round(0), with_genes(RESAMPLED, RESAMPLED[GENES] + 0.3 * noise(1, 120)), RESAMPLED[20:]],
    ids=["rounded", "noise", "rows dropped"],
)
def test_cosmetics_remove_nothing(touched_up):
    assert verdict_on(touched_up).verdict == "leak"
