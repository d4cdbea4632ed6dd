"""Remove pages from an index, and compute it again from its originals."""

import hashlib
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cachetools import LRUCache, cached

from inkdex.indexer.bundled import bundled_model
from inkdex.indexer.enrol import batches
from inkdex.indexer.extract import EXTRACTOR
from inkdex.indexer.ink.view import choose_area
from inkdex.indexer.pages import Job, attempt
from inkdex.indexer.parallel import Progress, in_parallel
from inkdex.indexer.readers import decode, encode, load
from inkdex.indexer.workers import page_columns, workers_for
from inkdex.store import Entry, Snapshot, Writer
from inkdex.store.disk import SALVAGE, DamageError
from inkdex.store.errors import InkdexError, StoreError, UsageError
from inkdex.store.model import Model
from inkdex.store.records import Original, Page, ReadOptions, ScanDocument


def remove(
    writer: Writer, writers: Sequence[str], documents: Sequence[str], warn: Callable[[str], None]
) -> int:
    """Erase writers, or only the named documents (of those writers); return how many pages went."""
    snapshot = writer.snapshot
    if unknown := [name for name in writers if len(snapshot.pages_of(name)) == 0]:
        raise UsageError(f"there is no writer {unknown[0]!r}; `inkdex info --documents` lists them")
    positions = {position for name in writers for position in snapshot.pages_of(name).tolist()}
    if documents:
        pages = {n: snapshot.page(n) for n in (positions if writers else range(len(snapshot)))}
        positions = {n for name in documents for n in _pages_of_document(pages, name)}
    gone = [snapshot.page(position) for position in positions]
    # A file that holds an erased page must go too, so its other pages are saved on their own.
    extracts = {}
    for position in snapshot.holding(page.content for page in gone).tolist():
        page = snapshot.page(position)
        if position in positions:
            continue
        places = [(p.number, p.options) for p in gone if p.content == page.content]
        if (page.number, page.options) in places:
            warn(f"{page.name} stays, as it is also stored under {page.writer or 'no writer'}")
        if set(places) - {(page.number, page.options)}:
            extracts[page.id] = _extract(
                page, snapshot.original(position), Model.from_bytes(snapshot.model)
            )
    writer.commit(add=extracts.values(), remove=[*(page.id for page in gone), *extracts])
    return len(gone)


def rebuild(
    writer: Writer, model: Model | None, progress: Progress, on_loss: Callable[[str], None] | None
) -> int:
    """Extract every page again, and commit all at once; return how many there are.

    With `on_loss`, pages that damage has made unreadable are dropped, and it is told of them.
    """
    snapshot, losses = writer.snapshot, Counter[str]()
    chosen = model or _model_of(snapshot)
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
        columns = attempt(lambda: workers.columns(job.read()))
        if isinstance(columns, InkdexError):
            raise StoreError(
                f"{page.name} cannot be rebuilt, so nothing was changed ({columns}); "
                f"drop it with `inkdex remove --document {page.document}`"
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
        rebuilt = writer.replace_all(batches(entries()), chosen.data, EXTRACTOR)
    losses.update({f"{file.name} is missing or unreadable": file.pages for file in writer.lost})
    for cause, pages in losses.items():
        assert on_loss is not None
        on_loss(f"{cause}, so {pages:,} of the pages {'was' if pages == 1 else 'were'} dropped")
    return len(rebuilt)


def _model_of(snapshot: Snapshot) -> Model:
    """The bundled model mends a damaged copy of itself."""
    bundled = bundled_model()
    is_bundled = hashlib.sha256(bundled.data).hexdigest() == snapshot.model_hash
    return bundled if is_bundled else Model.from_bytes(snapshot.model)


def _pages_of_document(pages: Mapping[int, Page], name: str) -> list[int]:
    """By document id or file name, or else by the content of the file at that path."""
    found = [n for n, page in pages.items() if name in (page.document, page.name)]
    if not found and Path(name).is_file():
        content = load(name).sha256
        found = [n for n, page in pages.items() if page.content == content]
    if not found:
        raise UsageError(f"there is no document {name!r}; `inkdex info --documents` lists them")
    if len({(pages[n].writer, pages[n].document) for n in found}) > 1:
        if len({pages[n].writer for n in found}) > 1:
            raise UsageError(f"several writers have a document {name!r}; choose one with --writer")
        raise UsageError(f"{name!r} names several documents; give an id from `inkdex info`")
    return found


def _extract(page: Page, original: Original, model: Model) -> Entry:
    """The part of a file that one page uses, saved without loss as a file of its own."""
    document = replace(decode(original, page.number, page.options), origin=None)
    if isinstance(document, ScanDocument):
        document = replace(document, pixels=choose_area(document.pixels, page.options)[0].image)
    job = Job(encode(document), 1, ReadOptions(), page.writer)
    alone = replace(
        page,
        content=job.original.sha256,
        number=job.page,
        options=job.options,
        metadata={**page.metadata, "extracted_from": f"{page.content} page {page.number}"},
    )
    return Entry(alone, job.original, page_columns(job.read(), model))
