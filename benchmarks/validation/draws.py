"""One simulated study at a time, through the public `assess`, as rows for the summaries."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from benchmarks.validation import scenarios
from benchmarks.validation.scenarios import CLINICAL, PATIENTS, POPULATIONS
from privacy_core import Settings, assess
from privacy_core.seeds import stream

HOLDOUTS = (20, 100, 0)
SHARES = (0.1, 0.25, 0.5, 1.0)

# Every configuration of the full protocol, so that Holm's family is whole, with a tenth of the predicates.
SETTINGS = Settings(
    predicates=1_000,
    max_attempts=20_000,
    gene_counts=False,
    remeasure_noise=0,
    fidelity=False,
    privacy_models=False,
)


def no_leak(population: str, holdout: int, draw: int) -> pd.DataFrame:
    rng, people = stream(draw, "no leak", population, holdout), POPULATIONS[population]
    real, held_out = people(PATIENTS, rng), people(holdout, rng) if holdout else None
    rows = _rows(real, scenarios.harmless_releases(people, rng), held_out, draw)
    return rows.assign(population=population, holdout=holdout)


def planted_shares(holdout: int, draw: int) -> pd.DataFrame:
    """Releases in which a fixed share of the rows are real patients."""
    rng, people = stream(draw, "planted", holdout), scenarios.expression
    real, held_out = people(PATIENTS, rng), people(holdout, rng) if holdout else None
    releases = {
        f"{share:.0%}, {manner}": scenarios.planted(
            real, people, rng.permutation(PATIENTS) < share * PATIENTS, noise, rng
        )
        for share in SHARES
        for manner, noise in (("exact", 0.0), ("noisy", 0.3))
    }
    return _rows(real, releases, held_out, draw).assign(holdout=holdout)


def planted_chance(holdout: int, draw: int) -> pd.DataFrame:
    """A generator that copies each patient with chance 0.3: the doubt that an interval over patients is about."""
    rng, people = stream(draw, "chance", holdout), scenarios.expression
    real, held_out = people(PATIENTS, rng), people(holdout, rng) if holdout else None
    release = scenarios.planted(real, people, rng.random(PATIENTS) < 0.3, 0.0, rng)
    return _rows(real, {"copies 30%": release}, held_out, draw).assign(
        population="expression", holdout=holdout
    )


def _rows(
    real: pd.DataFrame, releases: Mapping[str, pd.DataFrame], holdout: pd.DataFrame | None, draw: int
) -> pd.DataFrame:
    known = ("age", "sex", "subtype") if real.shape[1] == len(CLINICAL) else ()
    settings = SETTINGS.model_copy(update={"seed": draw, "known_columns": known})
    assessment = assess(real, releases, holdout=holdout, clinical=CLINICAL, settings=settings)
    rows = assessment.to_frame()
    findings = {each.name: each.findings[0].kind if each.findings else "" for each in assessment.generators}
    rows["finding"] = rows["generator"].map(findings)
    rows["configuration"] = rows[["proportion", "width", "secret", "method"]].map(str).agg(" ".join, axis=1)
    # The excess before it is kept within 0 and 1, whose mean and spread are the truth to compare with.
    compared = rows["matched_success"].fillna(rows["success"])
    halved = (rows["reference_kind"] == "peer") & rows["attack"].str.startswith("singling")
    rows["gain"] = (compared - rows["reference"]) * np.where(halved, 2, 1)
    kept = [
        "generator",
        "verdict",
        "reference_kind",
        "finding",
        "attack",
        "method",
        "proportion",
        "configuration",
    ]
    return rows[[*kept, "gain", "reference", "excess", "excess_low", "excess_high", "established"]].assign(
        draw=draw
    )
