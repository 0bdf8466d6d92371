"""Long work, done off the page's thread and queued across all visitors."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from privacy_core.errors import Cancelled, InputError
from privacy_core.memory import free_bytes, in_words, reserving_memory

# Names of jobs. A page may give its own job any other.
ASSESSMENT, SECOND_OPINION, WARM_UP = "assessment", "second_opinion", "warm_up"

_LAST_RESERVE = 200e6  # bytes
_MEMORY_CHECK_SECONDS = 0.1  # a check reads several files, and small runs report hundreds of times a second

_log = logging.getLogger("privacy_core.dashboard")
# Anonymeter can take hours, so it has a queue of its own and holds up nobody's assessment.
_assessments: list["Job"] = []
_second_opinions: list["Job"] = []
_queue_moved = threading.Condition()


def any_queued() -> bool:
    """Whether a job that an assessment would have to wait for is running."""
    return bool(_assessments)


def stopping() -> list[threading.Thread]:
    """The threads of cancelled jobs that still hold their turn, and so their memory."""
    with _queue_moved:
        return [job.thread for job in (*_assessments, *_second_opinions) if job.cancelled]


class Job:
    """Once its `thread` is started, calls `work(job)`, which does its heavy parts inside `job.turn()`."""

    def __init__(self, work: Callable[["Job"], object], name: str) -> None:
        self.name = name
        self._queue = _second_opinions if name == SECOND_OPINION else _assessments
        self.fraction = 0.0
        self.message = "Starting"
        self.error: str | None = None
        self.cancelled = False
        self._finished = False
        self._next_memory_check = 0.0
        self.thread = threading.Thread(target=self._run, args=(work,), daemon=True)

    def cancel(self) -> None:
        """Takes effect for the visitor at once; the work stops at its next report of progress."""
        with _queue_moved:
            self.cancelled = self.cancelled or not self._finished
            _queue_moved.notify_all()

    @property
    def ahead(self) -> list[str]:
        """The names of the jobs that stand before this one."""
        with _queue_moved:
            queue = self._queue
            return [job.name for job in queue[: queue.index(self)]] if self in queue else []

    @property
    def active(self) -> bool:
        return not (self.cancelled or self._finished)

    def report(self, fraction: float, message: str) -> None:
        """The progress callback to give the core. Raises Cancelled, or InputError if memory is running out."""
        if self.cancelled:
            raise Cancelled
        if time.monotonic() >= self._next_memory_check:
            self._check_memory()
        self.fraction, self.message = min(max(fraction, 0.0), 1.0), message

    def _check_memory(self) -> None:
        """An estimate can be wrong, and others upload meanwhile. The system would end every visitor's server."""
        if (free := free_bytes()) < _LAST_RESERVE:
            raise InputError(
                f"Only {in_words(free)} of the server's memory was left. Your files are still loaded: assess "
                "fewer releases or columns at a time, or try again later."
            )
        self._next_memory_check = time.monotonic() + _MEMORY_CHECK_SECONDS

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Waits for those who asked earlier, so that only one run holds working memory."""
        try:
            with _queue_moved:
                self._queue.append(self)
                _queue_moved.wait_for(lambda: self.cancelled or self._queue[0] is self)
            self.report(0.0, "Starting")
            with reserving_memory():
                yield
        finally:
            with _queue_moved:
                self._queue.remove(self)
                _queue_moved.notify_all()

    def _run(self, work: Callable[["Job"], object]) -> None:
        try:
            work(self)
        except Cancelled:
            pass
        except InputError as error:
            self.error = str(error)
        except MemoryError:
            self.error = "This machine ran out of memory. Assess fewer releases at a time."
        except Exception as error:
            # Only an InputError's message is known to hold no patient's value.
            _log.exception("The run failed")
            self.error = (
                f"Cohort Audit met a fault of its own ({type(error).__name__}). Your files are still loaded, "
                "and the server's log shows where it happened."
            )
        finally:
            self._finished = True
