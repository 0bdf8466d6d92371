"""Which copy checks and membership methods fire on each leak. A case that only one of them finds needs that one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.validation import adversaries, pipelines, zoo
from benchmarks.validation.awkward import clinical_columns
from benchmarks.validation.draws import SETTINGS
from privacy_core import examine, read_table
from privacy_core.attacks.inputs.cohort import cohort_of, usable_columns
from privacy_core.attacks.inputs.encounter import Encounter
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.registry import COPY_CHECKS, METHODS
from privacy_core.attacks.runner import check_copies

# The cohort, its holdout, the replicates and the clinical columns.
Case = tuple[pd.DataFrame, pd.DataFrame | None, list[pd.DataFrame], list[str] | None]


def cases(shared: Path) -> dict[str, Callable[[int], Case]]:
    """Each is made from a seed."""

    def simulated(make: Callable[[int], tuple], seed: int) -> Case:
        real, holdout, release = make(seed)
        return real, holdout, [release], clinical_columns(real)

    def public(path: Path, _: int) -> Case:
        real, holdout = (read_table(path.parents[1] / name) for name in ("real.csv", "holdout.csv"))
        return real, holdout, [read_table(path)], None

    folder = shared / "leaks"
    found: dict[str, Callable[[int], Case]] = {}
    for script in (zoo.load(folder, name) for name in ("zoo", "disclosure") if folder.is_dir()):
        found |= {name: partial(script["make"], name) for name in script["CASES"]}
    for name, (leaks, _) in pipelines.cases(folder).items():
        if leaks:
            found[name] = partial(simulated, partial(pipelines.tables, folder, name))
    found |= {name: partial(simulated, partial(adversaries.tables, name)) for name in adversaries.ADVERSARIES}
    for path in sorted(shared.glob("data/*/releases/*.csv")):
        found[f"{path.parents[1].name} {path.stem}"] = partial(public, path)
    return found


def trial(shared: Path, case: str, seed: int) -> pd.DataFrame:
    """A row for each check and method. The verdict tells only the first check of several, so each is run again."""
    real, holdout, releases, clinical = cases(shared)[case](seed)
    settings = SETTINGS.model_copy(update={"seed": seed, "attacks": ("membership",)})
    run = examine(real, {"": releases}, holdout=holdout, clinical=clinical, settings=settings)
    (generator,), release = run.assessment.generators, run.study.releases[0]
    cohort = cohort_of(run.study, settings, release.real, None, usable_columns(release.real, release.table))
    encounter = Encounter(Pool(cohort, release.table), release=release)
    established = {each.method for each in (*generator.results, *generator.stacked) if each.established}
    rows = [("method", name, name in established) for name in METHODS] + [
        ("check", name, any(each.patients.any() for each in check_copies(encounter, name).values()))
        for name in COPY_CHECKS
    ]
    return pd.DataFrame(rows, columns=["kind", "name", "fired"]).assign(case=case, seed=seed)


def table(rows: pd.DataFrame) -> pd.DataFrame:
    """For each check and method: on how many releases it fires, and the cases that no other of its kind finds."""
    alone = rows["fired"] & (rows.groupby(["kind", "case", "seed"])["fired"].transform("sum") == 1)
    by_name = rows.assign(alone=rows["case"].where(alone)).groupby(["kind", "name"], sort=False)
    return by_name.agg(
        fires=("fired", "sum"), alone=("alone", lambda names: ", ".join(names.dropna().unique()))
    )
