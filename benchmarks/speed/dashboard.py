"""Times a steward's clicks on the real server, in Chromium, with a whole transcriptome loaded."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import expect, sync_playwright

from benchmarks.speed.cohorts import simulate, write_csv
from tests.browser.driver import Visitor, launch_chromium, serving

PATIENTS, HELD_OUT, GENES, CLINICAL_COLUMNS = 311, 78, 40_934, 52
CLICK, CANCEL, DEMO = 1.0, 2.0, 10.0  # targets, in seconds
RESULT_PAGES = ("Results", "Compare", "Patients", "Privacy models", "Report")


def write_files(folder: Path) -> dict[str, list[Path]]:
    """By the key of the uploader that takes them."""
    real, holdout, fresh = (
        simulate(size, GENES, CLINICAL_COLUMNS, name)
        for size, name in ((PATIENTS, "real"), (HELD_OUT, "holdout"), (PATIENTS, "fresh"))
    )
    genes = real.iloc[:, -GENES:]
    noisy = real.iloc[:, :-GENES].join(genes + np.random.default_rng(0).normal(0, 0.1, genes.shape))
    for prefix, table in (("P", real), ("H", holdout)):
        table.insert(0, "patient_id", [f"{prefix}{row:04}" for row in range(len(table))])
    tables = {
        "cohort": {"real": real},
        "holdout": {"holdout": holdout},
        "release": {"fresh": fresh, "noisy": noisy},
    }
    return {
        key: [write_csv(folder / f"{name}.csv", table, GENES) for name, table in named.items()]
        for key, named in tables.items()
    }


class Stopwatch:
    """Prints the time from a click until its answer is drawn, and the server's CPU time meanwhile."""

    def __init__(self, visitor: Visitor) -> None:
        self.visitor = visitor
        self.met: list[bool] = []
        print(f"{'':<58}{'seconds':>8}{'server CPU':>12}{'target':>8}")

    def __call__(self, what: str, act: Callable[[], object], target: float | None = CLICK) -> None:
        start, spent = time.perf_counter(), self._server_cpu()
        if target == CLICK:
            self.visitor.answer(act)
        else:  # the longer acts wait for their own outcome
            act()
        seconds = time.perf_counter() - start
        against = f"{target:>8g}{'  missed' if seconds > target else ''}" if target else ""
        print(f"{what:<58}{seconds:>8.2f}{self._server_cpu() - spent:>12.2f}{against}", flush=True)
        self.met += [seconds <= target] if target else []

    def _server_cpu(self) -> float:
        stat = Path(f"/proc/{self.visitor.server.pid}/stat")
        if not stat.exists():
            return float("nan")
        user, system = stat.read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def time_demo(visitor: Visitor, timed: Stopwatch) -> None:
    visitor.run_demo().forget()  # waits for the kernels to compile
    visitor.sees("Run the demo")
    timed(
        "Home: Run the demo, until its results",
        lambda: visitor.click("Run the demo").wait_for_results(),
        DEMO,
    )
    visitor.click("Cancel")


def time_data(visitor: Visitor, timed: Stopwatch, files: dict[str, list[Path]]) -> None:
    visitor.go("Data")
    for key, paths in files.items():
        timed(f"Data: load the {key} ({len(paths)} CSV)", partial(visitor.upload, key, *paths), None)
    timed("Data: Details", visitor.button("Details").first.click)
    timed("Data: close the details", visitor.button("Done").click)
    timed("Data: rename a generator", partial(visitor.enter, "Generator of fresh csv", "Fresh"))
    visitor.unfold("Why a holdout helps")
    held = visitor.main.get_by_role("slider", name="Patients to hold out")
    timed("Data: change the number to hold out", partial(held.press, "ArrowRight"))


def time_columns(visitor: Visitor, timed: Stopwatch) -> None:
    timed("Columns: open", partial(visitor.go, "Columns"))
    timed(
        "Columns: list the genes", visitor.main.get_by_role("radio", name="Transcriptomic", exact=True).click
    )
    timed("Columns: find a column", partial(visitor.enter, "Find a column", "ER"))
    visitor.unfold("Change many columns")
    timed("Columns: pick a range", partial(visitor.enter, "From the column", "finding_37"))
    visitor.button("Apply").scroll_into_view_if_needed()
    visitor.page.wait_for_timeout(500)  # a list that opens while the page scrolls closes again
    timed("Columns: choose its role", partial(visitor.choose, "New role", "Ignore"))
    timed(f"Columns: apply it to {GENES + 1:,} columns", visitor.button("Apply").click)
    timed("Columns: back to the suggestions", visitor.button("Back to the suggestions").click)


def time_attacks(visitor: Visitor, timed: Stopwatch) -> None:
    timed("Attacks: open", partial(visitor.go, "Attacks"))
    for preset in ("Quick", "Full"):
        timed(f"Attacks: choose {preset}", visitor.main.get_by_text(preset, exact=True).click)
    visitor.click("Run the attacks").sees(".csv:")
    timed("Attacks: Cancel", lambda: visitor.click("Cancel").sees("The run was cancelled"), CANCEL)
    timed("Attacks: run the full preset", visitor.run, None)


def time_results(visitor: Visitor, timed: Stopwatch) -> None:
    for title in RESULT_PAGES[1:]:
        if visitor.page.locator('[class*="st-key-cancel_job"]').count():
            timed(f"{title}: open while Anonymeter runs", partial(visitor.go, title))
    visitor.go("Results").wait_for_job().go("Home")
    for title in RESULT_PAGES:
        timed(f"{title}: open", partial(visitor.go, title))
        expect(visitor.main).not_to_contain_text("met a fault")
        for tab in visitor.main.get_by_role("tab", selected=False).all_inner_texts():
            timed(f"{title}: {tab}", visitor.main.get_by_role("tab", name=tab, exact=True).click)
    for title in ("Home", "Data"):
        timed(f"{title}: open", partial(visitor.go, title))
    timed("Data: remove a file", visitor.button("Remove").last.click)


@contextmanager
def visiting() -> Iterator[Visitor]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        if browser is None:
            raise SystemExit("This benchmark needs Chromium.")
        with serving(Path(folder), watch=False) as server:
            yield Visitor(browser, server)


def demo_twice() -> None:
    """Prints the seconds from the click to the results, on a server that has just started and then again."""
    with visiting() as visitor:
        for _ in range(2):
            visitor.open().sees("Run the demo")
            start = time.perf_counter()
            visitor.click("Run the demo").wait_for_results()
            print(time.perf_counter() - start)
            visitor.forget().sees("Run the demo")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, visiting() as visitor:
        files, timed = write_files(Path(folder)), Stopwatch(visitor)
        time_demo(visitor, timed)
        time_data(visitor, timed, files)
        time_columns(visitor, timed)
        time_attacks(visitor, timed)
        time_results(visitor, timed)
    print(f"{sum(timed.met)} of {len(timed.met)} targets met")


if __name__ == "__main__":
    (demo_twice if sys.argv[1:] == ["demo"] else main)()
