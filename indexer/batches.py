"""A batch of short tasks on all cores, where threads would mostly wait for the interpreter."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from itertools import chain, islice
from typing import Any, TypeVar

from inkdex.indexer.parallel import Result, cores, in_parallel, one_thread_each
from inkdex.store.errors import InkdexError, UsageError

Mapped = TypeVar("Mapped")

ITEMS_WORTH_FORKS = 32
AHEAD = 16  # items under way for each process, so that one slow item holds up no other

_inherited: Callable[[int], Any]


class Batch(Iterator[Result]):
    """Results in the order of their queries, worked out on all cores a little ahead of need."""

    def __init__(self, work: Callable[[Any], Result], items: Iterable[Any]) -> None:
        # Dropped once it has begun, so that a spent batch does not keep an index's files open.
        self._task: tuple[Callable[[Any], Result], Iterable[Any]] | None = work, items
        self._results = in_parallel(work, items)

    def __next__(self) -> Result:
        self._task = None
        return next(self._results)

    def close(self) -> None:
        """Give up the results that have not been taken."""
        self._task = None
        self._results.close()

    def map(self, function: Callable[[Result], Mapped]) -> Iterator[Mapped]:
        """In place of iterating, apply a function to each result where it was worked out.

        On Linux a long batch then runs in forked processes, which is quicker than threads are.
        The function's side effects are lost there, and what it returns must be picklable.
        """
        if self._task is None:
            raise UsageError("this batch has begun already; call `map` before taking any result")
        answer, items = self._task[0], list(self._task[1])
        self.close()

        def work(item: Any) -> Mapped:
            return function(answer(item))

        if sys.platform != "linux" or len(items) < ITEMS_WORTH_FORKS or cores() == 1:
            return in_parallel(work, items)
        results = _in_forks(work, items)
        # Taking one forks the processes now, before the caller can start a progress bar's thread.
        return chain([next(results)], results)


def _in_forks(work: Callable[[Any], Mapped], items: Sequence[Any]) -> Iterator[Mapped]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    task = (lambda number: work(items[number]),)
    pool = ProcessPoolExecutor(cores(), get_context("fork"), _start_fork, task)
    numbers, ahead = iter(range(1, len(items))), AHEAD * cores()
    try:
        with one_thread_each():
            first = work(items[0])  # so that the processes share the kernels and caches it loads
            pending = deque(pool.submit(_in_fork, number) for number in islice(numbers, ahead))
        yield first
        while pending:
            pending.extend(pool.submit(_in_fork, number) for number in islice(numbers, 1))
            yield pending.popleft().result()
    except BrokenExecutor as error:
        raise InkdexError("a worker was killed, perhaps for want of memory") from error
    finally:
        pool.shutdown(cancel_futures=True)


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
