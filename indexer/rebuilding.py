"""Compute an index again from its originals."""

import threading
from collections import Counter
from collections.abc import Iterator

from cachetools import LRUCache, cached

from inkdex.indexer.bundled import is_bundled, up_to_date
from inkdex.indexer.enrol import batches
from inkdex.indexer.extract import EXTRACTOR
from inkdex.indexer.pages import Job, attempt
from inkdex.indexer.parallel import Progress, in_parallel
from inkdex.indexer.workers import workers_for
from inkdex.store import Entry, Snapshot, Transaction
from inkdex.store.disk import SALVAGE, DamageError
from inkdex.store.errors import InkdexError, Remedy, StoreError
from inkdex.store.model import Model
from inkdex.store.records import Original, Page


def rebuild(transaction: Transaction, model: Model | None, progress: Progress) -> int:
    """Extract every page again, and commit all at once; return how many there are.

    If the transaction has an `on_loss`, pages that damage has made unreadable are dropped.
    """
    snapshot, on_loss, losses = transaction.snapshot, transaction.on_loss, Counter[str]()
    chosen = up_to_date(model or _model_of(snapshot))
    recent: LRUCache[str, Original] = LRUCache(4)  # a file of many pages is read once

    @cached(recent, key=lambda position, page: page.content, lock=threading.Lock())
    def original_of(position: int, page: Page) -> Original:
        return snapshot.original(position)

    def again(position: int) -> Entry | DamageError:
        try:
            page = snapshot.page(position)
            job = Job(original_of(position, page), page.number, page.options, page.writer)
        except DamageError as error:
            return DamageError(error.path, error.cause, SALVAGE)
        columns = attempt(lambda: workers.extract(job.read()).columns)
        if isinstance(columns, InkdexError):
            raise StoreError(
                f"{page.name} (document {page.document}) cannot be rebuilt, so nothing was "
                f"changed ({columns}); {Remedy.REMOVE_DOCUMENT}"
            )
        return Entry(page, job.original, columns)

    def entries() -> Iterator[Entry]:
        for done, found in enumerate(in_parallel(again, range(len(snapshot)), workers.count), 1):
            progress(done, len(snapshot))
            if isinstance(found, Entry):
                yield found
            elif on_loss is None:
                raise found
            else:
                losses[found.cause] += 1

    with workers_for(chosen, len(snapshot)) as workers:
        rebuilt = transaction.replace_all(batches(entries()), chosen.data, EXTRACTOR)
    for file in transaction.lost:
        losses[f"{file.name} is missing or unreadable"] = file.pages
    for cause, pages in losses.items():
        assert on_loss is not None
        on_loss(f"{cause}, so {pages:,} of the pages {'was' if pages == 1 else 'were'} dropped")
    return len(rebuilt)


def _model_of(snapshot: Snapshot) -> Model | None:
    """None for a bundled model, so that today's replaces an earlier one or a damaged copy."""
    return None if is_bundled(snapshot.model_hash) else Model.from_bytes(snapshot.model)
