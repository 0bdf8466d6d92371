"""Small tables for the tests of this package."""

import io

import numpy as np
import pandas as pd

from privacy_core.attacks.file_search.search import FileSearch
from privacy_core.settings import Settings
from privacy_core.study.build import build_study


def cohort(rows=60, genes=60, seed=0, first_id=0):
    rng = np.random.default_rng(seed)
    clinical = pd.DataFrame(
        {
            "patient_id": [f"PT-{first_id + row:04}" for row in range(rows)],
            "sex": rng.choice(["Female", "Male"], rows),
            "age": rng.integers(30, 90, rows).astype(float),
            "relapse": rng.random(rows) < 0.4,
            "diagnosed": (np.datetime64("2015-01-01") + rng.integers(0, 2000, rows)).astype(str),
            "marker": rng.lognormal(1, 0.5, rows),
        }
    )
    values = pd.DataFrame(rng.normal(8, 2, (rows, genes)), columns=[f"ZNF{n}" for n in range(1, genes + 1)])
    return pd.concat([clinical, values], axis=1)


def unnamed(frame):
    return frame.drop(columns="patient_id")


def fresh(rows=60, genes=60, seed=1):
    return unnamed(cohort(rows, genes, seed))


def study_of(real, *releases, holdout=None, clinical=None, **settings):
    named = [("generator", f"release{at}.csv", frame) for at, frame in enumerate(releases)]
    return build_study(
        real, named, holdout=holdout, clinical=clinical, settings=Settings(**settings), searcher=FileSearch
    )


def through_csv(frame, **options):
    return pd.read_csv(io.StringIO(frame.to_csv(index=False, **options)))


def share_equal(one, other):
    return ((one == other) | (np.isnan(one) & np.isnan(other))).mean()


def assert_copy(release):
    np.testing.assert_array_equal(release.table.clinical, release.real.clinical)
    np.testing.assert_array_equal(release.table.genes, release.real.genes)
    assert release.doubts == ()


def column(study, table, name):
    return table.clinical[study.clinical_names.index(name)]


def warned(study, *words):
    return any(all(word in warning for word in words) for warning in study.warnings)


def patients_found(release, kind="identifiers"):
    return int(np.any([reuse.patients for reuse in release.reused if reuse.kind == kind], axis=0).sum())
