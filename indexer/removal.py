"""Erase writers and documents from an index."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

import numpy as np

from inkdex.indexer.ink.area import chosen_pixels
from inkdex.indexer.pages import Job
from inkdex.indexer.readers import decode, encode, load
from inkdex.indexer.stored import EXTRACTED_FROM, source_of
from inkdex.indexer.workers import extract_page
from inkdex.store import Entry, Snapshot, Transaction
from inkdex.store.errors import Remedy, UsageError
from inkdex.store.model import Model
from inkdex.store.records import REFERENCE, Original, Page, ReadOptions, ScanDocument


def remove(
    transaction: Transaction,
    writers: Sequence[str],
    documents: Sequence[str],
    page_ids: Sequence[str],
    warn: Callable[[str], None],
) -> int:
    """Erase writers, or only the named documents and pages (of theirs); return how many pages."""
    snapshot = transaction.snapshot
    staying: list[str] = []
    positions = chosen_pages(snapshot, writers, documents, page_ids, staying.append)
    gone = defaultdict(list)
    for page in map(snapshot.page, positions):
        gone[page.content].append(page)
    # A file that holds an erased page must go too, so its other pages are saved on their own.
    extracts = {}
    for position in sorted(set(snapshot.holding(gone).tolist()) - positions):
        page = snapshot.page(position)
        erased = gone[page.content]
        if any(_share_ink(page, other) for other in erased):
            staying.append(
                f"{page.name} stays, as it is also stored under {page.writer or 'no writer'}"
            )
        if any(source_of(other) != source_of(page) for other in erased):
            model = Model.from_bytes(snapshot.model)
            extracts[page.id] = _extract(page, snapshot.original(position), model)
    erased_ids = [page.id for pages in gone.values() for page in pages]
    transaction.commit(add=extracts.values(), remove=[*erased_ids, *extracts])
    for message in dict.fromkeys(staying):
        warn(message)
    return len(positions)


def chosen_pages(
    snapshot: Snapshot,
    writers: Sequence[str],
    documents: Sequence[str],
    page_ids: Sequence[str],
    warn: Callable[[str], None],
) -> set[int]:
    """The positions of writers' pages, or only of the named documents and pages (of theirs)."""
    if unknown := [name for name in writers if len(snapshot.pages_of(name)) == 0]:
        raise UsageError(f"there is no writer {unknown[0]!r}; {Remedy.LIST_PAGES}")
    if documents or page_ids:
        return _named_pages(snapshot, writers, documents, page_ids)
    return _pages_of_writers(snapshot, writers, warn)


def _pages_of_writers(
    snapshot: Snapshot, writers: Sequence[str], warn: Callable[[str], None]
) -> set[int]:
    """With their pages in the reference population, if a shared page shows that it is them.

    The id alone does not show it, as two collections may both number their writers from 1.
    """
    positions = {position for name in writers for position in snapshot.pages_of(name).tolist()}
    for name in writers:
        namesake = snapshot.pages_of(REFERENCE + name).tolist()
        if positions.issuperset(namesake):
            continue
        own = {source_of(snapshot.page(at)) for at in snapshot.pages_of(name)}
        if any(source_of(snapshot.page(at)) in own for at in namesake):
            positions.update(namesake)
        else:
            warn(
                f"'{REFERENCE}{name}' stays, as it has other pages and may be somebody else; "
                "if it is the same person, remove that id too"
            )
    return positions


def _named_pages(
    snapshot: Snapshot, writers: Sequence[str], documents: Sequence[str], page_ids: Sequence[str]
) -> set[int]:
    own = [position for name in writers for position in snapshot.pages_of(name).tolist()]
    positions = set()
    if documents:
        pages = {n: snapshot.page(n) for n in own or range(len(snapshot))}
        positions = {n for name in documents for n in _pages_of_document(pages, name)}
    for page_id in page_ids:
        position = snapshot.find(page_id)
        if position is None or (writers and snapshot.page(position).writer not in writers):
            raise UsageError(
                f"there is no such page as {page_id!r} now, so nothing was changed; list them again"
            )
        positions.add(position)
    return positions


def _share_ink(one: Page, other: Page) -> bool:
    """Of two pages of one file. Unlike boxes or zones are taken to mark unlike writing."""
    choices = {page.options.choice_of_ink for page in (one, other)}
    whole = ReadOptions().choice_of_ink
    return one.number == other.number and (len(choices) == 1 or whole in choices)


def _pages_of_document(pages: Mapping[int, Page], name: str) -> list[int]:
    """By document id or file name, or else by the content of the file at that path."""
    found = [n for n, page in pages.items() if name in (page.document, page.name)]
    if not found and Path(name).is_file():
        content = load(name).sha256
        found = [
            n
            for n, page in pages.items()
            if page.content == content or page.metadata.get(EXTRACTED_FROM, "").startswith(content)
        ]
    if not found:
        raise UsageError(f"there is no document {name!r}; {Remedy.LIST_PAGES}")
    if len({(pages[n].writer, pages[n].document) for n in found}) > 1:
        if len({pages[n].writer for n in found}) > 1:
            raise UsageError(f"several writers have a document {name!r}; {Remedy.CHOOSE_WRITER}")
        raise UsageError(f"{name!r} names several documents; {Remedy.LIST_PAGES} for its id")
    return found


def _extract(page: Page, original: Original, model: Model) -> Entry:
    """The part of a file that one page uses, saved without loss as a file of its own."""
    document = replace(decode(original, page.number, page.options), origin=None)
    options = ReadOptions(text=page.options.text)
    if isinstance(document, ScanDocument):
        image = document.pixels if document.colour is None else document.colour
        planes = np.ascontiguousarray(np.atleast_3d(image).transpose(2, 0, 1))
        chosen = np.dstack([chosen_pixels(plane, page.options) for plane in planes])
        document = ScanDocument(chosen, document.dpi)
        options = replace(options, rotate=page.options.rotate)  # only pen files are decoded upright
    saved = encode(document)
    # The old name may be that of the erased writer.
    name = f"{page.content[:12]}-page-{page.number}{PurePath(saved.name).suffix}"
    job = Job(replace(saved, name=name), 1, options, page.writer)
    alone = replace(
        page,
        content=job.original.sha256,
        number=job.page,
        options=job.options,
        name=name,
        metadata={EXTRACTED_FROM: source_of(page), **page.metadata},
    )
    return Entry(alone, job.original, extract_page(job.read(), model).columns)
