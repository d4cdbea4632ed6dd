"""Spread work over all cores. The kernels release the GIL, so threads suffice."""

import ctypes
import os
import platform
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

# Told how many steps are done, and how many there are.
Progress = Callable[[int, int], None]

_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3  # from malloc.h
_counting = threading.Lock()
_opencv_threads: list[int] = []  # what each caller found; only the first and the last change it


def quietly(done: int, total: int) -> None:
    """Report no progress."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def keep_freed_memory() -> None:
    """For inkdex's own processes: glibc would give back each page's arrays and map them anew."""
    if platform.libc_ver()[0] == "glibc":
        for parameter, size in ((_TRIM_THRESHOLD, 128), (_TOP_PAD, 64), (_MMAP_THRESHOLD, 32)):
            ctypes.CDLL(None).mallopt(parameter, size << 20)


@contextmanager
def one_thread_each() -> Iterator[None]:
    """Keep BLAS and OpenCV to the calling thread: theirs would fight with ours.

    BLAS would also round differently.
    """
    import cv2

    with _counting:
        _opencv_threads.append(cv2.getNumThreads())
        if len(_opencv_threads) == 1:
            cv2.setNumThreads(1)
    try:
        with _controller(len(sys.modules)).limit(limits=1):
            yield
    finally:
        with _counting:
            before = _opencv_threads.pop()
            if not _opencv_threads:
                cv2.setNumThreads(before)


@lru_cache(maxsize=1)
def _controller(modules: int) -> ThreadpoolController:
    """Looking for libraries takes milliseconds, and only an import can have loaded another."""
    return ThreadpoolController()


def in_parallel(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int | None = None,
    ahead: int = 3,
) -> Iterator[Result]:
    """Results in order. Only `ahead` items a worker are under way, which bounds memory."""
    workers = workers or cores()
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(workers)
    try:
        with one_thread_each():
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) >= ahead * workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
