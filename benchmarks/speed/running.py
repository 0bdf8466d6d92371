"""Makes tables, and runs timed work in other processes. This one stays small: a child's peak starts from it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

Size = tuple[int, int, int]  # patients, genes and clinical columns
HERE = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Timing:
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def python(arguments: Sequence[object], **environment: str) -> tuple[Timing, str]:
    """Runs Python on this checkout's code, and returns what it printed too."""
    start, command = time.perf_counter(), [sys.executable, "-P", *map(str, arguments)]
    environment = {**os.environ, "PYTHONPATH": str(HERE), **environment}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        child = subprocess.Popen(command, stdout=output, stderr=errors, env=environment)
        _, status, usage = os.wait4(child.pid, 0)
        output.seek(0)
        errors.seek(0)
        if status:
            raise SystemExit(f"{arguments} ended with status {status}.\n{errors.read()}")
        unit = 1 if sys.platform == "darwin" else 1024
        return Timing(time.perf_counter() - start, usage.ru_maxrss * unit / 1e9), output.read()


def job(name: str, *arguments: object) -> Timing:
    """A function of `jobs`, by its own clock."""
    timing, printed = python([Path(__file__).with_name("jobs.py"), name, json.dumps(arguments)])
    return replace(timing, seconds=float(printed.split()[-1]))


def command(files: Sequence[str], *options: str, **environment: str) -> Timing:
    """`cohort-audit assess` on a cohort and its releases. Five in a row are one generator's replicates."""
    real, *releases = files
    named = [f"--synthetic=generator {place // 5}={path}" for place, path in enumerate(releases)]
    arguments = ["assess", "--real", real, *named, *options, "--out", f"{real}.json"]
    return python(["-c", "from privacy_core.cli import main; main()", *arguments], **environment)[0]


def tables(folder: Path, size: Size, names: Sequence[str], suffix: str = ".pkl") -> list[str]:
    """The files of these draws, made if they are not in `folder` yet."""
    paths = [folder / "x".join(map(str, size)) / f"{name}{suffix}" for name in names]
    paths[0].parent.mkdir(exist_ok=True)
    if absent := [path for path in paths if not path.exists()]:
        python(["-m", "benchmarks.speed.cohorts", *size, *absent])
    return list(map(str, paths))
