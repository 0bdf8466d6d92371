"""`python -m benchmarks.validation` prints the tables of docs/validation.md."""

import argparse
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.validation import (
    ablation,
    adversaries,
    agreement,
    awkward,
    disclosure,
    draws,
    pipelines,
    public,
    summaries,
    trials,
    zoo,
)
from benchmarks.validation.scenarios import POPULATIONS


def _each(draw: Callable[..., pd.DataFrame], *choices: Iterable[Any]) -> pd.DataFrame:
    with ProcessPoolExecutor() as pool:
        return pd.concat(pool.map(draw, *zip(*product(*choices), strict=True)), ignore_index=True)


def _show(title: str, table: pd.DataFrame) -> None:
    print(f"\n## {title}\n\n{table.round(3).to_string()}", flush=True)


def _share(seeds: range, one_in: int) -> range:
    return seeds[: max(len(seeds) // one_in, 1)]


def _zoo(seeds: range, shared: Path) -> None:
    folder = shared / "leaks"
    if not (folder / "zoo.py").is_file():
        print(f"\nSkipped the zoo: it is not in {folder}.")
        return
    rows = _each(zoo.trial, [folder], zoo.load(folder)["CASES"], zoo.HOLDOUTS, _share(seeds, 10))
    _show(f"The zoo's leaks, in {len(_share(seeds, 10))} seeds", zoo.leaks(rows))
    _show("Their twins", zoo.twins(rows))


def _disclosure(seeds: range, shared: Path) -> None:
    folder = shared / "leaks"
    if not (folder / "disclosure.py").is_file():
        print(f"\nSkipped disclosure: it is not in {folder}.")
        return
    rows = _each(disclosure.trial, [folder], zoo.load(folder, "disclosure")["CASES"], _share(seeds, 10))
    _show(f"Completion, in {len(_share(seeds, 10))} seeds", disclosure.table(rows))


def _pipelines(seeds: range, shared: Path) -> None:
    folder = shared / "leaks"
    rows = _each(pipelines.trial, [folder], pipelines.cases(folder), _share(seeds, 10))
    _show(f"Ordinary pipelines, in {len(_share(seeds, 10))} seeds", pipelines.table(rows))


def _ablation(seeds: range, shared: Path) -> None:
    rows = _each(ablation.trial, [shared], ablation.cases(shared), _share(seeds, 100))
    _show(f"What finds each leak, in {len(_share(seeds, 100))} seeds", ablation.table(rows))


def _trials(seeds: range, shared: Path) -> None:
    folder, some = shared / "leaks", _share(seeds, 10)
    rows = [
        _each(trials.simulated, trials.HARMLESS, _share(seeds, 5)),
        _each(trials.simulated, trials.CARELESS, some),
    ]
    if (folder / "disclosure.py").is_file():
        cases = [*trials.COPYING_NOTHING, *zoo.load(folder, "disclosure")["CASES"]]
        rows.append(_each(trials.leaking, [folder], cases, some))
    _show("Trial runs, without a holdout", trials.table(pd.concat(rows, ignore_index=True)))


def _awkward(seeds: range, _: Path) -> None:
    _show(
        f"Awkward settings: verdicts in {len(seeds)} draws",
        awkward.table(_each(awkward.trial, awkward.SCENARIOS, seeds)),
    )


def _adversaries(seeds: range, _: Path) -> None:
    rows = _each(adversaries.trial, adversaries.ADVERSARIES, _share(seeds, 10))
    _show("Generators written to slip past", pd.crosstab(rows["generator"], [rows["verdict"], rows["kind"]]))


def _harmless(seeds: range, _: Path) -> None:
    harmless = _each(draws.no_leak, POPULATIONS, draws.HOLDOUTS, seeds)
    verdicts = summaries.verdicts(harmless, ["population", "holdout"])
    _show(f"No leak: verdicts in {len(seeds)} draws, by size of holdout", verdicts.unstack("holdout"))
    _show("No leak: intervals of the excess", summaries.intervals(harmless, leak=False))
    _show("No leak: share of holdouts set aside", summaries.set_aside(harmless, ["population", "holdout"]))


def _planted(seeds: range, _: Path) -> None:
    leaking = _each(draws.planted_chance, draws.HOLDOUTS, seeds)
    _show("Each patient copied with chance 0.3: intervals", summaries.intervals(leaking, leak=True))
    planted = _each(draws.planted_shares, draws.HOLDOUTS, _share(seeds, 5))
    _show(
        f"Planted rows: leaks in {len(_share(seeds, 5))} draws",
        summaries.verdicts(planted, ["holdout"])["leak"].unstack(0),
    )
    _show("Planted exact rows: mean excess", summaries.recovered_shares(planted))


def _agreement(seeds: range, _: Path) -> None:
    _show("Beside Anonymeter on clean tables", agreement.table(_each(agreement.compared, _share(seeds, 10))))


def _public(_: range, shared: Path) -> None:
    for name in ("leukemia", "ovarian"):
        if (shared / "data" / name).is_dir():
            _show(name, public.table(public.assessments(shared / "data" / name)))
        else:
            print(f"\nSkipped {name}: it is not in {shared / 'data'}.")


_PARTS = {
    part.__name__[1:]: part
    for part in (
        _zoo,
        _disclosure,
        _trials,
        _pipelines,
        _adversaries,
        _ablation,
        _awkward,
        _harmless,
        _planted,
        _agreement,
        _public,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(_PARTS)}; by default all")
    parser.add_argument("--draws", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument(
        "--shared", type=Path, default=Path("../shared"), help="the folder with data/ and leaks/"
    )
    arguments = parser.parse_args()
    for name in arguments.parts or _PARTS:
        _PARTS[name](range(arguments.first_seed, arguments.first_seed + arguments.draws), arguments.shared)


if __name__ == "__main__":
    main()
