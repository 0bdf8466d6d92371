"""Lets a library open a file in another process first, to see how much memory that takes.

A workbook or a Stata file can repeat one long text in every cell, or hold one cell in a sheet's far corner.
The libraries lay all of it out at once, and nothing can stop them from within.
"""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

from privacy_core.errors import InputError
from privacy_core.memory import free_bytes, in_words
from privacy_core.tables import limits

# A full workbook takes up to 25 times its size.
_MOST_GROWTH = 60
_ALWAYS_ALLOWED_BYTES = 25 * 10**7
_SECONDS_BETWEEN_LOOKS = 0.005
# A damaged file is left for the real reading to report. A crash must not put the file's cells on the disk.
_SCRIPT = """
import contextlib, io, sys
with contextlib.suppress(ImportError):
    import resource
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
stream = io.BytesIO(sys.stdin.buffer.read())
with contextlib.suppress(Exception):
    exec(sys.argv[1])
"""


def try_opening(name: str, content: bytes, statements: str, way_out: str) -> None:
    """Runs `statements` on the content as `stream`. Raises InputError if they take too much memory."""
    allowed = _ALWAYS_ALLOWED_BYTES + _MOST_GROWTH * len(content)
    free = free_bytes()
    most, peak = min(allowed, free // 2), 0
    command = [sys.executable, "-P", "-c", _SCRIPT, statements]
    quiet = subprocess.DEVNULL
    with psutil.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet) as trial:
        with suppress(OSError, psutil.Error):  # it has ended
            trial.stdin.write(content)
            trial.stdin.close()
            while trial.poll() is None and (peak := max(peak, trial.memory_info().rss)) <= most:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        if peak > most:
            trial.kill()
    if trial.returncode or peak > most:
        raise InputError(
            f"{name} takes more than {in_words(most)} of memory to open, the limit for a file of its size "
            f"where {in_words(free)} is free. {way_out}"
        )
    # The library's copy, and the table made of it.
    limits.check_memory(name, 2 * peak)
