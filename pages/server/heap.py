"""Hands the memory of a forgotten visitor back to the operating system."""

import ctypes
import gc
import platform
import threading
import time

import pyarrow

from pages.server.jobs import stopping

_PAGES_STOP_WITHIN = 1  # seconds
_READING_ENDS_WITHIN = 60  # for a file that was being read or checked, which cannot be stopped
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8  # from malloc.h


def share_one_heap() -> None:
    """glibc otherwise gives threads heaps of their own, whose free ends it does not hand back on request."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def release_soon() -> None:
    """In the background: once the visitor's pages have stopped, as each cancelled job does, and once more."""
    threading.Thread(target=_release_after, args=(stopping(),), daemon=True).start()


def _release_after(threads: list[threading.Thread]) -> None:
    time.sleep(_PAGES_STOP_WITHIN)
    release()
    for thread in threads:
        thread.join()
        release()
    time.sleep(_READING_ENDS_WITHIN)
    release()


def release() -> None:
    """Freeing is not enough: Arrow and the C library each keep freed pages for their own later use."""
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if _GLIBC:
        _GLIBC.malloc_trim(0)
