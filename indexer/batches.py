"""A batch of short tasks on all cores, where threads would mostly wait for the interpreter."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from typing import Any, TypeVar

from inkdex.indexer.parallel import Result, cores, in_parallel, one_thread_each
from inkdex.store.errors import InkdexError

Mapped = TypeVar("Mapped")

ITEMS_WORTH_FORKS = 32
ITEMS_AT_ONCE = 4  # for one process

_inherited: Callable[[int], Any]


class Batch(Iterator[Result]):
    """Results in the order of their queries, worked out on all cores as they are asked for."""

    def __init__(self, work: Callable[[Any], Result], items: Iterable[Any]) -> None:
        self._work, self._items = work, items
        self._results = in_parallel(work, items)

    def __next__(self) -> Result:
        return next(self._results)

    def map(self, function: Callable[[Result], Mapped]) -> Iterator[Mapped]:
        """In place of iterating, apply a function to each result where it was worked out.

        On Linux a long batch then runs in forked processes, which is quicker than threads are.
        The function's side effects are lost there, and what it returns must be picklable.
        """

        def work(item: Any) -> Mapped:
            return function(self._work(item))

        items = list(self._items)
        if sys.platform != "linux" or len(items) < ITEMS_WORTH_FORKS or cores() == 1:
            return in_parallel(work, items)
        return _in_forks(work, items)


def _in_forks(work: Callable[[Any], Mapped], items: Sequence[Any]) -> Iterator[Mapped]:
    """The processes start at once, before the caller can start a progress bar's thread."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with one_thread_each():
        first = work(items[0])  # so that the processes share the kernels and caches that it loads
        pool = ProcessPoolExecutor(
            cores(), get_context("fork"), _start_fork, (lambda number: work(items[number]),)
        )
        rest = pool.map(_in_fork, range(1, len(items)), chunksize=ITEMS_AT_ONCE)

    def results() -> Iterator[Mapped]:
        try:
            yield first
            yield from rest
        except BrokenExecutor as error:
            raise InkdexError("a worker was killed, perhaps for want of memory") from error
        finally:
            pool.shutdown(cancel_futures=True)

    return results()


def _start_fork(work: Callable[[int], Any]) -> None:
    global _inherited
    _inherited = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _in_fork(number: int) -> Any:
    return _inherited(number)
