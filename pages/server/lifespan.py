"""What the server does as it starts, and to free the memory of visitors who have left."""

import asyncio
import ctypes
import gc
import logging
import os
import platform
import sys
import threading
import time
import traceback
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import pyarrow
import streamlit as st

from pages.server.demo import demo
from pages.server.jobs import WARM_UP, Job, stopping
from pages.server.streamlit_internals import keep_uploads_in_memory
from pages.server.visitors import close_left_tabs, forget_idle_visitors
from privacy_core.assessment.run import warm_up
from privacy_core.launch import OPEN_BROWSER_VARIABLE

_SWEEP_SECONDS = 0.5
_PAGES_STOP_WITHIN = 1  # seconds
_READING_ENDS_WITHIN = 60  # for a file that was being read or checked, which cannot be stopped
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8  # from malloc.h


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    keep_uploads_in_memory()
    if _GLIBC:  # which otherwise gives threads heaps of their own, whose free ends it does not hand back
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
    logging.setLogRecordFactory(_RecordWithoutMessage)
    # A page that shares the interpreter with a run otherwise waits 5 ms each time it has let go of it.
    sys.setswitchinterval(0.0005)
    Job(_warm_up, WARM_UP).thread.start()
    if os.environ.get(OPEN_BROWSER_VARIABLE):
        # The port is already listening, so the browser's request waits for the server.
        address = f"http://127.0.0.1:{st.get_option('server.port')}"
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    sweeper = asyncio.create_task(_sweep())
    yield
    sweeper.cancel()


class _RecordWithoutMessage(logging.LogRecord):
    """Logs an exception's type and place but not its message, in which libraries quote cells."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.exc_info and self.exc_info[0]:
            kind, _, trace = self.exc_info
            place = "".join(traceback.format_tb(trace))
            self.exc_text = f"Traceback (most recent call last):\n{place}{kind.__name__} (message withheld)"
            self.exc_info = None


def _warm_up(job: Job) -> None:
    """So that the first visitor's demo need not wait for imports and compilation."""
    with job.turn():
        demo()
        warm_up()


async def _sweep() -> None:
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        forget_idle_visitors()
        if close_left_tabs():
            threading.Thread(target=_release_after, args=(stopping(),), daemon=True).start()


def _release_after(jobs: list[threading.Thread]) -> None:
    """Once a forgotten visitor's pages have stopped, as each of their jobs does, and once more."""
    time.sleep(_PAGES_STOP_WITHIN)
    _release_memory()
    for job in jobs:
        job.join()
        _release_memory()
    time.sleep(_READING_ENDS_WITHIN)
    _release_memory()


def _release_memory() -> None:
    """Freeing is not enough: Arrow and the C library each keep freed pages for their own later use."""
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if _GLIBC:
        _GLIBC.malloc_trim(0)
