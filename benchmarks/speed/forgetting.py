"""The real server's resident memory over ten cycles of load, run and forget.

python -m benchmarks.speed.forgetting
"""

import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.speed.cohorts import simulate, write_csv
from privacy_core.settings import QUICK
from tests.browser.driver import Visitor, launch_chromium, serving

CYCLES, GENES, CLINICAL_COLUMNS = 10, 8_000, 20
ROWS = {"real": 311, "fresh": 311, "holdout": 78}
SETTLING = 4  # seconds after Forget
MOST_GROWTH = 10  # megabytes, from the first half of the cycles to the second


def resident_after_each_cycle(visitor: Visitor, files: list[list[Path]]) -> list[float]:
    """Prints and returns megabytes."""
    server, after = psutil.Process(visitor.server.pid), []
    print(f"{'cycle':>5}{'with results':>14}{'forgotten':>11}")
    for cycle in range(1, CYCLES + 1):
        visitor.load(*files).set(**QUICK, anonymeter="off").run().go("Report")
        loaded = server.memory_info().rss / 1e6
        visitor.forget().sees("Run the demo")
        time.sleep(SETTLING)
        after.append(server.memory_info().rss / 1e6)
        print(f"{cycle:>5}{loaded:>14.0f}{after[-1]:>11.0f}", flush=True)
    return after


def main() -> bool:
    """Returns whether the server kept its size."""
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        files = [
            [write_csv(folder / f"{table}.csv", simulate(rows, GENES, CLINICAL_COLUMNS, table), GENES)]
            for table, rows in ROWS.items()
        ]
        with serving(folder) as server:
            after = resident_after_each_cycle(Visitor(launch_chromium(playwright), server), files)
    return max(after[CYCLES // 2 :]) - max(after[: CYCLES // 2]) <= MOST_GROWTH


if __name__ == "__main__":
    sys.exit(not main())
