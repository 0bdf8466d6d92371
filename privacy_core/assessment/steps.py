"""Runs an assessment's steps: reports progress, and keeps one step's fault from ending the run."""

import logging
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from privacy_core.errors import Cancelled, InputError
from privacy_core.parallel import beating

Progress = Callable[[float, str], None]

logger = logging.getLogger("privacy_core")


def no_progress(share: float, doing: str) -> None:
    """For callers that show none."""


def once_a_step(show: Callable[[str], None]) -> Progress:
    """A progress callback that passes `show` a line whenever the step changes."""
    last = ""

    def progress(share: float, doing: str) -> None:
        nonlocal last
        if doing != last:
            last = doing
            show(f"{share:4.0%} {doing}")

    return progress


def as_progress(progress: bool | Progress) -> Progress:
    """True prints each step to standard error."""
    if progress is True:
        return once_a_step(lambda line: print(line, file=sys.stderr))
    return progress or no_progress


class Steps:
    def __init__(self, progress: Progress, expected: int):
        self._progress, self._expected, self._done = progress, expected, 0

    @contextmanager
    def step(self, doing: str, failures: list[str]) -> Iterator[None]:
        """A fault inside skips the rest of the block, and is described in `failures`."""

        def report() -> None:
            self._progress(min(self._done / self._expected, 0.99), doing)

        logger.info("%s", doing)
        report()
        try:
            with beating(report):
                yield
        except (Cancelled, InputError):
            raise
        except Exception as fault:
            cause = (
                "the machine ran out of memory" if isinstance(fault, MemoryError) else type(fault).__name__
            )
            failures.append(f"“{doing}” failed ({cause}).")
            # Where it happened, but not the fault's message, which may quote a patient's value.
            logger.debug("%s\n%s", failures[-1], "".join(traceback.format_tb(fault.__traceback__)))
        self._done += 1
