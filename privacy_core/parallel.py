"""Compiled kernels, and the threads that run them.

Kernels release the GIL and run on a plain thread pool: Numba's own `parallel=True` is unsafe when several
visitors' threads call it at once. Work is cut into pieces by its size alone, so that results do not depend on
the number of threads.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import Any, TypeVar

import numba
import numpy as np

from privacy_core.errors import Cancelled
from privacy_core.values import Array

_Piece = TypeVar("_Piece")
_Value = TypeVar("_Value")

_heartbeat: ContextVar[Callable[[], None]] = ContextVar("heartbeat", default=lambda: None)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiles on first use and caches, beside the source or else in the user's cache folder.

    A first run waits for this. So a kernel is plain loops that fill arrays given to it: each NumPy function,
    slice or new array inside it would take as long again to compile.
    """
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable
        return numba.njit(**options)(function)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def beating(callback: Callable[[], None]) -> Iterator[None]:
    """Has long work call `callback` every moment or so. It may raise to cancel."""
    token = _heartbeat.set(callback)
    try:
        yield
    finally:
        _heartbeat.reset(token)


def beat() -> None:
    _heartbeat.get()()


def in_parallel(work: Callable[[_Piece], _Value], pieces: Iterable[_Piece]) -> list[_Value]:
    pieces = list(pieces)
    beat()
    if len(pieces) < 2:
        return [work(piece) for piece in pieces]
    pool, abandoned = ThreadPoolExecutor(min(cores(), len(pieces))), Event()

    def stop_if_abandoned() -> None:
        if abandoned.is_set():
            raise Cancelled

    def attempt(piece: _Piece) -> _Value:
        with beating(stop_if_abandoned):
            return work(piece)

    try:
        futures = [pool.submit(attempt, piece) for piece in pieces]
        while wait(futures, timeout=0.2).not_done:
            beat()
        return [future.result() for future in futures]
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def concatenated(pieces: Iterable[Sequence[Array]]) -> list[Array]:
    """Joins the first arrays of all pieces, then the second ones, and so on."""
    return [np.concatenate(each) for each in zip(*pieces, strict=True)]


def blocks(stop: int, size: int, start: int = 0) -> list[slice]:
    """Cuts start..stop into even slices of at most `size`."""
    count = -(-(stop - start) // max(size, 1))
    edges = [start + (stop - start) * piece // count for piece in range(count)] + [stop]
    return [slice(edges[piece], edges[piece + 1]) for piece in range(count)]


def strides(stop: int, step: int) -> list[slice]:
    """Cuts 0..stop into slices of `step`, and a last one of the rest."""
    return [slice(start, min(start + step, stop)) for start in range(0, stop, step)]


def between(cuts: Sequence[int]) -> list[slice]:
    """What each of the ascending prefix lengths `cuts` adds to the one before."""
    return list(map(slice, [0, *cuts], cuts))


def column_blocks(columns: int, rows: int) -> list[slice]:
    """Slices of columns of up to a quarter of a million cells, which stay in a core's cache, or else of 16."""
    return strides(columns, max(2**18 // max(rows, 1) // 16, 1) * 16)
