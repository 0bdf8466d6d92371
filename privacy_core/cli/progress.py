"""Prints a command's steps and the package's warnings as they come."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from privacy_core.assessment.steps import Progress, logger, once_a_step
from privacy_core.cli.terminal import complain


class _WarningPrinter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(f"Warning: {record.getMessage()}")


@contextmanager
def reporting() -> Iterator[Progress]:
    """Prints the package's warnings, and gives a progress callback that prints each step once."""
    handler = _WarningPrinter(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield once_a_step(complain)
    finally:
        logger.removeHandler(handler)
