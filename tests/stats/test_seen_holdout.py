"""A holdout that was cut after training must never clear a release."""

import numpy as np
import pandas as pd
import pytest

from privacy_core import Settings, assess
from tests.attacks.stage import SMALL, judged
from tests.attacks.test_completion import gaussian, people

SEEN = "seems to have seen the holdout"
REAL, HOLDOUT = people(100, 0), people(60, 1)
EVERYONE = pd.concat([REAL, HOLDOUT], ignore_index=True)


def resampled(table):
    rng = np.random.default_rng(0)
    return table.apply(lambda column: rng.choice(column, len(column)))


def around_the_means(table, rows=600):
    noise = np.random.default_rng(0).normal(size=(rows, table.shape[1]))
    return (
        (table.mean().to_numpy() + pd.DataFrame(noise, columns=table.columns))
        .round(4)
        .assign(relapse=noise[:, -1] > 0)
        .astype({"relapse": int})
    )


@pytest.mark.parametrize(
    ("make", "kind"), [(resampled, "membership"), (lambda table: gaussian(table, 200), "attributes")]
)
def test_what_shows_without_a_holdout_shows_with_one_that_was_seen(make, kind):
    generator = judged(REAL, make(EVERYONE), HOLDOUT)
    assert (generator.leak_kind, generator.reference_kind) == (kind, "peer")
    assert SEEN in generator.summary and generator.risks[kind].high == 1


def test_means_that_are_everyones_bar_a_clearance():
    generator = judged(REAL, around_the_means(EVERYONE), HOLDOUT)
    assert generator.verdict == "inconclusive" and SEEN in generator.summary
    assert generator.risks.membership is None


def test_so_do_correlations_where_standardising_hides_the_means():
    everyone = people(500, 0).iloc[:, -61:]
    tables = everyone[:350], gaussian(everyone, 1500), everyone[350:]
    generator = judged(*(standardised(each) for each in tables))
    assert generator.verdict == "inconclusive" and SEEN in generator.summary


def standardised(table):
    genes = table.filter(like="G")
    return table.assign(**((genes - genes.mean()) / genes.std()).round(4))


def test_standardising_alone_explains_equal_means():
    everyone = standardised(EVERYONE)
    assert judged(everyone[:100], standardised(people(150, 5)), everyone[100:]).verdict == "no_leak_found"


def test_only_the_generator_that_saw_it_loses_the_holdout():
    releases = {"late": resampled(EVERYONE), "early": around_the_means(REAL), "fresh": people(100, 5)}
    found = assess(REAL, releases, holdout=HOLDOUT, clinical=["relapse"], settings=Settings(**SMALL))
    assert [(each.verdict, each.reference_kind) for each in found.generators] == [
        ("leak", "peer"),
        ("leak", "holdout"),
        ("no_leak_found", "holdout"),
    ]
    assert found.cohort.holdout_usable and [each[:5] for each in found.warnings if SEEN in each] == ["late:"]
