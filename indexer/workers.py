"""Where extraction runs: in this process, in local worker processes, or on a Dask cluster."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing import resource_tracker
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from inkdex.indexer.extract import EXTRACTOR, columns_of, extract
from inkdex.indexer.parallel import cores, keep_freed_memory, one_thread_each
from inkdex.store.errors import InkdexError, LimitError, UsageError
from inkdex.store.model import Model
from inkdex.store.records import Array, Document, Origin, Original

# Threads share the interpreter, which slows small pages. Processes take a second to start.
PAGES_WORTH_PROCESSES = 200
FEW_CORES = 4  # with more, this process has enough to do in feeding the workers

_worker_model: Model


class Extracted(NamedTuple):
    columns: dict[str, Array]
    notes: tuple[str, ...]  # on how the page was read


@dataclass(frozen=True)
class Workers:
    count: int  # how many pages to keep under way
    extract: Callable[[Document], Extracted]  # waits for the answer, so call it on threads


def extract_page(document: Document, model: Model) -> Extracted:
    """What every kind of worker runs."""
    features = extract(document, model.vocabularies)
    return Extracted(columns_of(features, model.vocabularies), features.notes)


def workers_for(
    model: Model, pages: int, dask: str | None = None
) -> AbstractContextManager[Workers]:
    if dask is not None:
        return _on_dask(model, dask)
    if pages >= PAGES_WORTH_PROCESSES and cores() > 1:
        return _in_processes(model)
    return nullcontext(Workers(cores(), partial(extract_page, model=model)))


@contextmanager
def _in_processes(model: Model) -> Iterator[Workers]:
    from loky import BrokenProcessPool, ProcessPoolExecutor

    single = dict.fromkeys(
        ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
    )

    # A page that this process extracts by itself need not be sent, nor wait for a worker to start.
    own_cores = 1 if cores() <= FEW_CORES else 0
    own_turn = threading.Semaphore(own_cores)

    def extracted(document: Document) -> Extracted:
        if own_turn.acquire(blocking=False):
            try:
                return extract_page(document, model)
            finally:
                own_turn.release()
        try:
            with _deaf_to_ctrl_c():  # submitting may start workers
                task = pool.submit(_in_worker, _light(document))
            found: Extracted = task.result()
        except BrokenProcessPool as error:
            raise InkdexError("a worker was killed; run the same command to resume") from error
        return found

    with TemporaryDirectory(prefix="inkdex-") as folder:
        # Through a file, because a write to the pipe of a worker that died at birth never ends.
        model.save(saved := Path(folder, "model.npz"))
        # The timeout also ends the workers of a parent that was killed.
        with ProcessPoolExecutor(
            cores() - own_cores,
            initializer=_start_worker,
            initargs=(saved,),
            env=single,
            timeout=20,
        ) as pool:
            yield Workers(2 * cores(), extracted)


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Processes that this thread starts inherit that, for the second before they can ignore it."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it later would unblock the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(model: Path) -> None:
    global _worker_model
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    keep_freed_memory()
    _worker_model = Model.load(model)


def _in_worker(document: Document) -> Extracted:
    return extract_page(document, _worker_model)


@contextmanager
def _on_dask(model: Model, address: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise UsageError("Dask is not installed; install inkdex with its [dask] extra") from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InkdexError(f"no Dask scheduler answers at {address}; check the address") from error

    def extracted(document: Document) -> Extracted:
        try:
            task = client.submit(_on_cluster, _light(document), shared, EXTRACTOR, pure=False)
            found: Extracted = task.result()
        except KilledWorker as error:
            raise LimitError("it killed several Dask workers; give them more memory") from error
        except (CancelledError, OSError) as error:
            raise InkdexError(
                "the Dask cluster was lost; run the same command to resume"
            ) from error
        return found

    with client:
        if (threads := sum(client.nthreads().values())) == 0:
            raise InkdexError(f"the Dask scheduler at {address} has no workers; start some")
        # As a task, not scattered data, so that it is made again if its worker dies.
        shared = client.submit(Model.from_bytes, model.data)
        yield Workers(2 * threads, extracted)


def _on_cluster(document: Document, model: Model, extractor: int) -> Extracted:
    if extractor != EXTRACTOR:
        raise InkdexError("the Dask workers run another version of inkdex; install this one there")
    with one_thread_each():
        return extract_page(document, model)


def _light(document: Document) -> Document:
    """Without its file's bytes, which may be those of 500 pages."""
    origin = document.origin and Origin(Original(b"", ""), options=document.origin.options)
    return replace(document, origin=origin)
