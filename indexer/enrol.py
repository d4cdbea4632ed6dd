"""Add pages to an index, committing as the work goes on."""

import time
from collections import defaultdict, deque
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from inkdex.indexer.hand_regions import with_chosen_hand
from inkdex.indexer.pages import Job, Messages, for_each_page
from inkdex.indexer.parallel import Progress, in_parallel
from inkdex.indexer.readers import Collected
from inkdex.indexer.stored import StoredCopies, is_reference
from inkdex.indexer.workers import Workers
from inkdex.store import Entry, Snapshot, Transaction
from inkdex.store.errors import ReadError, Remedy, UsageError
from inkdex.store.features import OTHER_HANDS
from inkdex.store.records import REFERENCE, Document, Page, PenDocument, VocabularyId

BATCH_BYTES = 96 << 20
BATCH_SECONDS = 30


@dataclass
class Enrolment(Messages):
    """What one call did, in pages, and how many stray files it passed over."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    passed_over: int = 0
    with_layout: int = 0  # pages whose ink a PAGE or ALTO file chose


def batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Bounded in size, for memory's sake, and in time, so that a crash loses little."""
    batch: list[Entry] = []
    originals: set[str] = set()
    size, began = 0, time.monotonic()
    for entry in entries:
        batch.append(entry)
        size += sum(column.nbytes for column in entry.columns.values())
        if originals and entry.page.content not in originals:
            size += len(entry.original.data)
        originals.add(entry.page.content)
        if size >= BATCH_BYTES or time.monotonic() - began >= BATCH_SECONDS:
            yield batch
            batch, originals, size, began = [], set(), 0, time.monotonic()
    if batch:
        yield batch


class Change(NamedTuple):
    """What one page asks of the index."""

    page: Page  # as it is to be stored
    stored: Page | None = None  # what it takes the place of, under this writer or another
    entry: Entry | None = None  # if features were extracted


class Enroller:
    """`prepare` may run on many threads; `commit` then takes what it returned.

    `prefix` goes before every writer id. If it is None, the pages are stored without a writer.
    With `corrects`, a page that is stored under another writer moves to the one now given.
    """

    def __init__(
        self,
        transaction: Transaction,
        workers: Workers,
        prefix: str | None = "",
        corrects: bool = False,
    ) -> None:
        self.report = Enrolment()
        self._transaction = transaction
        self._workers = workers
        self._prefix = prefix
        self._corrects = corrects
        self._copies = StoredCopies(transaction.snapshot)

    def add(self, collected: Collected, progress: Progress) -> Enrolment:
        report, count = self.report, self._workers.count
        report.problems, report.passed_over = list(collected.problems), collected.passed_over
        return self.commit(for_each_page(collected.items, self.prepare, report, progress, count))

    def prepare(self, job: Job) -> Change:
        """Features are extracted only if the page is new, or has a new text or layout."""
        if job.options.hand is not None and (origin := with_chosen_hand(job.read()).origin):
            job = replace(job, options=origin.options)
        read, page = cache(job.read), _page(job)
        copies = {copy.writer: copy for copy in self._copies.of(page)}
        known = [copy for copy in copies.values() if copy.writer and not is_reference(copy)]
        if None in copies and (self._prefix is None or not job.writer):
            writer = None
        elif self._prefix is None:  # a page that has been labelled since is not copied
            writer = known[0].writer if known else None
        else:
            writer = self._prefix + (job.writer or writer_of(job, read()))
        if writer and not self._prefix and writer.startswith(REFERENCE):
            raise UsageError(f"ids that begin with {REFERENCE!r} are never ranked; choose another")
        stored = copies.get(writer) or copies.get(None)
        if stored is None and self._corrects and job.writer and len(known) == 1:
            stored = known[0]
        page = replace(page, writer=writer) if stored is None else _updated(stored, job, writer)
        if stored is not None and page.options == stored.options:
            return Change(page, stored)
        document = (
            read() if page.options == job.options else replace(job, options=page.options).read()
        )
        page = replace(page, kind="pen" if isinstance(document, PenDocument) else "scan")
        columns, notes = self._workers.extract(document)
        entry = Entry(page, job.original, columns)
        notes += document.origin.warnings if document.origin else ()
        self.report.warnings += [f"{job.original.name}: {note}" for note in notes]
        others = entry.columns[f"{VocabularyId.native_to(page.kind)}.{OTHER_HANDS}.hands"]
        if len(others):
            remedy = Remedy.CHOOSE_HAND if writer is None else Remedy.ENROL_ONE_HAND
            self.report.warnings.append(
                f"{job.original.name}: page {job.page} seems to be in {others.max() + 1} hands, "
                f"and so supports no ratio or verdict; {remedy}"
            )
        return Change(page, stored, entry)

    def commit(self, changes: Iterable[Change]) -> Enrolment:
        report = self.report
        given: dict[str, int] = {}  # by id, a hash of how each page is read
        contents: set[str] = set()
        deferred: list[Change] = []
        unlabelled: list[str] = []

        def new_entries() -> Iterator[Entry]:
            for change in changes:
                page, stored, entry = change
                if self._prefix == "" and page.writer is not None:
                    unlabelled.append(replace(page, writer=None).id)
                if page.id in given and (entry or given[page.id] != hash(page.options)):
                    report.unchanged += 1
                    if given[page.id] != hash(page.options):
                        report.warnings.append(
                            f"{page.name}: it is given with two texts or layouts; the first counts"
                        )
                    continue
                given[page.id] = hash(page.options)
                report.with_layout += page.options.outlines is not None
                if stored is None or stored.id != page.id:
                    contents.add(page.content)
                if entry and (stored is None or stored.id == page.id):
                    report.added += stored is None
                    report.updated += stored is not None
                    yield entry
                elif page == stored:
                    report.unchanged += 1
                else:
                    deferred.append(change)

        # Extraction goes on while a batch is written and segments merge.
        deque(
            in_parallel(self._transaction.commit, batches(new_entries()), workers=1, ahead=2),
            maxlen=0,
        )
        del self._copies  # Windows deletes merged segments only once they are unmapped
        snapshot = self._commit_labels(deferred, given.keys(), unlabelled)
        report.warnings = list(
            dict.fromkeys([*report.warnings, *_stored_twice(snapshot, contents)])
        )
        return report

    def _commit_labels(
        self, changes: Sequence[Change], given: Container[str], unlabelled: Sequence[str]
    ) -> Snapshot:
        """This rewrites whole segments, so it is done once. No page is ever under both names."""
        snapshot, report = self._transaction.snapshot, self.report
        relabelled: dict[str, Page] = {}
        added, removed = [], set(unlabelled)
        for page, stored, entry in {change.page.id: change for change in changes}.values():
            assert stored is not None
            # A page stays where it is if it was given for that writer too, or is only lent.
            is_copied = stored.id != page.id and (
                stored.id in given or stored.id in relabelled or is_reference(page)
            )
            if entry or is_copied:
                added.append(entry or _copy(snapshot, stored, page))
            if not is_copied:
                relabelled[stored.id] = page
            if is_copied or (stored.writer is None and page.writer is not None):
                report.added += 1
                continue
            report.updated += 1
            if stored.writer != page.writer:
                report.warnings.append(f"{page.name}: moved from {stored.writer} to {page.writer}")
        extracted = {entry.page.id for entry in added}
        removed -= relabelled.keys()
        removed |= {old for old, page in relabelled.items() if page.id in extracted}
        relabelled = {old: page for old, page in relabelled.items() if old not in removed}
        return self._transaction.commit(added, remove=removed, relabel=relabelled)


