"""`python -m benchmarks.speed [PART ...]` prints the figures of docs/performance.md. Run it on an idle machine."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.speed.running import Size, Timing, command, job, python, tables

PANEL, TRANSCRIPTOME, STUDY, BIOBANK = (
    (300, 1_000, 16),
    (311, 40_934, 52),
    (3_000, 4_000, 52),
    (10_000, 20_000, 52),
)
CLASSIC = ("singling_out_univariate", "singling_out_multivariate", "linkability", "inference")
REPEATS = 3
PAIR = ("real", "release")
PARTS = (
    "transcriptome",
    "trials",
    "first_run",
    "first_demo",
    "registry",
    "study",
    "files",
    "releases",
    "dashboard",
    "anonymeter",
    "biobank",
)


def _against(what: str, figure: float, limit: float, *, at_least: bool = False) -> None:
    met = figure >= limit if at_least else figure <= limit
    target = f"target: at {'least' if at_least else 'most'} {limit:.3g}"
    print(f"  {what}: {figure:.3g} ({target}){'' if met else ' MISSED'}", flush=True)


class Parts:
    def __init__(self, folder: Path):
        self.folder = folder

    def _ours(self, size: Size, repeats: int = 1, *, holdout: bool = False, **choices: Any) -> Timing:
        files = tables(self.folder, size, (*PAIR, "holdout") if holdout else PAIR)
        timing, beside = job("ours", files, size[2], choices, repeats), ", with a holdout" if holdout else ""
        print(f"  ours at {size[0]:,} × {size[1] + size[2]:,}{beside}: {timing}", flush=True)
        return timing

    def _cdist(self, size: Size, repeats: int = 1) -> float:
        seconds = job("cdist", tables(self.folder, size, PAIR), size[2], repeats).seconds
        print(f"  cdist: {seconds:.2f} s")
        return seconds

    def compile(self) -> None:
        """Fills the cache of kernels, also with those that only large tables need."""
        files = tables(self.folder, (400, 2_400, 16), (*PAIR, "holdout"))
        job("ours", files, 16, {"predicates": 10, "widths": [2], "proportions": [1]}, 1)

    def transcriptome(self) -> None:
        """311 × 40,934 genes, in memory"""
        cdist = self._cdist(TRANSCRIPTOME, REPEATS)
        _against("four attacks, in cdists", self._ours(TRANSCRIPTOME, attacks=CLASSIC).seconds / cdist, 2)
        for holdout in (False, True):
            _against(
                "every attack, in cdists",
                self._ours(TRANSCRIPTOME, REPEATS, holdout=holdout).seconds / cdist,
                4,
            )

    def trials(self) -> None:
        """Five trials at 311 × 40,934, beside one release with a holdout"""
        one = self._ours(TRANSCRIPTOME, holdout=True)
        five = job("in_trials", tables(self.folder, TRANSCRIPTOME, PAIR), TRANSCRIPTOME[2])
        print(f"  with five trials: {five}")
        _against("times as long", five.seconds / one.seconds, 4)
        _against("times the memory", five.gigabytes / one.gigabytes, 1.5)

    def first_run(self) -> None:
        """The command on 100 patients × 300 genes with a holdout: with no kernel compiled, and again"""
        *files, holdout = tables(self.folder, (100, 300, 16), (*PAIR, "holdout"), ".csv")
        cache = tempfile.mkdtemp(dir=self.folder)
        first, second = (command(files, "--holdout", holdout, NUMBA_CACHE_DIR=cache) for _ in range(2))
        print(f"  first {first}; second {second}")
        _against("times the second", first.seconds / second.seconds, 2)

    def first_demo(self) -> None:
        """The demo, clicked as soon as a new server shows it: with no kernel compiled, and after a restart"""
        cache, demo = tempfile.mkdtemp(dir=self.folder), ["-m", "benchmarks.speed.dashboard", "demo"]
        (first, again), (second, _) = (
            map(float, python(demo, NUMBA_CACHE_DIR=cache)[1].split()) for _ in range(2)
        )
        print(f"  first {first:.2f} s; after a restart {second:.2f} s; again without one {again:.2f} s")
        _against("times that after a restart", first / second, 2)
        _against("times that without one", first / again, 2)

    def registry(self) -> None:
        """7 clinical columns, with a holdout of a quarter"""
        known = ("age", "sex", "region")
        small, large = (
            self._ours((size, 0, 7), holdout=True, known_columns=known) for size in (3_000, 30_000)
        )
        _against("GB", large.gigabytes, 1.5)
        _against("ten times the patients, in time", large.seconds / small.seconds, 25)
        _against("ten times the patients, in memory", large.gigabytes / small.gigabytes, 12)

    def study(self) -> None:
        """3,000 × 4,000 genes, and a tenth of the patients"""
        small, cdist = self._ours((300, 4_000, 52)), self._cdist(STUDY)
        for holdout in (False, True):
            large = self._ours(STUDY, holdout=holdout)
            _against("in cdists", large.seconds / cdist, 1.5)
            _against("GB", large.gigabytes, 1.5)
            if not holdout:
                _against("ten times the patients, in memory", large.gigabytes / small.gigabytes, 12)

    def files(self) -> None:
        """The command on two CSV files of 311 × 40,934"""
        files = tables(self.folder, TRANSCRIPTOME, ("real", "release0"), ".csv")
        ours, theirs = command(files), job("read_csv", files)
        print(f"  ours {ours}; pandas.read_csv {theirs}; {Path(files[0]).stat().st_size / 1e6:.0f} MB a file")
        _against("share of pandas' time", ours.seconds / theirs.seconds, 1)
        _against("GB", ours.gigabytes, 1.5)

    def releases(self) -> None:
        """The command on 6 generators × 5 replicates of 311 × 40,934"""
        files = tables(
            self.folder, TRANSCRIPTOME, ("real", *(f"release{each}" for each in range(30))), ".csv"
        )
        ours = command(files)
        print(f"  ours {ours}", flush=True)

    def dashboard(self) -> None:
        """The dashboard at 311 × 40,934, in Chromium"""
        print(python(["-m", "benchmarks.speed.dashboard"])[1])

    def anonymeter(self) -> None:
        """The four classic attacks at 300 × 1,000 genes, beside Anonymeter"""
        ours, theirs = (
            self._ours(PANEL, 7, attacks=CLASSIC),
            job("anonymeter", tables(self.folder, PANEL, PAIR), PANEL[2]),
        )
        print(f"  Anonymeter: {theirs}")
        _against("times faster", theirs.seconds / ours.seconds, 1_000, at_least=True)
        _against("share of its memory", ours.gigabytes / theirs.gigabytes, 0.1)

    def biobank(self) -> None:
        """10,000 × 20,000 genes"""
        ours = self._ours(BIOBANK)
        _against("GB", ours.gigabytes, 8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; all by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as folder:
        parts = Parts(Path(folder))
        parts.compile()
        for part in (getattr(parts, name) for name in arguments.parts or PARTS):
            print(part.__doc__, flush=True)
            part()


if __name__ == "__main__":
    main()
