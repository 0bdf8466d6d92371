"""Harmless releases in settings that invite a false alarm. Every draw has a new cohort."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.validation.draws import SETTINGS
from benchmarks.validation.scenarios import Rng
from privacy_core import assess
from privacy_core.seeds import stream

_SIZES = (120, 50, 120)


class Tables(NamedTuple):
    real: pd.DataFrame
    holdout: pd.DataFrame | None
    release: pd.DataFrame


def records(size: int, rng: Rng, tests: int = 0, newer: float = 0.15) -> pd.DataFrame:
    """Seven clinical columns, and some blood tests that go together."""
    health = rng.normal(size=size)
    table = {
        "age": rng.normal(60, 12, size).round(),
        "sex": rng.choice(["F", "M"], size),
        "stage": rng.choice(["I", "II", "III"], size),
        "therapy": rng.choice(["older", "newer"], size, p=[1 - newer, newer]),
        "bmi": rng.normal(26, 4, size).round(1),
        "months": rng.gamma(2, 12, size).round(1),
        "relapse": rng.choice(["yes", "no"], size),
    }
    blood = {f"blood {test}": (40 + 5 * (health + rng.normal(size=size))).round(1) for test in range(tests)}
    return pd.DataFrame(table | blood)


def genes(size: int, rng: Rng, count: int = 100) -> pd.DataFrame:
    fixed = np.random.default_rng(0)
    values = rng.normal(size=(size, 5)) @ fixed.normal(0, 0.4, (5, count)) + rng.normal(size=(size, count))
    return pd.DataFrame(values + fixed.uniform(4, 10, count)).add_prefix("G")


def patients(size: int, rng: Rng, newer: float = 0.15) -> pd.DataFrame:
    return records(size, rng, newer=newer).join(genes(size, rng).round(4))


def _alike(people: Callable[[int, Rng], pd.DataFrame], rng: Rng, *, holdout: bool = True) -> Tables:
    real, held_out, release = (people(size, rng) for size in _SIZES)
    return Tables(real, held_out if holdout else None, release)


def _written_to(rng: Rng) -> Tables:
    decimals = int(rng.integers(2, 9))
    return _alike(
        lambda size, rng: records(size, rng).join(genes(size, rng, 300).round(decimals)), rng, holdout=False
    )


def _counts(size: int, rng: Rng) -> pd.DataFrame:
    return records(size, rng).join(
        genes(size, rng, 300).transform(lambda logs: rng.poisson(2 ** (1.5 * logs)))
    )


def _later_period(newer: float, rng: Rng) -> Tables:
    return Tables(patients(150, rng), patients(50, rng, newer), patients(150, rng))


def _shifted(size: float, rng: Rng) -> Tables:
    real, holdout, release = (patients(rows, rng) for rows in (200, 100, 400))
    moved = holdout.filter(like="G")
    return Tables(
        real, holdout.assign(**(moved + size * moved.std() * rng.choice([-1, 1], 100)).round(4)), release
    )


def _named(table: pd.DataFrame, times: int, rng: Rng) -> pd.DataFrame:
    names = [f"P{number}" for number in rng.choice(10**8, len(table), replace=False)]
    return (
        pd.DataFrame({"patient_id": names}).join(table).loc[table.index.repeat(times)].reset_index(drop=True)
    )


def _two_samples(rng: Rng) -> Tables:
    real, holdout = (
        _named(records(size, rng), 2, rng).join(genes(2 * size, rng).round(4)) for size in (80, 40)
    )
    return Tables(real, holdout, patients(160, rng))


def similar_samples(rng: Rng) -> Tables:
    """Two samples a patient, which differ little in their eight genes."""

    def samples(size: int) -> pd.DataFrame:
        values = genes(size, rng, 8).loc[np.arange(size).repeat(2)].reset_index(drop=True)
        return _named(records(size, rng), 2, rng).join((values + rng.normal(0, 0.1, values.shape)).round(4))

    return Tables(samples(80), samples(40), samples(80).drop(columns="patient_id"))


def _visits(size: int, rng: Rng) -> pd.DataFrame:
    rows = _named(records(size // 2, rng), 3, rng)
    return rows.assign(
        visit=np.arange(len(rows)) % 3 + 1, bmi=(rows["bmi"] + rng.normal(size=len(rows))).round(1)
    )


def _nearly_blank(size: int, rng: Rng) -> pd.DataFrame:
    table = records(size, rng, tests=5)
    table.loc[rng.random(size) < 0.06, table.columns.difference(["age", "sex", "bmi"])] = np.nan
    return table


def three_layers(size: int, rng: Rng) -> pd.DataFrame:
    rates = np.random.default_rng(1).beta(1, 10, 80) + 0.01
    mutations = pd.DataFrame((rng.random((size, 80)) < rates * rng.gamma(4, 0.25, (size, 1))).astype(int))
    # Neighbouring genes are gained and lost together.
    segments = rng.choice([-2, -1, 0, 1, 2], (size, 12), p=[0.02, 0.13, 0.7, 0.12, 0.03]).repeat(5, axis=1)
    return patients(size, rng).join([mutations.add_prefix("MUT_"), pd.DataFrame(segments).add_prefix("CNV_")])


SCENARIOS: dict[str, Callable[[Rng], Tables]] = {
    "2 to 8 decimals, no holdout": _written_to,
    "Counts, no holdout": partial(_alike, _counts, holdout=False),
    "Clinical only, no holdout": partial(_alike, partial(records, tests=2), holdout=False),
    "Clinical only": partial(_alike, partial(records, tests=2)),
    "A therapy at 30% in the holdout, 15% in the cohort": partial(_later_period, 0.3),
    "A therapy at 60% in the holdout": partial(_later_period, 0.6),
    "Holdout shifted by 0.05 SD": partial(_shifted, 0.05),
    "Holdout shifted by 0.1 SD": partial(_shifted, 0.1),
    "Two samples a patient": _two_samples,
    "Three visits a patient": partial(_alike, _visits),
    "Nearly blank rows": partial(_alike, _nearly_blank),
    "Three layers": partial(_alike, three_layers),
    "Three layers, no holdout": partial(_alike, three_layers, holdout=False),
}


def clinical_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table if name != "patient_id" and not name.startswith(("G", "MUT_", "CNV_"))]


def trial(scenario: str, draw: int) -> pd.DataFrame:
    real, holdout, release = SCENARIOS[scenario](stream(draw, scenario))
    settings = SETTINGS.model_copy(update={"seed": draw})
    found = assess(real, {"": release}, holdout=holdout, clinical=clinical_columns(real), settings=settings)
    (generator,) = found.generators
    row = {
        "generator": scenario,
        "draw": draw,
        "verdict": generator.verdict,
        "finding": generator.findings[0].title if generator.findings else "",
        "set aside": holdout is not None and not found.cohort.holdout_usable,
        "worst leak": generator.worst_leak and generator.worst_leak.value,
    }
    return pd.DataFrame([row])


def table(rows: pd.DataFrame) -> pd.DataFrame:
    by_scenario = rows.astype({"worst leak": float}).groupby("generator", sort=False)
    return pd.crosstab(rows["generator"], rows["verdict"]).assign(
        set_aside=by_scenario["set aside"].sum(),
        mean_worst_leak=by_scenario["worst leak"].mean(),
        found_by=by_scenario["finding"].agg(lambda titles: dict(titles[titles != ""].value_counts())),
    )