def _updated(stored: Page, job: Job, writer: str | None) -> Page:
    """Like metadata, a stored text or layout stays unless the job brings another."""
    options = stored.options
    if stored.content == job.original.sha256:  # and so it is no extract
        if job.options.outlines or (options.outlines and job.options.layout is False):
            options = job.options
        elif job.options.text:
            options = replace(options, text=job.options.text)
    return replace(
        stored,
        options=options,
        writer=writer,
        document=job.document or stored.document,
        metadata={**stored.metadata, **job.metadata},
    )


def _copy(snapshot: Snapshot, stored: Page, page: Page) -> Entry:
    """A stored page under another writer, with the features that it already has."""
    position = snapshot.find(stored.id)
    assert position is not None
    segment, _ = snapshot.locate(position)
    columns = {name: snapshot.rows(position, name).copy() for name in segment.layouts}
    return Entry(page, snapshot.original(position), columns)


def writer_of(job: Job, document: Document) -> str:
    writer = job.writer or (document.writer if isinstance(document, PenDocument) else None)
    if not writer:
        raise ReadError(f"nothing names its writer; {Remedy.NAME_WRITER}")
    return writer


def _page(job: Job) -> Page:
    content = job.original.sha256
    name = PurePath(job.original.name).name
    document = job.document or content[:12]
    return Page(content, job.page, job.options, None, "scan", name, document, job.metadata)


def _stored_twice(snapshot: Snapshot, contents: set[str]) -> Iterator[str]:
    """A line for each page among these files whose ink is stored more than once."""
    positions = snapshot.holding(contents)
    _, files, counts = np.unique(snapshot.content_keys[positions], False, True, True)
    claims = defaultdict(list)
    for page in map(snapshot.page, positions[counts[files] > 1]):
        if page.writer is not None:
            claims[page.content, page.number].append(page)
    for pages in claims.values():
        for one, other in combinations(pages[:20], 2):
            regions = one.options.region, other.options.region
            if (all(regions) and regions[0] != regions[1]) or (
                one.writer != other.writer and one.options.zones != other.options.zones
            ):
                continue
            if one.writer == other.writer:
                yield (
                    f"{other.name}: {one.writer} now has this page twice, read in two ways, "
                    "and both count; remove that document and index it once"
                )
            else:
                writers = " and ".join(sorted(map(str, (one.writer, other.writer))))
                yield f"{other.name}: the same page is under {writers}; {Remedy.RELABEL}"
