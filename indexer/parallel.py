"""Spread work over all cores. The kernels release the GIL, so threads suit long tasks."""

import ctypes
import platform
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

# Told how many steps are done, and how many there are.
Progress = Callable[[int, int], None]

_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3  # from malloc.h


def quietly(done: int, total: int) -> None:
    """Report no progress."""


@cache
def cores() -> int:
    """How many cores this process may use, given its affinity and a container's CPU quota."""
    from loky import cpu_count

    return int(cpu_count())


def keep_freed_memory() -> None:
    """For inkdex's own processes: glibc would give back each page's arrays and map them anew."""
    if platform.libc_ver()[0] == "glibc":
        for parameter, size in ((_TRIM_THRESHOLD, 128), (_TOP_PAD, 64), (_MMAP_THRESHOLD, 32)):
            ctypes.CDLL(None).mallopt(parameter, size << 20)


class _ProcessWideLimit:
    """BLAS and OpenCV have one setting for all threads, so only the last caller may restore it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0
        self._limited: ThreadpoolController | None = None
        self._undo = ExitStack()

    def __enter__(self) -> None:
        import cv2

        with self._lock:
            if self._callers == 0:
                self._undo.callback(cv2.setNumThreads, cv2.getNumThreads())
                cv2.setNumThreads(1)
            libraries = _controller(len(sys.modules))
            if libraries is not self._limited:
                self._undo.enter_context(libraries.select(user_api="blas").limit(limits=1))
                self._limited = libraries
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if self._callers == 0:
                self._undo.close()
                self._limited = None


_process_wide_limit = _ProcessWideLimit()


@contextmanager
def one_thread_each() -> Iterator[None]:
    """Keep BLAS, OpenMP and OpenCV to the calling thread: theirs would fight with ours.

    BLAS would also round differently.
    """
    openmp = _controller(len(sys.modules)).select(user_api="openmp")  # set for each thread
    with openmp.limit(limits=1), _process_wide_limit:
        yield


@lru_cache(maxsize=1)
def _controller(modules: int) -> ThreadpoolController:
    """Looking for libraries takes milliseconds, and only an import can have loaded another."""
    return ThreadpoolController()


def in_parallel(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int | None = None,
    ahead: int = 3,
) -> Generator[Result, None, None]:
    """Results in order. Only `ahead` items a worker are under way, which bounds memory."""
    workers = workers or (1 if isinstance(items, Sized) and len(items) == 1 else cores())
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
