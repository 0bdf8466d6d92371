"""Whether Anonymeter is here, and all that we rely on beyond its public interface: its log, and how it draws."""

import logging
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import numpy as np

_LOCK = threading.Lock()
_DRAWS_A_BEAT = 2_000


def why_absent() -> str | None:
    """Why Anonymeter cannot run, and the way out; None if it can. It is a dependency only where it installs."""
    if find_spec("anonymeter"):
        return None
    if sys.version_info >= (3, 13):
        return (
            f"It cannot be installed on Python 3.{sys.version_info.minor}, because it needs an older NumPy. "
            "No verdict depends on it. For its second opinion, install Cohort Audit on Python 3.11 or 3.12."
        )
    return "It is not installed. No verdict depends on it. For its second opinion, install anonymeter 1.1.0."


class Shortfall(logging.Handler):
    """Anonymeter tells only its log how many predicates it made, when they are fewer than asked for."""

    made: int | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if found := re.search(r"could generate only (\d+)", record.getMessage()):
            self.made = int(found[1])


class Draws(np.random.Generator):
    """The random generator handed to Anonymeter, and our only foothold in a run that can take minutes.

    It sorts before it draws, because the candidates come from polars in an order that varies by run.
    """

    def __init__(self, seed: int, beat: Callable[[], None]) -> None:
        super().__init__(np.random.PCG64(seed))
        self.beat, self.draws = beat, 0

    def shuffle(self, x: Any, axis: int = 0) -> None:
        x.sort(key=lambda predicate: predicate.meta.serialize())
        super().shuffle(x, axis)

    def choice(self, a: Any, size: Any = None, **options: Any) -> Any:  # type: ignore[override]
        self.draws += 1
        if self.draws % _DRAWS_A_BEAT == 0:
            self.beat()
        if size is None and not callable(a[0]):  # a column's values, rather than columns or operators
            a = sorted(a, key=lambda value: (value is None, value))
        return super().choice(a, size, **options)


@contextmanager
def contained(seed: int) -> Iterator[Shortfall]:
    """Seeds NumPy's global generator, which Anonymeter samples from, and keeps its warnings and log in."""
    logger, shortfall = logging.getLogger("anonymeter"), Shortfall()
    with _LOCK, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="anonymeter")
        state, level, disabled = np.random.get_state(), logger.level, logger.manager.disable  # noqa: NPY002
        handlers, propagate = logger.handlers, logger.propagate
        np.random.seed(seed % 2**32)  # noqa: NPY002
        logging.disable(min(disabled, logging.INFO))
        logger.setLevel(logging.WARNING)
        logger.handlers, logger.propagate = [shortfall], False
        try:
            yield shortfall
        finally:
            logger.handlers, logger.propagate = handlers, propagate
            logger.setLevel(level)
            logging.disable(disabled)
            np.random.set_state(state)  # noqa: NPY002
