"""`python -m benchmarks.protect PART` prints a table of docs/protect.md."""

import argparse
import json
import logging
import subprocess
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.protect import audit, cohorts
from benchmarks.protect.cohorts import Case
from privacy_core.protect.forecast import SPREAD, expected_usefulness
from privacy_core.protect.ledger import LedgerStore
from privacy_core.protect.records import read_cohort
from privacy_core.protect.release import spend

PANELS, EPSILONS = (20, 158), (1, 3, 10)
MST_BINS = (0, 5, 8, 12)


def _release(case: Case, epsilon: float) -> pd.DataFrame:
    """With a ledger in memory, which leaves the user's own alone."""
    return spend(read_cohort(case.real, case.domain), LedgerStore(), epsilon).table


def _ours(case: Case, epsilon: float) -> float:
    return case.usefulness(_release(case, epsilon))


def _mst(case: Case, epsilon: float, bins: int, python: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        real, domain, out = (Path(folder, name) for name in ("real.csv", "domain.json", "out.csv"))
        case.real[list(case.domain)].to_csv(real, index=False, float_format="%.15g")
        domain.write_text(json.dumps(case.domain), encoding="utf-8")
        command = [
            python,
            "-I",
            Path(__file__).with_name("mst.py"),
            real,
            domain,
            epsilon,
            bins,
            out,
        ]
        subprocess.run([*map(str, command)], check=True)
        return case.usefulness(pd.read_csv(out))


def _summary(values: list[float]) -> str:
    return f"{np.mean(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def usefulness(arguments: argparse.Namespace) -> None:
    for genes in arguments.genes:
        case, random = cohorts.ovarian(arguments.data, genes), np.random.default_rng(0)
        independent = case.real[list(case.domain)].apply(random.permutation)
        print(f"{genes} genes, independent columns: {case.usefulness(independent):.2f}")
        for epsilon in arguments.epsilons:
            print(
                f"{genes} genes, ε = {epsilon:g}: {_summary([_ours(case, epsilon) for _ in range(arguments.draws)])}"
            )


def peer(arguments: argparse.Namespace) -> None:
    for genes, epsilon, bins in product(arguments.genes, arguments.epsilons, arguments.bins):
        case = cohorts.ovarian(arguments.data, genes)
        values = [_mst(case, epsilon, bins, arguments.python) for _ in range(arguments.draws)]
        print(
            f"MST, {genes} genes, ε = {epsilon:g}, {bins or 'private'} bins: {_summary(values)}", flush=True
        )


def forecast(arguments: argparse.Namespace) -> None:
    sizes = list(product((4, 20, 100), (50, 150, 680)))
    cases = [cohorts.simulated(*size) for size in sizes] + [
        cohorts.ovarian(arguments.data, *size) for size in sizes
    ]
    rows = [
        (len(case.real), len(case.domain), epsilon, _ours(case, epsilon))
        for case, epsilon in product(cases, arguments.epsilons)
    ]
    table = pd.DataFrame(rows, columns=["patients", "columns", "ε", "measured"])
    table["expected"] = [expected_usefulness(*row[:3]) for row in rows]
    misses = (table.measured - table.expected).abs()
    print(f"{table.round(2).to_string()}\n{(misses <= SPREAD).sum()} of {len(table)} are within {SPREAD}.")


def worst_case(arguments: argparse.Namespace) -> None:
    for epsilon, share in product(arguments.epsilons, (1, 0.1)):
        print(
            f"ε = {epsilon:g}, noise × {share}: ε ≥ {audit.lower_bound(epsilon, 300, share):.2f}", flush=True
        )


def speed(_arguments: argparse.Namespace) -> None:
    for patients, columns in ((1_000, 200), (30_000, 200), (1_000, 1_000)):
        case = cohorts.simulated(columns - 4, patients)
        start = time.process_time()
        _release(case, 3)
        print(f"{patients:,} patients × {len(case.domain):,} columns: {time.process_time() - start:.1f} s")


def main() -> None:
    parts = {part.__name__: part for part in (usefulness, peer, forecast, worst_case, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument(
        "--data", type=Path, default=Path("../shared/data"), help="the public cohorts' folder"
    )
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--genes", type=int, nargs="+", default=PANELS)
    parser.add_argument("--epsilons", type=float, nargs="+", default=EPSILONS)
    parser.add_argument("--bins", type=int, nargs="+", default=MST_BINS, help="of MST; 0 for private ones")
    parser.add_argument("--python", type=Path, help="of an environment with dpmm, for `peer`")
    arguments = parser.parse_args()
    if arguments.part == "peer" and not arguments.python:
        parser.error("peer needs --python")
    logging.getLogger("privacy_core").setLevel(logging.ERROR)
    parts[arguments.part](arguments)


if __name__ == "__main__":
    main()
